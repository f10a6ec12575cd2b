"""Research: what it costs, where it queues, and whose stats it changes."""

import numpy as np
import pytest

from tests.sim.armoury import KINDS, TABLES
from tests.sim.stage import Stage, thing

BARRACKS, FOOTMAN, THEIRS, FARM = 1, 2, 3, 4


def base(gold=100, **tables):
    entities = [
        thing("barracks", 256, 256, 0),
        thing("footman", 200, 800, 0, hp=400),
        thing("footman", 1800, 1400, 1),
        thing("farm", 640, 256, 0),
    ]
    return Stage(entities, players=[{"gold": gold}, {}], game=TABLES | tables)


def research(stage, name, units=BARRACKS):
    stage.order("research", units, name=name)
    stage.until(lambda: any(each.name == name for each in stage.of("researched")), 30)


def test_it_changes_one_players_units_both_living_and_new():
    stage = base()
    stage.order("move", FOOTMAN, to=[1900, 800])
    research(stage, "steel")
    assert stage.sim.tick == 10 and stage.sim.stock(0)["gold"] == 50
    assert [stage.sim.resources(seat).research for seat in (0, 1)] == [("steel",), ()]
    stage.script("spawn", kind="footman", at=[200, 1200], owner=0)
    before = stage.at(FOOTMAN)[0]
    stage.step(10)
    assert stage.at(FOOTMAN)[0] - before == pytest.approx(300, abs=1)
    rows = stage.sim.entities("footman")
    assert rows[["hp", "max_hp", "speed"]].tolist() == [
        (480, 500, 300),
        (420, 420, 270),
        (500, 500, 300),
    ]


def test_additions_come_before_factors():
    stage = base()
    research(stage, "steel"), research(stage, "drill")
    stage.script("set_position", FOOTMAN, to=[1720, 1400])
    stage.step(12)
    assert {(each.target, each.amount) for each in stage.of("damaged")} == {
        (FOOTMAN, 30),
        (THEIRS, 12),
    }


def test_what_is_refused():
    stage = base(gold=60)
    for name, units in (("stel", 1), ("steel", FARM), ("drill", 1), ("steel", 1), ("steel", 1)):
        stage.order("research", units, name=name)
    stage.step(20)
    stage.order("research", BARRACKS, name="steel")
    stage.step()
    refusals = ["unknown_name", "not_capable", "missing_requirement", *["already_researched"] * 2]
    assert stage.reasons("order_refused") == refusals
    poor = base(gold=49)
    poor.order("research", BARRACKS, name="steel")
    poor.step()
    assert poor.reasons("order_refused") == ["not_enough_gold"]


def test_a_kind_may_require_it():
    stage = base(gold=500, kinds=KINDS | {"footman": {"requires": ["steel"]}})
    for _ in range(2):
        stage.order("train", BARRACKS, kind="footman")
        stage.order("research", BARRACKS, name="steel")
        stage.step(12)
    assert stage.reasons("order_refused") == ["missing_requirement", "already_researched"]
    assert stage.history(BARRACKS, "order")[-1] == stage[BARRACKS]["order"] != 0


@pytest.mark.parametrize(
    "order",
    [
        {"type": "stop", "units": [1]},
        {"type": "cancel", "units": [1], "index": 1},
        {"type": "remove", "target": 1},
    ],
)
def test_research_that_is_called_off_is_refunded_and_can_be_bought_again(order):
    stage = base(gold=185)
    stage.order("train", BARRACKS, kind="footman")
    stage.order("research", BARRACKS, name="steel")
    stage.step(3)
    assert stage.sim.queues(0)[["place", "kind", "name"]].tolist() == [
        (0, "footman", ""),
        (1, "", "steel"),
    ]
    stage.sim.submit(None, order)
    stage.script("spawn", kind="barracks", at=[1280, 256], owner=0)
    stage.step()
    assert stage.sim.stock(0)["gold"] == (50 if order["type"] == "cancel" else 185)
    research(stage, "steel", 5)


def test_of_several_buildings_the_least_busy_takes_it():
    stage = base(gold=500)
    research(stage, "steel")
    stage.order("train", BARRACKS, kind="footman")
    stage.order("research", [BARRACKS, FARM], name="drill")
    stage.step(2)
    assert stage[FARM]["progress"] == 40 and stage[BARRACKS]["queued"] == 0


def test_a_unit_that_changes_hands_takes_its_new_owners_stats():
    stage = base()
    research(stage, "steel")
    stage.script("set_owner", FOOTMAN, owner=1)
    stage.script("set_owner", THEIRS, owner=0)
    stage.step()
    assert stage.sim.entities("footman")[["hp", "max_hp"]].tolist() == [(420, 420), (500, 500)]


@pytest.mark.parametrize("building_first", [True, False])
def test_units_walk_faster_from_the_tick_after_whatever_their_ids(building_first):
    entities = [thing("barracks", 256, 256, 0), thing("footman", 200, 800, 0)]
    building, unit = (1, 2) if building_first else (2, 1)
    stage = Stage(entities[:: 1 if building_first else -1], players=[{"gold": 50}], game=TABLES)
    stage.order("move", unit, to=[1900, 800])
    research(stage, "steel", building)
    stage.step()
    assert np.diff(stage.track(unit)[-3:, 0]).tolist() == [27, 30]
