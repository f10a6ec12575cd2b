"""What each team sees, as a count of watchers for each 128-unit tile. Nothing casts shade."""

import math

import numpy as np

from wayfield_protocol.limits import FINE, REACH_MAX
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import PerEntity, Record, Stack, Store, Table
from wayfield_sim.geometry import CELL_SHIFT, clamp

TILE_SHIFT = CELL_SHIFT + 2
_RADIUS_MAX = REACH_MAX * FINE >> TILE_SHIFT

# [radius, rows from the middle]: how many tiles the disc reaches to either side.
_HALF_WIDTHS = np.array(
    [
        [math.isqrt(max(0, r * r + r - row * row)) for row in range(_RADIUS_MAX + 1)]
        for r in range(_RADIUS_MAX + 1)
    ],
    np.int8,
)


class SightDisc(Record):
    """The disc that an entity has added to its team's counts. A radius of 0 is no disc."""

    x: int
    y: int
    radius: int


class Vision(Store):
    watchers: Stack[np.int32]  # [team, y, x]
    discs: PerEntity[Table[SightDisc]]


def make_vision(width: int, height: int, teams: int) -> Vision:
    shape = (teams, (height >> TILE_SHIFT) + 1, (width >> TILE_SHIFT) + 1)
    return Vision(watchers=shape)


def sight_in_tiles(sight: int) -> int:
    """A kind's sight, from world units."""
    return -(-sight * FINE >> TILE_SHIFT)


@kernel
def _row_span(x: int, y: int, radius: int, row: int, columns: int) -> tuple[int, int]:
    if not radius or abs(row - y) > radius:
        return x, x
    half: int = _HALF_WIDTHS[radius, abs(row - y)]
    return max(0, x - half), min(columns, x + half + 1)


@kernel
def look_from(vision: Vision, entity: int, team: int, x: int, y: int, radius: int) -> None:
    """Move an entity's disc of sight, touching only the tiles that gain or lose it."""
    old, watchers = vision.discs[entity], vision.watchers[team]
    x, y = x >> TILE_SHIFT, y >> TILE_SHIFT
    if old.x == x and old.y == y and old.radius == radius:
        return
    if not old.radius:
        old.x, old.y = x, y
    rows, columns = watchers.shape
    far = max(radius, old.radius)
    for row in range(max(0, min(y, old.y) - far), min(rows, max(y, old.y) + far + 1)):
        old_west, old_east = _row_span(old.x, old.y, old.radius, row, columns)
        west, east = _row_span(x, y, radius, row, columns)
        # Each end of the span sweeps the tiles between its old and new places.
        for column in range(min(west, old_west), max(west, old_west)):
            watchers[row, column] += 1 if west < old_west else -1
        for column in range(min(east, old_east), max(east, old_east)):
            watchers[row, column] += 1 if east > old_east else -1
    old.x, old.y, old.radius = x, y, radius


@kernel
def watches(vision: Vision, team: int, x: int, y: int, half: int) -> bool:
    """Whether the team sees a corner of the square that reaches `half` from (x, y)."""
    watchers = vision.watchers[team]
    rows, columns = watchers.shape
    south, north = max(0, (y - half) >> TILE_SHIFT), clamp((y + half) >> TILE_SHIFT, 0, rows - 1)
    west, east = max(0, (x - half) >> TILE_SHIFT), clamp((x + half) >> TILE_SHIFT, 0, columns - 1)
    return (
        watchers[south, west]
        | watchers[south, east]
        | watchers[north, west]
        | watchers[north, east]
    ) != 0
