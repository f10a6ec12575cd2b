"""Mirror fights: neither the order of the ids nor the side of the map should win them."""

import math
import random
import sys
from collections import Counter

import msgspec

import wayfield
from benchmarks.report import Row, show
from wayfield_protocol.scenario import Placement, Scenario

SEEDS = range(100_000, 101_000)
POLICIES = ("flow", "queue_pass_right")
SIZES = (1, 5, 20)
KINDS = ("footman", "archer")
WIDTH, HEIGHT = 3072, 1536
FILE = 5  # units abreast
SPACING = 90
JITTER = 12
TICKS_MAX = 3000


def _west_places(count: int, dice: random.Random) -> list[tuple[int, int]]:
    front = dice.randint(700, 1100)
    south = (HEIGHT - SPACING * (min(count, FILE) - 1)) // 2
    return [
        (
            front - SPACING * (number // FILE) + dice.randint(-JITTER, JITTER),
            south + SPACING * (number % FILE) + dice.randint(-JITTER, JITTER),
        )
        for number in range(count)
    ]


def mirror_fight(field: Scenario, kind: str, count: int, seed: int) -> int | None:
    """The winner, if any. Player 0 has the lower ids, and the west on even seeds."""
    west = _west_places(count, random.Random(seed))
    sides = [(west, 0), ([(WIDTH - x, y) for x, y in west], 180)][:: -1 if seed % 2 else 1]
    units = [
        Placement(kind, at, owner, facing=facing)
        for owner, (places, facing) in enumerate(sides)
        for at in places
    ]
    sim = wayfield.Simulation(msgspec.structs.replace(field, entities=tuple(units)), seed)
    for owner in (0, 1):
        ids = list(range(1 + owner * count, 1 + (owner + 1) * count))
        goal = [sides[1 - owner][0][0][0], HEIGHT // 2]
        sim.submit(owner, {"type": "attack_move", "units": ids, "to": goal})
    while not sim.outcome and sim.tick < TICKS_MAX:
        sim.run(50)
    return sim.outcome.winners[0] if sim.outcome and sim.outcome.winners else None


def _row(policy: str, kind: str, count: int, seeds: range) -> Row:
    rules = {"crowd_policy": policy, "victory": True}
    field = wayfield.load_scenario(
        {"size": [WIDTH // 32, HEIGHT // 32], "player": [{}, {}], "rules": rules}
    )
    wins = Counter[str]()
    for seed in seeds:
        winner = mirror_fight(field, kind, count, seed)
        if winner is not None:
            wins.update(decided=1, lower=int(winner == 0), west=int(winner == seed % 2))
    lower, west = (wins[name] / (wins["decided"] or math.nan) for name in ("lower", "west"))
    return Row(
        f"{count} against {count}, {kind}, under {policy}: won by the lower ids, and by the west",
        f"{lower:.1%}; {west:.1%}, of {wins['decided']:,} decided in {len(seeds):,}",
        "45% to 55%",
        min(lower, west) >= 0.45 and max(lower, west) <= 0.55,
    )


def measure(policies: tuple[str, ...] = POLICIES, seeds: range = SEEDS) -> list[Row]:
    return [
        _row(policy, kind, count, seeds) for policy in policies for kind in KINDS for count in SIZES
    ]


if __name__ == "__main__":
    show(measure(tuple(sys.argv[1:]) or POLICIES))
