"""What building and training share: who can make what, and whether they can pay."""

from wayfield_protocol.codes import Reason
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of


@kernel
def pay(world: World, owner: int, price: int, times: int) -> None:
    """Charge a price; a negative number of times refunds it. A kind's price has its number."""
    for resource in range(1, len(world.resources)):
        holding, amount = world.stocks[owner, resource], times * world.costs[price, resource]
        holding.amount -= amount
        holding.spent += amount
        assert holding.amount >= 0, "pay: the player can afford it"


@kernel
def shortfall(world: World, owner: int, price: int, times: int) -> Reason:
    """What the player lacks for a price: a requirement, or else the first resource."""
    for place in range(world.prices[price].first, world.prices[price].end):
        if not world.unlocked[owner, world.requirements[place]]:
            return Reason.MISSING_REQUIREMENT
    for resource in range(1, len(world.resources)):
        if world.stocks[owner, resource].amount < times * world.costs[price, resource]:
            return world.resources[resource].shortage
    return Reason.NONE


@kernel
def can_make(world: World, maker: Entity, kind: int, mobile: bool) -> bool:
    """Whether a finished fixture trains this kind of unit, or a unit builds this fixture."""
    right_sort = world.traits[kind].mobile == mobile and traits_of(world, maker).mobile != mobile
    finished = not world.fixtures[maker.id].work_left
    return right_sort and finished and world.makes[maker.kind, kind] != 0


@kernel
def check_price(world: World, command: Command, units: Selection, times: int) -> Reason:
    """Whether the units have one owner, who can pay for this many of the order's kind."""
    owner = world.entities[units[0]].owner
    for member in range(len(units)):
        if world.entities[units[member]].owner != owner:
            command.at_fault = units[member]
            return Reason.NOT_YOUR_UNIT
    return shortfall(world, owner, command.kind, times)
