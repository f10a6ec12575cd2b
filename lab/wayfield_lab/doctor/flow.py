"""The rules of the flow policy: friends push and squeeze past, and enemies and holds are solid."""

from wayfield_lab.doctor.bodies import collide, has_moved, intrudes
from wayfield_lab.doctor.buckets import add_solid_units, empty_buckets, gather
from wayfield_lab.doctor.chart import (
    REST_TICKS,
    Box,
    Chart,
    Patient,
    Symptom,
    is_within,
    raise_sign,
)
from wayfield_lab.doctor.ground import gap, is_inside
from wayfield_lab.doctor.motion import is_at_rest, is_waiting
from wayfield_lab.doctor.reachability import add_obstacle
from wayfield_protocol.codes import OrderType
from wayfield_sim.compiler.jit import entry, kernel

_TOLERATED_SHARE = 4  # units may rest overlapped by this part of their summed radii


@kernel
def _never_makes_way(chart: Chart, unit: Patient, other: Patient) -> bool:
    """A unit on hold, or an enemy that stands or gets nowhere."""
    standing = not other.travelling or is_waiting(other) or is_at_rest(chart, other)
    return other.order == OrderType.HOLD or (other.team != unit.team and standing)


@kernel
def _bars(chart: Chart, unit: Patient, other: Patient, box: Box, reach: int) -> bool:
    """A friend at work is not pushed out of range, so it keeps its place at the walker's goal."""
    west, south, east, north = box
    at_work = other.order != OrderType.NONE and not other.travelling
    dx, dy = gap(other.x, west, east), gap(other.y, south, north)
    at_goal = is_within(dx, dy, reach + unit.radius + other.radius)
    return _never_makes_way(chart, unit, other) or (at_work and at_goal)


@entry
def add_barriers(chart: Chart, entity: int, box: Box, reach: int) -> None:
    unit = chart.patients[entity]
    for place in range(chart.ward.units):
        other = chart.patients[chart.units[place]]
        if _bars(chart, unit, other, box, reach):
            add_obstacle(chart, unit, other, True)


@entry
def is_in_the_way(chart: Chart, entity: int, other: int, box: Box, reach: int) -> bool:
    return _bars(chart, chart.patients[entity], chart.patients[other], box, reach)


@entry
def add_neighbours(chart: Chart, entity: int) -> None:
    """For a flood in search of room: every unit takes some up, but friends can be passed."""
    unit = chart.patients[entity]
    for place in range(chart.ward.units):
        other = chart.patients[chart.units[place]]
        add_obstacle(chart, unit, other, _never_makes_way(chart, unit, other))


@kernel
def _may_overlap(unit: Patient, other: Patient) -> bool:
    holds = unit.order == OrderType.HOLD or other.order == OrderType.HOLD
    return unit.team == other.team and not holds


@kernel
def _watch_intrusions(chart: Chart, unit: Patient) -> None:
    for place in range(gather(chart, unit.x, unit.y, unit.radius)):
        other = chart.patients[chart.near[place]]
        if not _may_overlap(unit, other) and intrudes(chart, unit, other):
            raise_sign(chart, Symptom.OVERLAP, unit.id, other.id)
            return


@kernel
def _has_long_stood_solid(chart: Chart, unit: Patient) -> bool:
    return is_at_rest(chart, unit) and chart.ward.tick - unit.solid_tick >= REST_TICKS


@kernel
def _have_stayed_overlapped(chart: Chart, unit: Patient, other: Patient) -> bool:
    radii = unit.radius + other.radius
    ours, theirs = chart.trails[unit.id], chart.trails[other.id]
    for age in range(REST_TICKS + 1):
        slot = (chart.ward.tick - age) % (REST_TICKS + 1)
        dx, dy = ours[slot, 0] - theirs[slot, 0], ours[slot, 1] - theirs[slot, 1]
        if not is_inside(dx, dy, radii - radii // _TOLERATED_SHARE):
            return False
    return True


@kernel
def _were_both_lodged(chart: Chart, unit: Patient, other: Patient) -> bool:
    """Ticks for which both were in a wall do not count, as neither could have been pushed."""
    since = max(chart.ward.tick - REST_TICKS, 0)
    return min(unit.lodged_tick, other.lodged_tick) > since


@kernel
def _watch_rest(chart: Chart, unit: Patient) -> None:
    for place in range(gather(chart, unit.x, unit.y, unit.radius)):
        other = chart.patients[chart.near[place]]
        if (
            collide(chart, unit, other)
            and not _were_both_lodged(chart, unit, other)
            and _has_long_stood_solid(chart, other)
            and _have_stayed_overlapped(chart, unit, other)
        ):
            unit.overlap_due_tick = chart.ward.tick + REST_TICKS
            raise_sign(chart, Symptom.OVERLAP_AT_REST, unit.id, other.id)
            return


@entry
def watch_overlaps(chart: Chart) -> int:
    tick = chart.ward.tick
    add_solid_units(chart)
    for place in range(chart.ward.units):
        unit = chart.patients[chart.units[place]]
        spot = chart.trails[unit.id][tick % (REST_TICKS + 1)]
        spot[0], spot[1] = unit.x, unit.y
        if unit.lodged:
            unit.lodged_tick = tick
    for place in range(chart.ward.units):
        unit = chart.patients[chart.units[place]]
        if unit.solid and has_moved(chart, unit):
            _watch_intrusions(chart, unit)
        if unit.solid and unit.overlap_due_tick <= tick and _has_long_stood_solid(chart, unit):
            _watch_rest(chart, unit)
    empty_buckets(chart)
    return chart.ward.signs
