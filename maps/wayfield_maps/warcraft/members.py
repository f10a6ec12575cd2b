"""Parsers for the members that hold a map's terrain and what is placed on it."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfield_maps.grids import check_size
from wayfield_maps.warcraft.cursor import Cursor
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.limits import ENTITIES_MAX, TILE
from wayfield_protocol.scenario import NO_WATER
from wayfield_protocol.shapes import UNTURNED, Grid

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
_SKIN_BYTES = (0, 4)
_REGIONS_VERSION = 5

FIRST_RETAIL_INFO = 18  # the version of war3map.w3i in Reign of Chaos
_INFO_VERSIONS = {FIRST_RETAIL_INFO, *range(23, 34)}
FULL_LIFE = 100


class Terrain(NamedTuple):
    """The tile corners, indexed [y, x], in the units of `Ground`."""

    origin: Point
    heights: NDArray[np.int16]
    water: NDArray[np.int16]


class MapObject(NamedTuple):
    id: str
    at: Point
    facing: float = UNTURNED  # degrees
    life: int = FULL_LIFE  # per cent
    owner: int = 0
    gold: int | None = None
    region: int | None = None  # where a Way Gate leads, as a number in war3map.w3r
    exit: Point | None = None  # the same, as a script gives it


def parse_pathing(data: bytes) -> Grid:
    """war3map.wpm: a byte for each cell."""
    cursor = Cursor(data, b"MP3W")
    _, width, height = cursor.read("3i")
    check_size(width, height)
    return cursor.array(np.dtype("u1"), height, width)


def parse_terrain(data: bytes) -> Terrain:
    """war3map.w3e: the origin, and the height of the ground and the water."""
    cursor = Cursor(data, b"W3E!")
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


_RecordTail = Callable[[Cursor, MapObject, tuple[int, int]], MapObject]


def _parse_objects(data: bytes, tail: _RecordTail, has_trailer: bool) -> list[MapObject]:
    """Newer editors add a skin to each record without saying so, so both readings are tried.

    The right one ends exactly. Where bytes follow the last record, it is the one that reads the
    furthest and finds nothing but ids where ids should be.
    """
    cursor = Cursor(data, b"W3do")
    major, minor, count = cursor.read("2iI")
    if (major, minor) not in _OBJECT_VERSIONS:
        raise InputError(f"version {major}/{minor} is from a beta or a newer game; not supported")
    if count > ENTITIES_MAX:
        raise InputError(f"{count:,} objects is over the limit of {ENTITIES_MAX:,}")
    first, furthest = cursor.place, 0
    readings: dict[int, list[MapObject]] = {}  # by where each ends
    for skin_bytes in _SKIN_BYTES:
        cursor.place = first
        with suppress(InputError):
            objects = [
                tail(cursor, _head(cursor, skin_bytes), (major, minor)) for _ in range(count)
            ]
            if has_trailer:  # the cliff doodads
                cursor.skip(4)
                cursor.skip_list(16)
            if cursor.place == len(data):
                return objects
            if all(each.id.isascii() and each.id.isprintable() for each in objects):
                readings[cursor.place] = objects
        furthest = max(furthest, cursor.place)
    if not readings:
        raise InputError(f"cut short or damaged near byte {furthest}")
    return readings[max(readings)]


def _head(cursor: Cursor, skin_bytes: int) -> MapObject:
    name, x, y, angle = cursor.read(f"4s4x2f4xf12x{skin_bytes}x")
    facing = math.degrees(angle) % 360 if math.isfinite(angle) else UNTURNED
    return MapObject(name.decode("latin-1"), (x, y), facing)


def _skip_item_sets(cursor: Cursor) -> None:
    for _ in range(cursor.integer()):
        cursor.skip_list(8)


def _doodad(cursor: Cursor, head: MapObject, version: tuple[int, int]) -> MapObject:
    life = cursor.read("xB")[0]
    if version[0] >= 8:
        cursor.skip(4)  # item table
        _skip_item_sets(cursor)
    cursor.skip(4)  # editor number
    return head._replace(life=life)


def _unit(cursor: Cursor, head: MapObject, version: tuple[int, int]) -> MapObject:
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
    region = cursor.read("4xi4x")[0]  # between the colour and the editor's number
    return head._replace(owner=owner, gold=gold, region=region if region >= 0 else None)


def parse_region_centres(data: bytes) -> dict[int, Point]:
    """war3map.w3r: the centre of each region, by its number."""
    cursor = Cursor(data)
    if (version := cursor.integer()) != _REGIONS_VERSION:
        raise InputError(f"version {version} is not supported, only {_REGIONS_VERSION}")
    centres = {}
    for _ in range(cursor.count()):
        west, south, east, north = cursor.read("4f")
        cursor.skip_strings(1)  # name
        number = cursor.read("i4x")[0]  # and the weather
        cursor.skip_strings(1)  # sound
        cursor.skip(4)  # colour
        centres[number] = (west + east) / 2, (south + north) / 2
    return centres


def parse_player_starts(data: bytes) -> dict[int, Point]:
    """war3map.w3i: each player's start, for a map whose units are missing."""
    cursor = Cursor(data)
    version = cursor.read("i8x")[0]
    if version not in _INFO_VERSIONS:
        raise InputError(f"version {version} is not supported, only 18 and 23 to 33")

    def since(first_version: int, size: int) -> int:
        return size if version >= first_version else 0

    cursor.skip(since(27, 16))  # game version
    # Texts, each group followed by: camera and bounds; loading screen; fog and weather; lighting.
    reign_of_chaos = ((4, 65), (3, 4), (3, 0))
    later = ((4, 65), (4, 4), (4, 20 + since(25, 4)), (1, 5))
    for strings, size in reign_of_chaos if version == FIRST_RETAIL_INFO else later:
        cursor.skip_strings(strings)
        cursor.skip(size)
    cursor.skip(since(28, 4) + since(31, 8) + since(32, 8) + since(33, 4))
    starts = {}
    for _ in range(cursor.integer()):
        player = cursor.read("i12x")[0]
        cursor.skip_strings(1)
        starts[player] = cursor.read(f"2f8x{since(31, 8)}x")
    return starts
