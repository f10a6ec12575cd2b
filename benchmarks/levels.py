"""Each level of the bundled bot against the one below, from both sides of the bundled maps."""

import statistics
from itertools import pairwise, product

import wayfield
from benchmarks.report import Row, show
from wayfield_protocol.messages import LEVELS

MAPS = ("two-fords", "crater-lake")
SEEDS = range(1000, 1010)  # the bot was tuned on those under 100
SHARE_MIN = 0.8


def _meeting(weaker: str, stronger: str) -> Row:
    wins, ticks = 0, []
    for name, seed, seat in product(MAPS, SEEDS, (0, 1)):
        bots = [wayfield.StandardBot(stronger if each == seat else weaker, seed) for each in (0, 1)]
        result = wayfield.play(name, bots, seed)
        wins += result.winners == (seat,)
        ticks.append(result.tick)
    result = f"{wins} of {len(ticks)}, in a median {statistics.median(ticks):,.0f} ticks"
    return Row(f"{stronger} beats {weaker}", result, "80%", wins >= SHARE_MIN * len(ticks))


def measure() -> list[Row]:
    return [_meeting(*pair) for pair in pairwise(LEVELS)]


if __name__ == "__main__":
    show(measure())
