"""Where a unit could walk: a breadth-first flood with an exact swept test on every move.

The flood runs over two lattices, of cell centres and of cell corners, and round the rim of each
unit in the buckets. A rim is a polygon less than one world unit outside the circle on which the
walker would touch that unit. So the flood finds any way that clears each unit by one world unit,
and claims none that the body cannot walk.

It changes between a lattice and a rim where they cross, and between two rims where they are near.
The caller first gives it the units, with `add_obstacle`.
"""

from wayfield_lab.doctor.buckets import add_to_bucket, empty_buckets, gather
from wayfield_lab.doctor.ground import MOVE_MAX, SIDE, enters, fits, gap, is_inside, sweeps_clear
from wayfield_lab.doctor.state import (
    RIM_POINTS,
    RIM_SCALE,
    Box,
    DoctorState,
    TrackedEntity,
    is_within,
)
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.geometry import length

_HALF = SIDE // 2  # between one lattice's lines and the other's
_RIM_MARGIN = 7 * FINE // 8  # enough for the sides of the largest rim to clear its circle
_HORIZON = MOVE_MAX  # no move that is tried from a node goes farther from it, along each axis
_BISECTIONS = 8


@kernel
def _mark_occupied(state: DoctorState, x: int, y: int, reach: int) -> None:
    height, width = state.cells.shape
    for row in range(max((y - reach) // SIDE, 0), min((y + reach) // SIDE + 1, height)):
        for column in range(max((x - reach) // SIDE, 0), min((x + reach) // SIDE + 1, width)):
            state.occupied[row, column] = state.flood.stamp


@kernel
def add_obstacle(
    state: DoctorState, unit: TrackedEntity, other: TrackedEntity, is_barrier: bool
) -> None:
    """Give the next flood a rim round another unit, if the two collide at all.

    One that is given again is listed only once, or its bucket would become a ring.
    """
    shared = state.kinds[unit.kind].domains & state.kinds[other.kind].domains
    if other.id != unit.id and unit.solid and other.solid and shared:
        other.is_barrier, other.rim_visited = is_barrier, 0
        if other.obstacle_stamp != state.flood.stamp:
            other.obstacle_stamp = state.flood.stamp
            add_to_bucket(state, other)
        _mark_occupied(state, other.x, other.y, unit.radius + other.radius + _HORIZON)


@kernel
def _misses_barriers(
    state: DoctorState, unit: TrackedEntity, x: int, y: int, dx: int, dy: int
) -> bool:
    for place in range(state.flood.near):
        other = state.entities[state.near[place]]
        if other.is_barrier and enters(
            other.x - x, other.y - y, unit.radius + other.radius, dx, dy
        ):
            return False
    return True


@kernel
def _can_walk(
    state: DoctorState, unit: TrackedEntity, x: int, y: int, to_x: int, to_y: int
) -> bool:
    """Whether a straight move near the present node is legal. One may lead out of a wall."""
    flood, stats = state.flood, state.kinds[unit.kind]
    if max(abs(to_x - flood.x), abs(to_y - flood.y), abs(to_x - x), abs(to_y - y)) > _HORIZON:
        return False
    if not _misses_barriers(state, unit, x, y, to_x - x, to_y - y):
        return False
    leaves_wall = flood.from_wall and x == unit.x and y == unit.y
    return fits(state, stats, to_x, to_y) and (
        leaves_wall or sweeps_clear(state, stats, x, y, to_x, to_y)
    )


@kernel
def _farthest(
    state: DoctorState, unit: TrackedEntity, x: int, y: int, dx: int, dy: int
) -> tuple[int, int]:
    """Where a straight move ends if it stops at the first thing in its way."""
    if _can_walk(state, unit, x, y, x + dx, y + dy):
        return x + dx, y + dy
    end_x, end_y, share = x, y, 0
    for bit in range(_BISECTIONS - 1, -1, -1):
        tried = share + (1 << bit)
        to_x, to_y = x + (dx * tried >> _BISECTIONS), y + (dy * tried >> _BISECTIONS)
        if _can_walk(state, unit, x, y, to_x, to_y):
            end_x, end_y, share = to_x, to_y, tried
    return end_x, end_y


@kernel
def _to_goal(state: DoctorState, x: int, y: int) -> tuple[int, int]:
    flood = state.flood
    return min(max(x, flood.west), flood.east) - x, min(max(y, flood.south), flood.north) - y


@kernel
def _is_near_goal(state: DoctorState, x: int, y: int, slack: int) -> bool:
    flood = state.flood
    east, north = gap(x, flood.west, flood.east), gap(y, flood.south, flood.north)
    return is_within(east, north, flood.reach + slack)


@kernel
def _is_vacant(state: DoctorState, unit: TrackedEntity, x: int, y: int) -> bool:
    for place in range(state.flood.near):
        other = state.entities[state.near[place]]
        if is_inside(other.x - x, other.y - y, unit.radius + other.radius):
            return False
    return fits(state, state.kinds[unit.kind], x, y)


@kernel
def _try_to_end(state: DoctorState, unit: TrackedEntity, x: int, y: int) -> None:
    """Note whether a place that was reached is the goal, or a straight move short of it."""
    flood = state.flood
    if flood.seeks_room:
        flood.arrived |= _is_near_goal(state, x, y, 0) and _is_vacant(state, unit, x, y)
    elif _is_near_goal(state, x, y, 0):
        flood.arrived = True
    elif _is_near_goal(state, x, y, SIDE):
        east, north = _to_goal(state, x, y)
        way = max(length(east, north), SIDE)
        x, y = _farthest(state, unit, x, y, east * SIDE // way, north * SIDE // way)
        flood.arrived |= _is_near_goal(state, x, y, 0)


@kernel
def _push(state: DoctorState, node: int) -> None:
    """A lattice point is numbered from 0, and a rim's vertex is negative."""
    state.frontier[state.flood.found] = node
    state.flood.found += 1


@kernel
def _is_unvisited(state: DoctorState, lattice: int, column: int, row: int) -> bool:
    height, width = state.cells.shape
    on_map = 0 <= column < width and 0 <= row < height
    return on_map and state.marks[lattice, row, column] != state.flood.stamp


@kernel
def _visit_point(state: DoctorState, lattice: int, column: int, row: int) -> None:
    state.marks[lattice, row, column] = state.flood.stamp
    _push(state, 2 * (row * state.cells.shape[1] + column) + lattice)


@kernel
def _vertex(
    state: DoctorState, unit: TrackedEntity, other: TrackedEntity, index: int
) -> tuple[int, int]:
    radius, direction = unit.radius + other.radius + _RIM_MARGIN, state.rim[index % RIM_POINTS]
    return (
        other.x + radius * direction[0] // RIM_SCALE,
        other.y + radius * direction[1] // RIM_SCALE,
    )


@kernel
def _try_vertex(
    state: DoctorState, unit: TrackedEntity, x: int, y: int, other: TrackedEntity, index: int
) -> None:
    index %= RIM_POINTS
    if not other.rim_visited >> index & 1:
        to_x, to_y = _vertex(state, unit, other, index)
        if _can_walk(state, unit, x, y, to_x, to_y):
            other.rim_visited |= 1 << index
            _push(state, -(other.id * RIM_POINTS + index))


@kernel
def _nearest_vertex(state: DoctorState, east: int, north: int) -> int:
    """The index of the rim's direction that is nearest to this one, by bisection."""
    best, stride = 0, RIM_POINTS // 3
    while stride:
        middle, most = best, -1 << 62
        for turn in (-stride, 0, stride):
            direction = state.rim[(middle + turn) % RIM_POINTS]
            along = east * direction[0] + north * direction[1]
            if along > most:
                best, most = middle + turn, along
        stride //= 2
    return best


@kernel
def _join_rims(state: DoctorState, unit: TrackedEntity, x: int, y: int) -> None:
    for place in range(state.flood.near):
        other = state.entities[state.near[place]]
        east, north = x - other.x, y - other.y
        if other.rim_visited != (1 << RIM_POINTS) - 1 and is_within(
            east, north, unit.radius + other.radius + SIDE
        ):
            nearest = _nearest_vertex(state, east, north)
            for index in range(nearest - 1, nearest + 2):
                _try_vertex(state, unit, x, y, other, index)


@kernel
def _join_lattices(state: DoctorState, unit: TrackedEntity, x: int, y: int, spread: int) -> None:
    """Try the points of each lattice that are within `spread` along each axis."""
    for lattice in range(2):
        offset = lattice * _HALF
        for row in range(-((spread + offset - y) // SIDE), (y + spread - offset) // SIDE + 1):
            for column in range(
                -((spread + offset - x) // SIDE), (x + spread - offset) // SIDE + 1
            ):
                if _is_unvisited(state, lattice, column, row) and _can_walk(
                    state, unit, x, y, column * SIDE + offset, row * SIDE + offset
                ):
                    _visit_point(state, lattice, column, row)


@kernel
def _stand_on(state: DoctorState, unit: TrackedEntity, x: int, y: int, in_the_open: bool) -> bool:
    """Make this the present node. False if the flood goes no farther from it."""
    flood = state.flood
    if flood.seeks_room and not _is_near_goal(state, x, y, SIDE):
        return False
    flood.x, flood.y = x, y
    flood.near = 0 if in_the_open else gather(state, x, y, unit.radius + _HORIZON)
    _try_to_end(state, unit, x, y)
    _join_rims(state, unit, x, y)
    return True


@kernel
def _spread_from_point(state: DoctorState, unit: TrackedEntity, node: int) -> None:
    """A body that fits at two neighbours in one lattice fits all the way between them."""
    lattice, width = node % 2, state.cells.shape[1]
    row, column = node // 2 // width, node // 2 % width
    x, y = column * SIDE + lattice * _HALF, row * SIDE + lattice * _HALF
    if not _stand_on(state, unit, x, y, state.occupied[row, column] != state.flood.stamp):
        return
    for east, north in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        dx, dy = east * SIDE, north * SIDE
        if not _misses_barriers(state, unit, x, y, dx, dy):
            end_x, end_y = _farthest(state, unit, x, y, dx, dy)
            _join_rims(state, unit, end_x, end_y)
        elif _is_unvisited(state, lattice, column + east, row + north) and fits(
            state, state.kinds[unit.kind], x + dx, y + dy
        ):
            _visit_point(state, lattice, column + east, row + north)


@kernel
def _leave_at_crossings(
    state: DoctorState, unit: TrackedEntity, x: int, y: int, dx: int, dy: int
) -> None:
    """Join the lattices where a rim's side crosses their lines, which an exact fit must be on."""
    for line in range(min(x, x + dx) // _HALF + 1, max(x, x + dx) // _HALF + 1):
        at_x, at_y = line * _HALF, y + dy * (line * _HALF - x) // dx
        if _can_walk(state, unit, x, y, at_x, at_y):
            _join_lattices(state, unit, at_x, at_y, SIDE)
    for line in range(min(y, y + dy) // _HALF + 1, max(y, y + dy) // _HALF + 1):
        at_x, at_y = x + dx * (line * _HALF - y) // dy, line * _HALF
        if _can_walk(state, unit, x, y, at_x, at_y):
            _join_lattices(state, unit, at_x, at_y, SIDE)


@kernel
def _spread_from_vertex(
    state: DoctorState, unit: TrackedEntity, other: TrackedEntity, index: int
) -> None:
    x, y = _vertex(state, unit, other, index)
    if not _stand_on(state, unit, x, y, False):
        return
    for neighbour in (index - 1, index + 1):
        to_x, to_y = _vertex(state, unit, other, neighbour)
        _leave_at_crossings(state, unit, x, y, to_x - x, to_y - y)
        end_x, end_y = _farthest(state, unit, x, y, to_x - x, to_y - y)
        if end_x != to_x or end_y != to_y:  # a corner, where the rim meets a wall or another rim
            _try_to_end(state, unit, end_x, end_y)
            _join_rims(state, unit, end_x, end_y)


@kernel
def _start_flood(state: DoctorState, unit: TrackedEntity) -> None:
    """A unit that is wedged between others may have to back out before it sees any node."""
    _stand_on(state, unit, unit.x, unit.y, False)
    _join_lattices(state, unit, unit.x, unit.y, 3 * _HALF)
    for index in range(RIM_POINTS if state.flood.near else 0):
        x = unit.x + _HALF * state.rim[index, 0] // RIM_SCALE
        y = unit.y + _HALF * state.rim[index, 1] // RIM_SCALE
        if _can_walk(state, unit, unit.x, unit.y, x, y):
            _join_rims(state, unit, x, y)
            _join_lattices(state, unit, x, y, SIDE)


@entry
def can_reach(state: DoctorState, entity: int, box: Box, reach: int, seeks_room: bool) -> bool:
    """Whether the unit could walk to a place within `reach` of a box. Empties the buckets.

    With `seeks_room` the place must overlap no unit, and the way to it must stay near the box.
    """
    flood, unit = state.flood, state.entities[entity]
    flood.west, flood.south, flood.east, flood.north = box
    flood.reach, flood.seeks_room, flood.arrived = reach, seeks_room, False
    flood.from_wall = not fits(state, state.kinds[unit.kind], unit.x, unit.y)
    flood.found = done = 0
    _start_flood(state, unit)
    while done < flood.found and not flood.arrived:
        node = state.frontier[done] + 0
        done += 1
        if node >= 0:
            _spread_from_point(state, unit, node)
        else:
            other = state.entities[-node // RIM_POINTS]
            _spread_from_vertex(state, unit, other, -node % RIM_POINTS)
    empty_buckets(state)
    flood.stamp += 1
    return flood.arrived
