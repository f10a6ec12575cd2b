"""Where everything is: linked buckets of discs, and which teams are in each part of the map.

All of it is derived. A bucket lists its solid discs first, and each sort by falling id, so a search
that stops early in a pile stops at the same disc in every copy of the match.
"""

import numpy as np

from wayfield_sim.compiler.bits import prefetch, prefetch_item
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid, PerEntity, Record, Stack, Store, Table, Vector
from wayfield_sim.geometry import CELL_SHIFT, clamp, squared
from wayfield_sim.world.records import CAPACITY, Count

BUCKET_SHIFT = CELL_SHIFT + 1  # units are bucketed by 64 world units
BLOCK_SHIFT = CELL_SHIFT + 3  # fixtures, and the teams present, by 256
REGION_SHIFT = CELL_SHIFT + 5  # the teams present again, by 1,024
_BLOCKS_PER_REGION = 1 << (REGION_SHIFT - BLOCK_SHIFT)
_INSERTION_STEPS_MAX = 16  # past these, a bucket stays out of order until the tick ends
_LAYERS = 2  # of units that do not collide: on the ground or water, and in the air


class Disc(Record):
    """The little that a neighbour search reads of an entity."""

    x: Count
    y: Count
    radius: Count  # a fixture's is half the longer side of its outline
    domains: Count  # 0 while nothing collides with it
    team: Count
    next: Count
    previous: Count
    holds: bool  # it is a unit on hold


class Neighbour(Record):
    """A disc as seen from the middle of a search."""

    id: int
    dx: int
    dy: int
    clearance: int  # both radii together


class Extents(Record):
    unit_radius: int  # the largest that the match has had
    bucket_capacity: int  # no more solid units fit in a bucket without overlap
    fixture_radius: int
    found: int  # rows of `near` that the last search filled
    unsorted: bool  # some bucket is out of order


class Space(Store):
    discs: PerEntity[Table[Disc]]
    units: Grid[np.int32]  # each bucket's first id
    fixtures: Grid[np.int32]
    heads: Stack[np.int32]  # [team, block y, block x]: how many entities
    block_units: Grid[np.int32]  # how many units
    soft_units: Stack[np.int32]  # [team, block y, block x]: how many that are not on hold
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
        block_units=grid(BLOCK_SHIFT),
        soft_units=(teams, *grid(BLOCK_SHIFT)),
        block_teams=grid(BLOCK_SHIFT),
        region_teams=grid(REGION_SHIFT),
    )


@kernel
def span(middle: int, reach: int, shift: int, count: int) -> tuple[int, int]:
    """The range of buckets within `reach` of a position, along one axis of `count` buckets."""
    return max(0, (middle - reach) >> shift), min(count, ((middle + reach) >> shift) + 1)


@kernel
def _link(space: Space, firsts: Grid[np.int32], shift: int, entity: int, after: int) -> None:
    """Put a disc after another of its bucket or, with 0, first."""
    disc = space.discs[entity]
    if after:
        disc.next, space.discs[after].next = space.discs[after].next, entity
    else:
        disc.next = firsts[disc.y >> shift, disc.x >> shift]
        firsts[disc.y >> shift, disc.x >> shift] = entity
    disc.previous, space.discs[disc.next].previous = after, entity


@kernel
def _unlink(space: Space, firsts: Grid[np.int32], shift: int, entity: int) -> None:
    disc = space.discs[entity]
    if disc.previous:
        space.discs[disc.previous].next = disc.next
    else:
        assert firsts[disc.y >> shift, disc.x >> shift] == entity, "_unlink: it is in its bucket"
        firsts[disc.y >> shift, disc.x >> shift] = disc.next
    space.discs[disc.next].previous = disc.previous


@kernel
def _rank(space: Space, unit: int) -> int:
    return unit + CAPACITY * (space.discs[unit].domains != 0)


@kernel
def _insert_unit(space: Space, unit: int) -> None:
    disc, rank = space.discs[unit], _rank(space, unit)
    after, other, steps = 0, space.units[disc.y >> BUCKET_SHIFT, disc.x >> BUCKET_SHIFT] + 0, 0
    while _rank(space, other) > rank and steps < _INSERTION_STEPS_MAX:
        after, other, steps = other, space.discs[other].next, steps + 1
    space.extents.unsorted |= steps == _INSERTION_STEPS_MAX
    _link(space, space.units, BUCKET_SHIFT, unit, after)


@kernel
def _count(space: Space, disc: Disc, mobile: bool, change: int) -> None:
    row, column = disc.y >> BLOCK_SHIFT, disc.x >> BLOCK_SHIFT
    space.block_units[row, column] += change * mobile
    space.soft_units[disc.team, row, column] += change * (mobile and not disc.holds)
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
    _count(space, space.discs[entity], mobile, 1)
    if mobile:
        _insert_unit(space, entity)
    else:
        _link(space, space.fixtures, BLOCK_SHIFT, entity, 0)


@kernel
def note_radius(space: Space, radius: int, mobile: bool) -> None:
    """Call for every entity, the dead too, so that a restored match searches the same buckets."""
    extents = space.extents
    if mobile:
        across = (1 << BUCKET_SHIFT) // radius + 3  # in radii, rounded up; a disc takes over 3
        extents.bucket_capacity = max(extents.bucket_capacity, _LAYERS * across * across // 3)
        extents.unit_radius = max(extents.unit_radius, radius)
    else:
        extents.fixture_radius = max(extents.fixture_radius, radius)


@kernel
def set_domains(space: Space, unit: int, domains: int) -> None:
    """Change what a living unit collides with."""
    _unlink(space, space.units, BUCKET_SHIFT, unit)
    space.discs[unit].domains = domains
    _insert_unit(space, unit)


@kernel
def set_holding(space: Space, unit: int, holds: bool) -> None:
    """Say whether a living unit is on hold."""
    disc = space.discs[unit]
    _count(space, disc, True, -1)
    disc.holds = holds
    _count(space, disc, True, 1)


@kernel
def has_only_soft_friends(space: Space, unit: int, x: int, y: int, reach: int) -> bool:
    """True if the unit surely could hit no enemy and no unit on hold, within `reach` of (x, y)."""
    disc, counts, others = space.discs[unit], space.block_units, 0
    far = disc.radius + reach + space.extents.unit_radius
    south, north = span(y, far, BLOCK_SHIFT, counts.shape[0])
    west, east = span(x, far, BLOCK_SHIFT, counts.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            others += counts[row, column] - space.soft_units[disc.team, row, column]
    return others == 0


@kernel
def list_first(space: Space, unit: int) -> None:
    """Put a unit at the head of its bucket."""
    _unlink(space, space.units, BUCKET_SHIFT, unit)
    _link(space, space.units, BUCKET_SHIFT, unit, 0)


@kernel
def remove_disc(space: Space, entity: int, mobile: bool) -> None:
    _count(space, space.discs[entity], mobile, -1)
    if mobile:
        _unlink(space, space.units, BUCKET_SHIFT, entity)
    else:
        _unlink(space, space.fixtures, BLOCK_SHIFT, entity)


@kernel
def fetch_bucket(space: Space, x: int, y: int, with_disc: bool) -> None:
    """Begin to fetch the bucket at a point or, once that has had time to come, its first disc."""
    rows, columns = space.units.shape
    row, column = clamp(y >> BUCKET_SHIFT, 0, rows - 1), clamp(x >> BUCKET_SHIFT, 0, columns - 1)
    if with_disc:
        prefetch(space.discs[space.units[row, column]])
    else:
        prefetch_item(space.units[row], column)


@kernel
def move_disc(space: Space, unit: int, x: int, y: int) -> None:
    disc = space.discs[unit]
    crossed = (disc.x ^ x) | (disc.y ^ y)
    if crossed >> BUCKET_SHIFT:
        _unlink(space, space.units, BUCKET_SHIFT, unit)
    if crossed >> BLOCK_SHIFT:
        _count(space, disc, True, -1)
    disc.x, disc.y = x, y
    if crossed >> BUCKET_SHIFT:
        _insert_unit(space, unit)
    if crossed >> BLOCK_SHIFT:
        _count(space, disc, True, 1)


@kernel
def gather(space: Space, unit: int, x: int, y: int, radius: int, domains: int, reach: int) -> int:
    """Fill `near` with the other discs that a body at (x, y) could hit within `reach`.

    It reads the buckets a disc at a time in turn, and no more discs than could stand in them, so
    it misses a solid one only in a pile. With `domains` of -1 it takes every unit, however piled,
    even those that collide with nothing.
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
    most = (north - south) * (east - west) * space.extents.bucket_capacity
    most = CAPACITY if domains < 0 else most
    while taken < min(queued, most):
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
