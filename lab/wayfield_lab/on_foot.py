"""How far apart two places are on foot, over a grid of cells. Other units are left aside.

Points and lengths are in world units, from the map's south-west corner.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.codes import NO_WALK
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.known_map.grids import fitting
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Ground
from wayfield_protocol.shapes import Grid
from wayfield_sim.routing.router import Router

Area = tuple[float, float, float, float]  # west, south, east, north
Node = tuple[int, int]

WINDING = 1.5  # a way this many times the straight line is longer than it looks

_SNAP = 1.5 * CELL  # a unit stands within this of a node


class Footways:
    """The nodes where one kind of unit fits, within `reach` of a centre along each axis."""

    def __init__(
        self, ground: Ground, cells: Grid, kind: Kind, centre: Point, reach: float
    ) -> None:
        across = math.ceil(2 * kind.radius / CELL)
        self._offset = across % 2 / 2  # as in a match, on cells' centres or on their corners
        self._west, self._south = (max(int(each - reach) // CELL - across, 0) for each in centre)
        east, north = (max(int(each + reach) // CELL + across + 1, 1) for each in centre)
        window = slice(self._south, north), slice(self._west, east)
        self._open = fitting(cells[window], kind, self._offset)
        costs = np.frombuffer(ground.costs, np.uint8).reshape(-1, ground.width)[window]
        weighted = ground.costs and kind.movement != "air"
        self._router = (
            Router(self._open, costs=costs if weighted else None) if self._open.any() else None
        )

    def nodes_near(self, area: Area, slack: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns of the nodes within `slack` of an area, along each axis."""
        west, south = self._unrounded((area[0] - slack, area[1] - slack))
        east, north = self._unrounded((area[2] + slack, area[3] + slack))
        left, bottom = max(math.ceil(west), 0), max(math.ceil(south), 0)
        right, top = max(math.floor(east) + 1, 0), max(math.floor(north) + 1, 0)
        rows, columns = np.nonzero(self._open[bottom:top, left:right])
        return rows + bottom, columns + left

    def node_at(self, point: Point) -> Node | None:
        rows, columns = self.nodes_near((*point, *point), _SNAP)
        if not len(rows):
            return None
        x, y = self._unrounded(point)
        nearest = np.hypot(columns - x, rows - y).argmin()
        return int(columns[nearest]), int(rows[nearest])

    def point_of(self, node: Node) -> Point:
        return (node[0] + self._west + self._offset) * CELL, (
            node[1] + self._south + self._offset
        ) * CELL

    def distances_from(self, point: Point) -> "Distances":
        node, prices = self.node_at(point), np.full(self._open.shape, np.inf)
        if node and self._router:
            try:
                field = self._router.field(node)
            except InputError:  # costs so high that no price fits
                return Distances(self, prices)
            reached = field != Router.unreachable
            prices[reached] = field[reached] * (CELL / Router.step_cost)
        return Distances(self, prices)

    def _unrounded(self, point: Point) -> Point:
        return point[0] / CELL - self._offset - self._west, point[
            1
        ] / CELL - self._offset - self._south


class Distances:
    """From one point. Dear ground counts by its cost, and what cannot be reached is infinite."""

    def __init__(self, ways: Footways, prices: NDArray[np.float64]) -> None:
        self._ways, self._prices = ways, prices

    def to_point(self, point: Point) -> float:
        node = self._ways.node_at(point)
        return float(self._prices[node[1], node[0]]) if node else math.inf

    def to_side(self, area: Area, radius: float) -> tuple[float, Point]:
        """To the nearest place from which a body touches an area, and that place."""
        rows, columns = self._ways.nodes_near(area, radius + CELL / 2)
        if not len(rows):
            return math.inf, area[:2]
        nearest = self._prices[rows, columns].argmin()
        x, y = int(columns[nearest]), int(rows[nearest])
        return float(self._prices[y, x]), self._ways.point_of((x, y))


def blocked_area(cells: Grid, x: int, y: int) -> tuple[int, int, int, int]:
    """The bounds of what a footprint blocks, or else of it all, given its south-west cell."""
    blocked = cells & NO_WALK
    rows, columns = np.nonzero(blocked if blocked.any() else np.ones_like(cells))
    if not len(rows):
        return (x * CELL, y * CELL) * 2
    west, south = x + int(columns.min()), y + int(rows.min())
    east, north = x + int(columns.max()) + 1, y + int(rows.max()) + 1
    return west * CELL, south * CELL, east * CELL, north * CELL


def gap_to(point: Point, area: Area) -> float:
    """In a straight line."""
    (x, y), (west, south, east, north) = point, area
    return math.hypot(max(west - x, x - east, 0), max(south - y, y - north, 0))
