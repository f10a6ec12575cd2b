"""Copies of a match are independent, and go on exactly as it does."""

import copy
import pickle

import numpy as np
import pytest

import wayfield
from tests.sim.armoury import battle_scenario
from tests.sim.busy import TICKS, busy_scenario, hashes
from wayfield_sim.cloning import clone
from wayfield_sim.compiler.store import Derived, Store, Vector

COPIERS = {
    "clone": lambda game: game.clone(),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda game: pickle.loads(pickle.dumps(game)),
}


def busy():
    sim = wayfield.Simulation(busy_scenario(), seed=3)
    sim.run(40)
    sim.submit(0, {"type": "stop", "units": [36]})
    sim.step()
    sim.submit(0, {"type": "move", "units": [45], "to": [300, 300]})
    return sim


def battle():
    game = wayfield.HexBattle(wayfield.load_scenario("hex-skirmish"), seed=3)
    game.step()
    (stack,) = game.entities()[game.entities()["phase"] == wayfield.Phase.CHOOSING]
    game.submit(stack["owner"], {"type": "defend", "units": [stack["id"]]})
    return game


@pytest.mark.parametrize("make", [busy, battle])
@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_is_independent_and_goes_on_alike(make, copier):
    game = make()
    before, twin = game.save(), COPIERS[copier](game)
    assert twin.save() == before
    assert (twin.view(0).events, twin.refusals) == (game.view(0).events, game.refusals)
    end = game.tick + 30
    ahead = hashes(twin, end)
    assert game.save() == before
    assert hashes(game, end) == ahead


@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
@pytest.mark.parametrize("policy", ["flow", "queue_pass_right"])
def test_memory_that_other_clones_used_leaves_no_trace(policy, routing):
    scenario = busy_scenario(crowd_policy=policy, routing=routing)
    expected = hashes(wayfield.Simulation(scenario, seed=3))
    sim, dice = wayfield.Simulation(scenario, seed=3), np.random.default_rng(0)
    while sim.tick < TICKS:
        stray = sim.clone()
        for kind in ("farm", "farm", "knight", "gryphon", "siege_engine"):
            at = dice.integers(200, 1800, 2).tolist()
            stray.submit(None, {"type": "spawn", "kind": kind, "owner": 0, "at": at})
        stray.step()
        stray.submit(None, {"type": "remove", "target": 4})
        for unit in stray.entities()["id"][5:]:
            to = dice.integers(100, 2000, 2).tolist()
            stray.submit(int(unit) % 2, {"type": "move", "units": [unit], "to": to})
        stray.run(25)
        del stray
        sim = sim.clone()
        start = sim.tick
        assert hashes(sim, start + 13) == expected[start : start + 13]
    assert sim.check() == []


def test_a_chain_of_clones_carries_projectiles_buffs_and_research():
    expected, sim = (
        hashes(wayfield.Simulation(battle_scenario()), 120),
        wayfield.Simulation(battle_scenario()),
    )
    for tick in range(120):
        sim = sim.clone()
        assert hashes(sim, tick + 1) == [expected[tick]]


def test_a_clone_can_outgrow_its_tables_and_be_cloned():
    sim = wayfield.Simulation(busy_scenario(), seed=3)
    grown, control = sim.clone(), wayfield.Simulation.restore(sim.save())
    for game in (grown, control):
        for number in range(300):
            at = [100 + number % 20 * 40, 100 + number // 20 * 40]
            game.submit(None, {"type": "spawn", "kind": "peasant", "owner": 0, "at": at})
        game.step()
    assert len(grown.world.entities) > len(sim.world.entities)
    assert hashes(grown.clone(), 20) == hashes(control, 20)
    del grown, game
    assert hashes(sim.clone(), 50) == hashes(sim, 50)


class Inner(Store):
    added_later: Derived[Vector[np.int32]]


class Outer(Store):
    inner: Inner


def test_a_member_needs_no_mark_to_be_copied_and_outlives_its_clone():
    original = Outer(inner=Inner(added_later=np.arange(50_000, dtype=np.int32)))
    kept = clone(original).inner.added_later
    original.inner.added_later[:] = 7
    assert (clone(original).inner.added_later == 7).all()
    assert (kept == np.arange(50_000)).all()


def test_a_dropped_clones_memory_is_used_again():
    sim = busy()
    assert len({sim.clone().world.address for _ in range(5)}) == 1
    kept = [sim.clone() for _ in range(5)]
    assert len({each.world.address for each in kept}) == 5
