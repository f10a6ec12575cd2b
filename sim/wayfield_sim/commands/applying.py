"""Carrying out a tick's orders, in the order they were submitted."""

from wayfield_protocol.codes import EventType
from wayfield_sim.commands.catalogue import apply_order
from wayfield_sim.commands.checks import check
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.store import NOWHERE, World, report


@kernel
def apply_commands(world: World, commands: Table[Command], selected: Selection) -> None:
    """Each command's `refusal` is left saying what became of it."""
    for place in range(len(commands)):
        command = commands[place]
        if not command.refusal:
            command.refusal = check(world, command, selected)
        if not command.refusal:
            apply_order(command.order, world, command, selected[command.first : command.end])
            continue
        event = report(world, EventType.ORDER_REFUSED, world.entities[0], command.refusal)
        event.entity, event.player = command.at_fault, command.player
        event.order, event.target, event.x = command.order, command.target, NOWHERE
