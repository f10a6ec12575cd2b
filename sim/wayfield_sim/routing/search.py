"""Jump-point search: A* that visits only the nodes just past corners. Optimal on even ground.

Straight jumps are read from the terrain's table, and diagonals are walked without queueing the
nodes on them. The search runs from the goal, so that parents lead forwards. It does worst in
narrow mazes, where the estimate is no guide and every junction is a jump point.
"""

from wayfield_sim.compiler.bits import trailing_zeros
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import clamp
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.planner import (
    NODE_BITS,
    NODE_MASK,
    Planner,
    add_corner,
    end_search,
    set_mark,
)
from wayfield_sim.terrain.grid import Terrain, prepare_jumps
from wayfield_sim.terrain.lattice import (
    ANYWHERE,
    DIAGONAL_COST,
    DIAGONALS,
    ONWARD,
    STEP_X,
    STEP_Y,
    STRAIGHT_COST,
    octile,
)

# A mark holds, from the top: cost, parent node, EXPANDED, and the direction of arrival.
_ARRIVAL_MASK = 15
_EXPANDED = 16
_PARENT_SHIFT = 5
_COST_SHIFT = _PARENT_SHIFT + NODE_BITS
# A key holds: cost plus estimate, the estimate roughly (nearer goes first), and the node.
_ROUGH_BITS = 10
_ROUGH_SHIFT = 7


@kernel
def _offer(planner: Planner, node: int, cost: int, estimate: int, origin: int) -> None:
    """Queue a node unless it has been reached as cheaply. `origin` is the rest of its mark."""
    known = planner.marks[node]
    if known and known >> _COST_SHIFT <= cost:
        return
    set_mark(planner, node, cost << _COST_SHIFT | origin)
    rough = min(estimate >> _ROUGH_SHIFT, (1 << _ROUGH_BITS) - 1)
    key = ((cost + estimate) << _ROUGH_BITS | rough) << NODE_BITS | node
    push(planner.heap, planner.counters.open, key)
    planner.counters.open += 1


@kernel
def _jump(
    planner: Planner,
    terrain: Terrain,
    layer: int,
    way: int,
    here: tuple[int, int, int, int],
    parent: int,
) -> None:
    """Look straight on. `here` is a node, its cost, and the columns and rows to the target."""
    node, cost, dx, dy = here
    steps = terrain.jumps[layer, 4 * node + way] + 0
    ahead, aside = dx * STEP_X[way] + dy * STEP_Y[way], dx if way & 1 else dy
    if not aside and 0 < ahead <= abs(steps):
        steps = ahead
    if steps > 0:
        found = node + steps * terrain.steps[way]
        origin = parent << _PARENT_SHIFT | way
        _offer(planner, found, cost + steps * STRAIGHT_COST, octile(ahead - steps, aside), origin)


@kernel
def _slant(
    planner: Planner, terrain: Terrain, layer: int, way: int, here: tuple[int, int, int, int]
) -> None:
    """Walk a diagonal, looking along both of its straight directions from each node."""
    parent, cost, dx, dy = here
    moves, jumps = terrain.moves[layer], terrain.jumps[layer]
    first, second = way - DIAGONALS, (way + 1) & 3
    step, step_x, step_y = terrain.steps[way], STEP_X[way], STEP_Y[way]
    node = parent
    while moves[node] >> way & 1:
        node = (node + step) & NODE_MASK
        cost, dx, dy = cost + DIAGONAL_COST, dx - step_x, dy - step_y
        in_line = dx == 0 or dy == 0
        if dx == 0 and dy == 0:
            _offer(planner, node, cost, 0, parent << _PARENT_SHIFT | way)
            return
        if in_line or jumps[4 * node + first] > 0:
            _jump(planner, terrain, layer, first, (node, cost, dx, dy), parent)
        if in_line or jumps[4 * node + second] > 0:
            _jump(planner, terrain, layer, second, (node, cost, dx, dy), parent)


@kernel
def _follow_parents(planner: Planner, terrain: Terrain, node: int, goal: int) -> None:
    """List the corners. Between a node and its parent the route runs straight, then slants."""
    y, x = divmod(node, terrain.extent.stride)
    add_corner(planner, x, y)
    while node != goal:
        node = planner.marks[node] >> _PARENT_SHIFT & NODE_MASK
        to_y, to_x = divmod(node, terrain.extent.stride)
        slant = min(abs(x - to_x), abs(y - to_y))
        add_corner(
            planner, clamp(x, to_x - slant, to_x + slant), clamp(y, to_y - slant, to_y + slant)
        )
        add_corner(planner, to_x, to_y)
        x, y = to_x, to_y


@kernel
def search(
    planner: Planner, terrain: Terrain, layer: int, start: int, goal: int, budget: int
) -> bool:
    """Find a shortest route between two legal nodes, unless it takes over `budget` jump points."""
    prepare_jumps(terrain, layer)
    counters, marks, stride = planner.counters, planner.marks, terrain.extent.stride
    target_y, target_x = divmod(start, stride)
    counters.corners = counters.work = 0
    _offer(planner, goal, 0, 0, ANYWHERE)
    while counters.open and counters.work < budget:
        node = pop(planner.heap, counters.open) & NODE_MASK
        counters.open -= 1
        mark = marks[node]
        if mark & _EXPANDED:
            continue
        marks[node] = mark | _EXPANDED
        counters.work += 1
        if node == start:
            _follow_parents(planner, terrain, start, goal)
            break
        y, x = divmod(node, stride)
        here = (node, mark >> _COST_SHIFT, target_x - x, target_y - y)
        ways: int = ONWARD[mark & _ARRIVAL_MASK, terrain.moves[layer, node]] + 0
        while ways:
            way = trailing_zeros(ways)
            ways &= ways - 1
            if way < DIAGONALS:
                _jump(planner, terrain, layer, way, here, node)
            else:
                _slant(planner, terrain, layer, way, here)
    end_search(planner)
    return counters.corners > 0
