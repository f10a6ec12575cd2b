"""The short-range router: a way round boxes, by their convex hulls, in exact integers.

The mover shrinks to a point and the boxes grow by its radius. Those in a search area are wrapped
in hulls, and hulls that touch are merged. An end inside a hull escapes by bouncing rays, the way
between hugs the hulls' edges, and the whole is pulled tight. If it then enters a box from outside
the area, the area widens for another round. Work grows with the square of the boxes in the area.
"""

from collections.abc import Iterable

from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Derived, Store, as_array
from wayfield_sim.routing.hulls_ends import find_doors, is_walkable
from wayfield_sim.routing.hulls_rays import bounce, escape
from wayfield_sim.routing.hulls_shapes import (
    BOXES_MAX,
    LEFT,
    RIGHT,
    Boxes,
    Point,
    Points,
    Rect,
    add_rect,
    extend_reversed,
    inflated,
    is_clear,
    last,
    make_boxes,
    make_points,
    meet,
    path_length,
    point,
    pop,
    push,
    rect,
    replace,
    span,
    union,
)
from wayfield_sim.routing.hulls_smooth import smooth
from wayfield_sim.routing.hulls_wrap import (
    NO_HULL,
    HullSet,
    build_hulls,
    hug,
    hull_cut,
    make_hull_set,
)

ROUNDS_MAX = 64
COORDINATE_MAX = 1 << 25
_DOUBLINGS_MAX = 27  # by then the area holds every box


class Hulls(Store):
    """The boxes of one question, its answer, and the scratch between them."""

    given: Derived[Boxes]
    grown: Derived[Boxes]
    near: Derived[Boxes]  # those of this round
    far: Derived[Boxes]
    wrapped: Derived[HullSet]
    start_doors: Derived[Points]
    goal_doors: Derived[Points]
    trail: Derived[Points]
    way_in: Derived[Points]
    candidate: Derived[Points]
    best: Derived[Points]
    route: Derived[Points]


def make_hulls() -> Hulls:
    boxes = {name: make_boxes() for name in ("given", "grown", "near", "far")}
    lists = ("start_doors", "goal_doors", "trail", "way_in", "candidate", "best", "route")
    return Hulls(**boxes, wrapped=make_hull_set(), **{name: make_points() for name in lists})


@kernel
def clear_boxes(hulls: Hulls) -> None:
    hulls.given.used.count = 0


@kernel
def add_box(hulls: Hulls, x0: int, y0: int, x1: int, y1: int) -> bool:
    """Add an obstacle, unless there are BOXES_MAX already. Give a disc as its square."""
    if hulls.given.used.count == BOXES_MAX:
        return False
    add_rect(hulls.given, span((x0, y0), (x1, y1)))
    return True


@kernel
def hull_waypoint(hulls: Hulls, index: int) -> tuple[int, int]:
    """A waypoint of the last route found, counting from 0."""
    return point(hulls.route, index + 1)


@kernel
def _inflate(hulls: Hulls, radius: int) -> None:
    hulls.grown.used.count = 0
    for index in range(hulls.given.used.count):
        box = inflated(rect(hulls.given, index), radius)
        if box[0] < box[2] and box[1] < box[3]:
            add_rect(hulls.grown, box)


@kernel
def _draw_in(hulls: Hulls, area: Rect) -> None:
    """Move the far boxes that meet an area to the near ones."""
    far = hulls.far
    for index in range(far.used.count - 1, -1, -1):
        if meet(area, rect(far, index)):
            add_rect(hulls.near, rect(far, index))
            far.used.count -= 1
            far.rows[index] = far.rows[far.used.count]


@kernel
def _collect(hulls: Hulls, area: Rect) -> Rect:
    """Choose the boxes in an area, and all that are joined to them. Returns their extent."""
    hulls.near.used.count = hulls.far.used.count = 0
    for index in range(hulls.grown.used.count):
        add_rect(hulls.far, rect(hulls.grown, index))
    _draw_in(hulls, area)
    done = 0
    while done < hulls.near.used.count:
        box = rect(hulls.near, done)
        _draw_in(hulls, box)
        area = union(area, box)
        done += 1
    return area


@kernel
def _stays_out(boxes: Boxes, path: Points) -> bool:
    for index in range(1, path.used.count):
        if not is_clear(boxes, point(path, index - 1), point(path, index)):
            return False
    return True


@kernel
def _offer(hulls: Hulls, goal: Point) -> None:
    """Smooth the candidate, and keep it if it is sound and the shortest so far."""
    path = hulls.candidate
    smooth(hulls.near, hulls.wrapped, path, hulls.trail)
    shortest = not hulls.best.used.count or path_length(path) < path_length(hulls.best)
    if shortest and last(path) == goal and _stays_out(hulls.near, path):
        replace(hulls.best, path)


@kernel
def _go_round(hulls: Hulls, start: Point, goal: Point, start_hull: int, goal_hull: int) -> None:
    """Offer the way out of one hull, round those between, and into another."""
    near, wrapped, path = hulls.near, hulls.wrapped, hulls.candidate
    if (
        escape(near, wrapped, start_hull, (start, goal), hulls.trail, path)
        and escape(near, wrapped, goal_hull, (goal, last(path)), hulls.trail, hulls.way_in)
        and hug(wrapped, path, last(hulls.way_in), hulls.trail)
    ):
        extend_reversed(path, hulls.way_in)
        _offer(hulls, goal)


@kernel
def _search(hulls: Hulls, start: Point, goal: Point) -> bool:
    """Make `best` a way round the near boxes, between two points that are in none of them."""
    wrapped = hulls.wrapped
    hulls.best.used.count = 0
    build_hulls(wrapped, hulls.near)
    start_hull, goal_hull = hull_cut(wrapped, start, start), hull_cut(wrapped, goal, goal)
    _go_round(hulls, start, goal, start_hull, goal_hull)
    # Two ends in one hull may be joined inside it, even where neither can get out.
    if not hulls.best.used.count or start_hull == goal_hull != NO_HULL:
        for side in (LEFT, RIGHT):
            if not bounce(hulls.near, start, goal, side, hulls.candidate):
                break
            _offer(hulls, goal)
    return hulls.best.used.count > 0


@kernel
def _join_ends(hulls: Hulls, start: Point, goal: Point, radius: int) -> int:
    """Make `route` the best path with the true ends on it. Returns its waypoints."""
    route, ahead = hulls.route, hulls.trail
    route.used.count = ahead.used.count = 0
    extend_reversed(ahead, hulls.best)
    while ahead.used.count > 1 and is_walkable(
        hulls.grown, radius, start, point(ahead, ahead.used.count - 2)
    ):
        pop(ahead)
    push(route, start)
    extend_reversed(route, ahead)
    while route.used.count > 1 and is_walkable(
        hulls.grown, radius, point(route, route.used.count - 2), goal
    ):
        pop(route)
    push(route, goal)
    return route.used.count - 1


@kernel
def _is_sound(hulls: Hulls, goal: Point, radius: int) -> bool:
    route = hulls.route
    for index in range(1, route.used.count):
        if not is_walkable(hulls.grown, radius, point(route, index - 1), point(route, index)):
            return False
    return last(route) == goal


@kernel
def route_round(hulls: Hulls, x: int, y: int, goal_x: int, goal_y: int, radius: int) -> int:
    """Find a disc's way round the boxes. Returns its waypoints, the goal last; 0 if it has none."""
    start, goal, radius = (x, y), (goal_x, goal_y), max(radius, 0)
    _inflate(hulls, radius)
    hulls.best.used.count = 0
    if is_walkable(hulls.grown, radius, start, goal):
        return _join_ends(hulls, start, goal, radius)
    find_doors(hulls.grown, radius, (start, goal), hulls.near, hulls.start_doors)
    find_doors(hulls.grown, radius, (goal, start), hulls.near, hulls.goal_doors)
    exits, entries = hulls.start_doors.used.count, hulls.goal_doors.used.count
    area = span(start, goal)
    pair = widenings = 0
    for _ in range(ROUNDS_MAX):
        if pair == exits * entries:
            break
        out, into = point(hulls.start_doors, pair % exits), point(hulls.goal_doors, pair // exits)
        extent = _collect(hulls, union(area, span(out, into)))
        if not _search(hulls, out, into):
            pair += 1
        elif _stays_out(hulls.far, hulls.best):
            count = _join_ends(hulls, start, goal, radius)
            return count if _is_sound(hulls, goal, radius) else 0
        else:
            area = inflated(extent, (radius + 1) << min(widenings, _DOUBLINGS_MAX) >> 1)
            widenings += 1
    return 0


@entry
def _wrap_all(hulls: Hulls, radius: int) -> None:
    _inflate(hulls, radius)
    build_hulls(hulls.wrapped, hulls.grown)


def hull_polygons(boxes: Iterable[Rect], radius: int) -> list[list[Point]]:
    """The merged hulls of these boxes once inflated, each anticlockwise from its least (x, y)."""
    hulls = make_hulls()
    for box in boxes:
        if max(map(abs, box)) >= COORDINATE_MAX or not 0 <= radius < COORDINATE_MAX:
            raise ValueError(f"the box {box} or the radius is out of range")
        if not add_box(hulls, *box):
            raise ValueError(f"more than {BOXES_MAX} boxes")
    _wrap_all(hulls, radius)
    wrapped = hulls.wrapped
    vertices = as_array(wrapped.vertices.spots)
    rows = as_array(wrapped.rows)[: wrapped.used.count]
    return [vertices[row["first"] :][: row["sides"]].tolist() for row in rows]
