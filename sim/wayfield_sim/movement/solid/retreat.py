"""Walking to a place off another unit's route, when one step aside cannot clear the way."""

from wayfield_protocol.codes import Wait
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, squared
from wayfield_sim.movement.bypass import lay_lane
from wayfield_sim.movement.flooding import lay_way, spread, start_flood, straighten
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.solid.priority import corner
from wayfield_sim.movement.solid.settling import BLOCKED_TICKS
from wayfield_sim.movement.solid.walking import end_lead, end_retreat, start_afresh, walk_at_aim
from wayfield_sim.routing.service import pass_waypoint, replan, waypoint, waypoints_left
from wayfield_sim.routing.state import WAYPOINTS_MAX
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.crowd.walk import Activity
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, solid_of, traits_of, walk_of

_MOVES_MAX = 64
_LOOK_ON = 10  # moves that the flood goes on for, in case there is a roomier place
_LANE_MARGIN = 8 * FINE
_PASS_ON_TICKS = 6  # held up this long by an idle friend, it sends that one aside in turn
_SLACK_TICKS = 12
_LINGER_TICKS_MAX = 60


@kernel
def _is_off_lane(world: World, x: int, y: int, clearance: int) -> bool:
    lane = world.survey.lane
    for place in range(world.survey.search.lane):
        if squared(lane[place].x - x, lane[place].y - y) < clearance * clearance:
            return False
    return True


@kernel
def _is_roomy(world: World, other: Entity, x: int, y: int, clearance: int) -> bool:
    """Whether the other unit would have room beside this place, as in no corridor it has."""
    body, sides = traits_of(world, other).body, 0
    for way in range(4):
        sides += fits(world.terrain, body, x + STEP_X[way] * clearance, y + STEP_Y[way] * clearance)
    return sides > 2


@kernel
def _find_refuge(world: World, unit: Entity, other: Entity, ignored: int, walls: Walls) -> int:
    """The unit's nearest spot off the other's path, by preference a roomy one; or 0."""
    survey = world.survey
    clearance = traits_of(world, unit).radius + traits_of(world, other).radius + _LANE_MARGIN
    start_flood(world, unit, ignored, walls)
    place, first, moves_max = 1, 0, _MOVES_MAX
    while place < survey.search.spots and survey.spots[place].depth <= moves_max:
        spot = survey.spots[place]
        if _is_off_lane(world, spot.x, spot.y, clearance):
            if _is_roomy(world, other, spot.x, spot.y, clearance):
                return place
            if not first:
                first, moves_max = place, spot.depth + _LOOK_ON
        spread(world, place)
        place += 1
    return first


@kernel
def _refuge(world: World, unit: Entity, other: Entity, ignored: int) -> int:
    """One that it can walk to as things stand, or else one that it must ask its way to."""
    lay_lane(world, other)
    return _find_refuge(world, unit, other, ignored, Walls.HELD_UP) or _find_refuge(
        world, unit, other, ignored, Walls.FIRM
    )


@kernel
def _ticks_for(world: World, unit: Entity, moves: int) -> int:
    return 3 * moves * FINE_CELL // (2 * traits_of(world, unit).step) + _SLACK_TICKS


@kernel
def _set_off(world: World, unit: Entity, other: Entity, refuge: int) -> None:
    solid = solid_of(world, unit)
    moves = world.survey.spots[refuge].depth
    edit(world, unit.id)
    replan(world.routes, unit.id)
    lay_way(world, refuge, straighten(world, refuge) - WAYPOINTS_MAX)
    corner(world, unit)
    start_afresh(world, unit)
    solid.stands_back |= is_barred(world, unit)
    solid.retreat_for, solid.side, solid.in_lane = other.id, 0, False
    solid.retreat_tick = solid.rank_tick = world.clock.tick + 2 * _ticks_for(world, unit, moves)
    solid.linger = min(_ticks_for(world, other, moves + 2), _LINGER_TICKS_MAX)
    include(world.awake, unit.id)


@kernel
def send_aside(world: World, asker: Entity, other: Entity) -> bool:
    """Send the other unit off the asker's route, if it can get there with the asker where it is."""
    world.survey.search.heeded = asker.id
    refuge = _refuge(world, other, asker, 0)
    world.survey.search.heeded = 0
    if refuge:
        _set_off(world, other, asker, refuge)
    return refuge != 0


@kernel
def let_out(world: World, asker: Entity, other: Entity) -> bool:
    """The asker stands in the other's only way out, so it backs off and the other follows."""
    refuge = _refuge(world, other, asker, asker.id)
    if not refuge:
        return False
    _set_off(world, other, asker, refuge)
    world.survey.search.heeded = other.id
    refuge = _refuge(world, asker, other, 0)
    world.survey.search.heeded = 0
    if refuge:
        _set_off(world, asker, other, refuge)
        solid_of(world, other).retreat_tick += (
            solid_of(world, asker).retreat_tick - world.clock.tick
        )
    else:
        end_retreat(world, other)
    return refuge != 0


@kernel
def send_out_past(world: World, asker: Entity, other: Entity) -> bool:
    """Send the other unit off the asker's route, though all who can move stand in its way."""
    lay_lane(world, asker)
    refuge = _find_refuge(world, other, asker, asker.id, Walls.FIRM)
    if refuge:
        _set_off(world, other, asker, refuge)
    return refuge != 0


@kernel
def _is_still_needed(world: World, unit: Entity) -> bool:
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    other = world.entities[solid.retreat_for]
    if not waypoints_left(world.routes, unit.id):
        long_stood = (
            is_walking(world, unit) and world.clock.tick - walk.anchor_tick >= _LINGER_TICKS_MAX
        )
        if walk.activity == Activity.IDLE or long_stood:
            return False
        # Of two that made way for each other, the one that wants to pass goes first.
        if solid_of(world, other).retreat_for == unit.id and not waypoints_left(
            world.routes, other.id
        ):
            return False
    going = other.alive and (is_walking(world, other) or solid_of(world, other).retreat_tick != 0)
    able = unit.window != 0 and not unit.lodged and walk.stuck < BLOCKED_TICKS
    return going and able and world.clock.tick < solid.retreat_tick


@kernel
def retreat(world: World, unit: Entity) -> bool:
    """Spend this tick walking to the refuge, or waiting in it. False once that is over."""
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    routes = world.routes
    if not _is_still_needed(world, unit):
        end_retreat(world, unit)
        return False
    if not waypoints_left(routes, unit.id):
        unit.wait, unit.blocker = Wait.UNIT, solid.retreat_for
        return True
    walk.aim_x, walk.aim_y = waypoint(routes, unit.id, 0)
    walk_at_aim(world, unit, traits_of(world, unit).step)
    if unit.x == walk.aim_x and unit.y == walk.aim_y:
        pass_waypoint(routes, unit.id)
        start_afresh(world, unit)
        if not waypoints_left(routes, unit.id):
            solid.retreat_tick = world.clock.tick + solid.linger
            end_lead(world, unit)
    elif walk.stuck == _PASS_ON_TICKS:
        other = world.entities[unit.blocker]
        if (
            other.id
            and not (is_walking(world, other) or solid_of(world, other).retreat_tick)
            and can_give_way(world, unit, other)
        ):
            send_aside(world, unit, other)
    return True
