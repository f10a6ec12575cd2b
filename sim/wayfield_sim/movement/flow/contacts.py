"""Moving overlapping pairs apart. Nobody outruns its speed, pushed or not."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, degrees, length, squared, step_along
from wayfield_sim.terrain.fit import out_of_walls
from wayfield_sim.world.crowd.flow import WHOLE, WHOLE_SHIFT, Agent, Crowd, Firmness, Pair
from wayfield_sim.world.idsets import following
from wayfield_sim.world.store import World

_GOLDEN_ANGLE = degrees(137.5)  # spreads units that stand on one point evenly round it


@kernel
def _part(crowd: Crowd, pair: Pair) -> None:
    one, other = crowd.agents[pair.one], crowd.agents[pair.other]
    east = other.x + other.dx - one.x - one.dx
    north = other.y + other.dy - one.y - one.dy
    if squared(east, north) >= pair.contact * pair.contact:
        return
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
def keep_out_of_walls(world: World, agent: Agent) -> None:
    if agent.near_wall:
        x, y = out_of_walls(world.terrain, agent.body, agent.x + agent.dx, agent.y + agent.dy)
        if squared(x - agent.x, y - agent.y) <= agent.reach * agent.reach:
            agent.dx, agent.dy = x - agent.x, y - agent.y


@kernel
def _give_way(world: World, unit: int) -> None:
    """Add a round's pushes to the unit's move, cut that to its reach, and keep it out of walls."""
    agent = world.crowd.agents[unit]
    dx, dy = agent.dx + agent.push_x, agent.dy + agent.push_y
    agent.push_x = agent.push_y = 0
    if agent.firmness == Firmness.PINNED:
        return
    if squared(dx, dy) > agent.reach * agent.reach:
        dx, dy = step_along(dx, dy, length(dx, dy) + 1, agent.reach)
    agent.dx, agent.dy, agent.pushed = dx, dy, True
    if world.crowd.tuning.walls:
        keep_out_of_walls(world, agent)


@kernel
def separate(world: World) -> None:
    crowd, rows = world.crowd, world.clock.rows
    for _ in range(crowd.tuning.rounds if crowd.totals.pairs else 0):
        for place in range(crowd.totals.pairs):
            _part(crowd, crowd.pairs[place])
        unit = following(crowd.listed, 0, rows)
        while unit:
            if crowd.agents[unit].push_x or crowd.agents[unit].push_y:
                _give_way(world, unit)
            unit = following(crowd.listed, unit, rows)
