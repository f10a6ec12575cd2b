"""Replays: verifying a two-bot match on ponds, seeking in an hour of it, and starting warm."""

import io
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

import wayfield
from benchmarks.report import DATA, Row, show, spread, timed
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.export import export
from wayfield_lab.verify.hashes import verify
from wayfield_protocol.limits import TICKS_PER_SECOND
from wayfield_protocol.replay_file import ReplayFile

PONDS = DATA / "wc3" / "ponds.w3x"
MATCH_TICKS = 6000
HOUR_TICKS = 3600 * TICKS_PER_SECOND


def _wayfield(*words: object) -> None:
    command = [sys.executable, "-m", "wayfield", *map(str, words)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _record_hour(bots: ReplayFile, path: Path) -> None:
    """The bots' opening, and then their workers left to it for the rest of an hour."""
    scenario = bots.header.scenario
    sim = wayfield.Simulation(
        replace(scenario, rules=replace(scenario.rules, victory=False)), bots.header.seed
    )
    with wayfield.record(sim, path) as game:
        for tick, recorded in bots.orders():
            game.run(tick - sim.tick)
            game.submit(recorded.player, recorded.order)
        game.run(HOUR_TICKS - sim.tick)


def export_rates(replay: ReplayFile) -> list[float]:
    """Rows of the entities' CSV a second, reading the replay included."""

    def rows() -> int:
        return export(replay.frames(), "entities", "csv", io.StringIO())

    count = rows()
    return [count / each for each in timed(rows, 3)]


def record_march(path: Path) -> ReplayFile:
    """200 peasants walk for 300 ticks, so every row changes in every tick."""
    places = [[100 + 64 * (n // 20), 100 + 64 * (n % 20)] for n in range(200)]
    move = {"player": 0, "type": "move", "units": list(range(1, 201)), "to": [7000, 700]}
    peasants = {"kind": "peasant", "owner": 0, "at": places}
    scenario = wayfield.load_scenario({"size": [256, 48], "entity": [peasants], "order": [move]})
    with wayfield.record(wayfield.Simulation(scenario), path) as game:
        game.run(300)
    return ReplayFile(path)


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        match, hour = Path(folder, "match.wfr"), Path(folder, "hour.wfr")
        _wayfield("demo", "--map", PONDS, "--fast", "--ticks", MATCH_TICKS, "--record", match)
        bots = ReplayFile(match)
        assert verify(bots).ok
        seconds = bots.last_tick / TICKS_PER_SECOND
        verifies = [seconds / each for each in timed(lambda: verify(ReplayFile(match)), 5)]
        doctor = [
            seconds / each
            for each in timed(lambda: diagnose(bots.header.scenario, bots.frames()), 3)
        ]
        sparse, dense = map(export_rates, (bots, record_march(Path(folder, "march.wfr"))))
        starts = timed(lambda: _wayfield("run", PONDS, "--ticks", 1), 5)
        _record_hour(bots, hour)
        ticks = random.Random(0)
        seeks = timed(lambda: wayfield.open_replay(hour).seek(ticks.randrange(HOUR_TICKS)), 15)
        megabytes = hour.stat().st_size / 1e6
    return [
        Row(
            f"Verify {bots.last_tick:,} ticks of two bots on ponds",
            spread(verifies, "times real time"),
            "500 or more",
            statistics.median(verifies) >= 500,
        ),
        Row("Doctor on the same replay", spread(doctor, "times real time")),
        *(
            Row(
                f"Export {name} to CSV",
                spread(rates, "rows a second"),
                "210,000",
                min(rates) > 21e4,
            )
            for name, rates in (("the same replay", sparse), ("200 walking units", dense))
        ),
        Row("Warm start: one tick of ponds", spread(starts, "s"), "under 3 s", max(starts) < 3),
        Row(
            "Open and seek in an hour on ponds",
            spread(seeks, "ms", 1e3),
            "under 1 s",
            max(seeks) < 1,
        ),
        Row("Size of that hour", f"{megabytes:.1f} MB"),
    ]


if __name__ == "__main__":
    show(measure())
