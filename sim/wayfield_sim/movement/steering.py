"""One tick of walking at a point: straight if that is free, else as the crowd policy says."""

from wayfield_protocol.codes import OrderType, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    TURN,
    UNIT,
    along,
    angle_of,
    cosine,
    degrees,
    length,
    sine,
    turn_between,
)
from wayfield_sim.movement.collision import blocker_of, is_free, look_around, terrain_allows
from wayfield_sim.movement.stepping import step_along, take_step, turn_to
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

RIGHT = -1
LEFT = 1
RINGS = 6  # sidesteps on each side, 15 degrees apart
OVERTAKING_RINGS = 2
QUEUE_TICKS = 4
SAME_STREAM = degrees(75.52)  # headings whose dot product exceeds a quarter
LANE_RADII = 5
LANE_RADII_PINNED = 6
PINNED_TICKS = 8
LANE_BEND = degrees(30)
SIDE_KEPT_STEPS = 3  # straight steps before a passing side is forgotten
SIDE_KEPT_TICKS = 2  # blocked ticks before the other side is tried
LEFT_HANDICAP = 1  # rings by which the left must beat the right
PATIENT_TICKS = 32  # after this long without progress, a sidestep must gain ground
_NONE = RINGS + 1


@kernel
def same_stream(unit: Entity, other: Entity) -> bool:
    """Whether the other unit is going roughly this unit's way."""
    if not other.walking or (other.aim_x == other.x and other.aim_y == other.y):
        return False
    theirs = angle_of(other.aim_x - other.x, other.aim_y - other.y)
    return abs(turn_between(unit.heading, theirs)) < SAME_STREAM


@kernel
def _deflected(unit: Entity, ring: int) -> int:
    """The heading turned left by this many rings, or right by a negative number."""
    return (unit.heading + ring * TURN // (4 * RINGS)) & (TURN - 1)


@kernel
def _overtakes(world: World, unit: Entity, other: Entity) -> bool:
    both_moving = unit.order == OrderType.MOVE and other.order == OrderType.MOVE
    return both_moving and unit.pace > other.pace


@kernel
def _slide(world: World, unit: Entity, reach: int) -> int:
    """Alternating slide: the smallest free deflection, left first. 0 if there is none."""
    overtaking = _overtakes(world, unit, world.entities[unit.blocker])
    for ring in range(1, (OVERTAKING_RINGS if overtaking else RINGS) + 1):
        for side in (LEFT, RIGHT):
            dx, dy = along(_deflected(unit, side * ring), reach)
            if is_free(world, unit, dx, dy):
                return side * ring
    return 0


@kernel
def _in_lane(world: World, unit: Entity, dx: int, dy: int) -> bool:
    radii = LANE_RADII_PINNED if unit.held > PINNED_TICKS else LANE_RADII
    east, north = unit.x + dx - unit.lane_x, unit.y + dy - unit.lane_y
    across = east * sine(unit.lane_heading) - north * cosine(unit.lane_heading)
    return abs(across) <= radii * traits_of(world, unit).radius * UNIT


@kernel
def _first_free_ring(world: World, unit: Entity, side: int, rings: int, reach: int) -> int:
    for ring in range(1, rings + 1):
        dx, dy = along(_deflected(unit, side * ring), reach)
        if _in_lane(world, unit, dx, dy) and is_free(world, unit, dx, dy):
            return ring
    return _NONE


@kernel
def _pass(world: World, unit: Entity, rings: int, reach: int) -> int:
    """A free deflection within the lane: on the side already chosen, else right by preference."""
    strictly_right = world.settings.strictly_right
    side = RIGHT if strictly_right or not unit.side else unit.side
    ring = _first_free_ring(world, unit, side, rings, reach)
    if ring == _NONE:
        if unit.side and unit.held <= SIDE_KEPT_TICKS and not strictly_right:
            return 0
        rival_rings = rings
    else:
        rival_rings = 0 if unit.side or strictly_right else ring - 1 - LEFT_HANDICAP
    rival = _first_free_ring(world, unit, -side, rival_rings, reach)
    if rival != _NONE:
        return -side * rival
    return 0 if ring == _NONE else side * ring


@kernel
def _queue_or_pass(world: World, unit: Entity, reach: int) -> int:
    """Queue briefly behind a unit that is going the same way; pass anything else at once."""
    bent = abs(turn_between(unit.lane_heading, unit.heading)) > LANE_BEND
    if not world.settings.fixed_lane and (bent or not unit.in_lane):
        unit.lane_x, unit.lane_y, unit.lane_heading = unit.x, unit.y, unit.heading
        unit.in_lane = True
    other = world.entities[unit.blocker]
    rings = RINGS
    if unit.held <= QUEUE_TICKS and same_stream(unit, other):
        if not _overtakes(world, unit, other):
            return 0
        rings = OVERTAKING_RINGS
    if unit.stuck >= PATIENT_TICKS:
        rings = RINGS - 2
    return _pass(world, unit, rings, reach)


@kernel
def _sidestep(world: World, unit: Entity, reach: int) -> None:
    policy, ring = world.settings.policy, 0
    if policy == Policy.QUEUE_PASS_RIGHT:
        ring = _queue_or_pass(world, unit, reach)
    elif policy == Policy.ALTERNATING_SLIDE or not unit.blocker:
        ring = _slide(world, unit, reach)
    if not ring:
        turn_to(world, unit, unit.heading)
        unit.wait = Wait.UNIT if unit.blocker else Wait.TERRAIN
        return
    unit.side = LEFT if ring > 0 else RIGHT
    angle = _deflected(unit, ring)
    dx, dy = along(angle, reach)
    if take_step(world, unit, angle, dx, dy):
        unit.held = 0


@kernel
def steer(world: World, unit: Entity, reach: int) -> bool:
    """Walk up to `reach` at the unit's aim. False if the straight step was not free."""
    east, north = unit.aim_x - unit.x, unit.aim_y - unit.y
    distance = length(east, north)
    dx, dy = step_along(east, north, distance, reach)
    reach = min(reach, distance)
    unit.heading = angle_of(east, north)
    look_around(world, unit, reach + 1)
    unit.blocker = blocker_of(world, dx, dy)
    if unit.blocker or not terrain_allows(world, unit, dx, dy):
        unit.held += 1
        unit.clear_steps = 0
        _sidestep(world, unit, reach)
        return False
    if take_step(world, unit, unit.heading, dx, dy):
        unit.held, unit.in_lane = 0, False
        unit.clear_steps += 1
        if unit.clear_steps >= SIDE_KEPT_STEPS:
            unit.side = 0
    return True
