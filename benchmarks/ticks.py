"""What a whole tick costs, from a small economy to a hundred thousand units."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from multiprocessing import get_context
from statistics import mean, median

import numpy as np

import wayfield
from benchmarks import lattice
from benchmarks.battle import make_battle
from benchmarks.finish_lines import overlapping
from benchmarks.report import Row, spread, timed

REPEATS = 5
COUNT = 10_000
WAR_TICKS = 600
LATTICE_TARGETS = {"flow": (5, 1), "queue_pass_right": (3, 0.85)}  # times pyrvo's speed, progress


def _deep_pairs(points: np.ndarray) -> float:
    """For each unit, the pairs that overlap by over a quarter of their radii."""
    return overlapping(points, np.full(len(points), lattice.RADIUS)) / len(points)


def _lattice_run(policy: str) -> tuple[float, float, float]:
    """The mean tick, the share of free walking's progress, and the deep overlaps at the end."""
    starts, goals = lattice.places(COUNT)
    sim = lattice.make_crowd(starts, goals, policy=policy)
    seconds = mean(lattice.timed_tick(sim) for _ in range(lattice.TICKS))
    ends = lattice.positions(sim)
    return seconds, lattice.progress(starts, goals, ends), _deep_pairs(ends)


def _war_ticks(sim: wayfield.Simulation, ticks: int) -> list[tuple[float, list]]:
    """Each tick's time and events."""
    played = []
    for _ in range(ticks):
        start = time.perf_counter()
        events = sim.step()
        sim.state_hash()
        played.append((time.perf_counter() - start, events))
    return played


def _work_done(events: list) -> str:
    done = Counter((event.type, event.reason) for event in events)
    loads = sum(event.type == "deposited" for event in events)
    killed, felled = done["died", "killed"], done["died", "depleted"]
    return f"{killed:,} killed, {felled:,} trees felled, {loads:,} loads"


def _lattice_row(policy: str, runs: list[tuple[float, ...]], peer: tuple[float, float]) -> Row:
    times, (_, gained, deep) = [run[0] for run in runs], runs[0]
    ratio, (speed_min, progress_min) = peer[0] / median(times), LATTICE_TARGETS[policy]
    return Row(
        f"The same under {policy}: whole tick, progress, deep overlaps a unit at the end",
        f"{spread(times, 'ms', 1e3)}: {ratio:.1f}x; {gained:.1%}; {deep:.3f}",
        f"{speed_min}x; {progress_min:.0%} of pyrvo's",
        ratio >= speed_min and gained >= progress_min * peer[1],
    )


def _war_row(policy: str, played: list[tuple[float, list]], peer_seconds: float) -> Row:
    seconds = [each for each, _ in played]
    done = _work_done([event for _, events in played for event in events])
    middle, worst = median(seconds), float(np.percentile(seconds, 99))
    ratio, flows = peer_seconds / middle, policy == "flow"
    return Row(
        f"10,000 harvesting, marching and fighting on ponds with fog, under {policy} ({done})",
        f"{spread(seconds, 'ms', 1e3)}: {ratio:.1f}x that pyrvo step; mean "
        f"{1e3 * mean(seconds):.1f} ms; 99th percentile {worst / middle:.1f}x the median",
        "3x; 3x" if flows else "",
        ratio >= 3 and worst <= 3 * middle if flows else None,
    )


def against_pyrvo() -> list[Row]:
    """The runs take turns, so that a change in the machine's speed touches all alike."""
    wayfield.Simulation.warm_up()
    starts, goals = lattice.places(COUNT)
    ours, theirs = {policy: [] for policy in LATTICE_TARGETS}, []
    wars = {policy: (make_battle(COUNT, policy), []) for policy in ours}
    for _ in range(REPEATS):
        for policy, runs in ours.items():
            runs.append(_lattice_run(policy))
        for sim, played in wars.values():
            played += _war_ticks(sim, WAR_TICKS // REPEATS)
        peer_seconds, peer_ends = lattice.run_pyrvo(starts, goals)
        theirs.append(mean(peer_seconds))
    peer = median(theirs), lattice.progress(starts, goals, peer_ends)
    return [
        Row(
            "10,000 on a lattice, mean of 60 ticks: pyrvo's do_step, progress, deep overlaps",
            f"{spread(theirs, 'ms', 1e3)}; {peer[1]:.1%}; {_deep_pairs(peer_ends):.3f}",
        ),
        *(_lattice_row(policy, runs, peer) for policy, runs in ours.items()),
        *(_war_row(policy, played, peer[0]) for policy, (_, played) in wars.items()),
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


PARTS = (against_pyrvo, scaling, idlers, economy, start_up)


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
