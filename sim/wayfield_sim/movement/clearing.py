"""Breaking a gridlock: one walker leads, and the crowd in front of it opens outwards.

Requests to step aside go from one unit to the next, and in a packed crowd they come round in
circles. Here every unit backs away from the same point, so the outermost can always move first.
"""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import QUARTER_TURN, TURN, along, angle_of, cosine, length, sine
from wayfield_sim.movement.collision import hits, is_free, look_around, terrain_allows
from wayfield_sim.movement.priority import can_give_way
from wayfield_sim.movement.steering import LEFT, RIGHT
from wayfield_sim.movement.stepping import step_along, take_step, turn_to
from wayfield_sim.movement.travel import end_retreat, start_afresh
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, traits_of

_LEAD_TICKS = 22  # for the crowd to turn round and open
_RENEWED_TICKS = 12  # after each step that gains ground in it
_PRESSED_TICKS = 2
_BACKING_TICKS = 12  # so that it does not turn back between two presses
_NOTCH = QUARTER_TURN // 6
_NOTCHES = (2, 1, 3, 0, 4, -1, -2, 5, -3, -4, -5, 6, -6)  # from straight away, off the lead's line
_STRIDES = 3  # whole, half and quarter


@kernel
def leads(world: World, unit: Entity) -> bool:
    return unit.lead_tick > world.clock.tick and unit.walking


@kernel
def _outranks(world: World, leader: Entity, rival: Entity) -> bool:
    """Of two leaders, the one that was jammed first goes on."""
    return not leads(world, rival) or (leader.lead_rank, leader.id) <= (rival.lead_rank, rival.id)


@kernel
def _stop_giving_way(world: World, unit: Entity) -> None:
    end_retreat(world, unit)
    unit.yield_tick = unit.rank_tick = unit.side = unit.held = 0
    unit.in_lane = False


@kernel
def _press(world: World, leader: Entity, other: Entity) -> bool:
    """Have a unit back away from the leader, if it can be made to."""
    rival = world.entities[other.backs_from] if other.backing_tick else other
    if other.id == leader.id or not (
        can_give_way(leader, other) and _outranks(world, leader, rival)
    ):
        return False
    _stop_giving_way(world, edit(world, other.id))
    other.lead_tick = min(other.lead_tick, world.clock.tick)
    other.backs_from, other.backing_tick = leader.id, world.clock.tick + _BACKING_TICKS
    include(world.awake, other.id)
    return True


@kernel
def take_the_lead(world: World, unit: Entity) -> None:
    _stop_giving_way(world, unit)
    start_afresh(unit)
    unit.lead_tick, unit.lead_rank = world.clock.tick + _LEAD_TICKS, unit.anchor_tick


@kernel
def lead_on(world: World, unit: Entity) -> None:
    """Press those just ahead. The lead lasts for as long as it gains ground through them."""
    east, north, pressing = cosine(unit.heading), sine(unit.heading), False
    for place in range(look_around(world, unit, 2 * traits_of(world, unit).step)):
        other = world.space.near[place]
        if other.dx * east + other.dy * north > 0:
            pressing |= _press(world, unit, world.entities[other.id])
    if pressing and unit.moved_tick == world.clock.tick and not unit.stuck:
        unit.lead_tick = max(unit.lead_tick, world.clock.tick + _RENEWED_TICKS)


@kernel
def _way_back(unit: Entity, leader: Entity, choice: int) -> int:
    east, north = unit.x - leader.x, unit.y - leader.y
    side = LEFT if north * cosine(leader.heading) >= east * sine(leader.heading) else RIGHT
    return (angle_of(east, north) + side * _NOTCHES[choice] * _NOTCH) & (TURN - 1)


@kernel
def _own_way_leads_off(world: World, unit: Entity, leader: Entity, reach: int) -> bool:
    east, north = unit.aim_x - unit.x, unit.aim_y - unit.y
    dx, dy = step_along(east, north, length(east, north), reach)
    away = (unit.x - leader.x) * dx + (unit.y - leader.y) * dy >= 0
    return unit.walking and away and is_free(world, unit, dx, dy)


@kernel
def _step_back(world: World, unit: Entity, leader: Entity, reach: int) -> bool:
    for shift in range(_STRIDES):
        for choice in range(len(_NOTCHES)):
            angle = _way_back(unit, leader, choice)
            dx, dy = along(angle, reach >> shift)
            if is_free(world, unit, dx, dy):
                unit.heading = angle
                take_step(world, unit, angle, dx, dy)
                return True
    return False


@kernel
def _pass_it_on(world: World, unit: Entity, leader: Entity, reach: int) -> None:
    """It is boxed in, so it presses everyone who stands in a way that the terrain leaves it."""
    near, turned = world.space.near, False
    for choice in range(len(_NOTCHES)):
        angle = _way_back(unit, leader, choice)
        dx, dy = along(angle, reach // 2)
        if not terrain_allows(world, unit, dx, dy):
            continue
        if not turned:
            turn_to(world, unit, angle)
            turned = True
        for place in range(world.space.extents.found):
            if hits(near[place], dx, dy):
                _press(world, leader, world.entities[near[place].id])


@kernel
def back_off(world: World, unit: Entity) -> bool:
    """Spend this tick making room for a leader. False if the unit may get on with its order."""
    leader, ticks_left = world.entities[unit.backs_from], unit.backing_tick - world.clock.tick
    if ticks_left <= 0 or unit.lodged or not leads(world, leader):
        unit.backing_tick = unit.backs_from = 0
        return False
    unit.yield_tick = 0
    reach = traits_of(world, unit).step
    look_around(world, unit, reach + 1)
    if _own_way_leads_off(world, unit, leader, reach):
        return False
    unit.wait, unit.blocker, unit.clear_steps = Wait.UNIT, leader.id, 0
    if ticks_left >= _BACKING_TICKS - _PRESSED_TICKS and not _step_back(world, unit, leader, reach):
        _pass_it_on(world, unit, leader, reach)
    return True
