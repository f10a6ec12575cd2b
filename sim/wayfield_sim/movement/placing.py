"""Finding somewhere to put a unit down: near a point, or beside a footprint."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import CELL_SHIFT, FINE_CELL, isqrt, squared
from wayfield_sim.movement.occupancy import is_taken, is_vacant
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import approach, connected, room
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

UNSTUCK_SPACING = 64 * FINE
UNSTUCK_CANDIDATES = 300
POCKET_CELLS = 1024  # a unit with less room than this may be walled in
_NEARBY_CANDIDATES = 25 * 25
_FAILURES_PER_TICK = 256
_FEW_CANDIDATES = 1
_COMPASS = ((-1, 0), (0, -1), (1, 0), (0, 1))  # west, south, east, north
_FAR = 1 << 62


@kernel
def spiral_on(candidate: int, column: int, row: int) -> tuple[int, int]:
    """The place after this one on a square spiral that starts at (0, 0) and first goes south."""
    east, north = _COMPASS[isqrt(4 * candidate + 1) & 3]
    return column + east, row + north


@kernel
def _candidates(world: World, most: int) -> int:
    """Once many searches have failed in a tick, as they do in a pile, the rest are short."""
    counters, tick = world.counters, world.clock.tick
    if counters.no_room_tick != tick:
        counters.no_room_tick, counters.no_room = tick, 0
    return _FEW_CANDIDATES if tick and counters.no_room >= _FAILURES_PER_TICK else most


@kernel
def unstuck(world: World, unit: int, traits: Traits, x: int, y: int) -> tuple[bool, int, int]:
    """The first vacant place on the unstuck spiral; failing that, the point asked for."""
    column = row = 0
    for candidate in range(_candidates(world, UNSTUCK_CANDIDATES)):
        try_x, try_y = x + column * UNSTUCK_SPACING, y + row * UNSTUCK_SPACING
        if is_vacant(world, unit, traits, try_x, try_y):
            return True, try_x, try_y
        column, row = spiral_on(candidate, column, row)
    world.counters.no_room += 1
    return False, x, y


@kernel
def vacant_near(world: World, unit: int, traits: Traits, x: int, y: int) -> tuple[bool, int, int]:
    """A vacant place close to a legal point, and joined to it; failing that, the point."""
    column = row = 0
    for candidate in range(_candidates(world, _NEARBY_CANDIDATES)):
        try_x, try_y = x + column * FINE_CELL, y + row * FINE_CELL
        if is_vacant(world, unit, traits, try_x, try_y) and connected(
            world.terrain, traits.body, x, y, try_x, try_y
        ):
            return True, try_x, try_y
        column, row = spiral_on(candidate, column, row)
    world.counters.no_room += 1
    return False, x, y


@kernel
def room_near(world: World, unit: int, traits: Traits, x: int, y: int) -> tuple[int, int]:
    """For a unit that must go somewhere: a place joined to a legal point, or else any near it."""
    found, x, y = vacant_near(world, unit, traits, x, y)
    if not found:
        _, x, y = unstuck(world, unit, traits, x, y)
    return x, y


@kernel
def _ring_size(world: World, fixture: int) -> int:
    outline = world.outlines[world.fixtures[fixture].shape]
    return 2 * (((outline.east - outline.west + outline.north - outline.south) >> CELL_SHIFT) + 2)


@kernel
def _ring_point(world: World, fixture: int, gap: int, place: int) -> tuple[int, int]:
    """Points `gap` outside a fixture's outline, a cell apart, on opposite sides in turn."""
    site = world.fixtures[fixture]
    outline = world.outlines[site.shape]
    west, east = outline.west - gap, outline.east + gap
    south, north = outline.south - gap, outline.north + gap
    columns = ((outline.east - outline.west) >> CELL_SHIFT) + 1
    along, far_side = place >> 1, place & 1
    if along < columns:
        first = outline.west - FINE_CELL // 2
        x, y = first + (along + far_side) * FINE_CELL, north if far_side else south
    else:
        first = outline.south - FINE_CELL // 2
        x, y = west if far_side else east, first + (along - columns + far_side) * FINE_CELL
    return x + (site.cell_x << CELL_SHIFT), y + (site.cell_y << CELL_SHIFT)


@kernel
def open_side(
    world: World, traits: Traits, fixture: int, gap: int, x: int, y: int
) -> tuple[bool, int, int]:
    """The legal point round a fixture that is nearest (x, y), of those with the most room."""
    best_room, best, best_x, best_y = 0, _FAR, x, y
    for place in range(_ring_size(world, fixture)):
        try_x, try_y = _ring_point(world, fixture, traits.radius + gap, place)
        if fits(world.terrain, traits.body, try_x, try_y):
            space = min(room(world.terrain, traits.body, try_x, try_y), POCKET_CELLS)
            distance = squared(try_x - x, try_y - y)
            if space > best_room or (space == best_room and distance < best):
                best_room, best, best_x, best_y = space, distance, try_x, try_y
    return best != _FAR, best_x, best_y


@kernel
def free_side(world: World, unit: Entity, fixture: int) -> tuple[bool, int, int]:
    """The nearest point against a fixture that the unit can reach and nobody is standing on."""
    traits = traits_of(world, unit)
    best, best_x, best_y = _FAR, unit.x, unit.y
    for place in range(_ring_size(world, fixture)):
        x, y = _ring_point(world, fixture, traits.radius, place)
        distance = squared(x - unit.x, y - unit.y)
        if (
            distance < best
            and fits(world.terrain, traits.body, x, y)
            and not is_taken(world, unit, x, y)
            and connected(world.terrain, traits.body, unit.x, unit.y, x, y)
        ):
            best, best_x, best_y = distance, x, y
    return best != _FAR, best_x, best_y


@kernel
def near_side(world: World, unit: Entity, fixture: int) -> tuple[bool, int, int]:
    """Where the unit would meet a footprint, if it can reach it at all."""
    site = world.fixtures[fixture]
    if unit.no_pathing or unit.lodged:
        return True, world.entities[fixture].x, world.entities[fixture].y
    body = traits_of(world, unit).body
    return approach(world.terrain, body, site.shape, site.cell_x, site.cell_y, unit.x, unit.y)
