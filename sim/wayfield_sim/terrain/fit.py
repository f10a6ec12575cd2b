"""The one rule for where a body fits: its disc overlaps no blocked cell. Touching is legal."""

import numpy as np

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.bits import prefetch_item, wrapping_multiply, wrapping_subtract
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid
from wayfield_sim.geometry import (
    CELL_SHIFT,
    FINE_CELL,
    HALF_CELL,
    cell_of,
    centre_of,
    clamp,
    divide,
    length,
    squared,
)
from wayfield_sim.terrain.clearance import need_clearance
from wayfield_sim.terrain.layout import Terrain

SLACK = FINE // 4  # what a slanting leg keeps from a corner, since steps along it are rounded
_PIECE = 2 * FINE_CELL  # how much of a line is examined at once near a wall
_STRIDE_MIN = FINE_CELL // 4  # shorter strides would cost more than examining a piece
_CORNER_MARGIN = FINE  # so that the straight way to a point beside a corner may miss it
_SLOPE_SHIFT = 30
_ROUNDING = 2  # how far a point computed on a line may be from it


@kernel
def on_map(terrain: Terrain, x: int, y: int) -> bool:
    extent = terrain.extent
    return 0 <= cell_of(x) < extent.width and 0 <= cell_of(y) < extent.height


@kernel
def leeway(terrain: Terrain, body: int, x: int, y: int) -> int:
    """How far along each axis the body is surely free to move. Negative means look closer."""
    assert min(cell_of(x), cell_of(y)) >= -1, "leeway: a negative index would wrap round"
    own = terrain.bodies[body]
    clearance = terrain.clearance[own.move_class, cell_of(y) + 1, cell_of(x) + 1]
    return ((clearance - 1) << CELL_SHIFT) - own.radius


@kernel
def fetch_ground(terrain: Terrain, body: int, x: int, y: int) -> None:
    """Begin to fetch what `leeway` reads. The point is on the map."""
    row = terrain.clearance[terrain.bodies[body].move_class][cell_of(y) + 1]
    prefetch_item(row, cell_of(x) + 1)


@kernel
def _disc_hits(x: int, y: int, radius: int) -> bool:
    """Whether a disc overlaps the cell whose centre is the origin."""
    gap_x, gap_y = max(abs(x) - HALF_CELL, 0), max(abs(y) - HALF_CELL, 0)
    return gap_x * gap_x + gap_y * gap_y < radius * radius


@kernel
def _sweep_hits(x: int, y: int, dx: int, dy: int, radius: int, slack: int) -> bool:
    """Whether a disc that moves by (dx, dy) overlaps the cell whose centre is the origin."""
    side = dx * y - dy * x
    span = abs(dx) + abs(dy)
    apart = abs(side) - span * HALF_CELL  # from the line to the nearest corner, times its length
    if dx and dy:
        reach = radius + slack
    elif span:
        reach = radius
    else:
        return _disc_hits(x, y, radius)
    if apart >= reach * span:
        return False
    if _disc_hits(x, y, radius) or _disc_hits(x + dx, y + dy, radius):
        return True
    if apart < 0:
        return abs(2 * x + dx) <= abs(dx) + FINE_CELL and abs(2 * y + dy) <= abs(dy) + FINE_CELL
    corner_x = -HALF_CELL if (side > 0) == (dy > 0) else HALF_CELL
    corner_y = HALF_CELL if (side > 0) == (dx > 0) else -HALF_CELL
    square = dx * dx + dy * dy
    if not 0 < (corner_x - x) * dx + (corner_y - y) * dy < square:
        return False
    excess = apart - reach * length(dx, dy)
    if not 0 <= excess < reach:
        return excess < 0
    # Both squares may overflow, but they are now so close that their difference does not.
    left, right = wrapping_multiply(apart, apart), wrapping_multiply(reach * reach, square)
    return wrapping_subtract(left, right) < 0


@kernel
def _juts(terrain: Terrain, grid: Grid[np.int8], x: int, y: int) -> bool:
    """Whether a blocked cell may have a corner in the open, as one in a flat wall has not."""
    inside = 0 <= x < terrain.extent.width and 0 <= y < terrain.extent.height
    return inside and grid[y + 1, x] + grid[y + 1, x + 2] > 0 < grid[y, x + 1] + grid[y + 2, x + 1]


@kernel
def _piece_clear(
    terrain: Terrain,
    body: int,
    line: tuple[int, int, int, int],
    piece: tuple[int, int, int, int],
    slack: int,
) -> bool:
    """Test the whole line against each blocked cell that lies near one piece of it."""
    own = terrain.bodies[body]
    need_clearance(terrain, own.move_class)
    grid = terrain.clearance[own.move_class]
    x, y, dx, dy = line
    ax, ay, bx, by = piece
    reach = own.radius + (slack + _ROUNDING if dx and dy else 0)
    west = max(cell_of(min(ax, bx) - reach), -1)
    east = min(cell_of(max(ax, bx) + reach - 1), terrain.extent.width)
    north = min(cell_of(max(ay, by) + reach - 1), terrain.extent.height)
    for row in range(max(cell_of(min(ay, by) - reach), -1), north + 1):
        column = west
        while column <= east:
            free = grid[row + 1, column + 1]
            if not free:
                spare = slack if slack and _juts(terrain, grid, column, row) else 0
                if _sweep_hits(
                    x - centre_of(column), y - centre_of(row), dx, dy, own.radius, spare
                ):
                    return False
            column += max(free, 1)
    return True


@kernel
def _trace_clear(
    terrain: Terrain, body: int, x0: int, y0: int, dx: int, dy: int, slack: int
) -> bool:
    """Stride along the line as far as the clearance allows, and look closely where it is low."""
    line = (x0, y0, dx, dy)
    span = max(abs(dx), abs(dy))
    if span <= _PIECE:
        return _piece_clear(terrain, body, line, (x0, y0, x0 + dx, y0 + dy), slack)
    slope_x, slope_y = (dx << _SLOPE_SHIFT) // span, (dy << _SLOPE_SHIFT) // span
    done, x, y = 0, x0, y0
    while done < span:
        free = leeway(terrain, body, x, y) - slack - _ROUNDING
        close = free < _STRIDE_MIN
        done = min(done + (_PIECE if close else free), span)
        if done == span:
            next_x, next_y = x0 + dx, y0 + dy
        else:
            next_x = x0 + (slope_x * done >> _SLOPE_SHIFT)
            next_y = y0 + (slope_y * done >> _SLOPE_SHIFT)
        if close and not _piece_clear(terrain, body, line, (x, y, next_x, next_y), slack):
            return False
        x, y = next_x, next_y
    return True


@kernel
def fits(terrain: Terrain, body: int, x: int, y: int) -> bool:
    if not on_map(terrain, x, y):
        return False
    return leeway(terrain, body, x, y) >= 0 or _piece_clear(
        terrain, body, (x, y, 0, 0), (x, y, x, y), 0
    )


@kernel
def _nearest_wall(terrain: Terrain, body: int, x: int, y: int) -> tuple[int, int]:
    """From the nearest blocked point to this one; the body's radius or more if it overlaps none."""
    own = terrain.bodies[body]
    grid, best_x, best_y = terrain.clearance[own.move_class], own.radius, 0
    east = min(cell_of(x + own.radius), terrain.extent.width)
    north = min(cell_of(y + own.radius), terrain.extent.height)
    for row in range(max(cell_of(y - own.radius), -1), north + 1):
        for column in range(max(cell_of(x - own.radius), -1), east + 1):
            if not grid[row + 1, column + 1]:
                dx = x - clamp(x, column << CELL_SHIFT, (column + 1) << CELL_SHIFT)
                dy = y - clamp(y, row << CELL_SHIFT, (row + 1) << CELL_SHIFT)
                if squared(dx, dy) < squared(best_x, best_y):
                    best_x, best_y = dx, dy
    return best_x, best_y


@kernel
def out_of_walls(terrain: Terrain, body: int, x: int, y: int) -> tuple[int, int]:
    """Move a body straight out of the two walls that it overlaps most. It may still not fit."""
    radius = terrain.bodies[body].radius
    need_clearance(terrain, terrain.bodies[body].move_class)
    for _ in range(2):
        dx, dy = _nearest_wall(terrain, body, x, y)
        if not 0 < squared(dx, dy) < radius * radius:
            break
        distance, wanted = length(dx, dy), radius + (_CORNER_MARGIN if dx and dy else 0)
        x, y = x - dx + divide(dx * wanted, distance), y - dy + divide(dy * wanted, distance)
    return x, y


@kernel
def line_clear(terrain: Terrain, body: int, x0: int, y0: int, x1: int, y1: int) -> bool:
    """Whether the body fits at every point of the segment."""
    if not on_map(terrain, x0, y0):
        return False
    dx, dy = x1 - x0, y1 - y0
    if leeway(terrain, body, x0, y0) > max(abs(dx), abs(dy)):
        return True
    return on_map(terrain, x1, y1) and _trace_clear(terrain, body, x0, y0, dx, dy, 0)


@kernel
def leg_clear(terrain: Terrain, body: int, x0: int, y0: int, x1: int, y1: int) -> bool:
    """`line_clear` for points on the map, with SLACK to spare at each corner that is passed."""
    return _trace_clear(terrain, body, x0, y0, x1 - x0, y1 - y0, SLACK)
