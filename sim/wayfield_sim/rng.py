"""Seeded dice. A roll is a pure function of its arguments, so the only state is a counter."""

from wayfield_sim.compiler.bits import shift_down, wrapping_add, wrapping_multiply
from wayfield_sim.compiler.jit import kernel

# SplitMix64's constants, as signed words.
_GAMMA = 0x9E3779B97F4A7C15 - (1 << 64)
_FIRST_STIR = 0xBF58476D1CE4E5B9 - (1 << 64)
_SECOND_STIR = 0x94D049BB133111EB - (1 << 64)


@kernel
def _draw(seed: int, index: int) -> int:
    """SplitMix64's output number `index`, from 0, for this seed."""
    word = wrapping_add(seed, wrapping_multiply(wrapping_add(index, 1), _GAMMA))
    word = wrapping_multiply(word ^ shift_down(word, 30), _FIRST_STIR)
    word = wrapping_multiply(word ^ shift_down(word, 27), _SECOND_STIR)
    return word ^ shift_down(word, 31)


@kernel
def random_bits(seed: int, stream: int, counter: int) -> int:
    """Word number `counter` of one of a seed's streams."""
    return _draw(_draw(seed, stream), counter)


@kernel
def roll(seed: int, stream: int, counter: int, sides: int) -> int:
    """Roll number `counter` of one of a seed's streams: 0 to `sides` - 1, and 0 with no sides."""
    return shift_down(random_bits(seed, stream, counter), 1) % max(sides, 1)
