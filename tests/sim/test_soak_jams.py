"""Jams that soaks have found under flow, each saved as it began."""

from pathlib import Path

import pytest

import wayfield
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import FrameCapture

JAMS = Path(__file__).parent / "jams"


@pytest.mark.parametrize("path", sorted(JAMS.glob("*.save")), ids=lambda path: path.stem)
def test_a_jam_from_a_soak_clears(path):
    """Any change of rules would give its seed another course, so a save stands for it."""
    sim = wayfield.Simulation.restore(path.read_bytes())
    capture = FrameCapture(sim, sim.scenario)
    played = [capture.frame(), *(capture.frame(sim.step()) for _ in range(250))]
    assert diagnose(sim.scenario, played) == []


def test_a_friend_that_was_pushed_into_a_passage_that_it_fills_finds_its_way_back():
    sim = wayfield.Simulation.restore((JAMS / "pushed-into-a-tight-dead-end.save").read_bytes())
    sim.run(35)
    (archer,) = sim.entities()[sim.entities()["id"] == 293]
    assert (archer["x"], archer["y"]) == pytest.approx((2265, -416), abs=1)
