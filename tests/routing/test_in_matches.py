"""Routing inside whole matches: waits and their events, saves, and real maps."""

from pathlib import Path

import msgspec
import numpy as np
import pytest

import wayfield
from tests.routing import rig
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield_protocol.codes import RouterKind
from wayfield_protocol.scenario import Placement
from wayfield_sim.compiler.store import as_array
from wayfield_sim.routing import inspect

ROUTE_WAIT = Path(__file__).parents[2] / "replays" / "route-wait.toml"
WALLED = terrain(64, 48, ("#", 30, 0, 31, 40))
SLOW = {"routing": "field", "path_work_budget": 256}


def waits(events, which):
    return [event for event in events if event.type == f"route_wait_{which}"]


def test_a_waiting_unit_stands_and_says_what_it_waits_for():
    stage = Stage([peasant(336, 336), peasant(336, 528, facing=180)], WALLED, **SLOW)
    stage.order("move", 1, to=[1616, 336])
    stage.order("move", 2, to=[1808, 112])
    stage.settle(400)
    begin, end = stage.of("route_wait_begin", 2) + stage.of("route_wait_end", 2)
    assert (begin.tick, begin.at, begin.job, begin.depth) == (1, (1808, 112), (1616, 336), 2)
    assert end.ticks == end.tick - 1 > stage.of("route_wait_end", 1)[0].ticks > 0
    assert (stage.track(2)[: end.tick] == (336, 528)).all()
    assert set(stage.history(2, "wait")[: end.ticks]) == {wayfield.Wait.ROUTE}
    assert stage.reasons("order_done") == ["arrived"] * 2


def test_repeating_an_order_does_not_restart_its_wait():
    lengths = []
    for repeats in (0, 40):
        stage = Stage([peasant(336, 336)], WALLED, **SLOW)
        stage.order("move", 1, to=[1616, 336])
        for _ in range(repeats):
            stage.step()
            stage.order("move", 1, to=[1616, 336])
        stage.settle(400)
        lengths.append([event.ticks for event in stage.of("route_wait_end")])
    assert lengths[0] == lengths[1] != []


def test_a_chaser_is_served_in_its_turn_while_later_requests_keep_coming():
    sim = wayfield.Simulation(wayfield.load_scenario(ROUTE_WAIT), seed=1)
    events = sim.run(600)
    served = [event.entity for event in waits(events, "end")]
    assert served[:13] == [1, 2, 3, 4, 13, *range(5, 13)]
    assert len(served) == len(waits(events, "begin"))
    assert sum(event.type == "order_done" and event.order == "move" for event in events) == 12
    assert [event.entity for event in events if event.type == "died"] == [14]


@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
def test_a_save_at_any_tick_keeps_half_built_fields_and_the_queue(routing):
    trees = [thing("tree", 992, 1312 + 64 * row) for row in range(3)]
    units = block("peasant", 112, 112, 5, 30, 64) + block("footman", 112, 800, 4, 4, 96)
    stage = Stage(trees + units, WALLED, routing=routing, path_work_budget=256)
    for unit in range(4, 38):
        stage.order("move", unit, to=[1100 + 27 * unit, 100 + 90 * (unit % 7)])
    sim, copies = stage.sim, []
    edits = {
        3: {"type": "remove", "target": 1},
        6: {"type": "spawn", "kind": "farm", "owner": 0, "at": [1088, 1216]},
        14: {"type": "remove", "target": 2},
    }
    for tick in range(60):
        if tick < 20:
            copies.append(wayfield.Simulation.restore(sim.save()))
        for each in (sim, *copies):
            if tick in edits:
                each.submit(None, edits[tick])
        stage.events += (events := sim.step())
        for copy in copies:
            assert copy.step() == events and copy.state_hash() == sim.state_hash(), sim.diff(copy)
    assert stage.of("route_wait_end") and sim.check() == []


def test_looking_at_routes_changes_nothing():
    hashes = []
    for looks in (False, True):
        stage = Stage([peasant(336, 336)], WALLED, **SLOW)
        stage.order("move", 1, to=[1616, 336])
        world = stage.sim.world
        for _ in range(15):
            stage.step()
            if looks:
                assert stage.sim.route(0, 1, (1800, 99))[-1] == (1800, 99)
                assert len(inspect.portals(world.routes, world.terrain, 0))
        hashes.append(stage.sim.state_hash())
    assert hashes[0] == hashes[1]


def test_a_big_group_walks_by_one_field():
    stage = Stage(block("peasant", 112, 112, 6, 36, 48), WALLED)
    stage.order("move", list(range(1, 37)), to=[1616, 336])
    stage.step()
    assert set(stage.sim.observe()["router"]) == {RouterKind.FIELD}
    assert len(rig.cached_fields(stage.sim.world.routes, stage.sim.world.terrain, 0)) == 1
    stage.settle(600)
    assert not stage.of("route_wait_begin") and not stage.of("order_failed")


def test_a_scenarios_costs_steer_its_units():
    swamp = {"from": [896, 0], "to": [1056, 960], "value": 50}
    layout = {"size": [64, 48], "cost": [swamp], "entity": [peasant(336, 336)]}
    sim = wayfield.Simulation(wayfield.load_scenario(layout))
    sim.submit(0, {"type": "move", "units": [1], "to": [1616, 336]})
    track = [(sim.step(), sim.entities()[["x", "y"]].item())[1] for _ in range(150)]
    assert track[-1] == (1616, 336) and min(y for x, y in track if 900 < x < 1050) >= 950


@pytest.mark.parametrize("routing", ["auto", "sectors"])
def test_two_hundred_far_goals_on_ponds_start_at_once_and_arrive(data, routing):
    scenario = wayfield.load_scenario(data / "wc3" / "ponds.w3x")
    empty, rng, spots = wayfield.Simulation(scenario), np.random.default_rng(1), []
    worker = int(empty.entities("peasant")["id"][0])
    for column, row in rng.permutation(np.argwhere(np.ones((48, 64)))).tolist():
        point = -6000.0 + 250 * column, -8000.0 + 250 * row
        if empty.fits("peasant", *point) and empty.route(None, worker, point)[-1:] == [point]:
            spots.append(point)
    spots.sort(key=lambda point: point[1])
    crowd = tuple(Placement("peasant", at, 0) for at in spots[:200])
    fixtures = tuple(each for each in scenario.entities if each.kind != "peasant")
    rules = msgspec.structs.replace(scenario.rules, routing=routing)
    sim = wayfield.Simulation(
        msgspec.structs.replace(scenario, entities=crowd + fixtures, rules=rules)
    )
    for unit in range(1, 201):
        sim.submit(0, {"type": "move", "units": [unit], "to": spots[-unit]})
    events = sim.step()
    assert as_array(sim.world.routes.units)["left"][1:201].all() and not waits(events, "begin")
    reasons = [event.reason for event in sim.run(1200) if event.type == "order_done"]
    assert len(reasons) == 200 and reasons.count("arrived") >= 195
