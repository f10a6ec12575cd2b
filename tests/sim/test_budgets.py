"""Orders that would make one tick far dearer than the rest are spread over several."""

import numpy as np
import pytest

import wayfield
from benchmarks.piles import crossing, island, pile
from wayfield_protocol.codes import Wait
from wayfield_sim.routing.state import SCAN_BUDGET

SIDE = 1024


def waiting(sim):
    return np.count_nonzero(sim.observe()["wait"] == Wait.ROUTE)


@pytest.mark.parametrize(
    "make",
    [
        lambda: island(2000, "flow", SIDE),
        lambda: crossing(6000, "flow", "open", SIDE),
        lambda: crossing(100, "queue_pass_right", "weighted", SIDE),
    ],
    ids=["cut off", "far", "weighted"],
)
def test_units_that_wait_for_the_scan_budget_all_set_out_and_so_do_those_of_a_save(make):
    sim = make()
    before = sim.entities()
    sim.step()
    assert 0 < waiting(sim) < len(before)
    twin = wayfield.Simulation.restore(sim.save())
    while waiting(sim) and sim.tick < 40:
        sim.step(), twin.step()
        assert sim.world.routes.teams[0].scan_spent < 3 * SCAN_BUDGET
    assert not waiting(sim) and sim.state_hash() == twin.state_hash()


def test_a_near_goal_does_not_wait_behind_far_ones():
    sim = island(2000, "flow", SIDE)
    sim.submit(0, {"type": "move", "units": [2000], "to": [1500, 2500]})
    sim.step()
    assert sim.entities()["wait"][-2:].tolist() == [Wait.ROUTE, Wait.NONE]


def test_a_stack_of_solid_units_still_comes_apart():
    sim = pile(80, "queue_pass_right")
    sim.run(500)
    units = sim.entities()
    gaps = np.hypot(units["x"][:, None] - units["x"], units["y"][:, None] - units["y"])
    assert gaps[np.triu_indices(80, 1)].min() >= 2 * units["radius"][0]
