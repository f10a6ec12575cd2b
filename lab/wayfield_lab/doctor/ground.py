"""Where a body fits and where it can step, worked out apart from the simulation's own answers."""

from wayfield_lab.doctor.state import DoctorState, KindStats, is_within
from wayfield_protocol.limits import CELL, FINE
from wayfield_sim.compiler.jit import kernel

SIDE = CELL * FINE
MOVE_MAX = 5 * SIDE // 2  # along each axis, for the products in `enters` to fit in 64 bits


@kernel
def gap(position: int, low: int, high: int) -> int:
    return max(low - position, position - high, 0)


@kernel
def fits(state: DoctorState, stats: KindStats, x: int, y: int) -> bool:
    """Whether the disc is on the map and overlaps no cell that stops it. Touching is legal."""
    height, width = state.cells.shape
    radius = stats.radius
    if min(x, y) < radius or x + radius > width * SIDE or y + radius > height * SIDE:
        return False
    for row in range((y - radius) // SIDE, (y + radius - 1) // SIDE + 1):
        for column in range((x - radius) // SIDE, (x + radius - 1) // SIDE + 1):
            if state.cells[row, column] & stats.stops == stats.stops:
                dx = gap(x, column * SIDE, (column + 1) * SIDE)
                dy = gap(y, row * SIDE, (row + 1) * SIDE)
                if dx * dx + dy * dy < radius * radius:
                    return False
    return True


@kernel
def enters(east: int, north: int, clearance: int, dx: int, dy: int) -> bool:
    """Whether a move goes into a disc whose centre is this far off, or deeper into it."""
    ahead, across, squared = east * dx + north * dy, east * dy - north * dx, dx * dx + dy * dy
    if ahead <= 0 or abs(across) >= clearance * (abs(dx) + abs(dy)):
        return False
    if ahead < squared:
        return across * across < clearance * clearance * squared
    return is_inside(east - dx, north - dy, clearance)


@kernel
def is_inside(dx: int, dy: int, radius: int) -> bool:
    return is_within(dx, dy, radius) and dx * dx + dy * dy != radius * radius


@kernel
def _clips_cell(west: int, south: int, radius: int, dx: int, dy: int) -> bool:
    """Whether a move between two places clear of a cell, this far off, sweeps over part of it."""
    left = 0
    for north in (south, south + SIDE):
        for east in (west, west + SIDE):
            if enters(east, north, radius, dx, dy):
                return True
            left += north * dx > east * dy
    spans = min(dx, 0) < west + SIDE and west < max(dx, 0)
    return 0 < left < 4 and spans and min(dy, 0) < south + SIDE and south < max(dy, 0)


@kernel
def sweeps_clear(
    state: DoctorState, stats: KindStats, x: int, y: int, to_x: int, to_y: int
) -> bool:
    """Whether a disc that fits at both ends of a straight move fits all along it."""
    radius = stats.radius
    west, east = min(x, to_x) - radius, max(x, to_x) + radius - 1
    south, north = min(y, to_y) - radius, max(y, to_y) + radius - 1
    for row in range(south // SIDE, north // SIDE + 1):
        for column in range(west // SIDE, east // SIDE + 1):
            if state.cells[row, column] & stats.stops == stats.stops and _clips_cell(
                column * SIDE - x, row * SIDE - y, radius, to_x - x, to_y - y
            ):
                return False
    return True
