"""The rows of `view.observe` that have changed for one team, at a cost that follows the changes.

Most rows are trees, which sleep. A row can change only if its entity was edited, or if its place
came into the team's sight or left it.
"""

import numpy as np

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid, PerEntity, Record, Store, Table, Vector
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.store import Row, World
from wayfield_sim.world.view import OBSERVER, refresh_rows, show_to

NEVER = -2  # the tick of a watch that has not yet looked
_BLOCK = 64  # rows that are passed over together if none has changed


class Progress(Record):
    team: int
    tick: int  # of the last look
    sight_changes: int  # the team's `Vision.changes` then
    pairs: int  # rows that may have changed by then
    length: int  # of the table
    regrouped: bool  # some row came or went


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
    progress, team = watch.progress, watch.progress.team
    if team == OBSERVER or world.vision.changes[team] == progress.sight_changes:
        return False
    progress.sight_changes = world.vision.changes[team]
    watchers, lit, differences = world.vision.watchers[team], watch.lit, 0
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


@kernel
def _survey_block(world: World, watch: WatchState, first: int, end: int) -> tuple[int, int]:
    """The tick at which the latest of these rows changed, and how many of them are listed."""
    ticks, flags, latest, listed = world.row_ticks, watch.listed, NEVER, 0
    for entity in range(first, end):
        latest, listed = max(latest, ticks[entity]), listed + flags[entity]
    return latest, listed


@kernel
def look(world: World, watch: WatchState) -> None:
    refresh_rows(world)
    progress, tick = watch.progress, world.clock.tick
    # A team may have seen something in a tick that the watch missed, and still remember it.
    since = progress.tick if tick - progress.tick <= 1 else NEVER
    sight_changed = _sight_changed(world, watch)
    found, listed, regrouped = 0, 0, False
    for first in range(1, world.clock.rows, _BLOCK):
        end = min(first + _BLOCK, world.clock.rows)
        latest, count = _survey_block(world, watch, first, end)
        if latest <= since and not sight_changed:
            listed += count
            continue
        for entity in range(first, end):
            due = world.row_ticks[entity] > since or (
                sight_changed and _sees(world, watch, entity) != (watch.in_sight[entity] != 0)
            )
            if due and _look_again(world, watch, entity, found):
                regrouped |= watch.before[found].id != watch.after[found].id
                watch.numbers[found] = listed
                found += 1
            listed += watch.listed[entity]
    progress.tick, progress.pairs = tick, found
    progress.length, progress.regrouped = listed, regrouped
