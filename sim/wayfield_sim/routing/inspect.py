"""What routing knows, as plain values for pictures and overlays. Nothing here changes state.

Positions are fine units from the map's south-west corner. Grids are indexed [y, x], and the node
of cell (x, y) stands `node_offset` east and north of that cell's south-west corner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.codes import RouterKind
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import Vector, as_array
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.routing.choice import dry_run
from wayfield_sim.routing.flood import EVERYWHERE, NO_FLOW, UNREACHED, covers, flood_map, flow
from wayfield_sim.routing.planner import PORTALS_MAX, SCRATCH, UNLIMITED
from wayfield_sim.routing.portals import survey
from wayfield_sim.routing.state import Routes
from wayfield_sim.terrain.grid import Terrain, prepare
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y
from wayfield_sim.terrain.layout import SECTOR
from wayfield_sim.terrain.queries import closest_legal, closest_reachable, connected

Position = tuple[int, int]


class QueuedRequest(NamedTuple):
    place: int
    unit: int
    goal: Position
    wants_field: bool  # otherwise a search


class DryRun(NamedTuple):
    """A route worked out in the SCRATCH slot, between the legal points nearest to those asked."""

    router: RouterKind
    points: list[Position]  # both ends included; empty if the body fits nowhere
    found: bool  # otherwise it ends as near to the goal as the body can get
    corridor: list[Position]  # the south-west corner of each sector that it was kept to


@entry
def _prepare(routes: Routes, terrain: Terrain, body: int, with_portals: bool) -> int:
    layer = prepare(terrain, body)
    for sector in range(len(routes.planner.corridor_list) if with_portals else 0):
        survey(routes.planner, terrain, layer, sector)
    return layer


@entry
def _fill_arrows(routes: Routes, terrain: Terrain, slot: int, out: Vector[np.int8]) -> None:
    for node in range(len(out)):
        covered = covers(routes.planner, slot, node)
        out[node] = flow(routes.planner, terrain, slot, node) if covered else NO_FLOW


@entry
def _flood(routes: Routes, terrain: Terrain, layer: int, goal: int) -> None:
    flood_map(routes.planner, terrain, layer, EVERYWHERE, goal)


@entry
def _dry_run(
    routes: Routes, terrain: Terrain, body: int, x: int, y: int, to_x: int, to_y: int
) -> tuple[int, int, bool]:
    stands, x, y = closest_legal(terrain, body, x, y)
    if not stands:
        return RouterKind.NONE + 0, -1, False
    found = connected(terrain, body, x, y, to_x, to_y)
    _, to_x, to_y = closest_reachable(terrain, body, x, y, to_x, to_y)
    router, count = dry_run(routes, terrain, body, (x, y, to_x, to_y), UNLIMITED)
    routes.planner.points[0].x, routes.planner.points[0].y = x, y
    return router + 0, count, found and count > 0


def _as_grid(terrain: Terrain, by_node: NDArray[np.generic]) -> NDArray[np.generic]:
    return by_node.reshape(terrain.extent.height, -1)[:, : terrain.extent.width]


def _positions(terrain: Terrain, body: int, nodes: NDArray[np.integer]) -> NDArray[np.int64]:
    y, x = np.divmod(nodes.astype(np.int64), terrain.extent.stride)
    cells: NDArray[np.int64] = np.stack([x, y], axis=-1)
    return cells * FINE_CELL + node_offset(terrain, body)


def node_offset(terrain: Terrain, body: int) -> int:
    """Half a cell for a body that routes by cell centres, and 0 for one that uses corners."""
    return int(terrain.layers[terrain.bodies[body].layer].offset)


def legal_nodes(routes: Routes, terrain: Terrain, body: int) -> NDArray[np.bool_]:
    rows = as_array(terrain.legal)[_prepare(routes, terrain, body, False)]
    return np.unpackbits(rows.view(np.uint8), 1, terrain.extent.width, "little").astype(np.bool_)


def portals(routes: Routes, terrain: Terrain, body: int) -> NDArray[np.int64]:
    """Each portal once, as the positions of the nodes on its two sides: [portal, side, axis]."""
    layer = _prepare(routes, terrain, body, True)
    ends = as_array(routes.planner.side_ends)[layer].reshape(-1, 4, 1)
    nodes = as_array(routes.planner.portals)[layer].reshape(-1, PORTALS_MAX)
    sides = (np.arange(PORTALS_MAX) >= ends).sum(axis=1)
    east_or_north = sides < 2
    near, ways = _positions(terrain, body, nodes[east_or_north]), sides[east_or_north]
    return np.stack([near, near + np.stack([STEP_X[ways], STEP_Y[ways]], -1) * FINE_CELL], axis=1)


def prices(routes: Routes, terrain: Terrain, slot: int = SCRATCH) -> NDArray[np.int32]:
    """A field's final prices, with UNREACHED where it has not spread."""
    grid = _as_grid(terrain, as_array(routes.planner.prices)[slot]).astype(np.int32)
    grid[grid >= routes.planner.floods[slot].settled] = UNREACHED
    return grid


def arrows(routes: Routes, terrain: Terrain, slot: int = SCRATCH) -> NDArray[np.int8]:
    """A field's step (dx, dy) from each node: [y, x, axis]. Zero at the goal and if unreached."""
    ways = np.empty(terrain.moves.shape[1], np.int8)
    _fill_arrows(routes, terrain, slot, ways)  # type: ignore[arg-type]
    steps = np.array([*zip(STEP_X, STEP_Y, strict=True), (0, 0)], np.int8)
    return steps[_as_grid(terrain, ways).astype(np.int8)]


def arrows_to(
    routes: Routes, terrain: Terrain, body: int, cell: tuple[int, int]
) -> NDArray[np.int8] | None:
    """The `arrows` of a whole field, built in the SCRATCH slot. None if its goal is not legal."""
    (x, y), legal = cell, legal_nodes(routes, terrain, body)
    if not (0 <= y < legal.shape[0] and 0 <= x < legal.shape[1] and legal[y, x]):
        return None
    _flood(routes, terrain, int(terrain.bodies[body].layer), y * int(terrain.extent.stride) + x)
    return arrows(routes, terrain)


def queue(routes: Routes, team: int) -> list[QueuedRequest]:
    """The team's waiting units, in the order that they will be served."""
    rows = as_array(routes.units)[: routes.ledger.rows]
    waiting = np.flatnonzero((rows["place"] > 0) & (rows["team"] == team))
    values = rows[waiting][["place", "goal_x", "goal_y", "wants_field"]].tolist()
    return sorted(
        QueuedRequest(place, unit, (x, y), wants_field)
        for unit, (place, x, y, wants_field) in zip(waiting.tolist(), values, strict=True)
    )


def waypoints(routes: Routes, unit: int) -> list[Position]:
    """What is left of a unit's path, the present waypoint first."""
    route = routes.units[unit]
    if not route.left:
        return []
    later = as_array(routes.waypoints)[unit, : route.left - 1].tolist()
    return [(int(route.next_x), int(route.next_y)), *reversed(later)]


def dry_run_of(
    routes: Routes, terrain: Terrain, body: int, start: Position, goal: Position
) -> DryRun:
    """The way that a lone unit would go. Both points must be on the map."""
    router, count, found = _dry_run(routes, terrain, body, *start, *goal)
    planner = routes.planner
    points = as_array(planner.points)[: count + 1][["x", "y"]].tolist()
    listed = planner.counters.sectors if router == RouterKind.SECTORS else 0
    rows, columns = np.divmod(as_array(planner.corridor_list)[:listed], terrain.surveyed.shape[2])
    side = SECTOR * FINE_CELL
    corridor = [(int(x) * side, int(y) * side) for x, y in zip(columns, rows, strict=True)]
    return DryRun(RouterKind(router), points, found, corridor)
