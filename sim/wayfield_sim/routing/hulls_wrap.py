"""Convex hulls by gift wrapping: building them round boxes, merging them and going round them."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Record, Store, Table
from wayfield_sim.routing.hulls_shapes import (
    BOXES_MAX,
    LEFT,
    POINTS_MAX,
    RIGHT,
    Boxes,
    Counters,
    Point,
    Points,
    Rect,
    blocks_apart,
    corner,
    gap,
    last,
    make_points,
    meet,
    overlap,
    path_length,
    point,
    pop,
    push,
    put,
    rect,
    span,
    turn,
    union,
)

NO_HULL = -1
_DETOURS_MAX = 64


class Hull(Record):
    first: int
    sides: int
    x0: int
    y0: int
    x1: int
    y1: int


class HullSet(Store):
    """Convex polygons, no two of which touch. Their vertices run anticlockwise, hull by hull."""

    used: Counters
    rows: Table[Hull]
    vertices: Points
    loose: Points  # what is about to be wrapped
    chain: Points


def make_hull_set() -> HullSet:
    return HullSet(rows=BOXES_MAX, vertices=make_points(), loose=make_points(), chain=make_points())


@kernel
def _outermost(loose: Points, at: Point, side: int) -> Point:
    """Seen from a corner of their hull, the point farthest round to one side."""
    best = at
    for index in range(loose.used.count):
        other = point(loose, index)
        beyond = side * turn(at, best, other)
        if beyond > 0 or (beyond == 0 and blocks_apart(at, other) > blocks_apart(at, best)):
            best = other
    return best


@kernel
def wrap(loose: Points, out: Points) -> None:
    """Append the hull of some points, anticlockwise from the least (x, y)."""
    first = point(loose, 0)
    for index in range(1, loose.used.count):
        if point(loose, index) < first:
            first = point(loose, index)
    at = first
    for _ in range(loose.used.count):
        push(out, at)
        at = _outermost(loose, at, RIGHT)
        if at == first:
            return


@kernel
def wrap_side(loose: Points, a: Point, b: Point, side: int, chain: Points) -> None:
    """Make `chain` the way from `a` to `b`, less both, round points that are all on one side."""
    chain.used.count = 0
    push(loose, b)
    at = a
    for _ in range(loose.used.count):
        at = _outermost(loose, at, side)
        if at == b:
            return
        push(chain, at)


@kernel
def _bounds(hull: Hull) -> Rect:
    return hull.x0, hull.y0, hull.x1, hull.y1


@kernel
def _edge(hulls: HullSet, hull: Hull, index: int) -> tuple[Point, Point]:
    after = index + 1 if index + 1 < hull.sides else 0
    return point(hulls.vertices, hull.first + index), point(hulls.vertices, hull.first + after)


@kernel
def _fenced_off(hulls: HullSet, hull: Hull, other: Hull) -> bool:
    """Whether all of `other` is beyond one edge of `hull`."""
    for index in range(hull.sides):
        a, b = _edge(hulls, hull, index)
        beyond = 0
        while beyond < other.sides and turn(a, b, point(hulls.vertices, other.first + beyond)) < 0:
            beyond += 1
        if beyond == other.sides:
            return True
    return False


@kernel
def _touching_newest(hulls: HullSet) -> int:
    newest = hulls.rows[hulls.used.count - 1]
    for index in range(hulls.used.count - 2, -1, -1):
        hull = hulls.rows[index]
        if meet(_bounds(hull), _bounds(newest)) and not (
            _fenced_off(hulls, newest, hull) or _fenced_off(hulls, hull, newest)
        ):
            return index
    return NO_HULL


@kernel
def _append(hulls: HullSet, first: int, bounds: Rect) -> None:
    """Make a hull of the vertices from `first` on."""
    hull = hulls.rows[hulls.used.count]
    hull.first, hull.sides = first, hulls.vertices.used.count - first
    hull.x0, hull.y0, hull.x1, hull.y1 = bounds
    hulls.used.count += 1


@kernel
def _dissolve(hulls: HullSet, index: int) -> Rect:
    """Take a hull away, leaving its vertices loose. Returns its bounds."""
    hull, vertices = hulls.rows[index], hulls.vertices
    first, sides, bounds = hull.first, hull.sides, _bounds(hull)
    for place in range(first, first + sides):
        push(hulls.loose, point(vertices, place))
    vertices.used.count -= sides
    for place in range(first, vertices.used.count):
        put(vertices, place, point(vertices, place + sides))
    hulls.used.count -= 1
    for later in range(index, hulls.used.count):
        hulls.rows[later] = hulls.rows[later + 1]
        hulls.rows[later].first -= sides
    return bounds


@kernel
def build_hulls(hulls: HullSet, boxes: Boxes) -> None:
    """Give each box a hull, and wrap any two that touch as one."""
    hulls.used.count = hulls.vertices.used.count = 0
    for index in range(boxes.used.count):
        first = hulls.vertices.used.count
        for which in range(4):
            push(hulls.vertices, corner(rect(boxes, index), which))
        _append(hulls, first, rect(boxes, index))
        other = _touching_newest(hulls)
        while other != NO_HULL:
            hulls.loose.used.count = 0
            bounds = union(_dissolve(hulls, hulls.used.count - 1), _dissolve(hulls, other))
            first = hulls.vertices.used.count
            wrap(hulls.loose, hulls.vertices)
            _append(hulls, first, bounds)
            other = _touching_newest(hulls)


@kernel
def cuts(hulls: HullSet, index: int, a: Point, b: Point) -> bool:
    """Whether any of a segment, which may be a single point, is inside a hull."""
    hull = hulls.rows[index]
    if not overlap(_bounds(hull), span(a, b)):
        return False
    left = right = a == b
    for side in range(hull.sides):
        start, end = _edge(hulls, hull, side)
        if turn(start, end, a) <= 0 and turn(start, end, b) <= 0:
            return False
        left |= turn(a, b, start) > 0
        right |= turn(a, b, start) < 0
    return left and right


@kernel
def hull_cut(hulls: HullSet, a: Point, b: Point) -> int:
    """A hull that the segment goes into, or NO_HULL."""
    for index in range(hulls.used.count):
        if cuts(hulls, index, a, b):
            return index
    return NO_HULL


@kernel
def ray_exit(hulls: HullSet, index: int, at: Point, heading: Point) -> Point:
    """The first whole point at which a ray along an axis has left the hull that it starts in."""
    hull = hulls.rows[index]
    reach = hull.x1 - hull.x0 + hull.y1 - hull.y0
    for side in range(hull.sides):
        start, end = _edge(hulls, hull, side)
        depth = turn(start, end, at)
        rate = depth - turn(start, end, (at[0] + heading[0], at[1] + heading[1]))
        if rate > 0:
            reach = min(reach, (depth + rate - 1) // rate)
    return at[0] + heading[0] * reach, at[1] + heading[1] * reach


@kernel
def _detour(hulls: HullSet, index: int, a: Point, b: Point, side: int) -> int:
    """Make `chain` the way round one side of a hull that is in the way. Returns the length."""
    hull, chain = hulls.rows[index], hulls.chain
    hulls.loose.used.count = 0
    for place in range(hull.first, hull.first + hull.sides):
        if side * turn(a, b, point(hulls.vertices, place)) > 0:
            push(hulls.loose, point(hulls.vertices, place))
    wrap_side(hulls.loose, a, b, side, chain)
    return gap(a, point(chain, 0)) + path_length(chain) + gap(last(chain), b)


@kernel
def hug(hulls: HullSet, path: Points, to: Point, ahead: Points) -> bool:
    """Carry a path on to a point, along the edges of each hull in the way, by its shorter side."""
    ahead.used.count = 0
    push(ahead, to)
    if hull_cut(hulls, last(path), last(path)) != NO_HULL or hull_cut(hulls, to, to) != NO_HULL:
        return False
    detours = 0
    while 0 < ahead.used.count < POINTS_MAX and detours < _DETOURS_MAX:
        a, b = last(path), last(ahead)
        index = hull_cut(hulls, a, b)
        if index == NO_HULL:
            push(path, pop(ahead))
            continue
        detours += 1
        by_left = _detour(hulls, index, a, b, LEFT)
        if by_left < _detour(hulls, index, a, b, RIGHT):
            _detour(hulls, index, a, b, LEFT)
        while hulls.chain.used.count:
            push(ahead, pop(hulls.chain))
    return ahead.used.count == 0
