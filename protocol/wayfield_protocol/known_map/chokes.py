"""Narrow ways between open areas, by a watershed of each cell's distance from the nearest wall.

Cells are taken from the most open to the least, and each joins its neighbours' area. Where two
areas first touch is the narrowest point between them. If that is nearly as open as one of the two,
they are one area; otherwise it is a choke.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wayfield_protocol.fields import Point
from wayfield_protocol.known_map.grids import Mask, in_world
from wayfield_protocol.known_map.walking import STEP_COST, Flood
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Ground

_NARROWING = 0.7  # a choke is at most this part of the width of each area that it joins
_AREA_WIDTH_MIN = 12  # in cells; anything narrower is a nook


class Choke(NamedTuple):
    """The middle of a narrow way, and its width in world units."""

    at: Point
    width: float


def _distances_from_walls(is_open: Mask) -> np.typing.NDArray[np.float64]:
    """In cells, from centre to centre, with a rim of wall round the map."""
    rimmed = np.pad(is_open, 1)
    seeds = np.nonzero(~rimmed)
    flood = Flood(np.ones_like(rimmed), (seeds[0], seeds[1]), np.zeros(len(seeds[0]), np.int64))
    return flood.everywhere() / STEP_COST


class _Watershed:
    def __init__(self, is_open: Mask) -> None:
        distances = _distances_from_walls(is_open)
        self._stride = distances.shape[1]
        self._heights: list[float] = distances.reshape(-1).tolist()
        self._peak_of = [0] * distances.size  # leads, step by step, to the peak of a cell's area
        self.saddles: dict[int, set[int]] = {}  # with the peaks of the two areas
        by_height = np.argsort(-distances, axis=None, kind="stable")
        for cell in by_height[: np.count_nonzero(is_open)].tolist():
            self._add(cell)

    def _peak(self, cell: int) -> int:
        peak_of = self._peak_of
        while peak_of[cell] != cell:
            peak_of[cell] = peak_of[peak_of[cell]]
            cell = peak_of[cell]
        return cell

    def _add(self, cell: int) -> None:
        peak_of, heights, stride = self._peak_of, self._heights, self._stride
        beside = (cell - 1, cell + 1, cell - stride, cell + stride)
        peaks = {self._peak(each) for each in beside if peak_of[each]} or {cell}
        highest, *others = sorted(peaks, key=lambda peak: (-heights[peak], peak))
        peak_of[cell] = highest
        if others:
            peak_of[cell] = self._peak(
                max(filter(peak_of.__getitem__, beside), key=heights.__getitem__)
            )
        for other in others:
            if 2 * heights[other] < _AREA_WIDTH_MIN or heights[cell] > _NARROWING * heights[other]:
                peak_of[other] = highest
            else:
                self._add_to_border(cell, {highest, other})

    def _add_to_border(self, cell: int, peaks: set[int]) -> None:
        """A border runs from its saddle down to the walls on either side."""
        place = self.place(cell)
        for saddle, theirs in self.saddles.items():
            gap, reach = math.dist(place, self.place(saddle)), self._heights[saddle]
            if gap <= reach or (gap <= 2 * reach and peaks == set(map(self._peak, theirs))):
                return
        self.saddles[cell] = peaks

    def place(self, cell: int) -> Point:
        """In cells from the map's corner."""
        return cell % self._stride - 0.5, cell // self._stride - 0.5

    def width(self, cell: int) -> float:
        """A way of even width has two middle cells, and one of odd width has one."""
        height, stride = self._heights, self._stride
        slopes = (height[cell - step] + height[cell + step] for step in (1, stride))
        return max(min(slopes) + 1, 1)


@lru_cache(maxsize=4)
def _narrows(packed: bytes, height: int, width: int) -> list[tuple[Point, float]]:
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=height * width)
    shed = _Watershed(bits.reshape(height, width).view(bool))
    return [(shed.place(cell), shed.width(cell)) for cell in shed.saddles]


def find_chokes(ground: Ground, is_open: Mask, width_max: float) -> list[Choke]:
    """The narrowest first."""
    narrows = _narrows(np.packbits(is_open).tobytes(), *is_open.shape)
    chokes = (Choke(in_world(ground, *at), round(width) * CELL) for at, width in narrows)
    return sorted((each for each in chokes if each.width <= width_max), key=lambda c: c[::-1])
