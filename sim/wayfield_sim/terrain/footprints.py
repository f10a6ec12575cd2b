"""Footprints: putting them on the map, taking them off, and measuring to them.

(cx, cy) is always a footprint's south-west cell. A footprint may hang over the map's edge.
"""

import numpy as np

from wayfield_protocol.codes import CHANNELS, DECK, NO_BUILD, NO_WALK
from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid
from wayfield_sim.geometry import CELL_SHIFT, cell_of, clamp, squared
from wayfield_sim.terrain.grid import Terrain, refresh
from wayfield_sim.terrain.lattice import grown

_UNBUILDABLE = NO_BUILD | NO_WALK


@kernel
def _pixel(terrain: Terrain, shape: int, x: int, y: int) -> int:
    own = terrain.shapes[shape]
    return terrain.pixels[own.first_pixel + y * own.width + x]


@kernel
def area_of(terrain: Terrain, shape: int, cx: int, cy: int) -> tuple[int, int, int, int]:
    """The footprint's cells on the map, ends included."""
    own = terrain.shapes[shape]
    return grown(terrain, (cx, cy, cx + own.width - 1, cy + own.height - 1), 0)


@kernel
def _cover(terrain: Terrain, x: int, y: int, bits: int, add: bool) -> int:
    """Count one more or one fewer footprint on a cell. Returns the channels that changed."""
    covered = terrain.covered[y, x] + 0
    while bits:
        bit = trailing_zeros(bits)
        bits &= bits - 1
        if covered >> bit & 1 and (add or terrain.overlaps[y, x, bit]):
            terrain.overlaps[y, x, bit] += 1 if add else -1
            terrain.has_overlaps[y] = 1
        else:
            covered = covered | 1 << bit if add else covered & ~(1 << bit)
    terrain.covered[y, x] = covered
    channels = terrain.base[y, x] & (~NO_WALK if covered & DECK else -1) | covered & CHANNELS
    changed = terrain.cells[y, x] ^ channels
    terrain.cells[y, x] = channels
    return changed


@kernel
def stamp(terrain: Terrain, shape: int, cx: int, cy: int, add: bool) -> None:
    """Add a footprint, or remove one that was added."""
    area = area_of(terrain, shape, cx, cy)
    changed = 0
    for y in range(area[1], area[3] + 1):
        for x in range(area[0], area[2] + 1):
            changed |= _cover(terrain, x, y, _pixel(terrain, shape, x - cx, y - cy), add)
    refresh(terrain, area, changed)


@kernel
def nearest_point(
    terrain: Terrain, shape: int, cx: int, cy: int, x: int, y: int
) -> tuple[int, int]:
    """The nearest point of the cells that block walking, or of those in use if none does."""
    own = terrain.shapes[shape]
    west, south = cx << CELL_SHIFT, cy << CELL_SHIFT
    best, best_x, best_y = -1, x, y
    for index in range(own.first_box, own.first_box + own.box_count):
        box = terrain.boxes[index]
        near_x = clamp(x, west + box.x0, west + box.x1)
        near_y = clamp(y, south + box.y0, south + box.y1)
        distance = squared(near_x - x, near_y - y)
        if best < 0 or distance < best:
            best, best_x, best_y = distance, near_x, near_y
    return best_x, best_y


@kernel
def _suits(terrain: Terrain, cells: Grid[np.uint8], shape: int, cx: int, cy: int) -> bool:
    own, extent = terrain.shapes[shape], terrain.extent
    if not (0 <= cx <= extent.width - own.width and 0 <= cy <= extent.height - own.height):
        return False
    for y in range(own.height):
        for x in range(own.width):
            if _pixel(terrain, shape, x, y) and cells[cy + y, cx + x] & _UNBUILDABLE:
                return False
    return True


@kernel
def can_place(terrain: Terrain, shape: int, cx: int, cy: int) -> bool:
    """Whether the footprint is wholly on the map, and uses only ground that may be built on."""
    return _suits(terrain, terrain.cells, shape, cx, cy)


@kernel
def ground_takes(terrain: Terrain, shape: int, cx: int, cy: int) -> bool:
    """`can_place` on the bare map."""
    return _suits(terrain, terrain.base, shape, cx, cy)


@kernel
def clashes(terrain: Terrain, shape: int, other: int, east: int, north: int) -> bool:
    """Whether another footprint, this many cells from its corner, would keep this one off."""
    own, theirs = terrain.shapes[shape], terrain.shapes[other]
    for y in range(max(north, 0), min(north + theirs.height, own.height)):
        for x in range(max(east, 0), min(east + theirs.width, own.width)):
            in_the_way = _pixel(terrain, other, x - east, y - north) & _UNBUILDABLE
            if in_the_way and _pixel(terrain, shape, x, y):
                return True
    return False


@kernel
def deck_under(terrain: Terrain, shape: int, cx: int, cy: int, x: int, y: int, margin: int) -> bool:
    """Whether a deck cell of the footprint is within `margin` of the point along both axes."""
    own = terrain.shapes[shape]
    west, east = max(cell_of(x - margin) - cx, 0), min(cell_of(x + margin) - cx + 1, own.width)
    south, north = max(cell_of(y - margin) - cy, 0), min(cell_of(y + margin) - cy + 1, own.height)
    for row in range(south, north):
        for column in range(west, east):
            if _pixel(terrain, shape, column, row) & DECK:
                return True
    return False
