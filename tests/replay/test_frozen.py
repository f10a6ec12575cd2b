"""Files in format version 1. They are never recorded again, and must always open whole."""

import zlib
from pathlib import Path

import pytest

import wayfield
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_sim.rulesets import restore_game

FROZEN = Path(__file__).parent / "frozen"
COLUMNS = ["id", "kind", "owner", "x", "y", "hp", "amount", "order", "target"]


def checksum(frames):
    text = "".join(str(frame.entities()[COLUMNS].tolist()) for frame in frames)
    return zlib.crc32(text.encode())


@pytest.mark.parametrize(
    ("name", "last_tick", "orders", "events", "track"),
    [("rts-1.wfr", 620, 2, 69, 4206137550), ("hex-1.wfr", 30, 0, 70, 3770535268)],
)
def test_a_version_1_replay_opens_whole(name, last_tick, orders, events, track):
    replay = wayfield.open_replay(FROZEN / name)
    frames = list(replay)
    assert (replay.rules_version, replay.last_tick, replay.truncated) == (1, last_tick, False)
    assert sum(len(frame.orders) for frame in frames) == orders
    assert sum(len(frame.events) for frame in frames) == events
    assert checksum(frames) == track
    assert checksum([replay.seek(last_tick)]) == checksum(frames[-1:])
    assert diagnose(replay.scenario, frames) == []


def test_a_version_1_save_opens_whole_and_plays_on():
    """It was saved at tick 100 of the frozen replay, with one order still to apply."""
    sim = wayfield.Simulation.restore((FROZEN / "rts-1.save").read_bytes())
    frame = wayfield.open_replay(FROZEN / "rts-1.wfr").seek(100)
    assert sim.tick == 100
    assert sim.entities()[COLUMNS].tolist() == frame.entities()[COLUMNS].tolist()
    assert (sim.resources(0), sim.resources(1)) == frame.resources
    sim.run(400)
    (peasant,) = sim.entities()[sim.entities()["id"] == 15]
    assert (peasant["x"], peasant["y"], peasant["idle"]) == (200, 200, True)
    assert sim.resources(0).gold_mined > frame.resources[0].gold_mined
    assert sim.check() == []


def test_a_version_1_hex_save_opens_whole():
    game = restore_game((FROZEN / "hex-1.save").read_bytes())
    rows = wayfield.open_replay(FROZEN / "hex-1.wfr").seek(10).rows
    kept = ["id", "x", "y", "hp", "amount"]
    assert (game.tick, game.observe(None)[kept].tolist()) == (10, rows[kept].tolist())
