"""The harvest order: fetch, haul, and round again."""

from wayfield_protocol.codes import Phase, Reason, Resource, Wait
from wayfield_protocol.orders import Harvest
from wayfield_sim.behaviours.gold import mine_gold
from wayfield_sim.behaviours.hauling import haul, is_worker
from wayfield_sim.behaviours.lumber import cut_lumber
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.tasks import enter_phase, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Command
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of


@kernel
def _must_unload(world: World, unit: Entity, wanted: Resource) -> bool:
    """Only a part load of lumber can be added to. Nothing is ever thrown away."""
    tops_up = wanted == Resource.LUMBER and unit.carrying == Resource.LUMBER
    return unit.amount > 0 and not (tops_up and unit.amount < traits_of(world, unit).lumber_load)


@kernel
def _deliver(world: World, unit: Entity, wanted: Resource) -> None:
    """An order queued behind the harvest starts after this trip, or once there is no depot."""
    ends_a_trip = unit.carrying == wanted
    delivered = haul(world, unit)
    has_no_depot = unit.wait == Wait.DEPOT and not unit.subtarget
    if unit.queued and ((delivered and ends_a_trip) or has_no_depot):
        finish(world, unit, Reason.NONE)
    elif delivered:
        enter_phase(world, unit, Phase.TO_MINE if wanted == Resource.GOLD else Phase.TO_TREE)


@kernel
def harvest(world: World, unit: Entity) -> None:
    source = world.entities[unit.target]
    resource = traits_of(world, source).resource
    if unit.phase == Phase.NONE and _must_unload(world, unit, resource):
        enter_phase(world, unit, Phase.RETURNING)
    if unit.phase == Phase.RETURNING:
        _deliver(world, unit, resource)
    elif resource == Resource.GOLD:
        mine_gold(world, unit, source)
    else:
        cut_lumber(world, unit, source)


@kernel
def can_harvest(world: World, unit: Entity, source: Entity) -> bool:
    traits, resource = traits_of(world, unit), traits_of(world, source).resource
    gold = resource == Resource.GOLD and traits.gold_load > 0
    return gold or (resource == Resource.LUMBER and traits.lumber_load > 0)


@kernel
def _check_harvest(world: World, unit: Entity, command: Command) -> Reason:
    if not is_worker(world, unit):
        return Reason.NOT_CAPABLE
    suits = can_harvest(world, unit, world.entities[command.target])
    return Reason.NONE if suits else Reason.WRONG_TARGET


ORDERS = (OrderRules(Harvest, check_unit=_check_harvest, unit_turn=harvest),)
