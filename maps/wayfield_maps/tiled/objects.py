"""What a Tiled map's objects become: entities, starts, regions, or terrain."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from pytiled_parser import tiled_object

from wayfield_maps import grids
from wayfield_maps.document import OWN_FOOTPRINT_CELLS_MAX, footprint_reader, read_regions
from wayfield_maps.files import naming
from wayfield_maps.layout import warning
from wayfield_maps.tiled.projection import Frame, Projection
from wayfield_maps.tiled.sources import MapObject
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import PlayerId, Point, checked
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.limits import CELL, KIND_NAME_MAX, PLAYERS_MAX
from wayfield_protocol.scenario import Ground, Placement, Region
from wayfield_protocol.shapes import UNTURNED, Grid
from wayfield_protocol.text import printable

START, REGION = "start", "region"

_KEYS = tuple(key for key in Placement.__struct_fields__ if key not in ("kind", "at"))
_START_KEYS = ("owner", "player")
_BOXES = (tiled_object.Rectangle, tiled_object.Tile)
_TYPO_LIKENESS = 0.8
_PAIR = re.compile(r"\[?\s*([^\s,\]]+)[\s,]+([^\s,\]]+)\s*\]?")


class Objects:
    """Reads the objects in order, painting `grid` with those whose class is a terrain."""

    def __init__(
        self, grid: Grid, frame: Frame, projection: Projection, kinds: Kinds, folder: Path
    ) -> None:
        self._grid, self._frame, self._projection, self._kinds = grid, frame, projection, kinds
        self._bounds = Ground(grid.shape[1], grid.shape[0], bytes(grid.size))
        self._footprint = footprint_reader(folder)
        self._own_cells = 0
        self._by_id: dict[int, MapObject] = {}
        self._starts: list[tuple[int | None, Point]] = []
        self._unclassed: list[MapObject] = []
        self._exits: set[int] = set()
        self._unknown_keys: list[str] = []
        self._boxed: list[str] = []
        self.unknown: list[str] = []
        self.entities: list[Placement] = []
        self.regions: dict[str, Region] = {}

    def read(self, objects: list[MapObject]) -> None:
        self._by_id = {each.id: each for each in objects}
        for each in objects:
            with naming(f"object {each.id}"):
                self._read(each)

    def _read(self, placed: MapObject) -> None:
        name = placed.class_.lower()
        if name == START:
            self._add_start(placed)
        elif name == REGION:
            self._add_region(placed)
        elif name in self._kinds:
            self.entities.append(self._entity(placed, name))
        elif name in grids.TERRAIN_NAMES:
            self._paint(placed, grids.TERRAIN_NAMES[name])
        elif name:
            _refuse_typo("class", name, (*self._kinds, START, REGION))
            self.unknown.append(placed.class_)
        elif placed.shape is not tiled_object.Text:
            self._unclassed.append(placed)

    def _box(self, placed: MapObject) -> tuple[Point, Point]:
        """The south-west and north-east corners of the rectangle round an object."""
        xs, ys = zip(*map(self._frame.world, self._projection.corners(placed)), strict=True)
        return (min(xs), min(ys)), (max(xs), max(ys))

    def _exact_box(self, placed: MapObject) -> tuple[Point, Point]:
        if placed.shape not in _BOXES or placed.rotation % 90:
            self._boxed.append(f"`{placed.class_}`")
        return self._box(placed)

    def _centre(self, placed: MapObject) -> Point:
        """A point that was snapped to the map's east or north edge is moved just inside."""
        (west, south), (east, north) = self._box(placed)
        x, y = (west + east) / 2, (south + north) / 2
        at = x - (x == self._bounds.width * CELL), y - (y == self._bounds.height * CELL)
        if not self._bounds.contains(at):
            raise InputError("it is off the map")
        return at

    def _add_start(self, placed: MapObject) -> None:
        if len(self._starts) == PLAYERS_MAX:
            raise InputError(f"more than the limit of {PLAYERS_MAX} starts")
        owner = next(iter(self._known(placed, _START_KEYS).values()), None)
        owner = checked(_number(owner), PlayerId | None, "`owner`")
        if owner is not None and any(owner == other for other, _ in self._starts):
            raise InputError(f"player {owner} already has a start")
        self._starts.append((owner, self._centre(placed)))

    def starts(self) -> tuple[Point, ...]:
        """Each that has an owner takes that place, and the others fill the gaps in order."""
        places = [at for owner, at in self._starts if owner is None]
        for owner, at in sorted((o, at) for o, at in self._starts if o is not None):
            if owner > len(places):
                raise InputError(
                    f"player {owner} has a start but player {len(places)} has none; "
                    "players are numbered from 0"
                )
            places.insert(owner, at)
        return tuple(places)

    def _add_region(self, placed: MapObject) -> None:
        if not placed.name:
            raise InputError("a region needs a name")
        if placed.name in self.regions:
            raise InputError(f"there is already a region `{printable(placed.name)}`")
        corner, to = self._exact_box(placed)
        self.regions |= read_regions({placed.name: {"from": corner, "to": to}}, self._bounds)

    def _paint(self, placed: MapObject, channels: int) -> None:
        """Each cell whose centre is inside."""
        edges = np.clip(np.array(self._exact_box(placed)) / CELL, 0, self._grid.shape[::-1])
        (west, south), (east, north) = np.ceil(edges - 0.5).astype(int)
        if west >= east or south >= north:
            raise InputError("the rectangle covers no cell of the map")
        self._grid[south:north, west:east] = channels

    def _known(self, placed: MapObject, keys: tuple[str, ...]) -> dict[str, Any]:
        """The properties that are among `keys`. An empty one is unset."""
        known = {}
        for name, value in placed.properties.items():
            key = str(name).strip().lower()
            if key not in keys:
                _refuse_typo("property", key, keys)
                self._unknown_keys.append(f"`{name}`")
            elif value not in ("", Path()):
                known[key] = value
        return known

    def _entity(self, placed: MapObject, kind: str) -> Placement:
        moves = self._kinds[kind].movement is not None
        keys: dict[str, Any] = {"kind": kind, "at": self._centre(placed)}
        if placed.rotation:
            keys["facing"] = ((0 if moves else UNTURNED) - placed.rotation) % 360
        for key, value in self._known(placed, _KEYS).items():
            keys[key] = {"exit": self._exit, "footprint": self._rows}.get(key, _number)(value)
        entity: Placement = checked(keys, Placement, "its properties")
        if entity.footprint and moves:
            raise InputError("a unit cannot have a footprint")
        if entity.exit and not self._kinds[kind].gate_reach:
            raise InputError("only a Way Gate takes `exit`")
        return entity

    def _exit(self, value: Any) -> Any:
        """Another object, whose id is 0 while none is chosen, or a world point."""
        if found := _PAIR.fullmatch(str(value).strip()):
            at: Point = checked([_number(found[1]), _number(found[2])], Point, "`exit`")
            if not self._bounds.contains(at):
                raise InputError("its `exit` is off the map")
            return at
        target: int = checked(_number(value), int, "`exit` is an object, or `x, y`")
        if not target:
            return None
        if target not in self._by_id:
            raise InputError(f"its `exit` is object {target}, which the map does not have")
        self._exits.add(target)
        with naming("its `exit`"):
            return self._centre(self._by_id[target])

    def _rows(self, value: Any) -> Any:
        text = str(value).strip()
        rows = self._footprint(text) if text.lower().endswith(".tga") else text.split()
        self._own_cells += sum(map(len, rows))
        if self._own_cells > OWN_FOOTPRINT_CELLS_MAX:
            raise InputError("the entities' own footprints are too large; give them a kind")
        return rows

    def warnings(self) -> Iterator[str]:
        yield from warning(
            "objects whose class is not a kind, `start`, `region` or a terrain are left out",
            (f"`{name}`" for name in self.unknown),
        )
        yield from warning(
            "objects with no class are left out",
            (f"in `{each.layer.name}`" for each in self._unclassed if each.id not in self._exits),
        )
        yield from warning("properties that mean nothing here are ignored", self._unknown_keys)
        yield from warning("shapes are read as the upright rectangle round them", self._boxed)
        yield from warning(
            "Way Gates with no `exit` carry nobody",
            (e.kind for e in self.entities if self._kinds[e.kind].gate_reach and not e.exit),
        )


def _number(value: Any) -> Any:
    """A property is a string unless its author chose another type."""
    if isinstance(value, str):
        try:
            value = msgspec.convert(value.strip(), float, strict=False)
        except msgspec.ValidationError:
            return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return str(value) if isinstance(value, Path) else value


def _refuse_typo(what: str, name: str, known: tuple[str, ...]) -> None:
    """A game may have words of its own, but one this close to ours is a slip."""
    for near in _near(name[: 2 * KIND_NAME_MAX], known):
        raise InputError(f"unknown {what} `{printable(name)}`; did you mean `{near}`?")


@lru_cache(maxsize=256)
def _near(name: str, known: tuple[str, ...]) -> Iterable[str]:
    return get_close_matches(name, known, 1, _TYPO_LIKENESS)
