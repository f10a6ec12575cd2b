"""Which router serves a request."""

from wayfield_protocol.codes import RouterKind
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, cell_of, length, squared
from wayfield_sim.routing.fields import route_by_field
from wayfield_sim.routing.flood import flood_map
from wayfield_sim.routing.nearby import NEARBY_CELLS, NEARBY_NODES, search_nearby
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
    Team,
    routed_body,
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
GROUP_REACH = 32 * FINE_CELL  # a member farther than this from its group's origin goes its own way
_NEARBY_BUDGET = 32 * NEARBY_NODES  # a team's nodes a tick, for detours that skip the queue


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
    if route.with_group:
        return goal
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
    layer = terrain.bodies[routed_body(route)].layer
    router, work = _search_alone(routes, terrain, layer, start, goal, settings.search_cap)
    team.search_spent += work
    route.wants_field = router == RouterKind.NONE
    return router


@kernel
def _find_corners(
    routes: Routes, terrain: Terrain, route: Route, start: int, goal: int, keep_target: bool
) -> RouterKind:
    """Try the routers that suit the unit, in turn. NONE means that it must wait, or is hopeless."""
    anchor, body = _group_target(routes, terrain, route, goal), routed_body(route)
    if not keep_target:
        route.target = goal if anchor == NO_NODE else anchor
    route.wants_field |= routes.settings.forced == RouterKind.FIELD
    for turn in range(2):
        if route.wants_field or (anchor != NO_NODE and not turn):
            status = route_by_field(routes, terrain, route.team, body, start, route.target)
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
def _pay_for_line(team: Team, ends: tuple[int, int, int, int]) -> bool:
    """Charge for reading the cells along the straight way. False if the budget is spent."""
    if team.scan_spent >= SCAN_BUDGET:
        return False
    team.scan_spent += cell_of(length(ends[2] - ends[0], ends[3] - ends[1]))
    return True


@kernel
def _group_ends(terrain: Terrain, route: Route) -> tuple[int, int]:
    """The end nodes of the group's way, if the unit can join it at both. Else NO_NODE."""
    body, (x, y, goal_x, goal_y) = route.group_body, _ends(route)
    near = squared(route.origin_x - x, route.origin_y - y) <= GROUP_REACH * GROUP_REACH
    if not (near and route.group_size and way_in(terrain, route.body, x, y)[1] < 0):
        return NO_NODE, NO_NODE
    first, _ = way_in(terrain, body, route.origin_x, route.origin_y)
    last, _ = way_in(terrain, body, route.anchor_x, route.anchor_y)
    if first == NO_NODE or last == NO_NODE:
        return NO_NODE, NO_NODE
    layer = terrain.bodies[body].layer
    first_x, first_y = point_of(terrain, layer, first)
    last_x, last_y = point_of(terrain, layer, last)
    joins = (
        component_of(terrain, layer, first) == component_of(terrain, layer, last)
        and leg_clear(terrain, route.body, x, y, first_x, first_y)
        and leg_clear(terrain, route.body, last_x, last_y, goal_x, goal_y)
    )
    return (first, last) if joins else (NO_NODE, NO_NODE)


@kernel
def _by_detour(routes: Routes, terrain: Terrain, route: Route, start: int, goal: int) -> bool:
    """For a unit that would have to wait: one short search, on a budget of its own."""
    team, (x, y, goal_x, goal_y) = routes.teams[route.team], _ends(route)
    far = max(abs(goal_x - x), abs(goal_y - y)) > NEARBY_CELLS * FINE_CELL
    if far or route.no_detour or team.nearby_spent >= _NEARBY_BUDGET:
        return False
    layer = terrain.bodies[routed_body(route)].layer
    route.no_detour = not search_nearby(routes.planner, terrain, layer, start, goal)
    team.nearby_spent += _PLAN_WORK + routes.planner.counters.work
    return not route.no_detour


@kernel
def _take_path(
    routes: Routes, terrain: Terrain, unit: int, router: RouterKind, borrowed: bool
) -> None:
    """Make the planner's corners the unit's waypoints."""
    route, planner = routes.units[unit], routes.planner
    layer = terrain.bodies[routed_body(route)].layer
    count = smooth(planner, terrain, route.body, layer, _ends(route), borrowed, WAYPOINTS_PER_PLAN)
    for index in range(count, 0, -1):
        push_waypoint(routes, unit, planner.points[index].x, planner.points[index].y)
    routes.teams[route.team].scan_spent += planner.counters.weighed
    route.router = route.planned_by = router
    route.waited, route.with_group = route.place > 0, False


@kernel
def attempt(routes: Routes, terrain: Terrain, unit: int, keep_target: bool) -> RouteStatus:
    """Give a unit a new path from `from` to `goal`, if its team's budgets allow.

    With `keep_target` it stays with the field that it has been waiting for, wherever its goal is.
    Call between `edit` and `commit`.
    """
    route = routes.units[unit]
    drop_path(route)
    route.checked, route.leg_x, route.leg_y = routes.ledger.closings, route.from_x, route.from_y
    if terrain.extent.weighted and not _pay_for_line(routes.teams[route.team], _ends(route)):
        return RouteStatus.PENDING
    status, start, goal = _opening(terrain, route.body, _ends(route))
    if status == RouteStatus.READY:
        push_waypoint(routes, unit, route.goal_x, route.goal_y)
        route.router = route.planned_by = RouterKind.DIRECT
    if status != RouteStatus.PENDING:
        route.with_group = False
        return status
    if route.with_group:
        first, last = _group_ends(terrain, route)
        if first == NO_NODE:
            route.with_group = keep_target = False
        else:
            start, goal = first, last
    router = RouterKind.NONE
    if not route.hopeless:
        router = _find_corners(routes, terrain, route, start, goal, keep_target)
    if router == RouterKind.NONE:
        if route.hopeless:
            return RouteStatus.UNREACHABLE
        if not _by_detour(routes, terrain, route, start, goal):
            return RouteStatus.PENDING
        router = RouterKind.SEARCH
    borrowed = route.with_group or (router == RouterKind.FIELD and route.target != goal)
    _take_path(routes, terrain, unit, router, borrowed)
    return RouteStatus.READY


@kernel
def sketch(
    routes: Routes, terrain: Terrain, team: int, body: int, ends: tuple[int, int, int, int]
) -> int:
    """Leave a route in `points`, its start first, for a choice that cannot wait. Counts its legs.

    There are none if a brief search fails, or if half of the team's budget is already spent.
    """
    planner, own, layer = routes.planner, routes.teams[team], terrain.bodies[body].layer
    if not _pay_for_line(own, ends):
        return 0
    status, start, goal = _opening(terrain, body, ends)
    if status == RouteStatus.READY:
        planner.points[0].x, planner.points[0].y, planner.points[1].x, planner.points[1].y = ends
        return 1
    if status == RouteStatus.UNREACHABLE or 2 * own.search_spent >= routes.settings.search_budget:
        return 0
    cap = min(routes.settings.search_cap, _BRIEFLY)
    router, work = _search_alone(routes, terrain, layer, start, goal, cap)
    own.search_spent += work
    if router == RouterKind.NONE:
        return 0
    legs = smooth(planner, terrain, body, layer, ends, False, UNLIMITED)
    own.scan_spent += planner.counters.weighed
    return legs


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
    return router, smooth(planner, terrain, body, layer, ends, False, limit)
