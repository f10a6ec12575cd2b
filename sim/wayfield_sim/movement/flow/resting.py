"""A unit with no step of its own: it is pushed aside, gets clear of others, and goes back."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import angle_of
from wayfield_sim.movement.flow.agents import join
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.world.crowd.flow import Agent, Firmness, Rest
from wayfield_sim.world.crowd.walk import Activity, WalkState
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, flow_of, traits_of, walk_of


@kernel
def stay_here(world: World, unit: Entity) -> None:
    """Make this the unit's place, and have it look whether another is in it."""
    flow = flow_of(world, unit)
    flow.rest, flow.squeeze, flow.lag, walk_of(world, unit).stuck = Rest.CROWDED, 0, 0, 0


@kernel
def _is_place_taken(world: World, unit: Entity) -> bool:
    """Whether a unit that has nowhere else to be stands on it."""
    flow, traits, near = flow_of(world, unit), traits_of(world, unit), world.space.near
    x, y = flow.place_x, flow.place_y
    for place in range(gather(world.space, unit.id, x, y, traits.radius, traits.domains, 0)):
        other = world.entities[near[place].id]
        if stands(world, other) and flow_of(world, other).rest != Rest.DISPLACED:
            return True
    return False


@kernel
def rest(world: World, unit: Entity) -> None:
    """The end of the turn of a unit that is not settled, and has asked for no step."""
    walk, flow, tick = walk_of(world, unit), flow_of(world, unit), world.clock.tick
    if not is_solid(unit):
        flow.rest = Rest.SETTLED
        return
    if flow.rest == Rest.DISPLACED and flow.rest_tick <= tick:
        in_vain = walk.stuck >= world.crowd.tuning.return_ticks_max or not unit.window
        if in_vain or unit.moved_tick == tick or _is_place_taken(world, unit):
            stay_here(world, unit)
        else:
            east, north = flow.place_x - unit.x, flow.place_y - unit.y
            walk.aim_x, walk.aim_y, walk.heading = flow.place_x, flow.place_y, angle_of(east, north)
            step = traits_of(world, unit).step // 2
            join(world, unit, east, north, step).firmness = Firmness.RETURNING
            return
    if flow.rest == Rest.DISPLACED or flow.rest_tick <= tick:
        join(world, unit, 0, 0, 0)


@kernel
def note_rest(world: World, unit: Entity, agent: Agent) -> None:
    """After the tick's moves. Only a push from one that is on the move leaves a place to go to."""
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    moved = unit.x != agent.x or unit.y != agent.y
    at_ease = walk.state == WalkState.STANDING and walk.activity <= Activity.WAITING
    if at_ease and agent.pressed and not agent.distance and (moved or flow.rest == Rest.DISPLACED):
        if flow.rest != Rest.DISPLACED:
            flow.rest, flow.place_x, flow.place_y, walk.stuck = Rest.DISPLACED, agent.x, agent.y, 0
        flow.rest_tick = world.clock.tick + world.crowd.tuning.return_ticks
    elif flow.rest != Rest.DISPLACED:
        flow.rest = Rest.CROWDED if moved or agent.overlaps else Rest.SETTLED
        if walk.state == WalkState.STANDING:
            walk.stuck = walk.stuck + 1 if agent.overlaps else 0
    elif not at_ease or (unit.x == flow.place_x and unit.y == flow.place_y):
        stay_here(world, unit)
