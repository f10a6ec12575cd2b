"""Slow, obvious versions of the terrain's and the routers' kernels."""

import heapq
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from wayfield_protocol.codes import CHANNELS, DECK, NO_FLY, NO_SWIM, NO_WALK, MoveClass
from wayfield_sim.geometry import FINE_CELL

STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]


def baked(base, placed):
    """The channels in force under (shape, cx, cy) footprints."""
    covered = np.zeros_like(base)
    for shape, cx, cy in placed:
        for (y, x), bits in np.ndenumerate(shape):
            if 0 <= cy + y < base.shape[0] and 0 <= cx + x < base.shape[1]:
                covered[cy + y, cx + x] |= bits
    return np.where(covered & DECK, base & (CHANNELS ^ NO_WALK), base) | covered & CHANNELS


def blocked(cells, move_class):
    walk, swim, fly = (cells & channel != 0 for channel in (NO_WALK, NO_SWIM, NO_FLY))
    return {
        MoveClass.GROUND: walk,
        MoveClass.AIR: fly,
        MoveClass.SEA: swim,
        MoveClass.AMPHIBIOUS: walk & swim,
    }[move_class]


def _boxes(walls):
    y, x = np.nonzero(np.pad(walls, 1, constant_values=True))
    return (x - 1) * FINE_CELL, (y - 1) * FINE_CELL


def _gaps(west, south, x, y):
    across = np.maximum(np.maximum(west - x, x - west - FINE_CELL), 0)
    up = np.maximum(np.maximum(south - y, y - south - FINE_CELL), 0)
    return across**2 + up**2


def fits(walls, radius, x, y):
    inside = 0 <= x < walls.shape[1] * FINE_CELL and 0 <= y < walls.shape[0] * FINE_CELL
    return bool(inside and _gaps(*_boxes(walls), x, y).min() >= radius**2)


def _crosses(west, south, x, y, dx, dy):
    low, high = Fraction(0), Fraction(1)
    for edge, start, step in ((west, x, dx), (south, y, dy)):
        if step:
            one, other = sorted(Fraction(edge + side - start, step) for side in (0, FINE_CELL))
            low, high = max(low, one), min(high, other)
        elif not edge <= start <= edge + FINE_CELL:
            return False
    return low <= high


def line_clear(walls, radius, x0, y0, x1, y1):
    if not (fits(walls, radius, x0, y0) and fits(walls, radius, x1, y1)):
        return False
    dx, dy = x1 - x0, y1 - y0
    wests, souths = _boxes(walls)
    near = abs(dx * (souths - y0) - dy * (wests - x0)) <= (radius + FINE_CELL) * (abs(dx) + abs(dy))
    for west, south in zip(wests[near].tolist(), souths[near].tolist(), strict=True):
        if _crosses(west, south, x0, y0, dx, dy):
            return False
        for x, y in product((west, west + FINE_CELL), (south, south + FINE_CELL)):
            square, side = dx * dx + dy * dy, (x - x0) * dy - (y - y0) * dx
            if 0 < (x - x0) * dx + (y - y0) * dy < square and side**2 < radius**2 * square:
                return False
    return True


def legal_nodes(walls, radius, offset):
    west, south = _boxes(walls)
    xs = np.arange(walls.shape[1])[:, None] * FINE_CELL + offset
    rows = [_gaps(west, south, xs, y * FINE_CELL + offset).min(axis=1) for y in range(len(walls))]
    return np.array(rows) >= radius**2


def can_step(legal, x, y, dx, dy):
    inside = 0 <= x + dx < legal.shape[1] and 0 <= y + dy < legal.shape[0]
    return (
        inside and legal[y, x] and legal[y + dy, x + dx] and legal[y, x + dx] and legal[y + dy, x]
    )


def prices(legal, goal, costs=None):
    """Dijkstra from the goal: {(x, y): price}. A step costs 70 or 99, times the cell entered."""
    found, heap = {}, [(0, tuple(goal))] if legal[goal[1], goal[0]] else []
    while heap:
        price, (x, y) = heapq.heappop(heap)
        if (x, y) not in found:
            found[x, y] = price
            cost = 1 if costs is None else int(costs[y, x])
            for dx, dy in STEPS:
                if (x + dx, y + dy) not in found and can_step(legal, x, y, dx, dy):
                    heapq.heappush(
                        heap, (price + cost * (99 if dx and dy else 70), (x + dx, y + dy))
                    )
    return found


def walk(legal, corners, costs=None):
    """The price of a route through these nodes, which must make only open moves."""
    total = 0
    for (x, y), (to_x, to_y) in pairwise(np.asarray(corners).tolist()):
        dx, dy = int(np.sign(to_x - x)), int(np.sign(to_y - y))
        assert not (dx and dy) or abs(to_x - x) == abs(to_y - y)
        while (x, y) != (to_x, to_y):
            assert can_step(legal, x, y, dx, dy)
            x, y = x + dx, y + dy
            total += (99 if dx and dy else 70) * (1 if costs is None else int(costs[y, x]))
    return total
