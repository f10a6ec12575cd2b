"""Moves that take a flood through gaps beside its walls, where no node of the lattice lies."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import (
    FINE_CELL,
    TURN,
    along,
    angle_of,
    isqrt,
    length,
    squared,
    step_along,
)
from wayfield_sim.movement.spots import add_spot, is_move_open, is_open, node_place
from wayfield_sim.world.crowd.survey import GAPS_MAX, RIM_POINTS, Walls
from wayfield_sim.world.records import CAPACITY
from wayfield_sim.world.space import Neighbour, sort_near
from wayfield_sim.world.store import World

_RIM_SHARE = 112  # corners this part of the radius outside a disc keep the polygon's sides off it
_RIM_MARGIN = FINE // 16
RIM_REACH = 3 * FINE_CELL // 2
_TIGHT = 2 * FINE  # with less than this to spare between two walls, their rims may not get through
_MOUTH = 8 * FINE  # how far before and behind such a gap its two spots lie


@kernel
def _rim_radius(clearance: int) -> int:
    return clearance + clearance // _RIM_SHARE + _RIM_MARGIN


@kernel
def _try_rim(world: World, parent: int, wall: Neighbour) -> None:
    """Add the nearest corners of a polygon round a wall. They lead through any gap beside it."""
    survey, spot, reach = world.survey, world.survey.spots[parent], wall.clearance + RIM_REACH
    if squared(wall.dx, wall.dy) > reach * reach:
        return
    if survey.rims[wall.id] >> RIM_POINTS != survey.search.stamp:
        survey.rims[wall.id] = survey.search.stamp << RIM_POINTS
    nearest = (angle_of(-wall.dx, -wall.dy) * RIM_POINTS + TURN // 2) // TURN
    for corner in range(nearest - 1, nearest + 2):
        bit = 1 << corner % RIM_POINTS
        if survey.rims[wall.id] & bit:
            continue
        east, north = along(corner % RIM_POINTS * TURN // RIM_POINTS, _rim_radius(wall.clearance))
        x, y = spot.x + wall.dx + east, spot.y + wall.dy + north
        if is_move_open(world, spot, x, y):
            survey.rims[wall.id] |= bit
            add_spot(world, x, y, parent)


@kernel
def _off_rims(world: World, shift: int, eastward: bool) -> int:
    """How far across a shift along one axis must veer, to end outside the walls' rims.

    The rim of a wall that the spot is already in runs through the spot.
    """
    veer = 0
    for place in range(world.space.extents.found):
        wall = world.space.near[place]
        ahead, aside = (wall.dx, wall.dy) if eastward else (wall.dy, wall.dx)
        clearance = min(wall.clearance, length(ahead, aside))
        if squared(ahead - shift, aside - veer) < clearance * clearance:
            half_chord = isqrt(_rim_radius(clearance) ** 2 - (ahead - shift) ** 2)
            veer = aside - half_chord if aside > 0 else aside + half_chord
    return veer


@kernel
def _try_up_to_rim(world: World, parent: int, wall: Neighbour, eastward: bool) -> None:
    """Move along one axis until the wall's rim is met, if that is before the next node."""
    spot, rim = world.survey.spots[parent], _rim_radius(wall.clearance)
    ahead, aside = (wall.dx, wall.dy) if eastward else (wall.dy, wall.dx)
    shift = abs(ahead) - isqrt(rim * rim - aside * aside) if abs(aside) < wall.clearance else 0
    if 0 < shift < FINE_CELL:
        shift = shift if ahead > 0 else -shift
        x, y = spot.x + shift * eastward, spot.y + shift * (not eastward)
        if is_move_open(world, spot, x, y):
            add_spot(world, x, y, parent)


@kernel
def try_lines(world: World, parent: int, column: int, row: int) -> None:
    """Move on to or along a node's column and row, for a passage that the body fills.

    Needs `walls_near` of the spot first.
    """
    spot, (x, y) = world.survey.spots[parent], node_place(world, column, row)
    seeks_rims = spot.x == x and spot.y == y and world.survey.search.walls >= Walls.FIRM
    for place in range(world.space.extents.found * seeks_rims):
        _try_up_to_rim(world, parent, world.space.near[place], True)
        _try_up_to_rim(world, parent, world.space.near[place], False)
    if spot.x == x or spot.y == y:
        return
    on_column, on_row = _off_rims(world, x - spot.x, True), _off_rims(world, y - spot.y, False)
    if is_move_open(world, spot, x, spot.y + on_column):
        add_spot(world, x, spot.y + on_column, parent)
    if is_move_open(world, spot, spot.x + on_row, y):
        add_spot(world, spot.x + on_row, y, parent)


@kernel
def _is_new_gap(world: World, one: Neighbour, other: Neighbour) -> bool:
    """Whether the body just fits between two walls, and the flood has not yet been through."""
    least, apart = one.clearance + other.clearance, squared(other.dx - one.dx, other.dy - one.dy)
    if not least * least <= apart < (least + _TIGHT) * (least + _TIGHT):
        return False
    survey = world.survey
    for place in range(survey.search.gaps):
        if survey.gaps[place] == one.id * CAPACITY + other.id:
            return False
    return survey.search.gaps < GAPS_MAX


@kernel
def _try_gap(world: World, parent: int, one: Neighbour, other: Neighbour) -> bool:
    """Go straight through the middle of a tight gap. True if that has used up `near`."""
    survey, spot = world.survey, world.survey.spots[parent]
    east, north = other.dx - one.dx, other.dy - one.dy
    apart = length(east, north)
    dx, dy = step_along(east, north, apart, (apart + one.clearance - other.clearance) // 2)
    dx, dy = dx + one.dx, dy + one.dy
    on_x, on_y = step_along(-north, east, apart, _MOUTH)
    if on_x * dx + on_y * dy < 0:
        on_x, on_y = -on_x, -on_y
    if squared(dx - on_x, dy - on_y) > RIM_REACH * RIM_REACH:
        return False
    key, x, y = one.id * CAPACITY + other.id, spot.x + dx, spot.y + dy
    if is_open(world, spot.x, spot.y, x - on_x, y - on_y):
        survey.gaps[survey.search.gaps] = key
        survey.search.gaps += 1
        if is_open(world, x - on_x, y - on_y, x + on_x, y + on_y):
            add_spot(world, x - on_x, y - on_y, parent)
            add_spot(world, x + on_x, y + on_y, survey.search.spots - 1)
    return True


@kernel
def try_gaps(world: World, parent: int) -> None:
    """Needs `walls_near` of the spot first."""
    near, found = world.space.near, world.space.extents.found
    sort_near(world.space)
    for wall in range(found):
        _try_rim(world, parent, near[wall])
    for wall in range(found if world.survey.search.walls == Walls.SOLID else 0):
        for later in range(wall + 1, found):
            one, other = near[wall], near[later]
            if _is_new_gap(world, one, other) and _try_gap(world, parent, one, other):
                return
