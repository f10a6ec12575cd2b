"""Where everything is: linked buckets of discs, and which teams are in each part of the map.

All of it is derived. A bucket's order depends on history, so no result may depend on it.
"""

import numpy as np

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid, PerEntity, Record, Stack, Store, Table, Vector
from wayfield_sim.geometry import CELL_SHIFT, squared
from wayfield_sim.world.records import Count

BUCKET_SHIFT = CELL_SHIFT + 1  # units are bucketed by 64 world units
BLOCK_SHIFT = CELL_SHIFT + 3  # fixtures, and the teams present, by 256
REGION_SHIFT = CELL_SHIFT + 5  # the teams present again, by 1,024
_BLOCKS_PER_REGION = 1 << (REGION_SHIFT - BLOCK_SHIFT)


class Disc(Record):
    """The little that a neighbour search reads of an entity."""

    x: Count
    y: Count
    radius: Count  # a fixture's is half the longer side of its outline
    domains: Count  # 0 while nothing collides with it
    team: Count
    next: Count


class Neighbour(Record):
    """A disc as seen from the middle of a search."""

    id: int
    dx: int
    dy: int
    clearance: int  # both radii together


class Extents(Record):
    unit_radius: int  # the largest so far
    fixture_radius: int
    found: int  # rows of `near` that the last search filled


class Space(Store):
    discs: PerEntity[Table[Disc]]
    units: Grid[np.int32]  # each bucket's first id
    fixtures: Grid[np.int32]
    heads: Stack[np.int32]  # [team, block y, block x]: how many entities
    block_teams: Grid[np.int32]  # a bit for each team present
    region_teams: Grid[np.int32]
    extents: Extents
    near: PerEntity[Table[Neighbour]]
    queue: PerEntity[Vector[np.int32]]  # scratch for `gather`


def make_space(width: int, height: int, teams: int) -> Space:
    def grid(shift: int) -> tuple[int, int]:
        return (height >> shift) + 1, (width >> shift) + 1

    return Space(
        units=grid(BUCKET_SHIFT),
        fixtures=grid(BLOCK_SHIFT),
        heads=(teams, *grid(BLOCK_SHIFT)),
        block_teams=grid(BLOCK_SHIFT),
        region_teams=grid(REGION_SHIFT),
    )


@kernel
def span(middle: int, reach: int, shift: int, count: int) -> tuple[int, int]:
    """The range of buckets within `reach` of a position, along one axis of `count` buckets."""
    return max(0, (middle - reach) >> shift), min(count, ((middle + reach) >> shift) + 1)


@kernel
def _link(space: Space, firsts: Grid[np.int32], shift: int, entity: int) -> None:
    disc = space.discs[entity]
    disc.next = firsts[disc.y >> shift, disc.x >> shift]
    firsts[disc.y >> shift, disc.x >> shift] = entity


@kernel
def _unlink(space: Space, firsts: Grid[np.int32], shift: int, entity: int) -> None:
    disc = space.discs[entity]
    before = firsts[disc.y >> shift, disc.x >> shift]
    if before == entity:
        firsts[disc.y >> shift, disc.x >> shift] = disc.next
        return
    while space.discs[before].next != entity:
        assert before, "_unlink: the disc is in the bucket of its position"
        before = space.discs[before].next
    space.discs[before].next = disc.next


@kernel
def _count(space: Space, disc: Disc, change: int) -> None:
    row, column = disc.y >> BLOCK_SHIFT, disc.x >> BLOCK_SHIFT
    before = space.heads[disc.team, row, column]
    assert before + change >= 0, "_count: no disc is removed twice"
    space.heads[disc.team, row, column] = before + change
    if before and before + change:
        return
    space.block_teams[row, column] ^= 1 << disc.team
    south, west = row & -_BLOCKS_PER_REGION, column & -_BLOCKS_PER_REGION
    present = 0
    for y in range(south, min(south + _BLOCKS_PER_REGION, space.block_teams.shape[0])):
        for x in range(west, min(west + _BLOCKS_PER_REGION, space.block_teams.shape[1])):
            present |= space.block_teams[y, x]
    space.region_teams[disc.y >> REGION_SHIFT, disc.x >> REGION_SHIFT] = present


@kernel
def add_disc(space: Space, entity: int, mobile: bool) -> None:
    """Index an entity whose disc has been filled in."""
    disc, extents = space.discs[entity], space.extents
    _count(space, disc, 1)
    if mobile:
        _link(space, space.units, BUCKET_SHIFT, entity)
        extents.unit_radius = max(extents.unit_radius, disc.radius)
    else:
        _link(space, space.fixtures, BLOCK_SHIFT, entity)
        extents.fixture_radius = max(extents.fixture_radius, disc.radius)


@kernel
def remove_disc(space: Space, entity: int, mobile: bool) -> None:
    _count(space, space.discs[entity], -1)
    if mobile:
        _unlink(space, space.units, BUCKET_SHIFT, entity)
    else:
        _unlink(space, space.fixtures, BLOCK_SHIFT, entity)


@kernel
def move_disc(space: Space, unit: int, x: int, y: int) -> None:
    disc = space.discs[unit]
    crossed = (disc.x ^ x) | (disc.y ^ y)
    if crossed >> BUCKET_SHIFT:
        _unlink(space, space.units, BUCKET_SHIFT, unit)
    if crossed >> BLOCK_SHIFT:
        _count(space, disc, -1)
    disc.x, disc.y = x, y
    if crossed >> BUCKET_SHIFT:
        _link(space, space.units, BUCKET_SHIFT, unit)
    if crossed >> BLOCK_SHIFT:
        _count(space, disc, 1)


@kernel
def gather(space: Space, unit: int, x: int, y: int, radius: int, domains: int, reach: int) -> int:
    """Fill `near` with the other discs that a body at (x, y) could hit within `reach`.

    With `domains` of -1 it takes every unit, even those that collide with nothing.
    """
    discs, firsts, near = space.discs, space.units, space.near
    far = radius + reach + space.extents.unit_radius
    south, north = span(y, far, BUCKET_SHIFT, firsts.shape[0])
    west, east = span(x, far, BUCKET_SHIFT, firsts.shape[1])
    # One queue for all the buckets, filled without branching: mispredictions are the cost here.
    queue, queued, taken, found = space.queue, 0, 0, 0
    for row in range(south, north):
        for column in range(west, east):
            queue[queued] = firsts[row, column]
            queued += firsts[row, column] != 0
    while taken < queued:
        other = queue[taken]
        disc, entry = discs[other], near[found]
        queue[queued] = disc.next
        queued, taken = queued + (disc.next != 0), taken + 1
        entry.id, entry.dx, entry.dy = other, disc.x - x, disc.y - y
        entry.clearance = radius + disc.radius
        limit = entry.clearance + reach
        close = squared(entry.dx, entry.dy) < limit * limit
        found += close & (other != unit) & ((disc.domains & domains != 0) | (domains < 0))
    space.extents.found = found
    return found


@kernel
def sort_near(space: Space) -> None:
    """Put `near` in id order, for work whose result depends on the order."""
    near, found = space.near, space.extents.found
    gap = 1
    while gap < found // 3:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, found):
            near[found] = near[start]
            place = start
            while place >= gap and near[place - gap].id > near[found].id:
                near[place] = near[place - gap]
                place -= gap
            near[place] = near[found]
        gap //= 3
