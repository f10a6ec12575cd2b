"""Bringing everything that is derived up to date with the entities that were edited."""

from wayfield_protocol.codes import OrderType
from wayfield_sim.compiler.bits import fold_words, wrapping_add, wrapping_subtract
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import share
from wayfield_sim.world.fog import refresh_memories
from wayfield_sim.world.idsets import exclude, following, include
from wayfield_sim.world.records import NEUTRAL, Entity
from wayfield_sim.world.store import World, traits_of
from wayfield_sim.world.vision import look_from


@kernel
def _digest(world: World, entity: Entity) -> None:
    shares, digests = world.shares[entity.id], world.digests
    new = share(fold_words(entity), entity.id)
    digests.entities = wrapping_add(wrapping_subtract(digests.entities, shares.entity), new)
    shares.entity = new
    if not traits_of(world, entity).mobile:
        new = share(fold_words(world.fixtures[entity.id]), entity.id)
        digests.fixtures = wrapping_add(wrapping_subtract(digests.fixtures, shares.fixture), new)
        shares.fixture = new


@kernel
def _schedule(world: World, entity: Entity) -> None:
    """An entity with nothing to do sleeps, and costs a tick nothing."""
    making_room = (
        entity.yield_tick | entity.untangle_tick | entity.retreat_tick | entity.backing_tick
    )
    if entity.alive and (entity.order != OrderType.NONE or making_room):
        include(world.awake, entity.id)
        exclude(world.sentries, entity.id)
        return
    exclude(world.awake, entity.id)
    if entity.alive and entity.owner != NEUTRAL and traits_of(world, entity).acquire:
        include(world.sentries, entity.id)
    else:
        exclude(world.sentries, entity.id)


@kernel
def commit(world: World) -> None:
    rows = world.clock.rows
    index = following(world.edited, 0, rows)
    while index:
        entity = world.entities[index]
        _digest(world, entity)
        _schedule(world, entity)
        if world.settings.fog:
            traits = traits_of(world, entity)
            sight = traits.sight if entity.alive and entity.owner != NEUTRAL else 0
            look_from(world.vision, index, entity.team, entity.x, entity.y, sight)
            if not traits.mobile:
                include(world.misremembered, index)
        index = following(world.edited, index, rows)
    for word in range((rows >> 6) + 1):
        world.unshown[word] |= world.edited[word]
        world.edited[word] = 0
    refresh_memories(world)
