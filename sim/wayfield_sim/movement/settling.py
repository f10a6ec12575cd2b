"""Whether a walker is as near to its goal as the units that are there will let it get."""

from wayfield_protocol.codes import OrderType
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, TURN, along, length
from wayfield_sim.movement.detours import point_on_route
from wayfield_sim.movement.formation import spread_of
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.terrain.footprints import nearest_point
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

SETTLE_TICKS = 8
BLOCKED_TICKS = 24
JAM_TICKS = 32
_SETTLE_MARGIN = 8 * FINE
_CLOSE_BANDS = 3
_ROOM_DIRECTIONS = 8
_CROWD_SAMPLES_MAX = 48
_SHUFFLE_RADII = 8  # how near its slot a unit stops jostling with friends


@kernel
def short_by(world: World, unit: Entity, x: int, y: int) -> int:
    """How far this point is from any that would do for the unit's present walk."""
    if unit.site:
        site = world.fixtures[unit.site]
        edge_x, edge_y = nearest_point(world.terrain, site.shape, site.cell_x, site.cell_y, x, y)
        return length(edge_x - x, edge_y - y) - traits_of(world, unit).radius - unit.leeway
    if unit.leeway:
        return length(unit.quarry_x - x, unit.quarry_y - y) - unit.leeway
    return length(unit.dest_x - x, unit.dest_y - y)


@kernel
def is_all_but_there(world: World, unit: Entity, x: int, y: int) -> bool:
    traits = traits_of(world, unit)
    return short_by(world, unit, x, y) <= traits.radius + traits.step + 2 * FINE_CELL


@kernel
def is_walled_off(world: World, unit: Entity, x: int, y: int) -> bool:
    """Whether a follower would be near enough here, though terrain lies between it and its goal."""
    body = traits_of(world, unit).body
    near = length(unit.quarry_x - x, unit.quarry_y - y) <= unit.leeway
    return near and not line_clear(world.terrain, body, x, y, unit.dest_x, unit.dest_y)


@kernel
def _has_room_within(world: World, unit: Entity, distance: int) -> bool:
    """Whether there is open ground this far from the destination, in some direction."""
    body = traits_of(world, unit).body
    for angle in range(0, TURN, TURN // _ROOM_DIRECTIONS):
        east, north = along(angle, distance)
        x, y = unit.dest_x + east, unit.dest_y + north
        in_sight = line_clear(world.terrain, body, unit.dest_x, unit.dest_y, x, y)
        if in_sight and not is_taken(world, unit, x, y):
            return True
    return False


@kernel
def _way_is_full(world: World, unit: Entity, remaining: int) -> bool:
    """Whether units stand all along the rest of the route, the destination included."""
    traits = traits_of(world, unit)
    band = traits.step + traits.radius + _SETTLE_MARGIN
    if remaining <= band:
        return True
    if remaining > 2 * traits.radius * _CROWD_SAMPLES_MAX:
        return False
    for distance in range(remaining, band, -2 * traits.radius):
        x, y, _ = point_on_route(world, unit, distance)
        if not is_taken(world, unit, x, y):
            return False
    return remaining <= _CLOSE_BANDS * band or not _has_room_within(world, unit, remaining // 2)


@kernel
def _is_anchored(world: World, unit: Entity) -> bool:
    """Whether it has stayed near one point for long enough to count as jammed."""
    return world.clock.tick - unit.anchor_tick >= JAM_TICKS


@kernel
def _jostles_for_its_slot(world: World, unit: Entity, other: Entity, remaining: int) -> bool:
    radius = traits_of(world, unit).radius
    in_formation = remaining <= spread_of(radius, max(unit.group, 1))
    if unit.leeway or other.team != unit.team or not in_formation:
        return False
    jammed = _is_anchored(world, unit)
    if other.walking:
        return jammed and remaining <= _SHUFFLE_RADII * radius
    return unit.group > 1 and (jammed or unit.stuck >= BLOCKED_TICKS)


@kernel
def _shares_its_point(world: World, unit: Entity, other: Entity, remaining: int) -> bool:
    """Whether it was sent alone to the same point as the friend in its way, and that is taken."""
    alike = unit.order == OrderType.MOVE and unit.group <= 1 and other.team == unit.team
    near = remaining <= 2 * _SHUFFLE_RADII * traits_of(world, unit).radius
    same = unit.dest_x == other.dest_x and unit.dest_y == other.dest_y
    return alike and near and same and is_taken(world, unit, unit.dest_x, unit.dest_y)


@kernel
def is_crowded_out(world: World, unit: Entity, remaining: int) -> bool:
    """Whether the unit is held up by others who stand at its destination, or in its formation."""
    other = world.entities[unit.blocker]
    if _jostles_for_its_slot(world, unit, other, remaining):
        return True
    jammed = _is_anchored(world, unit)
    if jammed and _shares_its_point(world, unit, other, remaining):
        return True
    content = unit.sealed_in or (jammed and unit.order == OrderType.FOLLOW)
    if content and is_all_but_there(world, unit, unit.x, unit.y):
        return True
    if other.walking and unit.stuck < BLOCKED_TICKS:
        return False
    return _way_is_full(world, unit, remaining)
