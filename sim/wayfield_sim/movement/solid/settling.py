"""Whether a walker is as near to its goal as the units that are there will let it get."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import TURN, along
from wayfield_sim.movement.formation import spread_of
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.settling import is_all_but_there, is_way_taken, settling_distance
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

SETTLE_TICKS = 8
BLOCKED_TICKS = 24
JAM_TICKS = 32
_CLOSE_BANDS = 3
_ROOM_DIRECTIONS = 8
_SHUFFLE_RADII = 8  # how near its slot a unit stops jostling with friends


@kernel
def _has_room_within(world: World, unit: Entity, distance: int) -> bool:
    """Whether there is open ground this far from the destination, in some direction."""
    walk = walk_of(world, unit)
    body = traits_of(world, unit).body
    for angle in range(0, TURN, TURN // _ROOM_DIRECTIONS):
        east, north = along(angle, distance)
        x, y = walk.dest_x + east, walk.dest_y + north
        in_sight = line_clear(world.terrain, body, walk.dest_x, walk.dest_y, x, y)
        if in_sight and not is_taken(world, unit, x, y):
            return True
    return False


@kernel
def _way_is_full(world: World, unit: Entity, remaining: int) -> bool:
    close = remaining <= _CLOSE_BANDS * settling_distance(world, unit)
    return is_way_taken(world, unit, remaining) and (
        close or not _has_room_within(world, unit, remaining // 2)
    )


@kernel
def _is_anchored(world: World, unit: Entity) -> bool:
    """Whether it has stayed near one point for long enough to count as jammed."""
    return world.clock.tick - walk_of(world, unit).anchor_tick >= JAM_TICKS


@kernel
def _jostles_for_its_slot(world: World, unit: Entity, other: Entity, remaining: int) -> bool:
    walk = walk_of(world, unit)
    radius = traits_of(world, unit).radius
    in_formation = remaining <= spread_of(radius, max(unit.group, 1))
    if walk.range or other.team != unit.team or not in_formation:
        return False
    jammed = _is_anchored(world, unit)
    if is_walking(world, other):
        return jammed and remaining <= _SHUFFLE_RADII * radius
    return unit.group > 1 and (jammed or walk.stuck >= BLOCKED_TICKS)


@kernel
def _shares_its_point(world: World, unit: Entity, other: Entity, remaining: int) -> bool:
    """Whether it was sent alone to the same point as the friend in its way, and that is taken."""
    walk = walk_of(world, unit)
    alike = walk.goal == Goal.POINT and unit.group <= 1 and other.team == unit.team
    near = remaining <= 2 * _SHUFFLE_RADII * traits_of(world, unit).radius
    same = (
        walk.dest_x == walk_of(world, other).dest_x and walk.dest_y == walk_of(world, other).dest_y
    )
    return alike and near and same and is_taken(world, unit, walk.dest_x, walk.dest_y)


@kernel
def is_crowded_out(world: World, unit: Entity, remaining: int) -> bool:
    """Whether the unit is held up by others who stand at its destination, or in its formation."""
    walk = walk_of(world, unit)
    other = world.entities[unit.blocker]
    if _jostles_for_its_slot(world, unit, other, remaining):
        return True
    jammed = _is_anchored(world, unit)
    if jammed and _shares_its_point(world, unit, other, remaining):
        return True
    content = is_barred(world, unit) or (jammed and walk.goal == Goal.LEADER)
    if content and is_all_but_there(world, unit, unit.x, unit.y):
        return True
    if is_walking(world, other) and walk.stuck < BLOCKED_TICKS:
        return False
    return _way_is_full(world, unit, remaining)
