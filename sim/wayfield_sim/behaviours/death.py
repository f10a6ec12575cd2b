"""Taking an entity out of the world, with whatever it held accounted for."""

from wayfield_protocol.codes import EventType, Reason
from wayfield_sim.behaviours.displacement import clear_ground
from wayfield_sim.behaviours.tasks import drop_orders
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.lifecycle import leave
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import EventRecord, World, edit, report, traits_of


@kernel
def destroy(world: World, entity: Entity, reason: Reason) -> EventRecord:
    """Returns the `died` event, for any further detail."""
    traits = traits_of(world, entity)
    drop_orders(world, edit(world, entity.id))
    if traits.mobile and entity.amount:
        event = report(world, EventType.CARGO_LOST, entity, world.resources[entity.carrying].name)
        event.amount = entity.amount
    died = report(world, EventType.DIED, entity, reason)
    died.amount = 0 if traits.mobile else entity.amount
    leave(world, entity)
    if not traits.mobile:
        clear_ground(world, entity)
    return died
