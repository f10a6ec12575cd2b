"""The detectors of a single tick: jumps, units in walls, and overlaps."""

from wayfield_lab.doctor.chart import Chart, Patient, Symptom, is_within, raise_sign
from wayfield_lab.doctor.ground import SIDE, fits, is_inside
from wayfield_protocol.entities import HIDDEN, NO_PATHING
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel

_ROUNDING = FINE // 8  # by which a step may be too long
_UNSTUCK_PITCH = 2 * SIDE
_UNSTUCK_RINGS = 8  # the whole rings among that search's 300 places


@kernel
def has_moved(chart: Chart, unit: Patient) -> bool:
    return max(unit.moved_tick, unit.placed_tick) == chart.ward.tick


@kernel
def collide(chart: Chart, unit: Patient, other: Patient) -> bool:
    """Whether they are two units that share a domain."""
    shared = chart.natures[unit.kind].domains & chart.natures[other.kind].domains
    return other.id != unit.id and shared != 0


@kernel
def _was_put(chart: Chart, unit: Patient) -> bool:
    return max(unit.placed_tick, unit.forced_tick) == chart.ward.tick


@kernel
def _is_crowded(chart: Chart, unit: Patient, x: int, y: int) -> bool:
    """Whether another unit is near this spot, or may have been earlier in the tick."""
    own = chart.natures[unit.kind]
    for place in range(chart.ward.units):
        other = chart.patients[chart.units[place]]
        theirs = chart.natures[other.kind]
        reach = own.radius + theirs.radius + own.step + theirs.step
        solid = other.solid or other.was_solid
        if (
            solid
            and collide(chart, unit, other)
            and (
                is_within(other.x - x, other.y - y, reach)
                or is_within(other.last_x - x, other.last_y - y, reach)
            )
        ):
            return True
    return False


@kernel
def _had_room(chart: Chart, unit: Patient) -> bool:
    """Whether an unstuck search from here could not have failed."""
    for north in range(-_UNSTUCK_RINGS, _UNSTUCK_RINGS + 1):
        for east in range(-_UNSTUCK_RINGS, _UNSTUCK_RINGS + 1):
            x, y = unit.x + east * _UNSTUCK_PITCH, unit.y + north * _UNSTUCK_PITCH
            if fits(chart, chart.natures[unit.kind], x, y) and not _is_crowded(chart, unit, x, y):
                return True
    return False


@kernel
def watch_jumps(chart: Chart, unit: Patient) -> None:
    reach = chart.natures[unit.kind].step + _ROUNDING
    if _was_put(chart, unit) or unit.flag_bits & HIDDEN:
        return
    if not is_within(unit.x - unit.last_x, unit.y - unit.last_y, reach):
        raise_sign(chart, Symptom.JUMP, unit.id, 0)


@kernel
def watch_walls(chart: Chart, unit: Patient) -> None:
    """A unit that was let into a wall is excused until it is out, a stay in a mine or not."""
    nature, known, hidden = chart.natures[unit.kind], unit.lodged, unit.flag_bits & HIDDEN != 0
    forced = unit.forced_tick == chart.ward.tick
    unit.lodged = (known or forced or not hidden) and not fits(chart, nature, unit.x, unit.y)
    if known or not unit.lodged or forced or unit.flag_bits & NO_PATHING:
        return
    walked_in = not _was_put(chart, unit) and fits(chart, nature, unit.last_x, unit.last_y)
    if walked_in or _had_room(chart, unit):
        raise_sign(chart, Symptom.IN_WALL, unit.id, 0)


@kernel
def intrudes(chart: Chart, unit: Patient, other: Patient) -> bool:
    """Whether the unit, which moved, began an overlap with the other, or deepened one.

    Overlap left over from a time when it was allowed may last.
    """
    dx, dy = unit.x - other.x, unit.y - other.y
    if not is_inside(dx, dy, unit.radius + other.radius) or not collide(chart, unit, other):
        return False
    if not other.was_solid or _was_put(chart, other):
        return False
    if _was_put(chart, unit):
        return unit.forced_tick != chart.ward.tick and _had_room(chart, unit)
    if other.moved_tick == chart.ward.tick and other.id < unit.id:
        return False  # the other reports it
    last_dx, last_dy = unit.last_x - other.last_x, unit.last_y - other.last_y
    return unit.was_solid and dx * dx + dy * dy < last_dx * last_dx + last_dy * last_dy
