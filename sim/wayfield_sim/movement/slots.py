"""The slots of the formation being laid out: a lattice round its middle, turned to its heading.

Rows count forwards and columns to the left. Live units are ignored.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import QUARTER_TURN, along
from wayfield_sim.movement.placing import spiral_on
from wayfield_sim.terrain.fit import fits, line_clear
from wayfield_sim.world.crowd.survey import STAMP_MAX
from wayfield_sim.world.store import Formation, World

SLOTS_HALF_WIDTH = 160  # more than the square root of the largest selection
_NEARBY = 5 * 5


@kernel
def clear_slots(world: World, plan: Formation) -> None:
    if plan.stamp == STAMP_MAX:
        plan.stamp = 0
        for row in range(world.slots.shape[0]):
            for column in range(world.slots.shape[1]):
                world.slots[row, column] = 0
    plan.stamp += 1
    plan.searched = plan.column = plan.row = 0


@kernel
def _slot_point(plan: Formation, column: int, row: int) -> tuple[int, int]:
    """An even number of rows or columns is set off by half a slot, to centre it on the middle."""
    ahead = (2 * row - (1 - plan.rows % 2)) * plan.spacing // 2
    left = (2 * column + (1 - plan.width % 2)) * plan.spacing // 2
    ahead_x, ahead_y = along(plan.heading, ahead)
    left_x, left_y = along(plan.heading + QUARTER_TURN, left)
    return plan.x + ahead_x + left_x, plan.y + ahead_y + left_y


@kernel
def _claim(world: World, plan: Formation, column: int, row: int) -> bool:
    """Take a slot, if it is free and in plain sight of the formation's middle."""
    if max(abs(column), abs(row)) > SLOTS_HALF_WIDTH:
        return False
    if world.slots[row + SLOTS_HALF_WIDTH, column + SLOTS_HALF_WIDTH] == plan.stamp:
        return False
    world.slots[row + SLOTS_HALF_WIDTH, column + SLOTS_HALF_WIDTH] = plan.stamp
    x, y = _slot_point(plan, column, row)
    return fits(world.terrain, plan.body, x, y) and line_clear(
        world.terrain, plan.body, plan.x, plan.y, x, y
    )


@kernel
def claim_near(world: World, plan: Formation, column: int, row: int) -> tuple[int, int]:
    """The point of this slot or a free one near it; else of the next from the middle out.

    With none left, it is the middle itself.
    """
    for candidate in range(_NEARBY):
        if _claim(world, plan, column, row):
            return _slot_point(plan, column, row)
        column, row = spiral_on(candidate, column, row)
    while max(abs(plan.column), abs(plan.row)) * plan.spacing <= plan.spread:
        if _claim(world, plan, plan.column, plan.row):
            return _slot_point(plan, plan.column, plan.row)
        plan.column, plan.row = spiral_on(plan.searched, plan.column, plan.row)
        plan.searched += 1
    return plan.x, plan.y
