"""What a game's script adds to a tick."""

import statistics
import time
from types import SimpleNamespace

import wayfield
from benchmarks.report import Row, spread

TICKS, ROUNDS = 2000, 15
EMPTY_MICROSECONDS_MAX = 30
SCENARIO = {
    "size": [64, 64],
    "regions": {"hill": {"from": [0, 0], "to": [700, 700]}},
    "entity": [
        {
            "kind": "peasant",
            "owner": 0,
            "at": [[100 + 80 * (n % 10), 100 + 80 * (n // 10)] for n in range(100)],
        }
    ],
}


def _count_the_hill(match: wayfield.Match) -> None:
    match.vars["held"] = match.vars.get("held", 0) + len(match.inside("hill"))


def _seconds_a_tick(on_tick: object) -> float:
    """Through `run`, which with no script stays in the kernels from one tick to the next."""
    script = SimpleNamespace(on_tick=on_tick) if on_tick else None
    sim = wayfield.Simulation(wayfield.load_scenario(SCENARIO), script=script)
    sim.run(10)
    began = time.perf_counter()
    sim.run(TICKS)
    return (time.perf_counter() - began) / TICKS


def measure() -> list[Row]:
    empty, counting = (
        [_seconds_a_tick(hook) - _seconds_a_tick(None) for _ in range(ROUNDS)]
        for hook in (lambda match: None, _count_the_hill)
    )
    met = statistics.median(empty) * 1e6 < EMPTY_MICROSECONDS_MAX
    return [
        Row("An empty on_tick adds", spread(empty, "µs", 1e6), f"{EMPTY_MICROSECONDS_MAX} µs", met),
        Row("One that reads a region and writes a var adds", spread(counting, "µs", 1e6)),
    ]
