"""Each team's few shared fields, found by goal and layer, and built under a budget.

A field floods the terrain as it was when the field began, so an edit never restarts the job that
a queue is waiting for. Once it is stale it serves that queue alone, and each route that it gives
is checked against the live terrain.
"""

from wayfield_sim.compiler.bits import fold_words
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import replaced
from wayfield_sim.routing.flood import (
    EVERYWHERE,
    begin,
    blank,
    copy_moves,
    covers,
    spread,
    trace,
)
from wayfield_sim.routing.state import SCAN_BUDGET, Routes, RouteStatus
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.terrain.grid import Terrain, prepare
from wayfield_sim.terrain.lattice import derive_moves, place_of, whole_map

NO_FIELD = -1
_NODES_PER_WORK = 64  # the charge for blanking a field
_TRACE_WORK = 128  # for smoothing a route that a field gives


@kernel
def _commit(routes: Routes, index: int, before: int) -> None:
    after = fold_words(routes.fields[index])
    routes.digests.fields = replaced(routes.digests.fields, index, before, after)


@kernel
def _drop(routes: Routes, index: int) -> None:
    field = routes.fields[index]
    before = fold_words(field)
    field.generation = field.last_used = 0
    field.stale = False
    _commit(routes, index, before)


@kernel
def find_field(routes: Routes, terrain: Terrain, team: int, body: int, goal: int) -> int:
    """The index of the team's field for this goal and the body's layer, or NO_FIELD."""
    each, bodies = routes.settings.fields_each, terrain.bodies
    for index in range(team * each, (team + 1) * each):
        field = routes.fields[index]
        if (
            field.generation
            and field.goal == goal
            and bodies[field.body].layer == bodies[body].layer
        ):
            return index
    return NO_FIELD


@kernel
def _start(routes: Routes, terrain: Terrain, team: int, body: int, goal: int) -> int:
    """Begin a field in the team's least recently used slot."""
    settings, own, layer = routes.settings, routes.teams[team], terrain.bodies[body].layer
    index = team * settings.fields_each
    for other in range(index + 1, index + settings.fields_each):
        if routes.fields[other].last_used < routes.fields[index].last_used:
            index = other
    field = routes.fields[index]
    before = fold_words(field)
    own.generations += 1
    field.generation, field.body, field.goal, field.progress = own.generations, body, goal, 0
    field.stale = False
    _commit(routes, index, before)
    _take_snapshot(routes, terrain, index, layer)
    copy_moves(routes.planner, terrain, index + 1, layer)
    blank(routes.planner, index + 1)
    begin(routes.planner, index + 1, goal)
    own.field_spent += min(terrain.moves.shape[1] // _NODES_PER_WORK, settings.field_budget // 4)
    return index


@kernel
def _take_snapshot(routes: Routes, terrain: Terrain, index: int, layer: int) -> None:
    snapshot, live, digests = routes.snapshots[index], terrain.legal[layer], routes.digests
    height, words = live.shape
    for y in range(height):
        for word in range(words):
            if snapshot[y, word] != live[y, word]:
                place = (index * height + y) * words + word
                digests.snapshots = replaced(
                    digests.snapshots, place, snapshot[y, word], live[y, word]
                )
                snapshot[y, word] = live[y, word]


@kernel
def _corners_clear(routes: Routes, terrain: Terrain, body: int) -> bool:
    planner, layer = routes.planner, terrain.bodies[body].layer
    for index in range(planner.counters.corners):
        one, other = planner.corners[max(index - 1, 0)], planner.corners[index]
        x0, y0 = place_of(terrain, layer, one.x), place_of(terrain, layer, one.y)
        x1, y1 = place_of(terrain, layer, other.x), place_of(terrain, layer, other.y)
        if not line_clear(terrain, body, x0, y0, x1, y1):
            return False
    return True


@kernel
def _nodes_on_route(routes: Routes) -> int:
    corners, nodes = routes.planner.corners, 0
    for index in range(1, routes.planner.counters.corners):
        one, other = corners[index - 1], corners[index]
        nodes += max(abs(other.x - one.x), abs(other.y - one.y))
    return nodes


@kernel
def _advance(routes: Routes, terrain: Terrain, team: int, index: int, start: int) -> None:
    """Spend what the team has left on bringing a field as far as a node."""
    field, own = routes.fields[index], routes.teams[team]
    before = fold_words(field)
    budget = routes.settings.field_budget - own.field_spent
    work = spread(routes.planner, terrain, index + 1, start, budget)
    if work:
        own.field_spent += work
        own.job_generation = field.generation
        field.progress += work
    own.uses += 1
    field.last_used = own.uses
    _commit(routes, index, before)


@kernel
def route_by_field(
    routes: Routes, terrain: Terrain, team: int, body: int, start: int, goal: int
) -> RouteStatus:
    """List the corners from one node to another in the planner, if the field gets there in time."""
    planner = routes.planner
    while True:
        index = find_field(routes, terrain, team, body, goal)
        if index == NO_FIELD:
            if routes.teams[team].field_spent >= routes.settings.field_budget:
                return RouteStatus.PENDING
            index = _start(routes, terrain, team, body, goal)
        _advance(routes, terrain, team, index, start)
        stale = routes.fields[index].stale
        if covers(planner, index + 1, start):
            if routes.teams[team].scan_spent >= SCAN_BUDGET:
                return RouteStatus.PENDING
            trace(planner, terrain, index + 1, start)
            routes.teams[team].scan_spent += _TRACE_WORK + _nodes_on_route(routes)
            if not stale or _corners_clear(routes, terrain, body):
                return RouteStatus.READY
        elif not planner.floods[index + 1].done:
            return RouteStatus.PENDING
        elif not stale:
            return RouteStatus.UNREACHABLE
        _drop(routes, index)


@kernel
def drop_stale_fields(routes: Routes, team: int) -> None:
    """Empty the team's stale slots, but for the job that its queue is waiting for."""
    own, each = routes.teams[team], routes.settings.fields_each
    for index in range(team * each, (team + 1) * each):
        field = routes.fields[index]
        if field.stale and not (own.depth and field.generation == own.job_generation):
            _drop(routes, index)


@kernel
def mark_stale_fields(routes: Routes, terrain: Terrain, area: tuple[int, int, int, int]) -> None:
    """Find the fields whose legal nodes an edit has changed within an area."""
    for index in range(len(routes.fields)):
        field = routes.fields[index]
        if not field.generation or field.stale:
            continue
        before = fold_words(field)
        snapshot, live = routes.snapshots[index], terrain.legal[terrain.bodies[field.body].layer]
        for y in range(area[1], area[3] + 1):
            for word in range(area[0] >> 6, (area[2] >> 6) + 1):
                field.stale |= snapshot[y, word] != live[y, word]
        _commit(routes, index, before)
        drop_stale_fields(routes, index // routes.settings.fields_each)


@kernel
def rebuild_fields(routes: Routes, terrain: Terrain) -> None:
    """Flood each restored field as far as it had got."""
    planner = routes.planner
    for index in range(len(routes.fields)):
        field = routes.fields[index]
        if field.generation:
            prepare(terrain, field.body)
            snapshot = routes.snapshots[index]
            derive_moves(terrain, snapshot, planner.moves, index + 1, whole_map(terrain))
            blank(planner, index + 1)
            begin(planner, index + 1, field.goal)
            spread(planner, terrain, index + 1, EVERYWHERE, field.progress)
