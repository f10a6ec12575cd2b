"""Attack, attack-move, patrol and hold, and the fights that idle units pick for themselves."""

from wayfield_protocol.codes import OrderType, Phase, Reason
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Attack, AttackMove, Hold, Patrol
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.moving import CHASE_PAUSE_TICKS, end_walk, track_target
from wayfield_sim.behaviours.orders import OrderRules, give_in_formation
from wayfield_sim.behaviours.reach import gap_from, gap_to
from wayfield_sim.behaviours.targets import can_hit, nearest_foe
from wayfield_sim.behaviours.tasks import begin, fail, finish, own_task
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.movement.service import (
    Goal,
    Status,
    cancel,
    change_goal,
    chase,
    destination,
    face,
    falls_short,
    go_to_fixture,
    go_to_point,
    has_stepped,
    is_barred,
    is_walking,
    ticks_stalled,
    turn_back,
)
from wayfield_sim.rng import roll
from wayfield_sim.world.commands import Command
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, traits_of

SCAN_TICKS = 8  # how often a unit looks for enemies
LEASH = 1000 * FINE  # how far an idle unit chases
_STALLED_TICKS_MAX = 72  # in a chase that it began by itself


@kernel
def _strike(world: World, unit: Entity, foe: Entity) -> None:
    traits, team = traits_of(world, unit), world.teams[unit.team]
    extra = roll(world.settings.seed, unit.team, team.rolls, traits.damage_spread + 1)
    team.rolls += 1
    unit.reload_tick = world.clock.tick + traits.cooldown
    edit(world, foe.id).hp = max(0, foe.hp - traits.damage - extra)
    if not foe.hp:
        destroy(world, foe, Reason.KILLED)


@kernel
def _close_on(world: World, unit: Entity, foe: Entity) -> bool:
    """Chase for a tick. False if the foe cannot be brought into range."""
    unit.phase = Phase.CHASING
    traits = traits_of(world, unit)
    if not traits_of(world, foe).mobile and not unit.cannot_close:
        status = go_to_fixture(world, unit, Goal.FOE, foe, traits.range)
        if status == Status.UNDER_WAY or status == Status.CROWDED:
            return True
        unit.cannot_close = True
        change_goal(world, unit)
    status = chase(world, unit, foe, traits.range, traits.step)
    if status == Status.UNREACHABLE:
        return False
    if not falls_short(world, unit):
        return True
    x, y = destination(world, unit)
    least = gap_from(world, unit, x, y, foe)  # the best that it can do
    shadowing = is_walking(world, foe) and 0 <= gap_to(world, unit, foe) - least <= traits.radius
    in_vain = shadowing or is_barred(world, unit) or status == Status.CROWDED
    return least <= traits.range or not in_vain


@kernel
def _engage(world: World, unit: Entity, foe: Entity, may_chase: bool) -> bool:
    """Fight a foe that is in range, or chase one that is not. False if neither can be done."""
    traits, gap = traits_of(world, unit), gap_to(world, unit, foe)
    may_chase &= traits.mobile
    if gap > traits.range or not sees(world, unit.team, foe):
        return may_chase and _close_on(world, unit, foe)
    unit.phase = Phase.FIGHTING
    # It keeps pace with a foe that is getting away, so the chase need not stop and start.
    lead = gap - traits.range * 3 // 4
    fleeing = is_walking(world, foe) and foe.moved_tick >= world.clock.tick - 1
    if may_chase and fleeing and lead > 0:
        chase(world, unit, foe, traits.range, min(lead, traits.step))
    else:
        cancel(world, unit)
        face(world, unit, foe.x, foe.y)
    if unit.reload_tick <= world.clock.tick:
        _strike(world, unit, foe)
    return True


@kernel
def _scan_is_due(world: World, unit: Entity) -> bool:
    return (world.clock.tick + unit.id) % SCAN_TICKS == 0


@kernel
def _look_for_foe(world: World, unit: Entity, may_chase: bool) -> int:
    traits = traits_of(world, unit)
    if not traits.damage:
        return 0
    far = may_chase and traits.mobile and unit.next_chase_tick <= world.clock.tick
    return nearest_foe(world, unit, max(traits.acquire, traits.range) if far else traits.range)


@kernel
def _fight_nearest(world: World, unit: Entity, may_chase: bool) -> bool:
    """Fight whoever is nearest, as part of another order. False if there is nobody."""
    foe = unit.subtarget
    lost = foe != 0 and not sees(world, unit.team, world.entities[foe])
    fresh = unit.phase == Phase.NONE
    if lost or fresh or (_scan_is_due(world, unit) and unit.phase != Phase.FIGHTING):
        foe = _look_for_foe(world, unit, may_chase)
        if unit.phase == Phase.CHASING and not (foe or lost):  # the chase has led away from it
            unit.next_chase_tick = world.clock.tick + CHASE_PAUSE_TICKS
    if foe != unit.subtarget:
        unit.subtarget, unit.cannot_close = foe, False
        change_goal(world, unit)
    if not foe:
        return False
    hopeless = unit.phase == Phase.CHASING and ticks_stalled(world, unit) > _STALLED_TICKS_MAX
    if not hopeless and _engage(world, unit, world.entities[foe], may_chase):
        return True
    cancel(world, unit)
    unit.subtarget, unit.next_chase_tick = 0, world.clock.tick + CHASE_PAUSE_TICKS
    return unit.moved_tick == world.clock.tick  # if the chase moved it, it may not move again


@kernel
def attack(world: World, unit: Entity) -> None:
    if unit.auto_acquired:
        strayed = length(unit.x - unit.home_x, unit.y - unit.home_y) > LEASH
        if strayed:
            unit.next_chase_tick = world.clock.tick + CHASE_PAUSE_TICKS
        if strayed or not _fight_nearest(world, unit, True):
            finish(world, unit, Reason.NONE)
        return
    foe = world.entities[unit.target]
    if not track_target(world, unit, foe):
        return
    if not _engage(world, unit, foe, True):
        fail(world, unit, Reason.ROUTE_UNREACHABLE)
    elif not foe.alive:
        finish(world, unit, Reason.KILLED)


@kernel
def attack_move(world: World, unit: Entity) -> None:
    next_chase_before = unit.next_chase_tick
    fought = _fight_nearest(world, unit, True)
    if unit.next_chase_tick != next_chase_before:
        # The pause grows with each chase given up, so no enemy can draw it back for ever.
        unit.next_chase_tick += unit.chases_given_up * CHASE_PAUSE_TICKS
        unit.chases_given_up += 1
    if not fought:
        unit.phase = Phase.MOVING
        end_walk(world, unit, go_to_point(world, unit, Goal.POINT, unit.goal_x, unit.goal_y))


@kernel
def patrol(world: World, unit: Entity) -> None:
    if _fight_nearest(world, unit, True):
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
    if not _fight_nearest(world, unit, False):
        unit.phase = Phase.HOLDING


@kernel
def auto_acquire(world: World, unit: Entity) -> None:
    """Have an idle unit or tower attack an enemy that has come near."""
    if _look_for_foe(world, unit, True):
        begin(world, edit(world, unit.id), own_task(world, OrderType.ATTACK, unit.x, unit.y))
        unit.auto_acquired = True


@kernel
def _check_attack(world: World, unit: Entity, command: Command) -> Reason:
    traits = traits_of(world, unit)
    finished = not world.fixtures[unit.id].work_left
    if not (traits.damage > 0 and finished and (traits.mobile or not traits.trainer)):
        return Reason.NOT_CAPABLE
    target = world.entities[command.target]
    return Reason.NONE if can_hit(world, unit, target) else Reason.WRONG_TARGET


ORDERS = (
    OrderRules(Attack, check_unit=_check_attack, unit_turn=attack, fixture_turn=attack),
    OrderRules(AttackMove, apply=give_in_formation, unit_turn=attack_move),
    OrderRules(Patrol, apply=give_in_formation, unit_turn=patrol),
    OrderRules(Hold, unit_turn=hold),
)
