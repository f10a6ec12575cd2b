"""The rows of `view.observe` that have changed for one team, at a cost that follows the changes.

Most rows are trees, which sleep. A row can change only if its entity was edited, or if its place
came into the team's sight or left it.
"""

import numpy as np

from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Grid, PerEntity, Record, Store, Table, Vector
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.store import Row, World
from wayfield_sim.world.view import OBSERVER, refresh_rows, show_to

NEVER = -2  # the tick of a watch that has not yet looked


class Progress(Record):
    team: int
    tick: int  # of the last look


class WatchState(Store):
    """None of this is part of a match. An id of 0 stands for a row that is not in the table."""

    progress: Progress
    lit: Grid[np.uint8]  # the tiles that the team saw
    shown: PerEntity[Table[Row]]  # by id
    listed: PerEntity[Vector[np.uint8]]
    in_sight: PerEntity[Vector[np.uint8]]
    # What the last look found.
    before: PerEntity[Table[Row]]
    after: PerEntity[Table[Row]]
    numbers: PerEntity[Vector[np.int64]]  # each one's place in the new table


@kernel
def _sight_changed(world: World, watch: WatchState) -> bool:
    if watch.progress.team == OBSERVER or not world.settings.fog:
        return False
    watchers, lit, differences = world.vision.watchers[watch.progress.team], watch.lit, 0
    for y in range(lit.shape[0]):
        for x in range(lit.shape[1]):
            differences |= lit[y, x] ^ (watchers[y, x] != 0)
    for y in range(lit.shape[0] if differences else 0):
        for x in range(lit.shape[1]):
            lit[y, x] = watchers[y, x] != 0
    return differences != 0


@kernel
def _sees(world: World, watch: WatchState, entity: int) -> bool:
    return watch.progress.team == OBSERVER or sees_place(world, watch.progress.team, entity)


@kernel
def _look_again(world: World, watch: WatchState, entity: int, found: int) -> bool:
    """Put the entity's old and new rows at `found`. False if it has neither."""
    was_listed = watch.listed[entity] != 0
    listed = show_to(world, watch.progress.team, entity, watch.after, found)
    watch.in_sight[entity], watch.listed[entity] = _sees(world, watch, entity), listed
    if not (listed or was_listed):
        return False
    if not listed:
        watch.after[found].id = 0
    watch.before[found] = watch.shown[entity]
    watch.shown[entity] = watch.after[found]
    return True


@entry
def look(world: World, watch: WatchState) -> tuple[int, int, bool]:
    """How many rows may have changed, the table's length, and whether any row came or went."""
    refresh_rows(world)
    progress, tick = watch.progress, world.clock.tick
    # A team may have seen something in a tick that the watch missed, and still remember it.
    since = progress.tick if tick - progress.tick <= 1 else NEVER
    sight_changed = _sight_changed(world, watch)
    found, listed, regrouped = 0, 0, False
    for entity in range(1, world.clock.rows):
        due = world.row_ticks[entity] > since or (
            sight_changed and _sees(world, watch, entity) != (watch.in_sight[entity] != 0)
        )
        if due and _look_again(world, watch, entity, found):
            regrouped |= watch.before[found].id != watch.after[found].id
            watch.numbers[found] = listed
            found += 1
        listed += watch.listed[entity]
    progress.tick = tick
    return found, listed, regrouped
