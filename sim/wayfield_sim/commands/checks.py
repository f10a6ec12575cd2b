"""The checks that every order passes through. They tell a player nothing that is unseen."""

from wayfield_protocol.codes import Reason
from wayfield_protocol.limits import ORDER_QUEUE_MAX
from wayfield_sim.commands.catalogue import HAS_TARGET, check_order, check_unit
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
def _check_authority(world: World, command: Command, units: Selection) -> Reason:
    if command.player != SCRIPT and world.players[command.player].out:
        return Reason.OUT_OF_GAME
    for member in range(len(units)):
        unit = _entity_at(world, units[member])
        if not (unit.alive and (command.player == SCRIPT or unit.owner == command.player)):
            return Reason.NOT_YOUR_UNIT
    return Reason.NONE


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
    if command.target == unit.id:
        return Reason.WRONG_TARGET
    return Reason.QUEUE_FULL if command.queue and unit.queued >= ORDER_QUEUE_MAX else Reason.NONE


@kernel
def check(world: World, command: Command, units: Selection) -> Reason:
    """Why the order must be refused, or NONE. One bad unit refuses the whole order."""
    fault = _check_authority(world, command, units)
    if fault:
        return fault
    if HAS_TARGET[command.order] and not _knows_target(world, command):
        return Reason.NO_SUCH_TARGET
    for member in range(len(units)):
        fault = _check_member(world, world.entities[units[member]], command)
        if fault:
            return fault
    return check_order(command.order, world, command, units)
