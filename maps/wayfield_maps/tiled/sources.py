"""A Tiled map with the tilesets and templates that it names, in either format."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from pytiled_parser import Tile, Tileset, tiled_object

from wayfield_maps.document import beside
from wayfield_maps.files import naming, read_text
from wayfield_maps.tiled import tmj, tmx
from wayfield_maps.tiled.parts import GID_BITS, Content, Instance, Layer
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.text import printable

FILES_MAX = 1024


class TileRef(NamedTuple):
    tileset: Tileset
    tile: Tile

    @property
    def class_(self) -> str:
        return str(self.tile.class_ or "").strip()


class MapObject(NamedTuple):
    """An object with all that it inherits from its template and its tile."""

    id: int
    name: str
    class_: str
    shape: type[tiled_object.TiledObject]
    at: Point  # these are in pixels
    size: Point
    points: list[Point]  # of a polygon or a line, from `at`
    rotation: float  # degrees clockwise
    alignment: str | None  # a tile object's
    properties: dict[str, Any]
    layer: Layer


@contextmanager
def _malformed() -> Iterator[None]:
    """Neither pytiled-parser nor the walks round it check a file's shape: they fail on it."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"damaged: `{printable(error.args[0])}` is missing") from None
    except RecursionError:
        raise InputError("its layers are nested too deeply") from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise InputError(f"damaged: {printable(error)[:100]}") from None
    except (AssertionError, RuntimeError):
        raise InputError("damaged: not as Tiled writes it") from None


def _opened(path: Path) -> tuple[ModuleType, str]:
    text = read_text(path)
    if not text.strip():
        raise InputError("the file is empty")
    return tmx if text.lstrip().startswith("<") else tmj, text


class Tilesets:
    """Finds the tile that a global id names, in one map or template."""

    def __init__(self, tilesets: dict[int, Tileset]) -> None:
        self._tilesets = tilesets
        self._first_gids = sorted(tilesets)

    def tile(self, gid: int) -> TileRef:
        gid &= GID_BITS
        if place := bisect_right(self._first_gids, gid):
            first = self._first_gids[place - 1]
            tileset = self._tilesets[first]
            listed = (tileset.tiles or {}).get(gid - first)
            if listed or not 0 < tileset.tile_count <= gid - first:
                return TileRef(tileset, listed or Tile(id=gid - first))
        raise InputError(f"tile {gid} is in none of the tilesets")


class Sources:
    """Each file is read once, however many objects name it."""

    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        self._tileset_files: dict[Path, Tileset] = {}
        self._templates: dict[Path, tuple[Instance, Tilesets]] = {}
        dialect, text = _opened(path)
        with _malformed():
            self.content: Content = dialect.parse_map(text)
        self.images = [beside(self._folder, name) for name in self.content.images]

    def tilesets(self) -> Tilesets:
        return self._linked(self.content, self._folder)

    def objects(self, tilesets: Tilesets) -> list[MapObject]:
        """In the order of their ids, which is the order in which they were drawn."""
        objects = []
        for instance in self.content.instances:
            with naming(f"object {printable(instance.object.id)[:32]}"), _malformed():
                chain = [self._template(instance.template)] if instance.template else []
                objects.append(_merged([*chain, (instance, tilesets)]))
        return sorted(objects, key=lambda each: each.id)

    def _path(self, folder: Path, name: str) -> Path:
        if "\0" in name:
            raise InputError("not a file's name")
        if len(self._tileset_files) + len(self._templates) > FILES_MAX:
            raise InputError(f"more than the limit of {FILES_MAX:,} tilesets and templates")
        return beside(folder, name).resolve()

    def _linked(self, content: Content, folder: Path) -> Tilesets:
        found = {}
        for first_gid, source in content.tilesets:
            if isinstance(source, Tileset):
                found[first_gid] = self._noted(source, folder)
            else:
                found[first_gid] = self._tileset(folder, source)
        return Tilesets(found)

    def _tileset(self, folder: Path, name: str) -> Tileset:
        with naming(printable(name)), _malformed():
            path = self._path(folder, name)
            if path not in self._tileset_files:
                dialect, text = _opened(path)
                self._tileset_files[path] = self._noted(dialect.parse_tileset(text), path.parent)
        return self._tileset_files[path]

    def _noted(self, tileset: Tileset, folder: Path) -> Tileset:
        with _malformed():
            tileset.tile_count = int(tileset.tile_count)
        images = [tileset.image, *(tile.image for tile in (tileset.tiles or {}).values())]
        self.images += (beside(folder, str(image)) for image in images if image)
        return tileset

    def _template(self, name: str) -> tuple[Instance, Tilesets]:
        with naming(printable(name)), _malformed():
            path = self._path(self._folder, name)
            if path not in self._templates:
                dialect, text = _opened(path)
                content: Content = dialect.parse_template(text)
                if not content.instances:
                    raise InputError("the template has no object")
                self._templates[path] = content.instances[0], self._linked(content, path.parent)
        return self._templates[path]


def _merged(chain: list[tuple[Instance, Tilesets]]) -> MapObject:
    """`chain` is the template, if there is one, and then the object, which overrides it."""
    own = chain[-1][0]
    objects = [instance.object for instance, _ in chain]

    def giving(attribute: str) -> tiled_object.TiledObject:
        return own.object if attribute in own.given else objects[0]

    tile = None
    for instance, tilesets in chain:
        if isinstance(instance.object, tiled_object.Tile) and instance.object.gid:
            tile = tilesets.tile(instance.object.gid)
    shaped = objects[0] if type(own.object) is tiled_object.Rectangle else own.object
    classes = [tile.class_ if tile else "", *(str(each.class_).strip() for each in objects)]
    properties = dict(tile.tile.properties or {}) if tile else {}
    for each in objects:
        properties |= each.properties
    return MapObject(
        int(own.object.id),
        str(giving("name").name).strip(),
        next(filter(None, reversed(classes)), ""),
        type(shaped),
        _finite(*own.object.coordinates),
        _finite(giving("width").size.width, giving("height").size.height),
        [_finite(*point) for point in getattr(shaped, "points", ())],
        _finite(giving("rotation").rotation, 0)[0],
        str(tile.tileset.alignment or "unspecified") if tile else None,
        properties,
        own.layer,
    )


def _finite(x: float, y: float) -> Point:
    if not (math.isfinite(x) and math.isfinite(y)):
        raise InputError("a position, size or rotation is not a finite number")
    return float(x), float(y)
