"""The rows of `view.observe` that have changed for one team, at a cost that follows the changes.

Most rows are trees, which sleep. A row can change only if its entity was edited, or if its place
came into the team's sight or left it.
"""

import numpy as np

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import PerEntity, Record, Store, Table, Vector
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.store import Row, World
from wayfield_sim.world.view import OBSERVER, refresh_rows, show_to
from wayfield_sim.world.vision import TILE_SHIFT, Tiles, cover, meet

NEVER = -2  # the tick of a watch that has not yet looked
_BLOCK = 64  # rows that are passed over together if none has changed


class Progress(Record):
    team: int
    tick: int  # of the last look
    pairs: int  # rows that may have changed by then
    length: int  # of the table
    regrouped: bool  # some row came or went
    unread: bool  # the last look was made ahead of the call that asks for it


class WatchState(Store):
    """None of this is part of a match. An id of 0 stands for a row that is not in the table."""

    progress: Progress
    places: PerEntity[Table[Tiles]]  # by block: wherever its entities have been
    counts: PerEntity[Vector[np.int8]]  # by block: how many of them are listed
    shown: PerEntity[Table[Row]]  # by id
    listed: PerEntity[Vector[np.uint8]]
    in_sight: PerEntity[Vector[np.uint8]]
    # What the last look found.
    before: PerEntity[Table[Row]]
    after: PerEntity[Table[Row]]
    numbers: PerEntity[Vector[np.int64]]  # each one's place in the new table


@kernel
def _sight_changed(world: World, watch: WatchState, block: int) -> bool:
    team = watch.progress.team
    return team != OBSERVER and meet(world.vision.changes[team], watch.places[block])


@kernel
def _note_place(world: World, watch: WatchState, entity: int) -> None:
    disc = world.space.discs[entity]
    west, east = (disc.x - disc.radius) >> TILE_SHIFT, (disc.x + disc.radius) >> TILE_SHIFT
    south, north = (disc.y - disc.radius) >> TILE_SHIFT, (disc.y + disc.radius) >> TILE_SHIFT
    cover(watch.places[entity // _BLOCK], west, south, east, north)


@kernel
def _sees(world: World, watch: WatchState, entity: int) -> bool:
    return watch.progress.team == OBSERVER or sees_place(world, watch.progress.team, entity)


@kernel
def _look_again(world: World, watch: WatchState, entity: int, found: int) -> bool:
    """Put the entity's old and new rows at `found`. False if it has neither."""
    was_listed = watch.listed[entity] != 0
    listed = show_to(world, watch.progress.team, entity, watch.after, found)
    watch.in_sight[entity], watch.listed[entity] = _sees(world, watch, entity), listed
    watch.counts[entity // _BLOCK] += int(listed) - int(was_listed)
    _note_place(world, watch, entity)
    if not (listed or was_listed):
        return False
    if not listed:
        watch.after[found].id = 0
    watch.before[found] = watch.shown[entity]
    watch.shown[entity] = watch.after[found]
    return True


@kernel
def _latest_change(world: World, first: int, end: int) -> int:
    ticks, latest = world.row_ticks, NEVER
    for entity in range(first, end):
        latest = max(latest, ticks[entity])
    return latest


@kernel
def look(world: World, watch: WatchState) -> None:
    refresh_rows(world)
    progress, tick = watch.progress, world.clock.tick
    # A team may have seen something in a tick that the watch missed, and still remember it.
    since = progress.tick if tick - progress.tick <= 1 else NEVER
    found, listed, regrouped = 0, 0, False
    for block in range((world.clock.rows - 1) // _BLOCK + 1):
        first, end = max(1, block * _BLOCK), min((block + 1) * _BLOCK, world.clock.rows)
        sight_changed = _sight_changed(world, watch, block)
        if not sight_changed and _latest_change(world, first, end) <= since:
            listed += watch.counts[block]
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
