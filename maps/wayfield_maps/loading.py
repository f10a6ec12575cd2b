"""From a file, a folder, a bundled name or a dict to a Scenario."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from wayfield_maps import bases
from wayfield_maps.document import (
    Document,
    beside,
    own_ground,
    read_entities,
    read_orders,
    read_regions,
    read_wins,
    with_costs,
)
from wayfield_maps.files import naming, read_document
from wayfield_maps.kind_tables import check_given_once, read_kinds
from wayfield_maps.layout import Layout
from wayfield_maps.movingai import read_movingai
from wayfield_maps.rasters import Palette, read_png, with_array_as_text
from wayfield_maps.rulesets import format_of_file
from wayfield_maps.warcraft.reading import read_warcraft
from wayfield_maps.warcraft.stock import KINDS as WARCRAFT_KINDS
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point, checked
from wayfield_protocol.kinds import Kinds, bundled_kinds
from wayfield_protocol.limits import ENTITIES_MAX, NAME_MAX, RESOURCES_MAX
from wayfield_protocol.orders import Spawn
from wayfield_protocol.references import resource_uses
from wayfield_protocol.resources import RELEASED
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import Placement, Player, Rules, Scenario, TimedOrder

Source = str | os.PathLike[str] | Mapping[str, Any] | NDArray[Any]

DEFAULT_MAP = "two-fords"
DEFAULT_PLAYERS = 2

_BUNDLED = Path(__file__).with_name("bundled")
_SCENARIO_SUFFIXES = (".toml", ".json")
_MAP_READERS = {".map": read_movingai, ".w3x": read_warcraft, ".w3m": read_warcraft}
_TILED_SUFFIXES = (".tmx", ".tmj")
_PNG_SUFFIX = ".png"
SUFFIXES = (*_SCENARIO_SUFFIXES, *_MAP_READERS, *_TILED_SUFFIXES)
"""What marks a file in a folder as a map. A PNG there is more often a tileset or a render."""


def bundled_names() -> list[str]:
    """The names that `load_scenario` takes in place of a path."""
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


def bundled_path(name: str) -> Path:
    return _BUNDLED / f"{name}.toml"


def load_scenario(source: Source, players: int | None = None) -> AnyScenario:
    """Read a scenario or a map: a path, a bundled name, a scenario file's dict or an array.

    `players` is how many of the starts get a base. It is two by default, or all if there are
    fewer. Whatever is wrong with the input raises `InputError`, naming the cause and the place.
    """
    return load_with_layout(source, players)[0]


def load_with_layout(source: Source, players: int | None = None) -> tuple[AnyScenario, Layout]:
    """The scenario, and the map under it, which knows every start and what was left out."""
    if isinstance(source, np.ndarray):
        source = {"terrain": source}
    if isinstance(source, Mapping):
        return _from_table(source, Path(), "", players)
    with naming(os.fspath(source)):
        path = _locate(os.fspath(source), Path(source))
        name = os.fsencode(path.resolve().stem).decode(errors="replace")[:NAME_MAX]
        if (table := _scenario_table(path)) is not None:
            return _from_table(table, path.parent, name, players)
        layout = _read_map(path, bundled_kinds(), None)
        starts = _starts_in_play(layout, players)
        bare = Document(name=name, map=name or "/", rules=Rules(victory=len(starts) > 1))
        return _assemble(bare, bundled_kinds(), (), layout, starts), layout


def _locate(name: str, path: Path) -> Path:
    """A file comes before a bundled map of the same name."""
    if not name or "\0" in name:
        raise InputError("not a file's name")
    if name in bundled_names() and not path.is_file():
        return bundled_path(name)
    if not path.exists():
        hint = "" if path.suffix else f"; the bundled maps are {', '.join(bundled_names())}"
        raise InputError(f"no such file{hint}")
    return path


def _scenario_table(path: Path) -> Mapping[str, Any] | None:
    """None for a map, which one that Tiled saved as `.json` is too."""
    if path.suffix.lower() not in _SCENARIO_SUFFIXES or path.is_dir():
        return None
    table = read_document(path)
    return None if path.suffix.lower() == ".json" and "tilewidth" in table else table


def _read_map(path: Path, kinds: Kinds, palette: Palette | None) -> Layout:
    suffix = path.suffix.lower()
    if path.is_dir():
        return read_warcraft(path)
    if suffix == _PNG_SUFFIX:
        return read_png(path, palette)
    if suffix in (*_TILED_SUFFIXES, ".json"):
        from wayfield_maps.tiled.reading import read_tiled  # its parser is slow to import

        return read_tiled(path, kinds)
    if suffix not in _MAP_READERS:
        endings = ", ".join((*SUFFIXES, _PNG_SUFFIX))
        raise InputError(f"not a map or a scenario: its name must end in one of {endings}")
    return _MAP_READERS[suffix](path)


def _from_table(
    table: Mapping[str, Any], folder: Path, name: str, players: int | None
) -> tuple[AnyScenario, Layout]:
    return format_of_file(table).read({"name": name, **table}, folder, players)


def read_real_time(
    table: Mapping[str, Any], folder: Path, players: int | None
) -> tuple[Scenario, Layout]:
    """The real-time scenario that a file's top-level table describes."""
    document: Document = checked(with_array_as_text(table), Document, "scenario")
    for seat, player in enumerate(table.get("player", ())):
        with naming(f"player {seat}"):
            check_given_once(player if isinstance(player, dict) else {}, "stock")
    kinds = read_kinds(document.kinds, folder, WARCRAFT_KINDS if document.map else {})
    entities = read_entities(document.entity, folder, kinds)
    layout = _layout(document, folder, kinds)
    wanted = document.bases
    if wanted is None:
        unowned = all(entity.owner is None for entity in entities)
        wanted = bool(document.starts or (layout.starts and unowned))
    starts = _starts_in_play(layout, players) if wanted else ()
    return _assemble(document, kinds, entities, layout, starts), layout


def _layout(document: Document, folder: Path, kinds: Kinds) -> Layout:
    """The map that a scenario file plays on, without the file's own entities."""
    if document.map is None:
        layout = Layout(own_ground(document))
    else:
        with naming(document.map):
            path = _locate(document.map, beside(folder, document.map))
            if (table := _scenario_table(path)) is None:
                layout = _read_map(path, kinds, document.palette)
            else:
                layout = _scenario_as_map(table, path.parent, kinds)
    starts = layout.starts if document.starts is None else document.starts
    for start in starts:
        if not layout.ground.contains(start):
            raise InputError(f"the start {list(start)} is off the map")
    return dataclasses.replace(
        layout,
        ground=with_costs(layout.ground, document.cost),
        starts=starts,
        regions={**layout.regions, **read_regions(document.regions, layout.ground)},
    )


def _scenario_as_map(table: Mapping[str, Any], folder: Path, kinds: Kinds) -> Layout:
    if not (its_format := format_of_file(table)).serves_as_map:
        raise InputError(f"{its_format.title} cannot serve as a `map`")
    document: Document = checked(table, Document, "scenario")
    if document.map is not None:
        raise InputError("a scenario that serves as a `map` cannot have a `map` itself")
    entities = read_entities(document.entity, folder, kinds)
    return dataclasses.replace(_layout(document, folder, kinds), entities=entities)


def _starts_in_play(layout: Layout, players: int | None) -> tuple[Point, ...]:
    if players is None:
        return layout.starts[:DEFAULT_PLAYERS]
    if not 0 <= players <= len(layout.starts):
        raise InputError(f"cannot seat {players} players: the map has {len(layout.starts)} starts")
    return layout.starts[:players]


def _assemble(
    document: Document,
    kinds: Kinds,
    own: tuple[Placement, ...],
    layout: Layout,
    starts: tuple[Point, ...],
) -> Scenario:
    """Ids run through the file's own entities, the bases, and then the rest of the map."""
    if len(own) + len(starts) * (1 + bases.WORKERS) + len(layout.entities) > ENTITIES_MAX:
        raise InputError(f"more than the limit of {ENTITIES_MAX:,} entities")
    orders = read_orders(document.order)
    entities = own + layout.entities
    fields: dict[str, Any] = {
        "ground": layout.ground,
        "name": document.name or "",
        "rules": document.rules,
        "players": _seats(document.player, len(starts), entities, orders),
        "entities": entities,
        "orders": orders,
        "kinds": kinds | {name: kind for name, kind in layout.kinds.items() if name not in kinds},
        "regions": dict(layout.regions),
        "starts": layout.starts,
        "wins": read_wins(document.win),
        "meta": document.meta,
        "damage_table": document.damage_table,
        "research": document.research,
        "abilities": document.abilities,
    }
    fields["resources"] = _resources(document.resources, fields)
    scenario: Scenario = checked(fields, Scenario, "scenario")
    if not starts:
        return scenario
    placed = bases.place_bases(scenario, starts)
    return msgspec.structs.replace(scenario, entities=(*own, *placed, *layout.entities))


def _resources(listed: tuple[str, ...], fields: Mapping[str, Any]) -> tuple[str, ...]:
    """Gold and lumber need no listing: they come first wherever a table still uses them."""
    tables = cast(Scenario, SimpleNamespace(**fields))
    used = {name for _, names in resource_uses(tables) for name in names}
    unlisted = tuple(name for name in RELEASED if name in used and name not in listed)
    if len(unlisted) + len(listed) > RESOURCES_MAX:
        raise InputError(
            f"resources: more than the limit of {RESOURCES_MAX}, with the "
            f"{' and '.join(unlisted)} that kinds or players use; remove some"
        )
    return *unlisted, *listed


def _seats(
    declared: tuple[Player, ...],
    based: int,
    entities: tuple[Placement, ...],
    orders: tuple[TimedOrder, ...],
) -> tuple[Player, ...]:
    """A player for everyone whom the scenario mentions."""
    mentioned = {entity.owner for entity in entities} | {timed.player for timed in orders}
    mentioned |= {timed.order.owner for timed in orders if isinstance(timed.order, Spawn)}
    count = max([based, *(seat + 1 for seat in mentioned if seat is not None)])
    rest = range(len(declared), count)
    return (*declared, *(bases.STOCK if seat < based else Player() for seat in rest))
