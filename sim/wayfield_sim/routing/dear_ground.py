"""Getting a walker back to its path when others have jostled it onto dearer ground."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, clamp, length, step_along
from wayfield_sim.routing.paths import push_waypoint
from wayfield_sim.routing.smoothing import leg_cost
from wayfield_sim.routing.state import WAYPOINTS_MAX, Route, Routes, commit, edit
from wayfield_sim.terrain.fit import leg_clear
from wayfield_sim.terrain.lattice import nearest_indices
from wayfield_sim.terrain.layout import Terrain

_AHEAD = FINE_CELL  # it makes for a point this much farther on, so as not to turn square


@kernel
def _cost_at(terrain: Terrain, body: int, x: int, y: int) -> int:
    column, row = nearest_indices(terrain, terrain.bodies[body].layer, x, y)
    return terrain.costs[row * terrain.extent.stride + column]


@kernel
def _on_leg(route: Route, x: int, y: int, ahead: int) -> tuple[int, int]:
    """The point of the planned leg that is this far ahead of the one beside (x, y)."""
    east, north = route.next_x - route.leg_x, route.next_y - route.leg_y
    span = max(length(east, north), 1)
    done = ((x - route.leg_x) * east + (y - route.leg_y) * north) // span
    dx, dy = step_along(east, north, span, clamp(done + ahead, 0, span))
    return route.leg_x + dx, route.leg_y + dy


@kernel
def _is_cheaper_by(terrain: Terrain, route: Route, x: int, y: int, by_x: int, by_y: int) -> bool:
    """Whether a way to the present waypoint by this point is clear, and beats the straight one."""
    body, to_x, to_y = route.body, route.next_x, route.next_y
    back = leg_cost(terrain, body, x, y, by_x - x, by_y - y)
    onward = leg_cost(terrain, body, by_x, by_y, to_x - by_x, to_y - by_y)
    return (
        back + onward < leg_cost(terrain, body, x, y, to_x - x, to_y - y)
        and leg_clear(terrain, body, x, y, by_x, by_y)
        and leg_clear(terrain, body, by_x, by_y, to_x, to_y)
    )


@kernel
def leave_dear_ground(routes: Routes, terrain: Terrain, unit: int, x: int, y: int) -> None:
    """If the ground here is dearer than on the path beside it, put a way back in front."""
    route = routes.units[unit]
    if not 0 < route.left < WAYPOINTS_MAX or route.detours or route.rejoining:
        return
    here = _cost_at(terrain, route.body, x, y)
    if here == terrain.extent.cheapest:
        return
    beside_x, beside_y = _on_leg(route, x, y, 0)
    if here <= _cost_at(terrain, route.body, beside_x, beside_y):
        return
    by_x, by_y = _on_leg(route, x, y, _AHEAD)
    if _is_cheaper_by(terrain, route, x, y, by_x, by_y):
        before = edit(routes, unit)
        push_waypoint(routes, unit, by_x, by_y)
        route.rejoining = True
        commit(routes, unit, before)
