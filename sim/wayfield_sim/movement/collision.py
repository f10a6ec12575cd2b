"""Whether one step is legal: a swept disc against other discs and against the terrain."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.terrain.fit import line_clear
from wayfield_sim.world.records import CAPACITY, Entity
from wayfield_sim.world.space import Neighbour, gather
from wayfield_sim.world.store import World, traits_of


@kernel
def look_around(world: World, unit: Entity, reach: int) -> int:
    """Gather the units that a step of up to `reach` could hit, for `blocker_of` to test."""
    disc = world.space.discs[unit.id]
    if not disc.domains:
        world.space.extents.found = 0
        return 0
    return gather(world.space, unit.id, unit.x, unit.y, disc.radius, disc.domains, reach)


@kernel
def overlaps(other: Neighbour) -> bool:
    return squared(other.dx, other.dy) < other.clearance * other.clearance


@kernel
def hits(other: Neighbour, dx: int, dy: int) -> bool:
    """Whether the step enters the other disc, or deepens an overlap with it. Touching is legal.

    The limits on radius and speed keep the squared cross product inside 63 bits.
    """
    towards = other.dx * dx + other.dy * dy
    step, clearance = squared(dx, dy), other.clearance * other.clearance
    across = other.dx * dy - other.dy * dx
    ends_inside = squared(other.dx - dx, other.dy - dy) < clearance
    cuts_through = (towards < step) & (across * across < clearance * step)
    return (towards > 0) & (ends_inside | cuts_through)


@kernel
def blocker_of(world: World, dx: int, dy: int) -> int:
    """The lowest id among the gathered units that this step hits, or 0."""
    near, blocker = world.space.near, CAPACITY
    for place in range(world.space.extents.found):
        other = near[place]
        blocker = min(blocker, other.id + CAPACITY * (not hits(other, dx, dy)))
    return 0 if blocker == CAPACITY else blocker


@kernel
def still_blocks(world: World, unit: Entity, other: int, dx: int, dy: int) -> bool:
    """Whether this step hits one given unit. It costs far less than `look_around`."""
    ours, theirs, seen = world.space.discs[unit.id], world.space.discs[other], world.space.near[0]
    seen.dx, seen.dy = theirs.x - ours.x, theirs.y - ours.y
    seen.clearance = ours.radius + theirs.radius
    near = max(abs(seen.dx), abs(seen.dy)) <= seen.clearance + abs(dx) + abs(dy)
    solid = ours.domains & theirs.domains != 0 and world.entities[other].alive
    return near and solid and hits(seen, dx, dy)


@kernel
def on_map(world: World, x: int, y: int) -> bool:
    return 0 <= x < world.settings.width and 0 <= y < world.settings.height


@kernel
def terrain_allows(world: World, unit: Entity, dx: int, dy: int) -> bool:
    x, y = unit.x + dx, unit.y + dy
    if unit.no_pathing or unit.lodged:
        return on_map(world, x, y)
    return line_clear(world.terrain, traits_of(world, unit).body, unit.x, unit.y, x, y)


@kernel
def is_free(world: World, unit: Entity, dx: int, dy: int) -> bool:
    """Whether the step is legal. Needs `look_around` first."""
    near, blocked = world.space.near, False
    for place in range(world.space.extents.found):
        blocked |= hits(near[place], dx, dy)
    return not blocked and terrain_allows(world, unit, dx, dy)
