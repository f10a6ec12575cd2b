"""Footprints: read from pathing textures, and laid on the ground."""

import warnings
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from wayfield_maps.files import read_bytes
from wayfield_protocol.errors import InputError
from wayfield_protocol.kinds import Footprint, Kinds
from wayfield_protocol.limits import FOOTPRINT_CELLS_MAX
from wayfield_protocol.scenario import Ground, Placement
from wayfield_protocol.shapes import Grid, covered, shape, stamp

# Indexed by red + 2 * green + 4 * blue. A cell that stops walkers always stops building too.
_TEXTURE_LETTERS = np.array(list(".#^X-#*X"))


def read_texture(path: Path) -> Footprint:
    return parse_texture(read_bytes(path))


def parse_texture(data: bytes) -> Footprint:
    """A TGA pathing texture: red stops walking and swimming, green flying, and blue building."""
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


def occupied(ground: Ground, entities: Iterable[Placement], kinds: Kinds) -> Grid:
    """The ground's channels with every entity's footprint in place."""
    stamped = np.zeros((ground.height, ground.width), np.uint8)
    for entity in entities:
        if footprint := entity.footprint or kinds[entity.kind].footprint:
            stamp(stamped, shape(footprint, entity.facing), entity.at, ground.origin)
    return covered(ground.grid(), stamped)
