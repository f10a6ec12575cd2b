"""Whether a body could stand somewhere, given the terrain and the units that are there now."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.terrain.fit import fits
from wayfield_sim.world.fixed import Traits
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, traits_of

_JAMMED_TICKS = 48


@kernel
def is_vacant(world: World, unit: int, traits: Traits, x: int, y: int) -> bool:
    """Whether the body fits here and overlaps no unit but `unit`."""
    return fits(world.terrain, traits.body, x, y) and not gather(
        world.space, unit, x, y, traits.radius, traits.domains, 0
    )


@kernel
def stands(unit: Entity) -> bool:
    """Whether it has no walk under way, or no means to go on with it."""
    return not (unit.walking and unit.window) or unit.sealed_in


@kernel
def stands_in_view(world: World, team: int, other: int) -> bool:
    """Whether the team sees this unit standing, or jammed so long that it might as well be."""
    unit = world.entities[other]
    return (stands(unit) or unit.stuck >= _JAMMED_TICKS) and sees_place(world, team, other)


@kernel
def is_taken(world: World, unit: Entity, x: int, y: int) -> bool:
    """Whether a standing unit is in the way of this one standing here. Walkers will move on."""
    traits = traits_of(world, unit)
    for place in range(gather(world.space, unit.id, x, y, traits.radius, traits.domains, 0)):
        if stands_in_view(world, unit.team, world.space.near[place].id):
            return True
    return False
