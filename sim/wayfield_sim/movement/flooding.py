"""A breadth-first flood from one unit, for which the units that stand about are walls too.

It runs over the unit's own lattice, and close round those that will not move. It tests each move
exactly, so what it finds can be walked.
"""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, TURN, along, angle_of, length, squared
from wayfield_sim.movement.collision import blocker_of, on_map
from wayfield_sim.movement.obstacles import choose_walls, is_wall
from wayfield_sim.routing.service import insert_waypoint
from wayfield_sim.terrain.fit import leg_clear
from wayfield_sim.terrain.grid import prepare
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, nearest_indices, place_of
from wayfield_sim.world.crowd.survey import BLOCK, RIM_POINTS, SPOTS_MAX, WINDOW, Spot, Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import Neighbour, gather, sort_near
from wayfield_sim.world.store import World, traits_of

_PIECE = 3 * FINE_CELL  # the longest step that `hits` takes without overflow
_SHUFFLES = 16  # short steps from the start, for a unit too wedged to walk straight to any node
_RIM_SHARE = 112  # corners this part of the radius outside a disc keep the polygon's sides off it
_RIM_MARGIN = FINE // 16
_RIM_REACH = 3 * FINE_CELL // 2
_BLOCK_REACH = 3 * BLOCK * FINE_CELL // 4 + _RIM_REACH  # from the middle of a block
_LEG_SPOTS_MAX = 16


@kernel
def walls_near(world: World, x: int, y: int, reach: int) -> int:
    """Leave in `near` only the units that the flood's unit must walk round, and count them."""
    space, unit = world.space, world.entities[world.survey.search.unit]
    disc, count = space.discs[unit.id], 0
    found = gather(space, unit.id, x, y, disc.radius, disc.domains, reach)
    world.survey.search.units += found
    for place in range(found):
        if is_wall(world, unit, world.entities[space.near[place].id]):
            space.near[count] = space.near[place]
            count += 1
    space.extents.found = count
    return count


@kernel
def _ground_allows(world: World, x: int, y: int, to_x: int, to_y: int) -> bool:
    body = traits_of(world, world.entities[world.survey.search.unit]).body
    return on_map(world, to_x, to_y) and leg_clear(world.terrain, body, x, y, to_x, to_y)


@kernel
def first_met(world: World, x: int, y: int, to_x: int, to_y: int) -> int:
    """A unit that is a wall on the straight way from one point to another, or 0."""
    east, north = to_x - x, to_y - y
    distance = length(east, north)
    pieces = distance // _PIECE + 1
    for piece in range(pieces):
        walls_near(
            world, x + east * piece // pieces, y + north * piece // pieces, distance // pieces + 2
        )
        wall = blocker_of(world, east // pieces, north // pieces)
        if wall:
            return wall
    return 0


@kernel
def is_open(world: World, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Whether the flood's unit could walk straight from one point to another."""
    return not first_met(world, x, y, to_x, to_y) and _ground_allows(world, x, y, to_x, to_y)


@kernel
def window_place(world: World, x: int, y: int) -> tuple[int, int]:
    """The column and row, in the window, of the node nearest a point. They may lie outside it."""
    search = world.survey.search
    column, row = nearest_indices(world.terrain, search.layer, x, y)
    return column - search.west, row - search.south


@kernel
def _add(world: World, x: int, y: int, parent: int) -> None:
    search, spots = world.survey.search, world.survey.spots
    if search.spots < SPOTS_MAX:
        spot = spots[search.spots]
        spot.x, spot.y, spot.parent, spot.depth = x, y, parent, spots[parent].depth + 1
        search.spots += 1


@kernel
def _try_node(world: World, parent: int, column: int, row: int) -> None:
    survey = world.survey
    search, spot = survey.search, survey.spots[parent]
    inside = 0 <= column < WINDOW and 0 <= row < WINDOW
    if not inside or survey.seen[row, column] == search.stamp:
        return
    x, y = _node_place(world, column, row)
    if not blocker_of(world, x - spot.x, y - spot.y) and _ground_allows(
        world, spot.x, spot.y, x, y
    ):
        survey.seen[row, column] = search.stamp
        _add(world, x, y, parent)


@kernel
def _try_rim(world: World, parent: int, wall: Neighbour) -> None:
    """Add the nearest corners of a polygon round a wall. They lead through any gap beside it."""
    survey, spot, reach = world.survey, world.survey.spots[parent], wall.clearance + _RIM_REACH
    if squared(wall.dx, wall.dy) > reach * reach:
        return
    if survey.rims[wall.id] >> RIM_POINTS != survey.search.stamp:
        survey.rims[wall.id] = survey.search.stamp << RIM_POINTS
    nearest = (angle_of(-wall.dx, -wall.dy) * RIM_POINTS + TURN // 2) // TURN
    radius = wall.clearance + wall.clearance // _RIM_SHARE + _RIM_MARGIN
    for corner in range(nearest - 1, nearest + 2):
        bit = 1 << corner % RIM_POINTS
        if survey.rims[wall.id] & bit:
            continue
        east, north = along(corner % RIM_POINTS * TURN // RIM_POINTS, radius)
        dx, dy = wall.dx + east, wall.dy + north
        free = squared(dx, dy) < _PIECE * _PIECE and not blocker_of(world, dx, dy)
        if free and _ground_allows(world, spot.x, spot.y, spot.x + dx, spot.y + dy):
            survey.rims[wall.id] |= bit
            _add(world, spot.x + dx, spot.y + dy, parent)


@kernel
def _node_place(world: World, column: int, row: int) -> tuple[int, int]:
    search = world.survey.search
    x = place_of(world.terrain, search.layer, search.west + column)
    return x, place_of(world.terrain, search.layer, search.south + row)


@kernel
def _is_in_the_open(world: World, spot: Spot, column: int, row: int) -> bool:
    """Whether the spot is a node with no wall near. Walls are looked for once in each block."""
    survey, inside = world.survey, 0 < column < WINDOW - 1 and 0 < row < WINDOW - 1
    if not inside or _node_place(world, column, row) != (spot.x, spot.y):
        return False
    block_x, block_y, stamp = column // BLOCK, row // BLOCK, survey.search.stamp
    if abs(survey.blocks[block_y, block_x]) != stamp:
        x, y = _node_place(world, block_x * BLOCK + BLOCK // 2, block_y * BLOCK + BLOCK // 2)
        survey.blocks[block_y, block_x] = -stamp if walls_near(world, x, y, _BLOCK_REACH) else stamp
        survey.search.work += 1
    return survey.blocks[block_y, block_x] == stamp


@kernel
def _spread_in_the_open(world: World, parent: int, column: int, row: int) -> None:
    """The terrain has its moves ready, so these cost next to nothing."""
    survey, search = world.survey, world.survey.search
    node = (search.south + row) * world.terrain.extent.stride + search.west + column
    moves = world.terrain.moves[search.layer, node]
    for way in range(len(STEP_X)):
        east, north = column + STEP_X[way], row + STEP_Y[way]
        if moves >> way & 1 and survey.seen[north, east] != search.stamp:
            survey.seen[north, east] = search.stamp
            x, y = _node_place(world, east, north)
            _add(world, x, y, parent)


@kernel
def spread(world: World, place: int) -> None:
    """Add the nodes that are one move from this spot."""
    spot = world.survey.spots[place]
    column, row = window_place(world, spot.x, spot.y)
    if world.survey.search.walls == Walls.SOLID and _is_in_the_open(world, spot, column, row):
        _spread_in_the_open(world, place, column, row)
        return
    world.survey.search.work += 1
    walls_near(world, spot.x, spot.y, _PIECE)
    _try_node(world, place, column, row)
    for way in range(len(STEP_X)):
        _try_node(world, place, column + STEP_X[way], row + STEP_Y[way])
    if world.survey.search.walls >= Walls.FIRM:
        sort_near(world.space)
        for wall in range(world.space.extents.found):
            _try_rim(world, place, world.space.near[wall])


@kernel
def _try_shuffle(world: World, unit: Entity, x: int, y: int) -> None:
    if is_open(world, unit.x, unit.y, x, y):
        _add(world, x, y, 0)


@kernel
def start_flood(world: World, unit: Entity, ignored: int, walls: Walls) -> None:
    """Begin at the unit. The caller then takes each spot in turn, and calls `spread` on it."""
    search, first = world.survey.search, world.survey.spots[0]
    choose_walls(world, unit, ignored, walls)
    search.layer = prepare(world.terrain, traits_of(world, unit).body)
    column, row = nearest_indices(world.terrain, search.layer, unit.x, unit.y)
    search.west, search.south = column - WINDOW // 2, row - WINDOW // 2
    search.stamp += 1
    first.x, first.y, first.parent, first.depth, search.spots = unit.x, unit.y, 0, 0, 1
    spread(world, 0)
    for way in range(_SHUFFLES):
        dx, dy = along(way * TURN // _SHUFFLES, 3 * FINE_CELL // 4)
        _try_shuffle(world, unit, unit.x + dx, unit.y + dy)
    # A passage that the body exactly fills can be entered only from its own column or row.
    _try_shuffle(world, unit, place_of(world.terrain, search.layer, column), unit.y)
    _try_shuffle(world, unit, unit.x, place_of(world.terrain, search.layer, row))


@kernel
def straighten(world: World, last: int) -> int:
    """Cut the corners of the way to a spot, and return how many are left."""
    spots, corners = world.survey.spots, 0
    while last:
        spot = spots[last]
        for _ in range(_LEG_SPOTS_MAX):
            earlier = spots[spots[spot.parent].parent]
            if not spot.parent or not is_open(world, earlier.x, earlier.y, spot.x, spot.y):
                break
            spot.parent = spots[spot.parent].parent
        last, corners = spot.parent, corners + 1
    return corners


@kernel
def lay_way(world: World, last: int, skipped: int) -> None:
    """Put the way to a spot in front of the unit's path, less its `skipped` last corners."""
    spots = world.survey.spots
    while last:
        if skipped <= 0:
            insert_waypoint(world.routes, world.survey.search.unit, spots[last].x, spots[last].y)
        last, skipped = spots[last].parent, skipped - 1


@kernel
def has_flooded(world: World, x: int, y: int, cells: int) -> bool:
    """Whether the last flood reached a node within this many cells of a point."""
    survey, (column, row) = world.survey, window_place(world, x, y)
    for north in range(max(row - cells, 0), min(row + cells + 1, WINDOW)):
        for east in range(max(column - cells, 0), min(column + cells + 1, WINDOW)):
            if survey.seen[north, east] == survey.search.stamp:
                return True
    return False
