"""How near a walker is to its goal, and whether there is room for it to get nearer."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, TURN, along, length
from wayfield_sim.movement.detours import point_on_route
from wayfield_sim.movement.legs import short_by
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.routing.service import sketch, sketched_point
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_SETTLE_MARGIN = 8 * FINE
_CROWD_SAMPLES_MAX = 48
_FREE_SAMPLES_MIN = 2  # in a row, a radius apart: a place with room to spare
_CLOSE_BANDS = 3
_LINE_MIN = 14 * FINE_CELL
_ROOM_DIRECTIONS = 8


@kernel
def is_all_but_there(world: World, unit: Entity, x: int, y: int) -> bool:
    traits = traits_of(world, unit)
    return short_by(world, unit, x, y) <= traits.radius + traits.step + 2 * FINE_CELL


@kernel
def is_walled_off(world: World, unit: Entity, x: int, y: int) -> bool:
    """Whether a follower would be near enough here, though terrain lies between it and its goal."""
    walk = walk_of(world, unit)
    body = traits_of(world, unit).body
    near = length(walk.quarry_x - x, walk.quarry_y - y) <= walk.range
    return near and not line_clear(world.terrain, body, x, y, walk.dest_x, walk.dest_y)


@kernel
def settling_distance(world: World, unit: Entity) -> int:
    """A unit that is held up this near to its destination has as good as arrived."""
    traits = traits_of(world, unit)
    return traits.step + traits.radius + _SETTLE_MARGIN


@kernel
def _is_way_taken(world: World, unit: Entity, remaining: int) -> bool:
    """Whether units stand all along the rest of the route, the destination included."""
    diameter = 2 * traits_of(world, unit).radius
    if remaining > diameter * _CROWD_SAMPLES_MAX:
        return False
    for distance in range(remaining, settling_distance(world, unit), -diameter):
        x, y, _ = point_on_route(world, unit, distance)
        if not is_taken(world, unit, x, y):
            return False
    return True


@kernel
def _has_room_round(world: World, unit: Entity, x: int, y: int, distance: int) -> bool:
    """Whether there is open ground this far from a legal point, in some direction."""
    body = traits_of(world, unit).body
    for angle in range(0, TURN, TURN // _ROOM_DIRECTIONS):
        east, north = along(angle, distance)
        in_sight = line_clear(world.terrain, body, x, y, x + east, y + north)
        if in_sight and not is_taken(world, unit, x + east, y + north):
            return True
    return False


@kernel
def _is_mere_line(world: World, unit: Entity, x: int, y: int, way: int) -> bool:
    """Whether a long way that units stand on has open ground beside its middle, at (x, y)."""
    return way > _LINE_MIN and _has_room_round(world, unit, x, y, way // 4)


@kernel
def is_way_full(world: World, unit: Entity, remaining: int) -> bool:
    """Whether a crowd round the destination, and no mere line of units, fills the way there.

    Followers gather where their leader is, often in a corner, so theirs is judged halfway too.
    """
    walk = walk_of(world, unit)
    if not _is_way_taken(world, unit, remaining):
        return False
    if remaining <= _CLOSE_BANDS * settling_distance(world, unit):
        return True
    if walk.goal == Goal.LEADER:
        x, y, _ = point_on_route(world, unit, remaining // 2)
        if _is_mere_line(world, unit, x, y, remaining):
            return False
    return not _has_room_round(world, unit, walk.dest_x, walk.dest_y, remaining // 2)


@kernel
def has_room_on_way(world: World, unit: Entity, x: int, y: int, short: int) -> bool:
    """For a unit that stands: whether a route to a point has a free place, `short` of its end."""
    traits, ends = traits_of(world, unit), (unit.x + 0, unit.y + 0, x, y)
    legs, free = sketch(world.routes, world.terrain, unit.team, traits.body, ends), 0
    for sample in range(2, 2 * _CROWD_SAMPLES_MAX if legs else 0):
        distance = sample * traits.radius
        found, on_x, on_y = sketched_point(world.routes, legs, distance)
        if not found or length(x - on_x, y - on_y) < short:
            _, on_x, on_y = sketched_point(world.routes, legs, distance // 2)
            return _is_mere_line(world, unit, on_x, on_y, distance)
        free = 0 if is_taken(world, unit, on_x, on_y) else free + 1
        if free == _FREE_SAMPLES_MIN:
            return True
    return True  # as far as it can tell
