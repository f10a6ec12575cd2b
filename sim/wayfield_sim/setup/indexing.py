"""Deriving the terrain and the indexes from a table of entities."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.service import prepare_sectors
from wayfield_sim.terrain.footprints import stamp
from wayfield_sim.terrain.grid import prepare, prepare_jumps
from wayfield_sim.world.lifecycle import index
from wayfield_sim.world.store import World, traits_of


@kernel
def index_fixtures(world: World) -> None:
    for number in range(1, world.clock.rows):
        entity, site = world.entities[number], world.fixtures[number]
        if not traits_of(world, entity).mobile:
            index(world, entity)
            if entity.alive:
                stamp(world.terrain, site.shape, site.cell_x, site.cell_y, True)


@kernel
def prepare_routing(world: World) -> None:
    """Build now the layers that the living units need, so that their first order is not late."""
    for number in range(1, world.clock.rows):
        entity = world.entities[number]
        if entity.alive and traits_of(world, entity).mobile:
            layer = prepare(world.terrain, traits_of(world, entity).body)
            prepare_jumps(world.terrain, layer)
            prepare_sectors(world.routes, world.terrain, layer)
