"""Following the entity table of a real-time match from tick to tick."""

import numpy as np

from wayfield_sim.changes import Changes
from wayfield_sim.compiler.jit import unchecked
from wayfield_sim.compiler.store import Pool, grow
from wayfield_sim.world.store import World
from wayfield_sim.world.watching import NEVER, WatchState, look


class TableWatch:
    """A `Watch` for one team, or for `view.OBSERVER`."""

    def __init__(self, world: World, team: int) -> None:
        self._world = world
        self._state = WatchState(lit=world.vision.arrays["watchers"].shape[1:])
        self._state.progress.team, self._state.progress.tick = team, NEVER
        self._look = unchecked(look)
        self._grow()

    def _grow(self) -> None:
        self._room = len(self._world.entities)
        grow(self._state, Pool.ENTITIES, self._room)
        arrays = self._state.arrays
        before, after = (
            arrays[name].view(np.int64).reshape(self._room, -1) for name in ("before", "after")
        )
        self._changes = Changes(before, after, arrays["numbers"])

    def changes(self) -> Changes:
        if len(self._world.entities) > self._room:
            self._grow()
        found = self._changes
        found.count, found.length, found.regrouped = self._look(self._world, self._state)
        return found
