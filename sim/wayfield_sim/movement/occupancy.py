"""Whether a body could stand somewhere, given the terrain and the units that are there now."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, step_along
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.terrain.fit import fits, line_clear
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, traits_of, walk_of

_JAMMED_TICKS = 48
_HELD_UP_TICKS = 16  # a walker that has stayed in one place this long is as good as standing


@kernel
def is_vacant(world: World, unit: int, traits: Traits, x: int, y: int) -> bool:
    """Whether the body fits here and overlaps no unit but `unit`."""
    return fits(world.terrain, traits.body, x, y) and not gather(
        world.space, unit, x, y, traits.radius, traits.domains, 0
    )


@kernel
def stands(world: World, unit: Entity) -> bool:
    """Whether it has no walk under way, or no means to go on with it."""
    return not (is_walking(world, unit) and unit.window) or is_barred(world, unit)


@kernel
def is_held_up(world: World, unit: Entity) -> bool:
    return (
        stands(world, unit) or world.clock.tick - walk_of(world, unit).anchor_tick >= _HELD_UP_TICKS
    )


@kernel
def stands_in_view(world: World, team: int, other: int) -> bool:
    """Whether the team sees this unit standing, or jammed so long that it might as well be."""
    unit = world.entities[other]
    return (stands(world, unit) or walk_of(world, unit).stuck >= _JAMMED_TICKS) and sees_place(
        world, team, other
    )


@kernel
def is_taken(world: World, unit: Entity, x: int, y: int) -> bool:
    """Whether a standing unit is in the way of this one standing here. Walkers will move on."""
    traits = traits_of(world, unit)
    for place in range(gather(world.space, unit.id, x, y, traits.radius, traits.domains, 0)):
        if stands_in_view(world, unit.team, world.space.near[place].id):
            return True
    return False


@kernel
def is_way_clear(world: World, unit: Entity, x: int, y: int, distance: int) -> bool:
    """Whether it could walk this far towards a point, and meet no wall and no unit that stands."""
    traits, east, north = traits_of(world, unit), x - unit.x, y - unit.y
    dx, dy = step_along(east, north, length(east, north), distance)
    pieces = distance // traits.radius + 1
    for piece in range(1, pieces + 1):
        if is_taken(world, unit, unit.x + dx * piece // pieces, unit.y + dy * piece // pieces):
            return False
    return line_clear(world.terrain, traits.body, unit.x, unit.y, unit.x + dx, unit.y + dy)
