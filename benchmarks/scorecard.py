"""Hard crowds, played through the public API and scored from positions alone."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.spatial import cKDTree

import wayfield
from benchmarks.report import Row, show
from benchmarks.study import longest_run
from wayfield_protocol.entities import PASSING
from wayfield_protocol.limits import FINE
from wayfield_protocol.scenario import Scenario

SEEDS = 20
TICKS_MAX = 6000
HARVEST_TICKS = 2000


@dataclass
class Case:
    terrain: np.ndarray
    entities: list[dict] = field(default_factory=list)
    orders: list[dict] = field(default_factory=list)

    def squad(self, rng: random.Random, kinds: list[str], corner: tuple, columns: int, gap: int):
        """Add a loose block of units, in a random order of ids, and return the ids."""
        places = list(range(len(kinds)))
        rng.shuffle(places)
        first = len(self.entities) + 1
        for kind, place in zip(kinds, places, strict=True):
            at = [corner[0] + gap * (place % columns), corner[1] + gap * (place // columns)]
            at = [each + rng.uniform(-3, 3) for each in at]
            self.entities.append({"kind": kind, "owner": 0, "at": at})
        return list(range(first, first + len(kinds)))

    def move(self, units: list[int], to: tuple) -> None:
        self.orders.append({"type": "move", "units": units, "to": to})

    def scenario(self) -> Scenario:
        terrain = "\n".join("".join(row) for row in self.terrain[::-1])
        return wayfield.load_scenario({"terrain": terrain, "entity": self.entities})


def _open(width: int, height: int) -> Case:
    return Case(np.full((height, width), "."))


def corridor(rng: random.Random) -> Case:
    case, width = _open(80, 40), rng.choice([1, 2, 3])
    case.terrain[:20, 28:52] = case.terrain[20 + width :, 28:52] = "#"
    case.move(case.squad(rng, ["peasant"] * 12, (400, 560), 3, 48), (2200, 656))
    case.move(case.squad(rng, ["peasant"] * 12, (2060, 560), 3, 48), (360, 656))
    return case


def head_on(rng: random.Random) -> Case:
    case = _open(128, 64)
    case.move(case.squad(rng, ["peasant"] * 200, (400, 570), 10, 48), (3480, 1024))
    case.move(case.squad(rng, ["peasant"] * 200, (3264, 570), 10, 48), (616, 1024))
    return case


def gate(rng: random.Random) -> Case:
    case = _open(128, 64)
    case.terrain[:30, 62:66] = case.terrain[34:, 62:66] = "#"
    case.move(case.squad(rng, ["peasant"] * 500, (500, 450), 20, 48), (3200, 1024))
    return case


def mixed(rng: random.Random) -> Case:
    case = _open(128, 64)
    case.terrain[:28, 60:68] = case.terrain[36:, 60:68] = "#"
    for corner, side in (((300, 600), 3500), ((3100, 600), 600)):
        kinds = rng.choices(["peasant", "footman", "knight", "siege_engine"], k=40)
        for place, unit in enumerate(case.squad(rng, kinds, corner, 5, 112)):
            case.move([unit], (side + 128 * (place % 5 - 2), 580 + 128 * (place // 5)))
    return case


def cliff(rng: random.Random) -> Case:
    case = _open(64, 48)
    case.terrain[:, 44:] = "#"
    units = case.squad(rng, ["peasant"] * 40, (150, rng.randrange(100, 1000)), 5, 48)
    for group in [units] if rng.random() < 0.5 else [[unit] for unit in units]:
        case.move(group, (1385, 700))
    return case


def tree_line(rng: random.Random) -> Case:
    case = _open(64, 48)
    units = case.squad(rng, ["peasant"] * 30, (660, 620), 5, 44)
    case.entities += [
        {"kind": "tree", "at": [x, 64 + 128 * row]} for x in (1216, 1344, 1472) for row in range(12)
    ]
    case.entities += [
        {"kind": "tree", "at": [1600, 64 + 128 * row], "amount": 900} for row in range(12)
    ]
    case.entities.append({"kind": "town_hall", "owner": 0, "at": [384, 768]})
    case.orders.append({"type": "harvest", "units": units, "target": 31 + rng.randrange(12)})
    return case


CASES: dict[str, Callable[[random.Random], Case]] = {
    "Two squads of 12 swap ends of a corridor 1 to 3 cells wide": corridor,
    "200 against 200 in the open": head_on,
    "500 through a gate 4 cells wide": gate,
    "80 of mixed radii and speeds cross in a pass": mixed,
    "40 to one point by a cliff": cliff,
    "30 workers on one tree line": tree_line,
}


@dataclass
class Score:
    units: int
    arrived: int  # or, for workers, still delivering in the last quarter
    ticks: int
    worst_stall: int
    path_ratio: float
    reversals: float  # a unit, or a trip
    faults: int  # overlaps that began or deepened, and units in walls
    tracks: np.ndarray  # [tick, unit]


def _overlaps(rows: np.ndarray, radii: np.ndarray) -> dict[tuple[int, int], int]:
    points = np.column_stack([rows["x"], rows["y"]]).astype(np.int64)
    one, other = cKDTree(points).query_pairs(2 * radii.max(), output_type="ndarray").T
    apart = ((points[one] - points[other]) ** 2).sum(axis=1)
    clash = apart < (radii[one] + radii[other]) ** 2
    return dict(zip(zip(one[clash], other[clash], strict=True), apart[clash], strict=True))


def _faults(sim: wayfield.Simulation, tracks: np.ndarray) -> int:
    kinds = list(sim.scenario.kinds.items())
    radii = np.array([kind.radius * FINE for _, kind in kinds])[tracks[0]["kind"]]
    faults, before = 0, _overlaps(tracks[0], radii)
    for last, rows in pairwise(tracks):
        now, excused = _overlaps(rows, radii), (rows["flags"] | last["flags"]) & PASSING
        faults += sum(
            apart < before.get(pair, np.inf) and not excused[list(pair)].any()
            for pair, apart in now.items()
        )
        before = now
    for row in tracks[::10].ravel():  # terrain only opens in these cases, so the last will do
        faults += not sim.fits(kinds[row["kind"]][0], row["x"] / FINE, row["y"] / FINE)
    return faults


def play(case: Case) -> Score:
    sim = wayfield.Simulation(case.scenario())
    count = sum(len(order["units"]) for order in case.orders)
    harvesting = case.orders[0]["type"] == "harvest"
    for order in case.orders:
        sim.submit(0, order)
    frames, events = [sim.observe()[:count]], []
    while sim.tick < (HARVEST_TICKS if harvesting else TICKS_MAX):
        events += sim.step()
        frames.append(sim.observe()[:count])
        if not frames[-1]["order"].any():
            break
    tracks = np.array(frames)
    places = np.stack([tracks["x"], tracks["y"]], axis=-1) / FINE
    steps = np.diff(places, axis=0)
    lengths = np.hypot(*steps.T)
    walking = (tracks["goal_x"][1:] != 0).T
    moves = [steps[lengths[unit] > 0, unit] for unit in range(count)]
    reversals = sum(((each[1:] * each[:-1]).sum(axis=1) < 0).sum() for each in moves)
    trips = [event for event in events if event.type == "deposited"]
    if harvesting:
        arrived = len({event.entity for event in trips if event.tick > 0.75 * sim.tick})
        ratio = np.nan
    else:
        arrived = sum(_arrived(order, places[-1], tracks[-1]) for order in case.orders)
        ratio = lengths.sum() / np.hypot(*(places[-1] - places[0]).T).sum()
    stall = max(longest_run(each) for each in (lengths == 0) & walking)
    reversals /= len(trips) or count
    return Score(count, arrived, sim.tick, stall, ratio, reversals, _faults(sim, tracks), tracks)


def _arrived(order: dict, places: np.ndarray, rows: np.ndarray) -> int:
    """Idle, and within the room that the group needs round its click."""
    units = np.array(order["units"]) - 1
    room = max(400, 40 * (len(units) ** 0.5 + 3))
    return int(
        ((np.hypot(*(places[units] - order["to"]).T) < room) & (rows["order"][units] == 0)).sum()
    )


def measure(seeds: int = SEEDS) -> list[Row]:
    rows = []
    for name, make in CASES.items():
        scores = [play(make(random.Random(seed))) for seed in range(seeds)]
        arrived, units = sum(s.arrived for s in scores), sum(s.units for s in scores)
        ticks, faults = [s.ticks for s in scores], sum(s.faults for s in scores)
        ratio = np.mean([s.path_ratio for s in scores])
        result = (
            f"{arrived:,} of {units:,}; {np.median(ticks):,.0f} ticks (worst {max(ticks):,}); "
            f"worst stall {max(s.worst_stall for s in scores)}; "
            + ("" if np.isnan(ratio) else f"path {ratio:.2f}x; ")
            + f"{np.mean([s.reversals for s in scores]):.1f} reversals; {faults} faults"
        )
        rows.append(Row(name, result, "all arrive, no fault", arrived == units and not faults))
    return rows


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
