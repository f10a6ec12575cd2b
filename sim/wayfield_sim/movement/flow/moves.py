"""Taking the tick's moves, in id order, so that each is legal against those before it."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    UNIT_SHIFT,
    along,
    angle_of,
    clamp,
    cosine,
    length,
    sine,
    squared,
    step_along,
)
from wayfield_sim.movement.collision import is_free
from wayfield_sim.movement.flow.agents import alignment
from wayfield_sim.movement.flow.contacts import add_to_move, separate
from wayfield_sim.movement.flow.fetching import fetch_for_moves, fetch_for_wishes
from wayfield_sim.movement.flow.ordering import list_movers
from wayfield_sim.movement.flow.pairs import recall_solids
from wayfield_sim.movement.flow.resting import note_overlap, note_rest
from wayfield_sim.movement.flow.solids import along_walls, sidestep
from wayfield_sim.movement.flow.wishes import wish
from wayfield_sim.movement.stepping import may_veer
from wayfield_sim.world.crowd.flow import WHOLE, WHOLE_SHIFT, Agent
from wayfield_sim.world.idsets import following
from wayfield_sim.world.lifecycle import move_to
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import (
    World,
    edit,
    flow_of,
    traits_of,
    walk_of,
)


@kernel
def _smooth(world: World, unit: Entity, agent: Agent) -> None:
    """A pushed walker keeps some of its last move, and a push too slight to see moves nobody."""
    flow, tuning = flow_of(world, unit), world.crowd.tuning
    if agent.steps and unit.moved_tick == world.clock.tick - 1:
        east = (flow.last_dx - agent.dx) * tuning.inertia >> WHOLE_SHIFT
        north = (flow.last_dy - agent.dy) * tuning.inertia >> WHOLE_SHIFT
        add_to_move(agent, east, north)
    if agent.near_wall:
        agent.dx, agent.dy = along_walls(world, unit, agent, agent.dx, agent.dy)
    if squared(agent.dx, agent.dy) < tuning.slop * tuning.slop // 4:
        agent.dx = agent.dy = 0


@kernel
def _legal_move(world: World, unit: Entity, agent: Agent) -> tuple[int, int]:
    """The move if it is free; else as much of it as lies along the walker's way; else a slide."""
    dx, dy = agent.dx + 0, agent.dy + 0
    if not (dx or dy) or not (agent.solids or (agent.near_wall and agent.pushed)):
        return dx, dy
    recall_solids(world, unit, agent)
    if is_free(world, unit, dx, dy):
        return dx, dy
    onward = (dx * agent.way_x + dy * agent.way_y) >> WHOLE_SHIFT
    if onward > world.crowd.tuning.slop:
        east, north = step_along(agent.own_x, agent.own_y, agent.stride, onward)
        if is_free(world, unit, east, north):
            return east, north
    return sidestep(world, unit, dx, dy, True)


@kernel
def _move(world: World, unit: Entity, agent: Agent) -> tuple[int, int]:
    """Returns the move that was made. One that may not swerve yet keeps to its course."""
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    if agent.pushed:
        _smooth(world, unit, agent)
    dx, dy = _legal_move(world, unit, agent)
    if not (dx or dy):
        return 0, 0
    straight = dx == agent.own_x and dy == agent.own_y
    angle = walk.heading + 0 if straight else angle_of(dx, dy)
    if may_veer(world, unit, angle):
        walk.course = angle
    else:
        onward = (dx * cosine(walk.course) + dy * sine(walk.course)) >> UNIT_SHIFT
        dx, dy = along(walk.course, onward)
        recall_solids(world, unit, agent)
        if onward < world.crowd.tuning.slop or not is_free(world, unit, dx, dy):
            return 0, 0
    flow.last_dx, flow.last_dy = dx, dy
    move_to(world, unit, unit.x + dx, unit.y + dy)
    return dx, dy


@kernel
def _note_progress(world: World, unit: Entity, gain: int, step: int) -> None:
    """Progress is ground that the unit has not won before, so going to and fro makes none."""
    walk, flow, tuning = walk_of(world, unit), flow_of(world, unit), world.crowd.tuning
    if (gain - flow.lag) * WHOLE >= step * tuning.gain_min:
        walk.stuck, flow.squeeze = 0, max(flow.squeeze - 1, 0)
    else:
        walk.stuck, flow.squeeze = walk.stuck + 1, min(flow.squeeze + 1, tuning.squeeze_ticks)
    flow.lag = clamp(flow.lag - gain, 0, tuning.lag_steps_max * traits_of(world, unit).step)


@kernel
def _note_wait(world: World, unit: Entity, agent: Agent, moved: bool) -> None:
    """In a queue, a walker has waited only as long as the one ahead of it, up to a point."""
    flow, ahead = flow_of(world, unit), world.crowd.agents[agent.blocker]
    ticks = world.clock.tick - walk_of(world, unit).anchor_tick
    if ahead.team == agent.team and ahead.steps and alignment(agent, ahead) > 0:
        flow.waited = min(flow.waited, max(ahead.waited, ticks - world.crowd.tuning.queue_ticks))
    flow.waited = flow.waited + 1 if ticks else 0
    unit.blocker = agent.blocker * (walk_of(world, unit).stuck > 0)
    flow.blocker = unit.blocker if ahead.steps else agent.blocker
    if not (moved or unit.wait):
        unit.wait = Wait.UNIT if unit.blocker else Wait.TURNING


@kernel
def _note_step(world: World, unit: Entity, agent: Agent, dx: int, dy: int) -> None:
    walk = walk_of(world, unit)
    if dx == agent.own_x and dy == agent.own_y:
        walk.clear_steps += 1
        _note_progress(world, unit, agent.stride, agent.stride)
        return
    walk.clear_steps = 0
    if not agent.turning:
        gain = agent.distance - length(walk.aim_x - unit.x, walk.aim_y - unit.y)
        _note_progress(world, unit, gain, agent.stride)


@kernel
def end_tick(world: World) -> None:
    crowd, rows = world.crowd, world.clock.rows
    movers = list_movers(crowd, rows)
    if not movers:
        return
    for place in range(movers):
        fetch_for_wishes(world, place, movers)
        wish(world, world.entities[crowd.order[place]])
    separate(crowd)
    index = following(crowd.listed, 0, rows)
    while index:
        agent, unit = crowd.agents[index], world.entities[index]
        fetch_for_moves(world, index)
        if agent.moves or agent.pushed or agent.overlaps:
            dx, dy = _move(world, edit(world, index), agent)
            if agent.distance:
                _note_step(world, unit, agent, dx, dy)
            note_overlap(world, unit, agent)
            if agent.steps:
                _note_wait(world, unit, agent, dx != 0 or dy != 0)
            else:
                note_rest(world, unit, agent)
        index = following(crowd.listed, index, rows)
    for word in range((rows >> 6) + 1):
        crowd.movers[word] = crowd.listed[word] = 0
    crowd.totals.pairs = crowd.totals.reach = 0
