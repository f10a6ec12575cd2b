"""A unit that stands where it does not fit, and its way out."""

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, step_along
from wayfield_sim.movement import models
from wayfield_sim.movement.bodies import check_footing
from wayfield_sim.movement.legs import is_walking
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.placing import room_near
from wayfield_sim.movement.travel import cancel, head_for
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import closest_legal, closest_reachable
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_EXIT_DISTANCE_MAX = 256 * FINE


@kernel
def _choose_exit(world: World, unit: Entity, goal_x: int, goal_y: int) -> bool:
    walk = walk_of(world, unit)
    traits = traits_of(world, unit)
    found, x, y = closest_legal(world.terrain, traits.body, goal_x, goal_y)
    if not found:
        return False
    east, north = goal_x - unit.x, goal_y - unit.y
    dx, dy = step_along(east, north, length(east, north), traits.step)
    _, x, y = closest_reachable(world.terrain, traits.body, x, y, unit.x + dx, unit.y + dy)
    if length(x - unit.x, y - unit.y) > _EXIT_DISTANCE_MAX:
        _, x, y = closest_legal(world.terrain, traits.body, unit.x, unit.y)
    if is_taken(world, unit, x, y):
        x, y = room_near(world, unit.id, traits, x, y)
    head_for(world, unit, x, y)
    walk.aim_x, walk.aim_y = x, y
    return True


@kernel
def _exit_holds(world: World, unit: Entity) -> bool:
    """Whether it is getting on towards a free place. Choosing afresh each tick could dither."""
    walk = walk_of(world, unit)
    x, y = walk.dest_x, walk.dest_y
    chosen = (
        is_walking(world, unit) and walk.clear_steps > 0 and walk.aim_x == x and walk.aim_y == y
    )
    near = length(x - unit.x, y - unit.y) <= _EXIT_DISTANCE_MAX
    return chosen and near and fits(world.terrain, traits_of(world, unit).body, x, y)


@kernel
def work_loose(world: World, unit: Entity, goal_x: int, goal_y: int) -> bool:
    """Walk a lodged unit out to legal ground, on its goal's side if that is close.

    False if the map has no place for it at all.
    """
    if not (_exit_holds(world, unit) or _choose_exit(world, unit, goal_x, goal_y)):
        return False
    models.walk_at_aim(world, unit, traits_of(world, unit).step)
    check_footing(world, unit)
    if not unit.lodged:
        cancel(world, unit)
    return True
