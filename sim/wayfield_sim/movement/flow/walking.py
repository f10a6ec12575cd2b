"""A walker's turn: where it aims, when it settles, and what it does when solid units stop it."""

from wayfield_protocol.codes import RouterKind, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import angle_of, length, squared
from wayfield_sim.movement.bypass import Way, bypass, first_in_the_way
from wayfield_sim.movement.collision import is_free
from wayfield_sim.movement.detours import detour, may_detour
from wayfield_sim.movement.flow.agents import join
from wayfield_sim.movement.flow.solids import look_for_solids, walk_at_aim
from wayfield_sim.movement.formation import spread_of
from wayfield_sim.movement.legs import Status, is_barred, is_walking, report_blocked, set_barred
from wayfield_sim.movement.obstacles import choose_walls, is_wall
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.search_budget import SPOTS_MIN, has_budget, pay_for_search
from wayfield_sim.movement.settling import is_all_but_there, is_way_taken
from wayfield_sim.movement.stepping import take_step
from wayfield_sim.movement.waypoints import length_beyond_aim, take_aim
from wayfield_sim.routing.service import replan
from wayfield_sim.world.crowd.flow import Rest
from wayfield_sim.world.crowd.survey import SPOTS_MAX, Walls
from wayfield_sim.world.crowd.walk import Goal, WalkState
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, flow_of, traits_of, walk_of


@kernel
def _settles(world: World, unit: Entity, other: Entity) -> bool:
    """Whether it has come up against those who stand at its destination, or in its formation."""
    walk = walk_of(world, unit)
    if is_walking(world, other) or (walk.goal != Goal.POINT and walk.goal != Goal.LEADER):
        return False
    remaining = length(walk.aim_x - unit.x, walk.aim_y - unit.y) + length_beyond_aim(world, unit)
    if unit.group > 1 and walk.goal == Goal.POINT and other.team == unit.team:
        return remaining <= spread_of(traits_of(world, unit).radius, unit.group)
    return is_taken(world, unit, walk.dest_x, walk.dest_y) and is_way_taken(world, unit, remaining)


@kernel
def _bar(world: World, unit: Entity, barrier: int) -> None:
    flow = flow_of(world, unit)
    flow.blocker, flow.rest, flow.squeeze = barrier, Rest.CROWDED, 0
    set_barred(world, unit, barrier != 0)
    if not barrier:
        walk_of(world, unit).stuck = flow.lag = 0


@kernel
def _search(world: World, unit: Entity) -> None:
    """Go round the solid units on the route, or stand barred by the first of them."""
    walk = walk_of(world, unit)
    if walk.flood_tick > world.clock.tick or not has_budget(world, unit):
        return
    world.survey.search.work = SPOTS_MIN
    unit.blocker = flow_of(world, unit).blocker
    barrier = first_in_the_way(world, unit, Walls.SOLID)[0]
    if barrier:
        fresh = world.clock.tick - walk.anchor_tick < world.crowd.tuning.hull_ticks
        hulled = fresh and may_detour(world, unit) and detour(world, unit, Walls.SOLID)
        found = hulled or bypass(world, unit, SPOTS_MAX, Walls.SOLID) != Way.NONE
        _bar(world, unit, 0 if found else barrier)
    else:
        set_barred(world, unit, False)
    unit.blocker = 0
    pay_for_search(world, unit)


@kernel
def _meet_barrier(world: World, unit: Entity, other: Entity) -> None:
    """Behind a barred friend who is no wider it waits too, and searches when its turn comes."""
    choose_walls(world, unit, 0, Walls.SOLID)
    if is_wall(world, unit, other):
        _search(world, unit)
    elif is_barred(world, other):
        barrier = first_in_the_way(world, unit, Walls.SOLID)[0]
        if barrier and traits_of(world, other).radius <= traits_of(world, unit).radius:
            _bar(world, unit, barrier)


@kernel
def _look_at_barrier(world: World, unit: Entity) -> None:
    barrier = world.entities[flow_of(world, unit).blocker]
    choose_walls(world, unit, 0, Walls.SOLID)
    if barrier.alive and is_solid(barrier) and is_wall(world, unit, barrier):
        _search(world, unit)
    else:
        _bar(world, unit, 0)


@kernel
def _stand_barred(world: World, unit: Entity) -> Status:
    walk = walk_of(world, unit)
    unit.wait, unit.blocker, walk.clear_steps = Wait.UNIT, flow_of(world, unit).blocker, 0
    near = is_all_but_there(world, unit, unit.x, unit.y)
    if not near or (walk.goal != Goal.POINT and walk.goal != Goal.LEADER):
        report_blocked(world, unit, unit.blocker)
    return Status.CROWDED if near else Status.UNDER_WAY


@kernel
def _arrives(world: World, unit: Entity, east: int, north: int, reach: int) -> bool:
    """Take the last step at once, if its place is free, so that no push makes it miss."""
    walk = walk_of(world, unit)
    last = walk.aim_x == walk.dest_x and walk.aim_y == walk.dest_y
    if not last or squared(east, north) > reach * reach:
        return False
    if is_taken(world, unit, walk.dest_x, walk.dest_y):
        return False
    look_for_solids(world, unit, reach)
    if not is_free(world, unit, east, north):
        return False
    take_step(world, unit, walk.heading, east, north)
    return True


@kernel
def follow_route(world: World, unit: Entity, reach: int) -> Status:
    walk, flow, tuning = walk_of(world, unit), flow_of(world, unit), world.crowd.tuning
    other = world.entities[flow.blocker]
    if walk.state == WalkState.BARRED:
        _look_at_barrier(world, unit)
    elif flow.blocker and walk.stuck >= tuning.settle_ticks and other.alive:
        if _settles(world, unit, other):
            return Status.CROWDED
        if walk.stuck >= tuning.search_ticks:
            _meet_barrier(world, unit, other)
    if walk.state == WalkState.BARRED:
        return _stand_barred(world, unit)
    detouring = world.routes.units[unit.id].router == RouterKind.HULL
    take_aim(world, unit, reach, detouring and not walk.clear_steps)
    if not is_solid(unit):
        walk_at_aim(world, unit, reach)
        if walk.stuck:
            replan(world.routes, unit.id)
        return Status.UNDER_WAY
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    walk.heading = angle_of(east, north)
    if unit.moved_tick != world.clock.tick and not _arrives(world, unit, east, north, reach):
        join(world, unit, east, north, reach).steps = True
    return Status.UNDER_WAY
