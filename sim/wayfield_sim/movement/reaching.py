"""Taking up a goal that is far or cut off, under the team's budget for scans."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import cell_of, length
from wayfield_sim.routing.state import SCAN_BUDGET
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import closest_reachable, connected
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_NEAR_CELLS = 64  # a goal within these along both axes, and not cut off, never waits
_READS_PER_ENTITY = 64  # the budget of a match so large that this is more
_SQUARE_CELLS_PER_READ = 128  # along a row of the square that is scanned
_LINE_CELLS_PER_READ = 2


@kernel
def _line_reads(unit: Entity, x: int, y: int) -> int:
    """The charge for testing the straight way, which routing does first."""
    cells = cell_of(max(abs(x - unit.x), abs(y - unit.y)))
    return cells // _LINE_CELLS_PER_READ if cells > _NEAR_CELLS else 0


@kernel
def waits_to_seek(world: World, unit: Entity, x: int, y: int) -> bool:
    """Have the unit stand for this tick, if the goal is far or cut off and the budget is spent."""
    budget = max(SCAN_BUDGET, _READS_PER_ENTITY * world.clock.rows)
    if unit.no_pathing or world.routes.teams[unit.team].scan_spent < budget:
        return False
    terrain, body = world.terrain, traits_of(world, unit).body
    if (
        not _line_reads(unit, x, y)
        and fits(terrain, body, x, y)
        and connected(terrain, body, unit.x, unit.y, x, y)
    ):
        return False
    unit.wait = Wait.ROUTE
    return True


@kernel
def seek(world: World, unit: Entity, x: int, y: int) -> tuple[bool, int, int]:
    """`closest_reachable`, charged for the square round the goal and the line from the unit."""
    body = traits_of(world, unit).body
    found, near_x, near_y = closest_reachable(world.terrain, body, unit.x, unit.y, x, y)
    cells = cell_of(length(near_x - x, near_y - y))
    square_reads = cells + cells * cells // _SQUARE_CELLS_PER_READ
    line_reads = _line_reads(unit, near_x, near_y)
    world.routes.teams[unit.team].scan_spent += square_reads + line_reads
    return found, near_x, near_y
