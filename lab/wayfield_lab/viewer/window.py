"""The part of a map that a query is about, and grids over it as the viewer reads them."""

from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.scenario import Ground
from wayfield_sim.terrain.layout import SECTOR

SIDE_MAX = 512  # cells; this bounds a query's work on any map


class NodeGrid(msgspec.Struct, frozen=True):
    """A byte for each node, the south row first. `at` is the first node, in world units."""

    at: tuple[float, float]
    width: int
    height: int
    nodes: bytes


class Window(NamedTuple):
    """Cells of the map. It starts on a sector's corner, and is never empty."""

    west: int
    south: int
    east: int
    north: int

    @classmethod
    def over(cls, ground: Ground, area: tuple[int, int, int, int]) -> Self:
        west, east = _span(area[0], area[2], ground.width)
        south, north = _span(area[1], area[3], ground.height)
        return cls(west, south, east, north)

    def grown(self, ground: Ground) -> "Window":
        """With a sector more on each side."""
        east, north = min(self.east + SECTOR, ground.width), min(self.north + SECTOR, ground.height)
        return Window(max(self.west - SECTOR, 0), max(self.south - SECTOR, 0), east, north)

    def of(self, grid: NDArray[Any], within: "Window | None" = None) -> NDArray[Any]:
        """Its part of a grid that covers the map, or only `within`."""
        x, y = within[:2] if within else (0, 0)
        return grid[self.south - y : self.north - y, self.west - x : self.east - x]

    def corner(self, ground: Ground) -> tuple[int, int]:
        return ground.origin[0] + self.west * CELL, ground.origin[1] + self.south * CELL

    def pack(self, ground: Ground, nodes: NDArray[Any], offset: int) -> NodeGrid:
        """`offset` is from a cell's corner to its node, in fine units."""
        x, y = self.corner(ground)
        at = x + offset / FINE, y + offset / FINE
        return NodeGrid(at, nodes.shape[1], nodes.shape[0], nodes.astype(np.uint8).tobytes())


def _span(low: int, high: int, size: int) -> tuple[int, int]:
    low = min(low, size - 1)
    high = min(max(high, low + 1), size)
    low += max(high - low - SIDE_MAX, 0) // 2
    high = min(high, low + SIDE_MAX)
    return low // SECTOR * SECTOR, min(-(-high // SECTOR) * SECTOR, size)
