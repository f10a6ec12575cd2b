"""Shortening a clear path: dropping the waypoints that it can skip, and pulling it tight."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.hulls_shapes import (
    LEFT,
    POINTS_MAX,
    RIGHT,
    Boxes,
    Point,
    Points,
    corner,
    extend_reversed,
    is_clear,
    last,
    overlap,
    point,
    pop,
    push,
    put,
    reaches_left,
    rect,
    span,
    turn,
    union,
)
from wayfield_sim.routing.hulls_wrap import HullSet, wrap_side

_PULLS_MAX = 4 * POINTS_MAX


@kernel
def _skip_waypoints(boxes: Boxes, path: Points) -> bool:
    """From each waypoint go to the last one in sight. Returns whether any was dropped."""
    count, kept, at = path.used.count, 1, 0
    while at < count - 1:
        to = count - 1
        while to > at + 1 and not is_clear(boxes, point(path, at), point(path, to)):
            to -= 1
        put(path, kept, point(path, to))
        kept, at = kept + 1, to
    path.used.count = kept
    return kept < count


@kernel
def _corners_within(boxes: Boxes, a: Point, b: Point, c: Point, found: Points) -> None:
    """The corners that boxes poke into an anticlockwise triangle through its side from c to a."""
    found.used.count = 0
    bounds = union(span(a, b), span(c, c))
    for index in range(boxes.used.count):
        box = rect(boxes, index)
        if overlap(box, bounds) and reaches_left(box, a, b) and reaches_left(box, b, c):
            for which in range(4):
                at = corner(box, which)
                if turn(a, b, at) >= 0 and turn(b, c, at) >= 0 and turn(c, a, at) > 0:
                    push(found, at)


@kernel
def _slacken(boxes: Boxes, hulls: HullSet, a: Point, b: Point, c: Point) -> bool:
    """Make `hulls.chain` what a string from `a` to `c` would catch on once let go at `b`.

    Returns False if that is `b` itself.
    """
    bend = turn(a, b, c)
    hulls.chain.used.count = 0
    if bend > 0:
        _corners_within(boxes, a, b, c, hulls.loose)
    elif bend < 0:
        _corners_within(boxes, c, b, a, hulls.loose)
    if bend:
        wrap_side(hulls.loose, a, c, RIGHT if bend > 0 else LEFT, hulls.chain)
    return hulls.chain.used.count != 1 or last(hulls.chain) != b


@kernel
def _pull_tight(boxes: Boxes, hulls: HullSet, path: Points, ahead: Points) -> None:
    ahead.used.count = 0
    extend_reversed(ahead, path)
    path.used.count = 0
    pulls = 0
    while ahead.used.count:
        count = path.used.count
        may_pull = count >= 2 and pulls < _PULLS_MAX
        if may_pull and _slacken(boxes, hulls, point(path, count - 2), last(path), last(ahead)):
            pulls += 1
            pop(path)
            extend_reversed(ahead, hulls.chain)
        else:
            push(path, pop(ahead))


@kernel
def smooth(boxes: Boxes, hulls: HullSet, path: Points, ahead: Points) -> None:
    """Shorten a path in place. `ahead` and the hulls' loose points are scratch."""
    _pull_tight(boxes, hulls, path, ahead)
    if _skip_waypoints(boxes, path):
        _pull_tight(boxes, hulls, path, ahead)
