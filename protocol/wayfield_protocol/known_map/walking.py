"""The shortest walk between two points, over the nodes that the simulation's routers use."""

import math
import threading
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.known_map.grids import (
    Mask,
    Numbers,
    fitting,
    in_cells,
    in_world,
    nearest_open,
)
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Ground
from wayfield_protocol.shapes import Grid

STEP_COST = 70
UNREACHED = (1 << 31) - 1
_MOVES = ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 0), (0, 1), (-1, 0), (0, -1))
_COSTS = np.array([round(math.hypot(*move) * STEP_COST) for move in _MOVES], np.int32)
_FLOODS_KEPT = 16
_SAMPLES_PER_CELL = 4


class Flood:
    """The cost of eight-way walks from some open cells, worked out as far as it is asked for.

    Each round relaxes the whole frontier at once, as Bellman and Ford's algorithm does.
    """

    def __init__(self, is_open: Mask, seeds: tuple[Numbers, Numbers], costs: Numbers) -> None:
        rimmed = np.pad(is_open, 1)
        self._open, self._stride = rimmed.reshape(-1), rimmed.shape[1]
        self._steps = np.array([dy * self._stride + dx for dx, dy in _MOVES])
        self._costs = np.full(rimmed.size, UNREACHED, np.int32)
        self._frontier = self._nodes(*seeds)
        self._costs[self._frontier] = costs
        self._busy = threading.Lock()

    def _nodes(self, rows: Numbers, columns: Numbers) -> Numbers:
        return np.asarray((rows + 1) * self._stride + columns + 1)

    def _spread(self) -> None:
        near = self._frontier[:, np.newaxis] + self._steps
        allowed = self._open[near]
        allowed[:, :4] &= allowed[:, 4:] & allowed[:, [5, 6, 7, 4]]  # no corner is cut
        offers = self._costs[self._frontier, np.newaxis] + _COSTS
        better = allowed & (offers < self._costs[near])
        np.minimum.at(self._costs, near[better], offers[better])
        changed = np.sort(near[better])
        self._frontier = changed[np.diff(changed, prepend=-1) > 0]

    def everywhere(self) -> np.typing.NDArray[np.int32]:
        with self._busy:
            while len(self._frontier):
                self._spread()
        return self._costs.reshape(-1, self._stride)[1:-1, 1:-1]

    def cheapest(self, rows: Numbers, columns: Numbers, extra: Numbers) -> int | None:
        """Which of these cells has the least cost, with its `extra` added. None if none has one."""
        nodes = self._nodes(rows, columns)
        with self._busy:
            while True:
                totals = self._costs[nodes] + extra
                least = totals.min(initial=UNREACHED)
                if self._costs[self._frontier].min(initial=UNREACHED) > min(least, UNREACHED - 1):
                    return int(totals.argmin()) if least < UNREACHED else None
                self._spread()

    def corners(self, row: int, column: int) -> list[Point]:
        """The ends and turns, as (x, y), of a cheapest walk from this cell to a seed."""
        cost, is_open, stride = self._costs.item, self._open.item, self._stride
        moves = [
            (dy * stride, dx, int(each)) for (dx, dy), each in zip(_MOVES, _COSTS, strict=True)
        ]
        node, heading, turns = int((row + 1) * stride + column + 1), moves[0], list[int]()
        while True:
            for move in (heading, *moves):
                up, across, step = move
                is_back = cost(node + up + across) + step == cost(node)
                if is_back and is_open(node + up) and is_open(node + across):
                    break
            else:
                return [(each % stride - 1, each // stride - 1) for each in (*turns, node)]
            if move != heading or not turns:
                turns.append(node)
            node, heading = node + up + across, move


def _costs_from(point: Point, rows: Numbers, columns: Numbers) -> Numbers:
    return np.asarray(np.hypot(columns - point[0], rows - point[1]) * STEP_COST, np.int64)


@lru_cache(maxsize=_FLOODS_KEPT)
def _flood_from(packed: bytes, height: int, width: int, goal: Point, reach: float) -> Flood:
    """Views of the same ground share a flood, whatever their tick."""
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=height * width)
    is_open = bits.reshape(height, width).view(bool)
    seeds = nearest_open(is_open, *goal, reach)
    return Flood(is_open, seeds, _costs_from(goal, *seeds))


class Lattice:
    """The places where one kind of unit may stand.

    A body an odd number of cells wide stands on cells' centres, and any other on their corners,
    so that each finds the narrowest gap that it fits.
    """

    def __init__(self, ground: Ground, cells: Grid, kind: Kind) -> None:
        self._ground = ground
        self._offset = math.ceil(2 * kind.radius / CELL) % 2 / 2
        self._slack = kind.radius / CELL + 1.5  # how far a point by a wall may be from a node
        self.nodes = fitting(cells, kind, self._offset)
        self._packed = np.packbits(self.nodes).tobytes()

    def _index(self, point: Point) -> Point:
        x, y = in_cells(self._ground, point)
        return x - self._offset, y - self._offset

    def nodes_near(self, point: Point, depth: float) -> tuple[Numbers, Numbers]:
        """Where a walk from this point begins. It may be `depth` cells inside a footprint."""
        return nearest_open(self.nodes, *self._index(point), depth + self._slack)

    def _is_clear(self, start: Point, end: Point) -> bool:
        """A body that fits on the four nodes round a point fits on the point."""
        count = math.ceil(math.dist(start, end) * _SAMPLES_PER_CELL) + 1
        xs, ys = np.linspace(start, end, count).T
        if min(*start, *end) < 0 or xs.max() > self.nodes.shape[1] - 1:
            return False
        return ys.max() <= self.nodes.shape[0] - 1 and all(
            self.nodes[rows.astype(int), columns.astype(int)].all()
            for rows in (ys, np.ceil(ys))
            for columns in (xs, np.ceil(xs))
        )

    def path(self, start: Point, goal: Point, depths: tuple[float, float]) -> list[Point] | None:
        """The turning points of a short walk, both ends included."""
        first, last = self._index(start), self._index(goal)
        if self._is_clear(first, last):
            return [start, goal]
        flood = _flood_from(self._packed, *self.nodes.shape, last, depths[1] + self._slack)
        rows, columns = self.nodes_near(start, depths[0])
        best = flood.cheapest(rows, columns, _costs_from(first, rows, columns))
        if best is None:
            return None
        path = [first, *flood.corners(rows[best], columns[best]), last]
        path = self._pulled(self._pulled(path)[::-1])[::-1]
        turns = (in_world(self._ground, x + self._offset, y + self._offset) for x, y in path[1:-1])
        return [start, *turns, goal]

    def _pulled(self, path: list[Point]) -> list[Point]:
        """Cut each corner as far along the next leg as can be seen from the turn before it."""
        kept = path[:1]
        for seen, hidden in pairwise(path[1:]):
            if self._is_clear(kept[-1], hidden):
                continue
            while math.dist(seen, hidden) > 1:
                middle = (seen[0] + hidden[0]) / 2, (seen[1] + hidden[1]) / 2
                is_seen = self._is_clear(kept[-1], middle)
                seen, hidden = (middle, hidden) if is_seen else (seen, middle)
            kept.append(seen)
        return [*kept, path[-1]]
