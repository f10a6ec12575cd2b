"""Footprints: read from pathing textures, turned, and laid on a grid."""

import math
import warnings
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from wayfield_maps.files import read_bytes
from wayfield_maps.grids import Grid, from_letters
from wayfield_protocol.codes import DECK, NO_WALK
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import FOOTPRINT_CELLS, Footprint, Kinds
from wayfield_protocol.limits import CELL, FOOTPRINT_CELLS_MAX
from wayfield_protocol.scenario import Ground, Placement

UNTURNED = 270  # the facing at which a footprint lies as it is written

# Indexed by red + 2 * green + 4 * blue. A cell that stops walkers always stops building too.
_TEXTURE_LETTERS = np.array(list(".#^X-#*X"))


def read_texture(path: Path) -> Footprint:
    """A TGA pathing texture: red stops walking and swimming, green flying, and blue building."""
    data = read_bytes(path)
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(BytesIO(data), formats=["TGA"])
        small = max(image.size) <= FOOTPRINT_CELLS_MAX
        pixels = np.asarray(image.convert("RGB")) if small else None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        pixels = None
    except (OSError, ValueError):
        raise InputError("not a whole TGA image") from None
    if pixels is None:
        raise InputError(f"a footprint is at most {FOOTPRINT_CELLS_MAX} pixels a side")
    return tuple("".join(row) for row in _TEXTURE_LETTERS[(pixels > 127) @ np.array([1, 2, 4])])


@lru_cache(maxsize=1024)
def _turned(footprint: Footprint, quarters: int) -> Grid:
    # Row 0 is south, so numpy's clockwise is the world's anticlockwise.
    return np.rot90(from_letters(footprint, FOOTPRINT_CELLS), -quarters)


def shape(footprint: Footprint, facing: float | None = None) -> Grid:
    """A footprint's channels, turned to the nearest quarter."""
    quarters = 0 if facing is None else math.floor((facing - UNTURNED) / 90 + 0.5) % 4
    return _turned(footprint, quarters)


def shape_of(entity: Placement, kinds: Kinds) -> Grid | None:
    """The channels that an entity lays on the ground, or None for a unit."""
    footprint = entity.footprint or kinds[entity.kind].footprint
    return shape(footprint, entity.facing) if footprint else None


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


def occupied(ground: Ground, entities: tuple[Placement, ...], kinds: Kinds) -> Grid:
    """The ground's channels with every footprint in place and every deck open to walkers."""
    laid = np.zeros((ground.height, ground.width), np.uint8)
    for entity in entities:
        if (cells := shape_of(entity, kinds)) is not None:
            stamp(laid, cells, entity.at, ground.origin)
    under = np.where(laid & DECK, ground.grid() & ~np.uint8(NO_WALK), ground.grid())
    return (under | laid).astype(np.uint8)
