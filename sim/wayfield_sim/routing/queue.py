"""Waiting for a route: first in, first out within each team.

The queue is nothing but the `place` of each waiting unit. Units that want the same field share a
place. At the end of a tick the budgets are renewed and the queue spends them first, so a newcomer
is served at once only with what those ahead of it have left.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.choice import attempt
from wayfield_sim.routing.fields import NO_FIELD, drop_stale_fields, find_field
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.planner import NODE_BITS
from wayfield_sim.routing.state import Route, Routes, RouteStatus, Team, commit, edit, routed_body
from wayfield_sim.terrain.lattice import point_of
from wayfield_sim.terrain.layout import Terrain

_A_SEARCH = -1  # what a unit wants if not a field; nobody shares it
_UNIT_BITS = 18
_UNIT_MASK = (1 << _UNIT_BITS) - 1


@kernel
def _want(terrain: Terrain, route: Route) -> int:
    if not route.wants_field:
        return _A_SEARCH
    which = route.team * len(terrain.layers) + terrain.bodies[routed_body(route)].layer + 1
    return which << NODE_BITS | route.target


@kernel
def _name_job(terrain: Terrain, team: Team, route: Route) -> None:
    team.job_x, team.job_y = route.goal_x, route.goal_y
    x, y = point_of(terrain, terrain.bodies[routed_body(route)].layer, route.target)
    if route.wants_field and route.target % terrain.extent.stride < terrain.extent.width:
        team.job_x, team.job_y = x, y


@kernel
def has_job_begun(routes: Routes, terrain: Terrain, route: Route) -> bool:
    """Whether the field that the unit waits for is being built."""
    return (
        route.place > 0
        and route.wants_field
        and find_field(routes, terrain, route.team, routed_body(route), route.target) != NO_FIELD
    )


@kernel
def leave(routes: Routes, unit: int) -> None:
    route = routes.units[unit]
    if route.place:
        route.place = routes.wanted[unit] = 0
    route.wants_field = route.redirected = route.no_detour = False


@kernel
def _join(routes: Routes, terrain: Terrain, unit: int) -> None:
    route = routes.units[unit]
    team, wanted, want = routes.teams[route.team], routes.wanted, _want(terrain, route)
    if not route.place and want != _A_SEARCH:
        for other in range(routes.ledger.rows):
            if wanted[other] == want and other != unit:
                route.place = routes.units[other].place
                break
    if not route.place:
        if not team.depth:
            _name_job(terrain, team, route)
        team.depth += 1
        route.place = team.depth
    wanted[unit] = want


@kernel
def serve(routes: Routes, terrain: Terrain, unit: int) -> RouteStatus:
    """Attempt a unit's route, and put it in the queue or take it out accordingly."""
    status = attempt(routes, terrain, unit, has_job_begun(routes, terrain, routes.units[unit]))
    if status == RouteStatus.PENDING:
        _join(routes, terrain, unit)
    else:
        leave(routes, unit)
    return status


@kernel
def _serve_in_turn(routes: Routes, terrain: Terrain) -> None:
    """Serve those who wait while there is budget, and close up the places of the rest."""
    settings, waiting, last_place = routes.settings, 0, -1
    for unit in range(routes.ledger.rows):
        if routes.wanted[unit]:
            route = routes.units[unit]
            push(routes.line, waiting, (route.team << 32 | route.place) << _UNIT_BITS | unit)
            waiting += 1
    for size in range(waiting, 0, -1):
        key = pop(routes.line, size)
        unit, place = key & _UNIT_MASK, key >> _UNIT_BITS
        route, before = routes.units[unit], edit(routes, unit)
        team = routes.teams[route.team]
        if route.wants_field:
            affordable = team.field_spent < settings.field_budget
        else:
            affordable = team.search_spent < settings.search_budget
        if not affordable or serve(routes, terrain, unit) == RouteStatus.PENDING:
            if not team.depth:
                _name_job(terrain, team, route)
            team.depth += place != last_place
            route.place, last_place = team.depth, place
        commit(routes, unit, before)


@kernel
def run_jobs(routes: Routes, terrain: Terrain) -> None:
    """End a tick: renew every team's budgets, and spend them on its queue."""
    queued = False
    for index in range(len(routes.teams)):
        team = routes.teams[index]
        team.scan_spent = 0
        queued |= team.depth > 0
        team.search_spent = team.field_spent = team.nearby_spent = team.depth = 0
    if queued:
        _serve_in_turn(routes, terrain)
        for index in range(len(routes.teams)):
            drop_stale_fields(routes, index)


@kernel
def rebuild_queue(routes: Routes, terrain: Terrain) -> None:
    for unit in range(routes.ledger.rows):
        if routes.units[unit].place:
            routes.wanted[unit] = _want(terrain, routes.units[unit])


@kernel
def queue_status(routes: Routes, team: int, unit: int) -> tuple[int, int, int, int]:
    """The unit's place from 1 or else 0, the queue's depth, and where its first job leads."""
    own = routes.teams[team]
    return routes.units[unit].place, own.depth, own.job_x, own.job_y
