"""One leg: following a route to a destination, and the one decision that it has ended."""

from enum import IntEnum, auto

from wayfield_protocol.codes import EventType, Reason, RouterKind, Wait
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, squared
from wayfield_sim.movement.collision import blocker_of, look_around, terrain_allows
from wayfield_sim.movement.detours import detour, may_detour
from wayfield_sim.movement.occupancy import is_taken, stands_in_view
from wayfield_sim.movement.placing import room_near
from wayfield_sim.movement.priority import contest
from wayfield_sim.movement.settling import SETTLE_TICKS, is_all_but_there, is_crowded_out
from wayfield_sim.movement.steering import steer
from wayfield_sim.movement.stepping import step_along
from wayfield_sim.routing.service import (
    RouteStatus,
    forget,
    pass_waypoint,
    plan,
    queue_status,
    replan,
    waypoint,
    waypoints_left,
)
from wayfield_sim.routing.smoothing import goes_direct
from wayfield_sim.terrain.fit import fits, leg_clear
from wayfield_sim.terrain.queries import closest_legal, closest_reachable
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.lifecycle import update_solidity
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, report, traits_of

_PAUSE_TICKS = 3  # a leg that starts this soon after another is part of the same jam
_FRUITLESS_PAUSE_TICKS = 24  # or this soon after one on which it took no step, on any order
_GAIN_SHARE = 20  # progress is a twentieth of a step or more
_CLEAR_RUN_STEPS = 12  # so many straight steps in a row are progress, wherever they lead
_DETOUR_AFTER_TICKS = 10
_DETOUR_RETRY_TICKS = 16
_DETOUR_BACKOFF_MAX = 8
_LOOK_AHEAD_TICKS = 6  # how often a deflected unit looks for a short cut
_CORNER_NEAR = 256 * FINE
_EXIT_DISTANCE_MAX = 256 * FINE
_NO_BEST = 1 << 40


class Progress(IntEnum):
    UNDER_WAY = 0
    ARRIVED = auto()
    CROWDED = auto()  # it is as near as the units standing there allow
    UNREACHABLE = auto()


@kernel
def _report_wait(world: World, unit: Entity, what: EventType) -> None:
    event = report(world, what, unit, Reason.NONE)
    event.x, event.y = unit.dest_x, unit.dest_y
    event.ticks = world.clock.tick - unit.route_wait_tick
    _, event.depth, job_x, job_y = queue_status(world.routes, unit.team, unit.id)
    if event.depth:
        event.job_x, event.job_y = job_x, job_y


@kernel
def _end_route_wait(world: World, unit: Entity) -> None:
    if unit.route_wait_tick:
        _report_wait(world, unit, EventType.ROUTE_WAIT_END)
        unit.route_wait_tick = 0


@kernel
def start_afresh(unit: Entity) -> None:
    """Measure progress from here."""
    unit.best, unit.stuck = _NO_BEST, 0


@kernel
def drop_anchor(world: World, unit: Entity) -> None:
    unit.anchor_x, unit.anchor_y, unit.anchor_tick = unit.x, unit.y, world.clock.tick
    unit.sealed_in, unit.led = False, 0


@kernel
def end_lead(world: World, unit: Entity) -> None:
    unit.lead_tick = min(unit.lead_tick, world.clock.tick)


@kernel
def end_retreat(world: World, unit: Entity) -> None:
    if unit.retreat_tick:
        replan(world.routes, unit.id)
        start_afresh(unit)
        unit.retreat_tick = unit.retreat_for = unit.rank_tick = unit.held = unit.side = 0


@kernel
def head_for(world: World, unit: Entity, x: int, y: int) -> None:
    """Set the destination, which must be legal. A leg that is under way keeps its rank."""
    if not unit.walking:
        pause = _PAUSE_TICKS if unit.moved_tick >= unit.leg_tick else _FRUITLESS_PAUSE_TICKS
        unit.walking, unit.leg_tick = True, world.clock.tick
        unit.aim_x, unit.aim_y = unit.x, unit.y
        start_afresh(unit)
        if not unit.halt_tick or world.clock.tick - unit.halt_tick > pause:
            drop_anchor(world, unit)
    unit.dest_x, unit.dest_y, unit.has_dest = x, y, True


@kernel
def halt(world: World, unit: Entity) -> None:
    """End the leg, if there is one."""
    end_retreat(world, unit)
    if unit.walking:
        _end_route_wait(world, unit)
        forget(world.routes, unit.id)
        unit.walking = unit.has_dest = unit.in_lane = unit.sealed_in = unit.stands_back = False
        unit.halt_tick, unit.site, unit.setbacks = world.clock.tick, 0, 0
        end_lead(world, unit)
        unit.stuck = unit.held = unit.side = unit.detours = unit.detour_tick = unit.rank_tick = 0
        unit.blocker = unit.yield_to = unit.yield_tick = unit.leeway = unit.tried_on = 0


@kernel
def set_passing(world: World, unit: Entity, passing: bool) -> None:
    """Whether it ignores other units. A wisp does for as long as it is in its tree."""
    unit.passing = passing or (unit.lodged and traits_of(world, unit).lives_in_tree)
    update_solidity(world, unit)


@kernel
def check_footing(world: World, unit: Entity) -> None:
    """Note whether the unit fits where it is, after anything but a legal step has moved it."""
    traits = traits_of(world, unit)
    unit.lodged = not (unit.no_pathing or fits(world.terrain, traits.body, unit.x, unit.y))
    if traits.lives_in_tree:
        set_passing(world, unit, False)


@kernel
def _choose_exit(world: World, unit: Entity, goal_x: int, goal_y: int) -> bool:
    traits = traits_of(world, unit)
    found, x, y = closest_legal(world.terrain, traits.body, goal_x, goal_y)
    if not found:
        return False
    east, north = goal_x - unit.x, goal_y - unit.y
    dx, dy = step_along(east, north, length(east, north), traits.step)
    _, x, y = closest_reachable(world.terrain, traits.body, x, y, unit.x + dx, unit.y + dy)
    if length(x - unit.x, y - unit.y) > _EXIT_DISTANCE_MAX:
        _, x, y = closest_legal(world.terrain, traits.body, unit.x, unit.y)
    if is_taken(world, unit, x, y):
        x, y = room_near(world, unit.id, traits, x, y)
    head_for(world, unit, x, y)
    unit.aim_x, unit.aim_y = x, y
    return True


@kernel
def _exit_holds(world: World, unit: Entity) -> bool:
    """Whether it is getting on towards a free place. Choosing afresh each tick could dither."""
    x, y = unit.dest_x, unit.dest_y
    chosen = unit.walking and unit.clear_steps > 0 and unit.aim_x == x and unit.aim_y == y
    near = length(x - unit.x, y - unit.y) <= _EXIT_DISTANCE_MAX
    return chosen and near and fits(world.terrain, traits_of(world, unit).body, x, y)


@kernel
def work_loose(world: World, unit: Entity, goal_x: int, goal_y: int) -> bool:
    """Walk a lodged unit out to legal ground, on its goal's side if that is close.

    False if the map has no place for it at all.
    """
    if not (_exit_holds(world, unit) or _choose_exit(world, unit, goal_x, goal_y)):
        return False
    walk_at_aim(world, unit, traits_of(world, unit).step)
    check_footing(world, unit)
    if not unit.lodged:
        halt(world, unit)
    return True


@kernel
def _is_barred(world: World, unit: Entity, x: int, y: int, reach: int) -> bool:
    """Whether another unit stops the first step towards a point."""
    dx, dy = step_along(x - unit.x, y - unit.y, length(x - unit.x, y - unit.y), reach)
    look_around(world, unit, reach + 1)
    return blocker_of(world, dx, dy) != 0


@kernel
def _skip_ahead(world: World, unit: Entity, reach: int) -> None:
    """Drop the present waypoint if it is reached, or the next is in plain sight."""
    routes = world.routes
    x, y = waypoint(routes, unit.id, 0)
    distance = squared(x - unit.x, y - unit.y)
    detouring = routes.units[unit.id].router == RouterKind.HULL
    if detouring:
        worth_a_look = distance <= reach * reach and (unit.held > 0 or distance == 0)
    else:
        # A crowd must not converge on a corner, so near one a deflected unit always looks.
        due = distance <= _CORNER_NEAR**2 or (world.clock.tick + unit.id) % _LOOK_AHEAD_TICKS == 0
        deflected = unit.clear_steps == 0 and unit.held == 0
        worth_a_look = distance <= reach * reach or (due and deflected)
    if worth_a_look:
        x, y = waypoint(routes, unit.id, 1)
        body = traits_of(world, unit).body
        if distance > reach * reach or (distance and not unit.held):
            clear = goes_direct(world.terrain, body, unit.x, unit.y, x, y)
        else:
            clear = distance == 0 or leg_clear(world.terrain, body, unit.x, unit.y, x, y)
        if clear and not (detouring and distance and _is_barred(world, unit, x, y, reach)):
            pass_waypoint(routes, unit.id)


@kernel
def _take_aim(world: World, unit: Entity, reach: int) -> RouteStatus:
    routes, body = world.routes, traits_of(world, unit).body
    if waypoints_left(routes, unit.id) == 1 and waypoint(routes, unit.id, 0) == (unit.x, unit.y):
        pass_waypoint(routes, unit.id)  # the path ended short of the destination
    status = plan(
        routes, world.terrain, unit.id, unit.team, body, unit.x, unit.y, unit.dest_x, unit.dest_y
    )
    if status != RouteStatus.READY:
        return status
    if waypoints_left(routes, unit.id) > 1:
        _skip_ahead(world, unit, reach)
    x, y = waypoint(routes, unit.id, 0)
    if x != unit.aim_x or y != unit.aim_y:
        unit.aim_x, unit.aim_y, unit.beyond = x, y, 0
        for ahead in range(1, waypoints_left(routes, unit.id)):
            next_x, next_y = waypoint(routes, unit.id, ahead)
            unit.beyond += length(next_x - x, next_y - y)
            x, y = next_x, next_y
        unit.beyond += length(unit.dest_x - x, unit.dest_y - y)
    return status


@kernel
def _off_route(world: World, unit: Entity, reach: int) -> bool:
    """Whether a hindered unit has been deflected so that terrain stops its straight step.

    While a unit stops it too, a new route is seldom any use, so that is rarely looked into.
    """
    if not unit.blocker:
        return True
    if unit.stuck % _DETOUR_RETRY_TICKS != _DETOUR_AFTER_TICKS - 1:
        return False
    east, north = unit.aim_x - unit.x, unit.aim_y - unit.y
    dx, dy = step_along(east, north, length(east, north), reach)
    return not terrain_allows(world, unit, dx, dy)


@kernel
def _note_progress(world: World, unit: Entity, remaining: int) -> None:
    gain = max(FINE, traits_of(world, unit).step // _GAIN_SHARE)
    if remaining <= unit.best - gain or unit.clear_steps >= _CLEAR_RUN_STEPS:
        unit.best, unit.stuck = remaining, 0
    elif not unit.clear_steps and unit.wait != Wait.PROPULSION:
        unit.stuck += 1


@kernel
def walk_at_aim(world: World, unit: Entity, reach: int) -> None:
    """One tick of walking with no route: straight at the aim, and past whoever is there."""
    _note_progress(world, unit, length(unit.aim_x - unit.x, unit.aim_y - unit.y))
    steer(world, unit, reach)
    if unit.blocker and world.settings.policy != Policy.DIRECT_WAIT:
        contest(world, unit)


@kernel
def _try_detour(world: World, unit: Entity) -> None:
    due = unit.stuck >= _DETOUR_AFTER_TICKS and unit.detour_tick <= world.clock.tick
    if due and stands_in_view(world, unit.team, unit.blocker) and may_detour(world, unit):
        unit.detours += 1
        backoff = min(unit.detours, _DETOUR_BACKOFF_MAX)
        unit.detour_tick = world.clock.tick + backoff * _DETOUR_RETRY_TICKS
        if detour(world, unit):
            start_afresh(unit)
            unit.side, unit.held, unit.in_lane = 0, 0, False


@kernel
def _deal_with_blocker(world: World, unit: Entity, remaining: int) -> Progress:
    # With nowhere nearer to stand, it asks nobody to move, and soon settles.
    if unit.stuck and is_crowded_out(world, unit, remaining):
        return Progress.CROWDED if unit.stuck >= SETTLE_TICKS else Progress.UNDER_WAY
    if world.settings.policy != Policy.DIRECT_WAIT:
        contest(world, unit)
        _try_detour(world, unit)
    return Progress.UNDER_WAY


@kernel
def _stand_back(world: World, unit: Entity) -> Progress:
    unit.wait, unit.blocker, unit.clear_steps = Wait.UNIT, unit.tried_on, 0
    unit.sealed_in = True
    end_lead(world, unit)
    return Progress.CROWDED if is_all_but_there(world, unit, unit.x, unit.y) else Progress.UNDER_WAY


@kernel
def _follow_route(world: World, unit: Entity, reach: int) -> Progress:
    if unit.stands_back and world.routes.units[unit.id].router != RouterKind.HULL:
        return _stand_back(world, unit)
    remaining = length(unit.aim_x - unit.x, unit.aim_y - unit.y) + unit.beyond
    _note_progress(world, unit, remaining)
    if steer(world, unit, reach):
        return Progress.UNDER_WAY
    if _off_route(world, unit, reach):
        replan(world.routes, unit.id)
        return Progress.UNDER_WAY
    return _deal_with_blocker(world, unit, remaining)


@kernel
def travel(world: World, unit: Entity, reach: int) -> Progress:
    """Walk up to `reach` towards the destination. A unit that awaits its route stands."""
    if unit.no_pathing:
        unit.aim_x, unit.aim_y = unit.dest_x, unit.dest_y
    if unit.x == unit.dest_x and unit.y == unit.dest_y:
        return Progress.ARRIVED
    if unit.no_pathing:
        steer(world, unit, reach)
        return Progress.UNDER_WAY
    status = _take_aim(world, unit, reach)
    if status == RouteStatus.PENDING:
        unit.wait = Wait.ROUTE
        if not unit.route_wait_tick:
            unit.route_wait_tick = world.clock.tick
            _report_wait(world, unit, EventType.ROUTE_WAIT_BEGIN)
        return Progress.UNDER_WAY
    _end_route_wait(world, unit)
    if status == RouteStatus.UNREACHABLE:
        return Progress.UNREACHABLE
    progress = _follow_route(world, unit, reach)
    return Progress.ARRIVED if unit.x == unit.dest_x and unit.y == unit.dest_y else progress
