"""Stepping out of another unit's way, or out of an overlap. Nobody is ever pushed."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    QUARTER_TURN,
    TURN,
    UNIT,
    along,
    angle_of,
    cell_of,
    centre_of,
    cosine,
    length,
    sine,
    step_along,
)
from wayfield_sim.movement.collision import (
    blocker_of,
    hits,
    is_free,
    look_around,
    overlaps,
    terrain_allows,
)
from wayfield_sim.movement.legs import is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.solid.priority import ask, corner, may_ask
from wayfield_sim.movement.solid.steering import LEFT, RIGHT, in_lane
from wayfield_sim.movement.stepping import take_step, turn_to
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, solid_of, traits_of, walk_of

_NOTCH = QUARTER_TURN // 4
_COMPASS = TURN // _NOTCH
_FAN = 9  # from square across the asker's heading, through straight ahead, to the other side
_STRAIGHT_FIRST = (4, 3, 5, 2, 6, 1, 7, 0, 8)
_SIDEWAYS_FIRST = (0, 1, 2, 3, 6, 5, 4, 7, 8)
_CELLS = ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1))
_WAYS = 2 * _FAN + len(_CELLS)
_HEAD_START_STEPS = 2
_SPARSE_NEIGHBOURS = 3
_EAGER_TICKS = 4
_BOXED_IN_TICKS = 30
_WALK_CLEAR_TICKS = 5


@kernel
def _way_out(world: World, unit: Entity, asker: Entity, way: int, reach: int) -> tuple[int, int]:
    """One candidate step, best first: a fan, the same at half length, then cell centres.

    Only the centres lead along a passage that the body exactly fills.
    """
    if way < 2 * _FAN:
        angle = walk_of(world, asker).heading + solid_of(world, unit).side * (
            QUARTER_TURN - way % _FAN * _NOTCH
        )
        return along(angle, reach if way < _FAN else reach // 2)
    east, north = _CELLS[way - 2 * _FAN]
    dx, dy = centre_of(cell_of(unit.x) + east) - unit.x, centre_of(cell_of(unit.y) + north) - unit.y
    return step_along(dx, dy, length(dx, dy), reach)


@kernel
def _leads_away(unit: Entity, asker: Entity, dx: int, dy: int) -> bool:
    return (dx != 0 or dy != 0) and (unit.x - asker.x) * dx + (unit.y - asker.y) * dy >= 0


@kernel
def _has_elbow_room(world: World, unit: Entity, asker: Entity) -> bool:
    if world.space.extents.found > _SPARSE_NEIGHBOURS or solid_of(world, asker).yield_tick:
        return False
    width = 2 * (traits_of(world, unit).radius + traits_of(world, asker).radius)
    dx, dy = along(walk_of(world, asker).heading - solid_of(world, unit).side * QUARTER_TURN, width)
    return terrain_allows(world, unit, dx, dy)


@kernel
def _free_way_out(world: World, unit: Entity, asker: Entity, reach: int) -> tuple[int, int]:
    """The best legal step, or (0, 0).

    Where there is room to choose, it keeps to its own lane, and crosses to the other side rather
    than be herded along in front of the asker. In a crowd or a passage it takes the first.
    """
    solid = solid_of(world, unit)
    best_x = best_y = 0
    roomy = _has_elbow_room(world, unit, asker)
    for choice in range(_WAYS):
        way = _SIDEWAYS_FIRST[choice] if roomy and choice < _FAN else choice
        dx, dy = _way_out(world, unit, asker, way, reach)
        if _leads_away(unit, asker, dx, dy) and is_free(world, unit, dx, dy):
            if not (roomy and solid.in_lane) or in_lane(world, unit, dx, dy):
                if roomy and _FAN // 2 < way < _FAN:
                    solid.side = -solid.side
                return dx, dy
            if not (best_x or best_y):
                best_x, best_y = dx, dy
    return best_x, best_y


@kernel
def _ask_along(world: World, unit: Entity, dx: int, dy: int) -> bool:
    """Pass the request on to every unit that blocks this step, if all of them may be asked."""
    near, found = world.space.near, world.space.extents.found
    for place in range(found):
        if hits(near[place], dx, dy) and not may_ask(world, unit, world.entities[near[place].id]):
            return False
    for place in range(found):
        if hits(near[place], dx, dy):
            ask(world, unit, world.entities[near[place].id])
    walk_of(world, unit).heading, unit.blocker = angle_of(dx, dy), blocker_of(world, dx, dy)
    return True


@kernel
def _make_room(world: World, unit: Entity, asker: Entity, reach: int) -> None:
    """No step is free, so ask others in turn. A unit that can only meet walls is cornered."""
    solid = solid_of(world, unit)
    hope = False
    solid.held += 1
    for choice in range(_WAYS):
        # A request that was passed on goes straight out through the crowd, not round in a spiral.
        way = (
            _STRAIGHT_FIRST[choice]
            if solid_of(world, asker).yield_tick and choice < _FAN
            else choice
        )
        dx, dy = _way_out(world, unit, asker, way, reach)
        if _leads_away(unit, asker, dx, dy) and terrain_allows(world, unit, dx, dy):
            hope |= can_give_way(world, unit, world.entities[blocker_of(world, dx, dy)])
            if _ask_along(world, unit, dx, dy):
                turn_to(world, unit, walk_of(world, unit).heading)
                break
    if not hope or solid.held > _BOXED_IN_TICKS:
        corner(world, unit)


@kernel
def _is_in_the_way(world: World, unit: Entity, asker: Entity) -> bool:
    """Whether the unit is in the strip ahead of the asker. Also picks the side to leave it by."""
    solid = solid_of(world, unit)
    east, north = unit.x - asker.x, unit.y - asker.y
    ahead = (
        east * cosine(walk_of(world, asker).heading) + north * sine(walk_of(world, asker).heading)
    ) // UNIT
    leftward = (
        north * cosine(walk_of(world, asker).heading) - east * sine(walk_of(world, asker).heading)
    ) // UNIT
    theirs = traits_of(world, asker)
    clearance = traits_of(world, unit).radius + theirs.radius
    if not solid.side:
        solid.side = LEFT if leftward >= 0 else RIGHT
    far = clearance + theirs.step * (
        _HEAD_START_STEPS if solid_of(world, asker).yield_tick == 0 else 1
    )
    touching = asker.blocker == unit.id and solid_of(world, asker).held > _BOXED_IN_TICKS // 2
    return touching or (abs(leftward) <= clearance and 0 <= ahead < far)


@kernel
def give_way(world: World, unit: Entity) -> bool:
    """Spend this tick on the unit that asked for room. False once that is over."""
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    asker = world.entities[solid.yield_to]
    making_room = (
        solid_of(world, asker).yield_tick
        | solid_of(world, asker).untangle_tick
        | solid_of(world, asker).retreat_tick
    )
    going = asker.alive and (is_walking(world, asker) or making_room != 0)
    if not going or unit.lodged or solid.yield_tick <= world.clock.tick:
        solid.yield_tick = solid.side = solid.held = solid.rank_tick = 0
        return False
    unit.wait, unit.blocker, walk.clear_steps = Wait.UNIT, asker.id, 0
    if not _is_in_the_way(world, unit, asker):
        return True
    period = 2 if solid.held <= 2 * _EAGER_TICKS else _EAGER_TICKS
    if solid.held > _EAGER_TICKS and solid.held % period:  # the room it asked for is slow in coming
        solid.held += 1
        turn_to(world, unit, walk.heading)
        return True
    reach = traits_of(world, unit).step
    look_around(world, unit, reach + 1)
    dx, dy = _free_way_out(world, unit, asker, reach)
    if dx or dy:
        walk.heading, solid.held = angle_of(dx, dy), 0
        solid.yield_tick = max(solid.yield_tick, world.clock.tick + solid.yield_span - 1)
        take_step(world, unit, walk.heading, dx, dy)
    else:
        _make_room(world, unit, asker, reach)
    return True


@kernel
def _way_apart(world: World) -> tuple[bool, int]:
    """Whether any gathered unit overlaps, and the direction away from all that do."""
    east = north = count = 0
    for place in range(world.space.extents.found):
        other = world.space.near[place]
        if overlaps(other):
            east, north, count = east - other.dx, north - other.dy, count + 1
    return count > 0, angle_of(east, north)


@kernel
def _way_round(away: int, way: int, reach: int) -> tuple[int, int]:
    """Candidate steps all round the compass, nearest to `away` first; then short ones."""
    notches = (way % _COMPASS + 1) // 2
    angle = away + (LEFT if way & 1 else RIGHT) * notches * _NOTCH
    return along(angle, reach if way < _COMPASS else reach // 4)


@kernel
def _call_for_room(world: World, unit: Entity, away: int, reach: int) -> None:
    """It is boxed in: have those that it overlaps try instead, and ask the rest aside."""
    for place in range(world.space.extents.found):
        if overlaps(world.space.near[place]):
            other = edit(world, world.space.near[place].id)
            solid_of(world, other).untangle_tick = (
                solid_of(world, other).untangle_tick or world.clock.tick
            )
            include(world.awake, other.id)
    for way in range(_COMPASS):
        dx, dy = _way_round(away, way, reach)
        if terrain_allows(world, unit, dx, dy) and _ask_along(world, unit, dx, dy):
            return


@kernel
def untangle(world: World, unit: Entity) -> bool:
    """Step out of a leftover overlap, unless walking on clears it. True if that took the tick."""
    solid = solid_of(world, unit)
    reach = traits_of(world, unit).step
    look_around(world, unit, reach + 1)
    tangled, away = _way_apart(world)
    if not tangled or unit.lodged:
        solid.untangle_tick = 0
        return False
    if not unit.window or (is_walking(world, unit) and solid.held <= _WALK_CLEAR_TICKS):
        return False
    for way in range(2 * _COMPASS):
        dx, dy = _way_round(away, way, reach)
        if is_free(world, unit, dx, dy):
            take_step(world, unit, angle_of(dx, dy), dx, dy)
            return True
    _call_for_room(world, unit, away, reach)
    return False
