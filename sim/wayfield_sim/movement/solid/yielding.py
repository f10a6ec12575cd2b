"""Stepping away from a leader, or out of an overlap. Nobody is ever pushed."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import TURN, UNIT, along, angle_of, leftward, length, step_along
from wayfield_sim.movement.collision import (
    blocker_of,
    hits,
    is_free,
    look_around,
    overlaps,
    terrain_allows,
)
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.ranks import sent_together
from wayfield_sim.movement.solid.leading import press, prolong
from wayfield_sim.movement.solid.retreat import consider_retreat
from wayfield_sim.movement.solid.stances import leads, take_stance, take_the_lead, ticks_in_place
from wayfield_sim.movement.stepping import take_step, turn_to
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, nearest_indices, place_of
from wayfield_sim.world.crowd.solid import Stance
from wayfield_sim.world.crowd.solid_tuning import LEFT, RIGHT
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, solid_of, traits_of, walk_of

_NOTCHES = 24  # round the compass
_FAN_WAYS = 2 * _NOTCHES  # whole steps, then quarter steps
_NODE_WAYS = _FAN_WAYS + len(STEP_X)
_WAYS = _NODE_WAYS + 2
_OVERLAPS_PER_TICK = 32  # a unit that overlaps n times as many tries to get out every nth tick

_Fan = tuple[int, int, int, int]
"""The best notch, the side to turn to from it, and a vector that no step may go against."""


@kernel
def _notch_of(east: int, north: int) -> int:
    return (angle_of(east, north) * _NOTCHES + TURN // 2) // TURN


@kernel
def _way_out(world: World, unit: Entity, fan: _Fan, way: int) -> tuple[int, int]:
    """One candidate step, best first, or (0, 0).

    After the fan come steps to each node around, then to its own node's column or row. Only those
    lead into a passage that the body exactly fills.
    """
    notch, side, east, north = fan
    traits = traits_of(world, unit)
    if way < _FAN_WAYS:
        notch += (way % _NOTCHES + 1) // 2 * (-side if way & 1 else side)
        stride = traits.step if way < _NOTCHES else traits.step // 4
        dx, dy = along(notch % _NOTCHES * TURN // _NOTCHES, stride)
    else:
        layer = world.terrain.bodies[traits.body].layer
        column, row = nearest_indices(world.terrain, layer, unit.x, unit.y)
        if way < _NODE_WAYS:
            column, row = column + STEP_X[way - _FAN_WAYS], row + STEP_Y[way - _FAN_WAYS]
        dx = 0 if way == _NODE_WAYS else place_of(world.terrain, layer, column) - unit.x
        dy = 0 if way > _NODE_WAYS else place_of(world.terrain, layer, row) - unit.y
        dx, dy = step_along(dx, dy, length(dx, dy), traits.step)
    return (dx, dy) if east * dx + north * dy >= 0 or way >= _NODE_WAYS else (0, 0)


@kernel
def _step_out(world: World, unit: Entity, fan: _Fan) -> bool:
    """Turn to the best free step and take it. False if there is none. Needs `look_around`."""
    for way in range(_WAYS):
        dx, dy = _way_out(world, unit, fan, way)
        if (dx or dy) and is_free(world, unit, dx, dy):
            walk_of(world, unit).heading = angle_of(dx, dy)
            take_step(world, unit, angle_of(dx, dy), dx, dy)
            return True
    return False


@kernel
def _pass_it_on(world: World, unit: Entity, leader: Entity, fan: _Fan) -> int:
    """It is boxed in, so it presses all who stand in a way that the terrain leaves it.

    Returns one who could make room for it, or 0 if it is cornered.
    """
    near, extents, first = world.space.near, world.space.extents, 0
    for way in range(_NOTCHES, _WAYS):
        dx, dy = _way_out(world, unit, fan, way)
        if not (blocker_of(world, dx, dy) and terrain_allows(world, unit, dx, dy)):
            continue
        found = 0
        for place in range(extents.found - 1, -1, -1):
            if hits(near[place], dx, dy):
                other = world.entities[near[place].id]
                press(world, leader, unit, other)
                behind = other.id == leader.id or other.id == solid_of(world, unit).presser
                if can_give_way(world, leader, other) and not behind:
                    found = max(found, other.id)
                extents.found -= 1  # each is pressed once
                near[place] = near[extents.found]
        if found and not first:
            first = found
            turn_to(world, unit, angle_of(dx, dy))
    return first


@kernel
def _fan_from(world: World, unit: Entity, leader: Entity) -> _Fan:
    """Away from both its presser and the leader, and off the leader's line."""
    tuning, presser = world.solid_tuning, world.entities[solid_of(world, unit).presser]
    east, north = unit.x - leader.x, unit.y - leader.y
    side = LEFT if leftward(walk_of(world, leader).heading, east, north) >= 0 else RIGHT
    near_x, near_y = along(angle_of(unit.x - presser.x, unit.y - presser.y), UNIT)
    far_x, far_y = along(angle_of(east, north), UNIT - 1)
    aside = tuning.aside_notches if presser.id == leader.id else tuning.back_notches
    return _notch_of(near_x + far_x, near_y + far_y) + side * aside, side, near_x, near_y


@kernel
def _back_away(world: World, unit: Entity, leader: Entity) -> None:
    """A unit may retreat instead, if it is cornered or has no walk of its own to lead on."""
    solid, fan = solid_of(world, unit), _fan_from(world, unit, leader)
    look_around(world, unit, traits_of(world, unit).step + 1)
    stepped, other = _step_out(world, unit, fan), 0
    if stepped:
        solid.stands_back |= is_barred(world, unit)
        prolong(world, leader)
    else:
        other = _pass_it_on(world, unit, leader, fan)
    if other and walk_of(world, leader).stuck:  # else it waits for the stream that is passing
        unit.blocker = other
    cornered = not (stepped or other) and solid_of(world, leader).failures > 0
    if cornered or (stands(world, unit) and (not stepped or leader.blocker == unit.id)):
        consider_retreat(world, unit, leader)


@kernel
def _own_way_leads_off(world: World, unit: Entity, leader: Entity) -> bool:
    """Whether its route is free, and leads away from the leader or is all that it has left."""
    walk, reach = walk_of(world, unit), traits_of(world, unit).step
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    towards = (unit.x - leader.x) * east + (unit.y - leader.y) * north < 0
    pinned = world.clock.tick - unit.moved_tick >= world.solid_tuning.in_place_ticks_max
    if stands(world, unit) or solid_of(world, unit).stands_back or (towards and not pinned):
        return False
    dx, dy = step_along(east, north, length(east, north), reach)
    look_around(world, unit, reach + 1)
    return is_free(world, unit, dx, dy)


@kernel
def _must_yield(world: World, unit: Entity, leader: Entity) -> bool:
    """It does while it is pressed. A walker then hangs back, the longer for each setback."""
    tuning, solid = world.solid_tuning, solid_of(world, unit)
    ticks = world.clock.tick - solid.stance_tick
    if leads(world, leader) and ticks < tuning.yield_ticks:
        return True
    if not (leader.alive and is_walking(world, leader) and is_walking(world, unit)):
        return False
    waits_out = solid.setbacks >= tuning.wait_out_setbacks and not sent_together(unit, leader)
    worth_it = waits_out or not walk_of(world, leader).stuck
    pause = min(solid.setbacks * tuning.hang_back_ticks, tuning.hang_back_ticks_max)
    patient = ticks_in_place(world, unit) < tuning.in_place_ticks_max
    return worth_it and patient and ticks < tuning.lead_span_ticks + pause


@kernel
def give_way(world: World, unit: Entity) -> bool:
    """Spend this tick making room for a leader. False if the unit may get on with its order."""
    tuning, solid = world.solid_tuning, solid_of(world, unit)
    leader, walking = world.entities[solid.leader], is_walking(world, unit)
    if unit.lodged or not _must_yield(world, unit, leader):
        solid.setbacks += walking and unit.moved_tick >= solid.stance_tick - tuning.yield_ticks
        take_stance(world, unit, Stance.NONE)
        return False
    if _own_way_leads_off(world, unit, leader):
        return False
    unit.wait, unit.blocker, walk_of(world, unit).clear_steps = Wait.UNIT, solid.presser, 0
    clearing = solid_of(world, leader).stance >= Stance.CLEARING
    ticks = tuning.clearing_back_ticks if clearing else tuning.back_ticks
    ticks = ticks if walking else tuning.idle_back_ticks
    if world.clock.tick - solid.stance_tick <= ticks and leads(world, leader):
        _back_away(world, unit, leader)
    return True


@kernel
def untangle(world: World, unit: Entity) -> bool:
    """Step out of a leftover overlap, unless walking on clears it. True if that took the tick."""
    solid, near = solid_of(world, unit), world.space.near
    east = north = count = 0
    for place in range(look_around(world, unit, traits_of(world, unit).step + 1)):
        if overlaps(near[place]):
            east, north, count = east - near[place].dx, north - near[place].dy, count + 1
    if not count or unit.lodged:
        solid.untangle_tick = 0
        return False
    walks_on = is_walking(world, unit) and solid.held <= world.solid_tuning.walk_clear_ticks
    if walks_on or not unit.window:
        return False
    if (world.clock.tick + unit.id) % max(1, count // _OVERLAPS_PER_TICK):
        return False
    fan = _notch_of(east, north), LEFT, 0, 0
    if _step_out(world, unit, fan):
        return True
    for place in range(world.space.extents.found):  # those that it overlaps try instead
        if overlaps(near[place]):
            theirs = solid_of(world, edit(world, near[place].id))
            theirs.untangle_tick = theirs.untangle_tick or world.clock.tick
            include(world.awake, near[place].id)
    if solid.stance == Stance.NONE:
        take_the_lead(world, unit, Stance.LEADING, solid.untangle_tick)
    if leads(world, unit):
        _pass_it_on(world, unit, unit, fan)
    return False
