"""Moving overlapping pairs apart. Nobody outruns its speed, pushed or not."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.bits import prefetch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, degrees, length, squared, step_along
from wayfield_sim.world.crowd.flow import WHOLE, WHOLE_SHIFT, Agent, Crowd, Firmness, Pair

_BATCH_PAIRS, _PAIRS_AHEAD = 256, 8
_GOLDEN_ANGLE = degrees(137.5)  # spreads units that stand on one point evenly round it


@kernel
def _offset(crowd: Crowd, pair: Pair) -> tuple[int, int]:
    """From where the one would be after its move so far, to the other."""
    one, other = crowd.agents[pair.one], crowd.agents[pair.other]
    return other.x + other.dx - one.x - one.dx, other.y + other.dy - one.y - one.dy


@kernel
def _part(crowd: Crowd, pair: Pair) -> None:
    one, other = crowd.agents[pair.one], crowd.agents[pair.other]
    east, north = _offset(crowd, pair)
    distance = length(east, north)
    depth = (pair.contact - distance) * crowd.tuning.stiffness + crowd.tuning.slop * WHOLE
    if not distance:
        (east, north), distance = along((pair.one + pair.other) * _GOLDEN_ANGLE, FINE), FINE
    scale = depth // distance
    push_x, push_y = east * scale >> WHOLE_SHIFT, north * scale >> WHOLE_SHIFT
    back_x, back_y = push_x * pair.share >> WHOLE_SHIFT, push_y * pair.share >> WHOLE_SHIFT
    one.push_x, one.push_y = one.push_x - back_x, one.push_y - back_y
    other.push_x, other.push_y = other.push_x + push_x - back_x, other.push_y + push_y - back_y
    one.pressed |= other.steps
    other.pressed |= one.steps


@kernel
def add_to_move(agent: Agent, east: int, north: int) -> None:
    """The sum is cut to the unit's reach."""
    dx, dy = agent.dx + east, agent.dy + north
    if squared(dx, dy) > agent.reach * agent.reach:
        dx, dy = step_along(dx, dy, length(dx, dy) + 1, agent.reach)
    agent.dx, agent.dy = dx, dy


@kernel
def _give_way(agent: Agent) -> None:
    """Add a round's pushes to the unit's move."""
    if (agent.push_x or agent.push_y) and agent.firmness != Firmness.PINNED:
        add_to_move(agent, agent.push_x, agent.push_y)
        agent.pushed = True
    agent.push_x = agent.push_y = 0


@kernel
def _fetch_pair(crowd: Crowd, place: int) -> None:
    prefetch(crowd.agents[crowd.pairs[place].one])
    prefetch(crowd.agents[crowd.pairs[place].other])


@kernel
def _part_batch(crowd: Crowd, first: int, count: int) -> int:
    """Part those of a batch of pairs that touch, while their agents are still in the cache.

    They are listed in `touching` from `count` on, and the new count is returned.
    """
    pairs, touching, start = crowd.pairs, crowd.touching, count
    for place in range(first, min(first + _BATCH_PAIRS, crowd.totals.pairs)):
        _fetch_pair(crowd, min(place + 2 * _PAIRS_AHEAD, crowd.totals.pairs - 1))
        east, north = _offset(crowd, pairs[place])
        touching[count] = place  # with no branch to mispredict
        count += squared(east, north) < pairs[place].contact * pairs[place].contact
    for place in range(start, count):
        _part(crowd, pairs[touching[place]])
    return count


@kernel
def separate(crowd: Crowd) -> None:
    pairs, touching = crowd.pairs, crowd.touching
    for _ in range(crowd.tuning.rounds):
        count = 0
        for first in range(0, crowd.totals.pairs, _BATCH_PAIRS):
            count = _part_batch(crowd, first, count)
        for place in range(count):
            _fetch_pair(crowd, touching[min(place + _PAIRS_AHEAD, count - 1)])
            _give_way(crowd.agents[pairs[touching[place]].one])
            _give_way(crowd.agents[pairs[touching[place]].other])
