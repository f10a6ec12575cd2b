"""The harvest order: fetch, haul, and round again."""

from wayfield_protocol.codes import Phase, Reason, Wait
from wayfield_protocol.orders import Harvest
from wayfield_sim.behaviours.felling import work_tree
from wayfield_sim.behaviours.hauling import haul
from wayfield_sim.behaviours.mining import work_mine
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.tasks import enter_phase, finish
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Command
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of


@kernel
def _must_unload(world: World, unit: Entity, source: Traits) -> bool:
    """Only a tree can add to a part load, of its own resource. Nothing is ever thrown away."""
    tops_up = source.is_tree and unit.carrying == source.resource
    return unit.amount > 0 and not (tops_up and unit.amount < world.loads[unit.kind, unit.carrying])


@kernel
def _deliver(world: World, unit: Entity, source: Traits) -> None:
    """An order queued behind the harvest starts after this trip, or once there is no depot."""
    ends_a_trip = unit.carrying == source.resource
    delivered = haul(world, unit)
    has_no_depot = unit.wait == Wait.DEPOT and not unit.subtarget
    if unit.queued and ((delivered and ends_a_trip) or has_no_depot):
        finish(world, unit, Reason.NONE)
    elif delivered:
        enter_phase(world, unit, Phase.TO_MINE if source.is_mine else Phase.TO_TREE)


@kernel
def harvest(world: World, unit: Entity) -> None:
    target = world.entities[unit.target]
    source = traits_of(world, target)
    if unit.phase == Phase.NONE and _must_unload(world, unit, source):
        enter_phase(world, unit, Phase.RETURNING)
    if unit.phase == Phase.RETURNING:
        _deliver(world, unit, source)
    elif source.is_mine:
        work_mine(world, unit, target)
    else:
        work_tree(world, unit, target)


@kernel
def can_harvest(world: World, unit: Entity, source: Entity) -> bool:
    return world.loads[unit.kind, traits_of(world, source).resource] > 0


@kernel
def _check_harvest(world: World, unit: Entity, command: Command) -> Reason:
    if not traits_of(world, unit).worker:
        return Reason.NOT_CAPABLE
    suits = can_harvest(world, unit, world.entities[command.target])
    return Reason.NONE if suits else Reason.WRONG_TARGET


ORDERS = (OrderRules(Harvest, check_unit=_check_harvest, unit_turn=harvest),)
