"""Parsers for the five members of a map that bear on pathing. All are little-endian."""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfield_maps.grids import check_size
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import ENTITIES_MAX, TILE
from wayfield_protocol.scenario import NO_WATER
from wayfield_protocol.shapes import Grid

_LEVEL_ZERO = 8192  # stored heights are quarters of a world unit, from here
_LAYER_ZERO = 2
_LAYER_STEP = 512
_WATER_LEVEL_BITS = 0x3FFF
_WATER_OFFSET = -358  # the usual tileset's; a map does not store it

# For each version of the terrain: the type of a corner's flags, and the flag that marks water.
_CORNER_FLAGS = {11: ("u1", 0x40), 12: ("<u2", 0x100)}
_OBJECT_VERSIONS = {(7, 9), (8, 9), (8, 11)}
_RANDOM_UNIT_BYTES = {-1: 0, 0: 4, 1: 8}
_RANDOM_UNIT_TABLE = 2


class Terrain(NamedTuple):
    """The tile corners, indexed [y, x], in the units of `Ground`."""

    origin: Point
    heights: NDArray[np.int16]
    water: NDArray[np.int16]


class MapObject(NamedTuple):
    id: str
    at: Point
    alive: bool = True
    owner: int = 0
    gold: int = 0


class _Cursor:
    """Reads forward through a member, and never past its end."""

    def __init__(self, data: bytes, magic: bytes = b"") -> None:
        if not data.startswith(magic):
            raise InputError(f"does not begin with `{magic.decode()}`")
        self.data = data
        self.place = len(magic)

    def skip(self, size: int) -> int:
        start = self.place
        if not 0 <= size <= len(self.data) - start:
            raise InputError(f"cut short or damaged at byte {start}")
        self.place += size
        return start

    def read(self, layout: str) -> tuple[Any, ...]:
        layout = f"<{layout}"
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def integer(self) -> int:
        return int(self.read("i")[0])

    def array(self, item: np.dtype[Any], rows: int, columns: int) -> NDArray[Any]:
        start = self.skip(rows * columns * item.itemsize)
        return np.frombuffer(self.data, item, rows * columns, start).reshape(rows, columns)

    def skip_list(self, item_size: int) -> None:
        self.skip(self.integer() * item_size)

    def skip_strings(self, count: int) -> None:
        for _ in range(count):
            end = self.data.find(b"\0", self.place)
            self.skip(end + 1 - self.place if end >= 0 else -1)


def parse_pathing(data: bytes) -> Grid:
    """war3map.wpm: a byte for each cell."""
    cursor = _Cursor(data, b"MP3W")
    _, width, height = cursor.read("3i")
    check_size(width, height)
    return cursor.array(np.dtype("u1"), height, width)


def parse_terrain(data: bytes) -> Terrain:
    """war3map.w3e: the origin, and the height of the ground and the water."""
    cursor = _Cursor(data, b"W3E!")
    version = cursor.read("i5x")[0]
    if version not in _CORNER_FLAGS:
        raise InputError(f"version {version} is not supported, only 11 and 12")
    cursor.skip_list(4)  # ground textures
    cursor.skip_list(4)  # cliff textures
    columns, rows, west, south = cursor.read("2i2f")
    check_size((columns - 1) * TILE, (rows - 1) * TILE)
    flag_type, water_flag = _CORNER_FLAGS[version]
    corner = [("ground", "<u2"), ("water", "<u2"), ("flags", flag_type), ("look", "u1")]
    corners = cursor.array(np.dtype([*corner, ("cliff", "u1")]), rows, columns)
    layers = (corners["cliff"] & 0x0F).astype(int) - _LAYER_ZERO
    heights = corners["ground"].astype(int) - _LEVEL_ZERO + layers * _LAYER_STEP
    levels = (corners["water"] & _WATER_LEVEL_BITS).astype(int) - _LEVEL_ZERO + _WATER_OFFSET
    water = np.where(corners["flags"] & water_flag, levels, NO_WATER)
    heights = np.minimum(heights, np.iinfo(np.int16).max)
    return Terrain((west, south), heights.astype("<i2"), water.astype("<i2"))


def parse_doodads(data: bytes) -> list[MapObject]:
    """war3map.doo: trees, blockers and scenery."""
    return _parse_objects(data, _doodad, has_trailer=True)


def parse_units(data: bytes) -> list[MapObject]:
    """war3mapUnits.doo: starts, mines, creeps and items."""
    return _parse_objects(data, _unit, has_trailer=False)


_RecordTail = Callable[[_Cursor, str, Point, tuple[int, int]], MapObject]


def _parse_objects(data: bytes, tail: _RecordTail, has_trailer: bool) -> list[MapObject]:
    """Newer editors add a skin to each record without saying so: the right reading ends exactly."""
    cursor = _Cursor(data, b"W3do")
    major, minor, count = cursor.read("2iI")
    if (major, minor) not in _OBJECT_VERSIONS:
        raise InputError(f"version {major}/{minor} is from a beta or a newer game; not supported")
    if count > ENTITIES_MAX:
        raise InputError(f"{count:,} objects is over the limit of {ENTITIES_MAX:,}")
    first, furthest = cursor.place, 0
    for skin_bytes in (0, 4):
        cursor.place = first
        objects = []
        try:
            for _ in range(count):
                name, x, y = cursor.read(f"4s4x2f20x{skin_bytes}x")
                objects.append(tail(cursor, name.decode("latin-1"), (x, y), (major, minor)))
            if has_trailer:  # the cliff doodads
                cursor.skip(4)
                cursor.skip_list(16)
            if cursor.place == len(data):
                return objects
        except InputError:
            pass
        furthest = max(furthest, cursor.place)
    raise InputError(f"cut short or damaged near byte {furthest}")


def _skip_item_sets(cursor: _Cursor) -> None:
    for _ in range(cursor.integer()):
        cursor.skip_list(8)


def _doodad(cursor: _Cursor, name: str, at: Point, version: tuple[int, int]) -> MapObject:
    life = cursor.read("xB")[0]
    if version[0] >= 8:
        cursor.skip(4)  # item table
        _skip_item_sets(cursor)
    cursor.skip(4)  # editor number
    return MapObject(name, at, alive=life > 0)


def _unit(cursor: _Cursor, name: str, at: Point, version: tuple[int, int]) -> MapObject:
    expansion = version[1] >= 11
    owner = cursor.read("xi10x4x" if expansion else "xi10x")[0]
    _skip_item_sets(cursor)
    gold = cursor.read("i8x12x" if expansion else "i8x")[0]
    cursor.skip_list(8)  # inventory
    cursor.skip_list(12)  # abilities
    if (chance := cursor.integer()) == _RANDOM_UNIT_TABLE:
        cursor.skip_list(8)
    else:
        cursor.skip(_RANDOM_UNIT_BYTES.get(chance, -1))
    cursor.skip(12)  # colour, Way Gate region, editor number
    return MapObject(name, at, owner=owner, gold=gold)


def parse_player_starts(data: bytes) -> dict[int, Point]:
    """war3map.w3i: each player's start, for a map whose units are missing."""
    cursor = _Cursor(data)
    version = cursor.read("i8x")[0]
    if not 25 <= version <= 33:
        raise InputError(f"version {version} is not supported, only 25 to 33")

    def since(first_version: int, size: int) -> int:
        return size if version >= first_version else 0

    cursor.skip(since(27, 16))  # game version
    # Texts, each group followed by: camera and bounds; loading screen; fog and weather; lighting.
    for strings, size in ((4, 65), (4, 4), (4, 24), (1, 5)):
        cursor.skip_strings(strings)
        cursor.skip(size)
    cursor.skip(since(28, 4) + since(31, 8) + since(32, 8) + since(33, 4))
    starts = {}
    for _ in range(cursor.integer()):
        player = cursor.read("i12x")[0]
        cursor.skip_strings(1)
        starts[player] = cursor.read(f"2f8x{since(31, 8)}x")
    return starts
