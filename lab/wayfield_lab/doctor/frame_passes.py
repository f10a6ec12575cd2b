"""The two passes over each frame: taking in its rows, then examining every unit."""

from wayfield_lab.doctor.bodies import has_moved, watch_jumps, watch_walls
from wayfield_lab.doctor.ground import fits
from wayfield_lab.doctor.legs import watch_legs
from wayfield_lab.doctor.motion import (
    is_travelling,
    note_patrol,
    note_rest,
    watch_laps,
    watch_starvation,
    watch_stillness,
    watch_swerves,
)
from wayfield_lab.doctor.state import (
    IDS,
    NEUTRAL,
    AlertType,
    DoctorState,
    TrackedEntity,
    raise_alert,
)
from wayfield_protocol.codes import OrderType, Phase, Wait
from wayfield_protocol.entities import HIDDEN, NO_PATHING, PASSING, UNFINISHED
from wayfield_protocol.limits import FINE, TICKS_PER_SECOND
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.world.store import Row

_BLOCKER_TICKS = 10  # how long a blocker is remembered, as waits flicker in a crowd


@kernel
def _known(entity: int) -> int:
    return entity if entity < IDS else 0


@kernel
def _is_solid(state: DoctorState, unit: TrackedEntity) -> bool:
    """A row's flag for passing through others counts only where the rules allow it."""
    if unit.flag_bits & (HIDDEN | NO_PATHING):
        return False
    if not unit.flag_bits & PASSING:
        return True
    stats = state.kinds[unit.kind]
    if stats.lives_in_tree and (
        unit.phase == Phase.CHOPPING or unit.lodged or not fits(state, stats, unit.x, unit.y)
    ):
        return False
    hauling = unit.order == OrderType.HARVEST or unit.order == OrderType.RETURN_RESOURCES
    at_tree = unit.phase == Phase.TO_TREE or unit.phase == Phase.CHOPPING
    return not hauling or at_tree or state.match.worker_collision


@kernel
def _has_new_task(state: DoctorState, unit: TrackedEntity, row: Row) -> bool:
    """Trying another tree is the same task, or switching between two would hide a stall.

    So is a patrol's turn for its other end, until it has taken a step since the last turn.
    """
    stepped = unit.moved_tick >= unit.task_tick
    if row.order == OrderType.PATROL and stepped and unit.goal_x | unit.goal_y:
        x, y = row.goal_x - state.match.origin_x, row.goal_y - state.match.origin_y
        if row.phase == Phase.MOVING and (x != unit.goal_x or y != unit.goal_y):
            return True
    return row.order != unit.order or (row.target != unit.target and row.phase != Phase.TO_TREE)


@kernel
def _note_mine_visit(state: DoctorState, unit: TrackedEntity, row: Row) -> None:
    tick = state.match.tick
    if row.flags & HIDDEN and not unit.flag_bits & HIDDEN:
        unit.earlier_entry_tick, unit.entry_tick = unit.entry_tick, tick
        unit.starvation = 0  # its time in the queue has been judged already
        state.entities[_known(row.target)].entry_tick = tick


@kernel
def _note_window(state: DoctorState, unit: TrackedEntity) -> None:
    """A row that shows a zero propulsion window is believed only if that is possible."""
    unit.window_unknown |= state.match.tick == 1 and state.match.joined_late
    credible = unit.window_unknown or state.kinds[unit.kind].rooted
    unit.rooted |= unit.wait == Wait.PROPULSION and credible and not unit.window_given


@kernel
def _note_stats(state: DoctorState, unit: TrackedEntity, row: Row) -> None:
    """A row's extra speed is believed as far as the scenario's research and buffs could give it."""
    stats = state.kinds[unit.kind]
    extra = min(row.extra_speed + (row.extra_speed != 0), stats.extra_speed_max)
    step = max(stats.step + extra * FINE // TICKS_PER_SECOND, 1)
    unit.step, unit.next_step = max(step, unit.next_step), step
    if row.reload_tick != unit.reload_tick:
        unit.reload_tick, unit.shot_tick = row.reload_tick, state.match.tick


@kernel
def _read_unit(state: DoctorState, unit: TrackedEntity, row: Row) -> None:
    match, tick = state.match, state.match.tick
    if _has_new_task(state, unit, row):
        unit.task_tick = tick
    if unit.task_tick == tick:
        unit.loop_reported = False
    if row.phase != unit.phase:
        unit.phase_tick = tick
    if row.blocker or tick - unit.blocker_tick > _BLOCKER_TICKS:
        unit.blocker, unit.blocker_tick = _known(row.blocker), tick
    if unit.x != unit.last_x or unit.y != unit.last_y:
        unit.moved_tick = tick
    _note_mine_visit(state, unit, row)
    unit.order, unit.phase, unit.wait, unit.flag_bits = row.order, row.phase, row.wait, row.flags
    unit.target, unit.goal_x, unit.goal_y = _known(row.target), 0, 0
    if row.goal_x | row.goal_y:
        unit.goal_x, unit.goal_y = row.goal_x - match.origin_x, row.goal_y - match.origin_y
    _note_window(state, unit)
    _note_stats(state, unit, row)
    unit.was_solid, unit.solid = unit.solid, _is_solid(state, unit)
    if not unit.was_solid:
        unit.solid_tick = tick
    state.units[match.units] = unit.id
    match.units += 1


@kernel
def _count_resources(state: DoctorState, tracked: TrackedEntity, row: Row, new: bool) -> None:
    resource = state.kinds[row.kind].resource
    if row.amount != tracked.amount:
        tracked.amount_tick = state.match.tick
    if row.carrying < len(state.held):
        resource = resource or row.carrying + 0
    tracked.amount, tracked.carrying = row.amount, resource or tracked.carrying
    state.held[resource] += row.amount
    state.added[resource] += row.amount * new


@kernel
def _read_row(state: DoctorState, row: Row) -> None:
    match, tracked = state.match, state.entities[row.id]
    new = not tracked.seen_tick or tracked.seen_tick != match.tick - 1
    x, y = row.x - match.origin_x, row.y - match.origin_y
    tracked.last_x, tracked.last_y = (x, y) if new else (tracked.x, tracked.y)
    tracked.x, tracked.y, tracked.seen_tick = x, y, match.tick
    tracked.id, tracked.kind, tracked.owner = row.id, row.kind, row.owner
    tracked.team = state.teams[row.owner] if 0 <= row.owner < len(state.teams) else NEUTRAL
    tracked.radius = state.kinds[row.kind].radius
    tracked.buffs = row.buffs
    progress = row.progress * (row.flags & UNFINISHED != 0)
    if row.hp != tracked.hp or progress != tracked.progress:
        tracked.hp, tracked.progress, tracked.hp_tick = row.hp, progress, match.tick
    if new:
        tracked.placed_tick = tracked.task_tick = match.tick
    if match.tick == 1:
        tracked.forced_tick = match.tick
    _count_resources(state, tracked, row, new)
    if state.kinds[row.kind].step:
        _read_unit(state, tracked, row)
        return
    tracked.flag_bits = row.flags
    if new:
        raise_alert(state, AlertType.FIXTURE_ADDED, row.id, row.facing)


@entry
def read_rows(state: DoctorState, rows: Table[Row]) -> int:
    """Take in the next frame, whose ids ascend and are under `IDS`. Returns a count of alerts."""
    match = state.match
    match.tick += 1
    match.units = match.alerts = 0
    for resource in range(len(state.held)):
        state.held[resource] = state.added[resource] = 0
    for place in range(len(rows)):
        _read_row(state, rows[place])
    for place in range(match.living):
        tracked = state.entities[state.living[place]]
        if tracked.seen_tick != match.tick and not state.kinds[tracked.kind].step:
            raise_alert(state, AlertType.FIXTURE_GONE, tracked.id, 0)
    for place in range(len(rows)):
        state.living[place] = rows[place].id
    match.living, match.walls_changed = len(rows), match.alerts > 0
    return match.alerts


@entry
def examine(state: DoctorState) -> None:
    """Run the detectors that every crowd policy shares, once the walls are up to date."""
    match = state.match
    match.alerts = 0
    for place in range(match.units):
        unit = state.entities[state.units[place]]
        moved = has_moved(state, unit)
        if moved:
            watch_jumps(state, unit)
        if moved or match.walls_changed:
            watch_walls(state, unit)
        unit.travelling = is_travelling(state, unit)
        note_rest(state, unit)
        note_patrol(state, unit)
        watch_stillness(state, unit)
        watch_laps(state, unit)
        watch_swerves(state, unit)
        watch_starvation(state, unit)
        watch_legs(state, unit)
