"""Places for a base: one beside each group of mines."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wayfield_protocol.entities import Rows
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind, Kinds
from wayfield_protocol.known_map.grids import known_cells
from wayfield_protocol.known_map.placement import sites
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.shapes import Grid

_GROUP_GAP = 640  # mines this near to each other share a base
_BASE_REACH = 1200  # a base serves the mines within this distance
_MARGIN = 3 * CELL  # so that workers can get round the depot


class Expansion(NamedTuple):
    """Where a depot would stand, the ids of the mines that it would serve, and what they hold."""

    at: Point
    mines: tuple[int, ...]
    amount: int


def _groups(points: Sequence[Point]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index, point in enumerate(points):
        near = [g for g in groups if any(math.dist(point, points[i]) <= _GROUP_GAP for i in g)]
        groups = [group for group in groups if group not in near]
        groups.append(sorted([index, *(member for group in near for member in group)]))
    return sorted(groups)


def _depot_for(kinds: Kinds, resource: str | None) -> Kind | None:
    """The largest that takes the resource, since any smaller one fits where that does."""
    depots = (kind for kind in kinds.values() if resource in kind.accepts)
    return max(depots, key=lambda kind: len("".join(kind.footprint)), default=None)


def _base_for(
    scenario: AnyScenario, cells: Grid, mines: Point, resource: str | None
) -> Point | None:
    """A start near the mines, or else the nearest site."""
    start = min(scenario.start_locations(), key=lambda at: math.dist(at, mines), default=None)
    if start and math.dist(start, mines) <= _BASE_REACH:
        return start
    if depot := _depot_for(scenario.kinds, resource):
        for x, y in sites(scenario.ground, cells, depot, mines, _BASE_REACH, _MARGIN):
            return float(x), float(y)
    return None


def find_expansions(scenario: AnyScenario, fixtures: Rows) -> list[Expansion]:
    """Players' buildings are left out of account, so a place stays listed once it is taken."""
    kinds = list(scenario.kinds.values())
    is_mine = np.array([kind.is_mine for kind in kinds]).take(fixtures["kind"])
    cells = known_cells(scenario, fixtures.compress(is_mine | (fixtures["owner"] < 0)))
    mines = fixtures.compress(is_mine)
    points = [(x / FINE, y / FINE) for x, y in mines[["x", "y"]].tolist()]
    found = []
    for group in _groups(points):
        x, y = np.mean([points[index] for index in group], axis=0).tolist()
        if at := _base_for(scenario, cells, (x, y), kinds[mines["kind"][group[0]]].resource):
            ids, amount = tuple(mines["id"][group].tolist()), int(mines["amount"][group].sum())
            found.append(Expansion(at, ids, amount))
    return found
