"""Training: paid for when ordered, fed when it starts, and placed outside by its class."""

from wayfield_protocol.codes import EventType, OrderType, Phase, Reason, Wait
from wayfield_protocol.limits import ORDER_QUEUE_MAX
from wayfield_protocol.orders import Rally, Train
from wayfield_sim.behaviours.harvest import can_harvest
from wayfield_sim.behaviours.orders import OrderRules, fill_tasks
from wayfield_sim.behaviours.prices import can_make, check_price, pay, shortfall
from wayfield_sim.behaviours.tasks import abandon, begin, enqueue, enter_phase, finish, own_task
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.movement.placing import open_side, vacant_near
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.fog import knows
from wayfield_sim.world.lifecycle import create, enter, has_free_id
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, report, traits_of

_EXIT_RINGS = 12  # a ship may come out this many cells from its yard
_EXIT_SEARCH_TICKS = 10


@kernel
def can_feed(world: World, owner: int, product: Traits) -> bool:
    state = world.players[owner]
    return not product.food or state.food_used + product.food <= state.food_cap


@kernel
def _rally_point(world: World, building: Entity) -> tuple[int, int]:
    """Where the rally's target is, if the team knows; else where the rally was set."""
    site = world.fixtures[building.id]
    target = world.entities[site.rally_target]
    if target.id and knows(world, building.team, target):
        return target.x, target.y
    return site.exit_x, site.exit_y


@kernel
def _send_to_rally(world: World, building: Entity, unit: Entity) -> None:
    """It works a mine or tree if it can, follows a unit, and otherwise walks to the place."""
    x, y = _rally_point(world, building)
    task = own_task(world, OrderType.MOVE, x, y)
    target = world.entities[world.fixtures[building.id].rally_target]
    known = target.id != 0 and knows(world, building.team, target)
    is_tree = target.id != 0 and traits_of(world, target).is_tree
    if (known or is_tree) and can_harvest(world, unit, target):  # a fallen tree is replaced
        task.order, task.target = OrderType.HARVEST, target.id
    elif known and traits_of(world, target).mobile:
        task.order, task.target = OrderType.FOLLOW, target.id
    if task.target:
        task.click_x = task.click_y = 0  # as a player's order has it, so that one is a repeat
    begin(world, unit, task)


@kernel
def _find_exit(world: World, building: Entity, product: Traits) -> tuple[bool, int, int]:
    """A vacant place on the side of the rally point, or else on the south side."""
    x, y = building.x + 0, 0
    if world.fixtures[building.id].has_exit:
        x, y = _rally_point(world, building)
    for ring in range(_EXIT_RINGS):
        found, side_x, side_y = open_side(world, product, building.id, ring * FINE_CELL, x, y)
        if found:
            return vacant_near(world, 0, product, side_x, side_y)
    return False, x, y


@kernel
def _bring_out(world: World, building: Entity, x: int, y: int) -> None:
    site = world.fixtures[building.id]
    unit = create(world, building.product, building.owner, x, y)
    enter(world, unit)
    report(world, EventType.TRAINED, building, Reason.NONE).target = unit.id
    if site.has_exit:
        _send_to_rally(world, building, unit)
    finish(world, building, Reason.NONE)


@kernel
def train(world: World, building: Entity) -> None:
    product = world.traits[building.product]
    if building.phase != Phase.TRAINING:
        if not can_feed(world, building.owner, product):
            building.wait = Wait.FOOD
            return
        enter_phase(world, building, Phase.TRAINING)
        world.players[building.owner].food_used += product.food
    building.work_ticks += 1
    overdue = building.work_ticks - product.build_ticks
    if overdue < 0:
        return
    if not has_free_id(world):
        abandon(world, building, Reason.ENTITY_LIMIT)
        return
    building.wait = Wait.EXIT
    if overdue % _EXIT_SEARCH_TICKS == 0:
        found, x, y = _find_exit(world, building, product)
        if found:
            _bring_out(world, building, x, y)


@kernel
def _check_trainer(world: World, building: Entity, command: Command) -> Reason:
    if not can_make(world, building, command.kind, mobile=True):
        return Reason.NOT_CAPABLE
    return Reason.QUEUE_FULL if building.queued >= ORDER_QUEUE_MAX else Reason.NONE


@kernel
def _check_train(world: World, command: Command, units: Selection) -> Reason:
    fault = check_price(world, command, units, 1 if command.partial else len(units))
    if fault:
        return fault
    fed = can_feed(world, world.entities[units[0]].owner, world.traits[command.kind])
    return Reason.NONE if fed else Reason.NOT_ENOUGH_FOOD


@kernel
def _queue_training(world: World, command: Command, units: Selection) -> None:
    fill_tasks(world, command, units)
    for member in range(len(units)):
        building = edit(world, units[member])
        if shortfall(world, building.owner, command.kind, 1):
            return  # a partial order goes as far as the money does
        pay(world, building.owner, command.kind, 1)
        enqueue(world, building, world.tasks[member])


@kernel
def _check_rally(world: World, building: Entity, command: Command) -> Reason:
    return Reason.NONE if traits_of(world, building).trainer else Reason.NOT_CAPABLE


@kernel
def _set_rally(world: World, command: Command, units: Selection) -> None:
    target = world.entities[command.target]
    for member in range(len(units)):
        site = world.fixtures[edit(world, units[member]).id]
        site.exit_x, site.exit_y, site.has_exit = command.x, command.y, True
        site.rally_target = command.target
        if command.target:
            site.exit_x, site.exit_y = target.x, target.y
    world.counters.queue_edits += 1


ORDERS = (
    OrderRules(
        Train,
        check_unit=_check_trainer,
        check=_check_train,
        apply=_queue_training,
        fixture_turn=train,
    ),
    OrderRules(Rally, check_unit=_check_rally, apply=_set_rally),
)
