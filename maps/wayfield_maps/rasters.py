"""Terrain from a PNG or a numpy array: a pixel or an item for each cell, the north row first."""

import re
import warnings
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wayfield_maps import grids
from wayfield_maps.files import naming, read_bytes
from wayfield_maps.grids import TERRAIN_NAMES, TerrainName
from wayfield_maps.layout import Layout
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.limits import MAP_CELLS_MAX
from wayfield_protocol.scenario import Ground
from wayfield_protocol.shapes import Grid

Palette = Mapping[str, TerrainName]

COLOURS: Palette = {
    "#ffffff": "ground",
    "#00ffff": "shallow",
    "#0000ff": "deep",
    "#808080": "rock",
    "#000000": "wall",
}
NUMBERS: Palette = {"0": "ground", "1": "wall"}

_COLOUR = re.compile(r"#?([0-9a-fA-F]{6})")
_NUMBER = re.compile(r"-?[0-9]{1,15}")
_HALF = 128  # a channel below this is dark, and an alpha below it transparent
_UNLISTED = 0xFF  # no terrain has these channels


def read_png(path: Path, palette: Palette | None) -> Layout:
    """A stated palette must list every colour. Without one, a stray colour is wall if dark."""
    pixels = _pixels(read_bytes(path))
    colours = pixels[..., :3].astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    clear = pixels[..., 3] < _HALF
    grid = _looked_up(colours, {_colour(key): name for key, name in (palette or COLOURS).items()})
    grid[clear] = grids.GROUND
    notes = []
    if (strays := grid == _UNLISTED).any():
        row, column = np.unravel_index(strays.argmax(), strays.shape)
        first = f"#{colours[row, column]:06x} at x {column}, y {row}"
        if palette:
            raise InputError(f"the colour {first} is not in the `palette`")
        dark = pixels[strays][:, :3].max(axis=1) < _HALF
        grid[strays] = np.where(dark, grids.WALL, grids.GROUND)
        notes.append(
            f"pixels of colours outside the palette, such as {first}, were read as wall if dark "
            f"({dark.sum():,}) and else as ground ({np.sum(~dark):,}); a scenario's `palette` "
            "can say what they are"
        )
    ground = Ground(grid.shape[1], grid.shape[0], grid[::-1].tobytes())
    return Layout(ground, notes=tuple(notes), images=(path,))


def _pixels(data: bytes) -> NDArray[np.uint8]:
    """Red, green, blue and alpha. The size is checked before any pixel is unpacked."""
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(BytesIO(data), formats=["PNG"])
        grids.check_size(*image.size)
        if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip and not scale
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.asarray(image.convert("RGBA"))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"over the limit of {MAP_CELLS_MAX} x {MAP_CELLS_MAX} pixels") from None
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError):
        raise InputError("not a whole PNG image") from None


def _colour(key: str) -> int:
    if not (found := _COLOUR.fullmatch(key)):
        raise InputError(f"`palette`: {key[:32]!r} is not a colour such as '#0000ff'")
    return int(found[1], 16)


def _number(key: str) -> int:
    if not _NUMBER.fullmatch(key):
        raise InputError(f"`palette`: {key[:32]!r} is not a whole number")
    return int(key)


def _looked_up(values: NDArray[Any], palette: Mapping[int, TerrainName]) -> Grid:
    grid = np.full(values.shape, _UNLISTED, np.uint8)
    for name, channels in TERRAIN_NAMES.items():
        grid[np.isin(values, [key for key in palette if palette[key] == name])] = channels
    return grid


def with_array_as_text(table: Mapping[str, Any]) -> Mapping[str, Any]:
    """A scenario's table, with `terrain` in letters where it or `map` was an array."""
    key = next((key for key in ("terrain", "map") if isinstance(table.get(key), np.ndarray)), None)
    if key is None:
        return table
    rest = dict(table)
    array, palette = rest.pop(key), rest.pop("palette", None)
    if "terrain" in rest:
        raise InputError("give `terrain` or `map`, not both")
    if isinstance(palette, Mapping):
        palette = {str(number): name for number, name in palette.items()}
    stated: Palette | None = checked(palette, dict[str, TerrainName] | None, "palette")
    with naming(key):
        rows = grids.to_letters(_from_array(array, stated or NUMBERS), grids.TERRAIN_LETTERS)
    return rest | {"terrain": "\n".join(rows or ())}


def _from_array(array: NDArray[Any], palette: Palette) -> Grid:
    if array.ndim != 2:
        raise InputError(f"an array needs 2 dimensions, rows and columns, not {array.ndim}")
    grids.check_size(array.shape[1], array.shape[0])
    if array.dtype.kind in "US":
        grid = np.full(array.shape, _UNLISTED, np.uint8)
        for letter, channels in grids.TERRAIN_LETTERS.items():
            grid[array == np.array(letter, array.dtype.kind)] = channels
        allowed = f"one of {' '.join(grids.TERRAIN_LETTERS)}"
    elif array.dtype.kind in "biuf":
        grid = _looked_up(array, {_number(key): name for key, name in palette.items()})
        allowed = (
            "0 or 1; a `palette` can name others" if palette is NUMBERS else "in the `palette`"
        )
    else:
        raise InputError(f"an array holds numbers, booleans or letters, not {array.dtype}")
    if (strays := grid == _UNLISTED).any():
        row, column = np.unravel_index(strays.argmax(), strays.shape)
        raise InputError(f"item [{row}, {column}] is {array[row, column].item()!r}, not {allowed}")
    return grid[::-1]
