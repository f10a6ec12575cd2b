"""How an order type is declared, and the steps that most of them share.

A module of this package lists the order types that it carries out in `ORDERS`, where
`commands.catalogue` finds them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wayfield_protocol.codes import OrderType, Reason
from wayfield_protocol.orders import BaseOrder, Stop
from wayfield_sim.behaviours.tasks import begin, blank, clear_queue, drop_orders, enqueue
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.formation import assign_slots
from wayfield_sim.movement.service import keep_pace
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.records import Entity, Task
from wayfield_sim.world.store import World, edit, traits_of


@kernel
def if_mobile(world: World, unit: Entity, command: Command) -> Reason:
    """Any unit may be given the order, and no fixture."""
    return Reason.NONE if traits_of(world, unit).mobile else Reason.NOT_CAPABLE


@kernel
def allow(world: World, command: Command, units: Selection) -> Reason:
    return Reason.NONE


@kernel
def do_nothing(world: World, entity: Entity) -> None:
    return


@kernel
def fill_tasks(world: World, command: Command, units: Selection) -> None:
    """Write the order into `world.tasks`, a row for each unit, aimed at its target or its point."""
    target = world.entities[command.target]
    for member in range(len(units)):
        task = blank(world.tasks[member], command.order)
        task.product, task.target = command.kind, command.target
        task.end_facing = command.facing + 1
        if command.target:
            task.goal_x, task.goal_y = target.x, target.y
        else:
            task.goal_x = task.click_x = command.x
            task.goal_y = task.click_y = command.y


@kernel
def _is_repeat(unit: Entity, task: Task) -> bool:
    """Whether the unit is doing just this already, so that giving it again restarts nothing."""
    same_place = unit.click_x == task.click_x and unit.click_y == task.click_y
    # A woodcutter may have changed trees, but its goal is still the one that it was sent to.
    sent_there = unit.goal_x == task.goal_x and unit.goal_y == task.goal_y
    same_target = unit.target == task.target or (task.order == OrderType.HARVEST and sent_there)
    # A patrol leaves its group after the first leg.
    same_group = unit.group == task.group or task.order == OrderType.PATROL
    same_place &= unit.end_facing == task.end_facing
    same_order = unit.order == task.order and unit.product == task.product
    return same_place and same_target and same_group and same_order and not unit.auto_acquired


@kernel
def start_task(world: World, unit: Entity, task: Task, queue: bool) -> None:
    if queue:
        enqueue(world, unit, task)
    elif _is_repeat(unit, task):
        clear_queue(world, unit)
        keep_pace(world, unit, task)
    else:
        drop_orders(world, unit)
        begin(world, unit, task)


@kernel
def start_tasks(world: World, command: Command, units: Selection) -> None:
    """Have each unit start its row of `world.tasks`, or queue it."""
    for member in range(len(units)):
        start_task(world, edit(world, units[member]), world.tasks[member], command.queue)


@kernel
def give(world: World, command: Command, units: Selection) -> None:
    fill_tasks(world, command, units)
    start_tasks(world, command, units)


@kernel
def _last_goal(world: World, unit: Entity) -> tuple[int, int]:
    """About where the unit will be once its orders are done."""
    for place in range(unit.queued - 1, -1, -1):
        task = world.queues[unit.queue_row, place]
        if task.goal_x or task.goal_y:
            return task.goal_x, task.goal_y
    if (unit.goal_x or unit.goal_y) and not unit.auto_acquired:
        return unit.goal_x, unit.goal_y
    return unit.x, unit.y


@kernel
def give_in_formation(world: World, command: Command, units: Selection) -> None:
    """As `give`, but each unit's goal is its own slot round the point."""
    fill_tasks(world, command, units)
    for member in range(len(units)):
        task, unit = world.tasks[member], world.entities[units[member]]
        task.origin_x, task.origin_y = (
            _last_goal(world, unit) if command.queue else (unit.x, unit.y)
        )
    assign_slots(world, units, command.x, command.y)
    start_tasks(world, command, units)


@dataclass(frozen=True)
class OrderRules:
    """All that the sim knows of one order type. Every step but `encode_value` is a kernel.

    Before these checks run, the player is known to own the units and to know of any target.
    A check changes nothing, and gives the reason for a refusal or `Reason.NONE`.
    """

    order: type[BaseOrder]
    # The order's `value` field as `Command.value`, or None to refuse it as out of range.
    encode_value: Callable[[Any], int | None] | None = None
    check_unit: Callable[[World, Entity, Command], Reason] = if_mobile  # for each selected unit
    check: Callable[[World, Command, Selection], Reason] = allow  # then once, for the whole order
    apply: Callable[[World, Command, Selection], None] = give  # once, if no check refused it
    # On each tick until it calls `tasks.finish` or `tasks.fail`: for a unit, and for a fixture.
    unit_turn: Callable[[World, Entity], None] = do_nothing
    fixture_turn: Callable[[World, Entity], None] = do_nothing


@kernel
def if_anything(world: World, entity: Entity, command: Command) -> Reason:
    return Reason.NONE


ORDERS = (OrderRules(Stop, check_unit=if_anything),)  # `tasks.begin` ends it at once
