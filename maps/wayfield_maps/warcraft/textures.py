"""Pathing textures by name. The stock ones are in the game's archives, which we do not have."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

from wayfield_maps.footprints import parse_texture
from wayfield_maps.warcraft.archive import Archive
from wayfield_protocol.kinds import Footprint
from wayfield_protocol.limits import FOOTPRINT_CELLS_MAX


class Texture(NamedTuple):
    footprint: Footprint  # empty if it stops nothing
    estimated: bool = False


def _bar(width: int, height: int, letter: str = "#") -> Footprint:
    return (letter * width,) * height


def _falling(side: int, spread: int) -> Footprint:
    """A band from north-west to south-east, which reaches `spread` cells to each side."""
    cells = range(side)
    return tuple("".join("#" if abs(x - y) <= spread else "." for x in cells) for y in cells)


def _rising(side: int, spread: int) -> Footprint:
    return _falling(side, spread)[::-1]


def _bordered(width: int, height: int, border: int) -> Footprint:
    """A solid core in a border that only stops building."""
    edge = _bar(width, border, "-")
    core = _bar(width - 2 * border, height - 2 * border)
    return (*edge, *(row.center(width, "-") for row in core), *edge)


_ESTIMATES = {
    "stonewall1path": _bar(10, 2),
    "stonewall2path": _falling(8, 2),
    "stonewall3path": _bar(2, 10),
    "stonewall4path": _rising(8, 2),
    "gate1path": _bar(20, 4),
    "gate2path": _rising(22, 3),
    "gatelarge1path": _bar(32, 4),
    "rounddoor1path": _bar(20, 4),
    "rounddoor2path": _bar(20, 4),
    "cavegate1path": _bar(8, 8),
    "cavegate2path": _bar(8, 8),
    "forcewall": _bar(10, 2),
    "forcewall45": _rising(8, 2),
    "fence45": _rising(6, 1),
}
_SIZED = re.compile(r"([1-9][0-9]?)x([1-9][0-9]?)(.*)")
_FILLS = {"default": "#", "simplesolid": "#", "unflyable": "X", "cyan": "*", "unbuildable": "-"}
_BORDERS = {"simple": 2, "goldmine": 4}
_WALKWAYS = re.compile(r"citybridge|clifframp|stoneclifframp|nagastairs|throne|treebridge")
_NO_TEXTURE = ("", "_", "-", "none")


def stock_texture(name: str) -> Texture | None:
    """By its lower-case name, without folder or ending. None if nothing is known of it."""
    if name in _NO_TEXTURE or _WALKWAYS.match(name):
        return Texture(())
    if name in _ESTIMATES:
        return Texture(_ESTIMATES[name], estimated=True)
    if not (found := _SIZED.fullmatch(name)):
        return None
    width, height, style = int(found[1]), int(found[2]), found[3]
    if max(width, height) > FOOTPRINT_CELLS_MAX:
        return None
    if style in _BORDERS and min(width, height) > 2 * _BORDERS[style]:
        return Texture(_bordered(width, height, _BORDERS[style]))
    return Texture(_bar(width, height, _FILLS.get(style, "#")), estimated=style not in _FILLS)


class Textures:
    """The textures that one map's object data names."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._known: dict[str, Texture | None] = {}

    def find(self, path: str | None, base: Texture) -> Texture:
        """The map's own file, or the stock one. The base type's stands in for one that is lost."""
        if path is None:
            return base
        if path not in self._known:
            self._known[path] = self._read(path.strip().replace("/", "\\"))
        return self._known[path] or base._replace(estimated=True)

    def _read(self, path: str) -> Texture | None:
        imported = self._archive.parsed_if_whole(path, parse_texture) if path else None
        return Texture(imported) if imported else stock_texture(PureWindowsPath(path).stem.lower())
