"""The same scenario, seed and orders give the same bits, however the match is run."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest

import wayfield
from tests.sim.armoury import battle_scenario
from tests.sim.busy import TICKS, busy_scenario, hashes
from wayfield_sim import declared
from wayfield_sim.compiler.store import Running
from wayfield_sim.digest import full_digest
from wayfield_sim.saves import seal, unpack_save


def busy(ticks=0, **rules):
    sim = wayfield.Simulation(busy_scenario(**rules), seed=3)
    sim.run(ticks)
    return sim


@pytest.fixture(scope="module")
def straight():
    return hashes(busy())


def test_the_match_is_busy(straight):
    kinds = {event.type for event in busy().run(TICKS)}
    assert {"deposited", "died", "build_started", "retargeted", "spawned"} <= kinds
    assert len(set(straight)) == TICKS


@pytest.mark.parametrize(
    "setting",
    ["PYTHONHASHSEED=4242", pytest.param("NUMBA_CPU_NAME=generic", marks=pytest.mark.own_compile)],
)
def test_another_process_agrees(setting):
    environment = os.environ | dict([setting.split("=")])
    command = [sys.executable, "-m", "tests.sim.busy"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.split() == hashes(busy()) + hashes(busy(crowd_policy="flow"))


def test_run_agrees_with_step(straight):
    assert busy(TICKS).state_hash() == straight[-1]


def test_matches_on_other_threads_change_nothing(straight):
    sims = [busy(), busy(routing="field"), busy(), busy(fog=False)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(hashes, sims))
    assert results[0] == results[2] == straight != results[1]


def test_questions_change_nothing(straight):
    sim = busy()
    for expected in straight:
        events = sim.step()
        for player in (None, 0, 1):
            sim.observe(player), sim.events_for(player, events)
        sim.route(0, 7, (2900, 200)), sim.fits("myrmidon", 2000, 1800), sim.check()
        assert sim.state_hash() == expected


@pytest.mark.parametrize(
    ("rules", "first"), [({}, 0), ({"routing": "field"}, 1), ({"crowd_policy": "flow"}, 0)]
)
def test_a_save_at_any_tick_carries_on_the_same(rules, first):
    expected, sim = hashes(busy(**rules)), busy(first, **rules)
    for tick in range(first, TICKS - 3, 2):
        copy = wayfield.Simulation.restore(sim.save())
        assert copy.state_hash() == sim.state_hash()
        assert (copy.observe(1) == sim.observe(1)).all()
        end = TICKS if tick % 26 == first else min(tick + 3, TICKS)
        assert hashes(copy, end) == expected[tick:end]
        sim.run(2)


def test_a_submitted_order_survives_a_save_and_applies_once():
    sim = busy(10)
    sim.submit(0, {"type": "move", "units": [45], "to": [1200, 200]})
    copy = wayfield.Simulation.restore(sim.save())
    assert copy.run(80) == sim.run(80) and copy.state_hash() == sim.state_hash()
    assert copy.entities()[copy.entities()["id"] == 45]["y"] == 200


def test_hash_save_and_diff_each_notice_a_change_to_any_field():
    ours = wayfield.Simulation(battle_scenario(routing="field"))
    ours.submit(0, {"type": "patrol", "units": [7], "to": [1000, 100]})
    ours.submit(0, {"type": "stop", "units": [7], "queue": True})
    while len(ours.projectiles()) < 2:
        ours.step()
    theirs = ours.clone()
    clean, changed = theirs.save(), 0
    for member in declared.state_of(theirs.world):
        for field in member.fields():
            column = member.array[field] if field else member.array
            place = (min(1, len(column) - 1),) + (0,) * (column.ndim - 1)
            for restoring in (False, True):
                column[place] ^= np.ones((), column.dtype)
                if member.mark(Running):
                    assert declared.stale_digests(theirs.world) == [member.path]
                    member.digest_cell()[0] = full_digest(member.in_use())
                assert (theirs.state_hash() == ours.state_hash()) == restoring
                assert (not ours.diff(theirs)) == restoring
                if not restoring:
                    assert theirs.save() != clean
                    assert field in ours.diff(theirs)[0].field
            changed += 1
    assert changed > 120


def test_a_diff_names_the_entity_and_field():
    ours, theirs = busy(5), busy(5)
    theirs.submit(None, {"type": "set_prop_window", "units": [45], "value": 0})
    ours.step(), theirs.step()
    assert [difference[:2] for difference in ours.diff(theirs)] == [(45, "window")]


def _resealed(sim, change):
    save = unpack_save(sim.save())
    change(save.arrays)
    return seal(msgspec.msgpack.encode(save))


def test_a_save_from_before_a_field_existed_takes_its_default():
    sim = busy()
    old = _resealed(sim, lambda arrays: arrays["entities"].columns.pop("next_chase_tick"))
    assert wayfield.Simulation.restore(old).state_hash() == sim.state_hash()


def test_a_renamed_field_is_read_under_its_old_name():
    def rename(arrays):
        columns = arrays["entities"].columns
        assert any(columns["subtarget"])
        columns["focus"] = columns.pop("subtarget")

    sim = busy(60)
    assert wayfield.Simulation.restore(_resealed(sim, rename)).state_hash() == sim.state_hash()


@pytest.mark.parametrize(
    ("field", "value"),
    [("x", -1), ("kind", 200), ("target", 5000), ("subtarget", 5000), ("id", 9), ("order", 99)],
)
def test_a_save_with_an_impossible_value_is_refused(field, value):
    def change(arrays):
        columns = arrays["entities"].columns
        columns[field] = np.int64(value).tobytes() + columns[field][8:]

    with pytest.raises(ValueError, match="saved state"):
        wayfield.Simulation.restore(_resealed(busy(5), change))


def test_equally_near_trees_go_to_the_lowest_id():
    for seed in range(4):
        places = [[896, 512], [640, 768], [896, 1024], [1152, 768]]
        random.Random(seed).shuffle(places)
        trees = [{"kind": "tree", "at": at} for at in [[896, 768], *places]]
        worker = {"kind": "peasant", "owner": 0, "at": [200, 200]}
        sim = wayfield.Simulation(
            wayfield.load_scenario({"size": [64, 48], "entity": [*trees, worker]})
        )
        sim.submit(0, {"type": "harvest", "units": [6], "target": 1})
        sim.submit(None, {"type": "remove", "target": 1})
        sim.step()
        assert sim.entities("peasant")["target"] == 2
