"""Reading the next match into the processor's cache while the present one runs.

A small match is spread over a hundred arrays, and without this a fifth of its step is spent
waiting for their first lines.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wayfield_sim.batch.state import Batch
from wayfield_sim.compiler.addresses import prefetch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import SCRATCH, Grows, Store, members, unwrap
from wayfield_sim.world.store import World

PARTS = 4

_LINE_BYTES = 64
_SMALL_BYTES_MAX = 3500  # of a larger array, only the first line is likely to be read
_HEAD_BYTES = 2560  # of a small one: a dozen entities


def _head_bytes(array: np.typing.NDArray[Any], marks: tuple[Any, ...], rows: int) -> int:
    if any(isinstance(each, Grows) for each in marks):
        array = array[:rows]
    return min(array.nbytes, _HEAD_BYTES) if array.nbytes <= _SMALL_BYTES_MAX else 1


def _lines(store: Store, start: Store, rows: int) -> Iterator[int]:
    yield from range(store.address, store.address + store.address_bytes(), _LINE_BYTES)
    for name, hint in members(type(store)).items():
        if SCRATCH in (marks := unwrap(hint)[1]):
            continue
        if name not in store.arrays:
            yield from _lines(getattr(store, name), getattr(start, name), rows)
        elif (array := store.arrays[name]) is not start.arrays[name]:
            first = array.ctypes.data
            yield from range(first, first + _head_bytes(array, marks, rows), _LINE_BYTES)


def lines_of(world: World, start: World) -> list[int]:
    """A row of `Batch.lines`. What the world shares with `start` is in the cache already.

    After the world has grown some are stale, which only wastes them.
    """
    return list(_lines(world, start, int(start.clock.rows)))


@kernel
def prefetch_next(batch: Batch, index: int, part: int) -> None:
    """Prefetch one of `PARTS` of the next match. All at once is more than a processor can queue."""
    lines = batch.lines[(index + 1) % len(batch.matches)]
    for line in range(part * len(lines) // PARTS, (part + 1) * len(lines) // PARTS):
        prefetch(lines[line])
