"""Prefetches for the passes over a large crowd, which waits mostly on memory.

They change nothing. Where an address is itself in a record, that record is fetched a stage earlier.
"""

from wayfield_sim.compiler.bits import prefetch, prefetch_item
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.flow.ordering import row_ahead
from wayfield_sim.terrain.fit import fetch_ground
from wayfield_sim.world.space import fetch_bucket
from wayfield_sim.world.store import FETCH_AHEAD, World, fetch_ahead, fetch_rows, traits_of

_SOON = FETCH_AHEAD // 2
_ROWS_MIN = 512  # fewer stay in the cache


@kernel
def _id_after(world: World, index: int, steps: int) -> int:
    return min(index + steps, world.clock.rows - 1)


@kernel
def fetch_for_turns(world: World, index: int) -> None:
    if world.clock.rows < _ROWS_MIN:
        return
    later, soon = _id_after(world, index, FETCH_AHEAD), _id_after(world, index, _SOON)
    prefetch(world.crowd.agents[later])
    prefetch(world.space.discs[later])
    fetch_rows(world, world.flows[soon].blocker)


@kernel
def fetch_for_wishes(world: World, place: int, count: int) -> None:
    if world.clock.rows < _ROWS_MIN:
        return
    crowd, last = world.crowd, count - 1
    later = crowd.order[min(place + FETCH_AHEAD, last)]
    prefetch(world.entities[later])
    prefetch(world.walks[later])
    prefetch(crowd.agents[later])
    met_soon = crowd.order[min(place + row_ahead(crowd, place, count), last)]
    prefetch(crowd.agents[met_soon])
    prefetch(world.space.discs[met_soon])
    soon = crowd.order[min(place + _SOON, last)]
    unit = world.entities[soon]
    fetch_ground(world.terrain, traits_of(world, unit).body, unit.x, unit.y)


@kernel
def fetch_for_moves(world: World, index: int) -> None:
    if world.clock.rows < _ROWS_MIN:
        return
    agents = world.crowd.agents
    later, soon = agents[fetch_ahead(world, index)], agents[_id_after(world, index, _SOON)]
    prefetch(agents[_id_after(world, index, 2 * FETCH_AHEAD)])
    prefetch_item(agents, later.blocker)
    fetch_bucket(world.space, later.x + later.dx, later.y + later.dy, False)
    fetch_bucket(world.space, soon.x + soon.dx, soon.y + soon.dy, True)
