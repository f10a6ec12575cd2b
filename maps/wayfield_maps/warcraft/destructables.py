"""What the records of war3map.doo become: entities, blocked cells, or nothing."""

import math
import re
from collections.abc import Iterator

import msgspec
import numpy as np

from wayfield_maps.layout import warning
from wayfield_maps.warcraft.members import FULL_LIFE, MapObject
from wayfield_maps.warcraft.object_data import Definition, Definitions
from wayfield_maps.warcraft.stock import DEBRIS, FIRST_TREES, KINDS, STOCK, TREE, Destructable, Sort
from wayfield_maps.warcraft.textures import Texture, Textures
from wayfield_protocol import shapes
from wayfield_protocol.codes import NO_WALK
from wayfield_protocol.kinds import Footprint, Kind, bundled_kinds
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Ground, Placement

HP_MAX = 1_000_000

# A stock doodad's second letter is its category, and the editor numbers custom ones from D000.
_DOODAD_ID = re.compile(r"[A-Z][CEOPRSWZ]..|D[0-9]..")
_BREAKABLE_TARGETS = {"debris", "wall", "structure", "ground"}
_TEXTURE, _TARGETED_AS, _HP = "bptx", "btar", "bhps"


class Destructables:
    """A map's doodads and destructables, under its own object data."""

    def __init__(self, objects: list[MapObject], data: Definitions, textures: Textures) -> None:
        ids = {each.id for each in objects}
        self._types = {name: found for name in ids if (found := _type(name, data, textures))}
        self._kinds = bundled_kinds() | KINDS
        self._known = [each for each in objects if each.id in self._types]
        self._living = [each for each in self._known if each.life]
        others = [each.id for each in objects if each.id not in self._types]
        doodads = {name for name in ids - data.keys() if _DOODAD_ID.fullmatch(name)}
        self.unknown = [name for name in others if name not in doodads]
        self.scenery = [name for name in others if name in doodads]
        self.scenery += [each.id for each in self._known if self._is_scenery(each.id)]

    def _is_scenery(self, name: str) -> bool:
        found = self._types[name]
        stops_nothing = not found.texture.footprint and not found.texture.estimated
        may_go = found.sort in (Sort.FIXED, Sort.BREAKABLE) and name not in FIRST_TREES
        return stops_nothing and may_go

    def _is_entity(self, name: str) -> bool:
        found = self._types[name]
        blocks = found.sort is Sort.BREAKABLE and bool(found.texture.footprint)
        return blocks or found.sort is Sort.TREE or name in FIRST_TREES

    def first_entities(self) -> list[Placement]:
        return [self._entity(each) for each in self._living if each.id in FIRST_TREES]

    def later_entities(self) -> list[Placement]:
        later = [each for each in self._living if each.id not in FIRST_TREES]
        return [self._entity(each) for each in later if self._is_entity(each.id)]

    def _entity(self, placed: MapObject) -> Placement:
        found = self._types[placed.id]
        kind = self._kinds[found.kind]
        footprint = found.texture.footprint or (".",)
        hp = max((found.hp or kind.hp) * min(placed.life, FULL_LIFE) // FULL_LIFE, 1)
        own_hp = None if hp == kind.hp else hp
        return Placement(
            found.kind,
            placed.at,
            facing=facing_of(footprint, placed.facing),
            amount=own_hp if kind.resource else None,  # a tree gives a lumber for each hit point
            hp=own_hp,
            footprint=() if footprint == kind.footprint else footprint,
        )

    def kinds(self) -> dict[str, Kind]:
        used = {self._types[each.id].kind for each in self._living if self._is_entity(each.id)}
        return {name: kind for name, kind in KINDS.items() if name in used}

    def stamped(self, ground: Ground) -> Ground:
        """The ground with the footprints of all that is not an entity."""
        grid = ground.grid().copy()
        for each in self._living:
            footprint = self._types[each.id].texture.footprint
            if footprint and not self._is_entity(each.id):
                shapes.stamp(grid, shapes.shape(footprint, each.facing), each.at, ground.origin)
        return msgspec.structs.replace(ground, cells=grid.tobytes())

    def warnings(self, ground: Ground) -> Iterator[str]:
        types = self._types
        yield from warning(
            "unknown destructables are left out, though they may block or be trees", self.unknown
        )
        yield from warning(
            "footprints are estimated, so routes past them may differ from the game's",
            (each.id for each in self._living if types[each.id].texture.estimated),
        )
        yield from warning(
            "open gates are left out, posts and all",
            (e.id for e in self._known if not e.life and types[e.id].kind.startswith("wc3_gate")),
        )
        walkways = [each for each in self._living if types[each.id].sort is Sort.WALKWAY]
        yield from warning(
            "bridges, ramps and plates are ground as the path map gives it, and cannot be "
            "destroyed or raised",
            (each.id for each in walkways),
        )
        yield from warning(
            "the path map lets nobody walk on the middle of these",
            (each.id for each in walkways if _channels_under(each, ground) & NO_WALK),
        )


def facing_of(footprint: Footprint, facing: float) -> float | None:
    """The nearest quarter turn, or None if that changes nothing."""
    if np.array_equal(shapes.shape(footprint, facing), shapes.shape(footprint)):
        return None
    return float((shapes.UNTURNED + 90 * shapes.quarter_turns(facing)) % 360)


def _channels_under(placed: MapObject, ground: Ground) -> int:
    column, row = (int((a - b) // CELL) for a, b in zip(placed.at, ground.origin, strict=True))
    return int(ground.grid()[row, column])


def _type(name: str, data: Definitions, textures: Textures) -> Destructable | None:
    if name not in data:
        return STOCK.get(name)
    definition = data[name]
    base = STOCK.get(definition.base)
    if base is None and definition.text(_TEXTURE) is None:
        return None
    base = base or Destructable(Sort.FIXED, Texture(()), DEBRIS)
    sort = _sort(definition, base.sort)
    other_kind = DEBRIS if base.sort is Sort.TREE else base.kind
    hp = definition.fields.get(_HP)
    return Destructable(
        sort,
        textures.find(definition.text(_TEXTURE), base.texture),
        TREE if sort is Sort.TREE else other_kind,
        None if isinstance(hp, str | None) or math.isnan(hp) else round(min(max(hp, 1), HP_MAX)),
    )


def _sort(definition: Definition, base: Sort) -> Sort:
    targets = definition.words(_TARGETED_AS)
    if targets is None or base is Sort.WALKWAY:
        return base
    if "tree" in targets:
        return Sort.TREE
    return Sort.BREAKABLE if targets & _BREAKABLE_TARGETS else Sort.FIXED
