"""The detectors of a single tick: jumps, units in walls, and overlaps."""

from wayfield_lab.doctor.ground import SIDE, fits, is_inside
from wayfield_lab.doctor.state import AlertType, DoctorState, TrackedEntity, is_within, raise_alert
from wayfield_protocol.entities import HIDDEN, NO_PATHING
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel

_ROUNDING = FINE // 8  # how much too long rounding may make a step
_UNSTUCK_PITCH = 2 * SIDE
_UNSTUCK_RINGS = 8  # the whole rings among that search's 300 places


@kernel
def has_moved(state: DoctorState, unit: TrackedEntity) -> bool:
    return max(unit.moved_tick, unit.placed_tick) == state.match.tick


@kernel
def collide(state: DoctorState, unit: TrackedEntity, other: TrackedEntity) -> bool:
    """Whether they are two units that share a domain."""
    shared = state.kinds[unit.kind].domains & state.kinds[other.kind].domains
    return other.id != unit.id and shared != 0


@kernel
def _was_put(state: DoctorState, unit: TrackedEntity) -> bool:
    return max(unit.placed_tick, unit.forced_tick) == state.match.tick


@kernel
def _is_crowded(state: DoctorState, unit: TrackedEntity, x: int, y: int) -> bool:
    """Whether another unit is near this spot, or may have been earlier in the tick."""
    own = state.kinds[unit.kind]
    for place in range(state.match.units):
        other = state.entities[state.units[place]]
        theirs = state.kinds[other.kind]
        reach = own.radius + theirs.radius + own.step + theirs.step
        solid = other.solid or other.was_solid
        if (
            solid
            and collide(state, unit, other)
            and (
                is_within(other.x - x, other.y - y, reach)
                or is_within(other.last_x - x, other.last_y - y, reach)
            )
        ):
            return True
    return False


@kernel
def _had_room(state: DoctorState, unit: TrackedEntity) -> bool:
    """Whether an unstuck search from where it was put could not have failed."""
    told = unit.put_tick == state.match.tick
    put_x, put_y = (unit.put_x, unit.put_y) if told else (unit.x, unit.y)
    for north in range(-_UNSTUCK_RINGS, _UNSTUCK_RINGS + 1):
        for east in range(-_UNSTUCK_RINGS, _UNSTUCK_RINGS + 1):
            x, y = put_x + east * _UNSTUCK_PITCH, put_y + north * _UNSTUCK_PITCH
            if fits(state, state.kinds[unit.kind], x, y) and not _is_crowded(state, unit, x, y):
                return True
    return False


@kernel
def watch_jumps(state: DoctorState, unit: TrackedEntity) -> None:
    reach = unit.step + _ROUNDING
    if _was_put(state, unit) or unit.flag_bits & HIDDEN:
        return
    if not is_within(unit.x - unit.last_x, unit.y - unit.last_y, reach):
        raise_alert(state, AlertType.JUMP, unit.id, 0)


@kernel
def watch_walls(state: DoctorState, unit: TrackedEntity) -> None:
    """A unit that was let into a wall is exempt until it is out, even across a stay in a mine."""
    stats, known, hidden = state.kinds[unit.kind], unit.lodged, unit.flag_bits & HIDDEN != 0
    forced = unit.forced_tick == state.match.tick
    unit.lodged = (known or forced or not hidden) and not fits(state, stats, unit.x, unit.y)
    if known or not unit.lodged or forced or unit.flag_bits & NO_PATHING:
        return
    walked_in = not _was_put(state, unit) and fits(state, stats, unit.last_x, unit.last_y)
    if walked_in or _had_room(state, unit):
        raise_alert(state, AlertType.IN_WALL, unit.id, 0)


@kernel
def intrudes(state: DoctorState, unit: TrackedEntity, other: TrackedEntity) -> bool:
    """Whether the unit, which moved, began an overlap with the other, or deepened one.

    Overlap left over from a time when it was allowed may last.
    """
    dx, dy = unit.x - other.x, unit.y - other.y
    if not is_inside(dx, dy, unit.radius + other.radius) or not collide(state, unit, other):
        return False
    if not other.was_solid or _was_put(state, other):
        return False
    if _was_put(state, unit):
        return unit.forced_tick != state.match.tick and _had_room(state, unit)
    if other.moved_tick == state.match.tick and other.id < unit.id:
        return False  # the other reports it
    last_dx, last_dy = unit.last_x - other.last_x, unit.last_y - other.last_y
    return unit.was_solid and dx * dx + dy * dy < last_dx * last_dx + last_dy * last_dy
