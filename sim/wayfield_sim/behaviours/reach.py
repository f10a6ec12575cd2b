"""How far a unit is from another or from a footprint, and walking up to touch one."""

from wayfield_sim.behaviours.neighbours import own_roll
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import TURN, along, angle_of, length, squared, step_along
from wayfield_sim.movement.service import Goal, Status, go_to_fixture
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.footprints import nearest_point
from wayfield_sim.terrain.queries import closest_reachable, connected
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.fog import gone_unseen
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_WAYS_OUT = 8


@kernel
def nearest_part(world: World, other: Entity, x: int, y: int) -> tuple[int, int]:
    """A unit's middle, or the point of a fixture's blocked cells that is nearest (x, y)."""
    if traits_of(world, other).mobile:
        return other.x, other.y
    site = world.fixtures[other.id]
    return nearest_point(world.terrain, site.shape, site.cell_x, site.cell_y, x, y)


@kernel
def distance_from(world: World, x: int, y: int, other: Entity) -> int:
    """From a point to a unit's edge, or to a fixture's blocked cells."""
    theirs = traits_of(world, other)
    if theirs.mobile:
        return length(other.x - x, other.y - y) - theirs.radius
    site = world.fixtures[other.id]
    edge_x, edge_y = nearest_point(world.terrain, site.shape, site.cell_x, site.cell_y, x, y)
    return length(edge_x - x, edge_y - y)


@kernel
def gap_from(world: World, unit: Entity, x: int, y: int, other: Entity) -> int:
    """From the unit's edge, were it at this point."""
    return distance_from(world, x, y, other) - traits_of(world, unit).radius


@kernel
def is_too_close(weapon: Traits, gap: int) -> bool:
    return weapon.min_range > 0 and gap < weapon.min_range


@kernel
def gap_to(world: World, unit: Entity, other: Entity) -> int:
    return gap_from(world, unit, unit.x, unit.y, other)


@kernel
def is_in_range(world: World, unit: Entity, other: Entity) -> bool:
    """Whether its weapon reaches, and is not too close. Between two units this takes no root."""
    ours, theirs = traits_of(world, unit), traits_of(world, other)
    if ours.min_range or not theirs.mobile:
        gap = gap_to(world, unit, other)
        return gap <= ours.range and not is_too_close(ours, gap)
    beyond = ours.range + ours.radius + theirs.radius + 1
    return squared(other.x - unit.x, other.y - unit.y) < beyond * beyond


@kernel
def can_stand_at(world: World, unit: Entity, x: int, y: int) -> bool:
    terrain, body = world.terrain, traits_of(world, unit).body
    return fits(terrain, body, x, y) and connected(terrain, body, unit.x, unit.y, x, y)


@kernel
def way_out(world: World, unit: Entity, other: Entity, distance: int) -> tuple[bool, int, int]:
    """A place this far from another's middle, as straight away from it as the ground allows."""
    away = angle_of(unit.x - other.x, unit.y - other.y)
    side = 2 * own_roll(world, unit.id, other.id, 2) - 1
    for way in range(_WAYS_OUT):
        turn = (way + 1) // 2 * (side if way & 1 else -side) * TURN // _WAYS_OUT
        east, north = along(away + turn, distance)
        if can_stand_at(world, unit, other.x + east, other.y + north):
            return True, other.x + east, other.y + north
    return False, 0, 0


@kernel
def is_plainly_reachable(world: World, unit: Entity, foe: Entity, gap: int) -> bool:
    """Whether a route leads to the foe, or to where a straight walk would bring it in range."""
    x, y = nearest_part(world, foe, unit.x, unit.y)
    east, north = x - unit.x, y - unit.y
    dx, dy = step_along(east, north, length(east, north), gap - traits_of(world, unit).range)
    return (
        unit.no_pathing
        or can_stand_at(world, unit, unit.x + dx, unit.y + dy)
        or can_stand_at(world, unit, x, y)
    )


@kernel
def can_get_in_range(world: World, unit: Entity, foe: Entity) -> bool:
    """Whether the terrain lets the unit bring a foe into range. It may search, so it is dear."""
    traits = traits_of(world, unit)
    if is_plainly_reachable(world, unit, foe, gap_to(world, unit, foe)):
        return True
    found, x, y = closest_reachable(world.terrain, traits.body, unit.x, unit.y, foe.x, foe.y)
    return found and gap_from(world, unit, x, y, foe) <= traits.range


@kernel
def touches(world: World, unit: Entity, fixture: Entity) -> bool:
    """Near enough to enter, deliver or work: within one step of the footprint."""
    return gap_to(world, unit, fixture) <= traits_of(world, unit).step


@kernel
def go_to_touch(world: World, unit: Entity, fixture: Entity) -> Status:
    return go_to_fixture(world, unit, Goal.FIXTURE, fixture, traits_of(world, unit).step)


@kernel
def go_to_remembered(world: World, unit: Entity, fixture: Entity) -> bool:
    """Walk on to a fixture that has gone unseen. False once the unit can tell that it has."""
    if not gone_unseen(world, unit.team, fixture):
        return False
    return go_to_touch(world, unit, fixture) == Status.UNDER_WAY
