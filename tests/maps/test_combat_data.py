"""The damage table, research and abilities in a scenario file, and each mistake in them."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.sim.armoury import battle_scenario
from wayfield import InputError, load_scenario
from wayfield_maps.writing import scenario_toml
from wayfield_protocol.abilities import Ability, Effect
from wayfield_protocol.research import ResearchItem
from wayfield_protocol.stats import Stats
from wayfield_sim.world.combat_tables import Stat

MANUAL = (Path(__file__).parents[2] / "docs" / "combat.md").read_text()


def test_the_manuals_example_loads_and_every_key_is_explained():
    (example,) = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)
    assert list(load_scenario(tomllib.loads(example)).abilities) == ["heal", "frost"]
    for schema in (Ability, Effect, ResearchItem, Stats):
        assert [
            key for key in schema.__struct_fields__ if not re.search(rf"[` ]{key}[` ]", MANUAL)
        ] == []


def test_kernels_know_every_stat():
    assert tuple(stat.name.lower() for stat in Stat) == Stats.__struct_fields__


def test_a_written_scenario_loads_back_equal():
    scenario = battle_scenario()
    assert load_scenario(tomllib.loads(scenario_toml(scenario))) == scenario


def steel(**keys):
    return {"research": {"steel": {"at": "barracks"} | keys}}


def spell(*effects, **keys):
    return {"abilities": {"zap": {"target": "enemy", "effects": effects or [{"damage": 1}]} | keys}}


def knight(**keys):
    return {"kinds": {"knight": keys}}


SLOW = {"add": {"speed": -5}, "ticks": 5}
MISTAKES = [
    (steel(at="baracks"), "research.steel.at", "did you mean `barracks`"),
    (steel(at="footman"), "research.steel.at", "name a building"),
    (steel(kinds=["footmen"]), "research.steel.kinds", "did you mean `footman`"),
    (steel(add={"damage": 1}), "research.steel", "`kinds` is missing"),
    (steel(add={"armor": 1}), "research.steel.add", "did you mean `armour`"),
    (steel(add={"damage": 1.2}), "research.steel", "use `scale`"),
    (steel(add={"hp": float("nan")}), "`add.hp`", "must be between"),
    (steel(scale={"speed": 120}), "`scale.speed`", "such as 1.25"),
    (steel(cost={"glod": 1}), "research.steel.cost", "did you mean `gold`"),
    (steel(requires=["steal"]), "research.steel.requires", "did you mean `steel`"),
    (steel(requires=["knight"]) | knight(requires=["steel"]), ".requires", "makes a cycle"),
    ({"research": {"farm": {"at": "farm"}}}, "research.farm", "a kind's name"),
    (spell(target="enemies"), "abilities.zap.target", "did you mean `enemy`"),
    (spell(target="point"), "abilities.zap", "`area` is missing"),
    (spell(cost={"energy": 20}), "abilities.zap.cost", "write `energy = 20`"),
    (spell(requires=["baracks"]), "abilities.zap.requires", "did you mean `barracks`"),
    (spell({"damage": 1, "heal": 1}), "abilities.zap.effects[0]", "just one of"),
    (spell({"heel": 1}), "abilities.zap.effects[0]", "did you mean `heal`"),
    (spell({"add": {"speed": -5}}), "abilities.zap.effects[0]", "`ticks` is missing"),
    (spell({"heal": 5, "ticks": 5}), "abilities.zap.effects[0]", "add to `regen`"),
    (spell(SLOW, SLOW), "abilities.zap", "join their"),
    (spell({"summon": "farm"}), "abilities.zap.effects", "not a unit"),
    (spell({"damage": 1, "damage_type": "fire"}), "abilities.zap", "[damage_table.fire]"),
    (spell() | knight(abilities=["zapp"]), "kinds.knight.abilities", "did you mean `zap`"),
    (knight(min_range=70), "knight", "less than its `range`"),
    (knight(armor=1), "knight", "did you mean `armour`"),
    (knight(regen=float("nan")), "knight", "regen"),
    (knight(armour_type="heavy"), "kinds.knight.armour_type", "add `heavy = 1`"),
    (
        knight(armour_type="heavy") | {"damage_table": {"normal": {"heavy": 1, "hevy": 2}}},
        "damage_table.normal",
        "did you mean `heavy`",
    ),
    ({"damage_table": {"magic": {"normal": 2}}}, "damage_table", "give it to a kind"),
]


@pytest.mark.parametrize(("tables", "key", "fix"), MISTAKES, ids=lambda _: "")
def test_a_mistake_gets_one_line_with_the_key_and_the_fix(tables, key, fix):
    with pytest.raises(InputError) as caught:
        load_scenario({"size": [32, 32]} | tables)
    (line,) = str(caught.value).splitlines()
    assert key in line and fix in line
