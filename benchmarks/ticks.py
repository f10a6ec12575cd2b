"""What a whole tick costs, from a small economy to a hundred thousand units."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from statistics import mean, median

import numpy as np
from scipy.spatial import cKDTree

import wayfield
from benchmarks import lattice
from benchmarks.battle import make_battle
from benchmarks.report import Row, spread, timed

REPEATS = 5


def _overlapping(points: np.ndarray) -> int:
    return len(cKDTree(points).query_pairs(2 * lattice.RADIUS - 1e-6))


def against_pyrvo() -> list[Row]:
    starts, goals = lattice.places(10_000)
    ours, theirs, overlaps = [], [], 0
    for repeat in range(REPEATS):
        sim, seconds = lattice.make_crowd(starts, goals), []
        for _ in range(lattice.TICKS):
            seconds.append(lattice.timed_tick(sim))
            overlaps += 0 if repeat else _overlapping(lattice.positions(sim))
        peer_seconds, peer_ends = lattice.run_pyrvo(starts, goals)
        ours.append(mean(seconds))
        theirs.append(mean(peer_seconds))
    ratio = median(theirs) / median(ours)
    gained = lattice.progress(starts, goals, lattice.positions(sim))
    peer_gained = lattice.progress(starts, goals, peer_ends)
    return [
        Row(
            "10,000 on a lattice: whole tick against pyrvo's do_step, mean of 60",
            f"{ratio:.1f}x: {spread(ours, 'ms', 1e3)} against {spread(theirs, 'ms', 1e3)}",
            "3x",
            ratio >= 3,
        ),
        Row(
            "The same: share of free walking's progress, and overlapping pairs",
            f"{gained:.1%} against {peer_gained:.1%}, or {gained / peer_gained:.0%}; "
            f"{overlaps} in any tick against {_overlapping(peer_ends):,} at the end",
            "85%, none",
            gained >= 0.85 * peer_gained and not overlaps,
        ),
    ]


def battle() -> list[Row]:
    sim, seconds, events = make_battle(10_000), [], []
    for _ in range(600):
        start = time.perf_counter()
        events += sim.step()
        sim.state_hash()
        seconds.append(time.perf_counter() - start)
    middle, worst = median(seconds), float(np.percentile(seconds, 99))
    killed = sum(event.reason == "killed" and event.type == "died" for event in events)
    felled = sum(event.reason == "depleted" and event.type == "died" for event in events)
    loads = sum(event.type == "deposited" for event in events)
    return [
        Row(
            f"10,000 harvesting, marching and fighting on ponds with fog, 600 ticks "
            f"({killed:,} killed, {felled:,} trees felled, {loads:,} loads)",
            f"{spread(seconds, 'ms', 1e3)}; 99th percentile {worst / middle:.1f}x the median",
            "10 ms; 3x",
            middle <= 0.010 and worst <= 3 * middle,
        )
    ]


def _crowd_cost(count: int) -> tuple[list[float], int]:
    """Each tick's time, and the peak memory that the crowd added to a fresh process."""
    lattice.make_crowd(*lattice.places(4)).run(2)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    sim = lattice.make_crowd(*lattice.places(count))
    seconds = [lattice.timed_tick(sim) for _ in range(lattice.TICKS)]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def scaling() -> list[Row]:
    with get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        runs = pool.map(_crowd_cost, [10_000, 100_000] * 3, chunksize=1)
    small, large = ([s for seconds, _ in runs[first::2] for s in seconds] for first in (0, 1))
    slower, larger = median(large) / median(small), runs[1][1] / runs[0][1]
    return [
        Row(
            "100,000 on the lattice against 10,000: median tick, and peak memory",
            f"{slower:.1f}x, at {spread(large, 'ms', 1e3)}; "
            f"{larger:.1f}x, at {runs[1][1] // 1024} MB",
            "13x",
            max(slower, larger) <= 13,
        )
    ]


def idlers() -> list[Row]:
    starts, goals = lattice.places(1000)
    idle = [
        {"kind": "tree", "at": [2560 + 128 * (i % 70), 64 + 128 * (i // 70)]} for i in range(5000)
    ] + [
        {"kind": "footman", "owner": 0, "at": [64 + 64 * (i % 36), 2560 + 64 * (i // 36)]}
        for i in range(5000)
    ]
    added = []
    for _ in range(3 * REPEATS):
        sims = [lattice.make_crowd(starts, goals, extra, 384) for extra in ((), idle)]
        alone, among = ([lattice.timed_tick(sim) for _ in range(lattice.TICKS)] for sim in sims)
        added.append(median(among) / median(alone) - 1)
    return [
        Row(
            "5,000 idle footmen and 5,000 trees beside 1,000 walkers add",
            spread(added, "%", 100),
            "25%",
            median(added) < 0.25,
        )
    ]


def economy() -> list[Row]:
    fixtures = [
        {"kind": "town_hall", "owner": 0, "at": [384, 768]},
        {"kind": "gold_mine", "at": [384, 1408], "amount": 1_000_000},
        *({"kind": "tree", "at": [1216, 64 + 128 * row], "amount": 5000} for row in range(12)),
    ]
    workers = [
        {"kind": "peasant", "owner": 0, "at": [680 + 44 * (i % 4), 640 + 44 * (i // 4)]}
        for i in range(24)
    ]
    sim = wayfield.Simulation(
        wayfield.load_scenario({"size": [64, 56], "entity": fixtures + workers})
    )
    for number in range(24):
        target = 2 if number < 12 else number - 9
        sim.submit(0, {"type": "harvest", "units": [15 + number], "target": target})
    rates = [5000 / seconds for seconds in timed(lambda: sim.run(5000), 2 * REPEATS)]
    assert not sim.entities("peasant")["idle"].any()
    return [
        Row(
            "A 24-worker economy through `run`",
            spread(rates, "ticks/s"),
            "20,000",
            median(rates) >= 20_000,
        )
    ]


def start_up() -> list[Row]:
    def start(code: str) -> None:
        command = [sys.executable, "-c", f"import wayfield; {code}"]
        subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"WAYFIELD_CACHE_DIR": cache}
        (cold,) = timed(lambda: start("wayfield.Simulation.warm_up()"), 1)
        first_tick = "wayfield.Simulation(wayfield.load_scenario('two-fords')).step()"
        warm = timed(lambda: start(first_tick), REPEATS)
    return [
        Row(
            "Cold compile of every kernel that a server needs",
            f"{cold:.0f} s",
            "120 s",
            cold <= 120,
        ),
        Row(
            "Warm start, to a bundled map's first tick", spread(warm, "s"), "3 s", median(warm) <= 3
        ),
    ]


PARTS = (against_pyrvo, battle, scaling, idlers, economy, start_up)


def measure() -> list[Row]:
    return [row for part in PARTS for row in part()]


if __name__ == "__main__":
    from benchmarks.report import show

    show(
        row
        for part in PARTS
        if part.__name__ in (sys.argv[1:] or [part.__name__])
        for row in part()
    )
