"""A Warcraft III map as a Layout. The path map holds cliffs, water and scenery, but no trees."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from wayfield_maps.files import naming
from wayfield_maps.layout import Layout
from wayfield_maps.warcraft import members
from wayfield_maps.warcraft.archive import read_members
from wayfield_maps.warcraft.members import MapObject
from wayfield_protocol import shapes
from wayfield_protocol.codes import CHANNELS
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Footprint
from wayfield_protocol.limits import AMOUNT_MAX, ORIGIN_MAX, PLAYERS_MAX, TILE
from wayfield_protocol.scenario import NO_WATER, Ground, Placement
from wayfield_protocol.shapes import Grid

T = TypeVar("T")

PATHING = "war3map.wpm"
TERRAIN = "war3map.w3e"
DOODADS = "war3map.doo"
UNITS = "war3mapUnits.doo"
INFO = "war3map.w3i"

START = "sloc"
MINE = "ngol"


def _squares(ids: str, letter: str, side: int) -> dict[str, Footprint]:
    return dict.fromkeys(ids.split(), (letter * side,) * side)


# An empty footprint leaves the kind's own.
TREES = (
    _squares("ATtr BTtw CTtr DTsh FTtw GTsh ITtw JTct JTtw KTtw LTlt", "#", 0)
    | _squares("NTtw OTtw VTlt WTst WTtw YTct YTft YTst YTwt ZTtw", "#", 0)
    | _squares("ATtc BTtc CTtc ITtc NTtc ZTtc", "#", 2)
)
BLOCKERS = (
    _squares("YTpb YTlb DTes", "#", 2)
    | _squares("YTpc LTba LTrc LTcr LOcg", "#", 4)
    | _squares("YTfb", "X", 2)
    | _squares("YTfc", "X", 4)
    | _squares("YTab", "^", 2)
    | _squares("YTac", "^", 4)
)


def read_warcraft(path: Path) -> Layout:
    files = read_members(path, (PATHING, TERRAIN, DOODADS, UNITS, INFO))
    if TERRAIN not in files:
        raise InputError(f"not a Warcraft III map: it has no {TERRAIN}")
    if PATHING not in files:
        raise InputError(
            f"the map has no path map ({PATHING}), as in the 2002 betas; "
            "save it again in a later World Editor"
        )
    notes = [f"it has no {name}" for name in (DOODADS, UNITS) if name not in files]

    def parsed(name: str, parse: Callable[[bytes], T]) -> T:
        with naming(name):
            return parse(files[name])

    ground = _ground(parsed(PATHING, members.parse_pathing), parsed(TERRAIN, members.parse_terrain))
    doodads = parsed(DOODADS, members.parse_doodads) if DOODADS in files else []
    units = parsed(UNITS, members.parse_units) if UNITS in files else []
    unknown = {
        "doodads": _tally(doodads, {*TREES, *BLOCKERS}),
        "units": _tally(units, {START, MINE}),
    }
    if outside := sum(not ground.contains(each.at) for each in doodads + units):
        notes.append(f"{outside} objects off the map were left out")
    doodads = [each for each in doodads if each.alive and ground.contains(each.at)]
    units = [each for each in units if ground.contains(each.at)]

    starts = {each.owner: each.at for each in units if each.id == START}
    if not starts and INFO in files:
        try:
            starts = parsed(INFO, members.parse_player_starts)
            notes.append(f"its starts come from {INFO}")
        except InputError as error:
            notes.append(f"no starts were read: {error}")
    return Layout(
        _with_blockers(ground, doodads),
        (*_mines(units), *_trees(doodads)),
        _in_player_order(starts, ground),
        {sort: counts for sort, counts in unknown.items() if counts},
        tuple(notes),
    )


def _ground(cells: Grid, terrain: members.Terrain) -> Ground:
    height, width = cells.shape
    rows, columns = terrain.heights.shape
    if (width, height) != ((columns - 1) * TILE, (rows - 1) * TILE):
        raise InputError(f"{PATHING} and {TERRAIN} disagree on the map's size")
    if not all(abs(edge) <= ORIGIN_MAX for edge in terrain.origin):
        raise InputError(f"{TERRAIN}: the origin {list(terrain.origin)} is out of range")
    return Ground(
        width,
        height,
        (cells & CHANNELS).tobytes(),
        (round(terrain.origin[0]), round(terrain.origin[1])),
        heights=terrain.heights.tobytes() if terrain.heights.any() else b"",
        water=terrain.water.tobytes() if np.any(terrain.water != NO_WATER) else b"",
    )


def _with_blockers(ground: Ground, doodads: list[MapObject]) -> Ground:
    grid = ground.grid().copy()
    for each in doodads:
        if each.id in BLOCKERS:
            shapes.stamp(grid, shapes.shape(BLOCKERS[each.id]), each.at, ground.origin)
    return msgspec.structs.replace(ground, cells=grid.tobytes())


def _mines(units: list[MapObject]) -> list[Placement]:
    return [
        Placement("gold_mine", each.at, amount=min(max(each.gold, 0), AMOUNT_MAX))
        for each in units
        if each.id == MINE
    ]


def _trees(doodads: list[MapObject]) -> list[Placement]:
    return [
        Placement("tree", each.at, footprint=TREES[each.id]) for each in doodads if each.id in TREES
    ]


def _in_player_order(starts: dict[int, Point], ground: Ground) -> tuple[Point, ...]:
    """A place that several players share is one start, since only one hall fits there."""
    places = dict.fromkeys(at for _, at in sorted(starts.items()) if ground.contains(at))
    return tuple(places)[:PLAYERS_MAX]


def _tally(objects: list[MapObject], known: set[str]) -> dict[str, int]:
    return dict(sorted(Counter(each.id for each in objects if each.id not in known).items()))
