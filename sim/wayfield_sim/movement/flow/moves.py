"""Taking the tick's moves, in id order, so that each is legal against those before it."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import angle_of, length, squared
from wayfield_sim.movement.collision import is_free
from wayfield_sim.movement.flow.agents import note_progress
from wayfield_sim.movement.flow.contacts import separate
from wayfield_sim.movement.flow.resting import note_rest
from wayfield_sim.movement.flow.solids import look_for_solids, sidestep
from wayfield_sim.movement.flow.wishes import wish
from wayfield_sim.movement.stepping import may_veer
from wayfield_sim.world.crowd.flow import WHOLE_SHIFT, Agent
from wayfield_sim.world.idsets import following, includes
from wayfield_sim.world.lifecycle import move_to
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, flow_of, walk_of


@kernel
def _smoothed(world: World, unit: Entity, agent: Agent) -> tuple[int, int]:
    """A pushed walker keeps some of its last move, and a push too slight to see moves nobody."""
    flow, tuning, dx, dy = flow_of(world, unit), world.crowd.tuning, agent.dx + 0, agent.dy + 0
    if agent.checked:
        return dx, dy
    if agent.steps and unit.moved_tick == world.clock.tick - 1:
        dx += (flow.last_dx - dx) * tuning.inertia >> WHOLE_SHIFT
        dy += (flow.last_dy - dy) * tuning.inertia >> WHOLE_SHIFT
    return (0, 0) if 4 * squared(dx, dy) < tuning.slop * tuning.slop else (dx, dy)


@kernel
def _legal_move(world: World, unit: Entity, agent: Agent) -> tuple[int, int]:
    dx, dy = _smoothed(world, unit, agent)
    if not (dx or dy) or not (agent.near_solid or (agent.near_wall and not agent.checked)):
        return dx, dy
    world.space.extents.found = 0
    if agent.near_solid:
        look_for_solids(world, unit, agent.reach + 1)
    return (dx, dy) if is_free(world, unit, dx, dy) else sidestep(world, unit, dx, dy, True)


@kernel
def _move(world: World, unit: Entity, agent: Agent) -> tuple[int, int]:
    """Returns the move that was made."""
    dx, dy = _legal_move(world, unit, agent)
    if not (dx or dy):
        return 0, 0
    walk, flow = walk_of(world, edit(world, unit.id)), flow_of(world, unit)
    angle = angle_of(dx, dy)
    if not may_veer(world, unit, angle):
        return 0, 0
    walk.course, flow.last_dx, flow.last_dy = angle, dx, dy
    move_to(world, unit, unit.x + dx, unit.y + dy)
    return dx, dy


@kernel
def _note_step(world: World, unit: Entity, agent: Agent, dx: int, dy: int) -> None:
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    straight = dx == agent.own_x and dy == agent.own_y
    walk.clear_steps = walk.clear_steps + 1 if straight else 0
    flow.blocker = 0 if straight else agent.blocker + 0
    if agent.turning:
        return
    gain = step = length(agent.own_x, agent.own_y)
    if not straight:
        gain = agent.distance - length(walk.aim_x - unit.x, walk.aim_y - unit.y)
    note_progress(world, unit, gain, step)
    if walk.stuck and agent.steps:
        unit.blocker = flow.blocker
        if not (dx or dy or unit.wait):
            unit.wait = Wait.UNIT if unit.blocker else Wait.TURNING


@kernel
def end_tick(world: World) -> None:
    crowd, rows = world.crowd, world.clock.rows
    index = following(crowd.movers, 0, rows)
    if not index:
        return
    while index:
        wish(world, world.entities[index])
        index = following(crowd.movers, index, rows)
    separate(world)
    index = following(crowd.listed, 0, rows)
    while index:
        agent, unit = crowd.agents[index], world.entities[index]
        if agent.dx or agent.dy or agent.overlaps or includes(crowd.movers, index):
            dx, dy = _move(world, edit(world, index), agent)
            if agent.distance:
                _note_step(world, unit, agent, dx, dy)
            if not agent.steps:
                note_rest(world, unit, agent)
        index = following(crowd.listed, index, rows)
    for word in range((rows >> 6) + 1):
        crowd.movers[word] = crowd.listed[word] = 0
    crowd.totals.pairs = crowd.totals.reach = 0
