"""Who is caught in a circle, by a splash or an ability."""

from wayfield_sim.behaviours.reach import distance_from
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.records import NEUTRAL, Entity
from wayfield_sim.world.space import BLOCK_SHIFT, BUCKET_SHIFT, sort_near, span
from wayfield_sim.world.store import World, traits_of


@kernel
def is_scenery(world: World, entity: Entity) -> bool:
    """A mine or a tree, or a bridge or the like that has no owner."""
    traits = traits_of(world, entity)
    unowned = entity.owner == NEUTRAL and not (traits.mobile or traits.damage)
    return unowned or traits.resource != 0


@kernel
def _consider(world: World, entity: Entity, x: int, y: int, radius: int) -> None:
    exposed = not (entity.hidden or is_scenery(world, entity))
    if exposed and distance_from(world, x, y, entity) <= radius:
        world.space.near[world.space.extents.found].id = entity.id
        world.space.extents.found += 1


@kernel
def _catch_units(world: World, x: int, y: int, radius: int) -> None:
    """Of a pile, it takes no more than could stand side by side."""
    space = world.space
    south, north = span(y, radius + space.extents.unit_radius, BUCKET_SHIFT, space.units.shape[0])
    west, east = span(x, radius + space.extents.unit_radius, BUCKET_SHIFT, space.units.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            unit, left = space.units[row, column] + 0, space.extents.bucket_capacity
            while unit and left:
                _consider(world, world.entities[unit], x, y, radius)
                unit, left = space.discs[unit].next + 0, left - 1


@kernel
def _catch_fixtures(world: World, x: int, y: int, radius: int) -> None:
    space = world.space
    reach = radius + 2 * space.extents.fixture_radius
    south, north = span(y, reach, BLOCK_SHIFT, space.fixtures.shape[0])
    west, east = span(x, reach, BLOCK_SHIFT, space.fixtures.shape[1])
    for row in range(south, north):
        for column in range(west, east):
            fixture = space.fixtures[row, column] + 0
            while fixture:
                _consider(world, world.entities[fixture], x, y, radius)
                fixture = space.discs[fixture].next + 0


@kernel
def catch(world: World, x: int, y: int, radius: int) -> int:
    """Fill `fights.caught`, by id, with all but scenery whose edge is within the circle."""
    space = world.space
    space.extents.found = 0
    _catch_units(world, x, y, radius)
    _catch_fixtures(world, x, y, radius)
    sort_near(space)
    for place in range(space.extents.found):
        world.fights.caught[place] = space.near[place].id
    return space.extents.found
