"""Grids as text: rows of letters that people type, and a packed form for all the rest."""

import base64
import textwrap
import zlib
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from wayfield_protocol.codes import NO_BUILD, NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import MAP_CELLS_MAX
from wayfield_protocol.shapes import Grid

GROUND = NO_SWIM
SHALLOWS = NO_BUILD
DEEPS = NO_WALK | NO_BUILD
ROCK = NO_WALK | NO_SWIM | NO_BUILD
WALL = ROCK | NO_FLY

TERRAIN_LETTERS = {".": GROUND, ",": SHALLOWS, "~": DEEPS, "#": ROCK, "X": WALL}

TerrainName = Literal["ground", "shallow", "deep", "rock", "wall"]
TERRAIN_NAMES = {"ground": GROUND, "shallow": SHALLOWS, "deep": DEEPS, "rock": ROCK, "wall": WALL}


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InputError(f"a map of {width} x {height} cells is empty")
    if max(width, height) > MAP_CELLS_MAX:
        raise InputError(
            f"{width} x {height} cells is over the limit of {MAP_CELLS_MAX} x {MAP_CELLS_MAX}"
        )


def text_rows(text: str) -> list[str]:
    """The lines that hold anything, without their indentation or trailing space."""
    return [row for line in text.splitlines() if (row := line.strip())]


def from_letters(rows: Sequence[str], letters: Mapping[str, int]) -> Grid:
    """Read rows that run from north to south."""
    width = len(rows[0]) if rows else 0
    check_size(width, len(rows))
    for number, row in enumerate(rows, 1):
        if strays := set(row) - letters.keys():
            column = min(map(row.index, strays))
            raise InputError(
                f"row {number}, column {column + 1}: {row[column]!r} is not one of "
                + " ".join(letters)
            )
        if len(row) != width:
            raise InputError(f"row {number} has {len(row)} cells, but row 1 has {width}")
    table = bytes.maketrans("".join(letters).encode(), bytes(letters.values()))
    cells = "".join(reversed(rows)).encode().translate(table)
    return np.frombuffer(cells, np.uint8).reshape(len(rows), width)


def to_letters(grid: Grid, letters: Mapping[str, int]) -> list[str] | None:
    """The inverse of `from_letters`, or None if some cell has no letter."""
    if grid.tobytes().translate(None, delete=bytes(letters.values())):
        return None
    table = bytes.maketrans(bytes(letters.values()), "".join(letters).encode())
    return [row.tobytes().translate(table).decode() for row in grid[::-1]]


def pack(data: bytes) -> list[str]:
    """Lines of base64 that hold the bytes, compressed."""
    return textwrap.wrap(base64.b64encode(zlib.compress(data, 9)).decode(), 100)


def unpack(text: str, size: int) -> bytes:
    """The inverse of `pack`, which never unpacks more than the `size` bytes expected."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    except (ValueError, zlib.error):
        raise InputError("not base64 of zlib data") from None
    if len(data) != size:
        raise InputError(f"does not hold the {size} bytes that the map's size needs")
    return data
