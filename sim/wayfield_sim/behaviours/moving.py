"""Move, Way Gates, and keeping track of a target."""

from wayfield_protocol.codes import EventType, Phase, Reason, Wait
from wayfield_protocol.orders import Move, UseGate
from wayfield_sim.behaviours.displacement import put_down
from wayfield_sim.behaviours.orders import OrderRules, give_in_formation
from wayfield_sim.behaviours.tasks import fail, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.service import (
    Goal,
    Status,
    cancel,
    destination,
    go_after,
    go_into_square,
    go_to_point,
    turn_to,
)
from wayfield_sim.world.commands import Command
from wayfield_sim.world.fog import gone_unseen, knows, sees_place
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

CHASE_PAUSE_TICKS = 50  # after a chase that it had to give up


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
    OrderRules(UseGate, check_unit=_check_use_gate, unit_turn=use_gate),
)
