"""Which point of its route a walker is heading for."""

from wayfield_protocol.codes import RouterKind
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, squared, step_along
from wayfield_sim.movement.collision import blocker_of, look_around
from wayfield_sim.routing.service import pass_waypoint, waypoint, waypoints_left
from wayfield_sim.routing.smoothing import goes_direct
from wayfield_sim.terrain.fit import leg_clear
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_LOOK_AHEAD_TICKS = 6  # how often a deflected unit looks for a short cut
_CORNER_NEAR = 256 * FINE


@kernel
def _is_step_blocked(world: World, unit: Entity, x: int, y: int, reach: int) -> bool:
    """Whether another unit stops the first step towards a point."""
    dx, dy = step_along(x - unit.x, y - unit.y, length(x - unit.x, y - unit.y), reach)
    look_around(world, unit, reach + 1)
    return blocker_of(world, dx, dy) != 0


@kernel
def _skip_ahead(world: World, unit: Entity, reach: int, held: bool) -> None:
    """Drop the present waypoint if it is reached, or the next is in plain sight."""
    routes = world.routes
    x, y = waypoint(routes, unit.id, 0)
    distance = squared(x - unit.x, y - unit.y)
    detouring = routes.units[unit.id].router == RouterKind.HULL
    if detouring:
        worth_a_look = distance <= reach * reach and (held or distance == 0)
    else:
        # A crowd must not converge on a corner, so near one a deflected unit always looks.
        due = distance <= _CORNER_NEAR**2 or (world.clock.tick + unit.id) % _LOOK_AHEAD_TICKS == 0
        deflected = walk_of(world, unit).clear_steps == 0 and not held
        worth_a_look = distance <= reach * reach or (due and deflected)
    if worth_a_look:
        x, y = waypoint(routes, unit.id, 1)
        body = traits_of(world, unit).body
        if distance > reach * reach or (distance and not held):
            clear = goes_direct(world.terrain, body, unit.x, unit.y, x, y)
        else:
            clear = distance == 0 or leg_clear(world.terrain, body, unit.x, unit.y, x, y)
        if clear and not (detouring and distance and _is_step_blocked(world, unit, x, y, reach)):
            pass_waypoint(routes, unit.id)


@kernel
def take_aim(world: World, unit: Entity, reach: int, held: bool) -> bool:
    """Aim at the present waypoint, or a later one. True if the aim has changed.

    `held` says that the unit's last try at a step came to nothing.
    """
    if waypoints_left(world.routes, unit.id) > 1:
        _skip_ahead(world, unit, reach, held)
    return aim_at_waypoint(world, unit)


@kernel
def aim_at_waypoint(world: World, unit: Entity) -> bool:
    """True if the aim has changed."""
    walk = walk_of(world, unit)
    x, y = waypoint(world.routes, unit.id, 0)
    changed = x != walk.aim_x or y != walk.aim_y
    walk.aim_x, walk.aim_y = x, y
    return changed


@kernel
def length_beyond_aim(world: World, unit: Entity) -> int:
    """The route's length from the present waypoint to the destination."""
    walk = walk_of(world, unit)
    x, y, beyond = walk.aim_x + 0, walk.aim_y + 0, 0
    for ahead in range(1, waypoints_left(world.routes, unit.id)):
        next_x, next_y = waypoint(world.routes, unit.id, ahead)
        beyond += length(next_x - x, next_y - y)
        x, y = next_x, next_y
    return beyond + length(walk.dest_x - x, walk.dest_y - y)
