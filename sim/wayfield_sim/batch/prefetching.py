"""Reading the next match into the processor's cache while the present one runs.

A small match is spread over a hundred arrays, and without this up to a fifth of its step is spent
waiting for their first lines.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wayfield_protocol.limits import CELL
from wayfield_sim.batch.state import Batch
from wayfield_sim.compiler.addresses import prefetch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import SCRATCH, Grows, Store, members, unwrap
from wayfield_sim.simulation import Simulation
from wayfield_sim.world.store import World

PARTS = 4

_SAMPLE_TICKS, _SAMPLE_UNITS_MAX = 40, 256
_LINE_BYTES = 64
_SMALL_BYTES_MAX = 3500  # of a larger array, only the first line is likely to be read
_HEAD_BYTES = 2560  # of a small one: a dozen entities


def _sample(start: Simulation) -> World:
    """A match in which everyone has marched on the middle. What is still zero is little used."""
    sample, ground = start.clone(), start.scenario.ground
    middle = np.add(ground.origin, (ground.width * CELL // 2, ground.height * CELL // 2))
    if units := sample.entities()["id"][:_SAMPLE_UNITS_MAX].tolist():
        sample.submit(None, {"type": "attack_move", "units": units, "to": middle, "partial": True})
    sample.run(_SAMPLE_TICKS)
    return sample.world


def _head_bytes(array: np.typing.NDArray[Any], marks: tuple[Any, ...], rows: int) -> int:
    if any(isinstance(each, Grows) for each in marks):
        array = array[:rows]
    is_read = array.nbytes <= _SMALL_BYTES_MAX and array.reshape(-1).view(np.uint8).any()
    return min(array.nbytes, _HEAD_BYTES) if is_read else 1


def _spans(
    stores: Sequence[Store], start: Store, sample: Store, rows: int
) -> Iterator[tuple[list[int], int]]:
    """For each member: its address in every store, and how many bytes to prefetch."""
    yield [store.address for store in stores], start.address_bytes()
    for name, hint in members(type(start)).items():
        if SCRATCH in (marks := unwrap(hint)[1]):
            continue
        if name not in start.arrays:
            inner = [getattr(store, name) for store in stores]
            yield from _spans(inner, getattr(start, name), getattr(sample, name), rows)
        elif stores[0].arrays[name] is not start.arrays[name]:
            addresses = [store.arrays[name].ctypes.data for store in stores]
            yield addresses, _head_bytes(sample.arrays[name], marks, rows)


def lines_of(worlds: Sequence[World], start: Simulation) -> np.typing.NDArray[Any]:
    """`Batch.lines`. What the worlds share with `start` is in the cache already.

    After a world has grown some are stale, which only wastes them.
    """
    spans = _spans(worlds, start.world, _sample(start), int(start.world.clock.rows))
    return np.hstack([np.add.outer(at, np.arange(0, size, _LINE_BYTES)) for at, size in spans])


@kernel
def prefetch_next(batch: Batch, index: int, part: int) -> None:
    """Prefetch one of `PARTS` of the next match. All at once is more than a processor can queue."""
    lines = batch.lines[(index + 1) % len(batch.matches)]
    for line in range(part * len(lines) // PARTS, (part + 1) * len(lines) // PARTS):
        prefetch(lines[line])
