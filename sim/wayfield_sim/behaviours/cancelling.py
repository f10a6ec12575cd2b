"""Calling off one entry of a building's queue, or an unfinished building, for a full refund."""

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_protocol.orders import Cancel
from wayfield_sim.behaviours.death import destroy
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.prices import pay
from wayfield_sim.behaviours.tasks import abandon, drop_queued
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import ABSENT, Command, Selection
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, report, traits_of


@kernel
def _check_cancel(world: World, building: Entity, command: Command) -> Reason:
    if traits_of(world, building).mobile:
        return Reason.NOT_CAPABLE
    if command.index == ABSENT:
        return Reason.NONE if world.fixtures[building.id].work_left else Reason.NOT_CAPABLE
    has_orders = building.order != OrderType.NONE and not building.auto_acquired
    return Reason.NONE if has_orders and command.index <= building.queued else Reason.BAD_VALUE


@kernel
def _cancel_queued(world: World, building: Entity, place: int) -> None:
    task = world.queues[building.queue_row, place]
    event = report(world, EventType.ORDER_FAILED, building, Reason.CANCELLED)
    event.order, event.target = task.order, task.target
    drop_queued(world, building, place)


@kernel
def _cancel(world: World, command: Command, units: Selection) -> None:
    for member in range(len(units)):
        building = edit(world, units[member])
        if command.index == ABSENT:
            pay(world, building.owner, building.kind, -1)
            destroy(world, building, Reason.CANCELLED)
        elif command.index:
            _cancel_queued(world, building, command.index - 1)
        else:
            abandon(world, building, Reason.CANCELLED)


ORDERS = (OrderRules(Cancel, check_unit=_check_cancel, apply=_cancel),)
