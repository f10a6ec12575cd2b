"""The index of discs: searches are exact in any crowd that fits, and bounded in a pile."""

import pytest

import wayfield
from tests.sim.stage import Stage, block
from wayfield_sim.compiler.jit import entry
from wayfield_sim.world.space import gather

_gather = entry(gather)
GROUND = 1


def _found(sim, x, y, reach, domains=GROUND):
    space = sim.world.space
    count = _gather(space, 0, x << 8, y << 8, 0, domains, reach << 8)
    return space.near["id"][:count].tolist()


def _pile(count):
    stage = Stage(block("peasant", 40, 40, 40, count, 34))
    stage.sim.submit(None, {"type": "set_xy", "units": list(range(1, count + 1)), "to": [700, 700]})
    stage.sim.step()
    return stage.sim


@pytest.mark.parametrize("radius", [2, 16])
def test_every_unit_of_the_tightest_crowd_is_found(radius):
    units = block("peasant", 600, 600, 20, 400, 2 * radius)
    sim = Stage(units, kinds={"peasant": {"radius": radius}}).sim
    assert sorted(_found(sim, 600 + 20 * radius, 600 + 20 * radius, 30 * radius)) == [
        *range(1, 401)
    ]


@pytest.mark.usefixtures("flow")
def test_a_search_of_a_pile_does_not_grow_with_it():
    small, large = _pile(400), _pile(1200)
    assert len(_found(large, 700, 700, 20)) <= len(_found(small, 700, 700, 20)) < 400
    assert len(_found(large, 700, 700, 100, domains=-1)) == 1200


def test_a_restored_pile_parts_in_the_same_way():
    sim = _pile(600)
    sim.run(3)
    twin = wayfield.Simulation.restore(sim.save())
    for _ in range(20):
        sim.step(), twin.step()
        assert sim.state_hash() == twin.state_hash()
