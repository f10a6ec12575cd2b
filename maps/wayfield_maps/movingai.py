"""The `.map` grids of the Moving AI benchmarks."""

import re
from pathlib import Path

from wayfield_maps import grids
from wayfield_maps.files import read_text
from wayfield_maps.layout import Layout
from wayfield_protocol.errors import InputError
from wayfield_protocol.scenario import Ground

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


def read_movingai(path: Path) -> Layout:
    text = read_text(path)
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
