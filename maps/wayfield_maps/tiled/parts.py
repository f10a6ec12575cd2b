"""A Tiled file's content, the same whether it was XML or JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pytiled_parser import Properties, Tileset
from pytiled_parser.tiled_object import TiledObject

from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import ENTITIES_MAX

Gids = NDArray[np.uint32]

GID_BITS = 0x0FFFFFFF  # the four bits above these flip and turn a tile
CHUNKS_MAX = 1 << 17  # eight layers of the largest map, in Tiled's chunks of 16 x 16


def check_counts(objects: int, chunks: int) -> None:
    """Call this before either is parsed, which takes far longer than counting."""
    if objects > ENTITIES_MAX:
        raise InputError(f"more than the limit of {ENTITIES_MAX:,} objects")
    if chunks > CHUNKS_MAX:
        raise InputError(f"more than the limit of {CHUNKS_MAX:,} layers and chunks")


class Layer(NamedTuple):
    """What a layer passes on to its content. Groups' offsets add up."""

    name: str = ""
    offset: Point = (0, 0)  # in pixels
    class_: str = ""
    visible: bool = True

    def child(self, name: str, offset: Point, class_: str, visible: bool) -> "Layer":
        total = self.offset[0] + offset[0], self.offset[1] + offset[1]
        return Layer(name, total, class_ or self.class_, visible and self.visible)


class Chunk(NamedTuple):
    """A rectangle of tiles: a whole layer, unless the map is infinite."""

    layer: Layer
    x: int
    y: int
    width: int
    height: int
    decode: Callable[[int], Gids]  # given the number of tiles; call it once that is in bounds


class Instance(NamedTuple):
    """An object as written. Whatever it does not give comes from its template."""

    layer: Layer
    object: TiledObject
    given: frozenset[str]  # the attributes in the file
    template: str


class TilesetLink(NamedTuple):
    first_gid: int
    source: Tileset | str  # embedded, or the name of a file


@dataclass
class Content:
    """Of a map, or of a template, which has one object and no grid."""

    orientation: str = "orthogonal"
    size: tuple[int, int] = (0, 0)  # in tiles
    tile_size: tuple[int, int] = (0, 0)  # in pixels
    infinite: bool = False
    properties: Properties = field(default_factory=dict)
    tilesets: list[TilesetLink] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)  # the lowest layer first
    instances: list[Instance] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
