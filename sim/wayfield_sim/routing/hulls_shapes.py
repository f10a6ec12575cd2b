"""Points, boxes and the exact predicates of the hull router.

Boxes are open: a route may touch one. Coordinates stay under 2**26 once inflated, so every
product below fits in 64 bits and no sign is ever rounded.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Record, Store, Table
from wayfield_sim.geometry import clamp, length

Point = tuple[int, int]
Rect = tuple[int, int, int, int]  # west, south, east, north

BOXES_MAX = 256
POINTS_MAX = 8 * BOXES_MAX
LEFT, RIGHT = 1, -1
NO_BOX = -1


class Counters(Record):
    count: int


class Spot(Record):
    x: int
    y: int


class Box(Record):
    x0: int
    y0: int
    x1: int
    y1: int


class Points(Store):
    """A bounded list. A point pushed onto a full one is dropped."""

    used: Counters
    spots: Table[Spot]


class Boxes(Store):
    used: Counters
    rows: Table[Box]


def make_points() -> Points:
    return Points(spots=POINTS_MAX)


def make_boxes() -> Boxes:
    return Boxes(rows=BOXES_MAX)


@kernel
def point(points: Points, index: int) -> Point:
    spot = points.spots[index]
    return spot.x, spot.y


@kernel
def put(points: Points, index: int, at: Point) -> None:
    spot = points.spots[index]
    spot.x, spot.y = at


@kernel
def last(points: Points) -> Point:
    return point(points, points.used.count - 1)


@kernel
def push(points: Points, at: Point) -> None:
    if points.used.count < POINTS_MAX:
        put(points, points.used.count, at)
        points.used.count += 1


@kernel
def pop(points: Points) -> Point:
    points.used.count -= 1
    return point(points, points.used.count)


@kernel
def extend(points: Points, more: Points) -> None:
    for index in range(more.used.count):
        push(points, point(more, index))


@kernel
def extend_reversed(points: Points, more: Points) -> None:
    for index in range(more.used.count - 1, -1, -1):
        push(points, point(more, index))


@kernel
def replace(points: Points, by: Points) -> None:
    points.used.count = 0
    extend(points, by)


@kernel
def gap(a: Point, b: Point) -> int:
    return length(b[0] - a[0], b[1] - a[1])


@kernel
def blocks_apart(a: Point, b: Point) -> int:
    """The distance along the axes."""
    return abs(b[0] - a[0]) + abs(b[1] - a[1])


@kernel
def path_length(path: Points) -> int:
    total = 0
    for index in range(1, path.used.count):
        total += gap(point(path, index - 1), point(path, index))
    return total


@kernel
def turn(a: Point, b: Point, c: Point) -> int:
    """Positive if `c` is to the left of the line from `a` to `b`, and zero if it is on it."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@kernel
def rect(boxes: Boxes, index: int) -> Rect:
    box = boxes.rows[index]
    return box.x0, box.y0, box.x1, box.y1


@kernel
def add_rect(boxes: Boxes, new: Rect) -> None:
    box = boxes.rows[boxes.used.count]
    box.x0, box.y0, box.x1, box.y1 = new
    boxes.used.count += 1


@kernel
def span(a: Point, b: Point) -> Rect:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])


@kernel
def union(one: Rect, other: Rect) -> Rect:
    west, south = min(one[0], other[0]), min(one[1], other[1])
    return west, south, max(one[2], other[2]), max(one[3], other[3])


@kernel
def inflated(box: Rect, margin: int) -> Rect:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


@kernel
def overlap(one: Rect, other: Rect) -> bool:
    """Whether they do more than touch. Either may be a line or a point."""
    across = (one[0] < other[2]) & (other[0] < one[2])
    return across & (one[1] < other[3]) & (other[1] < one[3])


@kernel
def meet(one: Rect, other: Rect) -> bool:
    """Whether they overlap or touch."""
    return overlap(inflated(one, 1), other)


@kernel
def holds(box: Rect, at: Point) -> bool:
    return overlap(box, span(at, at))


@kernel
def nearest_in(box: Rect, at: Point) -> Point:
    return clamp(at[0], box[0], box[2]), clamp(at[1], box[1], box[3])


@kernel
def corner(box: Rect, index: int) -> Point:
    """Corner 0 to 3, anticlockwise from the south-west."""
    return box[2] if index == 1 or index == 2 else box[0], box[3] if index >= 2 else box[1]


@kernel
def reaches_left(box: Rect, a: Point, b: Point) -> bool:
    """Whether any of the box is to the left of the line from `a` to `b`."""
    farthest = box[0] if b[1] > a[1] else box[2], box[3] if b[0] > a[0] else box[1]
    return turn(a, b, farthest) > 0


@kernel
def enters(box: Rect, a: Point, b: Point) -> bool:
    """Whether any of the segment is inside the box."""
    if not overlap(box, span(a, b)):
        return False
    return a == b or (reaches_left(box, a, b) and reaches_left(box, b, a))


@kernel
def is_clear(boxes: Boxes, a: Point, b: Point) -> bool:
    for index in range(boxes.used.count):
        if enters(rect(boxes, index), a, b):
            return False
    return True
