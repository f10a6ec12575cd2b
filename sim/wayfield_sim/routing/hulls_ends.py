"""Starts and goals that lie inside inflated boxes.

A disc that touches another is inside the corner of that one's box. Shrinking the box would open
gaps that are not there, such as the one that the unit is wedged in. So the boxes stay whole, and
a route's first and last legs may be inside one as long as they only move away from its obstacle:
the centre of a square, which stands for a disc, or the nearest point of any other box.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import UNIT, divide, length
from wayfield_sim.routing.hulls_shapes import (
    Boxes,
    Point,
    Points,
    Rect,
    enters,
    gap,
    holds,
    inflated,
    is_clear,
    nearest_in,
    point,
    push,
    put,
    rect,
)

_FAR = 1 << 40


@kernel
def _away(box: Rect, radius: int, at: Point) -> Point:
    """A vector from the obstacle in an inflated box to a point."""
    if box[2] - box[0] == box[3] - box[1]:
        return 2 * at[0] - box[0] - box[2], 2 * at[1] - box[1] - box[3]
    x, y = nearest_in(inflated(box, -radius), at)
    return at[0] - x, at[1] - y


@kernel
def _leaves(box: Rect, radius: int, at: Point, to: Point) -> bool:
    x, y = _away(box, radius, at)
    return holds(box, at) and x * (to[0] - at[0]) + y * (to[1] - at[1]) >= 0


@kernel
def is_walkable(boxes: Boxes, radius: int, a: Point, b: Point) -> bool:
    """Whether a leg enters no box, but for those that it leaves straight from one of its ends."""
    for index in range(boxes.used.count):
        box = rect(boxes, index)
        if enters(box, a, b) and not (_leaves(box, radius, a, b) or _leaves(box, radius, b, a)):
            return False
    return True


@kernel
def _time_to_edge(at: int, low: int, high: int, pace: int) -> int:
    room = high - at if pace > 0 else at - low
    return (room * UNIT + abs(pace) - 1) // abs(pace) if pace else _FAR


@kernel
def _way_out(holding: Boxes, at: Point, heading: Point) -> Point:
    """Where a ray has left all these boxes. The heading's longer side is UNIT."""
    time = 0
    for index in range(holding.used.count):
        box = rect(holding, index)
        across = _time_to_edge(at[0], box[0], box[2], heading[0])
        time = max(time, min(across, _time_to_edge(at[1], box[1], box[3], heading[1])))
    return at[0] + divide(heading[0] * time, UNIT), at[1] + divide(heading[1] * time, UNIT)


@kernel
def _straight_back(holding: Boxes, radius: int, at: Point) -> Point:
    """The mean of the directions away from each obstacle: the way out of a wedge."""
    sum_x = sum_y = 0
    for index in range(holding.used.count):
        x, y = _away(rect(holding, index), radius, at)
        size = max(length(x, y), 1)
        sum_x, sum_y = sum_x + divide(x * UNIT, size), sum_y + divide(y * UNIT, size)
    longer = max(abs(sum_x), abs(sum_y), 1)
    return divide(sum_x * UNIT, longer), divide(sum_y * UNIT, longer)


@kernel
def _rank(doors: Points, door: Point, at: Point, bound_for: Point) -> None:
    """Insert a door, keeping the most direct first."""
    place = doors.used.count
    push(doors, door)
    cost = gap(at, door) + gap(door, bound_for)
    while place:
        other = point(doors, place - 1)
        if gap(at, other) + gap(other, bound_for) <= cost:
            break
        put(doors, place, other)
        place -= 1
    put(doors, place, door)


@kernel
def find_doors(
    boxes: Boxes, radius: int, ends: tuple[Point, Point], holding: Boxes, doors: Points
) -> None:
    """List points in no box that the first of `ends` can walk straight to. It may be one itself."""
    at, bound_for = ends
    holding.used.count = doors.used.count = 0
    for index in range(boxes.used.count):
        if holds(rect(boxes, index), at):
            holding.rows[holding.used.count] = boxes.rows[index]
            holding.used.count += 1
    if not holding.used.count:
        push(doors, at)
        return
    for square in range(9):  # the eight points of the compass, and one more for the middle
        heading = (square % 3 - 1) * UNIT, (square // 3 - 1) * UNIT
        if heading == (0, 0):
            heading = _straight_back(holding, radius, at)
        door = _way_out(holding, at, heading)
        if is_walkable(boxes, radius, at, door) and is_clear(boxes, door, door):
            _rank(doors, door, at, bound_for)
