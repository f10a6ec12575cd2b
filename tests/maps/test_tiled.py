"""Maps drawn in Tiled. Tiles are 16 pixels, so a pixel is 2 world units."""

import base64
import gzip
import json
import re
import struct
import zlib

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from wayfield import InputError, load_scenario
from wayfield_maps.grids import TERRAIN_LETTERS, to_letters
from wayfield_maps.loading import load_with_layout
from wayfield_protocol.scenario import Placement, Region

CLASSES = ["ground", "shallow", "deep", "rock", "wall", "", "tree", "lava"]
GROUND, SHALLOW, DEEP, ROCK, WALL, PLAIN, TREE, LAVA = range(1, 9)
GIDS = [GROUND, SHALLOW, DEEP | 1 << 31, 0, ROCK | 3 << 29, WALL | 1 << 28, PLAIN, WALL]
ROWS = [".,~.", "#X.X"]

TILES = "".join(f'<tile id="{n}" type="{name}"/>' for n, name in enumerate(CLASSES) if name)
TILESET = f'<tileset firstgid="1" name="land" tilecount="8">{TILES}</tileset>'
JSON_TILESET = {"tilecount": 8, "tiles": [{"id": n, "type": c} for n, c in enumerate(CLASSES) if c]}
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}


def packed(gids, compression):
    data = PACKERS[compression](struct.pack(f"<{len(gids)}I", *gids))
    return base64.b64encode(data).decode()


def layer(gids, attributes=""):
    return f'<layer {attributes}><data encoding="csv">{",".join(map(str, gids))}</data></layer>'


def properties(**values):
    listed = "".join(f'<property name="{key}" value="{value}"/>' for key, value in values.items())
    return f"<properties>{listed}</properties>"


def thing(attributes, inside="", **values):
    return f"<object {attributes}>{inside}{properties(**values)}</object>"


def group(*objects, attributes=""):
    return f"<objectgroup {attributes}>{''.join(objects)}</objectgroup>"


def xml(*parts, tileset=TILESET, **changes):
    keys = {"orientation": "orthogonal", "width": 4, "height": 2, "tilewidth": 16, "tileheight": 16}
    attributes = " ".join(f'{key}="{value}"' for key, value in (keys | changes).items())
    return f'<?xml version="1.0"?>\n<map {attributes}>{tileset}{"".join(parts)}</map>'


def as_json(*layers, **changes):
    keys = {"type": "map", "width": 4, "height": 2, "tilewidth": 16, "tileheight": 16}
    return json.dumps(keys | {"tilesets": [JSON_TILESET], "layers": layers} | changes)


@pytest.fixture
def saved(tmp_path):
    def save(text, name=None):
        path = tmp_path / (name or ("a.tmx" if text.startswith("<") else "a.tmj"))
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return save


def letters(path):
    return to_letters(load_scenario(path).ground.grid(), TERRAIN_LETTERS)


def layout_of(path):
    return load_with_layout(path, players=0)[1]


@pytest.mark.parametrize("compression", PACKERS)
def test_base64_in_each_compression(saved, compression):
    text = packed(GIDS, compression)
    data = f'<data encoding="base64" compression="{compression}">\n   {text}\n  </data>'
    table = {"type": "tilelayer", "encoding": "base64", "compression": compression, "data": text}
    assert letters(saved(xml(f"<layer>{data}</layer>"))) == letters(saved(as_json(table))) == ROWS


def test_the_plain_encodings(saved):
    elements = "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS)
    table = {"type": "tilelayer", "encoding": "csv", "data": GIDS}
    assert letters(saved(xml(f"<layer><data>{elements}</data></layer>"))) == ROWS
    assert letters(saved(xml(layer(GIDS)))) == letters(saved(as_json(table), "a.json")) == ROWS
    assert layout_of(saved(xml(layer(GIDS)))).notes == ()


def test_external_tilesets_in_either_format(saved):
    saved(TILESET.replace("type=", "class="), "art/land.tsx")
    saved(json.dumps(JSON_TILESET), "art/land.tsj")
    links = {1: "art/land.tsx", 9: "art\\land.tsj"}
    gids = [gid + 8 * (n % 2) if gid else 0 for n, gid in enumerate(GIDS)]
    in_xml = "".join(f'<tileset firstgid="{n}" source="{name}"/>' for n, name in links.items())
    in_json = [{"firstgid": n, "source": name} for n, name in links.items()]
    assert letters(saved(xml(layer(gids), tileset=in_xml))) == ROWS
    assert letters(saved(as_json({"type": "tilelayer", "data": gids}, tilesets=in_json))) == ROWS


def test_the_highest_tile_decides_through_groups_and_offsets(saved):
    upper = layer([GROUND, 0, 0, ROCK, 0, 0, 0, 0], 'offsetx="8"')
    walls = layer([0] * 7 + [PLAIN], 'name="solid" class="Wall" visible="0"')
    path = saved(
        xml(layer([DEEP] * 8), f'<group offsetx="8"><group>{upper}</group></group>', walls)
    )
    assert letters(path) == ["~.~~", "~~~X"]
    assert layout_of(path).notes == ("the hidden layer `solid` is read like any other",)


def test_tiles_that_may_not_be_meant_as_ground_are_warned_of(saved):
    shaped = TILESET.replace("</tileset>", '<tile id="5"><objectgroup/></tile></tileset>')
    layers = layer([WALL] * 4 + [LAVA] * 4), layer([PLAIN] + [0] * 7, 'name="moss"')
    strange, shapes, covered = layout_of(saved(xml(*layers, tileset=shaped))).notes
    assert (
        strange.endswith("4 `lava`") and "collision" in shapes and covered.endswith("1 in `moss`")
    )
    assert "every tile is ground" in layout_of(saved(xml(layer([PLAIN] * 8)))).notes[0]


def test_cells_per_tile(saved):
    tree = group(thing('type="tree" x="24" y="8"'))
    path = saved(xml(properties(cells_per_tile=2), layer(GIDS), tree))
    assert letters(path) == ["..,,~~..", "..,,~~..", "##XX..XX", "##XX..XX"]
    assert layout_of(path).entities == (Placement("tree", (96, 96)),)


def test_an_infinite_map_is_the_rectangle_round_its_tiles(saved):
    chunks = [(-2, -2, [0, 0, 0, WALL]), (0, 0, [0, DEEP, 0, 0])]
    in_xml = "".join(
        f'<chunk x="{x}" y="{y}" width="2" height="2">{packed(gids, "zlib")}</chunk>'
        for x, y, gids in chunks
    )
    in_json = [{"x": x, "y": y, "width": 2, "height": 2, "data": gids} for x, y, gids in chunks]
    tiles = f'<layer><data encoding="base64" compression="zlib">{in_xml}</data></layer>'
    empty = '<layer><data encoding="csv"/></layer>'
    start = {"type": "objectgroup", "objects": [{"type": "start", "x": -8, "y": 8}]}
    for text in (
        xml(tiles, empty, group(thing('type="start" x="-8" y="8"')), infinite=1),
        as_json({"type": "tilelayer", "chunks": in_json}, start, infinite=True),
    ):
        layout = layout_of(saved(text))
        assert to_letters(layout.ground.grid(), TERRAIN_LETTERS) == ["X..", "..~"]
        assert layout.starts == ((16, 16),)


def test_points_rectangles_and_tile_objects_stand_at_their_centres(saved):
    objects = group(
        thing('id="2" type="gold_mine" x="16" y="16" width="32" height="16"', amount=900),
        thing('id="1" class="Peasant" x="10" y="20"', "<point/>", owner=1, facing="45.5", hp=""),
        thing(f'id="3" gid="{TREE | 1 << 31}" x="32" y="64" width="16" height="32"'),
        thing('id="4" type="farm" x="64" y="0" width="32" height="16" rotation="90"'),
        thing('id="5" type="archer" x="160" y="0" rotation="90"', "<point/>"),
    )
    path = saved(xml(objects, width=10, height=10))
    assert layout_of(path).entities == (
        Placement("peasant", (20, 280), owner=1, facing=45.5),
        Placement("gold_mine", (64, 272), amount=900),
        Placement("tree", (80, 224)),
        Placement("farm", (112, 288), facing=180),
        Placement("archer", (319, 319), facing=270),
    )
    assert len(load_scenario(path).players) == 2


def test_a_tilesets_alignment_and_a_layers_offset_move_objects(saved):
    tree = group(
        thing(f'gid="{TREE}" x="16" y="8" width="16" height="16"'), attributes='offsetx="4"'
    )
    centred = TILESET.replace("name=", 'objectalignment="center" name=')
    assert layout_of(saved(xml(tree, tileset=centred))).entities[0].at == (40, 48)


def test_an_isometric_map_is_read_along_its_grid(saved):
    trees = (
        thing('type="tree" x="40" y="8"'),
        thing(f'gid="{TREE}" x="48" y="16" width="32" height="48"'),
    )
    path = saved(xml(layer(GIDS), group(*trees), orientation="isometric", tilewidth=32))
    assert letters(path) == ROWS
    assert [each.at for each in layout_of(path).entities] == [(80, 48), (80, 48)]


def test_an_object_overrides_its_template_in_either_format(saved):
    saved(TILESET, "land.tsx")
    tree = thing(f'gid="{TREE}" width="16" height="16"', amount=5, hp=9)
    saved(f'<template><tileset firstgid="1" source="../land.tsx"/>{tree}</template>', "t/a.tx")
    own = [{"name": "amount", "type": "int", "value": 5}, {"name": "hp", "type": "int", "value": 9}]
    template = {"gid": TREE, "width": 16, "height": 16, "properties": own}
    link = {"firstgid": 1, "source": "../land.tsx"}
    saved(json.dumps({"type": "template", "tileset": link, "object": template}), "t/a.tj")
    for name in "t/a.tx", "t/a.tj":
        in_xml = thing(f'template="{name}" x="0" y="32" width="32"', amount=7)
        in_json = {"template": name, "x": 0, "y": 32, "width": 32}
        in_json["properties"] = [{"name": "amount", "value": 7}]
        objects = {"type": "objectgroup", "objects": [in_json]}
        for text in xml(group(in_xml), tileset=""), as_json(objects, tilesets=[]):
            assert layout_of(saved(text)).entities == (Placement("tree", (32, 16), amount=7, hp=9),)


def test_starts_regions_gates_and_painted_rectangles(saved):
    link = '<properties><property name="exit" type="object" value="7"/></properties>'
    objects = group(
        thing('id="1" type="start" x="100" y="100"', owner=1),
        thing('id="2" type="start" x="500" y="500"'),
        thing('id="3" type="region" name="North hill" x="16" y="0" width="32" height="16"'),
        thing('id="4" type="deep" x="0" y="0" width="32" height="16"'),
        f'<object id="5" type="way_gate" x="300" y="300">{link}</object>',
        thing('id="6" type="way_gate" x="400" y="300"', exit="64, 96"),
        thing('id="7" x="600" y="40"', "<point/>"),
    )
    path = saved(xml(layer([GROUND] * 1600), objects, width=40, height=40))
    scenario, layout = load_with_layout(path)
    assert layout.starts == ((1000, 280), (200, 1080))
    assert scenario.regions == {"North hill": Region((32, 1248), (96, 1280))}
    assert letters(path)[0].startswith("~~.") and set("".join(letters(path)[1:])) == {"."}
    assert [each.exit for each in scenario.entities[12:]] == [(1200, 1200), (64, 96)]
    assert scenario.rules.victory and layout.notes == ()


def test_a_scenario_gives_the_kinds_that_classes_name(saved):
    path = saved(xml(layer(GIDS), group(thing('type="quarry" x="8" y="8"', music="a.ogg"))))
    assert layout_of(path).notes[0].endswith("left out: 1 `quarry`")
    game = saved('map = "a.tmx"\n[kinds.quarry]\nfootprint = ["#"]', "game.toml")
    assert layout_of(game).entities == (Placement("quarry", (16, 48)),)
    assert layout_of(game).notes[0].endswith("ignored: 1 `music`")


def test_what_tiled_writes_and_its_parser_cannot_read_is_no_obstacle(saved):
    unset = '<properties><property name="tint" type="color" value=""/></properties>'
    old = '<!DOCTYPE map SYSTEM "map.dtd">\n<map'
    assert letters(saved(xml(unset, "<imagelayer/>", layer(GIDS)).replace("<map", old))) == ROWS
    unset = [{"name": "tint", "type": "color", "value": ""}]
    assert letters(saved(as_json({"type": "tilelayer", "data": GIDS}, properties=unset))) == ROWS


@pytest.mark.parametrize("spelling", [r": \1.0", r': "\1"'])
def test_json_numbers_as_other_tools_spell_them(saved, spelling):
    tree = {"gid": TREE, "x": 8, "y": 24, "properties": [{"name": "hp", "type": "int", "value": 9}]}
    text = as_json({"type": "tilelayer", "data": GIDS}, {"type": "objectgroup", "objects": [tree]})
    path = saved(re.sub(r": (\d+)", spelling, text))
    assert letters(path) == ROWS
    assert layout_of(path).entities == (Placement("tree", (32, 32), hp=9),)


def test_a_render_knows_the_tilesets_picture(saved, tmp_path):
    saved(TILESET.replace("<tile ", '<image source="a.png"/><tile ', 1), "art/land.tsx")
    path = saved(xml(tileset='<tileset firstgid="1" source="art/land.tsx"/>'))
    assert layout_of(path).images == (tmp_path / "art" / "a.png",)


BOMB = base64.b64encode(zlib.compress(bytes(1 << 22))).decode()
REFUSALS = [
    (xml(orientation="hexagonal"), "'hexagonal' map is not supported"),
    (as_json(orientation="staggered"), "'staggered' map is not supported"),
    (xml(layer(GIDS))[:-9], "not valid XML"),
    (as_json()[:-1], "truncated"),
    (" ", "the file is empty"),
    (as_json({"type": "objectgroup", "objects": [{"x": "N/A"}]}), "got `str` - at `$.x`"),
    (TILESET, "not a Tiled map"),
    (xml().replace("<map", '<!DOCTYPE map [<!ENTITY a "b">]><map'), "DOCTYPE"),
    (xml().replace(' width="4"', ""), "`width` is missing"),
    (xml(width=100_000), "over the limit"),
    (xml(properties(cells_per_tile=1024)), "4096 x 2048 cells is over the limit"),
    (xml(properties(cells_per_tile=1.5)), "`cells_per_tile` must be a whole number"),
    (xml(*[layer([])] * 9, width=2048, height=2048), "tiles in all layers"),
    (xml(infinite=1), "this one has none"),
    (xml(tilewidth=0), "size of its tiles"),
    (xml(layer(GIDS[1:], 'name="low"')), "layer `low`: it has 7 tiles, but its size needs 8"),
    (xml(layer([-1] * 8)), "not a whole number"),
    (xml(layer([9] * 8)), "tile 9 is in none of the tilesets"),
    (as_json({"type": "tilelayer", "compression": "zlib", "data": BOMB}), "not the 8 that"),
    (as_json({"type": "tilelayer", "compression": "zstd", "data": BOMB}), "tiles are damaged"),
    (as_json({"type": "tilelayer", "compression": "lz4", "data": BOMB}), "'lz4' is not"),
    (xml("<group>" * 2000, "</group>" * 2000), "nested too deeply"),
    (xml(tileset='<tileset firstgid="1" source="lost.tsx"/>'), "lost.tsx: no such file"),
    (xml(group(thing('id="3" type="peasnt"'))), "object 3: unknown class `peasnt`; did you mean"),
    (xml(group(thing('type="peasant"', onwer=1))), "did you mean `owner`?"),
    (xml(group(thing('type="peasant"', owner="red"))), "$.owner"),
    (xml(group(thing('type="peasant" x="-1"'))), "off the map"),
    (xml(group(thing('type="peasant" x="nan"'))), "not a finite number"),
    (xml(group(thing('type="way_gate"', exit=8))), "object 8, which the map does not have"),
    (xml(group(thing('type="region" width="8" height="8"'))), "a region needs a name"),
    (xml(group(thing('type="region" name="a"'))), "needs a width and a height"),
    (xml(group(thing('type="start"', owner=0) * 2)), "player 0 already has a start"),
    (xml(group(thing('type="start"', owner=1))), "player 1 has a start but player 0 has none"),
    # Each of these objects and chunks is damaged too, so the count comes before the parsing.
    (xml(group('<object x="?"/>' * 131_073)), "131,072 objects"),
    (as_json({"type": "group", "layers": [{"objects": [0] * 131_073}]}), "of 131,072 objects"),
    (as_json({"type": "tilelayer", "chunks": [0] * 131_072}), "131,072 layers and chunks"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_a_bad_map_is_refused(saved, refusal, text, cause):
    assert cause in refusal(saved(text))


GATE = {"id": 1, "type": "way_gate", "gid": 7, "x": 9, "y": 20, "rotation": 0, "width": 8}
WHOLE = [
    xml(
        layer(GIDS, 'offsetx="0"'), group(thing('type="way_gate" gid="7" x="9" y="20"', exit="8,8"))
    ),
    as_json(
        {"type": "tilelayer", "offsetx": 0, "data": GIDS},
        {"type": "objectgroup", "objects": [GATE | {"properties": [{"name": "exit", "value": 1}]}]},
    ),
]


@given(
    text=st.sampled_from(WHOLE),
    share=st.floats(0, 1),
    noise=st.sampled_from(["", "-1", "1e999", "9" * 400, "null", "[]", '{"a": 1}', '""', "0.5"]),
)
def test_a_map_with_any_value_replaced_loads_or_is_refused(tmp_path_factory, text, share, noise):
    values = list(re.finditer(r'(?<==")[^"]*|(?<=: )(?:"\w*"|\d+)', text))
    value = values[round(share * (len(values) - 1))]
    path = tmp_path_factory.mktemp("map") / "a.tmx"
    path.write_text(text[: value.start()] + noise + text[value.end() :])
    try:
        assert load_scenario(path).ground.width == 4
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
