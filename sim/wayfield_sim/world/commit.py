"""Bringing everything that is derived up to date with the entities that were edited."""

from wayfield_protocol.codes import OrderType
from wayfield_sim.compiler.bits import fold_words, wrapping_add, wrapping_subtract
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.digest import share
from wayfield_sim.world.crowd.flow import Rest
from wayfield_sim.world.crowd.solid import is_making_room
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.fog import refresh_memories
from wayfield_sim.world.idsets import exclude, following, include, includes
from wayfield_sim.world.records import NEUTRAL, Entity
from wayfield_sim.world.reveals import end_reveals
from wayfield_sim.world.space import list_first
from wayfield_sim.world.stats import needs_upkeep
from wayfield_sim.world.store import World, fetch_ahead, traits_of
from wayfield_sim.world.vision import look_from


@kernel
def _renewed(digest: int, old: int, words: int, entity: int) -> tuple[int, int]:
    """A digest with one row's old share replaced, and the new share."""
    new = share(words, entity)
    return wrapping_add(wrapping_subtract(digest, old), new), new


@kernel
def _digest(world: World, entity: Entity) -> None:
    row, digests = entity.id, world.digests
    shares = world.row_digests[row]
    words = fold_words(entity)
    digests.entities, shares.entity = _renewed(digests.entities, shares.entity, words, row)
    if not traits_of(world, entity).mobile:
        words = fold_words(world.fixtures[row])
        digests.fixtures, shares.fixture = _renewed(digests.fixtures, shares.fixture, words, row)
        return
    words = fold_words(world.walks[row])
    digests.walks, shares.walk = _renewed(digests.walks, shares.walk, words, row)
    if world.settings.policy == Policy.FLOW:
        words = fold_words(world.flows[row])
        digests.flows, shares.crowd = _renewed(digests.flows, shares.crowd, words, row)
    else:
        words = fold_words(world.solids[row])
        digests.solids, shares.crowd = _renewed(digests.solids, shares.crowd, words, row)


@kernel
def is_awake(world: World, entity: Entity) -> bool:
    """An entity with nothing to do sleeps, and costs a tick nothing."""
    if not entity.alive or entity.order != OrderType.NONE:
        return entity.alive
    if world.settings.policy == Policy.FLOW:
        return world.flows[entity.id].rest != Rest.SETTLED
    return is_making_room(world.solids[entity.id])


@kernel
def _schedule(world: World, entity: Entity) -> None:
    if is_awake(world, entity):
        include(world.awake, entity.id)
    else:
        exclude(world.awake, entity.id)
    idle = entity.alive and entity.order == OrderType.NONE
    if idle and entity.owner != NEUTRAL and traits_of(world, entity).acquire:
        include(world.idle_fighters, entity.id)
    else:
        exclude(world.idle_fighters, entity.id)


@kernel
def _sort_buckets(world: World) -> None:
    """Two passes over the units, however they are piled."""
    world.space.extents.unsorted = False
    for solid in (False, True):
        index = following(world.living, 0, world.clock.rows)
        while index:
            mobile = traits_of(world, world.entities[index]).mobile
            if mobile and (world.space.discs[index].domains != 0) == solid:
                list_first(world.space, index)
            index = following(world.living, index, world.clock.rows)


@kernel
def _commit_vitals(world: World, entity: Entity) -> None:
    row, digests, shares = entity.id, world.digests, world.row_digests[entity.id]
    words = fold_words(world.vitals[row])
    digests.vitals, shares.vitals = _renewed(digests.vitals, shares.vitals, words, row)
    if needs_upkeep(world, entity):
        include(world.upkept, row)
    else:
        exclude(world.upkept, row)


@kernel
def digest_awake(world: World) -> None:
    index = following(world.awake, 0, world.clock.rows)
    while index:
        _digest(world, world.entities[index])
        index = following(world.awake, index, world.clock.rows)


@kernel
def commit(world: World, skips_awake: bool) -> None:
    """The awake are edited again in the next tick, so a run of ticks may leave their digests
    until its end, and then call `digest_awake`.
    """
    if world.space.extents.unsorted:
        _sort_buckets(world)
    rows = world.clock.rows
    index = following(world.edited, 0, rows)
    while index:
        entity = world.entities[index]
        fetch_ahead(world, index)
        _schedule(world, entity)
        if not (skips_awake and includes(world.awake, index)):
            _digest(world, entity)
        if world.combat.sizes.has_vitals:
            _commit_vitals(world, entity)
        if world.settings.fog:
            traits = traits_of(world, entity)
            sight = traits.sight if entity.alive and entity.owner != NEUTRAL else 0
            look_from(world.vision, index, entity.team, entity.x, entity.y, sight)
            if not traits.mobile:
                include(world.stale_memories, index)
        index = following(world.edited, index, rows)
    for word in range((rows >> 6) + 1):
        world.stale_rows[word] |= world.edited[word]
        world.edited[word] = 0
    if world.settings.fog:
        end_reveals(world)
    refresh_memories(world)
