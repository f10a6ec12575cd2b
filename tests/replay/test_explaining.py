"""`why`, `shrink`, `render` and `export`."""

import csv
import io
import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import wayfield
from tests.replay.helpers import ECONOMY, HALL, MINE, TREE, economy, record_economy
from wayfield_lab.corpus import read_golden
from wayfield_lab.doctor.diagnosis import Finding, diagnose
from wayfield_lab.replays.export import export
from wayfield_lab.replays.frames import simulated
from wayfield_lab.shrink import reductions
from wayfield_lab.shrink.search import shrink
from wayfield_lab.why.rts import explain
from wayfield_protocol.events import Event
from wayfield_protocol.replay_file import Frame


def told(table, ticks, unit):
    scenario = wayfield.load_scenario(table)
    return explain(scenario, simulated(scenario, 0, ticks), unit)


def order(kind, units, tick=0, player=0, **fields):
    return {"tick": tick, "player": player, "type": kind, "units": units, **fields}


def test_why_tells_a_workers_story(cli, match):
    replay = wayfield.open_replay(match)
    tick = next(f.tick for f in replay if f.tick > 120 and f.entities()["carrying"][4]) + 8
    result = cli("replay", "why", match, "--unit", 5, "--tick", tick)
    for phrase in (
        "peasant 5 (player 0)",
        "carrying 10 gold",
        "inside gold_mine 2",
        "delivered 10",
    ):
        assert phrase in result.out
    facts = cli("replay", "why", match, "--unit", 5, "--tick", tick, "--json").json
    assert (facts["order"], facts["phase"], facts["router"]) == ("harvest", "returning", "direct")


@pytest.mark.parametrize("words", [["--unit", 99], ["--unit", -1], ["--unit", 5, "--tick", 701]])
def test_why_refuses_a_unit_or_tick_that_is_not_there(cli, match, words):
    result = cli("replay", "why", match, *words)
    assert (result.status, result.err.count("\n")) == (2, 1)


def test_why_names_the_tree_given_up_and_the_reason():
    orders = [order("harvest", [7], target=TREE), {"tick": 5, "type": "remove", "target": TREE}]
    story = told(ECONOMY | {"order": orders}, 10, 7)
    assert [(each.target, each.reason) for each in story.given_up] == [(TREE, "target_gone")]
    assert "gave up tree 3: the target was gone" in story.sentences[-1]


def test_why_says_how_an_order_ended_and_how_a_unit_did():
    orders = [order("move", [5], to=[700, 300]), {"tick": 40, "type": "remove", "target": 5}]
    assert "it arrived" in " ".join(told(ECONOMY | {"order": orders}, 30, 5).sentences)
    dead = told(ECONOMY | {"order": orders}, 50, 5)
    assert (dead.alive, dead.history[-1].text) == (False, "left the world: removed")


def test_why_follows_a_chain_to_its_head():
    story = told(
        {
            "terrain": "#" * 20 + "\n" + "." * 20 + "\n" + "#" * 20,
            "entity": [{"kind": "peasant", "owner": 0, "at": [x, 48]} for x in (48, 112, 240)],
            "rules": {"crowd_policy": "direct_wait"},
            "order": [order("hold", [3]), *(order("move", [n], to=[600, 48]) for n in (1, 2))],
        },
        ticks=30,
        unit=1,
    )
    assert (story.blockers, story.cycle) == ([2, 3], [])
    assert story.sentences[-1] == "At the head of that chain, peasant 3 is holding its position."


def test_why_gives_the_place_in_the_route_queue():
    rows = ["." * 40 + ("#" if y else ".") + "." * 39 for y in range(80)]
    story = told(
        {
            "terrain": "\n".join(rows),
            "rules": {"routing": "field", "path_work_budget": 256},
            "entity": [{"kind": "peasant", "owner": 0, "at": [100, 100 * n]} for n in (1, 2, 3)],
            "order": [order("move", [n], to=[2400, 400 * n]) for n in (1, 2, 3)],
        },
        ticks=5,
        unit=3,
    )
    assert (story.wait, story.queue_place) == ("route", 3)
    assert "It is at place 3 in its team's route queue." in story.sentences


def test_shrink_has_nothing_to_do_in_a_healthy_match(cli, match, tmp_path):
    result = cli("replay", "shrink", match)
    assert (result.status, "nothing to shrink" in result.err) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("restored", [False, True])
def test_shrink_finds_a_late_fault_in_a_busy_match(cli, tmp_path, restored):
    orders = {
        0: {"type": "harvest", "units": [5, 6], "target": MINE},
        1: {"type": "train", "units": [HALL], "kind": "peasant"},
        2: {"type": "move", "units": [7], "to": [float("nan"), 0]},
        700: {"type": "hold", "units": [7]},
        701: {"type": "move", "units": [8], "to": [640, 100]},
    }
    sim = wayfield.Simulation(economy(rules={"crowd_policy": "direct_wait"}), seed=2)
    if restored:
        record_economy(tmp_path / "late.wfr", 650, orders=orders, sim=sim)
    record_economy(tmp_path / "late.wfr", 900, orders=orders, sim=sim)
    result = cli("replay", "shrink", "late.wfr", "--json").json
    scenario, ticks, seed = read_golden(tmp_path / result["file"])
    assert (len(scenario.entities), len(scenario.orders), seed) == (2, 1, 2)
    assert [
        (f.kind, f.tick < 150) for f in diagnose(scenario, simulated(scenario, seed, ticks))
    ] == [("stall", True)]


def test_shrink_takes_a_test_of_the_callers_own():
    def any_gold(scenario, seed, ticks):
        frames = simulated(scenario, seed, ticks)
        paid = (frame.tick for frame in frames if frame.resources[0].gold_mined)
        return next((Finding("paid", tick, 0, "") for tick in paid), None)

    scenario = economy(order=[order("harvest", [5, 6, 7, 8], tick=9, target=MINE)])
    case = shrink(scenario, 0, any_gold(scenario, 0, 200), test=any_gold)
    assert [each.kind for each in case.scenario.entities] == ["town_hall", "gold_mine", "peasant"]
    assert [(each.tick, each.order.units) for each in case.scenario.orders] == [(0, (3,))]


def test_cutting_entities_renumbers_those_made_in_play():
    scenario = economy(
        order=[order("follow", [5, 9], target=8), order("harvest", [6], target=TREE)]
    )
    (timed,) = reductions.with_entities(scenario, [HALL, 6, 8]).orders
    assert (timed.order.units, timed.order.target) == ((4,), 3)


def test_render_draws_the_track_of_the_chosen_unit(cli, match):
    def coloured(*words):
        assert cli("replay", "render", match, "--area", "0,0,1536,1024", *words).status == 0
        # Peasant 8 walks from (640, 592) to (1400, 100), and nobody else comes near its way.
        pixels = np.asarray(Image.open("match.png").resize((1536, 1024)), int)[800:900, 1150:1350]
        return (pixels[..., 2] > pixels[..., 0] + 40).any()

    assert coloured("--unit", 8) and coloured()
    assert not coloured("--unit", 5) and not coloured("--from", 200, "--to", 500)


def test_render_animates_a_range(cli, match):
    assert cli("replay", "render", match, "-o", "a.gif", "--to", 19, "--scale", 4).status == 0
    assert Image.open("a.gif").n_frames == 20
    for words in (["--from", 9, "--to", 3], ["-o", match], ["--unit", 99], ["--area", "1,2"]):
        assert cli("replay", "render", match, *words).status == 2


def test_exported_changes_add_up_to_the_last_frame(cli, match):
    lines = [json.loads(line) for line in cli("replay", "export", match).out.splitlines()]
    latest = {line["id"]: (line["kind"], line["x"], line["y"], line["amount"]) for line in lines}
    entities = wayfield.open_replay(match).seek(700).entities()
    assert [latest[each] for each in entities["id"]] == entities[
        ["kind", "x", "y", "amount"]
    ].tolist()
    for entity in latest:
        own = [line | {"tick": 0} for line in lines if line["id"] == entity]
        assert all(before != after for before, after in pairwise(own))
    table = cli("replay", "export", match, "--format", "csv").out.splitlines()
    spelt = [{key: json.dumps(value).strip('"') for key, value in each.items()} for each in lines]
    assert list(csv.DictReader(table)) == spelt


def test_export_writes_each_table_as_csv(cli, match, tmp_path):
    def rows(table, *words):
        report = cli("replay", "export", match, "--table", table, "-o", "t.CSV", "--json", *words)
        found = list(csv.DictReader((tmp_path / "t.CSV").read_text().splitlines()))
        assert report.json["rows"] == len(found)
        return found

    gold = sum(int(e["amount"]) for e in rows("events") if e["reason"] == "gold")
    assert gold == int(rows("players", "--from", 700)[0]["gold_mined"]) > 0
    assert [each["tick"] for each in rows("orders", "--unit", 8)] == ["20", "600", "640"]
    assert len(rows("entities", "--unit", 4, "--to", 9)) == 10


def test_text_in_a_csv_is_never_a_formula():
    frame = Frame(1, None, [Event("=cmd()", 1, reason="a\nb", amount=-3)], (), {})
    export([frame], "events", "csv", out := io.StringIO())
    assert out.getvalue().splitlines()[1].startswith("1,'=cmd(),0,a\\nb,,,0,-3,")


def test_cutting_a_spawn_order_renumbers_what_is_made_after_it():
    spawns = [
        {"tick": n, "type": "spawn", "kind": "wisp", "owner": 0, "at": [700, 100]} for n in (0, 1)
    ]
    scenario = economy(order=[*spawns, order("hold", [5, 9, 10], tick=2)])
    made = reductions.spawns(scenario, simulated(scenario, 0, 3))
    assert made == {0: 9, 1: 10}
    assert reductions.with_orders(scenario, [1, 2], made).orders[1].order.units == (5, 9)


def test_cutting_entities_renumbers_a_spawned_units_first_order():
    first = {"type": "harvest", "target": TREE}
    scenario = economy(order=[{"type": "spawn", "kind": "wisp", "at": [9, 9], "order": first}])
    for kept, wanted in (([HALL, TREE], first | {"target": 2}), ([HALL], None)):
        assert reductions.with_entities(scenario, kept).orders[0].order.order == wanted


def test_why_sees_through_shuffling():
    scenario = economy()
    start = next(simulated(scenario, 0, 0))

    def frame(tick):
        rows = start.rows.copy()
        rows[["order", "goal_x"]][4] = wayfield.OrderType.MOVE, 1
        rows["x"][4] += 4000 * (tick % 2)
        rows["blocker"][4] = 6 * (tick % 4 == 0)
        return Frame(tick, rows, (), start.resources, start.kinds)

    story = explain(scenario, map(frame, range(52)), 5)
    assert "It has been shuffling within 96 of this spot for 51 ticks." in story.sentences
    assert story.blockers == [6]
