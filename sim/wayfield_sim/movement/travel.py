"""One leg: following a route to a destination, and the one decision that it has ended."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement import models
from wayfield_sim.movement.legs import Status, await_route, drop_anchor, end_route_wait
from wayfield_sim.routing.service import (
    RouteStatus,
    forget,
    is_current,
    pass_waypoint,
    plan,
    waypoint,
    waypoints_left,
)
from wayfield_sim.terrain.fit import fits
from wayfield_sim.world.crowd.walk import WalkState
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_PAUSE_TICKS = 3  # a leg that starts this soon after another is part of the same jam
_FRUITLESS_PAUSE_TICKS = 24  # or this soon after one on which it took no step, on any order


@kernel
def has_stepped(world: World, unit: Entity) -> bool:
    """Whether it has moved since its latest leg began."""
    return unit.moved_tick >= walk_of(world, unit).leg_tick


@kernel
def head_for(world: World, unit: Entity, x: int, y: int) -> None:
    """Set the destination, which must be legal. A leg that is under way goes on."""
    walk = walk_of(world, unit)
    if walk.state == WalkState.STANDING:
        pause = _PAUSE_TICKS if has_stepped(world, unit) else _FRUITLESS_PAUSE_TICKS
        walk.state, walk.leg_tick, walk.stuck = WalkState.WALKING, world.clock.tick, 0
        walk.aim_x, walk.aim_y = unit.x, unit.y
        if not walk.halt_tick or world.clock.tick - walk.halt_tick > pause:
            drop_anchor(world, unit)
        models.begin_leg(world, unit)
    walk.dest_x, walk.dest_y, walk.has_dest = x, y, True


@kernel
def cancel(world: World, unit: Entity) -> None:
    """End the leg, if there is one."""
    walk = walk_of(world, unit)
    models.halt(world, unit)
    if walk.state != WalkState.STANDING:
        end_route_wait(world, unit)
        forget(world.routes, unit.id)
        walk.state, walk.has_dest, walk.halt_tick = WalkState.STANDING, False, world.clock.tick
        walk.site = walk.range = walk.stuck = unit.blocker = 0


@kernel
def dest_holds(world: World, unit: Entity) -> bool:
    """Whether it has a destination that nothing has been built over since."""
    walk, body = walk_of(world, unit), traits_of(world, unit).body
    return walk.has_dest and (
        unit.no_pathing or fits(world.terrain, body, walk.dest_x, walk.dest_y)
    )


@kernel
def is_at_dest(world: World, unit: Entity) -> bool:
    walk = walk_of(world, unit)
    return unit.x == walk.dest_x and unit.y == walk.dest_y


@kernel
def _plan(world: World, unit: Entity) -> RouteStatus:
    routes, walk, body = world.routes, walk_of(world, unit), traits_of(world, unit).body
    if waypoints_left(routes, unit.id) == 1 and waypoint(routes, unit.id, 0) == (unit.x, unit.y):
        pass_waypoint(routes, unit.id)  # the path ended short of the destination
    return plan(
        routes, world.terrain, unit.id, unit.team, body, unit.x, unit.y, walk.dest_x, walk.dest_y
    )


@kernel
def _follow_route(world: World, unit: Entity, reach: int) -> Status:
    route = _plan(world, unit)
    if route == RouteStatus.PENDING:
        await_route(world, unit)
        return Status.UNDER_WAY
    end_route_wait(world, unit)
    if route == RouteStatus.UNREACHABLE:
        walk_of(world, unit).has_dest = False
        return Status.UNDER_WAY
    status = models.follow_route(world, unit, reach)
    return Status.ARRIVED if is_at_dest(world, unit) else status


@kernel
def travel(world: World, unit: Entity, reach: int) -> Status:
    """Walk up to `reach` towards the destination. A unit that awaits its route stands.

    If the terrain has closed on the destination, the next request chooses another.
    """
    walk = walk_of(world, unit)
    waited = walk.state == WalkState.AWAITING_ROUTE  # so its path may be newer than its last look
    unchanged = not waited and is_current(world.routes, unit.id, walk.dest_x, walk.dest_y)
    if not (unchanged or dest_holds(world, unit)):
        walk.has_dest = False
        return Status.UNDER_WAY
    if is_at_dest(world, unit):
        return Status.ARRIVED
    if not unit.no_pathing:
        return _follow_route(world, unit, reach)
    walk.aim_x, walk.aim_y = walk.dest_x, walk.dest_y
    models.walk_at_aim(world, unit, reach)
    return Status.UNDER_WAY
