"""Questions about a world that Python asks. None of them changes its state."""

from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import Table
from wayfield_sim.routing.service import Waypoint, preview
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import closest_legal, closest_reachable
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.store import World, traits_of


@entry
def kind_fits(world: World, kind: int, x: int, y: int) -> bool:
    return fits(world.terrain, world.traits[kind].body, x, y)


@entry
def in_sight(world: World, team: int, entity: int) -> bool:
    return sees_place(world, team, entity)


@entry
def find_route(world: World, unit: int, x: int, y: int, out: Table[Waypoint]) -> int:
    """The static route that a move order would take; returns how many waypoints it has."""
    entity, terrain = world.entities[unit], world.terrain
    body = traits_of(world, entity).body
    found, start_x, start_y = closest_legal(terrain, body, entity.x, entity.y)
    if found:
        found, x, y = closest_reachable(terrain, body, start_x, start_y, x, y)
    return preview(world.routes, terrain, body, start_x, start_y, x, y, out) if found else 0
