"""From an exact position onto the lattice.

Nearly every position sees a legal node next to it. A body that has squeezed through a slanting gap
may not, and finds its way out over a finer lattice, with a line test for each move.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT, HALF_CELL, cell_of, clamp, isqrt, squared
from wayfield_sim.terrain.components import component_of
from wayfield_sim.terrain.fit import fits, line_clear
from wayfield_sim.terrain.grid import Terrain, prepare
from wayfield_sim.terrain.lattice import bit_at, nearest_indices, next_run, place_of
from wayfield_sim.terrain.layout import PATCH

NO_NODE = -1
ANY_COMPONENT = 0
FAR = 1 << 60  # more than any squared distance
_HOP_MAX = 2  # half cells along each axis in one move of the escape search
_FIRST = -1  # marks a spot of the patch that the body reaches in a straight line


@kernel
def nearest_node(terrain: Terrain, layer: int, component: int, x: int, y: int) -> int:
    """The node of a component nearest to a point, looking at rows from the point's outwards."""
    rows, extent = terrain.legal[layer], terrain.extent
    column, middle = nearest_indices(terrain, layer, x, y)
    best, found, reach = FAR, NO_NODE, extent.width + extent.height
    turn = 0
    while turn >> 1 <= reach:
        turn += 1
        row = middle + (turn >> 1 if turn & 1 else -(turn >> 1))
        if not 0 <= row < extent.height:
            continue
        limit = min(column + reach + 1, extent.width)
        start, end = next_run(rows, row, max(column - reach, 0), limit)
        while start < end:
            near = clamp(column, start, end - 1)
            distance = squared(
                place_of(terrain, layer, near) - x, place_of(terrain, layer, row) - y
            )
            node = row * extent.stride + near
            if distance < best and (
                component == ANY_COMPONENT or component == component_of(terrain, layer, node)
            ):
                best, found, reach = distance, node, cell_of(isqrt(distance)) + 1
            start, end = next_run(rows, row, end, limit)
    return found


@kernel
def _visible_node(terrain: Terrain, body: int, x: int, y: int) -> int:
    """The first of the four nodes round a point, nearest first, that the body can walk to."""
    layer = terrain.bodies[body].layer
    column, row = nearest_indices(terrain, layer, x, y)
    across = 1 if x > place_of(terrain, layer, column) else -1
    up = 1 if y > place_of(terrain, layer, row) else -1
    for corner in range(4):
        node_x, node_y = column + across * (corner & 1), row + up * (corner >> 1)
        to_x, to_y = place_of(terrain, layer, node_x), place_of(terrain, layer, node_y)
        if bit_at(terrain, terrain.legal[layer], node_x, node_y) and line_clear(
            terrain, body, x, y, to_x, to_y
        ):
            return node_y * terrain.extent.stride + node_x
    return NO_NODE


@kernel
def spot_point(x: int, y: int, spot: int) -> tuple[int, int]:
    """Where a spot lies in the patch of half cells that is centred on a point."""
    up, across = divmod(spot, PATCH)
    half_x, half_y = x >> (CELL_SHIFT - 1), y >> (CELL_SHIFT - 1)
    return (half_x + across - PATCH // 2) * HALF_CELL, (half_y + up - PATCH // 2) * HALF_CELL


@kernel
def spot_before(terrain: Terrain, spot: int) -> int:
    """The spot from which the last escape search reached this one; negative at the first."""
    return terrain.patch[spot] - 1


@kernel
def _escape(terrain: Terrain, body: int, x: int, y: int) -> tuple[int, int]:
    """Search breadth first for a spot that sees a node. Returns the node and the spot."""
    patch, queue = terrain.patch, terrain.patch_queue
    for spot in range(PATCH * PATCH):
        patch[spot] = 0
    spot, mark, here_x, here_y = PATCH // 2 * (PATCH + 1), _FIRST, x, y
    taken = added = 0
    while True:
        up, across = divmod(spot, PATCH)
        for row in range(max(up - _HOP_MAX, 0), min(up + _HOP_MAX + 1, PATCH)):
            for column in range(max(across - _HOP_MAX, 0), min(across + _HOP_MAX + 1, PATCH)):
                near = row * PATCH + column
                to_x, to_y = spot_point(x, y, near)
                if not patch[near] and line_clear(terrain, body, here_x, here_y, to_x, to_y):
                    patch[near], queue[added] = mark, near
                    added += 1
        if taken == added:
            return NO_NODE, -1
        spot = queue[taken]
        taken += 1
        mark = spot + 1
        here_x, here_y = spot_point(x, y, spot)
        node = _visible_node(terrain, body, here_x, here_y)
        if node != NO_NODE:
            return node, spot


@kernel
def way_in(terrain: Terrain, body: int, x: int, y: int) -> tuple[int, int]:
    """The node by which a point joins the lattice, and the last spot on the way, if any.

    A body that does not fit where it stands, such as a wisp in a tree, uses the nearest node.
    """
    layer = prepare(terrain, body)
    node = _visible_node(terrain, body, x, y)
    if node != NO_NODE:
        return node, -1
    if fits(terrain, body, x, y):
        return _escape(terrain, body, x, y)
    return nearest_node(terrain, layer, ANY_COMPONENT, x, y), -1


@kernel
def component_at(terrain: Terrain, body: int, x: int, y: int) -> int:
    """The component that a point belongs to; 0 in a pocket that holds no node."""
    node, _ = way_in(terrain, body, x, y)
    return 0 if node == NO_NODE else component_of(terrain, terrain.bodies[body].layer, node)
