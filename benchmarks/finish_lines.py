"""Crowds that must get over a line, under the flow policy and under pyrvo's ORCA.

`--gifs FOLDER` draws each case instead.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

import wayfield
from benchmarks.report import Row, show
from wayfield_lab.replays.render import Drawing
from wayfield_protocol.limits import CELL, FINE, TICKS_PER_SECOND
from wayfield_protocol.replay_file import ReplayFile

SEEDS = range(100, 110)  # the tuning used 0 to 9
PEER_SEEDS = SEEDS[:3]
TICKS_MAX = 2000
DEEP = 0.75  # nearer than this share of their radii, two units overlap by over a quarter
DEEP_PAIRS_MAX = 0.1  # for each unit
REST_TICKS = 50
MIXED = ("peasant", "footman", "knight", "siege_engine")


class Squad(NamedTuple):
    count: int
    columns: int
    corner: tuple[int, int]
    goal: tuple[int, int] | None = None
    finish_x: int = 0


@dataclass(frozen=True)
class Case:
    name: str
    cells: tuple[int, int]
    squads: tuple[Squad, ...]
    ticks_max: int
    wall: tuple[int, int] = (0, 0)  # its west and east, in cells
    gap: tuple[int, int] = (0, 0)  # its south and north
    kinds: tuple[str, ...] = ("peasant",)
    spacing: int = 48

    def simulation(self, seed: int) -> wayfield.Simulation:
        """Each squad is a jittered block in a random order of ids, with one `move`."""
        rng, entities, orders = random.Random(seed), [], []
        for squad in self.squads:
            units = list(range(len(entities) + 1, len(entities) + squad.count + 1))
            for place in rng.sample(range(squad.count), squad.count):
                offsets = place % squad.columns, place // squad.columns
                at = [
                    start + self.spacing * offset + rng.uniform(-3, 3)
                    for start, offset in zip(squad.corner, offsets, strict=True)
                ]
                entities.append({"kind": rng.choice(self.kinds), "owner": 0, "at": at})
            if squad.goal:
                order = {"type": "move", "units": units, "to": squad.goal}
                orders.append({"tick": 0, "player": 0, **order})
        ground = np.full(self.cells[::-1], ".")
        ground[:, slice(*self.wall)] = "#"
        ground[slice(*self.gap)] = "."
        terrain = "\n".join(map("".join, ground[::-1]))
        scenario = {"terrain": terrain, "entity": entities, "order": orders}
        return wayfield.Simulation(
            wayfield.load_scenario(scenario | {"rules": {"crowd_policy": "flow"}})
        )

    def each_unit(self, value: Callable[[Squad], object]) -> np.ndarray:
        return np.array([value(squad) for squad in self.squads for _ in range(squad.count)])


_SWAP = Squad(12, 3, (400, 560), (2200, 656), 1800), Squad(12, 3, (2060, 560), (360, 656), 760)
CASES = {
    "corridor-1": Case(
        "Corridor 1 cell wide, 12 each way", (80, 40), _SWAP, 200, (28, 52), (20, 21)
    ),
    "corridor-2": Case("Corridor 2 cells wide", (80, 40), _SWAP, 140, (28, 52), (20, 22)),
    "open": Case(
        "200 against 200 in the open",
        (128, 64),
        (
            Squad(200, 10, (400, 570), (3480, 1024), 2900),
            Squad(200, 10, (3264, 570), (616, 1024), 1200),
        ),
        200,
    ),
    "gate": Case(
        "500 through a gate 4 cells wide",
        (128, 64),
        (Squad(500, 20, (500, 450), (3300, 1024), 2300),),
        450,
        (62, 66),
        (30, 34),
    ),
    "two-way-gate": Case(
        "100 each way through a gate 6 cells wide",
        (128, 64),
        (
            Squad(100, 10, (600, 800), (3300, 1024), 2600),
            Squad(100, 10, (3064, 800), (800, 1024), 1500),
        ),
        250,
        (62, 66),
        (29, 35),
    ),
    "pass": Case(
        "40 each way of four sizes, through a pass",
        (128, 64),
        (
            Squad(40, 5, (300, 600), (3500, 1000), 2700),
            Squad(40, 5, (3100, 600), (600, 1000), 1400),
        ),
        330,
        (60, 68),
        (28, 36),
        MIXED,
        112,
    ),
}
_MARCHERS = Squad(50, 5, (300, 700), (3400, 1024), 2700)
_IDLERS = Squad(100, 10, (1500, 700))
MARCH, MARCH_ALONE = (
    Case(
        "50 footmen through 100 idle friends", (128, 64), squads, 0, kinds=("footman",), spacing=72
    )
    for squads in ((_MARCHERS, _IDLERS), (_MARCHERS,))
)


class Run(NamedTuple):
    ticks: int  # until the last unit is over its line
    deep_pairs: float  # for each unit, on average until then


def places(sim: wayfield.Simulation) -> np.ndarray:
    rows = sim.observe()
    return np.column_stack([rows["x"], rows["y"]]) / FINE


def overlapping(points: np.ndarray, radii: np.ndarray, share: float = DEEP) -> int:
    """The pairs that are nearer than this share of their radii."""
    one, other = cKDTree(points).query_pairs(2 * radii.max(), output_type="ndarray").T
    apart = np.hypot(*(points[one] - points[other]).T)
    return int((apart < share * (radii[one] + radii[other])).sum())


def _race(case: Case, radii: np.ndarray, ticks: Iterator[np.ndarray]) -> Run:
    lines = case.each_unit(lambda squad: squad.finish_x)
    sides = case.each_unit(
        lambda squad: np.sign(squad.goal[0] - squad.finish_x) if squad.goal else 0
    )
    over, deep = sides == 0, []
    while not over.all() and len(deep) < TICKS_MAX:
        points = next(ticks)
        over |= (points[:, 0] - lines) * sides > 0
        deep.append(overlapping(points, radii))
    return Run(len(deep), mean(deep) / len(radii))


def race(case: Case, sim: wayfield.Simulation) -> Run:
    def ticks() -> Iterator[np.ndarray]:
        while True:
            sim.step()
            yield places(sim)

    return _race(case, sim.entities()["radius"], ticks())


def come_to_rest(sim: wayfield.Simulation) -> None:
    while sim.observe()["order"].any() and sim.tick < TICKS_MAX:
        sim.step()
    sim.run(REST_TICKS)


def _peer_aims(case: Case, points: np.ndarray, radii: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """A stand-in router: the nearest point of the gap's mouth, then of its far end, then home."""
    (west, east), (south, north) = np.multiply((case.wall, case.gap), CELL)
    x, y, eastward = points[:, 0], points[:, 1], goals[:, 0] > east
    lane = np.clip(y, south + radii, north - radii)
    before = np.where(eastward, x < west - radii, x > east + radii) | (abs(y - lane) > radii / 2)
    mouth = np.where(eastward, west - radii / 2, east + radii / 2)
    far_end = np.where(eastward, east + 2 * radii, west - 2 * radii)
    through = np.where(eastward, x > east, x < west) | (west == east)
    aims = np.column_stack([np.where(before, mouth, far_end), lane])
    return np.where(through[:, None], goals, aims)


def race_pyrvo(case: Case, sim: wayfield.Simulation) -> Run:
    """From the same starts to the same slots, at the same pace. Its agents need not turn."""
    import pyrvo

    points, entities = places(sim), sim.entities()
    radii = entities["radius"]
    step = min(sim.scenario.kinds[kind].speed for kind in entities["kind"]) / TICKS_PER_SECOND
    sim.step()
    goals = np.column_stack([sim.observe()["goal_x"], sim.observe()["goal_y"]]) / FINE
    peer = pyrvo.RVOSimulator()
    peer.set_time_step(1)
    for point, radius in zip(points.tolist(), radii.tolist(), strict=True):
        peer.set_agent_defaults(10 * radius, 10, 5, 1, radius, step)
        peer.add_agent(tuple(point))
    (west, east), (south, north) = np.multiply((case.wall, case.gap), CELL).tolist()
    for low, high in ((-CELL, south), (north, (case.cells[1] + 1) * CELL)) if west else ():
        peer.add_obstacle([(west, low), (east, low), (east, high), (west, high)])
    peer.process_obstacles()

    def ticks(points: np.ndarray) -> Iterator[np.ndarray]:
        while True:
            way = _peer_aims(case, points, radii, goals) - points
            way *= np.minimum(1, step / np.maximum(np.hypot(*way.T), 1e-9))[:, None]
            for agent, velocity in enumerate(way.tolist()):
                peer.set_agent_pref_velocity(agent, tuple(velocity))
            peer.do_step()
            points = np.array([peer.get_agent_position(n).to_tuple() for n in range(len(way))])
            yield points

    return _race(case, radii, ticks(points))


def _case_row(case: Case) -> Row:
    runs, at_rest = [], 0
    for seed in SEEDS:
        runs.append(race(case, sim := case.simulation(seed)))
        come_to_rest(sim)
        at_rest += overlapping(places(sim), sim.entities()["radius"], 1)
    theirs = [race_pyrvo(case, case.simulation(seed)) for seed in PEER_SEEDS]
    ticks, deep = median(run.ticks for run in runs), mean(run.deep_pairs for run in runs)
    return Row(
        case.name,
        f"{ticks:.0f} ticks (worst {max(run.ticks for run in runs)}) against "
        f"{median(run.ticks for run in theirs):.0f}; deep overlaps {deep:.3f} a unit against "
        f"{mean(run.deep_pairs for run in theirs):.3f}; {at_rest} overlaps at rest",
        f"{case.ticks_max}; {DEEP_PAIRS_MAX}; none",
        ticks <= case.ticks_max and deep <= DEEP_PAIRS_MAX and not at_rest,
    )


def march(sim: wayfield.Simulation, alone: wayfield.Simulation) -> tuple[float, int]:
    """The time through the idlers over the time alone, and how many end out of their places."""
    before = places(sim)[_MARCHERS.count :]
    slower = race(MARCH, sim).ticks / race(MARCH_ALONE, alone).ticks
    come_to_rest(sim)
    return slower, int((places(sim)[_MARCHERS.count :] != before).any(axis=1).sum())


def measure() -> list[Row]:
    marches = [march(MARCH.simulation(seed), MARCH_ALONE.simulation(seed)) for seed in SEEDS]
    slower, strays = median(each[0] for each in marches), sum(each[1] for each in marches)
    result = f"{slower:.2f}x free walking; {strays} out of place"
    return [
        *map(_case_row, CASES.values()),
        Row(MARCH.name, result, "2.4x; none", slower <= 2.4 and not strays),
    ]


def draw(folder: Path) -> None:
    for name, case in (CASES | {"march": MARCH}).items():
        ticks, replay = race(case, case.simulation(SEEDS[0])).ticks, folder / f"{name}.wfr"
        with wayfield.record(case.simulation(SEEDS[0]), replay) as game:
            game.run(ticks + 2 * REST_TICKS)
        gif = Drawing(ReplayFile(replay), 0, ticks + 2 * REST_TICKS).gif()
        replay.with_suffix(".gif").write_bytes(gif)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gifs", type=Path, metavar="FOLDER")
    target = parser.parse_args().gifs
    draw(target) if target else show(measure())
