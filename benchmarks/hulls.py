"""The hull router: time for a pinned unit in crowds of several sizes, and for a hex route."""

import math
import random
from functools import partial

from benchmarks.report import Row, show, spread, timed
from wayfield import hex_route
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import entry
from wayfield_sim.routing.hulls import add_box, make_hulls, route_round

RADIUS = 16 * FINE
CROWDS = 40
SPACING = 3.4 * RADIUS  # the mean; touching units are 2 radii apart


def crowd(dice: random.Random, count: int) -> list[tuple[int, int]]:
    """Units that do not overlap, scattered over a square, from west to east."""
    side = round(math.sqrt(count) * SPACING)
    units: list[tuple[int, int]] = []
    while len(units) < count:
        at = dice.randrange(side), dice.randrange(side)
        if all(math.dist(at, other) >= 2 * RADIUS for other in units):
            units.append(at)
    return sorted(units)


def measure() -> list[Row]:
    route, dice, rows = entry(route_round), random.Random(1), []
    for count in (8, 30, 100, 256):
        seconds = []
        for _ in range(CROWDS):
            start, *others = crowd(dice, count + 1)
            hulls = make_hulls()
            for x, y in others:
                add_box(hulls, x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS)
            goal = others[-1][0] + 4 * RADIUS, others[-1][1]
            seconds.append(min(timed(partial(route, hulls, *start, *goal, RADIUS), 5)))
        rows.append(Row(f"Hull route past {count} standing units", spread(seconds, "us", 1e6)))
    seconds = timed(partial(hex_route, 88, 110, [89, 107]), 500)
    return [*rows, Row("`hex_route`, checks included", spread(seconds, "us", 1e6))]


if __name__ == "__main__":
    show(measure())
