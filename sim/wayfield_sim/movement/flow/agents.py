"""Listing the units that take part in a tick's contacts."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, length, squared, step_along
from wayfield_sim.world.crowd.flow import (
    SOLIDS_MAX,
    WAITED_MAX,
    WHOLE,
    WHOLE_SHIFT,
    Agent,
    Firmness,
    FlowTuning,
    Rest,
)
from wayfield_sim.world.crowd.walk import Activity, WalkState
from wayfield_sim.world.idsets import exclude, include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, flow_of, traits_of, walk_of

_HALVINGS_MAX = 15  # leave nothing of any step


@kernel
def _firmness(world: World, unit: Entity) -> Firmness:
    walk, flow, tuning = walk_of(world, unit), flow_of(world, unit), world.crowd.tuning
    if unit.lodged or unit.moved_tick == world.clock.tick:
        return Firmness.PINNED
    if walk.state != WalkState.STANDING:
        return Firmness.BUSY if walk.state == WalkState.BARRED else Firmness.FREE
    if walk.activity == Activity.HOLDING:
        return Firmness.HOLDING
    leash = tuning.leash_radii * traits_of(world, unit).radius
    far = squared(unit.x - flow.place_x, unit.y - flow.place_y) > leash * leash
    if walk.activity == Activity.BUSY or (far and flow.rest == Rest.DISPLACED):
        return Firmness.BUSY
    return Firmness.FREE


@kernel
def enlist(world: World, unit: Entity) -> Agent:
    """The unit's agent, with no step of its own yet."""
    agent, walk, flow = world.crowd.agents[unit.id], walk_of(world, unit), flow_of(world, unit)
    traits = traits_of(world, unit)
    include(world.crowd.listed, unit.id)
    agent.x, agent.y, agent.radius, agent.team = unit.x, unit.y, traits.radius, unit.team
    agent.dx = agent.dy = agent.push_x = agent.push_y = agent.own_x = agent.own_y = 0
    agent.reach, agent.firmness = traits.step, _firmness(world, unit)
    if flow.rest == Rest.BOXED_IN:
        agent.reach >>= min(flow.inside // world.crowd.tuning.calming_ticks, _HALVINGS_MAX)
    agent.way_x = agent.way_y = agent.speed = agent.distance = agent.squeeze = agent.blocker = 0
    agent.holds = walk.activity == Activity.HOLDING
    agent.waited = min(flow.inside if agent.holds else flow.waited, WAITED_MAX)
    agent.works = walk.activity == Activity.BUSY and walk.state == WalkState.STANDING
    agent.barred = walk.state == WalkState.BARRED
    agent.displaced = flow.rest == Rest.DISPLACED or flow.rest == Rest.LEAVING
    agent.solids, agent.near_wall, agent.moves = SOLIDS_MAX + 1, True, False  # until it has looked
    agent.steps = agent.turning = agent.pushed = agent.heedless = False
    agent.pressed = agent.overlaps = agent.inside = False
    return agent


@kernel
def join(world: World, unit: Entity, east: int, north: int, reach: int) -> Agent:
    """Have the unit look at its neighbours in this tick, and step up to `reach` along a vector."""
    agent, totals = enlist(world, unit), world.crowd.totals
    include(world.crowd.movers, unit.id)
    agent.moves, totals.reach = True, max(totals.reach, agent.reach)
    if east or north:
        agent.distance, agent.squeeze = length(east, north), flow_of(world, unit).squeeze
        agent.stride = min(agent.distance, reach)
        agent.own_x, agent.own_y = step_along(east, north, agent.distance, reach)
    return agent


@kernel
def join_as_walker(world: World, unit: Entity, east: int, north: int, reach: int) -> None:
    agent, flow = join(world, unit, east, north, reach), flow_of(world, unit)
    agent.way_x, agent.way_y = along(walk_of(world, unit).heading, WHOLE)
    agent.steps = True
    agent.heedless = flow.waited >= world.crowd.tuning.patience_ticks
    if unit.moved_tick == world.clock.tick - 1:
        agent.speed = (flow.last_dx * agent.way_x + flow.last_dy * agent.way_y) >> WHOLE_SHIFT


@kernel
def alignment(one: Agent, other: Agent) -> int:
    """The cosine between two walkers' headings; 0 unless both walk."""
    return (one.way_x * other.way_x + one.way_y * other.way_y) >> WHOLE_SHIFT


@kernel
def in_one_stream(tuning: FlowTuning, one: Agent, other: Agent) -> bool:
    return one.steps and other.steps and alignment(one, other) > tuning.same_way


@kernel
def withdraw(world: World, unit: Entity) -> None:
    """Take back the step that the unit has asked for in this tick, if any."""
    exclude(world.crowd.movers, unit.id)
    exclude(world.crowd.listed, unit.id)
