"""A match's memory follows its scenario, grows on demand, and never changes a result."""

import errno
import mmap
import subprocess
import sys

import pytest

import wayfield
from tests.sim.busy import TICKS, busy_scenario
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield_sim import declared
from wayfield_sim.compiler.store import Grows, Pool, Running, grow
from wayfield_sim.world.crowd.survey import STAMP_MAX
from wayfield_sim.world.records import CAPACITY
from wayfield_sim.world.store import EVENTS_MAX

# Fills a tenth of the address space that a warm process has left of 6 GB.
FILLING = """
import resource, wayfield
wayfield.Simulation.warm_up(play_only=True)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (6_000_000_000 - used) // 10,) * 2)
units = [{"kind": "footman", "owner": n % 2, "at": [100 + 90 * n, 200]} for n in range(20)]
scenario = wayfield.load_scenario({"size": [64, 64], "entity": units})
sims = []
try:
    while True:
        sim = wayfield.Simulation(scenario)
        sim.submit(0, {"type": "move", "units": [1, 3, 5], "to": [1000, 1800]})
        sim.run(3)
        sims.append(sim)
except MemoryError:
    count = len(sims)
    sims.clear()
    print(count)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_thousand_small_matches_fit_in_six_gigabytes_of_address_space():
    done = subprocess.run([sys.executable, "-c", FILLING], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) >= 100


def growing_match(policy):
    """Each way to use more rows: spawning, training, building and queueing."""
    halls = [thing("town_hall", 320 + 640 * n, 320, 0) for n in range(3)]
    scenario = {
        "size": [96, 96],
        "rules": {"crowd_policy": policy, "fog": True},
        "kinds": {"peasant": {"build_ticks": 1, "food": 0}},
        "player": [{"gold": 100_000, "lumber": 100_000}],
        "entity": [*halls, *block("peasant", 200, 1000, 4, 4, 300)],
    }
    return wayfield.Simulation(wayfield.load_scenario(scenario))


def give_orders(sim):
    sim.submit(0, {"type": "train", "units": [1, 2, 3], "kind": "peasant"})
    if sim.tick == 0:
        for worker in range(4, 8):
            at = [192 + 320 * (worker - 4), 1152]
            sim.submit(0, {"type": "build", "units": [worker], "kind": "farm", "at": at})
    if sim.tick % 10 == 5:
        for _ in range(sim.tick):
            sim.submit(None, {"type": "spawn", "kind": "footman", "owner": 0, "at": [1500, 2200]})
        footmen = sim.entities("footman")["id"].tolist() or [4]
        for x in (500, 2500):
            sim.submit(0, {"type": "move", "units": footmen, "to": [x, 2500], "queue": True})


@pytest.mark.parametrize("policy", ["queue_pass_right", "flow"])
def test_a_match_that_grows_agrees_with_one_made_at_full_size(policy):
    small, full, lengths = growing_match(policy), growing_match(policy), set()
    grow(full.world, Pool.ENTITIES, CAPACITY)
    grow(full.world, Pool.EVENTS, EVENTS_MAX)
    for _ in range(50):
        give_orders(small), give_orders(full)
        assert small.step() == full.step() and small.state_hash() == full.state_hash()
        lengths.add(len(small.world.entities))
    assert len(lengths) > 4 and max(lengths) < 4 * small.world.clock.rows
    assert len(small.entities("farm")) == 4 and not small.check() and not small.diff(full)


def test_tables_grow_in_the_middle_of_a_run():
    kinds = {"peasant": {"build_ticks": 1, "food": 0, "gold": 0}}
    stage = Stage([thing("town_hall", 640, 640, 0)], terrain(64, 64), kinds=kinds)
    for _ in range(16):
        stage.order("train", 1, kind="peasant")
    stage.sim.step()
    before = len(stage.sim.world.entities)
    events = stage.sim.run(30)
    assert sum(event.type == "trained" for event in events) == 15
    assert len(stage.sim.world.entities) > before


def test_a_diff_sees_rows_that_the_other_match_has_not_grown_to():
    few, many = Stage([peasant(200, 200)]), Stage([peasant(200, 200)])
    for _ in range(20):
        many.script("spawn", kind="peasant", at=[600, 600])
    few.step(), many.step()
    assert (2, "id", 0, 2) in few.sim.diff(many.sim)


def test_running_out_of_memory_is_a_clear_error_that_loses_nothing(monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    starved, fed = growing_match("flow"), growing_match("flow")
    for sim in (starved, fed):
        for n in range(200):
            at = [100 + n % 20 * 99, 1900 + n // 20 * 99]
            sim.submit(None, {"type": "spawn", "kind": "footman", "at": at})
    with monkeypatch.context() as patch:
        patch.setattr(mmap, "mmap", refuse)
        for attempt in (starved.step, lambda: growing_match("flow")):
            with pytest.raises(MemoryError, match="out of memory: the system refused a match"):
                attempt()
    assert starved.step() == fed.step() and starved.state_hash() == fed.state_hash()


def test_state_that_grows_is_hashed_through_a_running_digest():
    growing = [each for each in declared.state_of(growing_match("flow").world) if each.mark(Grows)]
    assert growing and all(each.mark(Running) for each in growing)


def test_results_are_the_same_when_the_stamps_of_scratch_grids_start_again():
    fresh, worn = (wayfield.Simulation(busy_scenario(), seed=3) for _ in range(2))
    records = worn.world.survey.search, worn.world.formation
    for _ in range(TICKS):
        for record in records:
            record.stamp = STAMP_MAX
        fresh.step(), worn.step()
        assert worn.state_hash() == fresh.state_hash()
    assert min(fresh.world.survey.search.stamp, fresh.world.formation.stamp) > 1
