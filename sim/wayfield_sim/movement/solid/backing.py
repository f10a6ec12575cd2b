"""The turn of a unit that has been pressed to back away from the leader of a gridlock."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    FINE_CELL,
    TURN,
    UNIT,
    along,
    angle_of,
    cosine,
    length,
    sine,
    step_along,
)
from wayfield_sim.movement.collision import blocker_of, hits, is_free, look_around, terrain_allows
from wayfield_sim.movement.formation import sent_together
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import is_held_up
from wayfield_sim.movement.solid.leading import BACKING_TICKS, leads, press, prolong
from wayfield_sim.movement.solid.priority import YIELD_TICKS
from wayfield_sim.movement.solid.steering import LEFT, RIGHT
from wayfield_sim.movement.solid.walking import end_retreat
from wayfield_sim.movement.stepping import take_step, turn_to
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, nearest_indices, place_of
from wayfield_sim.world.crowd.walk import Activity
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, traits_of, walk_of

_PRESS_TICKS = 3  # how long it keeps moving after a press
_WIDE_PRESS_TICKS = 6
_HANG_BACK_TICKS = 6  # for each earlier time that it has backed away
_HANG_BACK_TICKS_MAX = 24
_DRIVEN_FAR = 5 * FINE_CELL // 2
_WAIT_OUT_TICKS = 10  # for each time, once it has been driven far
_WAIT_OUT_TICKS_MAX = 40
_IN_PLACE_TICKS_MAX = 64  # it never chooses to wait beyond this
_RETRY_TICKS = 3  # while it is boxed in
_COMPASS = 24
_NOTCHES = (2, 1, 3, 0, 4, -1, -2, 5, -3, -4, -5, 6, -6)  # from straight away, off the lead's line
_FAN_WAYS = 2 * len(_NOTCHES)  # whole steps, then quarter steps
_NODE_WAYS = _FAN_WAYS + len(STEP_X)
_WAYS = _NODE_WAYS + 2


@kernel
def _fan_of(world: World, unit: Entity, leader: Entity) -> tuple[int, int]:
    """The compass point away from both its presser and the leader, and its side of the lead."""
    presser, east, north = (
        world.entities[solid_of(world, unit).yield_to],
        unit.x - leader.x,
        unit.y - leader.y,
    )
    side = (
        LEFT
        if north * cosine(walk_of(world, leader).heading)
        >= east * sine(walk_of(world, leader).heading)
        else RIGHT
    )
    near_x, near_y = along(angle_of(unit.x - presser.x, unit.y - presser.y), UNIT)
    far_x, far_y = along(angle_of(east, north), UNIT - 1)
    return (angle_of(near_x + far_x, near_y + far_y) * _COMPASS + TURN // 2) // TURN, side


@kernel
def _way_to_node(world: World, unit: Entity, way: int) -> tuple[int, int]:
    """To each node around it, then to its own node's column or row."""
    layer = world.terrain.bodies[traits_of(world, unit).body].layer
    column, row = nearest_indices(world.terrain, layer, unit.x, unit.y)
    if way < _NODE_WAYS:
        column, row = column + STEP_X[way - _FAN_WAYS], row + STEP_Y[way - _FAN_WAYS]
    dx = 0 if way == _NODE_WAYS else place_of(world.terrain, layer, column) - unit.x
    dy = 0 if way > _NODE_WAYS else place_of(world.terrain, layer, row) - unit.y
    return step_along(dx, dy, length(dx, dy), traits_of(world, unit).step)


@kernel
def _way_back(world: World, unit: Entity, fan: tuple[int, int], way: int) -> tuple[int, int]:
    """One candidate step, best first, or (0, 0) if it would not lead away.

    After the fan come steps to nodes: only those lead into a passage that the body exactly fills.
    """
    if way < _FAN_WAYS:
        away, side = fan
        point = (away + side * _NOTCHES[way % len(_NOTCHES)]) % _COMPASS
        step = traits_of(world, unit).step
        dx, dy = along(point * TURN // _COMPASS, step if way < len(_NOTCHES) else step // 4)
    else:
        dx, dy = _way_to_node(world, unit, way)
    presser = world.entities[solid_of(world, unit).yield_to]
    leads_away = (unit.x - presser.x) * dx + (unit.y - presser.y) * dy >= 0
    return (dx, dy) if leads_away or way >= _NODE_WAYS else (0, 0)


@kernel
def _own_way_leads_off(world: World, unit: Entity, leader: Entity) -> bool:
    """One that has long had no step back may take its own way even towards the leader."""
    walk = walk_of(world, unit)
    east, north, reach = walk.aim_x - unit.x, walk.aim_y - unit.y, traits_of(world, unit).step
    towards = (unit.x - leader.x) * east + (unit.y - leader.y) * north < 0
    if not is_walking(world, unit) or (
        towards and world.clock.tick - unit.moved_tick < _IN_PLACE_TICKS_MAX
    ):
        return False
    dx, dy = step_along(east, north, length(east, north), reach)
    look_around(world, unit, reach + 1)
    return is_free(world, unit, dx, dy)


@kernel
def _step_back(world: World, unit: Entity, fan: tuple[int, int]) -> bool:
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    for way in range(_WAYS):
        dx, dy = _way_back(world, unit, fan, way)
        if (dx or dy) and is_free(world, unit, dx, dy):
            walk.heading = angle_of(dx, dy)
            solid.stands_back |= is_barred(world, unit)
            take_step(world, unit, walk.heading, dx, dy)
            if unit.moved_tick == world.clock.tick:
                solid.ground_given = min(solid.ground_given + length(dx, dy), _DRIVEN_FAR)
            return True
    return False


@kernel
def _press_along(world: World, unit: Entity, leader: Entity, dx: int, dy: int) -> tuple[int, int]:
    """Press those that this step hits, and forget them. Returns one pressed, and one that stays."""
    near, extents, pressed, firm = world.space.near, world.space.extents, 0, 0
    for place in range(extents.found - 1, -1, -1):
        if hits(near[place], dx, dy):
            other = world.entities[near[place].id]
            if press(world, leader, unit, other):
                pressed = max(pressed, other.id)
            elif not can_give_way(world, leader, other):
                firm = max(firm, other.id)
            extents.found -= 1
            near[place] = near[extents.found]
    return pressed, firm


@kernel
def _pass_it_on(world: World, unit: Entity, leader: Entity, fan: tuple[int, int]) -> None:
    """It is boxed in, so it presses everyone who stands in a way that the terrain leaves it."""
    solid = solid_of(world, unit)
    first = cause = 0
    for way in range(len(_NOTCHES), _WAYS):
        dx, dy = _way_back(world, unit, fan, way)
        if blocker_of(world, dx, dy) and terrain_allows(world, unit, dx, dy):
            pressed, firm = _press_along(world, unit, leader, dx, dy)
            if pressed and not first:
                turn_to(world, unit, angle_of(dx, dy))
            first, cause = first or pressed, cause or firm
    solid.boxed_in = True
    # While the leader gets on, it is the passing stream that this unit waits for.
    barred_by = (cause or first) if walk_of(world, leader).stuck else 0
    unit.blocker = solid.last_blocker = barred_by or solid.yield_to


@kernel
def _pause_after(world: World, unit: Entity, leader: Entity) -> int:
    """One that keeps being driven back by an oncoming stream hangs back, to let more of it by."""
    solid = solid_of(world, unit)
    if solid.setbacks and solid.ground_given >= _DRIVEN_FAR and not sent_together(unit, leader):
        pause = min((solid.setbacks + 1) * _WAIT_OUT_TICKS, _WAIT_OUT_TICKS_MAX)
        return min(pause, walk_of(world, unit).anchor_tick + _IN_PLACE_TICKS_MAX - world.clock.tick)
    if not walk_of(world, leader).clear_steps or is_held_up(world, unit):
        return 0
    return min(solid.setbacks * _HANG_BACK_TICKS, _HANG_BACK_TICKS_MAX)


@kernel
def _stop_backing(world: World, unit: Entity, leader: Entity) -> None:
    solid = solid_of(world, unit)
    solid.backing_tick = solid.backs_from = solid.yield_to = 0
    if is_walking(world, unit) and unit.moved_tick > world.clock.tick - 2 * BACKING_TICKS:
        pause = _pause_after(world, unit, leader)
        solid.setbacks += 1
        if pause > 0 and is_walking(world, leader):
            solid.yield_to, solid.yield_tick = leader.id, world.clock.tick + pause
            solid.yield_span = YIELD_TICKS
    solid.ground_given = 0


@kernel
def back_off(world: World, unit: Entity) -> bool:
    """Spend this tick making room for a leader. False if the unit may get on with its order."""
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    leader, ticks_left = world.entities[solid.backs_from], solid.backing_tick - world.clock.tick
    solid.yield_tick = 0
    if ticks_left <= 0 or unit.lodged or not leads(world, leader):
        _stop_backing(world, unit, leader)
        return False
    end_retreat(world, unit)
    if solid.boxed_in and (world.clock.tick + unit.id) % _RETRY_TICKS:
        unit.wait, unit.blocker = Wait.UNIT, solid.last_blocker
        return True
    solid.boxed_in = False
    if _own_way_leads_off(world, unit, leader):
        return False
    unit.wait, unit.blocker, walk.clear_steps = Wait.UNIT, solid.yield_to, 0
    far = solid_of(world, leader).leads_wide and walk.activity != Activity.IDLE
    if BACKING_TICKS - ticks_left <= (_WIDE_PRESS_TICKS if far else _PRESS_TICKS):
        look_around(world, unit, traits_of(world, unit).step + 1)
        fan = _fan_of(world, unit, leader)
        if _step_back(world, unit, fan):
            prolong(world, leader)
        else:
            _pass_it_on(world, unit, leader, fan)
    return True
