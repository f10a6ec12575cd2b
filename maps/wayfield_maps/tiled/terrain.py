"""A Tiled map's tile layers as cells. The highest tile decides, and no tile at all is ground."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from wayfield_maps import grids
from wayfield_maps.files import naming
from wayfield_maps.layout import listed
from wayfield_maps.tiled.parts import GID_BITS, Chunk, Content, Gids
from wayfield_maps.tiled.projection import Frame, Projection
from wayfield_maps.tiled.sources import Tilesets
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import MAP_CELLS_MAX
from wayfield_protocol.shapes import Grid
from wayfield_protocol.text import printable

TILES_MAX = 8 * MAP_CELLS_MAX**2  # over all layers
DISTINCT_TILES_MAX = 1 << 16  # in one layer or chunk

_NAMES = ", ".join(grids.TERRAIN_NAMES)
_NO_TILE, _NO_CLASS = 0xFF, 0xFE  # no terrain has these channels


class Terrain:
    """Paints the layers from the lowest up, and remembers what may not be as the author meant."""

    def __init__(self, content: Content, tilesets: Tilesets, projection: Projection) -> None:
        self._tilesets, self._projection = tilesets, projection
        self._strange: Counter[str] = Counter()  # tiles, by a class that is no terrain
        self._shaped = 0  # tiles with collision shapes and no class
        self._opened: Counter[str] = Counter()  # by layer, tiles with no class over other terrain
        self._classed = False
        cells_per_tile = _cells_per_tile(content)
        if not content.infinite:
            grids.check_size(*(side * cells_per_tile for side in content.size))
        if sum(abs(chunk.width * chunk.height) for chunk in content.chunks) > TILES_MAX:
            raise InputError(f"more than the limit of {TILES_MAX:,} tiles in all layers")
        self._layers = list(dict.fromkeys(chunk.layer for chunk in content.chunks))
        pieces = [self._piece(chunk) for chunk in content.chunks]
        box = _painted_box(pieces) if content.infinite else (0, 0, *content.size)
        self.frame = Frame(*box, cells_per_tile)
        grids.check_size(self.frame.width * cells_per_tile, self.frame.height * cells_per_tile)
        tiles = np.full((self.frame.height, self.frame.width), grids.GROUND, np.uint8)
        for chunk, piece in zip(content.chunks, pieces, strict=True):
            self._paint(tiles, *piece, chunk.layer.name)
        self.grid: Grid = tiles[::-1].repeat(cells_per_tile, 0).repeat(cells_per_tile, 1)

    def _piece(self, chunk: Chunk) -> tuple[int, int, Grid]:
        """Where a chunk lies, and each tile's channels."""
        with naming(f"layer `{printable(chunk.layer.name)}`"):
            grids.check_size(chunk.width, chunk.height)
            gids = chunk.decode(chunk.width * chunk.height) & np.uint32(GID_BITS)
            channels = self._channels(gids, chunk.layer.class_).reshape(chunk.height, chunk.width)
            east, south = self._projection.tiles(chunk.layer.offset)
        return chunk.x + round(east), chunk.y + round(south), channels

    def _channels(self, gids: Gids, layer_class: str) -> Grid:
        distinct, counts = np.unique(gids, return_counts=True)
        if len(distinct) > DISTINCT_TILES_MAX:
            raise InputError(f"more than the limit of {DISTINCT_TILES_MAX:,} different tiles")
        table = [
            self._tile_channels(gid, count, layer_class) if gid else _NO_TILE
            for gid, count in zip(distinct.tolist(), counts.tolist(), strict=True)
        ]
        return np.array(table, np.uint8)[np.searchsorted(distinct, gids)]

    def _tile_channels(self, gid: int, count: int, layer_class: str) -> int:
        found = self._tilesets.tile(gid)
        for name in (found.class_, layer_class.strip()):
            if name.lower() in grids.TERRAIN_NAMES:
                self._classed = True
                return grids.TERRAIN_NAMES[name.lower()]
        if found.class_:
            self._strange[f"`{found.class_}`"] += count
        elif found.tile.objects is not None:
            self._shaped += count
        return _NO_CLASS

    def _paint(self, tiles: Grid, x: int, y: int, piece: Grid, layer: str) -> None:
        """What hangs over the map's edge is dropped."""
        x, y = x - self.frame.left, y - self.frame.top
        under = tiles[max(y, 0) : max(y + len(piece), 0), max(x, 0) : max(x + piece.shape[1], 0)]
        piece = piece[max(-y, 0) :, max(-x, 0) :][: under.shape[0], : under.shape[1]]
        plain = piece == _NO_CLASS
        self._opened[f"in `{layer}`"] += int(np.sum(plain & (under != grids.GROUND)))
        np.copyto(under, np.where(plain, np.uint8(grids.GROUND), piece), where=piece != _NO_TILE)

    def warnings(self) -> Iterator[str]:
        if not self._classed:
            yield f"no tile has one of the classes {_NAMES}, so every tile is ground"
        if self._strange:
            yield f"tiles whose class is not one of {_NAMES} are ground: {listed(self._strange)}"
        if self._shaped:
            yield f"collision shapes are not read, so {self._shaped:,} tiles with them are ground"
        if opened := +self._opened:
            yield f"tiles with no terrain class make ground of what is under them: {listed(opened)}"
        for layer in self._layers:
            if not layer.visible:
                yield f"the hidden layer `{layer.name}` is read like any other"
            if any(step % 1 for step in self._projection.tiles(layer.offset)):
                yield f"the offset of the layer `{layer.name}` is rounded to whole tiles"


def _cells_per_tile(content: Content) -> int:
    """A property is a string unless its author chose another type."""
    value = content.properties.get("cells_per_tile", 1)
    text = str(value).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAP_CELLS_MAX):
        raise InputError(f"`cells_per_tile` must be a whole number from 1, not {text[:32]!r}")
    return int(text)


def _painted_box(pieces: list[tuple[int, int, Grid]]) -> tuple[int, int, int, int]:
    """Left, top, width and height of the smallest rectangle that holds every tile."""
    columns: list[int] = []
    rows: list[int] = []
    for x, y, piece in pieces:
        for edges, start, axis in ((columns, x, 0), (rows, y, 1)):
            painted = np.flatnonzero((piece != _NO_TILE).any(axis=axis)).tolist()
            edges += (start + each for each in painted[:1] + painted[-1:])
    if not rows:
        raise InputError("an infinite map takes its size from its tiles, and this one has none")
    return min(columns), min(rows), max(columns) - min(columns) + 1, max(rows) - min(rows) + 1
