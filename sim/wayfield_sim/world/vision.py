"""What each team sees, as a count of watchers for each 128-unit tile. Nothing casts shade."""

import math

import numpy as np

from wayfield_protocol.limits import FINE, REACH_MAX
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid, PerEntity, Record, Stack, Store, Table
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


class Tiles(Record):
    """A rectangle, without its east and north ends. With an `east` of 0, it is empty."""

    west: int
    south: int
    east: int
    north: int


class Vision(Store):
    watchers: Stack[np.int32]  # [team, y, x]
    changes: Table[Tiles]  # [team]: holds all that have come into sight or left it in this tick
    discs: PerEntity[Table[SightDisc]]


def make_vision(width: int, height: int, teams: int) -> Vision:
    shape = (teams, (height >> TILE_SHIFT) + 1, (width >> TILE_SHIFT) + 1)
    return Vision(watchers=shape, changes=teams)


def sight_in_tiles(sight: int) -> int:
    """A kind's sight, from world units."""
    return -(-sight * FINE >> TILE_SHIFT)


@kernel
def cover(tiles: Tiles, west: int, south: int, east: int, north: int) -> None:
    """Widen the rectangle to hold these tiles, the east and north ones included."""
    if not tiles.east:
        tiles.west, tiles.south, tiles.north = west, south, north
    tiles.west, tiles.south = min(tiles.west, west), min(tiles.south, south)
    tiles.east, tiles.north = max(tiles.east, east + 1), max(tiles.north, north + 1)


@kernel
def meet(a: Tiles, b: Tiles) -> bool:
    across = max(a.west, b.west, 0) < min(a.east, b.east)
    return across and max(a.south, b.south) < min(a.north, b.north)


@kernel
def forget_changes(vision: Vision) -> None:
    for team in range(len(vision.changes)):
        vision.changes[team].east = 0


@kernel
def _note_change(vision: Vision, team: int, x: int, y: int, radius: int) -> None:
    cover(vision.changes[team], x - radius, y - radius, x + radius, y + radius)


@kernel
def _row_span(x: int, y: int, radius: int, row: int, columns: int) -> tuple[int, int]:
    if not radius or abs(row - y) > radius:
        return x, x
    half: int = _HALF_WIDTHS[radius, abs(row - y)]
    return max(0, x - half), min(columns, x + half + 1)


@kernel
def _add_watcher(watchers: Grid[np.int32], x: int, y: int, change: int) -> bool:
    """True if the tile has come into sight or left it."""
    inside = (x >= 0) & (x < watchers.shape[1]) & (y >= 0) & (y < watchers.shape[0])
    watchers[y * inside, x * inside] += change * inside
    after: int = watchers[y * inside, x * inside]
    return inside & (after == (change > 0))


@kernel
def _slide(watchers: Grid[np.int32], disc: SightDisc, dx: int, dy: int) -> bool:
    """Move a disc one tile along one axis. True if the team sees other tiles for it."""
    changed = False
    for offset in range(-disc.radius, disc.radius + 1):  # each line gains a tile, and loses one
        half: int = _HALF_WIDTHS[disc.radius, abs(offset)]
        x, y = disc.x + offset * dy, disc.y + offset * dx
        changed |= _add_watcher(watchers, x + (half + 1) * dx, y + (half + 1) * dy, 1)
        changed |= _add_watcher(watchers, x - half * dx, y - half * dy, -1)
    disc.x, disc.y = disc.x + dx, disc.y + dy
    return changed


@kernel
def look_from(vision: Vision, entity: int, team: int, x: int, y: int, radius: int) -> None:
    """Move an entity's disc of sight, touching only the tiles that gain or lose it."""
    old, watchers = vision.discs[entity], vision.watchers[team]
    x, y = x >> TILE_SHIFT, y >> TILE_SHIFT
    if old.x == x and old.y == y and old.radius == radius:
        return
    if not old.radius:
        old.x, old.y = x, y
    elif old.radius == radius and abs(x - old.x) + abs(y - old.y) == 1:
        if _slide(watchers, old, x - old.x, y - old.y):
            _note_change(vision, team, x, y, radius + 1)
        return
    _note_change(vision, team, old.x, old.y, old.radius)
    _note_change(vision, team, x, y, radius)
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
    if watchers[south, west]:
        return True
    return (watchers[south, east] | watchers[north, west] | watchers[north, east]) != 0
