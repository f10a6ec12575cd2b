"""Whether a walker is as near to its goal as the units that are there will let it get."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.movement.formation import spread_of
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.settling import is_all_but_there, is_way_full
from wayfield_sim.movement.solid.stances import ticks_in_place
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of


@kernel
def _is_among_its_own(world: World, unit: Entity, friend: Entity, remaining: int) -> bool:
    """Whether it is stopped within its formation, or in a crowd that was sent to one point."""
    tuning, walk, theirs = world.solid_tuning, walk_of(world, unit), walk_of(world, friend)
    radius, walking = traits_of(world, unit).radius, is_walking(world, friend)
    jammed = ticks_in_place(world, unit) >= tuning.jam_ticks
    if unit.group <= 1 and walk.dest_x == theirs.dest_x and walk.dest_y == theirs.dest_y:
        near = walk.goal == Goal.POINT and remaining <= tuning.point_radii * radius
        if near and (jammed or not walking) and is_taken(world, unit, walk.dest_x, walk.dest_y):
            return True
    if remaining > spread_of(radius, max(unit.group, 1)):
        return False
    if walking:
        return jammed and remaining <= tuning.slot_radii * radius
    return unit.group > 1 and (jammed or walk.stuck >= tuning.blocked_ticks)


@kernel
def _is_among_followers(world: World, unit: Entity, friend: Entity, remaining: int) -> bool:
    """Whether another follower of its leader stops it, near the nearest place that there is.

    Were it to lead here, it would drive out others, who would come back and drive it out in turn.
    """
    walk, theirs = walk_of(world, unit), walk_of(world, friend)
    apart = length(walk.quarry_x - theirs.quarry_x, walk.quarry_y - theirs.quarry_y)
    fellows = walk.goal == Goal.LEADER and theirs.goal == Goal.LEADER and apart < walk.range
    return fellows and remaining <= walk.range * (1 if is_walking(world, friend) else 2)


@kernel
def is_crowded_out(world: World, unit: Entity, remaining: int) -> bool:
    """Whether the unit is held up by others who stand at its destination, or in its formation."""
    tuning, walk, other = world.solid_tuning, walk_of(world, unit), world.entities[unit.blocker]
    friendly = other.team == unit.team and not walk.range
    if friendly and _is_among_its_own(world, unit, other, remaining):
        return True
    follows = walk.goal == Goal.LEADER and ticks_in_place(world, unit) >= tuning.jam_ticks
    if (follows or is_barred(world, unit)) and is_all_but_there(world, unit, unit.x, unit.y):
        return True
    if other.team == unit.team and _is_among_followers(world, unit, other, remaining):
        return True
    if is_walking(world, other) and walk.stuck < tuning.blocked_ticks:
        return False
    return is_way_full(world, unit, remaining)
