"""Rays that bounce: along the axes to a point, and round the outline of whatever is hit.

This is Bug2. The ray runs east or west and then north or south. After a hit it follows the
boxes' edges until it meets its own line nearer the end. If it comes back to the hit instead,
there is no way. It needs only comparisons.

              +--->---+
              | ##### v
    from -->--+ ##### +-->-- to
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.hulls_shapes import (
    LEFT,
    NO_BOX,
    POINTS_MAX,
    RIGHT,
    Boxes,
    Point,
    Points,
    Rect,
    blocks_apart,
    gap,
    last,
    meet,
    nearest_in,
    overlap,
    path_length,
    push,
    rect,
    replace,
    span,
)
from wayfield_sim.routing.hulls_wrap import NO_HULL, HullSet, cuts, ray_exit

_FAR = 1 << 40


@kernel
def _turned(heading: Point, side: int) -> Point:
    return -side * heading[1], side * heading[0]


@kernel
def _heading(a: Point, b: Point) -> Point:
    return max(-1, min(b[0] - a[0], 1)), max(-1, min(b[1] - a[1], 1))


@kernel
def _cast(boxes: Boxes, at: Point, to: Point) -> tuple[Point, int]:
    """How far a move along an axis gets, and the box that stops it."""
    hit = NO_BOX
    swept = span(at, to)
    for index in range(boxes.used.count):
        box = rect(boxes, index)
        if overlap(box, swept):
            to, hit = nearest_in(box, at), index
            swept = span(at, to)
    return to, hit


@kernel
def _end_of_edge(box: Rect, at: Point, heading: Point) -> Point:
    return nearest_in(box, (at[0] + heading[0] * _FAR, at[1] + heading[1] * _FAR))


@kernel
def _rejoin(swept: Rect, origin: Point, to: Point) -> Point:
    """The point nearest `to` that a move shares with the ray's line; `origin` if there is none."""
    bend = to[0], origin[1]
    if meet(swept, span(bend, to)):
        return nearest_in(swept, to)
    return nearest_in(swept, bend) if meet(swept, span(origin, bend)) else origin


@kernel
def _follow(
    boxes: Boxes, wall: int, facing: Point, side: int, ray: tuple[Point, Point], trail: Points
) -> bool:
    """From a hit on `wall`, turn to `side` and follow the outline back to the ray's line."""
    origin, to = ray
    at = hit = last(trail)
    heading = first_heading = _turned(facing, side)
    for moves in range(POINTS_MAX - trail.used.count):
        end, met = _cast(boxes, at, _end_of_edge(rect(boxes, wall), at, heading))
        swept = span(at, end)
        onward = _rejoin(swept, origin, to)
        if blocks_apart(onward, to) < blocks_apart(hit, to):
            push(trail, onward)
            return True
        if moves and heading == first_heading and meet(swept, span(hit, hit)):
            return False
        if end != at:
            push(trail, end)
        at = end
        heading = _turned(heading, -side if met == NO_BOX else side)
        wall = wall if met == NO_BOX else met
    return False


@kernel
def bounce(boxes: Boxes, origin: Point, to: Point, side: int, trail: Points) -> bool:
    """Make `trail` a way between two points that are in no box. False if there is none."""
    trail.used.count = 0
    push(trail, origin)
    while last(trail) != to:
        at = last(trail)
        aim = to if at[0] == to[0] else (to[0], at[1])
        end, wall = _cast(boxes, at, aim)
        push(trail, end)
        stuck = wall != NO_BOX and not _follow(
            boxes, wall, _heading(at, aim), side, (origin, to), trail
        )
        if stuck or trail.used.count == POINTS_MAX:
            return False
    return True


@kernel
def _end_on_leaving(hulls: HullSet, hull: int, trail: Points) -> None:
    for index in range(trail.used.count):
        spot = trail.spots[index]
        if not cuts(hulls, hull, (spot.x, spot.y), (spot.x, spot.y)):
            trail.used.count = index + 1
            return


@kernel
def escape(
    boxes: Boxes, hulls: HullSet, hull: int, ends: tuple[Point, Point], trail: Points, best: Points
) -> bool:
    """Make `best` a way out of a hull from the first of `ends`, with a mind to the second.

    It tries a ray in each of four directions, bouncing to each side.
    """
    origin, bound_for = ends
    best.used.count = 0
    push(best, origin)
    if hull == NO_HULL:
        return True
    least = _FAR
    heading = 1, 0
    for _ in range(4):
        outside = ray_exit(hulls, hull, origin, heading)
        for side in (LEFT, RIGHT):
            if not bounce(boxes, origin, outside, side, trail):
                return False
            unhindered = trail.used.count == 2
            _end_on_leaving(hulls, hull, trail)
            cost = path_length(trail) + gap(last(trail), bound_for)
            if cost < least:
                least = cost
                replace(best, trail)
            if unhindered:
                break
        heading = _turned(heading, LEFT)
    return True
