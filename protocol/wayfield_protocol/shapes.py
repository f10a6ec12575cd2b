"""Which cells a footprint covers, once it is turned and centred on a point."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.codes import DECK, NO_WALK
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import FOOTPRINT_CELLS, Footprint
from wayfield_protocol.limits import CELL

Grid = NDArray[np.uint8]
"""A byte for each cell, indexed [y, x] with the south row first."""

UNTURNED = 270  # the facing at which a footprint lies as it is written


@lru_cache(maxsize=1024)
def _turned(footprint: Footprint, quarters: int) -> Grid:
    cells = np.array([[FOOTPRINT_CELLS[c] for c in row] for row in reversed(footprint)], np.uint8)
    cells.flags.writeable = False
    return np.rot90(cells, -quarters)  # row 0 is south, so numpy's clockwise is our anticlockwise


def quarter_turns(facing: float | None) -> int:
    return 0 if facing is None else math.floor((facing - UNTURNED) / 90 + 0.5) % 4


def shape(footprint: Footprint, facing: float | None = None) -> Grid:
    """A footprint's channels, turned to the nearest quarter."""
    return _turned(footprint, quarter_turns(facing))


def corner_cell(cells: Grid, at: Point, origin: Point) -> tuple[int, int]:
    """The column and row of the south-west cell of a shape that is centred on `at`."""
    rows, columns = cells.shape
    return (
        math.floor((at[0] - origin[0]) / CELL - columns / 2 + 0.5),
        math.floor((at[1] - origin[1]) / CELL - rows / 2 + 0.5),
    )


def stamp(grid: Grid, cells: Grid, at: Point, origin: Point) -> None:
    """Add a shape's channels to the grid. What hangs over the edge is dropped."""
    x, y = corner_cell(cells, at, origin)
    under = grid[max(y, 0) : max(y + cells.shape[0], 0), max(x, 0) : max(x + cells.shape[1], 0)]
    under |= cells[max(-y, 0) :, max(-x, 0) :][: under.shape[0], : under.shape[1]]


def covered(terrain: Grid, stamped: Grid) -> Grid:
    """The terrain's channels under stamped footprints, with every deck open to walkers."""
    under = np.where(stamped & DECK, terrain & ~np.uint8(NO_WALK), terrain)
    return (under | stamped).astype(np.uint8)
