"""Breaking a gridlock: one walker leads, and the crowd in front of it opens outwards.

Requests to step aside go from one unit to the next, and in a packed crowd they come round in
circles. Here every unit backs away from the same point, so the outermost can always move first.
"""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    FINE_CELL,
    TURN,
    along,
    angle_of,
    cosine,
    length,
    sine,
)
from wayfield_sim.movement.collision import blocker_of, hits, is_free, look_around, terrain_allows
from wayfield_sim.movement.detours import point_on_route
from wayfield_sim.movement.priority import can_give_way
from wayfield_sim.movement.steering import LEFT, RIGHT
from wayfield_sim.movement.stepping import step_along, take_step, turn_to
from wayfield_sim.movement.travel import end_retreat, start_afresh
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, nearest_indices, place_of
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, edit, traits_of

_LEAD_TICKS = 8  # after it last gained ground, or the crowd last opened
_PATIENCE_TICKS = 40  # without gaining ground, however the crowd moves
_PRESSED_TICKS = 3  # how long a press lasts, and how often one that is boxed in tries again
_BACKING_TICKS = 12  # so that it does not turn back between two presses
_LOOK_CELLS = 10
_CELLS_PER_FAILURE = 6
_TICKS_PER_CELL = 8
_COMPASS = 24
_NOTCHES = (2, 1, 3, 0, 4, -1, -2, 5, -3, -4, -5, 6, -6)  # from straight away, off the lead's line
_STRIDES = 2  # whole, and a quarter
_FAN_WAYS = _STRIDES * len(_NOTCHES)
_NODE_WAYS = _FAN_WAYS + len(STEP_X)
_WAYS = _NODE_WAYS + 2


@kernel
def leads(world: World, unit: Entity) -> bool:
    return unit.lead_tick > world.clock.tick and unit.walking


@kernel
def _outranks(world: World, leader: Entity, rival: Entity) -> bool:
    return not leads(world, rival) or (leader.lead_rank, leader.id) <= (rival.lead_rank, rival.id)


@kernel
def _stop_giving_way(world: World, unit: Entity) -> None:
    end_retreat(world, unit)
    unit.yield_tick = unit.rank_tick = unit.side = unit.held = 0
    unit.in_lane = False


@kernel
def _press(world: World, leader: Entity, presser: Entity, other: Entity) -> bool:
    """Have a unit back away from the leader, if it can be made to."""
    rival = world.entities[other.backs_from] if other.backing_tick else other
    movable = other.id != leader.id and can_give_way(leader, other)
    if not (movable and _outranks(world, leader, rival)):
        return False
    if not edit(world, other.id).backing_tick:
        _stop_giving_way(world, other)
        other.boxed_in = False
    if leads(world, other):  # it had no fair try
        other.lead_tick, other.led = 0, max(other.led - 1, 0)
    other.backs_from, other.backing_tick = leader.id, world.clock.tick + _BACKING_TICKS
    other.yield_to = presser.id
    include(world.awake, other.id)
    return True


@kernel
def _crowded_cells(world: World, unit: Entity) -> int:
    traits, count = traits_of(world, unit), 0
    for cell in range(1, _LOOK_CELLS + 1):
        x, y, _ = point_on_route(world, unit, cell * FINE_CELL)
        count += gather(world.space, unit.id, x, y, traits.radius, traits.domains, 0) > 0
    return count


@kernel
def take_the_lead(world: World, unit: Entity) -> None:
    """Where two leaders meet, the one nearer to open ground and longer jammed goes on."""
    waited = (world.clock.tick - unit.anchor_tick) // _TICKS_PER_CELL
    unit.lead_rank = _crowded_cells(world, unit) + unit.led * _CELLS_PER_FAILURE - waited
    unit.backing_tick = unit.backs_from = 0
    unit.lead_tick, unit.led = world.clock.tick + _LEAD_TICKS, unit.led + 1
    _stop_giving_way(world, unit)
    start_afresh(unit)


@kernel
def _prolong(world: World, leader: Entity) -> None:
    if leader.stuck < _PATIENCE_TICKS:
        edit(world, leader.id).lead_tick = world.clock.tick + _LEAD_TICKS


@kernel
def lead_on(world: World, unit: Entity) -> None:
    """Press those just ahead. The lead lasts for as long as it gains ground through them."""
    east, north, pressing = cosine(unit.heading), sine(unit.heading), False
    for place in range(look_around(world, unit, 2 * traits_of(world, unit).step)):
        other = world.space.near[place]
        if other.dx * east + other.dy * north > 0:
            pressing |= _press(world, unit, unit, world.entities[other.id])
    moving = unit.moved_tick == world.clock.tick and not unit.stuck
    if pressing and (moving or unit.wait == Wait.TURNING):
        _prolong(world, unit)


@kernel
def _fan_of(unit: Entity, leader: Entity) -> tuple[int, int]:
    """The compass point that leads straight away from the leader, and the side of its line."""
    east, north = unit.x - leader.x, unit.y - leader.y
    side = LEFT if north * cosine(leader.heading) >= east * sine(leader.heading) else RIGHT
    return (angle_of(east, north) * _COMPASS + TURN // 2) // TURN, side


@kernel
def _way_back(world: World, unit: Entity, fan: tuple[int, int], way: int) -> tuple[int, int]:
    """One candidate step, best first, or (0, 0) if it would not lead away.

    They are a fan of compass points, then the nodes around it, then its own node's column and
    row. Only those last lead into a passage that the body exactly fills.
    """
    traits, leader = traits_of(world, unit), world.entities[unit.backs_from]
    if way < _FAN_WAYS:
        away, side = fan
        point = (away + side * _NOTCHES[way % len(_NOTCHES)]) % _COMPASS
        dx, dy = along(point * TURN // _COMPASS, traits.step >> 2 * (way // len(_NOTCHES)))
    else:
        layer = world.terrain.bodies[traits.body].layer
        column, row = nearest_indices(world.terrain, layer, unit.x, unit.y)
        if way < _NODE_WAYS:
            column, row = column + STEP_X[way - _FAN_WAYS], row + STEP_Y[way - _FAN_WAYS]
        dx = place_of(world.terrain, layer, column) - unit.x
        dy = place_of(world.terrain, layer, row) - unit.y
        if way >= _NODE_WAYS:
            return (dx, 0) if way == _NODE_WAYS else (0, dy)
        dx, dy = step_along(dx, dy, length(dx, dy), traits.step)
    return (dx, dy) if (unit.x - leader.x) * dx + (unit.y - leader.y) * dy >= 0 else (0, 0)


@kernel
def _own_way_leads_off(world: World, unit: Entity, leader: Entity) -> bool:
    east, north, reach = unit.aim_x - unit.x, unit.aim_y - unit.y, traits_of(world, unit).step
    if not unit.walking or (unit.x - leader.x) * east + (unit.y - leader.y) * north < 0:
        return False
    dx, dy = step_along(east, north, length(east, north), reach)
    look_around(world, unit, reach + 1)
    return is_free(world, unit, dx, dy)


@kernel
def _step_back(world: World, unit: Entity, leader: Entity) -> bool:
    fan = _fan_of(unit, leader)
    for way in range(_WAYS):
        dx, dy = _way_back(world, unit, fan, way)
        in_stride = way < _NODE_WAYS or abs(dx + dy) <= traits_of(world, unit).step
        if (dx or dy) and in_stride and is_free(world, unit, dx, dy):
            unit.heading = angle_of(dx, dy)
            take_step(world, unit, unit.heading, dx, dy)
            return True
    return False


@kernel
def _pass_it_on(world: World, unit: Entity, leader: Entity) -> None:
    """It is boxed in, so it presses everyone who stands in a way that the terrain leaves it."""
    near, extents, fan = world.space.near, world.space.extents, _fan_of(unit, leader)
    unit.boxed_in, unit.last_blocker, firm = True, 0, 0
    for way in range(len(_NOTCHES), _WAYS):
        dx, dy = _way_back(world, unit, fan, way)
        if not (blocker_of(world, dx, dy) and terrain_allows(world, unit, dx, dy)):
            continue
        pressed, place = 0, 0
        while place < extents.found:
            if hits(near[place], dx, dy):
                other = world.entities[near[place].id]
                if _press(world, leader, unit, other):
                    pressed = max(pressed, other.id)
                elif not can_give_way(leader, other):
                    firm = max(firm, other.id)
                extents.found -= 1
                near[place] = near[extents.found]
            else:
                place += 1
        if pressed and not unit.last_blocker:
            unit.blocker = unit.last_blocker = pressed
            turn_to(world, unit, angle_of(dx, dy))
    if firm:
        unit.blocker = unit.last_blocker = firm


@kernel
def back_off(world: World, unit: Entity) -> bool:
    """Spend this tick making room for a leader. False if the unit may get on with its order."""
    leader, ticks_left = world.entities[unit.backs_from], unit.backing_tick - world.clock.tick
    if ticks_left <= 0 or unit.lodged or not leads(world, leader):
        unit.backing_tick = unit.backs_from = unit.yield_to = unit.yield_tick = 0
        return False
    unit.yield_tick = 0
    if unit.boxed_in and (world.clock.tick + unit.id) % _PRESSED_TICKS:
        unit.wait, unit.blocker = Wait.UNIT, unit.last_blocker or unit.yield_to
        return True
    unit.boxed_in = False
    if _own_way_leads_off(world, unit, leader):
        return False
    unit.wait, unit.blocker, unit.clear_steps = Wait.UNIT, unit.yield_to, 0
    if ticks_left >= _BACKING_TICKS - _PRESSED_TICKS:
        look_around(world, unit, traits_of(world, unit).step + 1)
        if _step_back(world, unit, leader):
            _prolong(world, leader)
        else:
            _pass_it_on(world, unit, leader)
    return True
