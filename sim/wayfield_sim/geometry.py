"""Fixed-point lengths and angles.

Positions count 1/FINE world unit from the map's south-west corner, so they stay under 2**24 and
a product of two differences fits easily. Angles count 1/TURN of a circle, anticlockwise from east.
"""

import math

import numpy as np

from wayfield_protocol.limits import CELL, FINE
from wayfield_sim.compiler.bits import leading_zeros
from wayfield_sim.compiler.jit import kernel

CELL_SHIFT = 13
FINE_CELL = CELL * FINE
HALF_CELL = FINE_CELL // 2
assert FINE_CELL == 1 << CELL_SHIFT

TURN = 1 << 14
HALF_TURN = TURN // 2
QUARTER_TURN = TURN // 4
UNIT_SHIFT = 16
UNIT = 1 << UNIT_SHIFT  # the length of a direction vector
_TANGENT_STEPS = 1 << 12
_SQUARABLE = 1 << 31
_SLOPE_SHIFT = 25  # a product with an inverse root, shifted by this, is halved and over the root

_SCALE = 1 << 60
_PI = 0x3243F6A8885A308D  # times _SCALE


def _sine(angle: int) -> int:
    """The Taylor series in big integers, times _SCALE, so no platform's maths library is used."""
    radians = 2 * _PI * angle // TURN
    total = term = radians
    for power in range(3, 21, 2):
        term = -(term * radians * radians // (_SCALE * _SCALE * power * (power - 1)))
        total += term
    return total


def _tables() -> tuple[np.typing.NDArray[np.int32], np.typing.NDArray[np.int16]]:
    exact = [_sine(angle) for angle in range(QUARTER_TURN + 1)]
    sines = np.array([(each * UNIT + _SCALE // 2) // _SCALE for each in exact], np.int32)
    # The tangent half way between each angle and the next: a ratio past it rounds up.
    edges = [
        (exact[a] + exact[a + 1]) * _TANGENT_STEPS // (exact[-1 - a] + exact[-2 - a])
        for a in range(TURN // 8)
    ]
    return sines, np.searchsorted(edges, np.arange(_TANGENT_STEPS + 1)).astype(np.int16)


_SINES, _ARCTANGENTS = _tables()
# By a value's leading ten bits, `top`: sqrt(top + 1) times 256, and 2**32 over that.
_ROOTS = np.array([math.isqrt((top + 1) << 16) + 1 for top in range(1024)], np.int32)
_INVERSE_ROOTS = ((1 << 32) // _ROOTS.astype(np.int64)).astype(np.int32)


@kernel
def sine(angle: int) -> int:
    """The sine of any angle, times UNIT."""
    within = angle & (HALF_TURN - 1)
    size: int = _SINES[min(within, HALF_TURN - within)] + 0
    return -size if angle & HALF_TURN else size


@kernel
def cosine(angle: int) -> int:
    return sine(angle + QUARTER_TURN)


@kernel
def angle_of(dx: int, dy: int) -> int:
    """The direction of a vector, within one step; 0 for the zero vector."""
    low, high = min(abs(dx), abs(dy)), max(abs(dx), abs(dy), 1)
    angle: int = _ARCTANGENTS[(low * _TANGENT_STEPS + (high >> 1)) // high] + 0
    if abs(dy) > abs(dx):
        angle = QUARTER_TURN - angle
    if dx < 0:
        angle = HALF_TURN - angle
    return (-angle if dy < 0 else angle) & (TURN - 1)


@kernel
def turn_between(start: int, end: int) -> int:
    """The shorter turn from one angle to another; positive is to the left."""
    return ((end - start + HALF_TURN) & (TURN - 1)) - HALF_TURN


@kernel
def isqrt(value: int) -> int:
    """The square root, rounded down, by Newton's method from just above it.

    The slope comes from a table, since a 64-bit division is slow on many processors.
    """
    if value <= 0:
        return 0
    shift = max(0, (55 - leading_zeros(value)) >> 1)
    top = value >> (2 * shift)
    root: int = ((_ROOTS[top] << shift) >> 8) + 1
    inverse: int = _INVERSE_ROOTS[top]
    root -= ((root * root - value) >> shift) * inverse >> _SLOPE_SHIFT
    root -= ((root * root - value) >> shift) * inverse >> _SLOPE_SHIFT
    root -= root * root > value
    while root * root > value:
        root -= max(((root * root - value) >> shift) * inverse >> _SLOPE_SHIFT, 1)
    return root


@kernel
def squared(dx: int, dy: int) -> int:
    assert max(abs(dx), abs(dy)) < _SQUARABLE, "squared: the result fits 63 bits"
    return dx * dx + dy * dy


@kernel
def length(dx: int, dy: int) -> int:
    """A vector's length, rounded down."""
    return isqrt(squared(dx, dy))


@kernel
def divide(numerator: int, denominator: int) -> int:
    """Division by a positive number, rounded towards zero so that mirror images stay alike."""
    assert denominator > 0, "divide: the denominator is positive"
    size = abs(numerator) // denominator
    return -size if numerator < 0 else size


@kernel
def _scaled(product: int) -> int:
    """`divide` by UNIT, with no branch."""
    return (product + (product >> 63 & (UNIT - 1))) >> UNIT_SHIFT


@kernel
def along(angle: int, distance: int) -> tuple[int, int]:
    """The vector of this direction and length, rounded towards zero."""
    return _scaled(cosine(angle) * distance), _scaled(sine(angle) * distance)


@kernel
def step_along(dx: int, dy: int, distance: int, reach: int) -> tuple[int, int]:
    """As much of a vector of length `distance` as is within `reach`."""
    if distance <= reach:
        return dx, dy
    return divide(dx * reach, distance), divide(dy * reach, distance)


@kernel
def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


@kernel
def cell_of(position: int) -> int:
    return position >> CELL_SHIFT


@kernel
def centre_of(cell: int) -> int:
    return (cell << CELL_SHIFT) + HALF_CELL


def degrees(amount: float) -> int:
    """Degrees as an angle, for constants and for input at the boundary."""
    return round(amount * TURN / 360)


@kernel
def leftward(angle: int, dx: int, dy: int) -> int:
    """How far a vector leads to the left of a direction, times `UNIT`."""
    return dy * cosine(angle) - dx * sine(angle)
