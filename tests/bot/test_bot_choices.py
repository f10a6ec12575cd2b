"""What the bot orders when it is shown a still view."""

import ast
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

import wayfield
from wayfield import Event, Simulation, StandardBot, load_scenario, orders
from wayfield_client import bot as bot_package
from wayfield_client.bot.army import LAST_STAND_TICK
from wayfield_maps.footprints import occupied
from wayfield_protocol.codes import NO_BUILD, NO_WALK
from wayfield_protocol.entities import UNFINISHED
from wayfield_protocol.events import Resources
from wayfield_protocol.shapes import corner_cell, shape

RICH = Resources(gold=500, lumber=150, food_used=5, food_cap=12)
BROKE = Resources(food_used=5, food_cap=12)


def view(scenario, **changes):
    return replace(Simulation(scenario).view(0), **changes)


def first_orders(scenario, sort, stock=RICH, level="normal", **changes):
    given = StandardBot(level).act(view(scenario, resources=stock, **changes))
    return [order for order in given if isinstance(order, sort)]


def staged(*extras, **keys):
    """Player 0's hall is entity 1, their peasant 2 and the mine 3."""
    base = [("town_hall", 0, 640, 640), ("peasant", 0, 900, 640), ("gold_mine", None, 1400, 640)]
    entities = [{"kind": k, "owner": o, "at": [x, y]} for k, o, x, y in (*base, *extras)]
    return load_scenario({"size": [200, 64], "entity": entities, **keys})


@pytest.mark.parametrize("name", ["two-fords", "crater-lake"])
def test_the_opening_mines_cuts_trains_and_builds(name):
    scenario = load_scenario(name)
    targets = (each.target for each in first_orders(scenario, orders.Harvest))
    assert sorted(scenario.entities[n - 1].kind for n in targets) == ["gold_mine"] * 3 + ["tree"]
    assert [each.kind for each in first_orders(scenario, orders.Train)] == ["peasant"]

    (build,) = first_orders(scenario, orders.Build)
    grid = occupied(scenario.ground, scenario.entities, scenario.kinds)
    x, y = corner_cell(shape(scenario.kinds["barracks"].footprint), build.at, (0, 0))
    assert build.kind == "barracks"
    assert not (grid[y : y + 12, x : x + 12] & NO_BUILD).any()
    assert not (grid[y - 2 : y + 14, x - 2 : x + 14] & NO_WALK).any()


def test_it_never_orders_what_it_cannot_pay_for():
    scenario = load_scenario("two-fords")
    assert not first_orders(scenario, orders.Train | orders.Build, BROKE)
    assert len(first_orders(scenario, orders.Train | orders.Build, Resources(200, 99, 5, 12))) == 1


def test_it_builds_on_its_own_side_of_a_wall():
    scenario = staged(size=None, terrain=("." * 32 + "#" + "." * 40 + "\n") * 64)
    (build,) = first_orders(scenario, orders.Build)
    assert build.at[0] < 32 * 32


def test_it_plays_with_kinds_of_other_names():
    hut = {"footprint": ["##", "##"], "feeds": 9, "gold": 5}
    scenario = staged(kinds={"hut": hut, "peasant": {"builds": ["hut"]}})
    (build,) = first_orders(scenario, orders.Build, Resources(500, 150, 12, 12))
    assert build.kind == "hut"


def test_an_abandoned_building_is_finished():
    scenario = staged(("farm", 0, 640, 1200))
    rows = view(scenario).rows.copy()
    rows["flags"][3] |= UNFINISHED
    assert first_orders(scenario, orders.Repair, rows=rows) == [orders.Repair((2,), 4)]


def test_a_mine_that_failed_is_left_alone():
    scenario = staged(("gold_mine", None, 3000, 640))
    bot, seen = StandardBot(), view(scenario, resources=BROKE)
    assert bot.act(seen) == [orders.Harvest((2,), 3)]
    failure = Event("order_failed", 1, 2, "route_unreachable", order="harvest")
    assert bot.act(replace(seen, tick=1, events=[failure])) == []
    assert bot.act(replace(seen, tick=30)) == [orders.Harvest((2,), 4)]


@pytest.mark.parametrize(("team", "defends"), [(1, True), (0, False)])
def test_it_defends_against_enemies_but_not_allies(team, defends):
    others = ("footman", 0, 300, 300), ("knight", 1, 640, 1300), ("farm", 2, 6000, 640)
    scenario = staged(*others, player=[{"team": 0}, {"team": team}])
    expected = [orders.AttackMove((4,), (640, 1300))] if defends else []
    assert first_orders(scenario, orders.AttackMove) == expected


def test_it_looks_for_an_unseen_enemy_at_a_far_mine():
    scenario = staged(("footman", 0, 300, 300), ("gold_mine", None, 6000, 640))
    assert first_orders(scenario, orders.AttackMove) == [orders.AttackMove((4,), (6000, 640))]


def test_with_no_far_mine_it_searches_ground_that_it_can_reach():
    terrain = ("." * 56 + "#" * 144 + "\n") * 64
    scenario = staged(("footman", 0, 1700, 1500), size=None, terrain=terrain)
    (search,) = first_orders(scenario, orders.AttackMove)
    assert search.to[0] < 56 * 32
    assert math.dist(search.to, (1700, 1500)) > 500


def test_in_the_end_the_workers_fight_too():
    scenario = staged(("farm", 1, 6000, 640))
    assert not first_orders(scenario, orders.AttackMove)
    last = first_orders(scenario, orders.AttackMove, tick=LAST_STAND_TICK)
    assert last == [orders.AttackMove((2,), (6000, 640))]


def test_with_nothing_left_it_gives_no_orders():
    scenario = staged()
    assert first_orders(scenario, object, rows=view(scenario).rows[2:]) == []


def test_it_imports_and_reads_only_what_is_public():
    """Besides the package's exports: constants of the protocol, and types for annotations."""
    public = {*wayfield.__all__, *orders.__all__, "Point", "Rows", "Kind"}
    for path in Path(bot_package.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and re.match(
                r"wayfield(?!_client\.bot\.)", node.module
            ):
                assert node.module.startswith("wayfield_protocol.")
                assert all(each.name in public or each.name.isupper() for each in node.names), path
            if isinstance(node, ast.Attribute) and node.attr.startswith("_"):
                assert ast.unparse(node.value) == "self" or node.attr in (
                    "_make",
                    "_fields",
                    "_replace",
                )
