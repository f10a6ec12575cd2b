"""The closest reachable point to a goal that is cut off, under the team's budget for scans."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import cell_of, length
from wayfield_sim.routing.state import SCAN_BUDGET
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import closest_reachable, connected
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_CELLS_PER_READ = 128  # along a row of the square that is scanned


@kernel
def waits_to_seek(world: World, unit: Entity, x: int, y: int) -> bool:
    """Have the unit stand for this tick, if the goal is cut off and the budget is spent."""
    if unit.no_pathing or world.routes.teams[unit.team].scan_spent < SCAN_BUDGET:
        return False
    terrain, body = world.terrain, traits_of(world, unit).body
    if fits(terrain, body, x, y) and connected(terrain, body, unit.x, unit.y, x, y):
        return False
    unit.wait = Wait.ROUTE
    return True


@kernel
def seek(world: World, unit: Entity, x: int, y: int) -> tuple[bool, int, int]:
    """`closest_reachable` for a unit. It is charged for the square that reaches that far."""
    body = traits_of(world, unit).body
    found, near_x, near_y = closest_reachable(world.terrain, body, unit.x, unit.y, x, y)
    cells = cell_of(length(near_x - x, near_y - y))
    world.routes.teams[unit.team].scan_spent += cells + cells * cells // _CELLS_PER_READ
    return found, near_x, near_y
