"""Carrying out a tick's orders, in the order they were submitted."""

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.tasks import begin, blank, drop_orders, enqueue, pay
from wayfield_sim.behaviours.victory import eliminate
from wayfield_sim.commands.checks import TO_POINT, TO_TARGET, check, is_among
from wayfield_sim.commands.records import Command, Selection
from wayfield_sim.commands.scripts import adjust, spawn
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.movement.formation import assign_slots
from wayfield_sim.world.lifecycle import corner_of, middle_of
from wayfield_sim.world.records import Entity, Task
from wayfield_sim.world.store import NOWHERE, World, edit, report


@kernel
def _fill_task(world: World, command: Command, task: Task) -> None:
    x, y = command.x, command.y
    blank(task, command.order).product = command.kind
    if is_among(command.order, TO_TARGET):
        task.target = command.target
        x, y = world.entities[task.target].x, world.entities[task.target].y
    else:
        task.click_x, task.click_y = x, y
    if command.order == OrderType.BUILD:
        shape = world.traits[command.kind].shape
        cell_x, cell_y = corner_of(world, shape, x, y)
        x, y = middle_of(world, shape, cell_x, cell_y)
    task.goal_x, task.goal_y = x, y


@kernel
def _is_repeat(unit: Entity, task: Task) -> bool:
    """Whether the unit is doing just this already, so that giving it again restarts nothing."""
    same_place = unit.click_x == task.click_x and unit.click_y == task.click_y
    # A woodcutter may have changed trees, but its goal is still the one that it was sent to.
    sent_there = unit.goal_x == task.goal_x and unit.goal_y == task.goal_y
    same_target = unit.target == task.target or (task.order == OrderType.HARVEST and sent_there)
    # A patrol leaves its group after the first leg.
    same_group = unit.group == task.group or task.order == OrderType.PATROL
    same_order = (
        unit.order == task.order and unit.product == task.product and not unit.auto_acquired
    )
    return same_place and same_target and same_group and same_order


@kernel
def _give(world: World, unit: Entity, command: Command, task: Task) -> None:
    if command.order == OrderType.RALLY:
        site = world.fixtures[unit.id]
        site.exit_x, site.exit_y, site.has_exit = command.x, command.y, True
    elif command.order == OrderType.TRAIN:
        pay(world, unit.owner, world.traits[command.kind], 1)
        enqueue(world, unit, task)
    elif command.queue:
        enqueue(world, unit, task)
    elif _is_repeat(unit, task):
        unit.queued = 0
    else:
        drop_orders(world, unit)
        begin(world, unit, task)


@kernel
def _apply(world: World, command: Command, units: Selection) -> None:
    order = command.order
    if order == OrderType.RESIGN:
        eliminate(world, command.player, Reason.RESIGNED)
    elif order == OrderType.SPAWN:
        spawn(world, command)
    elif order == OrderType.REMOVE:
        destroy(world, world.entities[command.target], Reason.REMOVED)
    elif OrderType.SET_POSITION <= order <= OrderType.SET_ELEVATOR:
        for member in range(len(units)):
            adjust(world, edit(world, units[member]), command)
    else:
        for member in range(len(units)):
            _fill_task(world, command, world.tasks[member])
        if is_among(order, TO_POINT):
            assign_slots(world, units, command.x, command.y)
        for member in range(len(units)):
            _give(world, edit(world, units[member]), command, world.tasks[member])


@kernel
def apply_commands(world: World, commands: Table[Command], selected: Selection) -> None:
    """Each command's `refusal` is left saying what became of it."""
    for place in range(len(commands)):
        command = commands[place]
        units = selected[command.first : command.end]
        if not command.refusal:
            command.refusal = check(world, command, units)
        if not command.refusal:
            _apply(world, command, units)
            continue
        event = report(world, EventType.ORDER_REFUSED, world.entities[0], command.refusal)
        event.entity, event.player = units[0] if len(units) else 0, command.player
        event.order, event.target, event.x = command.order, command.target, NOWHERE
