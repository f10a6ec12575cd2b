"""A way round the units that block a route, however far round and however tight."""

from enum import IntEnum, auto

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, length, step_along
from wayfield_sim.movement.flooding import lay_way, spread, start_flood, straighten
from wayfield_sim.movement.legs import short_by
from wayfield_sim.movement.obstacles import choose_walls
from wayfield_sim.movement.occupancy import is_vacant
from wayfield_sim.movement.settling import is_all_but_there, is_walled_off
from wayfield_sim.movement.spots import first_met, is_open, walls_near, window_place
from wayfield_sim.routing.service import (
    insert_waypoint,
    pass_waypoint,
    replan,
    waypoint,
    waypoints_left,
)
from wayfield_sim.routing.state import WAYPOINTS_MAX
from wayfield_sim.world.crowd.survey import LANE_MAX, SPOTS_MAX, WINDOW, Spot, Walls
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_LOOK_ON = 8  # moves that the flood goes on for, in case it can rejoin the route farther along
_GAIN_MIN = 3  # lane points
_STRETCH = 8  # of them, along one leg
_FOLLOWER_FIRST_GAIN_MIN = FINE_CELL // 4
FOLLOWER_GAIN_MIN = 2 * FINE_CELL  # once it has stood barred, or a crowd would never rest
_NEAR_ENOUGH = LANE_MAX  # better than any lane point
_NOWHERE = -1


class Way(IntEnum):
    """What a search has done for a unit."""

    NONE = 0
    CLEAR = auto()  # nothing: no wall is on its route
    ROUND = auto()
    NEARER = auto()  # there is no way round, so it is sent as near to its goal as it can get
    BY_A_WALL = auto()  # a follower is sent near enough, though terrain parts it from its leader


@kernel
def _add_lane_point(world: World, x: int, y: int, passed: int) -> None:
    search = world.survey.search
    point = world.survey.lane[search.lane]
    point.x, point.y, point.passed = x, y, passed
    search.lane += 1


@kernel
def lay_lane(world: World, unit: Entity) -> None:
    """List points along the unit's path to its end: each corner, and one a cell apart between."""
    search, count = world.survey.search, waypoints_left(world.routes, unit.id)
    x, y, search.lane = unit.x + 0, unit.y + 0, 0
    for ahead in range(count):
        next_x, next_y = waypoint(world.routes, unit.id, ahead)
        leg = length(next_x - x, next_y - y)
        for distance in range(0, leg, FINE_CELL):
            if search.lane == LANE_MAX:
                return
            dx, dy = step_along(next_x - x, next_y - y, leg, distance)
            _add_lane_point(world, x + dx, y + dy, ahead)
        x, y = next_x, next_y
    if search.lane < LANE_MAX:
        _add_lane_point(world, x, y, count - 1)


@kernel
def _wall_before(world: World, place: int, back: int) -> int:
    """A wall on the straight way to a lane point from an earlier one, or 0."""
    before, point = world.survey.lane[place - back], world.survey.lane[place]
    return first_met(world, before.x, before.y, point.x, point.y)


@kernel
def _first_obstruction(world: World) -> tuple[int, int]:
    """The first wall on the lane, and the point after it. Each stretch is first tested whole."""
    lane, count, start = world.survey.lane, world.survey.search.lane, 0
    while start < count - 1:
        end = start + 1
        while end < min(start + _STRETCH, count - 1) and lane[end].passed == lane[start].passed:
            end += 1
        if end == start + 1 or _wall_before(world, end, end - start):
            for place in range(start + 1, end + 1):
                wall = _wall_before(world, place, 1)
                if wall:
                    return wall, place
        start = end
    return 0, 0


@kernel
def _last_obstruction(world: World, first: int, beyond: int) -> int:
    """The lane point after the last wall that is within so many points of the first."""
    for place in range(min(first + beyond, world.survey.search.lane - 1), first, -1):
        if _wall_before(world, place, 1):
            return place
    return first


@kernel
def first_in_the_way(world: World, unit: Entity, walls: Walls) -> tuple[int, int]:
    """The first such wall on the unit's route, and how many cells ahead it is; or zeros."""
    choose_walls(world, unit, 0, walls)
    lay_lane(world, unit)
    return _first_obstruction(world)


@kernel
def _mark_lane(world: World, first: int) -> None:
    """Mark the nodes beside the free points of the lane, from this one on."""
    survey = world.survey
    for place in range(first, survey.search.lane):
        point = survey.lane[place]
        if not walls_near(world, point.x, point.y, 0):
            column, row = window_place(world, point.x, point.y)
            for y in range(max(row - 1, 0), min(row + 2, WINDOW)):
                for x in range(max(column - 1, 0), min(column + 2, WINDOW)):
                    survey.beside[y, x] = survey.search.stamp * LANE_MAX + place


@kernel
def _may_stop_at(world: World, unit: Entity, spot: Spot, waits: bool) -> bool:
    """One that is to wait would only be pushed off a place that another has, and come back."""
    waits = waits or walk_of(world, unit).goal == Goal.LEADER
    return not waits or is_vacant(world, unit.id, traits_of(world, unit), spot.x, spot.y)


@kernel
def _worth(world: World, unit: Entity, place: int) -> int:
    """The lane point at which the unit could rejoin its route from this spot."""
    survey, spot = world.survey, world.survey.spots[place]
    if (
        walk_of(world, unit).range
        and short_by(world, unit, spot.x, spot.y) < 0 <= survey.search.short
        and _may_stop_at(world, unit, spot, False)
    ):
        return _NEAR_ENOUGH
    column, row = window_place(world, spot.x, spot.y)
    if not (0 <= column < WINDOW and 0 <= row < WINDOW):
        return _NOWHERE
    stamp, point = divmod(survey.beside[row, column], LANE_MAX)
    x, y = survey.lane[point].x, survey.lane[point].y
    joins = stamp == survey.search.stamp and is_open(world, spot.x, spot.y, x, y)
    return point if joins else _NOWHERE


@kernel
def _take_way(world: World, unit: Entity, last: int, worth: int) -> None:
    routes, corners = world.routes, straighten(world, last)
    if worth != _NEAR_ENOUGH:
        point = world.survey.lane[worth]
        for _ in range(point.passed):
            pass_waypoint(routes, unit.id)
        insert_waypoint(routes, unit.id, point.x, point.y)
    if worth == _NEAR_ENOUGH or waypoints_left(routes, unit.id) + corners > WAYPOINTS_MAX:
        replan(routes, unit.id)
    lay_way(world, last, corners - WAYPOINTS_MAX)


@kernel
def _next_best(world: World, unit: Entity) -> int:
    """Of the spots flooded, the nearest to the goal, if that is all but there and the unit is not.

    A follower has no goal to give up, so it takes any spot that is nearer to its leader.
    """
    spots, best, least = world.survey.spots, 0, world.survey.search.short
    walk, soft = walk_of(world, unit), world.survey.search.walls == Walls.SOLID
    waits = soft and walk.goal != Goal.POINT  # where friends may stand. One at a point settles
    if is_all_but_there(world, unit, unit.x, unit.y):
        return 0
    for place in range(1, world.survey.search.spots):
        short = short_by(world, unit, spots[place].x, spots[place].y)
        if short < least and _may_stop_at(world, unit, spots[place], waits):
            best, least = place, short
    gain_min = FOLLOWER_GAIN_MIN if walk.told_blocked else _FOLLOWER_FIRST_GAIN_MIN
    if walk.goal == Goal.LEADER and least < world.survey.search.short - gain_min:
        return best
    return best if is_all_but_there(world, unit, spots[best].x, spots[best].y) else 0


@kernel
def _best_spot(world: World, unit: Entity) -> tuple[int, int]:
    """Run the flood. Returns the spot from which the unit gets farthest, or 0, and its worth."""
    survey = world.survey
    place, best, best_worth, moves_max = 1, 0, _NOWHERE, SPOTS_MAX
    while place < survey.search.spots and survey.spots[place].depth <= moves_max:
        worth = _worth(world, unit, place)
        if worth > best_worth:
            moves_max = moves_max if best else survey.spots[place].depth + _LOOK_ON
            best, best_worth = place, worth
        spread(world, place)
        place += 1
    return best, best_worth


@kernel
def bypass(world: World, unit: Entity, walls: Walls, beyond: int) -> Way:
    """Send the unit round whoever first obstructs its route, if it can get round.

    It must also get round any others on the next `beyond` cells, or it would only come back.
    """
    survey = world.survey
    _, obstructed = first_in_the_way(world, unit, walls)
    if not obstructed:
        return Way.CLEAR
    obstructed = _last_obstruction(world, obstructed, beyond)
    start_flood(world, unit, 0, walls)
    survey.search.short = short_by(world, unit, unit.x, unit.y)
    _mark_lane(world, min(max(obstructed + 1, _GAIN_MIN), survey.search.lane - 1))
    best, worth = _best_spot(world, unit)
    way = Way.ROUND
    if not best and walls >= Walls.FIRM:
        best, worth, way = _next_best(world, unit), _NEAR_ENOUGH, Way.NEARER
    if not best:
        return Way.NONE
    _take_way(world, unit, best, worth)
    follows = (
        way == Way.ROUND and worth == _NEAR_ENOUGH and walk_of(world, unit).goal == Goal.LEADER
    )
    spot = survey.spots[best]
    return Way.BY_A_WALL if follows and is_walled_off(world, unit, spot.x, spot.y) else way
