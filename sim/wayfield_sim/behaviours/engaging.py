"""A fighter's turn: keeping or changing its foe, and getting into range. `blows` does the rest."""

from wayfield_protocol.codes import Phase
from wayfield_sim.behaviours.moving import CHASE_PAUSE_TICKS
from wayfield_sim.behaviours.neighbours import own_roll
from wayfield_sim.behaviours.reach import gap_from, gap_to, is_in_range, way_out
from wayfield_sim.behaviours.room import is_asked_to_move_up, moves_up
from wayfield_sim.behaviours.targets import LOOK_TICKS, choose_foe, threatens
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import cosine, sine
from wayfield_sim.movement.service import (
    Goal,
    Status,
    cancel,
    change_goal,
    chase,
    destination,
    face,
    falls_short,
    go_after,
    go_to_fixture,
    is_barred,
    is_walking,
    ticks_stalled,
)
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

STALLED_TICKS_MAX = 72  # in a walk that it began by itself
_HINDERED_TICKS = 12


@kernel
def close_on(world: World, unit: Entity, foe: Entity, range: int) -> bool:
    """Chase for a tick. False if the other cannot be brought into this range."""
    traits = traits_of(world, unit)
    if not traits_of(world, foe).mobile and not unit.cannot_close:
        status = go_to_fixture(world, unit, Goal.FOE, foe, range)
        if status == Status.UNDER_WAY or status == Status.CROWDED:
            return True
        unit.cannot_close = True
        change_goal(world, unit)
    status = chase(world, unit, foe, range, traits.step)
    if status == Status.UNREACHABLE:
        return False
    if not falls_short(world, unit):
        return True
    x, y = destination(world, unit)
    least = gap_from(world, unit, x, y, foe)  # the best that it can do
    all_but_there = 0 <= gap_to(world, unit, foe) - least <= traits.radius
    hindered = is_walking(world, foe) or ticks_stalled(world, unit) > _HINDERED_TICKS
    in_vain = (all_but_there and hindered) or is_barred(world, unit) or status == Status.CROWDED
    return least <= range or not in_vain


@kernel
def _is_too_near(world: World, unit: Entity, foe: Entity) -> bool:
    min_range = traits_of(world, unit).min_range
    return min_range > 0 and gap_to(world, unit, foe) < min_range


@kernel
def _back_away(world: World, unit: Entity, foe: Entity) -> bool:
    """Walk for a tick out to its minimum range. False if there is no way."""
    traits = traits_of(world, unit)
    bodies = traits.radius + 2 * world.space.discs[foe.id].radius
    found, x, y = way_out(world, unit, foe, traits.min_range + bodies + traits.step)
    hopeful = found and ticks_stalled(world, unit) <= STALLED_TICKS_MAX
    return hopeful and go_after(world, unit, x, y, 0, traits.step) == Status.UNDER_WAY


@kernel
def _is_getting_away(world: World, unit: Entity, foe: Entity) -> bool:
    if foe.moved_tick < world.clock.tick - 1 or not is_walking(world, foe):
        return False
    return (foe.x - unit.x) * cosine(foe.facing) + (foe.y - unit.y) * sine(foe.facing) > 0


@kernel
def _move_up(world: World, unit: Entity, foe: Entity, gap: int) -> None:
    """One that can get no nearer keeps its place, or the friend behind would squeeze into it."""
    traits = traits_of(world, unit)
    status = chase(world, unit, foe, max(gap - traits.step, 1), traits.step)
    x, y = destination(world, unit)
    if status == Status.UNREACHABLE or gap - gap_from(world, unit, x, y, foe) < traits.radius:
        cancel(world, unit)


@kernel
def _closes_in(world: World, unit: Entity, foe: Entity) -> bool:
    """Walk on, if its foe is getting away or a friend behind it needs the room."""
    traits, flees = traits_of(world, unit), _is_getting_away(world, unit, foe)
    if not (flees or is_asked_to_move_up(world, unit)):
        return False
    gap = gap_to(world, unit, foe)
    lead = gap - (3 * traits.range + traits.min_range) // 4
    if flees and lead > 0:
        chase(world, unit, foe, traits.range, min(lead, traits.step))
    elif moves_up(world, unit, gap):
        _move_up(world, unit, foe, gap)
    else:
        return False
    return True


@kernel
def engage(world: World, unit: Entity, foe: Entity, may_chase: bool) -> bool:
    """Fight a foe that is in range, or chase one that is not. False if neither can be done."""
    traits = traits_of(world, unit)
    may_chase &= traits.mobile
    if is_in_range(world, unit, foe) and sees(world, unit.team, foe):
        unit.phase = Phase.FIGHTING
        if not (may_chase and _closes_in(world, unit, foe)):
            cancel(world, unit)
            face(world, unit, foe.x, foe.y)
        return True
    if not may_chase:
        return False
    unit.phase = Phase.CHASING
    if _is_too_near(world, unit, foe):
        return _back_away(world, unit, foe)
    return close_on(world, unit, foe, traits.range)


@kernel
def _is_fighting_a_threat(world: World, unit: Entity) -> bool:
    foe = world.entities[unit.subtarget]
    return unit.phase == Phase.FIGHTING and foe.alive and threatens(world, foe, unit)


@kernel
def take_foe(world: World, unit: Entity, foe: int) -> None:
    """Act on a choice. `work_ticks` counts down to the next."""
    unit.work_ticks = LOOK_TICKS // 2 + own_roll(world, unit.id, world.clock.tick, LOOK_TICKS + 1)
    if foe != unit.subtarget:
        unit.subtarget, unit.cannot_close = foe, False
        if traits_of(world, unit).mobile:
            change_goal(world, unit)


@kernel
def give_up_chase(world: World, unit: Entity) -> None:
    cancel(world, unit)
    unit.shunned, unit.subtarget, unit.led_astray = unit.subtarget, 0, False
    unit.next_chase_tick = world.clock.tick + CHASE_PAUSE_TICKS


@kernel
def _is_lost(world: World, unit: Entity, foe: Entity) -> bool:
    return not sees(world, unit.team, foe) or _is_too_near(world, unit, foe)


@kernel
def _look_again(world: World, unit: Entity, may_chase: bool) -> None:
    """Choose when its foe is lost, and when a look is due unless it has a threat in range."""
    traits = traits_of(world, unit)
    unit.work_ticks = max(unit.work_ticks - 1, 0)
    lost = unit.subtarget != 0 and _is_lost(world, unit, world.entities[unit.subtarget])
    if traits.damage and (lost or not (unit.work_ticks or _is_fighting_a_threat(world, unit))):
        foe = choose_foe(world, unit, may_chase, traits.acquire)
        if unit.phase == Phase.CHASING and unit.subtarget and not (foe or lost):  # it got away
            unit.next_chase_tick = world.clock.tick + CHASE_PAUSE_TICKS
        take_foe(world, unit, foe)


@kernel
def fight_chosen(world: World, unit: Entity, may_chase: bool) -> bool:
    """Fight a foe of its own choice, as part of another order. False if there is none."""
    _look_again(world, unit, may_chase)
    if not unit.subtarget:
        return False
    hopeless = unit.phase == Phase.CHASING and ticks_stalled(world, unit) > STALLED_TICKS_MAX
    if not hopeless and engage(world, unit, world.entities[unit.subtarget], may_chase):
        return True
    if may_chase and traits_of(world, unit).mobile:
        give_up_chase(world, unit)
    unit.subtarget = unit.work_ticks = 0
    return unit.moved_tick == world.clock.tick  # if the chase moved it, it may not move again
