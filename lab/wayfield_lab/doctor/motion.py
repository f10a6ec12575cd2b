"""The detectors that take time: standing still, going in circles, jitter and starvation."""

from wayfield_lab.doctor.ground import SIDE
from wayfield_lab.doctor.state import (
    REST_TICKS,
    AlertType,
    DoctorState,
    TrackedEntity,
    is_within,
    raise_alert,
)
from wayfield_protocol.codes import OrderType, Phase, Wait
from wayfield_sim.compiler.jit import kernel

EXAMINATION_TICKS = 50  # two in a row with no exemption make a stall
LAPS_MAX = 5
SWERVES_MAX = 30
SWERVE_TICKS = 100
STARVATION_TICKS = 600  # besides the time that a load takes to cut
WALK_DISCOUNT = 8  # a tick on the move counts this much less towards starvation

_STILL_STEPS = 3
_FIRST_LAP_SPAN = 32


@kernel
def _is_at_work(state: DoctorState, unit: TrackedEntity) -> bool:
    """Whether a unit that says it is fighting or building is having an effect on its target."""
    target = state.entities[unit.target]
    rhythm, last = state.kinds[target.kind].repair_ticks, max(target.hp_tick, unit.phase_tick)
    if unit.phase == Phase.FIGHTING:
        rhythm = state.kinds[unit.kind].attack_ticks
        last = max(last, unit.shot_tick * state.kinds[unit.kind].may_miss)
    return state.match.tick - last <= rhythm + EXAMINATION_TICKS


@kernel
def is_travelling(state: DoctorState, unit: TrackedEntity) -> bool:
    """Whether the unit has an order, and is not doing the part of it that is done standing."""
    if unit.order == OrderType.NONE or unit.order == OrderType.HOLD:
        return False
    if unit.phase == Phase.FIGHTING or unit.phase == Phase.WORKING:
        return not _is_at_work(state, unit)
    harvesting = unit.phase == Phase.AT_MINE or unit.phase == Phase.IN_MINE
    return not (harvesting or unit.phase == Phase.CHOPPING)


@kernel
def is_waiting(unit: TrackedEntity) -> bool:
    """Whether it is idle, or has an order that gives it nothing to do for now."""
    return unit.order == OrderType.NONE or unit.wait == Wait.LEADER or unit.wait == Wait.DEPOT


@kernel
def is_at_rest(state: DoctorState, unit: TrackedEntity) -> bool:
    return state.match.tick - unit.rest_tick >= REST_TICKS


@kernel
def still_radius(state: DoctorState, unit: TrackedEntity) -> int:
    return min(_STILL_STEPS * unit.step, 3 * SIDE // 2)


@kernel
def note_rest(state: DoctorState, unit: TrackedEntity) -> None:
    near = is_within(unit.x - unit.rest_x, unit.y - unit.rest_y, still_radius(state, unit))
    if not near or not unit.rest_tick:
        unit.rest_x, unit.rest_y, unit.rest_tick = unit.x, unit.y, state.match.tick


@kernel
def note_patrol(state: DoctorState, unit: TrackedEntity) -> None:
    reach = unit.radius + state.kinds[unit.kind].step + SIDE
    if unit.order != OrderType.PATROL:
        unit.left_patrol_end = False
    elif not unit.target and unit.goal_x | unit.goal_y:
        unit.left_patrol_end |= not is_within(unit.x - unit.goal_x, unit.y - unit.goal_y, reach)


@kernel
def watch_stillness(state: DoctorState, unit: TrackedEntity) -> None:
    """Shuffling on the spot is standing still too."""
    tick = state.match.tick
    near = is_within(unit.x - unit.still_x, unit.y - unit.still_y, still_radius(state, unit))
    if not near or not unit.travelling or unit.task_tick == tick:
        unit.still_x, unit.still_y, unit.still_tick, unit.failed_examinations = (
            unit.x,
            unit.y,
            tick,
            0,
        )
        unit.due_tick = tick + EXAMINATION_TICKS + state.kinds[unit.kind].turn_ticks
    elif unit.due_tick <= tick:
        unit.due_tick = tick + EXAMINATION_TICKS
        raise_alert(state, AlertType.STILL, unit.id, 0)


@kernel
def _count_laps_from_here(state: DoctorState, unit: TrackedEntity, span: int) -> None:
    unit.lap_x, unit.lap_y, unit.lap_tick, unit.lap_span = unit.x, unit.y, state.match.tick, span
    unit.laps, unit.left_lap_point = 0, False


@kernel
def watch_laps(state: DoctorState, unit: TrackedEntity) -> None:
    """Count returns to one point, which moves up at doubling intervals: Brent's cycle finding.

    That catches a loop of any size. Going round after a target that moves is no orbit.
    """
    tick, step = state.match.tick, state.kinds[unit.kind].step
    led = state.entities[unit.target].moved_tick == tick
    if not unit.travelling or unit.task_tick == tick or led:
        _count_laps_from_here(state, unit, _FIRST_LAP_SPAN)
    elif tick - unit.lap_tick >= unit.lap_span:
        _count_laps_from_here(state, unit, 2 * unit.lap_span)
    elif not is_within(unit.x - unit.lap_x, unit.y - unit.lap_y, 5 * step // 2):
        unit.left_lap_point = True
    elif unit.left_lap_point and is_within(unit.x - unit.lap_x, unit.y - unit.lap_y, step):
        unit.laps, unit.left_lap_point = unit.laps + 1, False
        if unit.laps == LAPS_MAX and not unit.loop_reported:
            unit.loop_reported = True
            raise_alert(state, AlertType.ORBIT, unit.id, 0)


@kernel
def watch_swerves(state: DoctorState, unit: TrackedEntity) -> None:
    """A swerve doubles back, or turns by over 26 degrees against the last such turn."""
    tick = state.match.tick
    if unit.task_tick == tick or tick - unit.swerve_tick >= SWERVE_TICKS:
        unit.swerve_tick, unit.swerves = tick, 0
    if unit.moved_tick != tick:
        return
    dx, dy = unit.x - unit.last_x, unit.y - unit.last_y
    ahead, across = unit.step_x * dx + unit.step_y * dy, unit.step_x * dy - unit.step_y * dx
    unit.step_x, unit.step_y = dx, dy
    if 2 * abs(across) <= ahead or (not ahead and not across):
        return
    side = 1 if across > 0 else -1
    unit.swerves += side != unit.swerve_side or ahead < -abs(across)
    unit.swerve_side = side
    if unit.swerves == SWERVES_MAX and not unit.loop_reported:
        unit.loop_reported = True
        raise_alert(state, AlertType.JITTER, unit.id, 0)


@kernel
def watch_starvation(state: DoctorState, unit: TrackedEntity) -> None:
    """A delivery or a new order resets `starvation`."""
    if unit.order != OrderType.HARVEST:
        unit.starvation, unit.starvation_reported = 0, False
        return
    unit.starvation += 1 if unit.moved_tick == state.match.tick else WALK_DISCOUNT
    if unit.starvation > WALK_DISCOUNT * (STARVATION_TICKS + state.kinds[unit.kind].load_ticks):
        unit.starvation = 0
        if not unit.starvation_reported:
            raise_alert(state, AlertType.STARVING, unit.id, 0)
