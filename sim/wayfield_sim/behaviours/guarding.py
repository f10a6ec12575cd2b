"""What a fighter with no order does by itself, and the stance that limits it.

All of it is one `attack` order that is marked `auto_acquired`, and whose home is the unit's post.
While it has no foe it is `moving` to that post. To leave an attacker's range, it moves the post.
"""

from wayfield_protocol.codes import OrderType, Phase, Reason
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Stance
from wayfield_sim.behaviours.engaging import (
    STALLED_TICKS_MAX,
    fight_chosen,
    give_up_chase,
    take_foe,
)
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.reach import gap_to, way_out
from wayfield_sim.behaviours.targets import (
    LEASH,
    LOOK_TICKS,
    can_hit,
    choose_foe,
    enemies_about,
    recent_attacker,
)
from wayfield_sim.behaviours.tasks import begin, finish, own_task
from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.movement.service import Goal, Status, cancel, go_to_point, ticks_stalled
from wayfield_sim.rng import random_bits
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import CombatStance, Entity
from wayfield_sim.world.store import World, edit, traits_of

_SAFETY_MARGIN = 128 * FINE  # beyond the range of an attacker that it leaves
_SLOT_BITS = LOOK_TICKS.bit_length() - 1
_SLOT_STREAM = -1
_STANCES = {each.name.lower(): each for each in CombatStance}


@kernel
def may_start_fights(world: World, unit: Entity) -> bool:
    traits = traits_of(world, unit)
    able = traits.damage > 0 and traits.acquire > 0 and not world.fixtures[unit.id].work_left
    return able and unit.stance != CombatStance.PASSIVE and not world.players[unit.owner].out


@kernel
def _begin_guarding(world: World, unit: Entity) -> None:
    begin(world, edit(world, unit.id), own_task(world, OrderType.ATTACK, unit.x, unit.y))
    unit.auto_acquired = True


@kernel
def _due_to_look(world: World, word: int) -> int:
    """Which of 64 ids look in this tick. The dice give each one tick in `LOOK_TICKS`."""
    due = -1
    for bit in range(_SLOT_BITS):
        slots = random_bits(world.settings.seed, _SLOT_STREAM, word * _SLOT_BITS + bit)
        due &= slots ^ -(world.clock.tick >> bit & 1)
    return due


@kernel
def wake_guards(world: World) -> None:
    """Let this tick's share of the idle fighters look for enemies."""
    for word in range((world.clock.rows >> 6) + 1):
        ids = world.idle_fighters[word]
        if ids:
            ids &= _due_to_look(world, word)
        while ids:
            index = (word << 6) + trailing_zeros(ids)
            ids &= ids - 1
            if enemies_about(world, index, world.settings.acquire_range_max):
                _look_while_idle(world, world.entities[index])


@kernel
def _look_while_idle(world: World, unit: Entity) -> None:
    if unit.alive and unit.order == OrderType.NONE and may_start_fights(world, unit):
        foe = choose_foe(world, unit, True, traits_of(world, unit).acquire)
        if foe:
            _begin_guarding(world, unit)
            take_foe(world, unit, foe)


@kernel
def _safe_distance(world: World, unit: Entity, attacker: Entity) -> int:
    """Between their middles."""
    bodies = traits_of(world, unit).radius + world.space.discs[attacker.id].radius
    return traits_of(world, attacker).range + bodies + _SAFETY_MARGIN


@kernel
def _is_exposed(world: World, unit: Entity, x: int, y: int, attacker: Entity) -> bool:
    danger = _safe_distance(world, unit, attacker) - _SAFETY_MARGIN // 2
    return attacker.alive and squared(x - attacker.x, y - attacker.y) < danger * danger


@kernel
def rouse(world: World, unit: Entity, attacker: Entity) -> None:
    """Wake an idle fighter that has been told of an attacker, unless there is nothing to do."""
    if unit.order != OrderType.NONE or not may_start_fights(world, unit):
        return
    traits = traits_of(world, unit)
    answers = can_hit(world, unit, attacker) and (
        traits.mobile or gap_to(world, unit, attacker) <= traits.range
    )
    if answers or (traits.mobile and _is_exposed(world, unit, unit.x, unit.y, attacker)):
        _begin_guarding(world, unit)


@kernel
def _leave_range(world: World, unit: Entity, attacker: Entity) -> None:
    """Move the post out of the attacker's range."""
    found, x, y = way_out(world, unit, attacker, _safe_distance(world, unit, attacker))
    if found:
        cancel(world, unit)
        unit.home_x, unit.home_y = x, y
        unit.target = attacker.id * sees(world, unit.team, attacker)


@kernel
def _is_from_post(unit: Entity, distance: int) -> bool:
    return squared(unit.x - unit.home_x, unit.y - unit.home_y) > distance * distance


@kernel
def _go_to_post(world: World, unit: Entity) -> None:
    attacker = world.entities[recent_attacker(world, unit)]
    if attacker.id and _is_exposed(world, unit, unit.home_x, unit.home_y, attacker):
        _leave_range(world, unit, attacker)
        unit.attacker = 0
    unit.phase = Phase.MOVING
    status = Status.ARRIVED
    # Only a jump puts it far beyond its leash, and then it has a new post.
    lost = _is_from_post(unit, 2 * LEASH) and not unit.target
    if _is_from_post(unit, 0) and not lost and ticks_stalled(world, unit) <= STALLED_TICKS_MAX:
        status = go_to_point(world, unit, Goal.POINT, unit.home_x, unit.home_y)
    if status != Status.UNDER_WAY:
        finish(world, unit, Reason.NONE)


@kernel
def guard(world: World, unit: Entity) -> None:
    """One turn of a fight that the unit began by itself."""
    leashed = unit.stance == CombatStance.GUARD
    if not leashed and unit.subtarget:
        unit.home_x, unit.home_y = unit.x, unit.y
    elif unit.phase == Phase.CHASING and unit.subtarget and _is_from_post(unit, LEASH):
        give_up_chase(world, unit)
        unit.led_astray = True
    if fight_chosen(world, unit, True):
        unit.target = 0
    elif traits_of(world, unit).mobile and unit.window:
        _go_to_post(world, unit)
    else:
        finish(world, unit, Reason.NONE)


@kernel
def _check_stance(world: World, unit: Entity, command: Command) -> Reason:
    traits = traits_of(world, unit)
    return Reason.NONE if traits.mobile or traits.damage else Reason.NOT_CAPABLE


@kernel
def _set_stance(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        unit = edit(world, units[member])
        unit.stance = command.value  # type: ignore[assignment]
        if unit.auto_acquired and unit.stance == CombatStance.PASSIVE:
            finish(world, unit, Reason.NONE)


ORDERS = (
    OrderRules(Stance, encode_value=_STANCES.get, check_unit=_check_stance, apply=_set_stance),
)
