"""The distinct footprints of a scenario."""

import numpy as np

from wayfield_protocol.codes import DECK, NO_WALK
from wayfield_protocol.kinds import Footprint
from wayfield_protocol.shapes import quarter_turns, shape
from wayfield_sim.geometry import FINE_CELL

Bytes = np.typing.NDArray[np.uint8]


class Shapes:
    """Numbers each footprint, in each quarter turn, as it is first asked for."""

    def __init__(self) -> None:
        self.grids: list[Bytes] = []
        self._numbers: dict[tuple[Footprint, int], int] = {}
        self.number(())

    def number(self, footprint: Footprint, facing: float | None = None) -> int:
        key = (footprint, quarter_turns(facing))
        if key not in self._numbers:
            self._numbers[key] = len(self.grids)
            self.grids.append(shape(footprint or (".",), facing).copy())
        return self._numbers[key]


def outline(grid: Bytes) -> tuple[int, int, int, int, bool]:
    """The fields of a footprint's `Outline`. One that blocks nothing is outlined whole."""
    blocked = grid & NO_WALK
    rows, columns = np.nonzero(blocked if blocked.any() else np.ones_like(grid))
    west, east = columns.min() * FINE_CELL, (columns.max() + 1) * FINE_CELL
    south, north = rows.min() * FINE_CELL, (rows.max() + 1) * FINE_CELL
    return west, south, east, north, bool((grid & DECK).any())
