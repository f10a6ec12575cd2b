"""What building and training share: who can make what, and whether they can pay."""

from wayfield_protocol.codes import Reason
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of


@kernel
def pay(world: World, owner: int, product: Traits, times: int) -> None:
    """Charge a product's price; a negative number of times refunds it."""
    state = world.players[owner]
    state.gold -= times * product.gold
    state.gold_spent += times * product.gold
    state.lumber -= times * product.lumber
    state.lumber_spent += times * product.lumber
    assert state.gold >= 0 and state.lumber >= 0, "pay: the player can afford it"


@kernel
def shortfall(world: World, owner: int, product: Traits, times: int) -> Reason:
    state = world.players[owner]
    if state.gold < times * product.gold:
        return Reason.NOT_ENOUGH_GOLD
    return Reason.NOT_ENOUGH_LUMBER if state.lumber < times * product.lumber else Reason.NONE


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
    return shortfall(world, owner, world.traits[command.kind], times)
