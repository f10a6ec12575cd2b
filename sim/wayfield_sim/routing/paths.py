"""The waypoints that a unit owns. Writers here are called between `edit` and `commit`."""

from wayfield_protocol.codes import RouterKind
from wayfield_sim.compiler.bits import fold_words
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import replaced
from wayfield_sim.geometry import cell_of
from wayfield_sim.routing.state import WAYPOINTS_MAX, Route, Routes
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.terrain.layout import Terrain


@kernel
def waypoints_left(routes: Routes, unit: int) -> int:
    return routes.units[unit].left


@kernel
def waypoint(routes: Routes, unit: int, ahead: int) -> tuple[int, int]:
    """The present waypoint for 0, the next for 1, and so on; past the end, the last."""
    route = routes.units[unit]
    if ahead <= 0 or route.left <= 1:
        return route.next_x, route.next_y
    point = routes.waypoints[unit, max(route.left - 1 - ahead, 0)]
    return point.x, point.y


@kernel
def _store(routes: Routes, unit: int, index: int, x: int, y: int) -> None:
    point, digests = routes.waypoints[unit, index], routes.digests
    before = fold_words(point)
    point.x, point.y = x, y
    place = unit * WAYPOINTS_MAX + index
    digests.waypoints = replaced(digests.waypoints, place, before, fold_words(point))


@kernel
def push_waypoint(routes: Routes, unit: int, x: int, y: int) -> None:
    """Put a waypoint in front of a path that has room for it."""
    route = routes.units[unit]
    assert route.left < WAYPOINTS_MAX, "push_waypoint: the path has room"
    if route.left:
        _store(routes, unit, route.left - 1, route.next_x, route.next_y)
    route.next_x, route.next_y = x, y
    route.left += 1


@kernel
def drop_last_waypoint(routes: Routes, unit: int) -> None:
    """Shorten a path that has two waypoints or more."""
    route = routes.units[unit]
    assert route.left >= 2, "drop_last_waypoint: one is left"
    for index in range(route.left - 2):
        later = routes.waypoints[unit, index + 1]
        _store(routes, unit, index, later.x, later.y)
    route.left -= 1


@kernel
def drop_path(route: Route) -> None:
    route.left = route.detours = 0
    route.router = route.planned_by = RouterKind.NONE
    route.waited = route.rejoining = False


@kernel
def still_clear(routes: Routes, terrain: Terrain, unit: int, x: int, y: int) -> bool:
    """Whether the path has survived the edits since it was checked. Only near legs are tested."""
    route, ledger = routes.units[unit], routes.ledger
    reach = terrain.bodies[route.body].radius
    for ahead in range(route.left):
        to_x, to_y = waypoint(routes, unit, ahead)
        suspect = route.checked != ledger.closings - 1 or (
            cell_of(min(x, to_x) - reach) <= ledger.closed_x1
            and cell_of(max(x, to_x) + reach) >= ledger.closed_x0
            and cell_of(min(y, to_y) - reach) <= ledger.closed_y1
            and cell_of(max(y, to_y) + reach) >= ledger.closed_y0
        )
        if suspect and not line_clear(terrain, route.body, x, y, to_x, to_y):
            return False
        x, y = to_x, to_y
    return True
