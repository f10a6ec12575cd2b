"""Choosing the nearest enemy."""

from wayfield_protocol.codes import MoveClass, Resource
from wayfield_sim.behaviours.reach import gap_to
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import clamp, squared
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import BLOCK_SHIFT, BUCKET_SHIFT, REGION_SHIFT, span
from wayfield_sim.world.store import World, traits_of

_BUCKETS_PER_BLOCK = 1 << (BLOCK_SHIFT - BUCKET_SHIFT)


@kernel
def can_hit(world: World, unit: Entity, other: Entity) -> bool:
    theirs = traits_of(world, other)
    flies = theirs.mobile and theirs.move_class == MoveClass.AIR
    return theirs.resource != Resource.GOLD and (traits_of(world, unit).hits_air or not flies)


@kernel
def _nearer_foe(world: World, unit: Entity, first: int, foe: int, gap: int) -> tuple[int, int]:
    """The best of a foe so far and the enemies in one bucket. Ties go to the lowest id."""
    discs, radius, other = world.space.discs, traits_of(world, unit).radius, first
    while other:
        disc = discs[other]
        limit = max(gap, 0) + radius + 2 * disc.radius + 1
        hostile = disc.team != unit.team and disc.team != world.settings.teams
        if hostile and squared(disc.x - unit.x, disc.y - unit.y) <= limit * limit:
            enemy = world.entities[other]
            theirs = gap_to(world, unit, enemy)
            better = theirs < gap or (theirs == gap and (not foe or other < foe))
            if better and can_hit(world, unit, enemy) and sees(world, unit.team, enemy):
                foe, gap = other, theirs
        other = disc.next
    return foe, gap


@kernel
def _block_within(unit: Entity, row: int, column: int, reach: int) -> bool:
    x = clamp(unit.x, column << BLOCK_SHIFT, (column + 1) << BLOCK_SHIFT)
    y = clamp(unit.y, row << BLOCK_SHIFT, (row + 1) << BLOCK_SHIFT)
    return squared(x - unit.x, y - unit.y) <= reach * reach


@kernel
def _scan(world: World, unit: Entity, enemies: int, gap: int, mobile: bool) -> int:
    """The nearest enemy unit, or fixture, within `gap`. Only blocks that hold enemies are read."""
    space, foe = world.space, 0
    largest = space.extents.unit_radius if mobile else 2 * space.extents.fixture_radius
    slack = traits_of(world, unit).radius + largest + 1
    south, north = span(unit.y, gap + slack, BLOCK_SHIFT, space.block_teams.shape[0])
    west, east = span(unit.x, gap + slack, BLOCK_SHIFT, space.block_teams.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            if not space.block_teams[row, column] & enemies:
                continue
            if not _block_within(unit, row, column, max(gap, 0) + slack):
                continue
            if not mobile:
                foe, gap = _nearer_foe(world, unit, space.fixtures[row, column], foe, gap)
                continue
            low, left = row * _BUCKETS_PER_BLOCK, column * _BUCKETS_PER_BLOCK
            for y in range(low, min(low + _BUCKETS_PER_BLOCK, space.units.shape[0])):
                for x in range(left, min(left + _BUCKETS_PER_BLOCK, space.units.shape[1])):
                    foe, gap = _nearer_foe(world, unit, space.units[y, x], foe, gap)
    return foe


@kernel
def enemies_about(world: World, unit: int, reach: int) -> int:
    """A bit for each enemy team that may be within reach. It reads no entity, so it is cheap."""
    space, disc = world.space, world.space.discs[unit]
    reach += disc.radius + max(space.extents.unit_radius, 2 * space.extents.fixture_radius)
    south, north = span(disc.y, reach, REGION_SHIFT, space.region_teams.shape[0])
    west, east = span(disc.x, reach, REGION_SHIFT, space.region_teams.shape[1])
    present = 0
    for row in range(south, north):
        for column in range(west, east):
            present |= space.region_teams[row, column]
    return present & ~(1 << disc.team | 1 << world.settings.teams)


@kernel
def nearest_foe(world: World, unit: Entity, reach: int) -> int:
    """The nearest visible enemy that the unit can hit, units before buildings; or 0."""
    enemies = enemies_about(world, unit.id, reach)
    if not enemies or unit.team == world.settings.teams:
        return 0
    return _scan(world, unit, enemies, reach, True) or _scan(world, unit, enemies, reach, False)
