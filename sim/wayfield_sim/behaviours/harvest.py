"""The harvest order: fetch, haul, and round again."""

from wayfield_protocol.codes import Phase, Reason, Resource
from wayfield_protocol.orders import Harvest
from wayfield_sim.behaviours.gold import mine_gold
from wayfield_sim.behaviours.hauling import haul, is_worker
from wayfield_sim.behaviours.lumber import cut_lumber
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.tasks import enter_phase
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
def harvest(world: World, unit: Entity) -> None:
    source = world.entities[unit.target]
    resource = traits_of(world, source).resource
    if unit.phase == Phase.NONE and _must_unload(world, unit, resource):
        enter_phase(world, unit, Phase.RETURNING)
    if unit.phase == Phase.RETURNING:
        if haul(world, unit):
            enter_phase(world, unit, Phase.TO_MINE if resource == Resource.GOLD else Phase.TO_TREE)
    elif resource == Resource.GOLD:
        mine_gold(world, unit, source)
    else:
        cut_lumber(world, unit, source)


@kernel
def _check_harvest(world: World, unit: Entity, command: Command) -> Reason:
    if not is_worker(world, unit):
        return Reason.NOT_CAPABLE
    traits = traits_of(world, unit)
    resource = traits_of(world, world.entities[command.target]).resource
    gold = resource == Resource.GOLD and traits.gold_load > 0
    lumber = resource == Resource.LUMBER and traits.lumber_load > 0
    return Reason.NONE if gold or lumber else Reason.WRONG_TARGET


ORDERS = (OrderRules(Harvest, check_unit=_check_harvest, unit_turn=harvest),)
