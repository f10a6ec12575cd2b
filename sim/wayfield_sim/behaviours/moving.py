"""Move, follow and Way Gates."""

from wayfield_protocol.codes import EventType, Phase, Reason, Wait
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Follow, Move, UseGate
from wayfield_sim.behaviours.displacement import put_down
from wayfield_sim.behaviours.orders import OrderRules, give_in_formation
from wayfield_sim.behaviours.reach import gap_to
from wayfield_sim.behaviours.tasks import fail, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.service import (
    Goal,
    Status,
    cancel,
    destination,
    go_after,
    go_into_square,
    go_to_point,
    goal_drift,
    is_stopped_by_wall,
    is_walking,
    is_way_on_taken,
    turn_to,
)
from wayfield_sim.terrain.queries import closest_reachable
from wayfield_sim.world.commands import Command
from wayfield_sim.world.fog import gone_unseen, knows, sees, sees_place
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

CHASE_PAUSE_TICKS = 50  # after a chase that it had to give up
FOLLOW_GAP = 96 * FINE
_FOLLOW_SLACK = 64 * FINE  # how much further a standing follower lets its leader get
_FOLLOW_LEEWAY = 288 * FINE  # near enough, for one that has to go round others
_FOLLOW_TRUST_TICKS = 50  # before it looks again, as the terrain may have opened another way
_FOLLOW_REST_TICKS = 20  # after finding that it can get no nearer


@kernel
def end_walk(world: World, unit: Entity, status: Status) -> None:
    """Close an order to walk somewhere, if its leg has ended."""
    if status == Status.UNREACHABLE:
        fail(world, unit, Reason.ROUTE_UNREACHABLE)
    elif status == Status.UNDER_WAY:
        return
    elif destination(world, unit) != (unit.goal_x, unit.goal_y):
        finish(world, unit, Reason.CLOSEST_REACHABLE)
    else:
        finish(world, unit, Reason.ARRIVED if status == Status.ARRIVED else Reason.SETTLED)


@kernel
def give_up(world: World, unit: Entity) -> None:
    """End the order of a unit that no remedy can get past a friend."""
    unit.next_chase_tick = world.clock.tick + CHASE_PAUSE_TICKS
    fail(world, unit, Reason.MOVEMENT_BLOCKED)


@kernel
def _turn_to_finish(world: World, unit: Entity) -> None:
    """The walk is over. It ends the order once it faces the way that it was told to."""
    if turn_to(world, unit, unit.end_facing - 1):
        unit.wait = Wait.TURNING
    else:
        there = destination(world, unit) == (unit.x, unit.y)
        end_walk(world, unit, Status.ARRIVED if there else Status.CROWDED)


@kernel
def move(world: World, unit: Entity) -> None:
    unit.phase = Phase.MOVING
    if unit.work_ticks:
        _turn_to_finish(world, unit)
        return
    status = go_to_point(world, unit, Goal.POINT, unit.goal_x, unit.goal_y)
    if status == Status.UNDER_WAY:
        return
    if unit.end_facing and status != Status.UNREACHABLE:
        cancel(world, unit)
        unit.work_ticks, unit.wait = 1, Wait.TURNING
    else:
        end_walk(world, unit, status)


@kernel
def track_target(world: World, unit: Entity, target: Entity) -> bool:
    """Whether the target can be acted on. If not, go and look where it was, or end the order."""
    if target.alive and knows(world, unit.team, target):
        unit.goal_x, unit.goal_y, unit.lost_sight = target.x, target.y, False
        return True
    if not target.alive and not unit.lost_sight and sees_place(world, unit.team, target.id):
        finish(world, unit, Reason.TARGET_GONE)
        return False
    unit.lost_sight = True  # so a death that it did not see must not end the search
    traits = traits_of(world, unit)
    if not traits.mobile or (
        go_after(world, unit, unit.goal_x, unit.goal_y, 0, traits.step) != Status.UNDER_WAY
    ):
        fail(world, unit, Reason.TARGET_LOST)
    return False


@kernel
def _is_near_enough(world: World, unit: Entity, leader: Entity) -> bool:
    """Whether it is close to its leader, or to a neighbour who has the nearest place there is."""
    if length(leader.x - unit.x, leader.y - unit.y) <= _FOLLOW_LEEWAY + _FOLLOW_SLACK:
        return True
    traits = traits_of(world, unit)
    found, x, y = closest_reachable(world.terrain, traits.body, unit.x, unit.y, leader.x, leader.y)
    beside = length(x - unit.x, y - unit.y) <= 2 * traits.radius + FOLLOW_GAP
    return found and beside and is_taken(world, unit, x, y)


@kernel
def _has_lost_its_place(world: World, unit: Entity, leader: Entity) -> bool:
    """Whether another stands where it stopped, and it is still about as near as it could get."""
    unmoved = goal_drift(world, unit, leader.x, leader.y) <= _FOLLOW_SLACK
    if not (unmoved and is_taken(world, unit, unit.home_x, unit.home_y)):
        return False
    body = traits_of(world, unit).body
    found, x, y = closest_reachable(world.terrain, body, unit.x, unit.y, leader.x, leader.y)
    return found and length(x - unit.x, y - unit.y) <= _FOLLOW_LEEWAY


@kernel
def _is_still_crowded_out(world: World, unit: Entity, leader: Entity) -> bool:
    """Whether both are where they were, and a unit or a wall is still just ahead of it."""
    drift = goal_drift(world, unit, leader.x, leader.y)
    drift += length(unit.x - unit.home_x, unit.y - unit.home_y)
    unchanged = unit.cannot_close and drift <= _FOLLOW_SLACK
    if not (unchanged and is_way_on_taken(world, unit)):
        return unchanged and unit.stopped_by_wall
    due = world.clock.tick - unit.next_chase_tick >= _FOLLOW_TRUST_TICKS
    if due and _is_near_enough(world, unit, leader):
        unit.next_chase_tick, due = world.clock.tick, False
    return not due


@kernel
def follow(world: World, unit: Entity) -> None:
    leader = world.entities[unit.target]
    unit.phase = Phase.FOLLOWING
    if not track_target(world, unit, leader):
        return
    excess = gap_to(world, unit, leader) - FOLLOW_GAP
    if is_walking(world, unit):
        behind = excess > FINE or (
            excess > 0 and is_walking(world, leader) and sees(world, unit.team, leader)
        )
    else:
        rested = excess > _FOLLOW_SLACK and unit.next_chase_tick <= world.clock.tick
        behind = rested and not _is_still_crowded_out(world, unit, leader)
        if behind and _has_lost_its_place(world, unit, leader):
            behind, unit.next_chase_tick = False, world.clock.tick + _FOLLOW_REST_TICKS
    reach = min(traits_of(world, unit).step, max(excess, FINE))
    if behind:
        status = go_after(world, unit, leader.x, leader.y, _FOLLOW_LEEWAY, reach)
        unit.cannot_close, unit.home_x, unit.home_y = status == Status.CROWDED, unit.x, unit.y
        if status == Status.UNDER_WAY:
            return
        unit.stopped_by_wall = is_stopped_by_wall(world, unit)
        unit.next_chase_tick = world.clock.tick + _FOLLOW_REST_TICKS
    cancel(world, unit)
    unit.wait = Wait.LEADER


@kernel
def use_gate(world: World, unit: Entity) -> None:
    gate, traits = world.entities[unit.target], traits_of(world, unit)
    unit.phase = Phase.MOVING
    inside = max(abs(gate.x - unit.x), abs(gate.y - unit.y)) <= traits_of(world, gate).gate_reach
    if not gate.alive and (inside or not gone_unseen(world, unit.team, gate)):
        fail(world, unit, Reason.TARGET_GONE)
    elif inside:
        site = world.fixtures[gate.id]
        _, x, y = unstuck(world, unit.id, traits, site.exit_x, site.exit_y)
        event = put_down(world, unit, x, y, EventType.TELEPORTED)
        event.order, event.target = unit.order, gate.id
        finish(world, unit, Reason.ARRIVED)
    else:
        status = go_into_square(world, unit, gate.x, gate.y, traits_of(world, gate).gate_reach)
        if status == Status.UNREACHABLE:
            fail(world, unit, Reason.ROUTE_UNREACHABLE)
        elif status == Status.CROWDED:
            fail(world, unit, Reason.MOVEMENT_BLOCKED)


@kernel
def _check_use_gate(world: World, unit: Entity, command: Command) -> Reason:
    if not traits_of(world, unit).mobile:
        return Reason.NOT_CAPABLE
    gate = world.entities[command.target]
    is_open = traits_of(world, gate).gate_reach > 0 and world.fixtures[gate.id].has_exit
    return Reason.NONE if is_open else Reason.WRONG_TARGET


ORDERS = (
    OrderRules(Move, apply=give_in_formation, unit_turn=move),
    OrderRules(Follow, unit_turn=follow),
    OrderRules(UseGate, check_unit=_check_use_gate, unit_turn=use_gate),
)
