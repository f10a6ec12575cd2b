"""Jams that soaks have found under flow, each saved as it began."""

import math
from pathlib import Path

import numpy as np
import pytest

import wayfield
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import FrameCapture

JAMS = Path(__file__).parent / "jams"


def jam(name):
    return wayfield.Simulation.restore((JAMS / f"{name}.save").read_bytes())


def place_of(sim, unit):
    rows = sim.entities()
    (place,) = rows[rows["id"] == unit][["x", "y"]].tolist()
    return place


@pytest.mark.parametrize("path", sorted(JAMS.glob("*.save")), ids=lambda path: path.stem)
def test_a_jam_from_a_soak_clears(path):
    """Any change of rules would give its seed another course, so a save stands for it."""
    sim = wayfield.Simulation.restore(path.read_bytes())
    capture = FrameCapture(sim, sim.scenario)
    played = [capture.frame(), *(capture.frame(sim.step()) for _ in range(250))]
    assert diagnose(sim.scenario, played) == []


def test_a_friend_that_was_pushed_into_a_passage_that_it_fills_finds_its_way_back():
    sim = jam("pushed-into-a-tight-dead-end")
    sim.run(35)
    assert place_of(sim, 293) == pytest.approx((2265, -416), abs=1)


@pytest.mark.parametrize(
    ("name", "unit", "place"),
    [
        ("corner-of-a-way-round-by-an-enemy", 124, (1023, 521)),
        ("way-round-that-grazes-an-enemy", 145, (1760, 1725)),
    ],
)
def test_a_walker_keeps_to_a_way_round_that_has_no_room_to_spare(name, unit, place):
    """One that strayed from it would stay by `place`, and find the same way again and again."""
    sim = jam(name)
    sim.run(30)
    assert math.dist(place_of(sim, unit), place) > 150


@pytest.mark.parametrize(
    ("name", "pair", "ticks"),
    [
        ("in-an-enemy-at-a-tight-passage", (164, 165), 20),
        ("two-pushed-into-each-other", (122, 133), 44),
    ],
)
def test_two_that_pushing_cannot_part_get_clear_in_time(name, pair, ticks):
    sim = jam(name)
    sim.run(ticks)
    one, other = sim.entities()[np.isin(sim.entities()["id"], pair)]
    assert math.hypot(one["x"] - other["x"], one["y"] - other["y"]) >= 2 * one["radius"]


def test_ships_in_a_pond_too_small_for_them_stop_shaking():
    sim = jam("pile-in-a-pond")
    sim.run(20)
    places = set()
    for _ in range(50):
        sim.step()
        places.add(place_of(sim, 172))
    assert len(places) == 1
