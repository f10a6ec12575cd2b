"""Tiled's JSON: maps (.tmj), tilesets (.tsj) and templates (.tj)."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, cast

import msgspec
from pytiled_parser import Tileset
from pytiled_parser.parsers.json import properties, tiled_object, tileset

from wayfield_maps.files import parse_json
from wayfield_maps.tiled import tile_data
from wayfield_maps.tiled.parts import (
    Chunk,
    Content,
    Gids,
    Instance,
    Layer,
    TilesetLink,
    check_counts,
)
from wayfield_protocol.errors import InputError
from wayfield_protocol.text import printable

Table = dict[str, Any]

_TILESET_DEFAULTS = dict.fromkeys(
    ("name", "tilecount", "tilewidth", "tileheight", "spacing", "margin"), 0
)
_UNUSED_IN_TILESETS = ("wangsets", "transformations", "tileoffset", "grid")
_COUNTED = ("objects", "chunks")
_SHAPES = {"type": "group", "name": "", "opacity": 1, "visible": True, "layers": []}


class _Object(msgspec.Struct):
    """An object's defaults and types. Tools other than Tiled write `6.0` or `"6"` for 6."""

    id: int = 0
    gid: int = 0
    name: str = ""
    visible: bool = True
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    rotation: float = 0


def _root(text: str, sort: str) -> Table:
    root = parse_json(text)
    if root.get("type", sort) != sort:
        raise InputError(f"not a Tiled {sort}: its type is {str(root['type'])[:32]!r}")
    return root


def parse_map(text: str) -> Content:
    root = _root(text, "map")
    layers = list(_nested(root["layers"]))
    objects, chunks = (sum(len(each.get(key, ())) for each in layers) for key in _COUNTED)
    check_counts(objects, len(layers) + chunks)
    content = Content(
        str(root.get("orientation", "orthogonal")),
        (int(root["width"]), int(root["height"])),
        (int(root["tilewidth"]), int(root["tileheight"])),
        bool(root.get("infinite")),
        properties.parse(_with_plain_properties(root)["properties"]),
        [_link(each) for each in root.get("tilesets", ())],
    )
    for each in root["layers"]:
        _add_layer(content, each, Layer())
    return content


def _nested(layers: Iterable[Table]) -> Iterator[Table]:
    for layer in layers:
        yield layer
        yield from _nested(layer.get("layers", ()))


def parse_template(text: str) -> Content:
    root = _root(text, "template")
    links = [_link(root["tileset"])] if "tileset" in root else []
    return Content(tilesets=links, instances=[_instance(root["object"], Layer())])


def parse_tileset(text: str) -> Tileset:
    return _tileset(_root(text, "tileset"))


def _link(table: Table) -> TilesetLink:
    source = str(table["source"]) if table.get("source") else _tileset(table)
    return TilesetLink(int(table.get("firstgid", 1)), source)


def _tileset(table: Table) -> Tileset:
    table = {key: value for key, value in table.items() if key not in _UNUSED_IN_TILESETS}
    tiles = table.get("tiles", ())
    for tile in tiles.values() if isinstance(tiles, dict) else tiles:
        tile.update(_with_plain_properties(tile))
        if "id" in tile:
            tile["id"] = int(tile["id"])
        if "objectgroup" in tile:
            tile["objectgroup"] = _SHAPES  # only whether a tile has collision shapes is used
    whole = _TILESET_DEFAULTS | _with_plain_properties(table)
    return tileset.parse(cast(tileset.RawTileSet, whole), 1, "utf-8")


def _with_plain_properties(table: Table) -> Table:
    """Each value as written. pytiled-parser fails on a missing type or an unset colour."""
    listed = table.get("properties", [])
    for each in listed if isinstance(listed, list) else ():
        each["type"] = "string"
    return table | {"properties": listed}


def _add_layer(content: Content, table: Table, parent: Layer) -> None:
    offset = float(table.get("offsetx", 0)), float(table.get("offsety", 0))
    name, class_ = str(table.get("name", "")), str(table.get("class", ""))
    layer = parent.child(name, offset, class_, bool(table.get("visible", True)))
    match table["type"]:
        case "group":
            for each in table.get("layers", ()):
                _add_layer(content, each, layer)
        case "objectgroup":
            content.instances += (_instance(each, layer) for each in table.get("objects", ()))
        case "imagelayer":
            content.images.append(str(table.get("image", "")))
        case "tilelayer":
            whole = {"width": content.size[0], "height": content.size[1], **table, "x": 0, "y": 0}
            for each in table.get("chunks", [whole]):
                x, y, width, height = (int(each[key]) for key in ("x", "y", "width", "height"))
                decode = partial(_decode, each["data"], str(table.get("compression", "")))
                content.chunks.append(Chunk(layer, x, y, width, height, decode))
        case other:
            raise InputError(f"a layer has the unknown type {str(other)[:32]!r}")


def _instance(table: Table, layer: Layer) -> Instance:
    template = str(table.pop("template", ""))
    try:
        typed = msgspec.structs.asdict(msgspec.convert(table, _Object, strict=False))
    except msgspec.ValidationError as error:
        raise InputError(f"an object in the layer `{printable(layer.name)}`: {error}") from None
    whole = cast(tiled_object.RawObject, _with_plain_properties(table) | typed)
    return Instance(layer, tiled_object.parse(whole, "utf-8"), frozenset(table), template)


def _decode(data: Any, compression: str, count: int) -> Gids:
    if isinstance(data, str):
        return tile_data.from_base64(data, compression, count)
    return tile_data.from_numbers(data if isinstance(data, list) else (), count)
