"""A breadth-first flood from one unit, for which the units that stand about are walls too.

It runs over the unit's own lattice, and close round those that will not move. It tests each move
exactly, so what it finds can be walked.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, TURN, along
from wayfield_sim.movement.gaps import RIM_REACH, try_gaps, try_lines
from wayfield_sim.movement.obstacles import choose_walls
from wayfield_sim.movement.spots import (
    PIECE,
    add_spot,
    is_move_open,
    is_open,
    node_place,
    walls_near,
    window_place,
)
from wayfield_sim.routing.service import insert_waypoint
from wayfield_sim.terrain.fit import leeway
from wayfield_sim.terrain.grid import prepare
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y, nearest_indices
from wayfield_sim.world.crowd.survey import BLOCK, STAMP_MAX, WINDOW, Spot, Survey, Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_SHUFFLES = 16  # short steps from the start, for a unit too wedged to walk straight to any node
_BLOCK_REACH = 3 * BLOCK * FINE_CELL // 4 + RIM_REACH  # from the middle of a block
_LEG_SPOTS_MAX = 16


@kernel
def _try_node(world: World, parent: int, column: int, row: int) -> None:
    survey = world.survey
    inside = 0 <= column < WINDOW and 0 <= row < WINDOW
    if not inside or survey.seen[row, column] == survey.search.stamp:
        return
    x, y = node_place(world, column, row)
    if is_move_open(world, survey.spots[parent], x, y):
        survey.seen[row, column] = survey.search.stamp
        add_spot(world, x, y, parent)


@kernel
def _is_in_the_open(world: World, spot: Spot, column: int, row: int) -> bool:
    """Whether the spot is a node with no wall near. Walls are looked for once in each block."""
    survey, inside = world.survey, 0 < column < WINDOW - 1 and 0 < row < WINDOW - 1
    if not inside or node_place(world, column, row) != (spot.x, spot.y):
        return False
    block_x, block_y, stamp = column // BLOCK, row // BLOCK, survey.search.stamp
    if abs(survey.blocks[block_y, block_x]) != stamp:
        x, y = node_place(world, block_x * BLOCK + BLOCK // 2, block_y * BLOCK + BLOCK // 2)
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
            x, y = node_place(world, east, north)
            add_spot(world, x, y, parent)


@kernel
def spread(world: World, place: int) -> None:
    """Add the nodes that are one move from this spot."""
    spot = world.survey.spots[place]
    column, row = window_place(world, spot.x, spot.y)
    if world.survey.search.walls == Walls.SOLID and _is_in_the_open(world, spot, column, row):
        _spread_in_the_open(world, place, column, row)
        return
    world.survey.search.work += 1
    walls_near(world, spot.x, spot.y, PIECE)
    _try_node(world, place, column, row)
    for way in range(len(STEP_X)):
        _try_node(world, place, column + STEP_X[way], row + STEP_Y[way])
    body = traits_of(world, world.entities[world.survey.search.unit]).body
    if leeway(world.terrain, body, spot.x, spot.y) < FINE_CELL:
        try_lines(world, place, column, row)
    if world.survey.search.walls >= Walls.FIRM:
        try_gaps(world, place)


@kernel
def _try_shuffle(world: World, unit: Entity, x: int, y: int) -> None:
    if is_open(world, unit.x, unit.y, x, y):
        add_spot(world, x, y, 0)


@kernel
def _next_stamp(survey: Survey) -> None:
    if survey.search.stamp == STAMP_MAX:
        survey.search.stamp = 0
        for row in range(WINDOW):
            for column in range(WINDOW):
                survey.seen[row, column] = survey.beside[row, column] = 0
                survey.blocks[row // BLOCK, column // BLOCK] = 0
        for unit in range(len(survey.rims)):
            survey.rims[unit] = 0
    survey.search.stamp += 1


@kernel
def start_flood(world: World, unit: Entity, ignored: int, walls: Walls) -> None:
    """Begin at the unit. The caller then takes each spot in turn, and calls `spread` on it."""
    search, first = world.survey.search, world.survey.spots[0]
    choose_walls(world, unit, ignored, walls)
    search.layer = prepare(world.terrain, traits_of(world, unit).body)
    column, row = nearest_indices(world.terrain, search.layer, unit.x, unit.y)
    search.west, search.south = column - WINDOW // 2, row - WINDOW // 2
    _next_stamp(world.survey)
    search.gaps = 0
    first.x, first.y, first.parent, first.depth, search.spots = unit.x, unit.y, 0, 0, 1
    spread(world, 0)
    for way in range(_SHUFFLES):
        dx, dy = along(way * TURN // _SHUFFLES, 3 * FINE_CELL // 4)
        _try_shuffle(world, unit, unit.x + dx, unit.y + dy)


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
