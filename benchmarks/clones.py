"""`sim.clone()`, beside a restore by release 1's own engine, which the tests keep a copy of."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import msgspec

import wayfield
from benchmarks.report import Row, show, spread, timed
from wayfield_lab.playing import as_hosted

RELEASE_1 = Path(__file__).parents[1] / "tests" / "release1" / "files"
RESTORE_IN_RELEASE_1 = """
import json, sys, timeit
import msgspec
from wayfield_protocol.scenario import Scenario
from wayfield_sim.simulation import Simulation
saved = Simulation(msgspec.json.decode(sys.stdin.buffer.read(), type=Scenario)).save()
print(json.dumps(timeit.repeat(lambda: Simulation.restore(saved), number=1, repeat=31)[1:]))
"""
MID_GAME_TICK = 3000
SPEED_UP_MIN = 20
SKIRMISH_SECONDS_MAX = 1e-4


def _release_1_restores(scenario: wayfield.Scenario) -> list[float]:
    """The map at tick 0, with fog, and with release 1's own kinds and crowds."""
    table = msgspec.to_builtins(scenario)
    table = {key: table[key] for key in ("ruleset", "ground", "players", "entities")}
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(RELEASE_1 / "engine.tar.xz") as engine:
            engine.extractall(folder, filter="data")
        shutil.unpack_archive(RELEASE_1 / "client.zip", folder)
        printed = subprocess.check_output(
            [sys.executable, "-P", "-c", RESTORE_IN_RELEASE_1],
            input=msgspec.json.encode(table | {"rules": {"fog": True}}),
            env=os.environ | {"PYTHONPATH": folder},
        )
    return json.loads(printed)


def _played(name: str, ticks: int) -> wayfield.Simulation:
    sim, bot = wayfield.Simulation(as_hosted(name, 2)), wayfield.StandardBot()
    while sim.tick < ticks:
        for player in (0, 1):
            for order in bot.act(sim.view(player)):
                sim.submit(player, order)
        sim.step()
    return sim


def _dropped_and_kept(sim: wayfield.Simulation) -> tuple[list[float], list[float]]:
    """A dropped clone's memory is used again. One that is kept needs new pages."""
    kept = []
    return timed(sim.clone, 1000), timed(lambda: kept.append(sim.clone()), 60)[10:]


def measure() -> list[Row]:
    restores = _release_1_restores(wayfield.load_scenario("two-fords"))
    rows = [Row("Release 1's restore of two-fords", spread(restores, "ms", 1e3))]
    for tick in (0, MID_GAME_TICK):
        cases = zip(("", ", all kept"), _dropped_and_kept(_played("two-fords", tick)), strict=True)
        for case, seconds in cases:
            ratio = statistics.median(restores) / statistics.median(seconds)
            result = f"{spread(seconds, 'ms', 1e3)}: {ratio:.0f}x"
            what = f"Clone two-fords at tick {tick:,}{case}"
            rows.append(Row(what, result, f"{SPEED_UP_MIN}x", ratio >= SPEED_UP_MIN))
    dropped, kept = _dropped_and_kept(_played("skirmish-5v6", 40))
    quick = statistics.median(dropped) < SKIRMISH_SECONDS_MAX
    return [
        *rows,
        Row("Clone skirmish-5v6 in mid-fight", spread(dropped, "µs", 1e6), "under 100 µs", quick),
        Row("The same, all kept", spread(kept, "µs", 1e6)),
    ]


if __name__ == "__main__":
    show(measure())
