"""A unit with no step of its own: it is pushed aside, gets clear of others, and goes back."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT, angle_of
from wayfield_sim.movement.collision import overlaps
from wayfield_sim.movement.detours import may_detour
from wayfield_sim.movement.flooding import spread, start_flood, straighten
from wayfield_sim.movement.flow.agents import join
from wayfield_sim.movement.legs import is_barred, note_footing
from wayfield_sim.movement.occupancy import is_vacant, stands
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.search_budget import SPOTS_MIN, may_flood
from wayfield_sim.world.crowd.flow import Agent, Firmness, Rest
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.crowd.walk import Activity, WalkState
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, flow_of, traits_of, walk_of

_LEAVE_TICKS = 4
_DISTRICT_SHIFT = CELL_SHIFT + 4
_FREE_PLACE_SPOTS_MAX = 1024


@kernel
def stay_here(world: World, unit: Entity) -> None:
    """Make this the unit's place, and have it look whether another is in it."""
    flow = flow_of(world, unit)
    flow.rest, flow.squeeze, flow.lag, walk_of(world, unit).stuck = Rest.CROWDED, 0, 0, 0


@kernel
def forget_place(world: World, unit: Entity) -> None:
    """It starts or stops walking. One that is getting out of another does that first."""
    if flow_of(world, unit).rest != Rest.LEAVING:
        stay_here(world, unit)


@kernel
def _is_place_taken(world: World, unit: Entity) -> bool:
    """Whether another unit stands on it, or has a prior claim to go back to part of it."""
    flow, traits, near = flow_of(world, unit), traits_of(world, unit), world.space.near
    x, y, radius = flow.place_x, flow.place_y, traits.radius
    for place in range(gather(world.space, unit.id, x, y, radius, traits.domains, radius)):
        seen, theirs = near[place], world.flows[near[place].id]
        if theirs.rest == Rest.DISPLACED:
            seen.dx, seen.dy = theirs.place_x - x, theirs.place_y - y
        claims = theirs.rest != Rest.DISPLACED or seen.id < unit.id
        if claims and overlaps(seen) and stands(world, world.entities[seen.id]):
            return True
    return False


@kernel
def _set_off(world: World, unit: Entity, x: int, y: int) -> None:
    stay_here(world, unit)
    flow = flow_of(world, unit)
    flow.rest, flow.place_x, flow.place_y = Rest.LEAVING, x, y


@kernel
def _leave(world: World, unit: Entity) -> None:
    """Set off on the first straight part of the way to the nearest free place, if there is one."""
    survey, traits = world.survey, traits_of(world, unit)
    survey.search.work = SPOTS_MIN
    if unit.lodged:  # no wall stops it until it is out
        found, x, y = unstuck(world, unit.id, traits, unit.x, unit.y)
        if found:
            _set_off(world, unit, x, y)
    else:
        _leave_by_flood(world, unit)
    world.teams[unit.team].flood_debt += survey.search.work


@kernel
def _leave_by_flood(world: World, unit: Entity) -> None:
    survey, flow, place = world.survey, flow_of(world, unit), 1
    flow.rest = Rest.LEAVING
    start_flood(world, unit, 0, Walls.SOLID)
    while place < min(survey.search.spots, _FREE_PLACE_SPOTS_MAX):
        spot = survey.spots[place]
        if is_vacant(world, unit.id, traits_of(world, unit), spot.x, spot.y):
            straighten(world, place)
            flow.inside *= spot.parent != 0  # two that go to one place are then pushed apart
            while spot.parent:
                spot = survey.spots[spot.parent]
            _set_off(world, unit, spot.x, spot.y)
            return
        spread(world, place)
        place += 1
    flow.rest = Rest.BOXED_IN if place == survey.search.spots else Rest.CROWDED


@kernel
def _is_wedged(world: World, unit: Entity) -> bool:
    """One with somewhere to be waits twice as long, so that the other goes first."""
    walk, flow, ticks = walk_of(world, unit), flow_of(world, unit), world.crowd.tuning.wedged_ticks
    if flow.inside < ticks or (world.clock.tick + unit.id) % _LEAVE_TICKS:
        return False
    busy = walk.activity >= Activity.BUSY and walk.state == WalkState.STANDING
    bound = busy or unit.lodged or walk.state == WalkState.WALKING or flow.rest == Rest.DISPLACED
    return flow.inside >= ticks * (1 + bound) and (
        may_flood(world, unit) or may_detour(world, unit)
    )


@kernel
def is_leaving(world: World, unit: Entity) -> bool:
    """Whether it is going to a free place. It sets off if it has long been inside another."""
    flow = flow_of(world, unit)
    if flow.rest != Rest.LEAVING and _is_wedged(world, unit):
        _leave(world, unit)
    return flow.rest == Rest.LEAVING


@kernel
def _pushes_now(world: World, unit: Entity) -> bool:
    """In a barred crowd that pushing has failed to part, each district tries only now and then."""
    wedged = flow_of(world, unit).inside >= world.crowd.tuning.wedged_ticks
    district = (unit.x >> _DISTRICT_SHIFT) + 2 * (unit.y >> _DISTRICT_SHIFT)
    return not (wedged and is_barred(world, unit) and (world.clock.tick + district) % _LEAVE_TICKS)


@kernel
def _step_to_place(world: World, unit: Entity) -> None:
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    east, north = flow.place_x - unit.x, flow.place_y - unit.y
    walk.aim_x, walk.aim_y, walk.heading = flow.place_x, flow.place_y, angle_of(east, north)
    leaving = flow.rest == Rest.LEAVING
    agent = join(world, unit, east, north, traits_of(world, unit).step // (2 - leaving))
    agent.firmness, agent.heedless = Firmness.RETURNING, leaving


@kernel
def _gives_up_place(world: World, unit: Entity) -> bool:
    """One that is leaving goes by `squeeze`, which no new order resets."""
    walk, flow, tuning = walk_of(world, unit), flow_of(world, unit), world.crowd.tuning
    if unit.moved_tick == world.clock.tick:
        return True
    if flow.rest == Rest.LEAVING:
        return flow.squeeze >= tuning.squeeze_ticks
    content = walk.activity == Activity.WAITING or not unit.window
    return content or walk.stuck >= tuning.return_ticks_max or _is_place_taken(world, unit)


@kernel
def rest(world: World, unit: Entity) -> None:
    """The end of the turn of a unit that is not settled, and has asked for no step."""
    flow, tick = flow_of(world, unit), world.clock.tick
    if not is_solid(unit):
        flow.rest = Rest.SETTLED
        return
    if is_leaving(world, unit) or (flow.rest == Rest.DISPLACED and flow.rest_tick <= tick):
        if not _gives_up_place(world, unit):
            _step_to_place(world, unit)
            return
        flow.inside *= flow.rest != Rest.LEAVING
        stay_here(world, unit)
    if flow.rest == Rest.DISPLACED or (flow.rest_tick <= tick and _pushes_now(world, unit)):
        join(world, unit, 0, 0, 0)


@kernel
def note_overlap(world: World, unit: Entity, agent: Agent) -> None:
    """Only getting clear, or walking well on, ends the count. A new order does not.

    Of one that stands and one that is going through it, only the second counts.
    """
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    if flow.rest == Rest.LEAVING:
        return
    got_on = agent.steps and walk.leg_tick < walk.anchor_tick == world.clock.tick
    if agent.overlaps:
        flow.inside += 2 - agent.displaced
    elif agent.inside and not got_on:
        flow.inside += agent.steps
    elif agent.moves:
        flow.inside = 0


@kernel
def note_rest(world: World, unit: Entity, agent: Agent) -> None:
    """After the tick's moves. Of two whose places overlap, each stays where it is moved to."""
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    moved = unit.x != agent.x or unit.y != agent.y
    if unit.lodged and moved:
        note_footing(world, unit)
    at_ease = walk.state == WalkState.STANDING and walk.activity <= Activity.WAITING
    if agent.displaced:
        there = unit.x == flow.place_x and unit.y == flow.place_y
        walks_on = walk.state == WalkState.WALKING and not agent.inside
        if there or (walks_on if flow.rest == Rest.LEAVING else not at_ease):
            flow.inside *= not there or flow.rest == Rest.LEAVING
            stay_here(world, unit)
        elif agent.pressed and flow.rest == Rest.DISPLACED:
            flow.rest_tick = world.clock.tick + world.crowd.tuning.return_ticks
    elif at_ease and moved and not agent.overlaps:
        flow.rest, flow.place_x, flow.place_y, walk.stuck = Rest.DISPLACED, agent.x, agent.y, 0
        flow.rest_tick = world.clock.tick + world.crowd.tuning.return_ticks
    elif not (flow.rest == Rest.BOXED_IN and agent.inside):
        flow.rest = Rest.CROWDED if moved or flow.inside else Rest.SETTLED
