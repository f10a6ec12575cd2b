"""The match's routers on a plain numpy grid."""

import math
import threading
from collections.abc import Sequence
from operator import index
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wayfield_protocol.codes import NO_WALK, MoveClass
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import FINE, MAP_CELLS_MAX, RADIUS_MAX
from wayfield_protocol.scenario import COST_MAX
from wayfield_sim.compiler.jit import entry, unchecked
from wayfield_sim.compiler.store import Derived, Store, as_array
from wayfield_sim.routing.flood import EVERYWHERE, UNREACHED, flood_map
from wayfield_sim.routing.planner import SCRATCH, UNLIMITED, Planner, make_planner
from wayfield_sim.routing.search import search
from wayfield_sim.routing.sectors import search_sectors
from wayfield_sim.terrain.components import component_of
from wayfield_sim.terrain.grid import Terrain, make_terrain, prepare
from wayfield_sim.terrain.lattice import DIAGONAL_COST, STRAIGHT_COST

_SEARCH, _SECTORS = range(2)
_METHODS = {"search": _SEARCH, "sectors": _SECTORS}
_TOO_DEAR = -1
_Method = Literal["search", "sectors"]


class _Board(Store):
    terrain: Derived[Terrain]
    planner: Derived[Planner]


@entry
def _solve(board: _Board, start: int, goal: int, method: int) -> int:
    """List a route's corners and count them. With EVERYWHERE for a start, flood the map."""
    terrain, planner = board.terrain, board.planner
    layer = prepare(terrain, 0)
    component = component_of(terrain, layer, goal)
    if not component or (start != EVERYWHERE and component_of(terrain, layer, start) != component):
        return 0
    if method == _SECTORS:
        found = search_sectors(planner, terrain, layer, start, goal, UNLIMITED)
    elif start != EVERYWHERE and not terrain.extent.weighted:
        found = search(planner, terrain, layer, start, goal, UNLIMITED)
    else:
        found = flood_map(planner, terrain, layer, start, goal)
        if start == EVERYWHERE:
            return _TOO_DEAR if planner.floods[SCRATCH].overflowed else 1
    return planner.counters.corners if found else _TOO_DEAR


class Router:
    """Shortest routes over a grid of cells, with eight moves and no cutting of corners.

    `passable` is indexed [y, x] and points are (x, y) cells. `radius` is in world units, 32 to a
    cell: a cell is legal if a disc on its centre overlaps nothing blocked or off the grid.
    `costs`, from 1 to 254, multiply the price of entering each cell. The arrays are copied.
    """

    step_cost: int = STRAIGHT_COST
    unreachable: int = UNREACHED

    def __init__(
        self, passable: ArrayLike, radius: float = 0, costs: ArrayLike | None = None
    ) -> None:
        is_open = _checked_grid(passable)
        if not 0 <= radius <= RADIUS_MAX:
            raise InputError(f"the radius must be 0 to {RADIUS_MAX} world units, not {radius!r}")
        cells = np.where(is_open, np.uint8(0), np.uint8(NO_WALK))
        weights = None if costs is None else _checked_costs(costs, is_open)
        body = MoveClass.GROUND, math.ceil(float(radius) * FINE)
        terrain = make_terrain(cells, weights, [body], [], centred=True)
        planner = make_planner(terrain, fields=0)
        self._board = _Board(terrain=terrain, planner=planner)
        self._weights = weights
        self._width: int = is_open.shape[1]
        self._height: int = is_open.shape[0]
        self._stride: int = int(terrain.extent.stride)
        self._corners: NDArray[np.int64] = as_array(planner.corners).view(np.int64).reshape(-1, 2)
        prices = as_array(planner.prices).reshape(self._height, self._stride)
        self._prices: NDArray[np.int32] = prices[:, : self._width]
        self._solve = unchecked(_solve)
        self._busy = threading.Lock()  # kernels release the GIL, and share the planner

    @overload
    def path(
        self,
        start: Sequence[int],
        goal: Sequence[int],
        method: _Method = ...,
        *,
        return_cost: Literal[False] = ...,
    ) -> NDArray[np.int64] | None: ...

    @overload
    def path(
        self,
        start: Sequence[int],
        goal: Sequence[int],
        method: _Method = ...,
        *,
        return_cost: Literal[True],
    ) -> tuple[NDArray[np.int64] | None, int]: ...

    def path(
        self,
        start: Sequence[int],
        goal: Sequence[int],
        method: _Method = "search",
        *,
        return_cost: bool = False,
    ) -> Any:
        """The turning points of a route, both ends included, or None if there is none.

        "search" gives a cheapest route, and "sectors" the cheapest within a corridor.
        `return_cost` gives a pair: the route, and its price as `field` counts it.
        """
        if method not in _METHODS:
            raise InputError(f'the method must be "search" or "sectors", not {method!r}')
        one, other = self._node(start, "start"), self._node(goal, "goal")
        with self._busy:
            count = self._solve(self._board, one, other, _METHODS[method])
            corners = self._corners[:count].copy() if count > 0 else None
        if corners is None:
            _refuse_if_too_dear(count)
        return (corners, self._cost(corners)) if return_cost else corners

    def _cost(self, corners: NDArray[np.int64] | None) -> int:
        if corners is None:
            return UNREACHED
        legs = np.diff(corners, axis=0)
        steps = np.sign(legs).repeat(abs(legs).max(axis=1), axis=0)
        prices = np.where(steps.all(axis=1), DIAGONAL_COST, STRAIGHT_COST)
        xs, ys = (corners[0] + steps.cumsum(axis=0)).T
        return int(prices.sum() if self._weights is None else prices @ self._weights[ys, xs])

    def field(self, goal: Sequence[int]) -> NDArray[np.int32]:
        """The price of a cheapest route to the goal from each cell, or `unreachable`."""
        node = self._node(goal, "goal")
        with self._busy:
            result = self._solve(self._board, EVERYWHERE, node, _SEARCH)
            _refuse_if_too_dear(result)
            return self._prices.copy() if result else np.full_like(self._prices, UNREACHED)

    def _node(self, point: Any, name: str) -> int:
        try:
            x, y = point
            x, y = index(x), index(y)
        except (TypeError, ValueError):
            raise InputError(f"the {name} must be two integers, (x, y), not {point!r}") from None
        if 0 <= x < self._width and 0 <= y < self._height:
            return y * self._stride + x
        raise InputError(f"the {name} ({x}, {y}) is off the {self._width} x {self._height} map")


def _refuse_if_too_dear(result: int) -> None:
    if result == _TOO_DEAR:
        raise InputError(f"these costs price a route at over {UNREACHED:,}; use smaller ones")


def _checked_grid(passable: ArrayLike) -> NDArray[np.bool_]:
    grid = np.asarray(passable)
    if grid.ndim != 2 or not 1 <= min(grid.shape) <= max(grid.shape) <= MAP_CELLS_MAX:
        raise InputError(f"the grid must have two sides of 1 to {MAP_CELLS_MAX}, not {grid.shape}")
    if grid.dtype.kind not in "biuf" or not ((grid == 0) | (grid == 1)).all():
        raise InputError("the grid must hold only True and False; pass weights as `costs`")
    return grid.astype(np.bool_)


def _checked_costs(costs: ArrayLike, is_open: NDArray[np.bool_]) -> NDArray[np.uint8] | None:
    """A blocked cell's cost may be anything, such as the 0 or 255 that other tools mark it by."""
    grid = np.asarray(costs)
    if grid.shape != is_open.shape:
        raise InputError(f"the costs have the shape {grid.shape}, and the grid {is_open.shape}")
    used = grid[is_open]
    if grid.dtype.kind not in "iuf" or not np.isin(used, range(1, COST_MAX + 1)).all():
        raise InputError(f"a passable cell's cost must be a whole number from 1 to {COST_MAX}")
    return np.where(is_open, grid, used.min()).astype(np.uint8) if used.size else None
