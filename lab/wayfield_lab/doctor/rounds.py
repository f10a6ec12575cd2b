"""The two passes over each frame: taking in its rows, then examining every unit."""

from wayfield_lab.doctor.bodies import has_moved, watch_jumps, watch_walls
from wayfield_lab.doctor.chart import IDS, NEUTRAL, Chart, Patient, Symptom, raise_sign
from wayfield_lab.doctor.ground import fits
from wayfield_lab.doctor.motion import (
    is_travelling,
    note_patrol,
    note_rest,
    watch_hunger,
    watch_laps,
    watch_stillness,
    watch_swerves,
)
from wayfield_protocol.codes import OrderType, Phase, Resource, Wait
from wayfield_protocol.entities import HIDDEN, NO_PATHING, PASSING
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.world.store import Row

_BLOCKER_TICKS = 10  # how long a blocker is remembered, as waits flicker in a crowd


@kernel
def _known(entity: int) -> int:
    return entity if entity < IDS else 0


@kernel
def _is_solid(chart: Chart, unit: Patient) -> bool:
    """A unit's claim to pass through others counts only where the rules allow it."""
    if unit.flag_bits & (HIDDEN | NO_PATHING):
        return False
    if not unit.flag_bits & PASSING:
        return True
    nature = chart.natures[unit.kind]
    if nature.lives_in_tree and (
        unit.phase == Phase.CHOPPING or unit.lodged or not fits(chart, nature, unit.x, unit.y)
    ):
        return False
    hauling = unit.order == OrderType.HARVEST or unit.order == OrderType.RETURN_RESOURCES
    at_tree = unit.phase == Phase.TO_TREE or unit.phase == Phase.CHOPPING
    return not hauling or at_tree or chart.ward.worker_collision


@kernel
def _has_new_errand(chart: Chart, unit: Patient, row: Row) -> bool:
    """Trying another tree is the same errand, or a worker torn between two would never be seen.

    So is a patrol's turn for its other end, until it has taken a step since the last turn.
    """
    stepped = unit.moved_tick >= unit.leg_tick
    if row.order == OrderType.PATROL and stepped and unit.goal_x | unit.goal_y:
        x, y = row.goal_x - chart.ward.origin_x, row.goal_y - chart.ward.origin_y
        if row.phase == Phase.MOVING and (x != unit.goal_x or y != unit.goal_y):
            return True
    return row.order != unit.order or (row.target != unit.target and row.phase != Phase.TO_TREE)


@kernel
def _note_mine_visit(chart: Chart, unit: Patient, row: Row) -> None:
    tick = chart.ward.tick
    if row.flags & HIDDEN and not unit.flag_bits & HIDDEN:
        unit.earlier_entry_tick, unit.entry_tick = unit.entry_tick, tick
        unit.hunger = 0  # its time in the queue has been judged already
        chart.patients[_known(row.target)].entry_tick = tick


@kernel
def _note_window(chart: Chart, unit: Patient) -> None:
    """A unit's claim to have no propulsion window counts only where that can be so."""
    unit.window_unknown |= chart.ward.tick == 1 and chart.ward.joined_late
    credible = unit.window_unknown or chart.natures[unit.kind].rooted
    unit.rooted |= unit.wait == Wait.PROPULSION and credible and not unit.window_given


@kernel
def _admit_unit(chart: Chart, unit: Patient, row: Row) -> None:
    ward, tick = chart.ward, chart.ward.tick
    if _has_new_errand(chart, unit, row):
        unit.leg_tick = tick
    if unit.leg_tick == tick:
        unit.erratic = False
    if row.phase != unit.phase:
        unit.phase_tick = tick
    if row.blocker or tick - unit.blocker_tick > _BLOCKER_TICKS:
        unit.blocker, unit.blocker_tick = _known(row.blocker), tick
    if unit.x != unit.last_x or unit.y != unit.last_y:
        unit.moved_tick = tick
    _note_mine_visit(chart, unit, row)
    unit.order, unit.phase, unit.wait, unit.flag_bits = row.order, row.phase, row.wait, row.flags
    unit.target, unit.goal_x, unit.goal_y = _known(row.target), 0, 0
    if row.goal_x | row.goal_y:
        unit.goal_x, unit.goal_y = row.goal_x - ward.origin_x, row.goal_y - ward.origin_y
    _note_window(chart, unit)
    unit.was_solid, unit.solid = unit.solid, _is_solid(chart, unit)
    if not unit.was_solid:
        unit.solid_tick = tick
    chart.units[ward.units] = unit.id
    ward.units += 1


@kernel
def _weigh(chart: Chart, patient: Patient, row: Row, new: bool) -> None:
    resource = chart.natures[row.kind].resource
    if row.amount != patient.amount:
        patient.amount_tick = chart.ward.tick
    if row.carrying == Resource.GOLD or row.carrying == Resource.LUMBER:
        resource = resource or row.carrying + 0
    patient.amount, patient.carrying = row.amount, resource or patient.carrying
    chart.held[resource] += row.amount
    chart.brought[resource] += row.amount * new


@kernel
def _admit(chart: Chart, row: Row) -> None:
    ward, patient = chart.ward, chart.patients[row.id]
    new = not patient.seen_tick or patient.seen_tick != ward.tick - 1
    x, y = row.x - ward.origin_x, row.y - ward.origin_y
    patient.last_x, patient.last_y = (x, y) if new else (patient.x, patient.y)
    patient.x, patient.y, patient.seen_tick = x, y, ward.tick
    patient.id, patient.kind, patient.owner = row.id, row.kind, row.owner
    patient.team = chart.teams[row.owner] if 0 <= row.owner < len(chart.teams) else NEUTRAL
    patient.radius = chart.natures[row.kind].radius
    if row.hp != patient.hp:
        patient.hp, patient.hp_tick = row.hp, ward.tick
    if new:
        patient.placed_tick = patient.leg_tick = ward.tick
    if ward.tick == 1:
        patient.forced_tick = ward.tick
    _weigh(chart, patient, row, new)
    if chart.natures[row.kind].step:
        _admit_unit(chart, patient, row)
        return
    patient.flag_bits = row.flags
    if new:
        raise_sign(chart, Symptom.FIXTURE_ADDED, row.id, row.facing)


@entry
def admit(chart: Chart, rows: Table[Row]) -> int:
    """Take in the next frame, whose ids ascend and are under `IDS`. Returns a count of signs."""
    ward = chart.ward
    ward.tick += 1
    ward.units = ward.signs = 0
    for resource in range(len(chart.held)):
        chart.held[resource] = chart.brought[resource] = 0
    for place in range(len(rows)):
        _admit(chart, rows[place])
    for place in range(ward.living):
        patient = chart.patients[chart.living[place]]
        if patient.seen_tick != ward.tick and not chart.natures[patient.kind].step:
            raise_sign(chart, Symptom.FIXTURE_GONE, patient.id, 0)
    for place in range(len(rows)):
        chart.living[place] = rows[place].id
    ward.living, ward.walls_changed = len(rows), ward.signs > 0
    return ward.signs


@entry
def examine(chart: Chart) -> None:
    """Run the detectors that every crowd policy shares, once the walls are up to date."""
    ward = chart.ward
    ward.signs = 0
    for place in range(ward.units):
        unit = chart.patients[chart.units[place]]
        moved = has_moved(chart, unit)
        if moved:
            watch_jumps(chart, unit)
        if moved or ward.walls_changed:
            watch_walls(chart, unit)
        unit.travelling = is_travelling(chart, unit)
        note_rest(chart, unit)
        note_patrol(chart, unit)
        watch_stillness(chart, unit)
        watch_laps(chart, unit)
        watch_swerves(chart, unit)
        watch_hunger(chart, unit)
