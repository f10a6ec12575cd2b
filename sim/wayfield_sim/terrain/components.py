"""Which nodes are joined: a label on each, and a union-find forest over the labels.

Opening a node is a union. Closing some needs no more if their neighbours still meet nearby;
otherwise the layer is labelled afresh when next asked. A component's number depends on the order
of edits, so it may only be compared with another.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, bit_at, grown, next_run
from wayfield_sim.terrain.layout import PATCH, Terrain

_DETOUR_MAX = 10  # how far round an edit its neighbours may meet


@kernel
def _root(terrain: Terrain, layer: int, label: int) -> int:
    parents = terrain.parents[layer]
    while parents[label] != label:
        parents[label] = parents[parents[label]]
        label = parents[label]
    return label


@kernel
def component_of(terrain: Terrain, layer: int, node: int) -> int:
    """A node's component in a labelled layer; 0 if it is not legal."""
    return _root(terrain, layer, terrain.labels[layer, node])


@kernel
def _new_label(terrain: Terrain, layer: int, size: int) -> int:
    own = terrain.layers[layer]
    own.labels_used += 1
    terrain.parents[layer, own.labels_used] = own.labels_used
    terrain.sizes[layer, own.labels_used] = size
    return own.labels_used


@kernel
def _unite(terrain: Terrain, layer: int, one: int, other: int) -> None:
    sizes = terrain.sizes[layer]
    large, small = _root(terrain, layer, one), _root(terrain, layer, other)
    if large == small:
        return
    if sizes[large] < sizes[small]:
        large, small = small, large
    terrain.parents[layer, small] = large
    sizes[large] += sizes[small]


@kernel
def label_all(terrain: Terrain, layer: int) -> None:
    """Give each run of legal nodes in a row a label, and unite it with the runs below."""
    rows, labels, extent = terrain.legal[layer], terrain.labels[layer], terrain.extent
    terrain.layers[layer].labels_used = 0
    for y in range(extent.height):
        first = y * extent.stride
        start, end = next_run(rows, y, 0, extent.width)
        while start < end:
            label = _new_label(terrain, layer, end - start)
            for node in range(first + start, first + end):
                labels[node] = label
            below, past = next_run(rows, y - 1, start, end if y else start)
            while below < past:
                _unite(terrain, layer, label, labels[first - extent.stride + below])
                below, past = next_run(rows, y - 1, past, end)
            start, end = next_run(rows, y, end, extent.width)
    terrain.layers[layer].has_labels = True


@kernel
def open_node(terrain: Terrain, layer: int, x: int, y: int) -> None:
    own = terrain.layers[layer]
    if own.labels_used + 1 >= terrain.parents.shape[1]:
        own.has_labels = False
    if not own.has_labels:
        return
    node, label = y * terrain.extent.stride + x, _new_label(terrain, layer, 1)
    terrain.labels[layer, node] = label
    for way in range(4):
        if bit_at(terrain, terrain.legal[layer], x + STEP_X[way], y + STEP_Y[way]):
            _unite(terrain, layer, label, terrain.labels[layer, node + terrain.steps[way]])


@kernel
def close_node(terrain: Terrain, layer: int, node: int) -> None:
    if terrain.layers[layer].has_labels:
        terrain.sizes[layer, component_of(terrain, layer, node)] -= 1
    terrain.labels[layer, node] = 0


@kernel
def _flood_patch(terrain: Terrain, layer: int, area: tuple[int, int, int, int], spot: int) -> None:
    """Mark in the patch every node that a spot of it reaches without leaving the area."""
    x0, y0, x1, y1 = area
    patch, queue = terrain.patch, terrain.patch_queue
    patch[spot], queue[0] = 1, spot
    waiting = 1
    while waiting:
        waiting -= 1
        up, across = divmod(queue[waiting], PATCH)
        moves = terrain.moves[layer, (y0 + up) * terrain.extent.stride + x0 + across]
        for way in range(4):
            x, y = across + STEP_X[way], up + STEP_Y[way]
            inside = 0 <= x <= x1 - x0 and 0 <= y <= y1 - y0
            if moves >> way & 1 and inside and not patch[y * PATCH + x]:
                patch[y * PATCH + x], queue[waiting] = 1, y * PATCH + x
                waiting += 1


@kernel
def may_have_split(
    terrain: Terrain, layer: int, edited: tuple[int, int, int, int], closed_count: int
) -> bool:
    """Whether two neighbours of the closed nodes share a label but do not meet near the edit."""
    area = grown(terrain, edited, _DETOUR_MAX)
    for spot in range((area[3] - area[1] + 1) * PATCH):
        terrain.patch[spot] = 0
    closed = terrain.closed
    pieces = closed_count  # the components flooded so far are listed after the closed nodes
    for index in range(4 * closed_count):
        y, x = divmod(closed[index >> 2], terrain.extent.stride)
        x, y = x + STEP_X[index & 3], y + STEP_Y[index & 3]
        spot = (y - area[1]) * PATCH + x - area[0]
        if bit_at(terrain, terrain.legal[layer], x, y) and not terrain.patch[spot]:
            component = component_of(terrain, layer, y * terrain.extent.stride + x)
            for piece in range(closed_count, pieces):
                if closed[piece] == component:
                    return True
            closed[pieces] = component
            pieces += 1
            _flood_patch(terrain, layer, area, spot)
    return False
