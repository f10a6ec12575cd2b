"""A mover's neighbours: the friends that it may touch in this tick, and the solid units."""

from wayfield_sim.compiler.bits import prefetch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.movement.collision import look_around, overlaps
from wayfield_sim.movement.flow.agents import enlist, in_one_stream
from wayfield_sim.movement.flow.solids import look_for_solids
from wayfield_sim.movement.obstacles import is_solid_to
from wayfield_sim.world.crowd.flow import (
    PAIRS_EACH_MAX,
    SOLIDS_MAX,
    WHOLE,
    WHOLE_SHIFT,
    Agent,
    Crowd,
    FlowTuning,
)
from wayfield_sim.world.idsets import includes
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import Neighbour, has_only_soft_friends
from wayfield_sim.world.store import World, fetch_rows


@kernel
def _contact(tuning: FlowTuning, one: Agent, other: Agent) -> int:
    """The distance that two friends keep, which the squeeze of either shrinks."""
    clearance, ticks = one.radius + other.radius, max(one.squeeze, other.squeeze)
    if one.heedless or other.heedless:
        return 0
    if (one.barred or other.barred) and not (one.steps or other.steps):
        return clearance * tuning.deep >> WHOLE_SHIFT
    if not ticks or in_one_stream(tuning, one, other):
        return clearance
    return clearance - clearance * ticks // tuning.squeeze_ticks


@kernel
def _solid_contact(tuning: FlowTuning, one: Agent, other: Agent, seen: Neighbour) -> int:
    """Only an overlap that was left over is undone. Holds make room for a friend wedged in one."""
    holding = one.holds and other.holds and one.team == other.team
    if holding and max(one.waited, other.waited) >= tuning.wedged_ticks:
        return seen.clearance * tuning.room_for_holds >> WHOLE_SHIFT
    return seen.clearance * (overlaps(seen) and not (one.heedless or other.heedless))


@kernel
def _share(tuning: FlowTuning, one: Agent, other: Agent) -> int:
    """In a stream the one behind gives way, so no pressure builds up to make an arch at a gap."""
    if one.firmness != other.firmness:
        return WHOLE * (one.firmness < other.firmness)
    if in_one_stream(tuning, one, other):
        way_x, way_y = one.way_x + other.way_x, one.way_y + other.way_y
        return WHOLE * ((other.x - one.x) * way_x + (other.y - one.y) * way_y > 0)
    if one.radius == other.radius:
        return WHOLE // 2
    return WHOLE * other.radius * other.radius // squared(one.radius, other.radius)


@kernel
def _may_touch(tuning: FlowTuning, one: Agent, other: Agent, seen: Neighbour) -> bool:
    """Whether they are close now, or will be after their own steps."""
    close = seen.clearance + (one.reach * tuning.pair_margin >> WHOLE_SHIFT)
    then = squared(seen.dx + other.own_x - one.own_x, seen.dy + other.own_y - one.own_y)
    return min(squared(seen.dx, seen.dy), then) < close * close


@kernel
def _is_in_place(agent: Agent) -> bool:
    return not (agent.steps or agent.displaced)


@kernel
def _add_pair(crowd: Crowd, unit: int, seen: Neighbour, contact: int) -> None:
    one, other, pair = crowd.agents[unit], crowd.agents[seen.id], crowd.pairs[crowd.totals.pairs]
    crowd.totals.pairs += contact > 0
    pair.one, pair.other, pair.contact = unit, seen.id, contact
    pair.share = _share(crowd.tuning, one, other)
    apart, deep = squared(seen.dx, seen.dy), seen.clearance * crowd.tuning.deep >> WHOLE_SHIFT
    if apart < deep * deep:
        one.inside = other.inside = True
        one.overlaps |= one.displaced and not other.steps
        other.overlaps |= other.displaced and not one.steps
    if _is_in_place(one) and _is_in_place(other) and apart < contact * contact:
        one.overlaps = other.overlaps = True


@kernel
def _add_solid(crowd: Crowd, unit: int, other: int) -> None:
    agent = crowd.agents[unit]
    crowd.solids[unit, min(agent.solids, SOLIDS_MAX - 1)] = other
    agent.solids = min(agent.solids, SOLIDS_MAX) + 1


@kernel
def find_pairs(world: World, unit: Entity, agent: Agent) -> None:
    """List the unit's pairs. Of two movers, one with a step of its own does, or the lower id."""
    crowd, near, reach = world.crowd, world.space.near, agent.reach + 1
    far, steps = reach + crowd.totals.reach, agent.distance > 0
    if steps or not has_only_soft_friends(world.space, unit.id, agent.x, agent.y, far):
        reach = far
    found = look_around(world, unit, reach)
    last, agent.solids = crowd.totals.pairs + PAIRS_EACH_MAX, 0
    for place in range(found):
        prefetch(crowd.agents[near[place].id])
        fetch_rows(world, unit.id if includes(crowd.listed, near[place].id) else near[place].id)
    for place in range(found):
        seen, other = near[place], crowd.agents[near[place].id]
        if not includes(crowd.listed, seen.id):
            enlist(world, world.entities[seen.id])
            other.reach = min(other.reach, crowd.totals.reach)
        alike = steps == (other.distance > 0)
        ours = (seen.id > unit.id if alike else steps) | (not other.moves)
        ours &= crowd.totals.pairs < last
        solid = (other.team != agent.team) | other.holds | agent.holds
        if solid or (other.works and is_solid_to(world, unit, seen.id)):
            _add_solid(crowd, unit.id, seen.id)
            if ours:
                _add_pair(crowd, unit.id, seen, _solid_contact(crowd.tuning, agent, other, seen))
        elif ours & _may_touch(crowd.tuning, agent, other, seen):
            _add_pair(crowd, unit.id, seen, _contact(crowd.tuning, agent, other))


@kernel
def recall_solids(world: World, unit: Entity, agent: Agent) -> None:
    """`look_for_solids`, from the list that the agent made, if it made one and that is whole."""
    if agent.solids > SOLIDS_MAX:
        look_for_solids(world, unit, agent.reach + 1)
        return
    space = world.space
    space.extents.found = agent.solids
    for place in range(agent.solids):
        seen = space.near[place]
        seen.id = world.crowd.solids[unit.id, place]
        disc = space.discs[seen.id]
        seen.dx, seen.dy = disc.x - agent.x, disc.y - agent.y
        seen.clearance = agent.radius + disc.radius
