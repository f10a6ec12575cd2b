"""Nodes, and the eight moves between them.

5 1 4
2 . 0     A diagonal is open only when both nodes beside it are legal. A disc that fits on
6 3 7     the four corners of a lattice square fits all over it, so every move can be walked.
"""

import numpy as np

from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid
from wayfield_sim.geometry import CELL_SHIFT, HALF_CELL, cell_of, clamp
from wayfield_sim.terrain.layout import Terrain

EAST, NORTH, WEST, SOUTH = range(4)
DIAGONALS = 4  # diagonal 4 + d lies between the straight directions d and d + 1
ANYWHERE = 8  # how a search arrives at the node that it starts from
STRAIGHT_COST = 70
DIAGONAL_COST = 99  # the ratio is within 6e-5 of the square root of two

STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1], np.int64)
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1], np.int64)


def _open_moves() -> np.typing.NDArray[np.uint8]:
    """The moves from the middle of each 3 x 3 block, given as three bits a column, west lowest."""
    blocks = np.arange(512)
    moves = np.zeros_like(blocks)
    for direction, (dx, dy) in enumerate(zip(STEP_X, STEP_Y, strict=True)):
        needed = sum({1 << (3 * x + y + 4) for x in (0, dx) for y in (0, dy)})
        moves |= (blocks & needed == needed) << direction
    return moves.astype(np.uint8)


def _onward_moves() -> np.typing.NDArray[np.uint8]:
    """[arrival, open moves]: those that a shortest path which takes diagonals first may need."""
    moves = np.arange(256)
    table = np.zeros((ANYWHERE + 1, 256), np.int64)
    table[ANYWHERE] = moves
    for ahead in range(4):
        left, back, right = ((ahead + turns) % 4 for turns in (1, 2, 3))
        table[DIAGONALS + ahead] = 1 << ahead | 1 << left | 1 << DIAGONALS + ahead
        table[ahead] = 1 << ahead
        for side, before, after in ((left, left, ahead), (right, back, right)):
            corner = (moves >> side) & ~(moves >> DIAGONALS + before) & 1
            table[ahead] |= corner * (1 << side | 1 << DIAGONALS + after)
    return (table & moves).astype(np.uint8)


_OPEN = _open_moves()
ONWARD = _onward_moves()


@kernel
def octile(dx: int, dy: int) -> int:
    """The cost of crossing open ground."""
    across, up = abs(dx), abs(dy)
    return STRAIGHT_COST * max(across, up) + (DIAGONAL_COST - STRAIGHT_COST) * min(across, up)


@kernel
def place_of(terrain: Terrain, layer: int, index: int) -> int:
    """The position of a column or row of nodes."""
    return (index << CELL_SHIFT) + terrain.layers[layer].offset


@kernel
def point_of(terrain: Terrain, layer: int, node: int) -> tuple[int, int]:
    y, x = divmod(node, terrain.extent.stride)
    return place_of(terrain, layer, x), place_of(terrain, layer, y)


@kernel
def nearest_indices(terrain: Terrain, layer: int, x: int, y: int) -> tuple[int, int]:
    """The column and row of the node nearest to a point, legal or not."""
    shift, extent = HALF_CELL - terrain.layers[layer].offset, terrain.extent
    return (
        clamp(cell_of(x + shift), 0, extent.width - 1),
        clamp(cell_of(y + shift), 0, extent.height - 1),
    )


@kernel
def bit_at(terrain: Terrain, rows: Grid[np.int64], x: int, y: int) -> int:
    """One node of a grid of bits; 0 off the map."""
    if 0 <= x < terrain.extent.width and 0 <= y < terrain.extent.height:
        return rows[y, x >> 6] >> (x & 63) & 1
    return 0


@kernel
def _next_bit(rows: Grid[np.int64], y: int, x: int, end: int, wanted: bool) -> int:
    """The first column from x on whose bit is as wanted, or `end` if none is before it."""
    flip = 0 if wanted else -1
    while x < end:
        word = (rows[y, x >> 6] ^ flip) >> (x & 63)
        if word:
            return min(x + trailing_zeros(word), end)
        x = (x | 63) + 1
    return end


@kernel
def next_run(rows: Grid[np.int64], y: int, x: int, limit: int) -> tuple[int, int]:
    """The start and end of the first run of set bits from column x to `limit`; equal if none."""
    start = _next_bit(rows, y, x, limit, True)
    return start, _next_bit(rows, y, start, limit, False)


@kernel
def derive_moves(
    terrain: Terrain,
    rows: Grid[np.int64],
    moves: Grid[np.uint8],
    which: int,
    area: tuple[int, int, int, int],
) -> None:
    """Work out `moves[which]` from the legal nodes, over an area with its ends included."""
    x0, y0, x1, y1 = area
    for y in range(y0, y1 + 1):
        block = 0
        for x in range(x0 - 1, x1 + 2):
            block >>= 3
            for up in range(3):
                block |= bit_at(terrain, rows, x, y + up - 1) << (6 + up)
            if x > x0:
                moves[which, y * terrain.extent.stride + x - 1] = _OPEN[block]


@kernel
def whole_map(terrain: Terrain) -> tuple[int, int, int, int]:
    return 0, 0, terrain.extent.width - 1, terrain.extent.height - 1


@kernel
def grown(terrain: Terrain, area: tuple[int, int, int, int], by: int) -> tuple[int, int, int, int]:
    """An area of cells or nodes with a margin, cut to the map."""
    x0, y0, x1, y1 = area
    _, _, east, north = whole_map(terrain)
    return max(x0 - by, 0), max(y0 - by, 0), min(x1 + by, east), min(y1 + by, north)
