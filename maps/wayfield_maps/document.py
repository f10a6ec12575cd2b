"""The shape of a scenario file, and how each of its parts becomes a part of a Scenario."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from wayfield_maps import grids
from wayfield_maps.files import naming
from wayfield_maps.footprints import read_texture
from wayfield_protocol.abilities import Abilities
from wayfield_protocol.codes import CHANNELS
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import MetaTable, PlayerId, Point, Schema, Tick, checked
from wayfield_protocol.kinds import Footprint, Kinds
from wayfield_protocol.limits import (
    CELL,
    ENTITIES_MAX,
    KIND_NAME_MAX,
    MAP_CELLS_MAX,
    NAME_MAX,
    ORIGIN_MAX,
    PLAYERS_MAX,
    WINS_MAX,
)
from wayfield_protocol.mistakes import likely_fix
from wayfield_protocol.orders import Order
from wayfield_protocol.research import ResearchTable
from wayfield_protocol.resources import RELEASED, ResourceNames
from wayfield_protocol.scenario import (
    COST_MAX,
    Ground,
    Placement,
    Player,
    Region,
    RegionName,
    Rules,
    TimedOrder,
)
from wayfield_protocol.stats import DamageTable
from wayfield_protocol.text import printable
from wayfield_protocol.wins import Win

COST_AREAS_MAX = 4096
PALETTE_MAX = 4096
OWN_FOOTPRINT_CELLS_MAX = MAP_CELLS_MAX**2  # over all entities that have a footprint of their own

TomlTable = dict[str, Any]
FilePath = Annotated[str, Meta(pattern=r"^[^\x00]+\Z")]
_Origin = Annotated[int, Meta(ge=-ORIGIN_MAX, le=ORIGIN_MAX)]


class CostArea(Schema, frozen=True):
    """A rectangle between two world corners. It covers each cell whose centre is inside."""

    corner: Point = msgspec.field(name="from")
    to: Point
    value: Annotated[int, Meta(ge=1, le=COST_MAX)]


class Packed(Schema, frozen=True):
    """The grids of `Ground`, each as `grids.pack` writes it."""

    cells: str = ""
    costs: str = ""
    heights: str = ""
    water: str = ""


class Document(Schema, frozen=True):
    """A scenario file. Tables are checked one by one, so that an error can give its number."""

    ruleset: Literal["rts"] = "rts"
    name: str | None = None
    size: tuple[int, int] | None = None
    terrain: str | None = None
    map: FilePath | None = None
    palette: Annotated[dict[str, grids.TerrainName], Meta(max_length=PALETTE_MAX)] | None = None
    origin: tuple[_Origin, _Origin] | None = None
    packed: Packed | None = None
    cost: Annotated[tuple[CostArea, ...], Meta(max_length=COST_AREAS_MAX)] = ()
    starts: Annotated[tuple[Point, ...], Meta(max_length=PLAYERS_MAX)] | None = None
    bases: bool | None = None
    rules: Rules = Rules()
    kinds: FilePath | TomlTable = {}  # noqa: RUF012
    regions: TomlTable = {}  # noqa: RUF012
    resources: ResourceNames = RELEASED
    win: Annotated[tuple[TomlTable, ...], Meta(max_length=WINS_MAX)] = ()
    meta: MetaTable = {}  # noqa: RUF012
    damage_table: DamageTable = {}  # noqa: RUF012
    research: ResearchTable = {}  # noqa: RUF012
    abilities: Abilities = {}  # noqa: RUF012
    player: Annotated[tuple[Player, ...], Meta(max_length=PLAYERS_MAX)] = ()
    entity: tuple[TomlTable, ...] = ()
    order: tuple[TomlTable, ...] = ()

    def __post_init__(self) -> None:
        given = [key for key in ("size", "terrain", "map") if getattr(self, key) is not None]
        if not given:
            raise ValueError("the terrain is missing: give `size`, `terrain` or `map`")
        if len(given) > 1:
            raise ValueError(f"give `{given[0]}` or `{given[1]}`, not both")
        if self.map and (self.origin or self.packed):
            raise ValueError("a `map` brings its own `origin` and `packed` grids")
        if self.palette is not None and not (self.map or "").lower().endswith(".png"):
            raise ValueError("a `palette` is for a PNG `map` or an array")
        if self.terrain and self.packed and self.packed.cells:
            raise ValueError("give `terrain` or `packed.cells`, not both")


class _When(Schema, frozen=True):
    tick: Tick = 0
    player: PlayerId | None = None


def beside(folder: Path, name: str) -> Path:
    """The file that a scenario names. Either slash separates folders, on any system."""
    return folder / name.replace("\\", "/")


def own_ground(document: Document) -> Ground:
    """The ground of a file that has a `size` or a `terrain`."""
    if document.size:
        grids.check_size(*document.size)
        grid = np.full(document.size[::-1], grids.GROUND, np.uint8)
    else:
        with naming("terrain"):
            rows = grids.text_rows(document.terrain or "")
            grid = grids.from_letters(rows, grids.TERRAIN_LETTERS)
    ground = Ground(grid.shape[1], grid.shape[0], grid.tobytes(), document.origin or (0, 0))
    corner_bytes = 2 * math.prod(ground.corner_shape)
    sizes = {"cells": grid.size, "costs": grid.size, "heights": corner_bytes, "water": corner_bytes}
    fields = msgspec.structs.asdict(ground)
    for key, size in sizes.items():
        if text := getattr(document.packed, key, ""):
            with naming(f"packed.{key}"):
                fields[key] = grids.unpack(text, size)
    if fields["cells"].translate(None, bytes(cell & CHANNELS for cell in range(256))):
        raise InputError("packed.cells: a cell has a bit that is not a channel")
    return checked(fields, Ground, "packed")


def with_costs(ground: Ground, areas: tuple[CostArea, ...]) -> Ground:
    """The ground with each area's cost painted over what came before."""
    if not areas:
        return ground
    costs = np.ones((ground.height, ground.width), np.uint8)
    if ground.costs:
        costs.flat[:] = np.frombuffer(ground.costs, np.uint8)
    for number, area in enumerate(areas, 1):
        corners = (np.array([area.corner, area.to]) - ground.origin) / CELL
        edges = np.clip(np.nan_to_num(np.sort(corners, axis=0)), 0, costs.shape[::-1])
        (west, south), (east, north) = np.ceil(edges - 0.5).astype(int)
        if west >= east or south >= north:
            raise InputError(f"cost {number}: the rectangle covers no cell of the map")
        costs[south:north, west:east] = area.value
    return msgspec.structs.replace(ground, costs=costs.tobytes())


def read_regions(tables: Mapping[str, object], ground: Ground) -> dict[str, Region]:
    regions: dict[str, Region] = {}
    for name, table in tables.items():
        place = f"region `{printable(name[: 2 * NAME_MAX])}`"
        checked(name, RegionName, f"the name of {place}")
        region: Region = checked(table, Region, place)
        regions[name] = region
        low, high = np.sort(np.array([region.corner, region.to]) - ground.origin, axis=0)
        if (high <= 0).any() or (low >= (ground.width * CELL, ground.height * CELL)).any():
            raise InputError(f"{place}: the rectangle is off the map")
    return regions


def footprint_reader(folder: Path) -> Callable[[str], Footprint]:
    @cache
    def footprint(name: str) -> Footprint:
        if not name.lower().endswith(".tga") or "\0" in name:
            raise InputError("`footprint` is a list of rows, or the path of a .tga file")
        with naming(name):
            return read_texture(beside(folder, name))

    return footprint


def read_entities(
    tables: tuple[TomlTable, ...], folder: Path, kinds: Kinds
) -> tuple[Placement, ...]:
    """One entity for each table, or for each point where `at` is a list of points."""
    spots = [_spots(table.get("at")) for table in tables]
    if sum(len(points) or 1 for points in spots) > ENTITIES_MAX:
        raise InputError(f"more than the limit of {ENTITIES_MAX:,} entities")
    footprint = footprint_reader(folder)
    entities: list[Placement] = []
    own_cells = 0
    for table, points in zip(tables, spots, strict=True):
        with naming(f"entity {len(entities) + 1}"):
            _check_kind(table.get("kind"), kinds)
            if isinstance(table.get("footprint"), str):
                table = table | {"footprint": footprint(table["footprint"])}
        for each in [table | {"at": point} for point in points] or [table]:
            entities.append(checked(each, Placement, f"entity {len(entities) + 1}"))
            own_cells += sum(map(len, entities[-1].footprint))
            if own_cells > OWN_FOOTPRINT_CELLS_MAX:
                raise InputError("the entities' own footprints are too large; give them a kind")
    return tuple(entities)


def _check_kind(name: object, kinds: Kinds) -> None:
    if isinstance(name, str) and name not in kinds:
        name = name[: 2 * KIND_NAME_MAX]
        raise InputError(f"unknown kind `{printable(name)}`{likely_fix(name, kinds)}")


def _spots(at: object) -> list[object]:
    """The points, if `at` is a list of points and not a point itself."""
    if isinstance(at, list | tuple) and at and isinstance(at[0], list | tuple):
        return list(at)
    return []


def read_wins(tables: tuple[TomlTable, ...]) -> tuple[Win, ...]:
    return tuple(checked(table, Win, f"win {number}") for number, table in enumerate(tables, 1))


def read_orders(tables: tuple[TomlTable, ...]) -> tuple[TimedOrder, ...]:
    orders = []
    for number, table in enumerate(tables, 1):
        rest, place = dict(table), f"order {number}"
        timing = {key: rest.pop(key) for key in _When.__struct_fields__ if key in rest}
        when: _When = checked(timing, _When, place)
        orders.append(TimedOrder(when.tick, when.player, checked(rest, Order, place)))
    return tuple(orders)
