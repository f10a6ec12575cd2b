"""What release 1 stored. The files are never made again, and must always open whole."""

import zlib

import numpy as np
import pytest

import wayfield
from tests.release1.facts import game_facts, record_facts, track_facts
from tests.release1.helpers import FACTS, FILES, replay_in
from tests.server.helpers import verdict
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_sim.rulesets import restore_game

COLUMNS = ["id", "kind", "owner", "x", "y", "hp", "amount", "order", "target"]
TICKS_MAX = 600
CLEAR_OF_THE_JAM = 128  # world units


def checksum(frames):
    text = "".join(str(frame.entities()[COLUMNS].tolist()) for frame in frames)
    return zlib.crc32(text.encode())


@pytest.mark.parametrize(
    ("name", "last_tick", "orders", "events", "track"),
    [("rts-1.wfr", 620, 2, 69, 4206137550), ("hex-1.wfr", 30, 0, 70, 3770535268)],
)
def test_a_version_1_replay_opens_whole(name, last_tick, orders, events, track):
    replay = wayfield.open_replay(FILES / name)
    frames = list(replay)
    assert (replay.rules_version, replay.last_tick, replay.truncated) == (1, last_tick, False)
    assert sum(len(frame.orders) for frame in frames) == orders
    assert sum(len(frame.events) for frame in frames) == events
    assert checksum(frames) == track
    assert checksum([replay.seek(last_tick)]) == checksum(frames[-1:])
    assert diagnose(replay.scenario, frames) == []


def test_a_version_1_save_opens_whole_and_plays_on():
    """It was saved at tick 100 of rts-1.wfr, with one order still to apply."""
    sim = wayfield.Simulation.restore((FILES / "rts-1.save").read_bytes())
    frame = wayfield.open_replay(FILES / "rts-1.wfr").seek(100)
    assert sim.tick == 100
    assert sim.entities()[COLUMNS].tolist() == frame.entities()[COLUMNS].tolist()
    assert (sim.resources(0), sim.resources(1)) == frame.resources
    sim.run(400)
    (peasant,) = sim.entities()[sim.entities()["id"] == 15]
    assert (peasant["x"], peasant["y"], peasant["idle"]) == (200, 200, True)
    assert sim.resources(0).gold_mined > frame.resources[0].gold_mined
    assert sim.check() == []


def test_a_version_1_hex_save_opens_whole():
    game = restore_game((FILES / "hex-1.save").read_bytes())
    rows = wayfield.open_replay(FILES / "hex-1.wfr").seek(10).rows
    kept = ["id", "x", "y", "hp", "amount"]
    assert (game.tick, game.observe(None)[kept].tolist()) == (10, rows[kept].tolist())


@pytest.mark.parametrize("name", ["rts-tracked.wfr", "hex-tracked.wfr", "hex-lean.wfr"])
def test_a_served_replay_opens_whole(name):
    assert record_facts(FILES / name) == FACTS[name]["records"]
    assert track_facts(FILES / name) == FACTS[name]["track"]


def test_a_lean_replay_keeps_its_records():
    assert record_facts(FILES / "rts-lean.wfr") == FACTS["rts-lean.wfr"]["records"]


def test_a_killed_servers_replays_open_whole():
    for name in ("killed-early", "killed-late"):
        assert record_facts(replay_in(FILES / name)) == FACTS[name]["records"]
    assert track_facts(replay_in(FILES / "killed-late")) == FACTS["killed-late"]["track"]


@pytest.mark.parametrize("name", ["hex-1.wfr", "hex-tracked.wfr", "hex-lean.wfr"])
def test_a_hex_replay_still_verifies(name):
    assert verdict(FILES / name).ok


def test_a_scenario_file_means_what_it_did():
    scenario = wayfield.load_scenario(FILES / "scenario.toml")
    assert game_facts(wayfield.Simulation(scenario)) == FACTS["scenario.toml"]
    assert scenario.rules.crowd_policy == "queue_pass_right"


def restored(name):
    """The saved game, and the rows of the units that release 1 had caught up in something."""
    sim = wayfield.Simulation.restore((FILES / name).read_bytes())
    assert game_facts(sim) == FACTS[name]["state"]
    assert sim.check() == []
    roles = FACTS[name]["roles"]
    assert all(roles.values())
    entities = sim.entities()
    return sim, entities[np.isin(entities["id"], np.concatenate(list(roles.values())))]


def play_until_each(sim, units, is_free):
    """Every unit must live to be free on some tick."""
    waiting = {unit["id"]: unit for unit in units}
    for _ in range(TICKS_MAX):
        sim.step()
        for now in sim.entities():
            if now["id"] in waiting and is_free(waiting[now["id"]], now):
                del waiting[now["id"]]
        if not waiting:
            break
    assert list(waiting) == []
    assert sim.check() == []


def distance(before, now):
    return np.hypot(now["x"] - before["x"], now["y"] - before["y"])


def test_a_save_in_a_jam_plays_on_until_the_jam_ends():
    sim, jammed = restored("jam.save")
    play_until_each(
        sim, jammed, lambda before, now: now["idle"] or distance(before, now) > CLEAR_OF_THE_JAM
    )


def test_a_save_in_a_route_wait_plays_on_until_the_wait_ends():
    sim, waiting = restored("route-wait.save")
    assert (waiting["wait"] == wayfield.Wait.ROUTE).all()
    play_until_each(
        sim,
        waiting,
        lambda before, now: now["wait"] != wayfield.Wait.ROUTE and distance(before, now),
    )


@pytest.mark.parametrize("name", ["jam.save", "route-wait.save"])
def test_a_restored_save_is_saved_again_without_loss(name):
    sim, _ = restored(name)
    again = wayfield.Simulation.restore(sim.save())
    assert again.run(50) == sim.run(50)
    assert again.state_hash() == sim.state_hash()
