"""The deltas of a real-time match's entity table.

A server takes one for each team and one for the replay, on every tick of every match. So the
usual kind, in which a few rows change and none comes or goes, is found and packed in one call.
"""

from collections.abc import Callable

import numpy as np

from wayfield_protocol.entities import Rows
from wayfield_protocol.snapshots import NARROW_ROWS_MAX, Delta
from wayfield_sim.compiler.jit import entry, unchecked
from wayfield_sim.compiler.store import Pool, Store, as_array, grow
from wayfield_sim.delta_packing import Bytes, Words, pack, packed_bytes_max
from wayfield_sim.deltas import Changes, delta_of, encode, unpack
from wayfield_sim.world.store import World
from wayfield_sim.world.watching import NEVER, WatchState, look

_USUAL_PAIRS_MAX = 128
_NOT_PACKED, _NO_ROOM = 0, -1


class Packing(Store):
    watch: WatchState
    before: Words  # the same memory as the watch's
    after: Words
    out: Bytes


@entry
def look_and_pack(world: World, packing: Packing) -> int:
    """How many bytes of `out` hold the delta, if it is of the usual kind."""
    watch, progress = packing.watch, packing.watch.progress
    if world.clock.rows > len(packing.before):
        return _NO_ROOM
    if not (progress.unread and progress.tick == world.clock.tick):
        look(world, watch)
    progress.unread = False
    if progress.regrouped or progress.pairs > _USUAL_PAIRS_MAX or progress.length > NARROW_ROWS_MAX:
        return _NOT_PACKED
    return pack(packing.before, packing.after, watch.numbers, progress.pairs, False, packing.out)


class TableWatch:
    """A `Watch` for one team, or for `view.OBSERVER`."""

    def __init__(self, world: World, team: int, observe: Callable[[], Rows]) -> None:
        self._world = world
        self._observe = observe
        self._state = WatchState()
        self._state.progress.team, self._state.progress.tick = team, NEVER
        self._look = unchecked(look_and_pack)
        self._begun = False
        self.length = 0
        self._grow()

    def _grow(self) -> None:
        rows = len(self._world.entities)
        grow(self._state, Pool.ENTITIES, rows)
        words = {
            name: self._state.arrays[name].view(np.int64).reshape(rows, -1)
            for name in ("before", "after")
        }
        self.packing = Packing(watch=self._state, out=packed_bytes_max(_USUAL_PAIRS_MAX), **words)
        self._out = as_array(self.packing.out).data

    def next(self) -> Delta:
        size = self._look(self._world, self.packing)
        if size > 0 and self._begun:
            return unpack(self._out[:size])
        if size == _NO_ROOM:
            self._grow()
            return self.next()
        progress, packing = self._state.progress, self.packing
        self.length = int(progress.length)
        if not self._begun:
            self._begun = True
            return encode(None, self._observe())
        found = packing.before, packing.after, self._state.numbers
        before, after, numbers = (as_array(each)[: progress.pairs] for each in found)
        return delta_of(Changes(before, after, numbers, self.length, progress.regrouped))

    def restart(self) -> None:
        self._begun = False
