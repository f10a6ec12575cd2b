"""A nearby detour: plain A*, kept so short that it need not wait in the route queue."""

from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.planner import (
    NODE_BITS,
    NODE_MASK,
    Planner,
    add_corner,
    end_search,
    set_mark,
)
from wayfield_sim.terrain.lattice import ANYWHERE, STEP_X, STEP_Y, STRAIGHT_COST, octile
from wayfield_sim.terrain.layout import Terrain

NEARBY_CELLS = 48  # between its ends, along each axis
NEARBY_NODES = 2048
_WALK_MAX = 64 * STRAIGHT_COST  # of the cheapest ground; a longer way round waits its turn

# A mark holds, from the top: cost, EXPANDED, and the direction of arrival.
_ARRIVAL_MASK = 15
_EXPANDED = 16
_COST_SHIFT = 5
# A key holds: cost plus estimate, the estimate roughly (nearer goes first), and the node.
_ROUGH_BITS = 10
_ROUGH_SHIFT = 6


@kernel
def _expand(planner: Planner, terrain: Terrain, layer: int, node: int, target: int) -> None:
    extent, counters = terrain.extent, planner.counters
    (y, x), (target_y, target_x) = divmod(node, extent.stride), divmod(target, extent.stride)
    weight = terrain.costs[node] + 0 if extent.weighted else 1
    ways = terrain.moves[layer, node] + 0
    while ways:
        way = trailing_zeros(ways)
        ways &= ways - 1
        near = node + terrain.steps[way]
        cost = (planner.marks[node] >> _COST_SHIFT) + weight * octile(STEP_X[way], STEP_Y[way])
        if planner.marks[near] and planner.marks[near] >> _COST_SHIFT <= cost:
            continue
        left = octile(target_x - x - STEP_X[way], target_y - y - STEP_Y[way])
        if cost > (_WALK_MAX - left) * extent.cheapest:
            continue
        set_mark(planner, near, cost << _COST_SHIFT | way)
        rough = min(left >> _ROUGH_SHIFT, (1 << _ROUGH_BITS) - 1)
        key = ((cost + left * extent.cheapest) << _ROUGH_BITS | rough) << NODE_BITS | near
        push(planner.heap, counters.open, key)
        counters.open += 1


@kernel
def _follow_arrivals(planner: Planner, terrain: Terrain, node: int) -> None:
    while True:
        y, x = divmod(node, terrain.extent.stride)
        add_corner(planner, x, y)
        way = planner.marks[node] & _ARRIVAL_MASK
        if way == ANYWHERE:
            return
        node -= terrain.steps[way]


@kernel
def search_nearby(planner: Planner, terrain: Terrain, layer: int, start: int, goal: int) -> bool:
    """Find a cheapest route between two legal nodes, within NEARBY_NODES. It runs from the goal."""
    counters, marks = planner.counters, planner.marks
    counters.corners = counters.work = 0
    set_mark(planner, goal, ANYWHERE)
    planner.heap[0], counters.open = goal, 1
    while counters.open and counters.work < NEARBY_NODES:
        node = pop(planner.heap, counters.open) & NODE_MASK
        counters.open -= 1
        if node == start:
            _follow_arrivals(planner, terrain, start)
            break
        if not marks[node] & _EXPANDED:
            marks[node] |= _EXPANDED
            counters.work += 1
            _expand(planner, terrain, layer, node, start)
    end_search(planner)
    return counters.corners > 0
