"""How far each node sees along the four straight directions, for jump-point search.

A positive entry counts the steps to the next jump point: a node just past a corner, where a
shortest path may turn. Any other is minus the steps that are open before a wall.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.terrain.lattice import ONWARD, STEP_X, STEP_Y, WEST
from wayfield_sim.terrain.layout import Terrain


@kernel
def _measure(terrain: Terrain, layer: int, node: int, way: int) -> bool:
    """Set one entry from the next along its direction. Returns whether it changed."""
    moves, jumps = terrain.moves[layer], terrain.jumps[layer]
    jump = 0
    if moves[node] >> way & 1:
        ahead = node + terrain.steps[way]
        onward = jumps[4 * ahead + way]
        turns = ONWARD[way, moves[ahead]] & ~(1 << way)
        jump = 1 if turns else onward + 1 if onward > 0 else onward - 1
    if jumps[4 * node + way] == jump:
        return False
    jumps[4 * node + way] = jump
    return True


@kernel
def measure_jumps(terrain: Terrain, layer: int, area: tuple[int, int, int, int]) -> None:
    """Follow a change to the moves in an area, and back along each line until it dies out."""
    x0, y0, x1, y1 = area
    extent = terrain.extent
    for way in range(4):
        for up in range(y1 - y0 + 1):
            for across in range(x1 - x0 + 1):
                x, y = (x0 + across, y0 + up) if way >= WEST else (x1 - across, y1 - up)
                _measure(terrain, layer, y * extent.stride + x, way)
                last = up == y1 - y0 if way & 1 else across == x1 - x0
                while last:
                    x, y = x - STEP_X[way], y - STEP_Y[way]
                    inside = 0 <= x < extent.width and 0 <= y < extent.height
                    last = inside and _measure(terrain, layer, y * extent.stride + x, way)
