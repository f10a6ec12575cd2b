"""Questions about where a body can stand. They see the terrain only, never other units."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, HALF_CELL, cell_of, clamp, squared
from wayfield_sim.terrain.access import ANY_COMPONENT, FAR, NO_NODE, component_at, nearest_node
from wayfield_sim.terrain.components import component_of
from wayfield_sim.terrain.fit import fits, line_clear
from wayfield_sim.terrain.footprints import area_of, nearest_point
from wayfield_sim.terrain.grid import Terrain, prepare
from wayfield_sim.terrain.lattice import grown, nearest_indices, place_of, point_of

_UNREACHABLE_PENALTY = FAR >> 1


@kernel
def connected(terrain: Terrain, body: int, x0: int, y0: int, x1: int, y1: int) -> bool:
    """Whether a route joins two points. One that does not fit counts as its nearest node."""
    component = component_at(terrain, body, x0, y0)
    if component != component_at(terrain, body, x1, y1):
        return False
    return component != 0 or line_clear(terrain, body, x0, y0, x1, y1)


@kernel
def room(terrain: Terrain, body: int, x: int, y: int) -> int:
    """How many nodes, one to a cell, the body can reach from a point."""
    component = component_at(terrain, body, x, y)
    return terrain.sizes[terrain.bodies[body].layer, component]


@kernel
def _edge_towards(
    terrain: Terrain, body: int, x: int, y: int, to_x: int, to_y: int
) -> tuple[int, int]:
    """Move from a node towards a point, one axis and then the other, while it stays the nearest."""
    best_x, best_y = x, y
    for axis in range(2):
        wanted = clamp(to_y - y if axis else to_x - x, -HALF_CELL, HALF_CELL - 1)
        good, bad, trial = 0, abs(wanted) + 1, abs(wanted)
        while trial > good:
            shift = trial if wanted > 0 else -trial
            near_x, near_y = (best_x, y + shift) if axis else (x + shift, y)
            if line_clear(terrain, body, x, y, near_x, near_y):
                good, best_x, best_y = trial, near_x, near_y
            else:
                bad = trial
            trial = (good + bad) >> 1
    return best_x, best_y


@kernel
def _closest(terrain: Terrain, body: int, component: int, x: int, y: int) -> tuple[bool, int, int]:
    layer = prepare(terrain, body)
    node = nearest_node(terrain, layer, component, x, y)
    if node == NO_NODE:
        return False, x, y
    node_x, node_y = point_of(terrain, layer, node)
    near_x, near_y = _edge_towards(terrain, body, node_x, node_y, x, y)
    return True, near_x, near_y


@kernel
def closest_legal(terrain: Terrain, body: int, x: int, y: int) -> tuple[bool, int, int]:
    """The point if the body fits there, or else the closest that it finds by the nearest node."""
    if fits(terrain, body, x, y):
        return True, x, y
    return _closest(terrain, body, ANY_COMPONENT, x, y)


@kernel
def closest_reachable(
    terrain: Terrain, body: int, from_x: int, from_y: int, x: int, y: int
) -> tuple[bool, int, int]:
    """`closest_legal` among the points that the body can reach from where it stands."""
    if fits(terrain, body, x, y) and connected(terrain, body, from_x, from_y, x, y):
        return True, x, y
    component = component_at(terrain, body, from_x, from_y)
    if component:
        return _closest(terrain, body, component, x, y)
    return fits(terrain, body, from_x, from_y), from_x, from_y


@kernel
def closest_in_rect(
    terrain: Terrain, body: int, x0: int, y0: int, x1: int, y1: int, x: int, y: int
) -> tuple[bool, int, int]:
    """The legal point of a rectangle closest to (x, y); one reachable from there if any is."""
    layer, component = prepare(terrain, body), component_at(terrain, body, x, y)
    ideal_x, ideal_y = clamp(x, x0, x1), clamp(y, y0, y1)
    best, best_x, best_y = FAR, x, y
    if fits(terrain, body, ideal_x, ideal_y):
        if connected(terrain, body, x, y, ideal_x, ideal_y):
            return True, ideal_x, ideal_y
        best, best_x, best_y = _UNREACHABLE_PENALTY, ideal_x, ideal_y
    west, south = nearest_indices(terrain, layer, x0, y0)
    east, north = nearest_indices(terrain, layer, x1, y1)
    for row in range(south, north + 1):
        for column in range(west, east + 1):
            near_x = clamp(place_of(terrain, layer, column), x0, x1)
            near_y = clamp(place_of(terrain, layer, row), y0, y1)
            score = squared(near_x - x, near_y - y)
            if score < best and fits(terrain, body, near_x, near_y):
                if component_at(terrain, body, near_x, near_y) != component:
                    score += _UNREACHABLE_PENALTY
                if score < best:
                    best, best_x, best_y = score, near_x, near_y
    if best < FAR:
        best_x, best_y = _edge_towards(terrain, body, best_x, best_y, ideal_x, ideal_y)
    return best < FAR, best_x, best_y


@kernel
def approach(
    terrain: Terrain, body: int, shape: int, cx: int, cy: int, x: int, y: int
) -> tuple[bool, int, int]:
    """The nearest node to (x, y), of those it can reach, on the innermost ring round a footprint.

    The ring holds the nodes where the body fits with less than a cell between it and the footprint.
    """
    layer, component = prepare(terrain, body), component_at(terrain, body, x, y)
    if not component:
        return False, x, y
    ring = terrain.bodies[body].radius + FINE_CELL
    area = grown(terrain, area_of(terrain, shape, cx, cy), cell_of(ring) + 1)
    labels = terrain.labels[layer]
    best, best_x, best_y = FAR, x, y
    for row in range(area[1], area[3] + 1):
        for column in range(area[0], area[2] + 1):
            node = row * terrain.extent.stride + column
            node_x, node_y = place_of(terrain, layer, column), place_of(terrain, layer, row)
            distance = squared(node_x - x, node_y - y)
            if distance >= best or not labels[node]:
                continue
            near_x, near_y = nearest_point(terrain, shape, cx, cy, node_x, node_y)
            on_ring = squared(near_x - node_x, near_y - node_y) < ring * ring
            if on_ring and component_of(terrain, layer, node) == component:
                best, best_x, best_y = distance, node_x, node_y
    return best < FAR, best_x, best_y
