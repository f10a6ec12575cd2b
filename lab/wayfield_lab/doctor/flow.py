"""The rules of the flow policy: friends push and squeeze past, and enemies and holds are solid."""

from wayfield_lab.doctor.bodies import collide, has_moved, intrudes
from wayfield_lab.doctor.buckets import add_solid_units, empty_buckets, gather
from wayfield_lab.doctor.ground import gap, is_inside
from wayfield_lab.doctor.motion import is_at_rest, is_waiting
from wayfield_lab.doctor.reachability import add_obstacle
from wayfield_lab.doctor.state import (
    REST_TICKS,
    AlertType,
    Box,
    DoctorState,
    TrackedEntity,
    is_within,
    raise_alert,
)
from wayfield_protocol.codes import OrderType
from wayfield_sim.compiler.jit import entry, kernel

_TOLERATED_SHARE = 4  # units may rest overlapped by this part of their summed radii


@kernel
def _never_makes_way(state: DoctorState, unit: TrackedEntity, other: TrackedEntity) -> bool:
    """A unit on hold, or an enemy that stands or gets nowhere."""
    standing = not other.travelling or is_waiting(other) or is_at_rest(state, other)
    return other.order == OrderType.HOLD or (other.team != unit.team and standing)


@kernel
def _is_barrier(
    state: DoctorState, unit: TrackedEntity, other: TrackedEntity, box: Box, reach: int
) -> bool:
    """A friend at work is not pushed out of range, so it keeps its place at the walker's goal."""
    west, south, east, north = box
    at_work = other.order != OrderType.NONE and not other.travelling
    dx, dy = gap(other.x, west, east), gap(other.y, south, north)
    at_goal = is_within(dx, dy, reach + unit.radius + other.radius)
    return _never_makes_way(state, unit, other) or (at_work and at_goal)


@entry
def add_barriers(state: DoctorState, entity: int, box: Box, reach: int) -> None:
    unit = state.entities[entity]
    for place in range(state.match.units):
        other = state.entities[state.units[place]]
        if _is_barrier(state, unit, other, box, reach):
            add_obstacle(state, unit, other, True)


@entry
def is_in_the_way(state: DoctorState, entity: int, other: int, box: Box, reach: int) -> bool:
    return _is_barrier(state, state.entities[entity], state.entities[other], box, reach)


@entry
def add_neighbours(state: DoctorState, entity: int) -> None:
    """For a flood in search of room: every unit takes some up, but friends can be passed.

    A unit on hold can pass nobody, since that would be an overlap of its own.
    """
    unit = state.entities[entity]
    for place in range(state.match.units):
        other = state.entities[state.units[place]]
        bars = unit.order == OrderType.HOLD or _never_makes_way(state, unit, other)
        add_obstacle(state, unit, other, bars)


@kernel
def _held_while_units_moved(state: DoctorState, unit: TrackedEntity) -> bool:
    return unit.order == OrderType.HOLD and unit.kill_tick != state.match.tick


@kernel
def _may_overlap(state: DoctorState, unit: TrackedEntity, other: TrackedEntity) -> bool:
    holds = _held_while_units_moved(state, unit) or _held_while_units_moved(state, other)
    return unit.team == other.team and not holds


@kernel
def _watch_intrusions(state: DoctorState, unit: TrackedEntity) -> None:
    for place in range(gather(state, unit.x, unit.y, unit.radius)):
        other = state.entities[state.near[place]]
        if not _may_overlap(state, unit, other) and intrudes(state, unit, other):
            raise_alert(state, AlertType.OVERLAP, unit.id, other.id)
            return


@kernel
def _has_long_stood_solid(state: DoctorState, unit: TrackedEntity) -> bool:
    return is_at_rest(state, unit) and state.match.tick - unit.solid_tick >= REST_TICKS


@kernel
def _have_stayed_overlapped(state: DoctorState, unit: TrackedEntity, other: TrackedEntity) -> bool:
    radii = unit.radius + other.radius
    ours, theirs = state.trails[unit.id], state.trails[other.id]
    for age in range(REST_TICKS + 1):
        slot = (state.match.tick - age) % (REST_TICKS + 1)
        dx, dy = ours[slot, 0] - theirs[slot, 0], ours[slot, 1] - theirs[slot, 1]
        if not is_inside(dx, dy, radii - radii // _TOLERATED_SHARE):
            return False
    return True


@kernel
def _were_both_lodged(state: DoctorState, unit: TrackedEntity, other: TrackedEntity) -> bool:
    """Ticks for which both were in a wall do not count, as neither could have been pushed."""
    since = max(state.match.tick - REST_TICKS, 0)
    return min(unit.lodged_tick, other.lodged_tick) > since


@kernel
def _watch_rest(state: DoctorState, unit: TrackedEntity) -> None:
    for place in range(gather(state, unit.x, unit.y, unit.radius)):
        other = state.entities[state.near[place]]
        if (
            collide(state, unit, other)
            and not _were_both_lodged(state, unit, other)
            and _has_long_stood_solid(state, other)
            and _have_stayed_overlapped(state, unit, other)
        ):
            unit.overlap_due_tick = state.match.tick + REST_TICKS
            raise_alert(state, AlertType.OVERLAP_AT_REST, unit.id, other.id)
            return


@entry
def watch_overlaps(state: DoctorState) -> int:
    tick = state.match.tick
    add_solid_units(state)
    for place in range(state.match.units):
        unit = state.entities[state.units[place]]
        spot = state.trails[unit.id][tick % (REST_TICKS + 1)]
        spot[0], spot[1] = unit.x, unit.y
        if unit.lodged:
            unit.lodged_tick = tick
    for place in range(state.match.units):
        unit = state.entities[state.units[place]]
        if unit.solid and has_moved(state, unit):
            _watch_intrusions(state, unit)
        if unit.solid and unit.overlap_due_tick <= tick and _has_long_stood_solid(state, unit):
            _watch_rest(state, unit)
    empty_buckets(state)
    return state.match.alerts
