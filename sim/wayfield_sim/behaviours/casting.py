"""The orders `cast` and `autocast`.

A unit walks into range of its target, and casts. A building's cast, and any that a unit makes on
`self` without queueing it, is made at once and leaves its orders as they are.
"""

from wayfield_protocol.codes import Phase, Reason
from wayfield_protocol.orders import Autocast, Cast
from wayfield_sim.behaviours.effects import ability_in, can_affect, cast, readiness
from wayfield_sim.behaviours.engaging import STALLED_TICKS_MAX, close_on
from wayfield_sim.behaviours.moving import track_target
from wayfield_sim.behaviours.orders import OrderRules, fill_tasks, start_task
from wayfield_sim.behaviours.reach import distance_from, gap_to
from wayfield_sim.behaviours.tasks import fail, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.service import Goal, Status, face, go_to_point, ticks_stalled
from wayfield_sim.world.combat_tables import NO_SLOT, AbilityTraits, Aim
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.stats import slot_of
from wayfield_sim.world.store import World, edit, traits_of


@kernel
def reach_of(world: World, caster: Entity, ability: AbilityTraits) -> int:
    """A range of 0 is a touch."""
    return max(ability.range, traits_of(world, caster).step)


@kernel
def is_right_target(world: World, caster: Entity, ability: AbilityTraits, other: Entity) -> bool:
    if ability.aim == Aim.POINT or ability.aim == Aim.SELF:
        return True
    friend = other.team == caster.team
    return (
        other.id != 0
        and friend == (ability.aim == Aim.FRIEND)
        and can_affect(world, ability, other)
    )


@kernel
def _is_in_range(
    world: World, caster: Entity, ability: AbilityTraits, target: Entity, x: int, y: int
) -> bool:
    reach = reach_of(world, caster, ability)
    if ability.aim == Aim.SELF:
        return True
    if not target.id:
        return distance_from(world, x, y, caster) <= reach
    exposed = sees(world, caster.team, target) and not target.hidden
    return exposed and gap_to(world, caster, target) <= reach


@kernel
def _approach(world: World, unit: Entity, ability: AbilityTraits, target: Entity) -> None:
    if target.id:
        hopeful = close_on(world, unit, target, reach_of(world, unit, ability))
    else:
        hopeful = go_to_point(world, unit, Goal.POINT, unit.goal_x, unit.goal_y) == Status.UNDER_WAY
    if not hopeful:
        fail(world, unit, Reason.ROUTE_UNREACHABLE)
    elif ticks_stalled(world, unit) > STALLED_TICKS_MAX:
        fail(world, unit, Reason.MOVEMENT_BLOCKED)


@kernel
def _cast_turn(world: World, unit: Entity) -> None:
    slot, target = slot_of(world, unit, unit.product), world.entities[unit.target]
    unit.phase = Phase.CASTING
    if slot == NO_SLOT:
        fail(world, unit, Reason.NOT_CAPABLE)
        return
    ability = ability_in(world, unit, slot)
    if target.id and not track_target(world, unit, target):
        return
    if not is_right_target(world, unit, ability, target):
        fail(world, unit, Reason.WRONG_TARGET)
    elif not _is_in_range(world, unit, ability, target, unit.goal_x, unit.goal_y):
        _approach(world, unit, ability, target)
    elif readiness(world, unit, slot):
        fail(world, unit, readiness(world, unit, slot))
    else:
        if ability.aim != Aim.SELF and target.id != unit.id:
            face(world, unit, unit.goal_x, unit.goal_y)
        cast(world, unit, slot, target.id, unit.goal_x, unit.goal_y)
        finish(world, unit, Reason.NONE)


@kernel
def _is_at_once(world: World, caster: Entity, command: Command) -> bool:
    on_self = world.combat.abilities[command.kind].aim == Aim.SELF
    return not traits_of(world, caster).mobile or (on_self and not command.queue)


@kernel
def _check_cast(world: World, caster: Entity, command: Command) -> Reason:
    slot, target = slot_of(world, caster, command.kind), world.entities[command.target]
    if slot == NO_SLOT or world.fixtures[caster.id].work_left:
        return Reason.NOT_CAPABLE
    ability, at_once = ability_in(world, caster, slot), _is_at_once(world, caster, command)
    if not is_right_target(world, caster, ability, target):
        return Reason.WRONG_TARGET
    if at_once and not _is_in_range(world, caster, ability, target, command.x, command.y):
        return Reason.OUT_OF_RANGE
    return readiness(world, caster, slot) if at_once or not command.queue else Reason.NONE


@kernel
def _give_cast(world: World, command: Command, units: Selection) -> None:
    """Those who cast at once do so for as long as the money lasts."""
    fill_tasks(world, command, units)
    for member in range(len(units)):
        caster = edit(world, units[member])
        slot = slot_of(world, caster, command.kind)
        if not _is_at_once(world, caster, command):
            start_task(world, caster, world.tasks[member], command.queue)
        elif not readiness(world, caster, slot):
            cast(world, caster, slot, command.target, command.x, command.y)


@kernel
def _check_autocast(world: World, caster: Entity, command: Command) -> Reason:
    slot = slot_of(world, caster, command.kind)
    able = slot != NO_SLOT and ability_in(world, caster, slot).autocast
    return Reason.NONE if able else Reason.NOT_CAPABLE


@kernel
def _switch_autocast(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        caster = edit(world, units[member])
        vitals, bit = world.vitals[caster.id], 1 << slot_of(world, caster, command.kind)
        vitals.autocast_off = vitals.autocast_off & ~bit | bit * (not command.value)


ORDERS = (
    OrderRules(Cast, check_unit=_check_cast, apply=_give_cast, unit_turn=_cast_turn),
    OrderRules(Autocast, encode_value=int, check_unit=_check_autocast, apply=_switch_autocast),
)
