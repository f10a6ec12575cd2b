"""The order in which movers look at their neighbours. No result depends on it."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.crowd.flow import BINS_ACROSS, Agent, Crowd
from wayfield_sim.world.idsets import following
from wayfield_sim.world.space import BLOCK_SHIFT

_SORTED_MIN = 2048  # fewer movers all fit in the processor's cache


@kernel
def _bin_of(agent: Agent) -> int:
    row, column = agent.y >> BLOCK_SHIFT, agent.x >> BLOCK_SHIFT
    return row % BINS_ACROSS * BINS_ACROSS + column % BINS_ACROSS


@kernel
def _sort_by_place(crowd: Crowd, count: int, rows: int) -> None:
    """A counting sort, so that a mover's neighbours are still in the cache from the last one's."""
    starts, total = crowd.bins, 0
    for each in range(len(starts)):
        starts[each] = 0
    for place in range(count):
        starts[_bin_of(crowd.agents[crowd.order[place]])] += 1
    for each in range(len(starts)):
        starts[each], total = total, total + starts[each]
    mover = following(crowd.movers, 0, rows)
    while mover:
        each = _bin_of(crowd.agents[mover])
        crowd.order[starts[each]] = mover
        starts[each] += 1
        mover = following(crowd.movers, mover, rows)


@kernel
def row_ahead(crowd: Crowd, place: int, count: int) -> int:
    """How much later in the order come those that the next few movers will have as neighbours."""
    if count < _SORTED_MIN:
        return 0
    each, last = _bin_of(crowd.agents[crowd.order[place]]), len(crowd.bins) - 1
    return crowd.bins[min(each + BINS_ACROSS + 2, last)] - crowd.bins[each]


@kernel
def list_movers(crowd: Crowd, rows: int) -> int:
    """Fill `crowd.order`, and return how many there are."""
    count, mover = 0, following(crowd.movers, 0, rows)
    while mover:
        crowd.order[count] = mover
        count, mover = count + 1, following(crowd.movers, mover, rows)
    if count >= _SORTED_MIN:
        _sort_by_place(crowd, count, rows)
    return count
