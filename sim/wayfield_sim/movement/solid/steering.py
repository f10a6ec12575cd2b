"""One tick of walking at a point: straight if that is free, else as the crowd policy says."""

from wayfield_protocol.codes import Wait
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
    step_along,
    turn_between,
)
from wayfield_sim.movement.collision import (
    blocker_of,
    is_free,
    look_around,
    still_blocks,
    terrain_allows,
)
from wayfield_sim.movement.legs import is_walking
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.stepping import take_step, turn_to
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, traits_of, walk_of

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
def divergence(world: World, unit: Entity, other: Entity) -> int:
    """The angle between the ways that two units want to go. One that stands is across the way."""
    if not is_walking(world, other) or (
        walk_of(world, other).aim_x == other.x and walk_of(world, other).aim_y == other.y
    ):
        return QUARTER_TURN
    theirs = angle_of(walk_of(world, other).aim_x - other.x, walk_of(world, other).aim_y - other.y)
    return abs(turn_between(walk_of(world, unit).heading, theirs))


@kernel
def _deflected(world: World, unit: Entity, ring: int) -> int:
    """The heading turned left by this many rings, or right by a negative number."""
    return (walk_of(world, unit).heading + ring * TURN // (4 * RINGS)) & (TURN - 1)


@kernel
def _overtakes(world: World, unit: Entity, other: Entity) -> bool:
    both_moving = (
        walk_of(world, unit).goal == Goal.POINT
        and is_walking(world, other)
        and walk_of(world, other).goal == Goal.POINT
    )
    return both_moving and unit.pace > other.pace


@kernel
def _slide(world: World, unit: Entity, reach: int) -> int:
    """Alternating slide: the smallest free deflection, left first. 0 if there is none."""
    overtaking = _overtakes(world, unit, world.entities[unit.blocker])
    for ring in range(1, (OVERTAKING_RINGS if overtaking else RINGS) + 1):
        for side in (LEFT, RIGHT):
            dx, dy = along(_deflected(world, unit, side * ring), reach)
            if is_free(world, unit, dx, dy):
                return side * ring
    return 0


@kernel
def in_lane(world: World, unit: Entity, dx: int, dy: int) -> bool:
    solid = solid_of(world, unit)
    radii = LANE_RADII_PINNED if solid.held > PINNED_TICKS else LANE_RADII
    east, north = unit.x + dx - solid.lane_x, unit.y + dy - solid.lane_y
    across = east * sine(solid.lane_heading) - north * cosine(solid.lane_heading)
    return (
        abs(across) <= radii * traits_of(world, unit).radius * UNIT
        or walk_of(world, unit).stuck > LANE_TICKS
    )


@kernel
def _circles_aim(world: World, unit: Entity, dx: int, dy: int, reach: int) -> bool:
    """Whether the aim is at hand and this step, like any wider one, leads no nearer to it."""
    walk = walk_of(world, unit)
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    near = squared(east, north) <= min(squared(east - dx, north - dy), 6 * reach * reach)
    return near and not world.settings.as_published


@kernel
def _first_free_ring(world: World, unit: Entity, side: int, rings: int, reach: int) -> int:
    """The least deflection to one side that is free and within the lane, or 0."""
    for ring in range(1, rings + 1):
        dx, dy = along(_deflected(world, unit, side * ring), reach)
        if walk_of(world, unit).stuck > 1 and _circles_aim(world, unit, dx, dy, reach):
            return 0
        if is_free(world, unit, dx, dy) and in_lane(world, unit, dx, dy):
            return ring
    return 0


@kernel
def _stands(world: World, blocker: int) -> bool:
    return blocker != 0 and not is_walking(world, world.entities[blocker])


@kernel
def _pass(world: World, unit: Entity, rings: int, reach: int) -> int:
    """A deflection to the side already chosen, or else the right, unless the other is far less."""
    solid = solid_of(world, unit)
    side, handicap = solid.side or RIGHT, KEPT_SIDE_RINGS if solid.side else RIGHT_SIDE_RINGS
    if world.settings.as_published:
        side, handicap = RIGHT, RINGS
    ring = _first_free_ring(world, unit, side, rings, reach)
    if ring:
        rings = ring - 1 - handicap
    elif (
        solid.side
        and walk_of(world, unit).stuck >= SIDE_FIXED_TICKS
        and _stands(world, unit.blocker)
    ):
        rings = min(rings, GLANCING_RINGS)  # going back the other way would only be pacing
    rival = _first_free_ring(world, unit, -side, rings, reach)
    return -side * rival if rival else side * ring


@kernel
def _queue_or_pass(world: World, unit: Entity, reach: int) -> tuple[int, int]:
    """Queue briefly behind a unit that is going the same way, and pass anything else at once.

    Returns the ring and the length of the step, which is 0 to stand still.
    """
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    other = world.entities[unit.blocker]
    apart = divergence(world, unit, other)
    following = apart < SAME_STREAM
    queueing = following and solid.held <= QUEUE_TICKS
    if world.settings.as_published:
        ring = 0 if queueing else _pass(world, unit, RINGS, reach)
        return ring, reach if ring else 0
    if not solid.in_lane or abs(turn_between(solid.lane_heading, walk.heading)) > LANE_BEND:
        solid.lane_x, solid.lane_y, solid.lane_heading = unit.x, unit.y, walk.heading
        solid.in_lane = True
    if is_walking(world, other) and CROSSING < apart < HALF_TURN - CROSSING:
        # It passes behind a unit that is crossing its way; in front, both would be swept along.
        solid.side = (
            RIGHT if turn_between(walk.heading, walk_of(world, other).heading) > 0 else LEFT
        )
    if (
        following
        and solid_of(world, other).yield_tick
        and solid_of(world, other).yield_to != unit.id
    ):
        return 0, 0  # slipping past would fill the room that it is making
    if walk.stuck >= PATIENT_TICKS and other.id and stands(world, other):
        return 0, 0  # pacing up and down would gain nothing that a search will not
    rings = RINGS
    if queueing and apart < IN_FILE:
        trails = (
            other.pace < unit.pace
            and not solid_of(world, other).held
            and not _overtakes(world, unit, other)
        )
        rings = 0 if trails else GLANCING_RINGS
    ring = _pass(world, unit, rings, reach)
    if ring:
        return ring, reach
    dx, dy = along(walk.heading, reach // 2)
    if is_free(world, unit, dx, dy):
        return 0, reach // 2
    ring = _pass(world, unit, rings, reach // 2)
    return ring, reach // 2 if ring else 0


@kernel
def _sidestep(world: World, unit: Entity, reach: int) -> None:
    solid = solid_of(world, unit)
    policy, ring, stride = world.settings.policy, 0, 0
    if policy == Policy.QUEUE_PASS_RIGHT:
        ring, stride = _queue_or_pass(world, unit, reach)
    elif policy == Policy.ALTERNATING_SLIDE or not unit.blocker:
        ring = _slide(world, unit, reach)
        stride = reach if ring else 0
    if not stride:
        turn_to(world, unit, walk_of(world, unit).heading)
        unit.wait = Wait.UNIT if unit.blocker else Wait.TERRAIN
        return
    if ring:
        solid.side = LEFT if ring > 0 else RIGHT
    angle = _deflected(world, unit, ring)
    dx, dy = along(angle, stride)
    if take_step(world, unit, angle, dx, dy):
        solid.held = 0


@kernel
def _rests(world: World, unit: Entity) -> bool:
    due = (world.clock.tick + unit.id) % JAMMED_TRY_TICKS == 0
    default = world.settings.policy == Policy.QUEUE_PASS_RIGHT and not world.settings.as_published
    return solid_of(world, unit).held >= JAMMED_TICKS and not due and default


@kernel
def steer(world: World, unit: Entity, reach: int) -> bool:
    """Walk up to `reach` at the unit's aim. False if the straight step was not free."""
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    distance = length(east, north)
    dx, dy = step_along(east, north, distance, reach)
    reach = min(reach, distance)
    walk.heading = angle_of(east, north)
    if _rests(world, unit) and still_blocks(world, unit, solid.last_blocker, dx, dy):
        turn_to(world, unit, walk.heading)
        unit.wait, unit.blocker, solid.held = Wait.UNIT, solid.last_blocker, solid.held + 1
        return False
    look_around(world, unit, reach + 1)
    unit.blocker = solid.last_blocker = blocker_of(world, dx, dy)
    if unit.blocker or not terrain_allows(world, unit, dx, dy):
        solid.held += 1
        walk.clear_steps = 0
        _sidestep(world, unit, reach)
        return False
    if take_step(world, unit, walk.heading, dx, dy):
        solid.held = 0
        walk.clear_steps += 1
        if walk.clear_steps >= SIDE_KEPT_STEPS:
            solid.side = 0
        if walk.clear_steps >= LANE_KEPT_STEPS:
            solid.in_lane = False
    return True
