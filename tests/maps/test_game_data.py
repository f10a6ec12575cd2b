"""A game's own tables in a scenario file, and what is said of each mistake in them."""

import re
import tomllib
from pathlib import Path
from typing import get_args

import pytest

from wayfield import InputError, load_scenario
from wayfield_lab.shrink.reductions import SIMPLIFICATIONS
from wayfield_maps.writing import scenario_toml
from wayfield_protocol.kinds import Kind, bundled_kinds
from wayfield_protocol.wins import Win

MANUAL = Path(__file__).parents[2] / "docs" / "economy.md"
OPEN = {"size": [32, 32]}
GAME = tomllib.loads("""
size = [32, 32]
resources = ["gold", "lumber", "stone"]
meta = { title = "Hill", "two words" = [1, 2.5, { deep = true }] }

[[player]]
stock = { stone = 100, gold = 5 }

[kinds.bishop]
extends = "priest"
cost = { lumber = 0 }
meta = { rank = 2 }

[kinds.priest]
extends = "archer"
cost = { gold = 120, stone = 20 }
requires = ["barracks"]
meta = { icon = "priest.png" }

[kinds.archer]
hp = 99

[kinds.peasant]
loads = { stone = 10 }

[regions.hill]
from = [100, 100]
to = [300, 300]

[[win]]
type = "hold"
region = "hill"
ticks = 600
players = [0]
""")


def kinds(**tables):
    return OPEN | {"kinds": tables}


def test_a_kind_extends_its_base_as_changed_wherever_that_is_written():
    scenario = load_scenario(GAME)
    priest, bishop = scenario.kinds["priest"], scenario.kinds["bishop"]
    assert list(scenario.kinds) == [*bundled_kinds(), "bishop", "priest"]
    assert (priest.gold, priest.price) == (120, {"gold": 120, "lumber": 10, "stone": 20})
    assert (bishop.hp, bishop.price) == (99, {"gold": 120, "stone": 20})
    assert (bishop.requires, bishop.meta) == (("barracks",), {"icon": "priest.png", "rank": 2})
    assert scenario.kinds["peasant"].carries == {"gold": 10, "lumber": 10, "stone": 10}
    assert (scenario.players[0].gold, scenario.players[0].stock) == (5, {"stone": 100})
    assert scenario.public().players[0].holdings == {}


def test_a_change_on_top_of_a_file_of_kinds_reaches_what_extends_it(tmp_path):
    (tmp_path / "k.toml").write_text('[ogre]\nextends = "knight"\n[chief]\nextends = "ogre"\n')
    table = load_scenario(kinds(file=str(tmp_path / "k.toml"), ogre={"hp": 7})).kinds
    assert list(table) == ["ogre", "chief"] and table["chief"].hp == 7


@pytest.mark.parametrize(
    ("name", "keys", "is_tree"),
    [
        ("bush", {"extends": "tree", "resource": "stone"}, True),
        ("bush", {"extends": "tree", "resource": "gold"}, True),
        ("pile", {"extends": "gold_mine", "resource": "lumber"}, False),
        ("rock", {"footprint": ["#"], "resource": "stone"}, False),
        ("rock", {"extends": "gold_mine", "resource": "stone", "gather": "tree"}, True),
        ("tree", {"resource": "stone"}, True),
        ("tree", {"resource": "stone", "gather": "mine"}, False),
        ("tree", {"resource": "gold"}, False),
        ("gold_mine", {"resource": "lumber"}, True),
    ],
)
def test_a_source_is_gathered_as_its_base_is_but_as_released_in_old_files(name, keys, is_tree):
    scenario = load_scenario(kinds(**{name: keys}) | {"resources": ["stone"]})
    assert (scenario.kinds[name].is_tree, scenario.kinds[name].is_mine) == (is_tree, not is_tree)
    assert scenario.resources == ("gold", "lumber", "stone")
    assert load_scenario(tomllib.loads(scenario_toml(scenario))) == scenario


def test_a_game_is_written_out_and_loads_back_equal():
    scenario = load_scenario(GAME)
    assert load_scenario(tomllib.loads(scenario_toml(scenario))) == scenario


def test_kinds_and_players_can_still_be_hashed():
    scenario = load_scenario(GAME)
    assert len({*scenario.kinds.values(), *load_scenario(GAME).kinds.values()}) == 21
    assert scenario.players[0] in {scenario.players[0]}
    assert Kind(footprint=("#",), cost={"gold": 3}) == Kind(footprint=("#",), gold=3)


def win(**keys):
    return GAME | {"win": [keys]}


def nested(depth):
    table = {}
    for _ in range(depth):
        table = {"a": table}
    return table


STONE = {"resources": ["stone"]}
MISTAKES = [
    (kinds(a={"extends": "archr"}), "kinds.a.extends names `archr`", "did you mean `archer`?"),
    (kinds(a={"extend": "archer"}), "kind `a`", "did you mean `extends`?"),
    (kinds(pesant={"speed": 250}), "kind `pesant`", "did you mean `peasant`?"),
    (kinds(ogre={"hp": 900}), "kind `ogre`", "with `extends`"),
    (kinds(farm={"cost": 50}), "`$.cost`", "write it as a table"),
    (kinds(farm={"hp": 1.5}), "`$.hp`", "use a whole number"),
    (kinds(a={"extends": ["archer"]}), "kind `a`", "`$.extends`"),
    (kinds(a={"extends": "b"}, b={"extends": "a"}), ".extends makes a cycle", "`b` -> `a`"),
    (kinds(farm={"extends": "farm"}), "kinds.farm.extends", "`farm` -> `farm`"),
    (
        kinds(farm={"requires": ["tower"]}, tower={"requires": ["tree", "farm"]}),
        ".requires makes a cycle",
        "`farm` -> `tower`",
    ),
    (kinds(farm={"requires": ["baracks"]}), "kinds.farm.requires", "did you mean `barracks`?"),
    (kinds(farm={"requires": "barracks"}), "`$.requires`", "write it as a list"),
    (kinds(farm={"cost": {"stone": 1}}), "kinds.farm.cost", "add it to `resources`"),
    (kinds(farm={"cost": {"ston": 1}}) | STONE, "kinds.farm.cost", "did you mean `stone`?"),
    (kinds(farm={"cost": {"stone": -1}}) | STONE, "kind `farm`", ">= 0 - at `$.cost.stone`"),
    (kinds(farm={"cost": {"gold": "5"}}), "`$.cost.gold`", "leave out the quotes"),
    (kinds(farm={"cost": {"Gold": 5}}), "`Gold` in `$.cost`", "use lower-case letters"),
    (kinds(farm={"cost": {"gold": 5}, "gold": 6}), "kind `farm`", "`cost.gold` disagree"),
    (kinds(farm={"accepts": ["lumbr"]}), "kinds.farm.accepts", "did you mean `lumber`?"),
    (kinds(farm={"icon": "a.png"}), "`icon`", "go under `meta`"),
    (kinds(farm={"trains": ["tower"]}), "kinds.farm.trains", "belongs in a kind's `builds`"),
    (kinds(tree={"gather": "bush"}), "`$.gather`", "choose from `mine`, `tree`"),
    (kinds(farm={"gather": "tree"}), "kind `farm`", "needs a `resource`"),
    (kinds(farm={"meta": {"text": "x" * 20_000}}), "kind `farm`", "`meta` may be 16,384 bytes"),
    (kinds(farm={"meta": {"n": 1 << 70}}), "kind `farm`", "a number in `meta`"),
    (OPEN | {"meta": nested(5000)}, "scenario", "nested too deeply"),
    (
        kinds(knight={"loads": {"stone": 1}}, tree={"resource": "stone"}) | STONE,
        "kinds.knight",
        "set its `chop`",
    ),
    (OPEN | {"resource": ["stone"]}, "`resource`", "did you mean `resources`?"),
    (OPEN | {"resources": ["stone", "stone"]}, "resources", "twice"),
    (OPEN | {"resources": ["player"]}, "resources", "choose another name"),
    (OPEN | {"resources": list("abcdefghi")}, "`$.resources`", "<= 8"),
    (OPEN | {"resources": list("abcdefg")}, "resources", "with the gold and lumber"),
    (OPEN | {"player": [{"stock": {"iron": 1}}]}, "player 0: stock", "add it to `resources`"),
    (OPEN | {"player": [{"stock": {"gold": 1}, "gold": 2}]}, "player 0", "disagree"),
    (OPEN | {"rules": {"crowd_policy": "flo"}}, "`$.rules.crowd_policy`", "did you mean `flow`?"),
    (win(type="hodl"), "win 1", "did you mean `hold`?"),
    (win(type="hold", region="hil", ticks=5), "win 1: region", "did you mean `hill`?"),
    (win(type="hold", region="hill", tick=5), "win 1", "did you mean `ticks`?"),
    (win(type="hold", region="hill"), "win 1", "missing required field `ticks`"),
    (win(type="reach", region="hill", kinds=["farm"]), "win 1: kinds", "only units"),
    (win(type="own", kinds=["fram"]), "win 1: kinds", "did you mean `farm`?"),
    (win(type="collect", stock={}), "win 1", "needs an amount"),
    (win(type="survive", ticks=5, players=[1]), "win 1: players", "count from 0"),
]


@pytest.mark.parametrize(("table", "key", "fix"), MISTAKES, ids=lambda _: "")
def test_a_mistake_gets_one_line_with_the_key_and_the_fix(table, key, fix):
    with pytest.raises(InputError) as caught:
        load_scenario(table)
    (line,) = str(caught.value).splitlines()
    assert key in line and fix in line


def test_the_manuals_game_loads_and_the_manual_lists_every_win():
    (example,) = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(), re.S)
    scenario = load_scenario(tomllib.loads(example))
    assert scenario.kinds["ranger"].price == {"gold": 120, "lumber": 10, "stone": 20}
    for each in get_args(Win):
        assert f"| `{each.__struct_config__.tag}` |" in MANUAL.read_text()


def test_each_way_to_shrink_a_game_leaves_a_file_that_loads():
    far = {"size": [256, 256], "entity": [{"kind": "peasant", "owner": 0, "at": [7000, 7000]}]}
    scenario = load_scenario(GAME | far)
    for simplify in SIMPLIFICATIONS:
        simpler = simplify(scenario)
        assert load_scenario(tomllib.loads(scenario_toml(simpler))) == simpler
