"""Tiled's XML: maps (.tmx), tilesets (.tsx) and templates (.tx)."""

from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pytiled_parser import Properties, Tileset
from pytiled_parser.parsers.tmx import properties, tiled_object, tileset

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

_TILESET_DEFAULTS = dict.fromkeys(("name", "tilecount", "tilewidth", "tileheight", "columns"), "0")
_OBJECT_DEFAULTS = dict.fromkeys(("id", "x", "y", "width", "height"), "0")
_IMAGE_DEFAULTS = {"source": "", "width": "0", "height": "0"}
_UNUSED_IN_TILESETS = ("wangsets", "transformations", "tileoffset", "grid")


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        """Early maps name a DTD, which is never fetched. Tiled declares nothing of its own."""
        if system is None:
            raise InputError("a Tiled file has no DOCTYPE of its own")


def _root(text: str, tag: str) -> Element:
    objects = text.count("<object") - text.count("<objectgroup")
    check_counts(objects, text.count("<layer") + text.count("<chunk"))
    try:
        root = ElementTree.fromstring(text.lstrip(), ElementTree.XMLParser(target=_Builder()))
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error}") from None
    if root.tag != tag:
        raise InputError(f"not a Tiled {tag}: it begins with <{root.tag[:32]}>")
    for colour in root.iterfind(".//property[@type='color']"):
        colour.set("type", "string")  # an unset colour is empty, which pytiled-parser refuses
    return root


def parse_map(text: str) -> Content:
    root = _root(text, "map")
    content = Content(
        root.get("orientation", "orthogonal"),
        (int(root.attrib["width"]), int(root.attrib["height"])),
        (int(root.attrib["tilewidth"]), int(root.attrib["tileheight"])),
        root.get("infinite") == "1",
        _properties(root),
    )
    _add_children(content, root, Layer())
    return content


def parse_template(text: str) -> Content:
    content = Content()
    _add_children(content, _root(text, "template"), Layer())
    return content


def parse_tileset(text: str) -> Tileset:
    return _tileset(_root(text, "tileset"))


def _tileset(element: Element) -> Tileset:
    element.attrib = _TILESET_DEFAULTS | element.attrib
    element[:] = [child for child in element if child.tag not in _UNUSED_IN_TILESETS]
    for image in element.iter("image"):
        image.attrib = _IMAGE_DEFAULTS | image.attrib
    for shapes in element.iter("objectgroup"):
        shapes.clear()  # only whether a tile has collision shapes is used
    return tileset.parse(element, 1, "utf-8")


def _properties(element: Element) -> Properties:
    found = element.find("properties")
    return {} if found is None else properties.parse(found)


def _add_children(content: Content, parent: Element, layer: Layer) -> None:
    for element in parent:
        match element.tag:
            case "tileset":
                source = element.get("source") or _tileset(element)
                content.tilesets.append(TilesetLink(int(element.get("firstgid", 1)), source))
            case "group" | "objectgroup" | "imagelayer":
                _add_children(content, element, _layer(element, layer))
            case "layer":
                content.chunks += _chunks(element, _layer(element, layer), content)
            case "object":
                content.instances.append(_instance(element, layer))
            case "image":
                content.images.append(element.get("source", ""))


def _layer(element: Element, parent: Layer) -> Layer:
    offset = float(element.get("offsetx", 0)), float(element.get("offsety", 0))
    visible = element.get("visible") != "0"
    return parent.child(element.get("name", ""), offset, element.get("class", ""), visible)


def _instance(element: Element, layer: Layer) -> Instance:
    template = element.attrib.pop("template", "")
    given = frozenset(element.attrib)
    element.attrib = _OBJECT_DEFAULTS | element.attrib
    return Instance(layer, tiled_object.parse(element, "utf-8"), given, template)


def _chunks(element: Element, layer: Layer, content: Content) -> list[Chunk]:
    if (data := element.find("data")) is None:
        return []
    is_empty = not len(data) and not (data.text or "").strip()
    if (chunks := data.findall("chunk")) or (content.infinite and is_empty):
        return [_chunk(each, data, layer) for each in chunks]
    width = int(element.get("width", content.size[0]))
    height = int(element.get("height", content.size[1]))
    return [Chunk(layer, 0, 0, width, height, partial(_decode, data, data))]


def _chunk(element: Element, data: Element, layer: Layer) -> Chunk:
    x, y, width, height = (int(element.attrib[key]) for key in ("x", "y", "width", "height"))
    return Chunk(layer, x, y, width, height, partial(_decode, data, element))


def _decode(data: Element, holder: Element, count: int) -> Gids:
    match data.get("encoding"):
        case "csv":
            return tile_data.from_csv(holder.text or "", count)
        case "base64":
            return tile_data.from_base64(holder.text or "", data.get("compression", ""), count)
        case None:
            return tile_data.from_numbers([t.get("gid", 0) for t in holder.findall("tile")], count)
        case other:
            raise InputError(f"the encoding {other[:32]!r} is not csv or base64")
