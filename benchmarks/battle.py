"""A crowded war on ponds: a fifth of the units harvest, and the rest march and fight."""

import msgspec
import numpy as np
from scipy.spatial import cKDTree

import wayfield
from benchmarks.report import DATA
from wayfield_protocol.orders import AttackMove, Harvest, Patrol
from wayfield_protocol.scenario import Placement, Scenario, TimedOrder

SPACING = 76
SQUAD = 20
ORDER_TICKS = 50  # the squads get their orders over this many ticks
REORDER_TICKS = 200
LUMBER = 6  # in each tree, so that they fall all the time


def _free_places(scenario: Scenario) -> np.ndarray:
    """Lattice points where a footman can stand, from south to north."""
    sim, ground = wayfield.Simulation(scenario), scenario.ground
    west, south = ground.origin
    xs, ys = (np.arange(0, 32 * side, SPACING) for side in (ground.width, ground.height))
    points = [(west + x, south + y) for y in ys.tolist() for x in xs.tolist()]
    return np.array([point for point in points if sim.fits("footman", *point)])


def make_battle(count: int, policy: str = "flow") -> wayfield.Simulation:
    rng = np.random.default_rng(1)
    ponds = wayfield.load_scenario(DATA / "wc3" / "ponds.w3x")
    fixtures = [
        msgspec.structs.replace(each, amount=LUMBER) if each.kind == "tree" else each
        for each in ponds.entities
        if each.kind != "peasant"
    ]
    places = _free_places(ponds)
    places = places[np.sort(rng.choice(len(places), count, replace=False))]
    sources = [
        (n, each.at) for n, each in enumerate(fixtures, 1) if each.kind in ("tree", "gold_mine")
    ]
    nearest = cKDTree([at for _, at in sources]).query(places)[1]
    kinds = rng.choice(["peasant", "footman", "archer"], count, p=[0.2, 0.5, 0.3])
    owners = (np.arange(count) >= count // 2) ^ 1  # player 0 starts in the north
    ids = np.arange(count) + len(fixtures) + 1
    orders = [
        TimedOrder(
            int(unit) % ORDER_TICKS,
            int(owners[unit]),
            Harvest((ids[unit],), sources[nearest[unit]][0]),
        )
        for unit in np.flatnonzero(kinds == "peasant")
    ]
    for owner in (0, 1):
        fighters = np.flatnonzero((kinds != "peasant") & (owners == owner))
        columns, rows = (places[fighters] // 512).T
        fighters = fighters[np.lexsort((columns, rows))]
        for number, squad in enumerate(np.array_split(fighters, len(fighters) // SQUAD)):
            for tick in range(number % ORDER_TICKS, 600, REORDER_TICKS):
                order = (AttackMove if number % 4 else Patrol)(
                    ids[squad], rng.choice(places[owners != owner])
                )
                orders.append(TimedOrder(tick, owner, order))
    units = [
        Placement(str(kind), at, owner)
        for kind, at, owner in zip(kinds, places.tolist(), owners.tolist(), strict=True)
    ]
    rules = msgspec.structs.replace(ponds.rules, fog=True, victory=False, crowd_policy=policy)
    return wayfield.Simulation(
        msgspec.structs.replace(
            ponds, rules=rules, entities=(*fixtures, *units), orders=tuple(orders)
        )
    )
