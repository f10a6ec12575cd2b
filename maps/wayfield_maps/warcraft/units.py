"""A map's mines, Way Gates and starts: from the editor's unit list, or else from its script."""

from collections.abc import Iterator
from functools import partial

from wayfield_maps.layout import warning
from wayfield_maps.warcraft import members
from wayfield_maps.warcraft.archive import Archive
from wayfield_maps.warcraft.destructables import facing_of
from wayfield_maps.warcraft.members import MapObject
from wayfield_maps.warcraft.object_data import Definition, Definitions
from wayfield_maps.warcraft.script import Script, parse_script
from wayfield_maps.warcraft.textures import Texture, Textures
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import bundled_kinds
from wayfield_protocol.limits import AMOUNT_MAX, PLAYERS_MAX
from wayfield_protocol.scenario import Ground, Placement

UNITS = "war3mapUnits.doo"
INFO = "war3map.w3i"
REGIONS = "war3map.w3r"
SCRIPTS = ("war3map.j", "scripts\\war3map.j", "war3map.lua", "scripts\\war3map.lua")

START = "sloc"
MINE = "ngol"
GOLD_MINE, WAY_GATE = "gold_mine", "way_gate"

_STOCK_KINDS = {MINE: GOLD_MINE, "egol": GOLD_MINE, "ugol": GOLD_MINE, "nwgt": WAY_GATE}
_ABILITY_KINDS = {"Agld": GOLD_MINE, "Awrp": WAY_GATE}
_TEXTURE, _ABILITIES = "upat", "uabi"


def read_script(archive: Archive) -> Script | None:
    for name in SCRIPTS:
        parse = partial(parse_script, is_lua=name.endswith(".lua"))
        if script := archive.parsed_if_whole(name, parse):
            return script
    return None


def read_unit_list(archive: Archive, script: Script | None) -> list[MapObject]:
    """Protected maps drop or damage the list. Damage is an error if there is no script either."""
    read = archive.parsed_if_whole if script else archive.parsed
    warned = len(archive.warnings)
    units = read(UNITS, members.parse_units)
    if units is None and len(archive.warnings) == warned:
        archive.warnings.append(f"it has no {UNITS}")
    return units or []


def read_starts(
    archive: Archive, listed: list[MapObject], script: Script | None, ground: Ground
) -> tuple[Point, ...]:
    """The unit list's, or else the script's, unless the map's info has more."""
    if starts := _in_player_order({u.owner: u.at for u in listed if u.id == START}, ground):
        return starts
    scripted = _in_player_order(script.starts if script else {}, ground)
    try:
        stated = _in_player_order(archive.parsed(INFO, members.parse_player_starts) or {}, ground)
    except InputError as error:
        archive.warnings.append(f"no starts were read: {error}" if not scripted else str(error))
        stated = ()
    if len(stated) > len(scripted):
        archive.warnings.append(f"its starts come from {INFO}")
        return stated
    if scripted:
        archive.warnings.append("its starts come from its script")
    return scripted


def _in_player_order(starts: dict[int, Point], ground: Ground) -> tuple[Point, ...]:
    """A place that several players share is one start, since only one hall fits there."""
    places = dict.fromkeys(at for _, at in sorted(starts.items()) if ground.contains(at))
    return tuple(places)[:PLAYERS_MAX]


class Units:
    """The units that become entities, and the ids of the rest."""

    def __init__(
        self,
        listed: list[MapObject],
        script: Script | None,
        data: Definitions,
        textures: Textures,
    ) -> None:
        self._data, self._textures, self._script = data, textures, script
        units = [each for each in listed if each.id != START]
        self._scripted = not units  # a protected map may keep a list of nothing but starts
        self.objects = script.units if script and self._scripted else units
        self._estimated: list[str] = []
        self._closed: list[str] = []

    def _definition(self, name: str) -> Definition:
        return self._data.get(name) or Definition(name, {})

    def kind_of(self, name: str) -> str | None:
        definition = self._definition(name)
        abilities = definition.words(_ABILITIES) or set()
        gained = (kind for ability, kind in _ABILITY_KINDS.items() if ability in abilities)
        return _STOCK_KINDS.get(definition.base) or next(gained, None)

    def entities(self, archive: Archive, ground: Ground) -> tuple[list[Placement], list[Placement]]:
        """The unit list's stock mines, which take the first entity ids, and then all the rest."""
        kept = [each for each in self.objects if self.kind_of(each.id) and ground.contains(each.at)]
        centres: dict[int, Point] = {}
        if any(each.region is not None for each in kept):
            centres = archive.parsed_if_whole(REGIONS, members.parse_region_centres) or {}
        gates = self._script.units if self._script else []
        scripted_exits = {each.at: each.exit for each in gates if each.exit}
        first: list[Placement] = []
        later: list[Placement] = []
        for each in kept:
            listed_exit = None if each.region is None else centres.get(each.region)
            exit = listed_exit or scripted_exits.get(each.at)
            entity = self._entity(each, exit if exit and ground.contains(exit) else None)
            (first if each.id == MINE and not self._scripted else later).append(entity)
        return first, later

    def _entity(self, unit: MapObject, exit: Point | None) -> Placement:
        kind = str(self.kind_of(unit.id))
        usual = bundled_kinds()[kind].footprint
        path = self._definition(unit.id).text(_TEXTURE)
        texture = self._textures.find(path, Texture(usual, estimated=kind == WAY_GATE))
        footprint = texture.footprint or (".",)
        own, facing = (
            ((), None) if footprint == usual else (footprint, facing_of(footprint, unit.facing))
        )
        if texture.estimated:
            self._estimated.append(unit.id)
        if kind == GOLD_MINE:
            gold = None if unit.gold is None else min(max(unit.gold, 0), AMOUNT_MAX)
            return Placement(kind, unit.at, facing=facing, amount=gold, footprint=own)
        if exit is None:
            self._closed.append(unit.id)
        return Placement(kind, unit.at, facing=facing, exit=exit, footprint=own)

    def left_out(self) -> list[str]:
        return [each.id for each in self.objects if not self.kind_of(each.id)]

    def warnings(self, entities: list[Placement]) -> Iterator[str]:
        """Given all that `entities` gave."""
        if not any(each.kind == GOLD_MINE for each in entities):
            yield "no gold mines were found"
        if self._scripted and self._script:
            if entities:
                yield "its mines and Way Gates come from its script, which was read but not run"
            yield from warning(
                "mines and Way Gates whose places the script computes are left out",
                filter(self.kind_of, self._script.computed_units),
            )
        yield from warning("Way Gates with no exit on the map carry nobody", self._closed)
        yield from warning("the footprints of mines or Way Gates are estimated", self._estimated)
        yield from warning(
            "units, buildings and items are left out, so shops and creeps block nothing",
            self.left_out(),
        )
