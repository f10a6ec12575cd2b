"""Digests that follow an array one element at a time.

An array's digest is the wrapping sum of its elements' shares. A zero element has no share, so
unused memory is never read, and a write costs one subtraction and one addition.
"""

from typing import Any

import numpy as np

from wayfield_sim.compiler.bits import (
    shift_down,
    word_weight,
    wrapping_add,
    wrapping_multiply,
    wrapping_subtract,
)
from wayfield_sim.compiler.jit import kernel

_SPREAD = 0x2545F4914F6CDD1D
_STIR = 0x5851F42D4C957F2D


@kernel
def share(value: int, place: int) -> int:
    """What an element adds: an integer or a record's `fold_words`, at its flat index."""
    mixed = wrapping_multiply(value, wrapping_multiply(2 * place + 1, _SPREAD))
    mixed = wrapping_multiply(mixed ^ shift_down(mixed, 32), _STIR)
    return mixed ^ shift_down(mixed, 29)


@kernel
def replaced(digest: int, place: int, old: int, new: int) -> int:
    """The digest after the element at `place` has gone from one value to another."""
    return wrapping_add(wrapping_subtract(digest, share(old, place)), share(new, place))


def full_digest(array: np.typing.NDArray[Any]) -> int:
    """The same sum from nothing, written apart from the kernels so that it can check them."""
    flat = array.reshape(-1)
    if flat.dtype.names:
        words = flat.view(np.uint64).reshape(len(flat), flat.itemsize // 8)
        flat = words @ np.array([word_weight(i) for i in range(words.shape[1])], np.uint64)
    places = np.flatnonzero(flat).astype(np.uint64)
    mixed = flat[places].astype(np.uint64) * (2 * places + 1) * _SPREAD
    mixed = (mixed ^ (mixed >> 32)) * _STIR
    return int((mixed ^ (mixed >> 29)).view(np.int64).sum())
