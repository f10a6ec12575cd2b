import json
import os
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wayfield import InputError, load_scenario, orders
from wayfield_maps import grids
from wayfield_protocol.kinds import Kind, bundled_kinds
from wayfield_protocol.scenario import Placement, Player, TimedOrder

MANUAL = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text()

FILE = '''name = "Ford"
terrain = """
.,~
#X.
"""

[rules]
routing = "field"

[[player]]
gold = 500

[[entity]]
kind = "peasant"
owner = 1
at = [16, 48]
facing = 90

[[order]]
tick = 3
player = 1
type = "move"
units = [1]
to = [80, 16]
'''
OPEN = {"size": [64, 48]}
TREE = {"kind": "tree", "at": [64, 64]}


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_a_file_becomes_a_scenario(tmp_path):
    scenario = load_scenario(saved(tmp_path, "a.toml", FILE))
    assert scenario.name == "Ford"
    assert scenario.ground.grid().tolist() == [[0x4A, 0x4E, 0x40], [0x40, 0x08, 0x0A]]
    assert (scenario.rules.routing, scenario.rules.victory) == ("field", False)
    assert scenario.players == (Player(gold=500), Player())
    assert scenario.entities == (Placement("peasant", (16, 48), 1, 90),)
    assert scenario.orders == (TimedOrder(3, 1, orders.Move((1,), (80, 16))),)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("crlf.toml", FILE.replace("\n", "\r\n")),
        ("mark.toml", "\ufeff" + FILE),
        ("UPPER.TOML", FILE),
        ("blank.toml", FILE + "\n\n  \n"),
        ("ragged.toml", FILE.replace(".,~\n#X.", "\n    .,~  \n\t#X.\t\n")),
        ("same.json", json.dumps(tomllib.loads(FILE))),
        ("MARK.JSON", "\ufeff" + json.dumps(tomllib.loads(FILE), indent=1).replace("\n", "\r\n")),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert load_scenario(saved(tmp_path, name, content)) == load_scenario(tomllib.loads(FILE))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({}, "give `size`, `terrain` or `map`"),
        (OPEN | {"terrain": "."}, "not both"),
        (OPEN | {"sise": 1}, "unknown field `sise`"),
        (OPEN | {"rules": {"foq": True}}, "unknown field `foq`"),
        ({"size": [2049, 1]}, "over the limit of 2048 x 2048"),
        ({"size": [10**12, 10**12]}, "over the limit"),
        ({"size": [0, 4]}, "empty"),
        ({"terrain": " \n"}, "empty"),
        ({"terrain": "...\n.T."}, "terrain: row 2, column 2: 'T'"),
        ({"terrain": "...\n.."}, "row 2 has 2 cells, but row 1 has 3"),
        (OPEN | {"entity": [TREE, TREE | {"colour": 1}]}, "entity 2: Object contains unknown"),
        (OPEN | {"entity": [TREE | {"kind": "oak"}]}, "entity 1: unknown kind `oak`"),
        (OPEN | {"entity": [TREE | {"kind": "Town Hall"}]}, "did you mean `town_hall`?"),
        (OPEN | {"entity": [TREE | {"at": [2048, 0]}]}, "off the map"),
        (OPEN | {"entity": [TREE | {"at": [float("nan"), 0]}]}, "off the map"),
        (OPEN | {"entity": [TREE | {"at": []}]}, "entity 1"),
        (OPEN | {"entity": [TREE | {"at": [[1, 1]] * 131_073}]}, "limit of 131,072 entities"),
        (OPEN | {"entity": [TREE | {"owner": 24}]}, "owner"),
        (OPEN | {"entity": [TREE | {"footprint": "##"}]}, "a .tga file"),
        (OPEN | {"entity": [TREE | {"footprint": "no.tga"}]}, "entity 1: no.tga: no such file"),
        (OPEN | {"order": [{"type": "dance"}]}, "order 1: Invalid value 'dance'"),
        (OPEN | {"order": [{"type": "resign", "tick": -1}]}, "order 1"),
        (OPEN | {"kinds": {"peasant": {"sped": 1}}}, "kind `peasant`: Object contains unknown"),
        (OPEN | {"kinds": {"ghost": {}}}, "needs `movement` or a `footprint`"),
        (OPEN | {"kinds": {"Big Oak": {}}}, "the name of kind `Big Oak`"),
        (OPEN | {"kinds": {"peasant": {"builds": ["moon"]}}}, "`moon`, which is not a kind"),
        (OPEN | {"cost": [{"from": [0, 0], "to": [64, 64], "value": 255}]}, "<= 254"),
        (OPEN | {"cost": [{"from": [-9, 0], "to": [0, 64], "value": 2}]}, "covers no cell"),
        (OPEN | {"starts": [[-1, 0]]}, "the start [-1.0, 0.0] is off the map"),
        ({"size": [8, 8], "starts": [[128, 128]]}, "no room for a base"),
        (OPEN | {"packed": {"cells": "!!"}}, "packed.cells"),
        (OPEN | {"packed": {"costs": "".join(grids.pack(bytes(10**7)))}}, "the 3072 bytes"),
        (OPEN | {"packed": {"costs": "".join(grids.pack(bytes(3072)))}}, "1 to 254"),
        ({"map": "nowhere"}, "the bundled maps are crater-lake"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_scenario_is_refused_with_its_cause(refusal, table, cause):
    assert cause in refusal(table)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.toml", "size = [4, 4]\nname = oops", "line 2"),
        ("a.json", '{\n"size": [4, 4],\n}', "line 3"),
        ("a.json", "[]", "Expected `object`"),
        ("a.toml", b'size = [4, 4]\nname = "caf\xe9"', "line 2 is not UTF-8"),
        ("a.toml", "size = [4, 4]".encode("utf-16"), "save the file as UTF-8"),
        ("a.toml", "size = " + "[" * 100_000, "nested too deeply"),
        ("a.json", '{"size":' + "[" * 100_000, "nested too deeply"),
        ("a.toml", "a" + ".a" * 100_000 + " = 1", "too many parts"),
        ("a.toml", "size = " + "9" * 100_000, "not valid TOML"),
        ("a.toml", "[[entity]]\n" * 131_073, "limit of 131,072 entities"),
        ("a.toml", 'map = "a.toml"', "cannot have a `map` itself"),
        ("a.txt", "", "must end in one of .toml"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named(tmp_path, refusal, name, content, cause):
    message = refusal(saved(tmp_path, name, content))
    assert message.startswith(str(tmp_path / name))
    assert cause in message


def test_endless_and_huge_files_are_not_read(tmp_path, refusal):
    os.mkfifo(tmp_path / "pipe.toml")
    assert "not a regular file" in refusal(tmp_path / "pipe.toml")
    os.truncate(saved(tmp_path, "huge.toml", ""), 33 << 20)
    assert "32 MiB" in refusal(tmp_path / "huge.toml")


def test_terrain_that_looks_like_a_long_dotted_key_loads(tmp_path):
    path = saved(tmp_path, "a.toml", f'terrain = """\n{"X." * 1024}\n"""')
    assert load_scenario(path).ground.width == 2048


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "tree", "."]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "at", "type", "file", "cells", "tree"]), inner)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("key", ["size", "origin", "starts", "kinds", "entity", "order", "packed"])
@given(value=VALUES)
def test_any_value_loads_or_is_refused(key, value):
    try:
        assert load_scenario(OPEN | {key: value}).ground.cells
    except InputError as error:
        assert str(error)


def test_a_list_of_points_makes_an_entity_at_each():
    scenario = load_scenario(OPEN | {"entity": [TREE | {"at": np.array([[64, 64], [192, 64]])}]})
    assert [each.at for each in scenario.entities] == [(64, 64), (192, 64)]


def test_everyone_who_is_mentioned_is_a_player():
    spawn = {"type": "spawn", "kind": "peasant", "owner": 2, "at": [64, 64]}
    assert load_scenario(OPEN | {"order": [spawn]}).players == (Player(),) * 3


def test_costs_cover_the_cells_whose_centres_are_inside():
    areas = [
        {"from": [-999, 40], "to": [-10, 0], "value": 9},
        {"from": [-48, 0], "to": [0, 64], "value": 254},
    ]
    ground = load_scenario({"size": [3, 2], "origin": [-96, 0], "cost": areas}).ground
    assert list(ground.costs) == [9, 254, 254, 1, 254, 254]


def test_kinds_change_key_by_key_and_extend_the_table():
    changes = {"peasant": {"speed": 250}, "file": {"footprint": ["#"]}}
    kinds = load_scenario(OPEN | {"kinds": changes}).kinds
    assert list(kinds) == [*bundled_kinds(), "file"]
    assert (kinds["peasant"].speed, kinds["peasant"].radius) == (250, 16)
    assert bundled_kinds()["peasant"].speed == 190


def test_paths_are_relative_to_the_file_that_holds_them(tmp_path):
    (tmp_path / "art").mkdir()
    pixels = [[(255, 0, 255), (0, 0, 255), (0, 0, 0)], [(255, 255, 255), (0, 255, 0), (127, 0, 0)]]
    Image.fromarray(np.array(pixels, np.uint8)).save(tmp_path / "art" / "door.TGA")
    saved(tmp_path / "art", "kinds.toml", '[door]\nhp = 7\nfootprint = "door.TGA"')
    text = "size = [8, 8]\n[kinds]\nfile = 'art\\kinds.toml'\n[kinds.door]\nsight = 9"
    kinds = load_scenario(saved(tmp_path, "a.toml", text)).kinds
    assert kinds == {"door": Kind(hp=7, sight=9, footprint=("#-.", "X^."))}


def test_a_bad_texture_is_refused(tmp_path, refusal):
    table = OPEN | {"entity": [TREE | {"footprint": str(tmp_path / "a.tga")}]}
    Image.new("RGB", (65, 1)).save(tmp_path / "a.tga")
    assert "at most 64 pixels" in refusal(table)
    Image.new("RGB", (8, 8)).save(tmp_path / "a.tga")
    whole = (tmp_path / "a.tga").read_bytes()
    saved(tmp_path, "a.tga", whole[:30])
    assert "not a whole TGA image" in refusal(table)
    saved(tmp_path, "a.tga", whole[:12] + b"\xff" * 4 + whole[16:])
    assert "at most 64 pixels" in refusal(table)


def test_a_map_gets_bases_unless_the_scenario_has_its_own_forces():
    knight = {"kind": "knight", "owner": 0, "at": [4608, 3328]}
    plain = load_scenario({"map": "two-fords"})
    staged = load_scenario({"map": "two-fords", "entity": [knight]})
    both = load_scenario({"map": "two-fords", "entity": [knight], "bases": True}, players=1)
    assert [each.kind for each in plain.entities[:2]] == ["town_hall", "peasant"]
    assert plain.players == (Player(500, 150),) * 2
    assert not plain.rules.victory
    assert staged.entities[1:] == plain.entities[12:]
    assert both.entities == (staged.entities[0], *plain.entities[:6], *plain.entities[12:])


@pytest.mark.parametrize(
    "example", re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL), ids=lambda _: ""
)
def test_the_manuals_examples_load(example):
    table = tomllib.loads(example)
    assert len(load_scenario(table).entities) >= len(table.get("entity", ()))


def test_the_manual_explains_every_key():
    for key in (*Kind.__struct_fields__, *Placement.__struct_fields__, *bundled_kinds()):
        assert f"`{key}`" in MANUAL
