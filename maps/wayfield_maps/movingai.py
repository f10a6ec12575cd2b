"""The `.map` grids of the Moving AI benchmarks."""

import re
from pathlib import Path

from wayfield_maps import grids
from wayfield_maps.files import read_text
from wayfield_maps.layout import Layout
from wayfield_protocol.errors import InputError
from wayfield_protocol.scenario import Ground
from wayfield_protocol.text import printable

LETTERS = {
    ".": grids.GROUND,
    "G": grids.GROUND,
    "S": grids.GROUND,  # swamp
    "W": grids.DEEPS,
    "T": grids.ROCK,  # trees, too small to harvest
    "@": grids.WALL,
    "O": grids.WALL,
}

_HEADER = re.compile(
    r"\s*+type\s++\S++\s++(?:(?:height\s++(?P<height>\d{1,9})|width\s++(?P<width>\d{1,9}))\s++){2}map",
    re.IGNORECASE | re.ASCII,
)
_TYPE = re.compile(r"\s*+type\s++(\S{1,32})", re.IGNORECASE)


def read_movingai(path: Path) -> Layout:
    """Any `type` may hold a letter for each cell. One that does not is refused by name."""
    text = read_text(path)
    try:
        return _from_text(text)
    except InputError as error:
        if not (found := _TYPE.match(text)) or found[1].lower() == "octile":
            raise
        raise InputError(
            f"a Moving AI map of type `{printable(found[1])}` is not supported, only `octile`"
        ) from error


def _from_text(text: str) -> Layout:
    header = _HEADER.match(text)
    if not header or None in header.groups():
        raise InputError("a Moving AI map begins with the lines `type`, `height`, `width`, `map`")
    width, height = int(header["width"]), int(header["height"])
    grids.check_size(width, height)
    rows = grids.text_rows(text[header.end() :])
    if len(rows) != height:
        raise InputError(f"the header gives a height of {height}, but {len(rows)} rows follow")
    if len(rows[0]) != width:
        raise InputError(f"the header gives a width of {width}, but row 1 has {len(rows[0])} cells")
    return Layout(Ground(width, height, grids.from_letters(rows, LETTERS).tobytes()))
