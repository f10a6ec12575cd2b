"""What a player gets at a start: a hall, its workers and a stock."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wayfield_maps import footprints
from wayfield_protocol import shapes
from wayfield_protocol.codes import NO_WALK
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Ground, Placement, Player, Scenario
from wayfield_protocol.shapes import Grid

HALL = "town_hall"
WORKER = "peasant"
WORKERS = 5
STOCK = Player(gold=500, lumber=150)
SEARCH_CELLS = 24  # how far from its proper place a hall or a worker may be put


def claim(
    taken: Grid, ground: Ground, near: Point, size: tuple[int, int], channels: int = NO_WALK
) -> Point | None:
    """Take the nearest rectangle of cells (rows, columns) free of `channels`; give its centre."""
    rows, columns = size
    x = (near[0] - ground.origin[0]) / CELL - columns / 2
    y = (near[1] - ground.origin[1]) / CELL - rows / 2
    west, south = max(round(x) - SEARCH_CELLS, 0), max(round(y) - SEARCH_CELLS, 0)
    area = taken[south:, west:][: 2 * SEARCH_CELLS + rows, : 2 * SEARCH_CELLS + columns]
    if area.shape[0] < rows or area.shape[1] < columns:
        return None
    free_y, free_x = np.nonzero(~sliding_window_view(area & channels, size).any(axis=(2, 3)))
    if not len(free_y):
        return None
    best = np.argmin((free_x + west - x) ** 2 + (free_y + south - y) ** 2)
    column, row = int(free_x[best]) + west, int(free_y[best]) + south
    taken[row : row + rows, column : column + columns] = 0xFF
    return (
        ground.origin[0] + (column + columns / 2) * CELL,
        ground.origin[1] + (row + rows / 2) * CELL,
    )


def body_size(radius: int) -> tuple[int, int]:
    """A square of cells that holds a unit with some room to spare."""
    side = 2 * radius // CELL + 1
    return side, side


def place_bases(scenario: Scenario, starts: Sequence[Point]) -> list[Placement]:
    """A hall and its workers for each start, clear of all that the scenario already holds."""
    ground, kinds = scenario.ground, scenario.kinds
    if HALL not in kinds or WORKER not in kinds or not kinds[HALL].footprint:
        raise InputError(f"a base needs the building `{HALL}` and the unit `{WORKER}` among kinds")
    taken = footprints.occupied(ground, scenario.entities, kinds)
    for entity in scenario.entities:
        if kinds[entity.kind].movement:
            side, _ = body_size(kinds[entity.kind].radius + CELL // 2)
            shapes.stamp(taken, np.full((side, side), 0xFF, np.uint8), entity.at, ground.origin)

    def room(owner: int, near: Point, size: tuple[int, int]) -> Point:
        if (at := claim(taken, ground, near, size)) is None:
            raise InputError(f"there is no room for a base at the start {list(starts[owner])}")
        return at

    hall_size = _solid_size(kinds)
    halls = [room(owner, start, hall_size) for owner, start in enumerate(starts)]
    mines = [each.at for each in scenario.entities if kinds[each.kind].is_mine]
    placed = []
    for owner, hall in enumerate(halls):
        door, facing = _door(hall, mines, max(hall_size) * CELL / 2 + CELL)
        placed.append(Placement(HALL, hall, owner))
        for _ in range(WORKERS):
            at = room(owner, door, body_size(kinds[WORKER].radius))
            placed.append(Placement(WORKER, at, owner, facing))
    return placed


def _solid_size(kinds: Kinds) -> tuple[int, int]:
    """The centred rectangle that holds all the cells of a hall that stop walkers."""
    cells = shapes.shape(kinds[HALL].footprint)
    rows, columns = cells.shape
    y, x = np.nonzero(cells & NO_WALK)
    if not len(y):
        return rows, columns
    return int(np.abs(2 * y + 1 - rows).max()) + 1, int(np.abs(2 * x + 1 - columns).max()) + 1


def _door(hall: Point, mines: Sequence[Point], reach: float) -> tuple[Point, float]:
    """The point beside a hall that is nearest to its mine, and the quarter that it faces."""
    mine = min(mines, key=lambda at: math.dist(at, hall), default=hall)
    dx, dy = (mine[0] - hall[0], mine[1] - hall[1]) if mine != hall else (0, -1)
    scale = reach / max(abs(dx), abs(dy))
    facing = (0.0 if dx > 0 else 180.0) if abs(dx) > abs(dy) else (90.0 if dy > 0 else 270.0)
    # A slight turn settles ties between spots, the same way round for opposite bases.
    return (hall[0] + (dx - dy / 997) * scale, hall[1] + (dy + dx / 997) * scale), facing
