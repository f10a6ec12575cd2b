"""Choosing the nearest of several fixtures on foot.

Candidates are taken in order of straight distance, which no walk can beat, so most choices end at
the first: it is in plain sight, and needs no search.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.routing.heap import pop, push
from wayfield_sim.routing.service import walk_length
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

NO_BEST = 1 << 40  # farther than any walk
_ID_BITS = 18
_ID_MASK = (1 << _ID_BITS) - 1


@kernel
def add_candidate(world: World, count: int, fixture: int, distance: int) -> None:
    """Add one to the `count` that there are."""
    push(world.routes.line, count, distance << _ID_BITS | fixture)


@kernel
def take_candidate(world: World, count: int) -> tuple[int, int]:
    """Remove the nearest of the `count` left, and give its id and distance. Ties go by id."""
    key = pop(world.routes.line, count)
    return key & _ID_MASK, key >> _ID_BITS


@kernel
def detour_length(world: World, unit: Entity, x: int, y: int, to_x: int, to_y: int) -> int:
    """By how much the unit's walk between two points would exceed the straight line."""
    if unit.no_pathing or unit.lodged:
        return 0
    body, ends = traits_of(world, unit).body, (x, y, to_x, to_y)
    walk = walk_length(world.routes, world.terrain, unit.team, body, ends)
    return max(walk - length(to_x - x, to_y - y), 0)
