"""Routing a pinned unit round the standing units that its static route knows nothing of."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT, length, step_along
from wayfield_sim.movement.obstacles import choose_walls, is_wall
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.spots import first_met
from wayfield_sim.routing.hulls import add_box, clear_boxes, hull_waypoint, route_round
from wayfield_sim.routing.service import insert_waypoint, pass_waypoint, waypoint, waypoints_left
from wayfield_sim.terrain.clearance import stoppers
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather, sort_near, span
from wayfield_sim.world.store import World, traits_of

DETOURS_PER_TICK = 2  # for each team
_REJOIN = 256 * FINE  # how far along its route a detour rejoins it, at the least
_REJOIN_TRIES = 3
_MARGIN = 384 * FINE  # how far round the two ends obstacles are collected


@kernel
def point_on_route(world: World, unit: Entity, distance: int) -> tuple[int, int, int]:
    """The point this far along the unit's path, or its end, and the waypoints before it."""
    x, y = unit.x, unit.y
    count = waypoints_left(world.routes, unit.id)
    for ahead in range(count):
        next_x, next_y = waypoint(world.routes, unit.id, ahead)
        leg = length(next_x - x, next_y - y)
        if leg > distance:
            dx, dy = step_along(next_x - x, next_y - y, leg, distance)
            return x + dx, y + dy, ahead
        x, y, distance = next_x, next_y, distance - leg
    return x, y, count - 1


@kernel
def _add_units(world: World, unit: Entity, x: int, y: int, reach: int) -> bool:
    space = world.space
    found = gather(space, unit.id, x, y, 0, traits_of(world, unit).domains, reach)
    sort_near(space)
    for place in range(found):
        other = space.near[place]
        west, south = x + other.dx - other.clearance, y + other.dy - other.clearance
        side = 2 * other.clearance
        if is_wall(world, unit, other.id) and not add_box(
            world.hulls, west, south, west + side, south + side
        ):
            return False
    return True


@kernel
def _run_end(world: World, move_class: int, row: int, start: int, west: int, east: int) -> int:
    """Where the run of blocked cells that begins at `start` ends; `start` if none begins there."""
    cells, mask = world.terrain.cells[row], stoppers(move_class)
    if start > west and cells[start - 1] & mask == mask:
        return start
    end = start
    while end < east and cells[end] & mask == mask:
        end += 1
    return end


@kernel
def _add_walls(world: World, move_class: int, x: int, y: int, reach: int) -> bool:
    """A box for each run of blocked cells, joined with the equal runs above it."""
    rows, columns = world.terrain.cells.shape
    south, north = span(y, reach, CELL_SHIFT, rows)
    west, east = span(x, reach, CELL_SHIFT, columns)
    for row in range(south, north):
        for start in range(west, east):
            end = _run_end(world, move_class, row, start, west, east)
            if end == start or (
                row > south and _run_end(world, move_class, row - 1, start, west, east) == end
            ):
                continue
            top = row + 1
            while top < north and _run_end(world, move_class, top, start, west, east) == end:
                top += 1
            left, right = start << CELL_SHIFT, end << CELL_SHIFT
            if not add_box(world.hulls, left, row << CELL_SHIFT, right, top << CELL_SHIFT):
                return False
    return True


@kernel
def _add_map_edges(world: World) -> None:
    width, height = world.settings.width, world.settings.height
    add_box(world.hulls, -FINE, -FINE, width + FINE, 0)
    add_box(world.hulls, -FINE, height, width + FINE, height + FINE)
    add_box(world.hulls, -FINE, -FINE, 0, height + FINE)
    add_box(world.hulls, width, -FINE, width + FINE, height + FINE)


@kernel
def _find_way_round(world: World, unit: Entity, goal_x: int, goal_y: int) -> int:
    """How many hull waypoints lead to the goal; 0 unless the terrain allows every leg."""
    traits = traits_of(world, unit)
    x, y = (unit.x + goal_x) // 2, (unit.y + goal_y) // 2
    reach = length(goal_x - x, goal_y - y) + _MARGIN
    clear_boxes(world.hulls)
    _add_map_edges(world)
    if not (
        _add_units(world, unit, x, y, reach) and _add_walls(world, traits.move_class, x, y, reach)
    ):
        return 0
    count = route_round(world.hulls, unit.x, unit.y, goal_x, goal_y, traits.radius)
    x, y = unit.x, unit.y
    for place in range(count):
        next_x, next_y = hull_waypoint(world.hulls, place)
        if not line_clear(world.terrain, traits.body, x, y, next_x, next_y):
            return 0
        # A line of units may run on beyond those that the hulls were given.
        if world.survey.search.walls == Walls.SOLID and first_met(world, x, y, next_x, next_y):
            return 0
        x, y = next_x, next_y
    return count


@kernel
def may_detour(world: World, unit: Entity) -> bool:
    """Spend one of the team's hull searches for this tick, if any is left."""
    team = world.teams[unit.team]
    if team.detour_tick != world.clock.tick:
        team.detour_tick, team.detours = world.clock.tick, 0
    if team.detours >= DETOURS_PER_TICK:
        return False
    team.detours += 1
    return True


@kernel
def detour(world: World, unit: Entity, walls: Walls) -> bool:
    """Put a way round these units in front of the unit's path, if there is one."""
    choose_walls(world, unit, 0, walls)
    for attempt in range(1, _REJOIN_TRIES + 1):
        x, y, passed = point_on_route(world, unit, attempt * _REJOIN)
        if is_taken(world, unit, x, y):
            continue
        count = _find_way_round(world, unit, x, y)
        for _ in range(passed if count else 0):
            pass_waypoint(world.routes, unit.id)
        for place in range(count - 1, -1, -1):
            x, y = hull_waypoint(world.hulls, place)
            insert_waypoint(world.routes, unit.id, x, y)
        return count > 0
    return False
