"""Which router serves a request."""

from wayfield_protocol.codes import RouterKind
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, cell_of, length, squared
from wayfield_sim.routing.fields import route_by_field
from wayfield_sim.routing.flood import flood_map
from wayfield_sim.routing.paths import drop_path, push_waypoint
from wayfield_sim.routing.planner import UNLIMITED
from wayfield_sim.routing.search import search
from wayfield_sim.routing.sectors import search_sectors
from wayfield_sim.routing.smoothing import goes_direct, smooth
from wayfield_sim.routing.state import (
    LARGE_MAP_CELLS,
    SCAN_BUDGET,
    WAYPOINTS_PER_PLAN,
    Route,
    Routes,
    RouteStatus,
)
from wayfield_sim.terrain.access import NO_NODE, way_in
from wayfield_sim.terrain.components import component_of
from wayfield_sim.terrain.fit import leg_clear, line_clear
from wayfield_sim.terrain.lattice import point_of
from wayfield_sim.terrain.layout import Terrain

GROUP_MIN = 16  # a smaller group is served sooner by a search for each member
LONG_ROUTE = 512 * FINE_CELL
_BRIEFLY = 16_384  # jump points: about what a search by sectors costs at that range
_PORTALS_SHARE = 4  # on a large map, a search over portals gets this part of the cap
_PLAN_WORK = 256  # the charge for all but the search itself, such as smoothing
_ANCHOR_SHARE = 3  # a member uses the anchor's field from this many times its slot's offset away


@kernel
def _opening(
    terrain: Terrain, body: int, ends: tuple[int, int, int, int]
) -> tuple[RouteStatus, int, int]:
    """Settle what needs no router: READY is a straight line. Else PENDING, and the end nodes."""
    x, y, goal_x, goal_y = ends
    start, goal = way_in(terrain, body, x, y)[0], way_in(terrain, body, goal_x, goal_y)[0]
    layer = terrain.bodies[body].layer
    if start == NO_NODE or goal == NO_NODE:
        same_pocket = start == goal and line_clear(terrain, body, x, y, goal_x, goal_y)
        return RouteStatus.READY if same_pocket else RouteStatus.UNREACHABLE, start, goal
    if component_of(terrain, layer, start) != component_of(terrain, layer, goal):
        return RouteStatus.UNREACHABLE, start, goal
    direct = goes_direct(terrain, body, x, y, goal_x, goal_y)
    return RouteStatus.READY if direct else RouteStatus.PENDING, start, goal


@kernel
def _search_alone(
    routes: Routes, terrain: Terrain, layer: int, start: int, goal: int, cap: int
) -> tuple[RouterKind, int]:
    """The router that found one unit's corners, or NONE, and the work that it took.

    Jump points are cheaper than portals on all but cluttered ground, so even a long route on a
    large map tries them briefly first.
    """
    planner, extent, work = routes.planner, terrain.extent, _PLAN_WORK
    if routes.settings.forced != RouterKind.SECTORS and not extent.weighted:
        (x, y), (to_x, to_y) = point_of(terrain, layer, start), point_of(terrain, layer, goal)
        long = squared(to_x - x, to_y - y) > LONG_ROUTE * LONG_ROUTE
        vast = long and extent.width * extent.height >= LARGE_MAP_CELLS
        found = search(planner, terrain, layer, start, goal, min(cap, _BRIEFLY) if vast else cap)
        work += planner.counters.work
        if found or not vast:
            return RouterKind.SEARCH if found else RouterKind.NONE, work
    large = extent.width * extent.height > LARGE_MAP_CELLS
    portals_cap = cap // _PORTALS_SHARE if large else UNLIMITED
    found = search_sectors(planner, terrain, layer, start, goal, portals_cap)
    return RouterKind.SECTORS if found else RouterKind.NONE, work + planner.counters.work


@kernel
def _ends(route: Route) -> tuple[int, int, int, int]:
    return route.from_x, route.from_y, route.goal_x, route.goal_y


@kernel
def _group_target(routes: Routes, terrain: Terrain, route: Route, goal: int) -> int:
    """The node of the group's anchor, if its field would serve this member; else NO_NODE."""
    forced = routes.settings.forced
    if forced == RouterKind.SECTORS or route.group_size < (2 if forced else GROUP_MIN):
        return NO_NODE
    offset = squared(route.goal_x - route.anchor_x, route.goal_y - route.anchor_y)
    if (
        squared(route.goal_x - route.from_x, route.goal_y - route.from_y)
        < _ANCHOR_SHARE**2 * offset
    ):
        return NO_NODE
    layer = terrain.bodies[route.body].layer
    anchor, _ = way_in(terrain, route.body, route.anchor_x, route.anchor_y)
    if anchor == NO_NODE or component_of(terrain, layer, anchor) != component_of(
        terrain, layer, goal
    ):
        return NO_NODE
    x, y = point_of(terrain, layer, anchor)
    return anchor if leg_clear(terrain, route.body, x, y, route.goal_x, route.goal_y) else NO_NODE


@kernel
def _by_search(routes: Routes, terrain: Terrain, route: Route, start: int, goal: int) -> RouterKind:
    """Search if the team has budget left. A search that fails leaves the unit wanting a field."""
    settings, team = routes.settings, routes.teams[route.team]
    if team.search_spent >= settings.search_budget:
        return RouterKind.NONE
    layer = terrain.bodies[route.body].layer
    router, work = _search_alone(routes, terrain, layer, start, goal, settings.search_cap)
    team.search_spent += work
    route.wants_field = router == RouterKind.NONE
    return router


@kernel
def _find_corners(
    routes: Routes, terrain: Terrain, route: Route, start: int, goal: int, keep_target: bool
) -> RouterKind:
    """Try the routers that suit the unit, in turn. NONE means that it must wait, or is hopeless."""
    anchor = _group_target(routes, terrain, route, goal)
    if not keep_target:
        route.target = goal if anchor == NO_NODE else anchor
    route.wants_field |= routes.settings.forced == RouterKind.FIELD
    for turn in range(2):
        if route.wants_field or (anchor != NO_NODE and not turn):
            status = route_by_field(routes, terrain, route.team, route.body, start, route.target)
            if status == RouteStatus.READY:
                return RouterKind.FIELD
            if status == RouteStatus.UNREACHABLE:
                route.hopeless = route.target == goal
                route.target = goal
        if route.wants_field:
            break
        router = RouterKind.NONE if turn else _by_search(routes, terrain, route, start, goal)
        if router != RouterKind.NONE:
            return router
    return RouterKind.NONE


@kernel
def _pay_to_weigh_line(routes: Routes, route: Route) -> bool:
    """Charge for reading the costs along the straight way. False if the budget is spent."""
    team = routes.teams[route.team]
    if team.scan_spent >= SCAN_BUDGET:
        return False
    team.scan_spent += cell_of(length(route.goal_x - route.from_x, route.goal_y - route.from_y))
    return True


@kernel
def attempt(routes: Routes, terrain: Terrain, unit: int, keep_target: bool) -> RouteStatus:
    """Give a unit a new path from `from` to `goal`, if its team's budgets allow.

    With `keep_target` it stays with the field that it has been waiting for, wherever its goal is.
    Call between `edit` and `commit`.
    """
    route, planner = routes.units[unit], routes.planner
    drop_path(route)
    route.checked = routes.ledger.closings
    if terrain.extent.weighted and not _pay_to_weigh_line(routes, route):
        return RouteStatus.PENDING
    status, start, goal = _opening(terrain, route.body, _ends(route))
    if status == RouteStatus.READY:
        push_waypoint(routes, unit, route.goal_x, route.goal_y)
        route.router = route.planned_by = RouterKind.DIRECT
    if status != RouteStatus.PENDING:
        return status
    router = RouterKind.NONE
    if not route.hopeless:
        router = _find_corners(routes, terrain, route, start, goal, keep_target)
    if router == RouterKind.NONE:
        return RouteStatus.UNREACHABLE if route.hopeless else RouteStatus.PENDING
    borrowed = router == RouterKind.FIELD and route.target != goal
    for index in range(
        smooth(planner, terrain, route.body, _ends(route), borrowed, WAYPOINTS_PER_PLAN), 0, -1
    ):
        push_waypoint(routes, unit, planner.points[index].x, planner.points[index].y)
    routes.teams[route.team].scan_spent += planner.counters.weighed
    route.router = route.planned_by = router
    route.waited = route.place > 0
    return RouteStatus.READY


@kernel
def dry_run(
    routes: Routes, terrain: Terrain, body: int, ends: tuple[int, int, int, int], limit: int
) -> tuple[RouterKind, int]:
    """The router and the waypoints, from `points[1]` on, of a lone unit with no budget to keep."""
    planner, layer = routes.planner, terrain.bodies[body].layer
    status, start, goal = _opening(terrain, body, ends)
    if status == RouteStatus.UNREACHABLE or limit <= 0:
        return RouterKind.NONE, 0
    if status == RouteStatus.READY:
        planner.points[1].x, planner.points[1].y = ends[2], ends[3]
        return RouterKind.DIRECT, 1
    if routes.settings.forced == RouterKind.FIELD:
        found = flood_map(planner, terrain, layer, start, goal)
        router = RouterKind.FIELD if found else RouterKind.NONE
    else:
        router, _ = _search_alone(routes, terrain, layer, start, goal, UNLIMITED)
    if router == RouterKind.NONE:
        return RouterKind.NONE, 0
    return router, smooth(planner, terrain, body, ends, False, limit)
