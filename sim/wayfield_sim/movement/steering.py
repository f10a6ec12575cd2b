"""One tick of walking at a point: straight if that is free, else as the crowd policy says."""

from wayfield_protocol.codes import OrderType, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    HALF_TURN,
    QUARTER_TURN,
    TURN,
    UNIT,
    along,
    angle_of,
    cosine,
    degrees,
    length,
    sine,
    squared,
    turn_between,
)
from wayfield_sim.movement.collision import (
    blocker_of,
    is_free,
    look_around,
    still_blocks,
    terrain_allows,
)
from wayfield_sim.movement.occupancy import stands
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
IN_FILE = degrees(10)
CROSSING = degrees(30)
GLANCING_RINGS = 2  # the sidesteps that a unit may take while it queues
LANE_RADII = 5
LANE_RADII_PINNED = 6
PINNED_TICKS = 8
LANE_BEND = degrees(30)
SIDE_KEPT_STEPS = 3  # straight steps before the passing side is forgotten
LANE_KEPT_STEPS = 20
RIGHT_SIDE_RINGS = 1  # by how much the left must beat the right
KEPT_SIDE_RINGS = 2  # and the other side the one already chosen
SIDE_FIXED_TICKS = 2  # without progress, before a side past standing units is final
LANE_TICKS = 16  # after this long without progress it may leave its lane
PATIENT_TICKS = 32  # and after this long it no longer paces before a standing unit
JAMMED_TICKS = 5  # after standing this long, it tries its sidesteps only now and then
JAMMED_TRY_TICKS = 3


@kernel
def divergence(unit: Entity, other: Entity) -> int:
    """The angle between the ways that two units want to go. One that stands is across the way."""
    if not other.walking or (other.aim_x == other.x and other.aim_y == other.y):
        return QUARTER_TURN
    theirs = angle_of(other.aim_x - other.x, other.aim_y - other.y)
    return abs(turn_between(unit.heading, theirs))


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
def in_lane(world: World, unit: Entity, dx: int, dy: int) -> bool:
    radii = LANE_RADII_PINNED if unit.held > PINNED_TICKS else LANE_RADII
    east, north = unit.x + dx - unit.lane_x, unit.y + dy - unit.lane_y
    across = east * sine(unit.lane_heading) - north * cosine(unit.lane_heading)
    return abs(across) <= radii * traits_of(world, unit).radius * UNIT or unit.stuck > LANE_TICKS


@kernel
def _circles_aim(world: World, unit: Entity, dx: int, dy: int, reach: int) -> bool:
    """Whether the aim is at hand and this step, like any wider one, leads no nearer to it."""
    east, north = unit.aim_x - unit.x, unit.aim_y - unit.y
    near = squared(east, north) <= min(squared(east - dx, north - dy), 6 * reach * reach)
    return near and not world.settings.as_published


@kernel
def _first_free_ring(world: World, unit: Entity, side: int, rings: int, reach: int) -> int:
    """The least deflection to one side that is free and within the lane, or 0."""
    for ring in range(1, rings + 1):
        dx, dy = along(_deflected(unit, side * ring), reach)
        if unit.stuck > 1 and _circles_aim(world, unit, dx, dy, reach):
            return 0
        if is_free(world, unit, dx, dy) and in_lane(world, unit, dx, dy):
            return ring
    return 0


@kernel
def _stands(world: World, blocker: int) -> bool:
    return blocker != 0 and not world.entities[blocker].walking


@kernel
def _pass(world: World, unit: Entity, rings: int, reach: int) -> int:
    """A deflection to the side already chosen, or else the right, unless the other is far less."""
    side, handicap = unit.side or RIGHT, KEPT_SIDE_RINGS if unit.side else RIGHT_SIDE_RINGS
    if world.settings.as_published:
        side, handicap = RIGHT, RINGS
    ring = _first_free_ring(world, unit, side, rings, reach)
    if ring:
        rings = ring - 1 - handicap
    elif unit.side and unit.stuck >= SIDE_FIXED_TICKS and _stands(world, unit.blocker):
        rings = min(rings, GLANCING_RINGS)  # going back the other way would only be pacing
    rival = _first_free_ring(world, unit, -side, rings, reach)
    return -side * rival if rival else side * ring


@kernel
def _queue_or_pass(world: World, unit: Entity, reach: int) -> tuple[int, int]:
    """Queue briefly behind a unit that is going the same way, and pass anything else at once.

    Returns the ring and the length of the step, which is 0 to stand still.
    """
    other = world.entities[unit.blocker]
    apart = divergence(unit, other)
    following = apart < SAME_STREAM
    queueing = following and unit.held <= QUEUE_TICKS
    if world.settings.as_published:
        ring = 0 if queueing else _pass(world, unit, RINGS, reach)
        return ring, reach if ring else 0
    if not unit.in_lane or abs(turn_between(unit.lane_heading, unit.heading)) > LANE_BEND:
        unit.lane_x, unit.lane_y, unit.lane_heading = unit.x, unit.y, unit.heading
        unit.in_lane = True
    if other.walking and CROSSING < apart < HALF_TURN - CROSSING:
        # It passes behind a unit that is crossing its way; in front, both would be swept along.
        unit.side = RIGHT if turn_between(unit.heading, other.heading) > 0 else LEFT
    if following and other.yield_tick and other.yield_to != unit.id:
        return 0, 0  # slipping past would fill the room that it is making
    if unit.stuck >= PATIENT_TICKS and other.id and stands(other):
        return 0, 0  # pacing up and down would gain nothing that a search will not
    rings = RINGS
    if queueing and apart < IN_FILE:
        trails = other.pace < unit.pace and not other.held and not _overtakes(world, unit, other)
        rings = 0 if trails else GLANCING_RINGS
    ring = _pass(world, unit, rings, reach)
    if ring:
        return ring, reach
    dx, dy = along(unit.heading, reach // 2)
    if is_free(world, unit, dx, dy):
        return 0, reach // 2
    ring = _pass(world, unit, rings, reach // 2)
    return ring, reach // 2 if ring else 0


@kernel
def _sidestep(world: World, unit: Entity, reach: int) -> None:
    policy, ring, stride = world.settings.policy, 0, 0
    if policy == Policy.QUEUE_PASS_RIGHT:
        ring, stride = _queue_or_pass(world, unit, reach)
    elif policy == Policy.ALTERNATING_SLIDE or not unit.blocker:
        ring = _slide(world, unit, reach)
        stride = reach if ring else 0
    if not stride:
        turn_to(world, unit, unit.heading)
        unit.wait = Wait.UNIT if unit.blocker else Wait.TERRAIN
        return
    if ring:
        unit.side = LEFT if ring > 0 else RIGHT
    angle = _deflected(unit, ring)
    dx, dy = along(angle, stride)
    if take_step(world, unit, angle, dx, dy):
        unit.held = 0


@kernel
def _rests(world: World, unit: Entity) -> bool:
    due = (world.clock.tick + unit.id) % JAMMED_TRY_TICKS == 0
    default = world.settings.policy == Policy.QUEUE_PASS_RIGHT and not world.settings.as_published
    return unit.held >= JAMMED_TICKS and not due and default


@kernel
def steer(world: World, unit: Entity, reach: int) -> bool:
    """Walk up to `reach` at the unit's aim. False if the straight step was not free."""
    east, north = unit.aim_x - unit.x, unit.aim_y - unit.y
    distance = length(east, north)
    dx, dy = step_along(east, north, distance, reach)
    reach = min(reach, distance)
    unit.heading = angle_of(east, north)
    if _rests(world, unit) and still_blocks(world, unit, unit.last_blocker, dx, dy):
        turn_to(world, unit, unit.heading)
        unit.wait, unit.blocker, unit.held = Wait.UNIT, unit.last_blocker, unit.held + 1
        return False
    look_around(world, unit, reach + 1)
    unit.blocker = unit.last_blocker = blocker_of(world, dx, dy)
    if unit.blocker or not terrain_allows(world, unit, dx, dy):
        unit.held += 1
        unit.clear_steps = 0
        _sidestep(world, unit, reach)
        return False
    if take_step(world, unit, unit.heading, dx, dy):
        unit.held = 0
        unit.clear_steps += 1
        if unit.clear_steps >= SIDE_KEPT_STEPS:
            unit.side = 0
        if unit.clear_steps >= LANE_KEPT_STEPS:
            unit.in_lane = False
    return True
