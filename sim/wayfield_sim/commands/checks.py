"""The checks that every order passes through. They tell a player nothing that is unseen."""

from wayfield_protocol.codes import OrderType, Reason
from wayfield_protocol.limits import ORDER_QUEUE_MAX
from wayfield_sim.commands.catalogue import check_order, check_unit
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import SCRIPT, Command, Selection
from wayfield_sim.world.fog import knows
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World


@kernel
def _entity_at(world: World, entity: int) -> Entity:
    """The entity with an unchecked id; the empty row 0 if there never was one."""
    return world.entities[entity if entity < world.clock.rows else 0]


@kernel
def _check_owner(world: World, unit: Entity, command: Command) -> Reason:
    owned = unit.alive and (command.player == SCRIPT or unit.owner == command.player)
    return Reason.NONE if owned else Reason.NOT_YOUR_UNIT


@kernel
def _knows_target(world: World, command: Command) -> bool:
    target = _entity_at(world, command.target)
    if command.player == SCRIPT:
        return target.alive  # even inside a mine
    return knows(world, world.team_of[command.player], target)


@kernel
def _check_member(world: World, unit: Entity, command: Command) -> Reason:
    fault = check_unit(command.order, world, unit, command)
    if fault:
        return fault
    if command.target == unit.id and command.order != OrderType.CAST:
        return Reason.WRONG_TARGET
    return Reason.QUEUE_FULL if command.queue and unit.queued >= ORDER_QUEUE_MAX else Reason.NONE


@kernel
def _check_each(world: World, command: Command, selected: Selection, owners: bool) -> Reason:
    """Check who owns each unit, or else whether it is able. A partial order keeps those that pass.

    A refusal is for the first unit at fault.
    """
    refusal, end = Reason.NONE, command.first
    for place in range(command.first, command.end):
        unit = _entity_at(world, selected[place])
        fault = (
            _check_owner(world, unit, command) if owners else _check_member(world, unit, command)
        )
        if not fault:
            selected[end] = selected[place]
            end += 1
        elif not refusal:
            refusal, command.at_fault = fault, selected[place]
    if refusal and not (command.partial and end > command.first):
        return refusal
    if refusal:
        command.end, command.at_fault = end, selected[command.first]
    return Reason.NONE


@kernel
def check(world: World, command: Command, selected: Selection) -> Reason:
    """Why the order must be refused, or NONE. It leaves the command selecting those who obey."""
    if command.player != SCRIPT and world.players[command.player].out:
        return Reason.OUT_OF_GAME
    fault = _check_each(world, command, selected, True)
    if fault:
        return fault
    if command.has_target and not _knows_target(world, command):
        return Reason.NO_SUCH_TARGET
    fault = _check_each(world, command, selected, False)
    if fault:
        return fault
    return check_order(command.order, world, command, selected[command.first : command.end])
