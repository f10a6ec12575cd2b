"""All that movement asks of routing. Routing says how to get there, and never changes a goal."""

from wayfield_protocol.codes import RouterKind
from wayfield_protocol.limits import FINE, RADIUS_MAX
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.geometry import FINE_CELL, angle_of, cell_of, length, squared, step_along
from wayfield_sim.routing.choice import GROUP_REACH, dry_run, sketch
from wayfield_sim.routing.dear_ground import leave_dear_ground
from wayfield_sim.routing.fields import mark_stale_fields, rebuild_fields
from wayfield_sim.routing.paths import (
    drop_last_waypoint,
    drop_path,
    push_waypoint,
    still_clear,
    waypoint,
    waypoints_left,
)
from wayfield_sim.routing.portals import survey
from wayfield_sim.routing.queue import (
    has_job_begun,
    leave,
    queue_status,
    rebuild_queue,
    run_jobs,
    serve,
)
from wayfield_sim.routing.smoothing import goes_direct
from wayfield_sim.routing.state import (
    LARGE_MAP_CELLS,
    WAYPOINTS_MAX,
    Route,
    Routes,
    RouteStatus,
    Waypoint,
    commit,
    edit,
    make_routes,
    route_limits,
)
from wayfield_sim.terrain.footprints import area_of, stamp
from wayfield_sim.terrain.lattice import grown
from wayfield_sim.terrain.layout import Terrain

__all__ = [
    "GROUP_REACH",
    "Route",
    "RouteStatus",
    "Routes",
    "Waypoint",
    "forget",
    "headings",
    "insert_waypoint",
    "is_current",
    "join_group",
    "leave_dear_ground",
    "leave_group",
    "make_routes",
    "pass_waypoint",
    "plan",
    "prepare_sectors",
    "preview",
    "queue_status",
    "rebuild_routes",
    "replan",
    "restamp",
    "route_limits",
    "run_jobs",
    "share_way",
    "sketch",
    "sketched_point",
    "walk_length",
    "waypoint",
    "waypoints_left",
]

DRIFT_MAX = 8 * FINE_CELL  # a goal that moves farther at once is a new one
_UNKNOWN_DETOUR = 3  # a way that there is no budget to find counts as this many straight lines


@kernel
def _move_goal(
    routes: Routes, terrain: Terrain, unit: int, goal_x: int, goal_y: int, same_body: bool
) -> None:
    """Take a new goal, and keep what work still leads towards it.

    A quarry moves every tick. If each move threw away the field being built, or the path that
    came of it, a chaser on a small budget would never take a step.
    """
    route = routes.units[unit]
    drifted = same_body and squared(goal_x - route.goal_x, goal_y - route.goal_y) <= DRIFT_MAX**2
    if not drifted and has_job_begun(routes, terrain, route):
        if route.redirected:  # it may not hold up the queue with one new job after another
            leave(routes, unit)
        else:
            route.redirected, route.wants_field = True, False
    last_x, last_y = waypoint(routes, unit, route.left)
    ends_at_goal = last_x == route.goal_x and last_y == route.goal_y
    if (
        not (drifted and route.waited)
        or route.left <= ends_at_goal
        or goes_direct(terrain, route.body, route.from_x, route.from_y, goal_x, goal_y)
    ):
        drop_path(route)
    elif ends_at_goal:
        drop_last_waypoint(routes, unit)
    route.goal_x, route.goal_y, route.hopeless = goal_x, goal_y, False


@kernel
def _revise(
    routes: Routes,
    terrain: Terrain,
    unit: int,
    team: int,
    body: int,
    ends: tuple[int, int, int, int],
) -> RouteStatus:
    route, before = routes.units[unit], edit(routes, unit)
    route.from_x, route.from_y, goal_x, goal_y = ends
    if route.goal_x != goal_x or route.goal_y != goal_y or route.body != body:
        _move_goal(routes, terrain, unit, goal_x, goal_y, route.body == body)
    route.team, route.body = team, body
    if route.checked != routes.ledger.closings:
        if not still_clear(routes, terrain, unit, route.from_x, route.from_y):
            drop_path(route)
        route.checked = routes.ledger.closings
    status = RouteStatus.READY if route.left else serve(routes, terrain, unit)
    commit(routes, unit, before)
    return status


@kernel
def is_current(routes: Routes, unit: int, goal_x: int, goal_y: int) -> bool:
    """Whether the unit has a path to this goal, and no ground has closed since it was checked."""
    route = routes.units[unit]
    same_goal = route.goal_x == goal_x and route.goal_y == goal_y
    return route.left > 0 and same_goal and route.checked == routes.ledger.closings


@kernel
def plan(
    routes: Routes,
    terrain: Terrain,
    unit: int,
    team: int,
    body: int,
    x: int,
    y: int,
    goal_x: int,
    goal_y: int,
) -> RouteStatus:
    """See that a unit has a path to its goal. READY means that a waypoint is left."""
    if is_current(routes, unit, goal_x, goal_y):
        return RouteStatus.READY
    return _revise(routes, terrain, unit, team, body, (x, y, goal_x, goal_y))


@kernel
def join_group(routes: Routes, unit: int, anchor_x: int, anchor_y: int, size: int) -> None:
    """Say that the unit's goal is one of `size` slots round an anchor, until `forget`."""
    route = routes.units[unit]
    if route.anchor_x != anchor_x or route.anchor_y != anchor_y or route.group_size != size:
        before = edit(routes, unit)
        route.anchor_x, route.anchor_y, route.group_size = anchor_x, anchor_y, size
        commit(routes, unit, before)


@kernel
def share_way(routes: Routes, unit: int, origin_x: int, origin_y: int, body: int) -> None:
    """Have the unit's next path follow the one that this body would take from origin to anchor."""
    route, before = routes.units[unit], edit(routes, unit)
    route.with_group, route.group_body = True, body
    route.origin_x, route.origin_y = origin_x, origin_y
    commit(routes, unit, before)


@kernel
def leave_group(routes: Routes, unit: int) -> None:
    """`forget` whatever was planned for a member of a group, though it never set off."""
    if routes.units[unit].with_group or routes.units[unit].group_size:
        forget(routes, unit)


@kernel
def sketched_point(routes: Routes, legs: int, distance: int) -> tuple[bool, int, int]:
    """The point this far along the last `sketch`, if it is so long."""
    points = routes.planner.points
    for leg in range(legs):
        east, north = points[leg + 1].x - points[leg].x, points[leg + 1].y - points[leg].y
        if length(east, north) > distance:
            dx, dy = step_along(east, north, length(east, north), distance)
            return True, points[leg].x + dx, points[leg].y + dy
        distance -= length(east, north)
    return False, 0, 0


@kernel
def walk_length(
    routes: Routes, terrain: Terrain, team: int, body: int, ends: tuple[int, int, int, int]
) -> int:
    """How far it is on foot from one point to another, as far as the team's budget can tell."""
    points, legs, total = routes.planner.points, sketch(routes, terrain, team, body, ends), 0
    for leg in range(legs):
        total += length(points[leg + 1].x - points[leg].x, points[leg + 1].y - points[leg].y)
    return total if legs else _UNKNOWN_DETOUR * length(ends[2] - ends[0], ends[3] - ends[1])


@kernel
def headings(
    routes: Routes, terrain: Terrain, team: int, body: int, ends: tuple[int, int, int, int]
) -> tuple[int, int]:
    """The directions in which a route sets off and arrives; failing that, the straight line's."""
    points, legs = routes.planner.points, sketch(routes, terrain, team, body, ends)
    if not legs:
        straight = angle_of(ends[2] - ends[0], ends[3] - ends[1])
        return straight, straight
    first = angle_of(points[1].x - points[0].x, points[1].y - points[0].y)
    before, last = points[legs - 1], points[legs]
    return first, angle_of(last.x - before.x, last.y - before.y)


@kernel
def pass_waypoint(routes: Routes, unit: int) -> None:
    route = routes.units[unit]
    if route.left:
        before = edit(routes, unit)
        route.leg_x, route.leg_y, route.rejoining = route.next_x, route.next_y, False
        route.next_x, route.next_y = waypoint(routes, unit, 1)
        route.left -= 1
        route.detours = max(route.detours - 1, 0)
        route.router = RouterKind.HULL
        if not route.detours:
            route.router = route.planned_by
        commit(routes, unit, before)


@kernel
def insert_waypoint(routes: Routes, unit: int, x: int, y: int) -> bool:
    """Put a detour's waypoint in front, if there is room."""
    route = routes.units[unit]
    if route.left >= WAYPOINTS_MAX:
        return False
    before = edit(routes, unit)
    push_waypoint(routes, unit, x, y)
    route.detours, route.router = min(route.detours + 1, route.left), RouterKind.HULL
    commit(routes, unit, before)
    return True


@kernel
def replan(routes: Routes, unit: int) -> None:
    """Drop the path, and keep the group and the place in the queue."""
    if routes.units[unit].left:
        before = edit(routes, unit)
        drop_path(routes.units[unit])
        commit(routes, unit, before)


@kernel
def forget(routes: Routes, unit: int) -> None:
    if unit < routes.ledger.rows:
        route, before = routes.units[unit], edit(routes, unit)
        drop_path(route)
        leave(routes, unit)
        route.group_size, route.hopeless, route.with_group = 0, False, False
        commit(routes, unit, before)


@kernel
def restamp(routes: Routes, terrain: Terrain, shape: int, cx: int, cy: int, add: bool) -> None:
    """Add or remove a footprint during a match. Paths are checked at their next `plan`."""
    stamp(terrain, shape, cx, cy, add)
    ledger, area = routes.ledger, area_of(terrain, shape, cx, cy)
    if add or terrain.shapes[shape].has_deck:
        ledger.closings += 1
        ledger.closed_x0, ledger.closed_y0, ledger.closed_x1, ledger.closed_y1 = area
    mark_stale_fields(routes, terrain, grown(terrain, area, cell_of(RADIUS_MAX * FINE) + 1))


@kernel
def rebuild_routes(routes: Routes, terrain: Terrain) -> None:
    """Work out what a restored state leaves out, once the terrain has its footprints."""
    rebuild_fields(routes, terrain)
    rebuild_queue(routes, terrain)


@kernel
def prepare_sectors(routes: Routes, terrain: Terrain, layer: int) -> None:
    """On a large weighted map, survey them all now. One tick could otherwise need thousands."""
    extent, (_, high, wide) = terrain.extent, terrain.surveyed.shape
    large = extent.width * extent.height > LARGE_MAP_CELLS
    if large and extent.weighted and not terrain.surveyed[layer, 0, 0]:
        for sector in range(high * wide):
            survey(routes.planner, terrain, layer, sector)


@kernel
def preview(
    routes: Routes,
    terrain: Terrain,
    body: int,
    x: int,
    y: int,
    goal_x: int,
    goal_y: int,
    out: Table[Waypoint],
) -> int:
    """Write the waypoints that a lone unit would walk, as many as fit. 0 means unreachable."""
    planner = routes.planner
    _, count = dry_run(routes, terrain, body, (x, y, goal_x, goal_y), len(out))
    for index in range(count):
        out[index].x, out[index].y = planner.points[index + 1].x, planner.points[index + 1].y
    return count
