"""A Warcraft III map as a Layout. The path map holds cliffs, water and scenery, but no trees."""

from pathlib import Path

import numpy as np

from wayfield_maps.files import naming
from wayfield_maps.layout import Layout, tally, warning
from wayfield_maps.warcraft import members
from wayfield_maps.warcraft.archive import Archive, read_members
from wayfield_maps.warcraft.destructables import Destructables
from wayfield_maps.warcraft.members import MapObject
from wayfield_maps.warcraft.object_data import Definitions, parse_definitions
from wayfield_maps.warcraft.script import Script
from wayfield_maps.warcraft.textures import Textures
from wayfield_maps.warcraft.units import (
    INFO,
    WAY_GATE,
    Units,
    read_script,
    read_starts,
    read_unit_list,
)
from wayfield_protocol.codes import CHANNELS
from wayfield_protocol.errors import InputError
from wayfield_protocol.kinds import bundled_kinds
from wayfield_protocol.limits import ORIGIN_MAX, TILE
from wayfield_protocol.scenario import NO_WATER, Ground
from wayfield_protocol.shapes import Grid

PATHING = "war3map.wpm"
TERRAIN = "war3map.w3e"
DOODADS = "war3map.doo"
_BETA_PATHING = "war3mapPath.tga"


def read_warcraft(path: Path) -> Layout:
    """Entity ids run through the listed stock mines, `FIRST_TREES`, and then all the rest."""
    archive = Archive(path)
    ground = _read_ground(archive)
    textures, script = Textures(archive), read_script(archive)
    doodads = archive.parsed(DOODADS, members.parse_doodads)
    if doodads is None:
        archive.warnings.append(f"it has no {DOODADS}")
        doodads = []
    listed = read_unit_list(archive, script)
    starts = read_starts(archive, listed, script, ground)

    units = Units(listed, script, _definitions(archive, "w3u"), textures)
    on_map = [each for each in doodads if ground.contains(each.at)]
    fixtures = Destructables(on_map, _definitions(archive, "w3b"), textures)
    mines, later_units = units.entities(archive, ground)
    has_gates = any(each.kind == WAY_GATE for each in later_units)
    if outside := sum(not ground.contains(each.at) for each in doodads + units.objects):
        archive.warnings.append(f"{outside} objects off the map were left out")
    left_out = {"doodads": fixtures.scenery + fixtures.unknown, "units": units.left_out()}
    return Layout(
        fixtures.stamped(ground),
        (*mines, *fixtures.first_entities(), *later_units, *fixtures.later_entities()),
        starts,
        kinds=({WAY_GATE: bundled_kinds()[WAY_GATE]} if has_gates else {}) | fixtures.kinds(),
        scenery=tally(fixtures.scenery),
        unknown_ids={sort: tally(ids) for sort, ids in left_out.items() if ids},
        notes=(
            *archive.warnings,
            *fixtures.warnings(ground),
            *_only_scripted(script, doodads),
            *units.warnings(mines + later_units),
        ),
    )


def _definitions(archive: Archive, ending: str) -> Definitions:
    """Newer editors keep some of each type's fields in a second member."""
    definitions = archive.parsed_if_whole(f"war3map.{ending}", parse_definitions) or {}
    skins = archive.parsed_if_whole(f"war3mapSkin.{ending}", parse_definitions) or {}
    for name, skin in skins.items():
        definitions.setdefault(name, skin).fields.update(skin.fields)
    return definitions


def _only_scripted(script: Script | None, doodads: list[MapObject]) -> list[str]:
    """The editor's script also creates each listed destructable that a trigger names."""
    if not script:
        return []
    listed = {(each.id, *np.rint(each.at)) for each in doodads} if script.destructables else set()
    unlisted = [e.id for e in script.destructables if (e.id, *np.rint(e.at)) not in listed]
    return warning(
        "destructables that only its script creates are left out",
        unlisted + script.computed_destructables,
    )


def _read_ground(archive: Archive) -> Ground:
    present = read_members(archive.path, (TERRAIN, PATHING))
    if TERRAIN not in present:
        raise InputError(f"not a Warcraft III map: it has no {TERRAIN}")
    if PATHING not in present:
        raise InputError(f"the map has no path map ({PATHING}){_why_no_pathing(archive)}")
    with naming(PATHING):
        cells = members.parse_pathing(present[PATHING])
    with naming(TERRAIN):
        terrain = members.parse_terrain(present[TERRAIN])
    return _ground(cells, terrain)


def _why_no_pathing(archive: Archive) -> str:
    clues = read_members(archive.path, (_BETA_PATHING, INFO))
    version = int.from_bytes(clues.get(INFO, b"")[:4], "little")
    if _BETA_PATHING in clues or 0 < version < members.FIRST_RETAIL_INFO:
        return ", as in the 2002 betas; save it again in a later World Editor"
    if archive.path.is_dir():
        return "; unpack that file too, or name the archive itself"
    return "; save it again in the World Editor"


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
