"""A walker's turn: where it aims, and when it settles."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, angle_of, length, squared
from wayfield_sim.movement.collision import is_free
from wayfield_sim.movement.flow.agents import join_as_walker
from wayfield_sim.movement.flow.barriers import heed_barriers, may_cut_corner
from wayfield_sim.movement.flow.resting import is_leaving
from wayfield_sim.movement.flow.solids import look_for_solids, walk_at_aim
from wayfield_sim.movement.formation import spread_of
from wayfield_sim.movement.legs import Status, set_barred
from wayfield_sim.movement.occupancy import is_taken, is_vacant, stands
from wayfield_sim.movement.settling import is_all_but_there, is_way_full, settling_distance
from wayfield_sim.movement.stepping import take_step
from wayfield_sim.movement.waypoints import length_beyond_aim, take_aim
from wayfield_sim.routing.service import replan
from wayfield_sim.world.crowd.flow import Rest
from wayfield_sim.world.crowd.walk import Activity, Goal, WalkState
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, flow_of, traits_of, walk_of


@kernel
def _settles(world: World, unit: Entity, other: Entity) -> bool:
    """Whether it has come up against those who stand at its destination, or in its formation."""
    walk = walk_of(world, unit)
    if walk.goal == Goal.FIXTURE or walk.goal == Goal.FOE:
        return False
    if not (other.alive and stands(world, other)):
        return False
    remaining = length(walk.aim_x - unit.x, walk.aim_y - unit.y) + length_beyond_aim(world, unit)
    friend = other.team == unit.team
    if walk.goal == Goal.LEADER:
        follows_too = friend and walk_of(world, other).activity == Activity.WAITING
        if not follows_too and remaining > max(walk.range, settling_distance(world, unit)):
            return False
    elif friend and unit.group > 1 and walk.stuck >= world.crowd.tuning.settle_ticks:
        return remaining <= spread_of(traits_of(world, unit).radius, unit.group)
    return is_taken(world, unit, walk.dest_x, walk.dest_y) and is_way_full(world, unit, remaining)


@kernel
def _stand_barred(world: World, unit: Entity) -> Status:
    """A follower stays barred however near it is, or it would only set off again."""
    walk = walk_of(world, unit)
    unit.wait, unit.blocker, walk.clear_steps = Wait.UNIT, flow_of(world, unit).blocker, 0
    follows = walk.goal == Goal.LEADER and walk.range > 0
    content = not follows and is_all_but_there(world, unit, unit.x, unit.y)
    return Status.CROWDED if content else Status.UNDER_WAY


@kernel
def _take_last_step(world: World, unit: Entity, east: int, north: int, reach: int) -> bool:
    """Take it at once, if its place is free, so that no push makes it miss."""
    if not is_vacant(world, unit.id, traits_of(world, unit), unit.x + east, unit.y + north):
        return False
    look_for_solids(world, unit, reach)
    if not is_free(world, unit, east, north):
        return False
    take_step(world, unit, walk_of(world, unit).heading, east, north)
    return True


@kernel
def _arrives(world: World, unit: Entity, east: int, north: int, reach: int) -> bool:
    walk = walk_of(world, unit)
    last = walk.aim_x == walk.dest_x and walk.aim_y == walk.dest_y
    near = last and squared(east, north) <= reach * reach
    return near and _take_last_step(world, unit, east, north, reach)


@kernel
def _close_up(world: World, unit: Entity, other: Entity, reach: int) -> None:
    """A walker decides to settle a step early. It still walks what is left of the gap."""
    contact = traits_of(world, unit).radius + traits_of(world, other).radius
    gap = min(length(other.x - unit.x, other.y - unit.y) - contact, reach)
    stride = gap - world.crowd.tuning.slop
    if stride >= world.crowd.tuning.slop and unit.moved_tick != world.clock.tick:
        east, north = along(walk_of(world, unit).heading, stride)
        _take_last_step(world, unit, east, north, reach)


@kernel
def _walk_alone(world: World, unit: Entity, reach: int) -> None:
    """For a unit that collides with no other, or may only turn."""
    flow_of(world, unit).blocker = 0
    set_barred(world, unit, False)
    take_aim(world, unit, reach, False)
    walk_at_aim(world, unit, reach)
    if walk_of(world, unit).stuck and not unit.blocker:
        replan(world.routes, unit.id)


@kernel
def follow_route(world: World, unit: Entity, reach: int) -> Status:
    walk, flow = walk_of(world, unit), flow_of(world, unit)
    if not (is_solid(unit) and unit.window):
        _walk_alone(world, unit, reach)
        return Status.UNDER_WAY
    wedged = flow.inside > 0 or flow.rest == Rest.LEAVING
    if wedged and walk.state != WalkState.BARRED and is_leaving(world, unit):
        return Status.UNDER_WAY
    hindered = flow.blocker != 0 and walk.state != WalkState.BARRED
    if hindered and _settles(world, unit, world.entities[flow.blocker]):
        _close_up(world, unit, world.entities[flow.blocker], reach)
        return Status.CROWDED
    heed_barriers(world, unit)
    if walk.state == WalkState.BARRED:
        return _stand_barred(world, unit)
    take_aim(world, unit, reach, may_cut_corner(world, unit, reach))
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    walk.heading, flow.rest = angle_of(east, north), Rest.CROWDED
    if unit.moved_tick != world.clock.tick and not _arrives(world, unit, east, north, reach):
        join_as_walker(world, unit, east, north, reach)
    return Status.UNDER_WAY
