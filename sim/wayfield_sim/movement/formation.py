"""A slot for each unit of a group move, on a lattice round the click. Live units are ignored."""

import numpy as np

from wayfield_protocol.codes import MoveClass
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Vector
from wayfield_sim.geometry import isqrt, length, step_along
from wayfield_sim.movement.placing import spiral_on
from wayfield_sim.terrain.fit import fits, line_clear
from wayfield_sim.terrain.queries import closest_legal
from wayfield_sim.world.crowd.survey import STAMP_MAX
from wayfield_sim.world.records import STEP_MAX, Entity
from wayfield_sim.world.store import Formation, World, traits_of

SLOTS_HALF_WIDTH = 160  # more than the square root of the largest selection
_GAP = 8 * FINE
_SPACING_MIN = 16 * FINE
_NEARBY = 5 * 5
_CLASSES = len(MoveClass)


@kernel
def spacing_for(radius: int) -> int:
    return max(_SPACING_MIN, 2 * radius + _GAP)


@kernel
def spread_of(radius: int, size: int) -> int:
    """How far from the click a group of this size may stand."""
    return spacing_for(radius) * (isqrt(size) + 1)


@kernel
def _claim(world: World, plan: Formation, column: int, row: int) -> bool:
    """Take a slot, if it is free and in plain sight of the formation's middle."""
    if max(abs(column), abs(row)) > SLOTS_HALF_WIDTH:
        return False
    if world.slots[row + SLOTS_HALF_WIDTH, column + SLOTS_HALF_WIDTH] == plan.stamp:
        return False
    world.slots[row + SLOTS_HALF_WIDTH, column + SLOTS_HALF_WIDTH] = plan.stamp
    x, y = plan.x + column * plan.spacing, plan.y + row * plan.spacing
    return fits(world.terrain, plan.body, x, y) and line_clear(
        world.terrain, plan.body, plan.x, plan.y, x, y
    )


@kernel
def _slot(world: World, plan: Formation, east: int, north: int) -> tuple[int, int]:
    """The free slot nearest an offset; else the next from the middle out; else the middle."""
    east, north = step_along(east, north, length(east, north), plan.spread)
    column = (east + plan.spacing // 2) // plan.spacing
    row = (north + plan.spacing // 2) // plan.spacing
    for candidate in range(_NEARBY):
        if _claim(world, plan, column, row):
            return column, row
        column, row = spiral_on(candidate, column, row)
    while max(abs(plan.column), abs(plan.row)) * plan.spacing <= plan.spread:
        if _claim(world, plan, plan.column, plan.row):
            return plan.column, plan.row
        plan.column, plan.row = spiral_on(plan.searched, plan.column, plan.row)
        plan.searched += 1
    return 0, 0


@kernel
def _next_stamp(world: World, plan: Formation) -> None:
    if plan.stamp == STAMP_MAX:
        plan.stamp = 0
        for row in range(world.slots.shape[0]):
            for column in range(world.slots.shape[1]):
                world.slots[row, column] = 0
    plan.stamp += 1


@kernel
def _form_up(world: World, units: Vector[np.int64], move_class: int, x: int, y: int) -> None:
    plan = world.formation
    size = middle_x = middle_y = radius = 0
    for member in range(len(units)):
        unit = world.entities[units[member]]
        traits = traits_of(world, unit)
        if traits.move_class == move_class:
            size, middle_x, middle_y = size + 1, middle_x + unit.x, middle_y + unit.y
            if traits.radius > radius:
                radius, plan.body = traits.radius, traits.body
    if size < 2:
        return
    found, plan.x, plan.y = closest_legal(world.terrain, plan.body, x, y)
    plan.spacing, plan.spread = spacing_for(radius), spread_of(radius, size)
    _next_stamp(world, plan)
    plan.searched = plan.column = plan.row = 0
    for member in range(len(units) if found else 0):
        unit, task = world.entities[units[member]], world.tasks[member]
        if traits_of(world, unit).move_class == move_class:
            column, row = _slot(world, plan, unit.x - middle_x // size, unit.y - middle_y // size)
            task.goal_x, task.goal_y = plan.x + column * plan.spacing, plan.y + row * plan.spacing
            task.group = size


@kernel
def assign_slots(world: World, units: Vector[np.int64], x: int, y: int) -> None:
    """Give each unit's entry in `world.tasks` a goal, and the pace of the slowest.

    Each movement class forms up by itself, since no one place need suit them all.
    """
    pace = STEP_MAX
    for member in range(len(units)):
        pace = min(pace, traits_of(world, world.entities[units[member]]).step)
    for member in range(len(units)):
        world.tasks[member].pace = pace
    for move_class in range(_CLASSES if len(units) > 1 else 0):
        _form_up(world, units, move_class, x, y)


@kernel
def sent_together(unit: Entity, other: Entity) -> bool:
    """Whether the unit is one of a group that was sent to the same point as the other."""
    return unit.group > 1 and unit.click_x == other.click_x and unit.click_y == other.click_y
