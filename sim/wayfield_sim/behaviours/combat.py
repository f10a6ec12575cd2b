"""The orders to fight: attack, attack-move, patrol and hold."""

from wayfield_protocol.codes import Phase, Reason
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Attack, AttackMove, Hold, Patrol
from wayfield_sim.behaviours.engaging import engage, fight_chosen, take_foe
from wayfield_sim.behaviours.guarding import guard
from wayfield_sim.behaviours.moving import CHASE_PAUSE_TICKS, end_walk, track_target
from wayfield_sim.behaviours.orders import OrderRules, give_in_formation
from wayfield_sim.behaviours.reach import can_stand_at
from wayfield_sim.behaviours.room import is_fighting_friend
from wayfield_sim.behaviours.targets import can_hit, choose_foe
from wayfield_sim.behaviours.tasks import fail
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.service import (
    Goal,
    Status,
    change_goal,
    destination,
    go_to_point,
    has_stepped,
    turn_back,
)
from wayfield_sim.terrain.fit import fits
from wayfield_sim.world.commands import Command
from wayfield_sim.world.records import CombatStance, Entity
from wayfield_sim.world.store import World, traits_of

_WALL_REACH = 1000 * FINE  # how far an attack-move that is walled off looks for something to break
_WALL_TRIES_MAX = 16


@kernel
def attack(world: World, unit: Entity) -> None:
    if unit.auto_acquired:
        guard(world, unit)
        return
    foe = world.entities[unit.target]
    if track_target(world, unit, foe) and not engage(world, unit, foe, True):
        fail(world, unit, Reason.ROUTE_UNREACHABLE)


@kernel
def _presses_on(world: World, unit: Entity) -> bool:
    """At the end of a walk that was cut off: whether the way has opened, or may yet be forced."""
    x, y = unit.goal_x + 0, unit.goal_y + 0
    short = destination(world, unit) != (x, y) and unit.chases_given_up < _WALL_TRIES_MAX
    if not (short and fits(world.terrain, traits_of(world, unit).body, x, y)):
        return False
    unit.chases_given_up += 1
    if can_stand_at(world, unit, x, y):
        change_goal(world, unit)
        return True
    if traits_of(world, unit).damage:
        unit.next_chase_tick = 0
        take_foe(world, unit, choose_foe(world, unit, True, _WALL_REACH))
    return unit.subtarget != 0


@kernel
def _joins_in(world: World, unit: Entity) -> bool:
    """At the end of a walk that a fighting friend has cut short: whether it finds a foe too."""
    behind_a_fight = is_fighting_friend(unit, world.entities[unit.blocker])
    if behind_a_fight and traits_of(world, unit).damage and unit.chases_given_up < _WALL_TRIES_MAX:
        unit.chases_given_up += 1
        unit.next_chase_tick = 0
        take_foe(world, unit, choose_foe(world, unit, True, _WALL_REACH))
    return unit.subtarget != 0


@kernel
def attack_move(world: World, unit: Entity) -> None:
    next_chase_before = unit.next_chase_tick
    fought = fight_chosen(world, unit, True)
    if unit.next_chase_tick != next_chase_before:
        # The pause grows with each chase given up, so no enemy can draw it back for ever.
        unit.next_chase_tick += unit.chases_given_up * CHASE_PAUSE_TICKS
        unit.chases_given_up += 1
    if fought:
        return
    unit.phase = Phase.MOVING
    status = go_to_point(world, unit, Goal.POINT, unit.goal_x, unit.goal_y)
    ended = status == Status.ARRIVED or status == Status.CROWDED
    if not (ended and (_presses_on(world, unit) or _joins_in(world, unit))):
        end_walk(world, unit, status)


@kernel
def patrol(world: World, unit: Entity) -> None:
    if fight_chosen(world, unit, True):
        return
    unit.phase = Phase.MOVING
    status = go_to_point(world, unit, Goal.POINT, unit.goal_x, unit.goal_y)
    if status == Status.UNREACHABLE:
        fail(world, unit, Reason.ROUTE_UNREACHABLE)
    elif status != Status.UNDER_WAY:
        blocked_both_ways = unit.blocked_legs > 0 and not has_stepped(world, unit)
        turn_back(world, unit)
        unit.goal_x, unit.goal_y, unit.home_x, unit.home_y = (
            unit.home_x,
            unit.home_y,
            unit.goal_x,
            unit.goal_y,
        )
        unit.group = 0
        unit.blocked_legs = 0 if has_stepped(world, unit) else 1
        if blocked_both_ways:
            fail(world, unit, Reason.MOVEMENT_BLOCKED)


@kernel
def hold(world: World, unit: Entity) -> None:
    if unit.stance == CombatStance.PASSIVE or not fight_chosen(world, unit, False):
        unit.phase, unit.subtarget = Phase.HOLDING, 0


@kernel
def _check_attack(world: World, unit: Entity, command: Command) -> Reason:
    traits = traits_of(world, unit)
    finished = not world.fixtures[unit.id].work_left
    if not (traits.damage > 0 and finished and (traits.mobile or not traits.has_queue)):
        return Reason.NOT_CAPABLE
    target = world.entities[command.target]
    return Reason.NONE if can_hit(world, unit, target) else Reason.WRONG_TARGET


ORDERS = (
    OrderRules(Attack, check_unit=_check_attack, unit_turn=attack, fixture_turn=attack),
    OrderRules(AttackMove, apply=give_in_formation, unit_turn=attack_move),
    OrderRules(Patrol, apply=give_in_formation, unit_turn=patrol),
    OrderRules(Hold, unit_turn=hold),
)
