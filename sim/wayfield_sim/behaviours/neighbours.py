"""Who is in each block of the map, listed at most once a tick and at a bounded length.

Of a block that holds too many, the dice pick a sample, and another in the next tick. The order
within a list depends on history, so no result may depend on it.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import clamp, squared
from wayfield_sim.rng import roll
from wayfield_sim.world.fights import Listing
from wayfield_sim.world.records import CAPACITY, Entity
from wayfield_sim.world.space import BLOCK_SHIFT, BUCKET_SHIFT
from wayfield_sim.world.store import World, traits_of

SAMPLE = 32  # of one team in one block

_BUCKETS_PER_BLOCK = 1 << (BLOCK_SHIFT - BUCKET_SHIFT)


@kernel
def own_roll(world: World, entity: int, counter: int, sides: int) -> int:
    """A roll from the entity's own stream, for whatever its id would otherwise decide."""
    return roll(world.settings.seed, CAPACITY + entity, counter, sides)


@kernel
def _add(world: World, entity: int, row: int, column: int) -> None:
    fights = world.fights
    count = world.space.heads[world.space.discs[entity].team, row, column]
    if count <= SAMPLE or own_roll(world, entity, world.clock.tick, count) < SAMPLE:
        fights.listed[fights.totals.listed] = entity
        fights.totals.listed = min(fights.totals.listed + 1, len(fights.listed) - 1)


@kernel
def _list_block(world: World, row: int, column: int) -> None:
    space = world.space
    south, west = row * _BUCKETS_PER_BLOCK, column * _BUCKETS_PER_BLOCK
    for y in range(south, min(south + _BUCKETS_PER_BLOCK, space.units.shape[0])):
        for x in range(west, min(west + _BUCKETS_PER_BLOCK, space.units.shape[1])):
            entity = space.units[y, x] + 0
            while entity:
                _add(world, entity, row, column)
                entity = space.discs[entity].next + 0
    entity = space.fixtures[row, column] + 0
    while entity:
        owned = space.discs[entity].team != world.settings.teams
        if owned or not traits_of(world, world.entities[entity]).resource:
            _add(world, entity, row, column)
        entity = space.discs[entity].next + 0


@kernel
def listing_of(world: World, row: int, column: int) -> Listing:
    """The block's units and buildings, as they were when it was first asked for in this tick."""
    totals, listing = world.fights.totals, world.fights.listings[row, column]
    if listing.tick != world.clock.tick:
        if totals.listed_tick != world.clock.tick:
            totals.listed_tick, totals.listed = world.clock.tick, 0
        listing.tick, listing.first = world.clock.tick, totals.listed
        _list_block(world, row, column)
        listing.end = totals.listed
    return listing


@kernel
def is_block_within(unit: Entity, row: int, column: int, reach: int) -> bool:
    x = clamp(unit.x, column << BLOCK_SHIFT, (column + 1) << BLOCK_SHIFT)
    y = clamp(unit.y, row << BLOCK_SHIFT, (row + 1) << BLOCK_SHIFT)
    return squared(x - unit.x, y - unit.y) <= reach * reach
