"""The places that a flood reaches, and the test of a move from one to another."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, length, squared
from wayfield_sim.movement.collision import blocker_of, on_map
from wayfield_sim.movement.obstacles import is_wall, may_meet_solids
from wayfield_sim.terrain.fit import leg_clear
from wayfield_sim.terrain.lattice import nearest_indices, place_of
from wayfield_sim.world.crowd.survey import SPOTS_MAX, Spot, Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, traits_of

PIECE = 3 * FINE_CELL  # the longest step that `hits` takes without overflow


@kernel
def _gather_suspects(world: World, unit: Entity, x: int, y: int, reach: int) -> int:
    """Fill `near` with the units about a point, unless none of them can be a wall."""
    search, disc = world.survey.search, world.space.discs[unit.id]
    if search.walls == Walls.SOLID and not may_meet_solids(world, unit, x, y, reach):
        return 0
    found = gather(world.space, unit.id, x, y, disc.radius, disc.domains, reach)
    search.units += found
    return found


@kernel
def walls_near(world: World, x: int, y: int, reach: int) -> int:
    """Leave in `near` only the units that the flood's unit must walk round, and count them."""
    space, unit, count = world.space, world.entities[world.survey.search.unit], 0
    for place in range(_gather_suspects(world, unit, x, y, reach)):
        if is_wall(world, unit, space.near[place].id):
            space.near[count] = space.near[place]
            count += 1
    space.extents.found = count
    return count


@kernel
def ground_allows(world: World, x: int, y: int, to_x: int, to_y: int) -> bool:
    body = traits_of(world, world.entities[world.survey.search.unit]).body
    return on_map(world, to_x, to_y) and leg_clear(world.terrain, body, x, y, to_x, to_y)


@kernel
def is_move_open(world: World, spot: Spot, x: int, y: int) -> bool:
    """`is_open` for a short move, given `walls_near` of the spot."""
    near = squared(x - spot.x, y - spot.y) < PIECE * PIECE
    free = near and not blocker_of(world, x - spot.x, y - spot.y)
    return free and ground_allows(world, spot.x, spot.y, x, y)


@kernel
def first_met(world: World, x: int, y: int, to_x: int, to_y: int) -> int:
    """A unit that is a wall on the straight way from one point to another, or 0."""
    east, north = to_x - x, to_y - y
    distance = length(east, north)
    pieces = distance // PIECE + 1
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
    return not first_met(world, x, y, to_x, to_y) and ground_allows(world, x, y, to_x, to_y)


@kernel
def window_place(world: World, x: int, y: int) -> tuple[int, int]:
    """The column and row, in the window, of the node nearest a point. They may lie outside it."""
    search = world.survey.search
    column, row = nearest_indices(world.terrain, search.layer, x, y)
    return column - search.west, row - search.south


@kernel
def add_spot(world: World, x: int, y: int, parent: int) -> None:
    search, spots = world.survey.search, world.survey.spots
    if search.spots < SPOTS_MAX:
        spot = spots[search.spots]
        spot.x, spot.y, spot.parent, spot.depth = x, y, parent, spots[parent].depth + 1
        search.spots += 1


@kernel
def node_place(world: World, column: int, row: int) -> tuple[int, int]:
    search = world.survey.search
    x = place_of(world.terrain, search.layer, search.west + column)
    return x, place_of(world.terrain, search.layer, search.south + row)
