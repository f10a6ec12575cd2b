"""The cells as a player knows them: their channels, where a body fits, and what is joined."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.codes import NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.entities import FACING_STEPS, Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Footprint, Kind
from wayfield_protocol.limits import CELL, FINE, FOOTPRINT_CELLS_MAX
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import Ground
from wayfield_protocol.shapes import Grid, covered, quarter_turns, shape

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_STOPPERS = {"ground": NO_WALK, "air": NO_FLY, "sea": NO_SWIM, "amphibious": NO_WALK | NO_SWIM}
_FACINGS = np.arange(FACING_STEPS) * 360 / FACING_STEPS
_QUARTERS = np.array([quarter_turns(facing) for facing in _FACINGS])
_QUARTER_FACINGS = (270, 0, 90, 180)


def in_cells(ground: Ground, point: Point) -> Point:
    """A world point, in cells from the map's south-west corner."""
    return (point[0] - ground.origin[0]) / CELL, (point[1] - ground.origin[1]) / CELL


def in_world(ground: Ground, x: float, y: float) -> Point:
    return float(x * CELL + ground.origin[0]), float(y * CELL + ground.origin[1])


def fixtures_in(scenario: AnyScenario, rows: Rows) -> Rows:
    """The rows that have a footprint."""
    stands = np.array([kind.movement is None for kind in scenario.kinds.values()])
    return rows.compress(stands.take(rows["kind"]))


def _by_shape(scenario: AnyScenario, fixtures: Rows) -> list[tuple[Grid, Rows]]:
    """The fixtures in groups, each with its footprint as it is turned."""
    groups: dict[Footprint, Mask] = defaultdict(lambda: np.zeros(len(fixtures), bool))
    usual = np.ones(len(fixtures), bool)
    for own in scenario.own_footprints():
        has_it = np.isin(fixtures["id"], own.ids)
        groups[own.footprint] |= has_it
        usual &= ~has_it
    kinds = list(scenario.kinds.values())
    for number in np.unique(fixtures["kind"]):
        groups[kinds[number].footprint] |= usual & (fixtures["kind"] == number)
    quarters = _QUARTERS[fixtures["facing"]]
    return [
        (shape(footprint, _QUARTER_FACINGS[turns]), fixtures.compress(mine & (quarters == turns)))
        for footprint, mine in groups.items()
        for turns in np.unique(quarters[mine])
    ]


def _corners(ground: Ground, cells: Grid, fixtures: Rows) -> list[Numbers]:
    """`shapes.corner_cell` for many: their columns, then their rows."""
    return [
        (fixtures[axis].astype(np.int64) - origin * FINE - (side - 1) * CELL * FINE // 2)
        // (CELL * FINE)
        for axis, origin, side in zip("xy", ground.origin, cells.shape[::-1], strict=True)
    ]


def known_cells(scenario: AnyScenario, fixtures: Rows) -> Grid:
    """The ground's channels under these fixtures' footprints."""
    ground, rim = scenario.ground, FOOTPRINT_CELLS_MAX
    stamped = np.zeros((ground.height + 2 * rim, ground.width + 2 * rim), np.uint8)
    flat, stride = stamped.reshape(-1), stamped.shape[1]
    for cells, alike in _by_shape(scenario, fixtures):
        west, south = _corners(ground, cells, alike)
        firsts = ((south + rim) * stride + west + rim)[:, np.newaxis]
        for channels in np.unique(cells[cells > 0]):
            ys, xs = np.nonzero(cells == channels)
            flat[firsts + ys * stride + xs] |= channels
    return covered(ground.grid(), stamped[rim:-rim, rim:-rim])


def depth_in_footprints(scenario: AnyScenario, fixtures: Rows, point: Point) -> float:
    """At most how many cells the point is from the edge of a footprint that covers it."""
    x, y = in_cells(scenario.ground, point)
    reach = FOOTPRINT_CELLS_MAX * CELL * FINE // 2
    gaps = np.maximum(abs(fixtures["x"] - point[0] * FINE), abs(fixtures["y"] - point[1] * FINE))
    depth = 0.0
    for cells, alike in _by_shape(scenario, fixtures.compress(gaps <= reach)):
        (west, south), (rows, columns) = _corners(scenario.ground, cells, alike), cells.shape
        if ((west <= x) & (x < west + columns) & (south <= y) & (y < south + rows)).any():
            depth = max(depth, rows / 2, columns / 2)
    return depth


def overlaps(cells: Mask, pattern: Mask) -> Mask:
    """For each south-west corner that keeps the pattern inside the grid, whether the two meet."""
    high, wide = (max(cells.shape[axis] - pattern.shape[axis] + 1, 0) for axis in (0, 1))
    sums = np.zeros((cells.shape[0], cells.shape[1] + 1), np.int16)
    np.cumsum(cells, axis=1, out=sums[:, 1:])
    met = np.zeros((high, wide), bool)
    edges = np.diff(pattern, prepend=False, append=False)
    for row, west, _, east in np.argwhere(edges).reshape(-1, 4).tolist():
        band = sums[row : row + high]
        met |= band[:, east : east + wide] != band[:, west : west + wide]
    return met


def blocked_for(cells: Grid, movement: str | None) -> Mask:
    stoppers = _STOPPERS[movement or "ground"]
    return np.asarray(cells & stoppers == stoppers)


def fitting(cells: Grid, kind: Kind, offset: float = 0.5) -> Mask:
    """Where a unit fits, standing `offset` cells north and east of each cell's corner."""
    reach = math.ceil(kind.radius / CELL)
    gaps = np.maximum(abs(np.arange(-reach, reach + 1) + 0.5 - offset) - 0.5, 0) * CELL
    disc = np.add.outer(gaps**2, gaps**2) < kind.radius**2
    return ~overlaps(np.pad(blocked_for(cells, kind.movement), reach, constant_values=True), disc)


def nearest_open(is_open: Mask, x: float, y: float, reach: float) -> tuple[Numbers, Numbers]:
    """The rows and columns of the open cells that are about as near to an index as any is."""
    west, south = max(math.ceil(x - reach), 0), max(math.ceil(y - reach), 0)
    ys, xs = np.nonzero(is_open[south : int(y + reach) + 1, west : int(x + reach) + 1])
    gaps = np.hypot(xs + west - x, ys + south - y)
    near = gaps <= min(gaps.min(initial=reach) + 0.5, reach)
    return ys[near] + south, xs[near] + west


def connected(is_open: Mask, seeds: tuple[Numbers, Numbers]) -> Mask:
    """Spread along whole runs of open cells, by rows and by columns, until nothing changes."""
    reached = np.zeros_like(is_open)
    reached[seeds] = True
    runs = _runs(is_open), _runs(is_open.T).T
    count = 0
    while count < (count := int(reached.sum())):
        for labels in runs:
            touched = np.zeros(labels[-1, -1] + 1, bool)
            touched[labels[reached]] = True
            reached = touched[labels] & is_open
    return reached


def _runs(is_open: Mask) -> Numbers:
    """A number for each run of open cells in a row."""
    breaks = ~is_open
    breaks[:, 0] = True
    return breaks.cumsum().reshape(is_open.shape)
