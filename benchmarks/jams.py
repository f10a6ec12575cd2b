"""What each mechanism of the solid crowd model is worth: switch it off, and play hard jams.

`python -m benchmarks.jams [JAMS]` prints one row for each.
"""

import math
import random
import sys
from collections.abc import Mapping
from statistics import mean, median
from typing import Any

import numpy as np

import wayfield
from benchmarks import scorecard
from wayfield_lab.doctor.diagnosis import Doctor
from wayfield_lab.replays.frames import FrameCapture
from wayfield_protocol.codes import OrderType
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Scenario
from wayfield_sim.geometry import TURN
from wayfield_sim.world.crowd.solid_tuning import NEVER, tune

JAMS = 100
FIRST_SEED = 50_000  # the tuning used lower ones
TICKS_MAX = 1500
QUIET_TICKS = 180  # with nobody moving, which is time enough for the doctor to call a stall
WIDTH, HEIGHT = 56, 32  # cells
RADII = {"peasant": 16, "footman": 31, "knight": 32, "siege_engine": 48}
MIXES = (["peasant"], ["footman"], ["peasant", "footman", "knight"], list(RADII))
TIMED = {scorecard.corridor: 12, scorecard.gate: 1, scorecard.mixed: 4, scorecard.cliff: 8}  # seeds

SWITCHED_OFF: Mapping[str, Mapping[str, int]] = {
    "Nothing": {},
    "Queueing and lanes": {"in_file": 0, "lane_ticks": -1},
    "Passing behind, and half steps": {"crossing": TURN, "half_steps": False},
    "Leading past walkers": {"lead_ticks": NEVER, "group_ticks": NEVER, "follow_ticks": NEVER},
    "Failures worsen a claim": {"failure_ticks": 0},
    "Clearing the whole jam": {"clearing_ticks": NEVER},
    "Hanging back": {"hang_back_ticks": 0},
    "Retreat": {"retreat_ticks": NEVER},
    "Hull detour": {"detour_ticks": NEVER},
    "Way round standing friends": {"go_round_failures": NEVER},
    "Every search for a way round": {"jam_ticks": NEVER, "go_round_failures": NEVER},
    "Settling at a shared point": {"point_radii": 0},
}


class Jam:
    """Squads that cross a wall by one or two gaps, with idle units and holds near those."""

    def __init__(self, seed: int) -> None:
        self._dice = dice = random.Random(f"jam {seed}")
        self._cells = self._ground()
        self._entities: list[dict[str, Any]] = []
        self._orders: list[dict[str, Any]] = []
        gaps = np.flatnonzero(self._cells[:, WIDTH // 2] == ".")
        for _ in range(dice.choice((0, 1, 2))):
            gap = [dice.uniform(0.35, 0.65) * WIDTH * CELL, float(dice.choice(gaps)) * CELL]
            if dice.random() < 0.3:
                self._order("hold", self._squad(dice.randint(1, 2), gap, 0), 0)
            else:
                self._squad(dice.randint(1, 6), gap, 0)
        for number in range(dice.choice((2, 2, 3))):
            owner = int(dice.random() < 0.15)
            units = self._squad(dice.choice((2, 6, 12, 20)), self._point(number % 2), owner)
            self._order("move", units, owner, to=self._point(1 - number % 2))

    def scenario(self) -> Scenario:
        return wayfield.load_scenario(
            {
                "terrain": "\n".join("".join(row) for row in self._cells[::-1]),
                "kinds": {kind: {"acquire": 0, "damage": 0} for kind in RADII},
                "player": [{}, {}],
                "entity": self._entities,
                "order": sorted(self._orders, key=lambda order: order["tick"]),
            }
        )

    def _ground(self) -> np.ndarray:
        dice, cells = self._dice, np.full((HEIGHT, WIDTH), ".")
        thickness = dice.choice((2, 4, 8, 12))
        west = (WIDTH - thickness) // 2
        cells[:, west : west + thickness] = "#"
        for _ in range(dice.choice((1, 1, 2))):
            south = dice.randrange(HEIGHT - 5)
            cells[south : south + dice.choice((2, 2, 3, 4, 5)), west : west + thickness] = "."
        for _ in range(dice.choice((0, 10, 25))):
            x, y = dice.randrange(WIDTH), dice.randrange(HEIGHT)
            if not west - 4 < x < west + thickness:
                cells[y : y + dice.randint(1, 4), x : x + dice.randint(1, 4)] = "#"
        return cells

    def _point(self, side: int) -> list[float]:
        x = self._dice.uniform(*((0.05, 0.3), (0.7, 0.95))[side])
        return [x * WIDTH * CELL, self._dice.uniform(0.05, 0.95) * HEIGHT * CELL]

    def _is_vacant(self, x: float, y: float, radius: int) -> bool:
        if not (radius <= x < WIDTH * CELL - radius and radius <= y < HEIGHT * CELL - radius):
            return False
        rows, columns = (
            slice(int(z - radius) // CELL, int(z + radius) // CELL + 1) for z in (y, x)
        )
        return (self._cells[rows, columns] == ".").all() and all(
            math.dist((x, y), other["at"]) > radius + RADII[other["kind"]]
            for other in self._entities
        )

    def _squad(self, count: int, near: list[float], owner: int) -> list[int]:
        kinds, first = self._dice.choice(MIXES), len(self._entities) + 1
        for _ in range(count):
            kind = self._dice.choice(kinds)
            for spread in range(30, 510, 8):
                x, y = (each + self._dice.uniform(-1, 1) * spread for each in near)
                if self._is_vacant(x, y, RADII[kind]):
                    self._entities.append({"kind": kind, "owner": owner, "at": [x, y]})
                    break
        return list(range(first, len(self._entities) + 1))

    def _order(self, what: str, units: list[int], owner: int, **fields: Any) -> None:
        if units:
            tick = self._dice.choice((0, 0, 20))
            self._orders.append(
                {"tick": tick, "player": owner, "type": what, "units": units} | fields
            )


def tuned(scenario: Scenario, changes: Mapping[str, int]) -> wayfield.Simulation:
    sim = wayfield.Simulation(scenario)
    tune(sim.world.solid_tuning, changes)
    return sim


def judge(sim: wayfield.Simulation) -> tuple[bool, bool, int]:
    """Whether the doctor finds a fault, whether an order fails, and the last tick with a step."""
    capture, doctor = FrameCapture(sim, sim.scenario), Doctor(sim.scenario)
    frame, failed, last_step = capture.frame(), False, 0
    started = max(order.tick for order in sim.scenario.orders) + 1
    while not doctor.see(frame):
        done = sim.tick > started and not (frame.rows["order"] == OrderType.MOVE).any()
        if done or sim.tick >= min(TICKS_MAX, last_step + QUIET_TICKS):
            return False, failed, last_step
        before, frame = frame.rows, capture.frame(sim.step())
        failed |= any(event.type == "order_failed" for event in frame.events)
        if (before["x"] != frame.rows["x"]).any() or (before["y"] != frame.rows["y"]).any():
            last_step = sim.tick
    return True, failed, last_step


def _ticks_to_finish(case: scorecard.Case, changes: Mapping[str, int]) -> int:
    sim = tuned(case.scenario(), changes)
    for order in case.orders:
        sim.submit(0, order)
    sim.run(4)
    while sim.tick < 2 * TICKS_MAX and sim.observe()["order"].any():
        sim.run(4)
    return sim.tick


def worth(scenarios: list[Scenario], changes: Mapping[str, int]) -> list[str]:
    verdicts = [judge(tuned(scenario, changes)) for scenario in scenarios]
    faults, failures, _ = map(sum, zip(*verdicts, strict=True))
    ticks = [mean(ticks for fault, _, ticks in verdicts if not fault)]
    for make, count in TIMED.items():
        seeds = range(FIRST_SEED, FIRST_SEED + count)
        ticks.append(median(_ticks_to_finish(make(random.Random(s)), changes) for s in seeds))
    return [f"{each:,.0f}" for each in (faults, failures, *ticks)]


if __name__ == "__main__":
    jams = [Jam(FIRST_SEED + n).scenario() for n in range(int((*sys.argv, JAMS)[1]))]
    names = ["Switched off", "Findings", "Failures", "Jam", *(make.__name__ for make in TIMED)]
    print("|", " | ".join(names), "|\n" + "|---" * len(names) + "|")
    for name, changes in SWITCHED_OFF.items():
        print("|", " | ".join([name, *worth(jams, changes)]), "|", flush=True)
