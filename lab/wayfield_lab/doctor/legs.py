"""Measuring each leg: a unit's walk in one phase of one task, such as from a tree to its depot."""

from wayfield_lab.doctor.ground import SIDE
from wayfield_lab.doctor.state import AlertType, DoctorState, TrackedEntity, is_within, raise_alert
from wayfield_protocol.codes import Phase, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length

WASTE_MIN = 20 * SIDE  # no shorter detour is a finding

_GOAL_DRIFT = 16 * SIDE  # from one side of the largest building to another


@kernel
def _has_fixed_goal(phase: int) -> bool:
    to_work = phase == Phase.TO_MINE or phase == Phase.TO_TREE or phase == Phase.TO_SITE
    return to_work or phase == Phase.MOVING or phase == Phase.RETURNING


@kernel
def _begin_leg(state: DoctorState, unit: TrackedEntity) -> None:
    if unit.leg_phase == Phase.RETURNING and unit.source and not unit.amount:
        unit.haul, unit.haul_tick = unit.walked, unit.leg_tick
    if unit.leg_phase == Phase.CHOPPING or unit.leg_phase == Phase.IN_MINE:
        unit.source = unit.leg_target
    elif unit.walked:
        unit.source = 0
    unit.leg_x, unit.leg_y, unit.leg_tick = unit.last_x, unit.last_y, state.match.tick
    unit.leg_phase, unit.leg_target, unit.walked = unit.phase, unit.target, 0
    unit.leg_goal_x, unit.leg_goal_y = unit.goal_x, unit.goal_y
    unit.leg_open, unit.leg_diverted, unit.leg_blocked = True, False, False


@kernel
def _note_hindrances(unit: TrackedEntity) -> None:
    if unit.goal_x | unit.goal_y:
        dx, dy = unit.goal_x - unit.leg_goal_x, unit.goal_y - unit.leg_goal_y
        had_goal = unit.leg_goal_x != 0 or unit.leg_goal_y != 0
        unit.leg_diverted |= had_goal and not is_within(dx, dy, _GOAL_DRIFT)
        unit.leg_goal_x, unit.leg_goal_y = unit.goal_x, unit.goal_y
    unit.leg_diverted |= unit.target != unit.leg_target
    unit.leg_blocked |= unit.wait == Wait.UNIT or unit.blocker != 0
    unit.leg_target = unit.target


@kernel
def watch_legs(state: DoctorState, unit: TrackedEntity) -> None:
    """A leg ends where the unit last was. What is known of it stays until the next tick."""
    tick = state.match.tick
    if not unit.leg_open:
        _begin_leg(state, unit)
    if unit.phase != unit.leg_phase or unit.task_tick == tick:
        unit.leg_open = False
        if unit.walked >= WASTE_MIN:
            raise_alert(state, AlertType.LONG_LEG, unit.id, 0)
    elif _has_fixed_goal(unit.phase):
        dx, dy = unit.x - unit.last_x, unit.y - unit.last_y
        if is_within(dx, dy, WASTE_MIN):  # a stranger's replay may hold any jump
            unit.walked += length(dx, dy)
        _note_hindrances(unit)
