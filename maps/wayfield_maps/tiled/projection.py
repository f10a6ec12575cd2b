"""From Tiled's pixels to its tiles, and from there to the world, whose y runs the other way."""

import math
from dataclasses import dataclass

from wayfield_maps.tiled.parts import Content
from wayfield_maps.tiled.sources import MapObject
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import CELL

PIXELS_MAX = 1 << 31

_ORIENTATIONS = ("orthogonal", "isometric")


class Projection:
    """An isometric map is a square grid seen turned, so its tiles are read as any other's."""

    def __init__(self, content: Content) -> None:
        if content.orientation not in _ORIENTATIONS:
            raise InputError(
                f"a {content.orientation[:32]!r} map is not supported, only an orthogonal or "
                "an isometric one"
            )
        if not 0 < min(content.tile_size) <= max(content.tile_size) < PIXELS_MAX:
            raise InputError("the size of its tiles is out of range")
        self._isometric = content.orientation == "isometric"
        self._width, self._height = content.tile_size

    def tiles(self, offset: Point) -> Point:
        """A step on the screen, in tiles."""
        if not all(abs(each) < PIXELS_MAX for each in offset):
            raise InputError("an offset or a size is out of range")
        x, y = offset[0] / self._width, offset[1] / self._height
        return (y + x, y - x) if self._isometric else (x, y)

    def _on_screen(self, point: Point) -> Point:
        """Isometric objects are stored along the grid's axes, a tile's height to each tile."""
        if not self._isometric:
            return point
        return (point[0] - point[1]) / self._height * self._width / 2, (point[0] + point[1]) / 2

    def corners(self, placed: MapObject) -> list[Point]:
        """An object's outline in tiles. It turns about its stored position."""
        if placed.alignment is None:
            width, height = placed.size
            outline = placed.points or [(0, 0), (width, 0), (width, height), (0, height)]
            steps = [self._on_screen(point) for point in outline]
        else:
            steps = self._image_outline(placed.size, placed.alignment)
        x, y = self._on_screen(placed.at)
        x, y = x + placed.layer.offset[0], y + placed.layer.offset[1]
        cos, sin = (f(math.radians(placed.rotation)) for f in (math.cos, math.sin))
        return [self.tiles((x + a * cos - b * sin, y + a * sin + b * cos)) for a, b in steps]

    def _image_outline(self, size: Point, alignment: str) -> list[Point]:
        """A tile object's picture, or on an isometric map the tile on which it stands."""
        width, height = size[0] or self._width, size[1] or self._height
        if alignment == "unspecified":
            alignment = "bottom" if self._isometric else "bottomleft"
        left = 0 if "left" in alignment else -width if "right" in alignment else -width / 2
        top = 0 if "top" in alignment else -height if "bottom" in alignment else -height / 2
        if not self._isometric:
            return [(left + a, top + b) for a in (0, width) for b in (0, height)]
        x, y = left + width / 2, top + height - self._height / 2
        across, down = self._width / 2, self._height / 2
        return [(x - across, y), (x + across, y), (x, y - down), (x, y + down)]


@dataclass(frozen=True)
class Frame:
    """The rectangle of tiles that becomes the map."""

    left: int
    top: int
    width: int
    height: int
    cells_per_tile: int

    def world(self, tiles: Point) -> Point:
        """Rounded, so that a turn's or a division's error cannot move a point to another cell."""
        side = self.cells_per_tile * CELL
        x, y = tiles[0] - self.left, self.top + self.height - tiles[1]
        return round(x * side, 3) + 0.0, round(y * side, 3) + 0.0
