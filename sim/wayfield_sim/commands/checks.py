"""Whether an order is legal. Checking changes nothing, and tells a player nothing unseen."""

from wayfield_protocol.codes import OrderType, Reason, Resource
from wayfield_protocol.limits import ORDER_QUEUE_MAX
from wayfield_sim.behaviours.building import site_seems_clear
from wayfield_sim.behaviours.targets import can_hit
from wayfield_sim.behaviours.tasks import shortfall
from wayfield_sim.behaviours.training import can_feed
from wayfield_sim.commands.records import SCRIPT, Command, Selection
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.fog import knows
from wayfield_sim.world.lifecycle import has_free_id
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of


def _any_of(*types: OrderType) -> int:
    return sum(1 << each for each in types)


TO_POINT = _any_of(OrderType.MOVE, OrderType.ATTACK_MOVE, OrderType.PATROL)
TO_TARGET = _any_of(
    OrderType.ATTACK,
    OrderType.FOLLOW,
    OrderType.HARVEST,
    OrderType.REPAIR,
    OrderType.USE_GATE,
    OrderType.REMOVE,
)
_ANY_UNIT_CAN = TO_POINT | _any_of(
    OrderType.FOLLOW,
    OrderType.USE_GATE,
    OrderType.HOLD,
    OrderType.SET_POSITION,
    OrderType.SET_XY,
    OrderType.SET_PROP_WINDOW,
    OrderType.SET_PATHING,
)


@kernel
def is_among(order: OrderType, types: int) -> bool:
    return types >> order & 1 != 0


@kernel
def entity_at(world: World, entity: int) -> Entity:
    """The entity with an unchecked id; the empty row 0 if there never was one."""
    return world.entities[entity if entity < world.clock.rows else 0]


@kernel
def _is_capable(world: World, unit: Entity, command: Command) -> bool:
    traits, order = traits_of(world, unit), command.order
    finished = not world.fixtures[unit.id].work_left
    if order == OrderType.ATTACK:
        return traits.damage > 0 and finished and (traits.mobile or not traits.trainer)
    if order == OrderType.HARVEST or order == OrderType.RETURN_RESOURCES:
        return traits.mobile and traits.gold_load + traits.lumber_load > 0
    if order == OrderType.REPAIR:
        return traits.mobile and traits.builder
    if order == OrderType.BUILD or order == OrderType.TRAIN:
        builds = order == OrderType.BUILD
        right_sort = traits.mobile == builds and world.traits[command.kind].mobile != builds
        return right_sort and finished and world.makes[unit.kind, command.kind] != 0
    if order == OrderType.RALLY:
        return traits.trainer
    if order == OrderType.SET_ELEVATOR:
        return traits.lift > 0
    return order == OrderType.STOP or (traits.mobile and is_among(order, _ANY_UNIT_CAN))


@kernel
def _suits(world: World, unit: Entity, order: OrderType, target: Entity) -> bool:
    ours, theirs = traits_of(world, unit), traits_of(world, target)
    if target.id == unit.id:
        return False
    if order == OrderType.ATTACK:
        return can_hit(world, unit, target)
    if order == OrderType.HARVEST:
        gold = theirs.resource == Resource.GOLD and ours.gold_load > 0
        return gold or (theirs.resource == Resource.LUMBER and ours.lumber_load > 0)
    if order == OrderType.REPAIR:
        return not theirs.mobile and target.team == unit.team
    if order == OrderType.USE_GATE:
        return theirs.gate_reach > 0 and world.fixtures[target.id].has_exit
    return True


@kernel
def _check_unit(world: World, unit: Entity, command: Command) -> Reason:
    if not _is_capable(world, unit, command):
        return Reason.NOT_CAPABLE
    if is_among(command.order, TO_TARGET) and not _suits(
        world, unit, command.order, world.entities[command.target]
    ):
        return Reason.WRONG_TARGET
    if command.order == OrderType.RETURN_RESOURCES and not (unit.amount or command.queue):
        return Reason.NO_CARGO
    if (command.queue or command.order == OrderType.TRAIN) and unit.queued >= ORDER_QUEUE_MAX:
        return Reason.QUEUE_FULL
    return Reason.NONE


@kernel
def _check_means(world: World, command: Command, units: Selection) -> Reason:
    """Whether the owner can pay for what is to be built or trained, and has a place for it."""
    first, product = world.entities[units[0]], world.traits[command.kind]
    for member in range(len(units)):
        if world.entities[units[member]].owner != first.owner:
            return Reason.NOT_YOUR_UNIT
    times = len(units) if command.order == OrderType.TRAIN else 1
    fault = shortfall(world, first.owner, product, times)
    if fault:
        return fault
    if command.order == OrderType.TRAIN:
        return Reason.NONE if can_feed(world, first.owner, product) else Reason.NOT_ENOUGH_FOOD
    clear = site_seems_clear(world, first.team, command.kind, command.x, command.y)
    return Reason.NONE if clear else Reason.SITE_BLOCKED


@kernel
def _check_authority(world: World, command: Command, units: Selection) -> Reason:
    if command.player == SCRIPT:
        if command.order == OrderType.RESIGN:
            return Reason.NO_SUCH_PLAYER
    elif world.players[command.player].out:
        return Reason.OUT_OF_GAME
    for member in range(len(units)):
        unit = entity_at(world, units[member])
        if not (unit.alive and (command.player == SCRIPT or unit.owner == command.player)):
            return Reason.NOT_YOUR_UNIT
    return Reason.NONE


@kernel
def check(world: World, command: Command, units: Selection) -> Reason:
    """Why the order must be refused, or NONE. One bad unit refuses the whole order."""
    fault = _check_authority(world, command, units)
    if fault:
        return fault
    target = entity_at(world, command.target)
    if command.player == SCRIPT:
        known = target.alive  # even inside a mine
    else:
        known = knows(world, world.team_of[command.player], target)
    if is_among(command.order, TO_TARGET) and not known:
        return Reason.NO_SUCH_TARGET
    for member in range(len(units)):
        fault = _check_unit(world, world.entities[units[member]], command)
        if fault:
            return fault
    if command.order == OrderType.BUILD or command.order == OrderType.TRAIN:
        return _check_means(world, command, units)
    if command.order == OrderType.SPAWN and not has_free_id(world):
        return Reason.ENTITY_LIMIT
    return Reason.NONE
