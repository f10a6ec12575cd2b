"""For each movement class, how many king's moves every cell is from a blocked one.

A blocked cell has 0, and so has the border that stands for everything off the map.
"""

from wayfield_protocol.codes import NO_FLY, NO_SWIM, NO_WALK, MoveClass
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.terrain.layout import Terrain

CLEARANCE_MAX = 12  # how far an edit is felt, and the longest stride of a line test


@kernel
def stoppers(move_class: int) -> int:
    """The channels that, all together, block a class."""
    if move_class == MoveClass.GROUND:
        return NO_WALK
    if move_class == MoveClass.AIR:
        return NO_FLY
    return NO_SWIM if move_class == MoveClass.SEA else NO_WALK | NO_SWIM


@kernel
def measure_clearance(
    terrain: Terrain, move_class: int, x0: int, y0: int, x1: int, y1: int
) -> None:
    """Follow a change to these cells, ends included, by a two-pass chamfer transform."""
    grid, mask = terrain.clearance[move_class], stoppers(move_class)
    west, south = max(x0 - CLEARANCE_MAX + 1, 0) + 1, max(y0 - CLEARANCE_MAX + 1, 0) + 1
    east = min(x1 + CLEARANCE_MAX, terrain.extent.width)
    north = min(y1 + CLEARANCE_MAX, terrain.extent.height)
    for y in range(south, north + 1):
        row, below, cells = grid[y], grid[y - 1], terrain.cells[y - 1]
        last = row[west - 1] + 0
        for x in range(west, east + 1):
            nearest = min(below[x - 1], below[x], below[x + 1], CLEARANCE_MAX - 1)
            last = 0 if cells[x - 1] & mask == mask else min(nearest, last) + 1
            row[x] = last
    for y in range(north, south - 1, -1):
        row, above = grid[y], grid[y + 1]
        last = row[east + 1] + 0
        for x in range(east, west - 1, -1):
            last = min(min(above[x - 1], above[x], above[x + 1], row[x] - 1), last) + 1
            row[x] = last


@kernel
def need_clearance(terrain: Terrain, move_class: int) -> None:
    if not terrain.has_clearance[move_class]:
        terrain.has_clearance[move_class] = 1
        measure_clearance(terrain, move_class, 0, 0, terrain.extent.width, terrain.extent.height)
