"""Sets of entity ids as bit rows, which always run in id order."""

import numpy as np

from wayfield_sim.compiler.bits import shift_down, trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Vector
from wayfield_sim.world.records import CAPACITY

IdSet = Vector[np.int64]
WORDS = CAPACITY // 64 + 2


@kernel
def include(ids: IdSet, entity: int) -> None:
    ids[entity >> 6] |= 1 << (entity & 63)


@kernel
def exclude(ids: IdSet, entity: int) -> None:
    ids[entity >> 6] &= ~(1 << (entity & 63))


@kernel
def includes(ids: IdSet, entity: int) -> bool:
    return (ids[entity >> 6] >> (entity & 63)) & 1 != 0


@kernel
def following(ids: IdSet, entity: int, rows: int) -> int:
    """The first member after `entity`, or 0. No member is as high as `rows`."""
    start = entity + 1
    rest = shift_down(ids[start >> 6], start & 63)
    if rest:
        return start + trailing_zeros(rest)
    for word in range((start >> 6) + 1, (rows >> 6) + 1):
        if ids[word]:
            return (word << 6) + trailing_zeros(ids[word])
    return 0
