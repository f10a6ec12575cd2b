"""One tick of walking at a point: straight if that is free, else the policy's sidestep."""

from wayfield_protocol.codes import RouterKind, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    HALF_TURN,
    QUARTER_TURN,
    TURN,
    UNIT,
    along,
    angle_of,
    leftward,
    length,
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
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.stepping import take_step, turn_to
from wayfield_sim.world.crowd.solid_tuning import LEFT, RIGHT, RINGS
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, traits_of, walk_of


@kernel
def divergence(world: World, unit: Entity, other: Entity) -> int:
    """The angle between the ways that two units want to go. One that stands is across the way."""
    theirs = walk_of(world, other)
    east, north = theirs.aim_x - other.x, theirs.aim_y - other.y
    if not (is_walking(world, other) and (east or north)):
        return QUARTER_TURN
    return abs(turn_between(walk_of(world, unit).heading, angle_of(east, north)))


@kernel
def _deflected(world: World, unit: Entity, ring: int) -> int:
    """The heading turned left by this many rings, or right by a negative number."""
    return (walk_of(world, unit).heading + ring * QUARTER_TURN // RINGS) & (TURN - 1)


@kernel
def _in_lane(world: World, unit: Entity, dx: int, dy: int) -> bool:
    tuning, solid = world.solid_tuning, solid_of(world, unit)
    width = (tuning.lane_radii + (solid.held > tuning.pinned_ticks)) * traits_of(world, unit).radius
    across = leftward(solid.lane_heading, unit.x + dx, unit.y + dy) - solid.lane_offset
    return abs(across) <= width * UNIT or walk_of(world, unit).stuck > tuning.lane_ticks


@kernel
def _first_free_ring(world: World, unit: Entity, side: int, rings: int, reach: int) -> int:
    """The least deflection to one side that is free and within the lane, or 0."""
    for ring in range(1, rings + 1):
        dx, dy = along(_deflected(world, unit, side * ring), reach)
        if is_free(world, unit, dx, dy) and _in_lane(world, unit, dx, dy):
            return ring
    return 0


@kernel
def _pass(world: World, unit: Entity, rings: int, reach: int) -> int:
    """A deflection to the side already chosen, or else the first, unless the other is far less."""
    tuning, side = world.solid_tuning, solid_of(world, unit).side + 0
    kept = side != 0 and tuning.kept_side_rings > 0
    side = side if kept else tuning.first_side
    ring = _first_free_ring(world, unit, side, rings, reach)
    if ring:
        rings = ring - 1 - (tuning.kept_side_rings if kept else tuning.first_side_rings)
    rival = _first_free_ring(world, unit, -side, rings, reach)
    return -side * rival if rival else side * ring


@kernel
def _rings_round(world: World, unit: Entity, other: Entity) -> int:
    """How widely it may sidestep its blocker. Also picks the side, if that is crossing its way."""
    tuning, walk, theirs = world.solid_tuning, walk_of(world, unit), walk_of(world, other)
    solid, apart = solid_of(world, unit), divergence(world, unit, other)
    if stands(world, other) and (walk.stuck >= tuning.pacing_ticks or is_barred(world, unit)):
        return 0
    if not is_walking(world, other):
        # A way round is exact, so it waits there for a friend that can step off it.
        exact = world.routes.units[unit.id].router == RouterKind.HULL
        return 0 if exact and can_give_way(world, unit, other) else tuning.rings
    if tuning.crossing < apart < HALF_TURN - tuning.crossing:
        # It passes behind; in front, both would be swept along.
        solid.side = RIGHT if turn_between(walk.heading, theirs.heading) > 0 else LEFT
    if apart < tuning.in_file and solid.held <= tuning.queue_ticks:
        return tuning.queue_rings
    overtakes = unit.pace > other.pace and walk.goal == Goal.POINT and theirs.goal == Goal.POINT
    return tuning.overtaking_rings if overtakes else tuning.rings


@kernel
def _choose_sidestep(world: World, unit: Entity, reach: int) -> tuple[int, int]:
    """The ring, and the length of the step, which is 0 to stand still."""
    tuning, solid, heading = world.solid_tuning, solid_of(world, unit), walk_of(world, unit).heading
    if not solid.lane_offset or abs(turn_between(solid.lane_heading, heading)) > tuning.lane_bend:
        solid.lane_heading, solid.lane_offset = heading, leftward(heading, unit.x, unit.y)
    rings = _rings_round(world, unit, world.entities[unit.blocker]) if unit.blocker else RINGS
    ring = _pass(world, unit, rings, reach)
    if ring or not (rings and tuning.half_steps):
        return ring, reach if ring else 0
    dx, dy = along(heading, reach // 2)
    if is_free(world, unit, dx, dy):
        return 0, reach // 2
    ring = _pass(world, unit, rings, reach // 2)
    return ring, reach // 2 if ring else 0


@kernel
def _step(world: World, unit: Entity, angle: int, dx: int, dy: int) -> bool:
    solid, stepped = solid_of(world, unit), take_step(world, unit, angle, dx, dy)
    if stepped:
        solid.held = 0
    else:
        solid.last_blocker = 0  # it has a step to take, so it must not rest
    return stepped


@kernel
def _stand(world: World, unit: Entity) -> None:
    turn_to(world, unit, walk_of(world, unit).heading)
    unit.wait = Wait.UNIT if unit.blocker else Wait.TERRAIN


@kernel
def _sidestep(world: World, unit: Entity, reach: int) -> None:
    ring, stride = _choose_sidestep(world, unit, reach)
    if not stride:
        _stand(world, unit)
        return
    if ring:
        solid_of(world, unit).side = LEFT if ring > 0 else RIGHT
    angle = _deflected(world, unit, ring)
    dx, dy = along(angle, stride)
    _step(world, unit, angle, dx, dy)


@kernel
def steer(world: World, unit: Entity, reach: int) -> bool:
    """Walk up to `reach` at the unit's aim. False if the straight step was not free."""
    tuning, walk, solid = world.solid_tuning, walk_of(world, unit), solid_of(world, unit)
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    distance = length(east, north)
    dx, dy = step_along(east, north, distance, reach)
    reach, walk.heading = min(reach, distance), angle_of(east, north)
    rests = solid.held >= tuning.rest_ticks and (world.clock.tick + unit.id) % tuning.rest_beat > 0
    if rests and still_blocks(world, unit, solid.last_blocker, dx, dy):
        unit.blocker, solid.held = solid.last_blocker, solid.held + 1
        _stand(world, unit)
        return False
    look_around(world, unit, reach + 1)
    unit.blocker = solid.last_blocker = blocker_of(world, dx, dy)
    if unit.blocker or not terrain_allows(world, unit, dx, dy):
        solid.held, walk.clear_steps = solid.held + 1, 0
        _sidestep(world, unit, reach)
        return False
    if _step(world, unit, walk.heading, dx, dy):
        walk.clear_steps += 1
        if walk.clear_steps >= tuning.side_kept_steps:
            solid.side = 0
        if walk.clear_steps >= tuning.lane_kept_steps:
            solid.lane_offset = 0
    return True
