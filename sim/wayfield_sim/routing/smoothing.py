"""From a route's corners to the few straight legs that a body walks."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT, cell_of, divide, length
from wayfield_sim.routing.planner import Planner, Point
from wayfield_sim.terrain.access import spot_before, spot_point, way_in
from wayfield_sim.terrain.fit import leg_clear
from wayfield_sim.terrain.lattice import nearest_indices, place_of
from wayfield_sim.terrain.layout import Terrain

_SAMPLE_SHIFT = CELL_SHIFT - 2  # a leg's cost is sampled four times a cell
_TIGHTENINGS = 2


@kernel
def leg_cost(terrain: Terrain, body: int, x: int, y: int, dx: int, dy: int) -> int:
    """A leg's length times the mean cost of the nodes that it passes."""
    span, layer = length(dx, dy), terrain.bodies[body].layer
    samples, total = (span >> _SAMPLE_SHIFT) + 1, 0
    for half in range(1, 2 * samples, 2):
        at_x, at_y = x + dx * half // (2 * samples), y + dy * half // (2 * samples)
        column, row = nearest_indices(terrain, layer, at_x, at_y)
        total += terrain.costs[row * terrain.extent.stride + column]
    return span * total // samples


@kernel
def goes_direct(terrain: Terrain, body: int, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Whether the straight line is clear, and no detour could be cheaper."""
    dx, dy, extent = to_x - x, to_y - y, terrain.extent
    return leg_clear(terrain, body, x, y, to_x, to_y) and (
        not extent.weighted
        or leg_cost(terrain, body, x, y, dx, dy) <= length(dx, dy) * extent.cheapest
    )


@kernel
def _add_point(planner: Planner, x: int, y: int) -> None:
    point = planner.points[planner.counters.points]
    point.x, point.y = x, y
    planner.counters.points += 1


@kernel
def _add_spots(
    planner: Planner, terrain: Terrain, body: int, x: int, y: int, outwards: bool
) -> None:
    """Append the escape between a point and the lattice, if it needs one."""
    _, spot = way_in(terrain, body, x, y)
    low = planner.counters.points
    while spot >= 0:
        spot_x, spot_y = spot_point(x, y, spot)
        _add_point(planner, spot_x, spot_y)
        spot = spot_before(terrain, spot)
    high = planner.counters.points - 1
    while outwards and low < high:
        one, other = planner.points[low], planner.points[high]
        one.x, one.y, other.x, other.y = other.x, other.y, one.x, one.y
        low, high = low + 1, high - 1


@kernel
def _shortcut(planner: Planner, terrain: Terrain, body: int, here: Point, there: Point) -> bool:
    clear = leg_clear(terrain, body, here.x, here.y, there.x, there.y)
    if not (clear and terrain.extent.weighted):
        return clear
    dx, dy = there.x - here.x, there.y - here.y
    planner.counters.weighed += cell_of(length(dx, dy))
    return leg_cost(terrain, body, here.x, here.y, dx, dy) <= there.cost - here.cost


@kernel
def _skip_points(planner: Planner, terrain: Terrain, body: int, limit: int, borrowed: bool) -> int:
    """Keep, of the points after the first, only those at which the body must turn."""
    points, last = planner.points, planner.counters.points - 1
    for index in range(last if terrain.extent.weighted else 0):
        here, there = points[index], points[index + 1]
        leg = leg_cost(terrain, body, here.x, here.y, there.x - here.x, there.y - here.y)
        there.cost = here.cost + leg + terrain.extent.cheapest  # lengths are rounded down
    at = kept = 0
    while at < last and kept < limit:
        here = points[at]
        at = last if borrowed and _shortcut(planner, terrain, body, here, points[last]) else at + 1
        trial = at + 1
        while trial <= min(at + 2, last):  # a hidden bend may have a visible corner after it
            if _shortcut(planner, terrain, body, here, points[trial]):
                at = trial
            trial += 1
        if points[at].x != here.x or points[at].y != here.y or not kept:
            kept += 1
            points[kept].x, points[kept].y = points[at].x, points[at].y
    return kept


@kernel
def _slide(terrain: Terrain, body: int, bend: Point, towards: Point, watcher: Point) -> None:
    """Move a bend along one of its legs, to within a cell of where the other would be blocked."""
    dx, dy = towards.x - bend.x, towards.y - bend.y
    cells = cell_of(max(abs(dx), abs(dy)))
    good, bad, trial, best_x, best_y = 0, cells, 1, bend.x, bend.y
    while good < trial < bad:  # the first trial is short, since most bends are at a corner already
        x, y = bend.x + divide(dx * trial, cells), bend.y + divide(dy * trial, cells)
        if leg_clear(terrain, body, x, y, watcher.x, watcher.y):
            good, best_x, best_y = trial, x, y
        else:
            bad = trial
        trial = (good + bad) >> 1
    if good and leg_clear(terrain, body, best_x, best_y, towards.x, towards.y):
        bend.x, bend.y = best_x, best_y


@kernel
def _tighten(planner: Planner, terrain: Terrain, body: int, count: int) -> int:
    """Draw each bend in to the obstacle that causes it, and drop it if none does."""
    points, kept = planner.points, 0
    for index in range(1, count + 1):
        before, bend, after = points[kept], points[index], points[index + 1]
        if index < count:
            if leg_clear(terrain, body, before.x, before.y, after.x, after.y):
                continue
            _slide(terrain, body, bend, after, before)
            _slide(terrain, body, bend, before, after)
        kept += 1
        points[kept].x, points[kept].y = bend.x, bend.y
    return kept


@kernel
def smooth(
    planner: Planner,
    terrain: Terrain,
    body: int,
    layer: int,
    ends: tuple[int, int, int, int],
    borrowed: bool,
    limit: int,
) -> int:
    """Join a layer's corners to two exact ends, as up to `limit` waypoints from `points[1]` on.

    Corners `borrowed` from a route to some other goal end at this one only if they see it.
    """
    x, y, goal_x, goal_y = ends
    counters = planner.counters
    counters.points = counters.weighed = planner.points[0].cost = 0
    _add_point(planner, x, y)
    _add_spots(planner, terrain, body, x, y, True)
    for index in range(counters.corners):
        corner = planner.corners[index]
        _add_point(planner, place_of(terrain, layer, corner.x), place_of(terrain, layer, corner.y))
    last = planner.points[counters.points - 1]
    if not borrowed:
        _add_spots(planner, terrain, body, goal_x, goal_y, False)
    if not borrowed or leg_clear(terrain, body, last.x, last.y, goal_x, goal_y):
        _add_point(planner, goal_x, goal_y)
    count = _skip_points(planner, terrain, body, limit, borrowed)
    for _ in range(0 if terrain.extent.weighted else _TIGHTENINGS):
        count = _tighten(planner, terrain, body, count)
    return count
