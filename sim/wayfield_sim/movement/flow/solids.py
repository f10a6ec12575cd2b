"""Steps among what cannot be pushed: terrain, enemies, and friends that keep their place."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import QUARTER_TURN, along, angle_of, length, squared, step_along
from wayfield_sim.movement.collision import blocker_of, is_free, look_around
from wayfield_sim.movement.obstacles import is_solid_to
from wayfield_sim.movement.stepping import take_step
from wayfield_sim.terrain.fit import out_of_walls
from wayfield_sim.world.crowd.flow import Agent
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

RINGS = 6  # sidesteps on each side, out to a quarter turn
_RING = QUARTER_TURN // RINGS


@kernel
def look_for_solids(world: World, unit: Entity, reach: int) -> None:
    """Gather the units that would stop a step of up to `reach`, for `is_free` to test."""
    near, count = world.space.near, 0
    for place in range(look_around(world, unit, reach + 1)):
        if is_solid_to(world, unit, near[place].id):
            near[count] = near[place]
            count += 1
    world.space.extents.found = count


@kernel
def along_walls(world: World, unit: Entity, agent: Agent, dx: int, dy: int) -> tuple[int, int]:
    """A move with its end put out of any wall, if that is within the unit's reach."""
    x, y = out_of_walls(world.terrain, traits_of(world, unit).body, agent.x + dx, agent.y + dy)
    if squared(x - agent.x, y - agent.y) <= agent.reach * agent.reach:
        return x - agent.x, y - agent.y
    return dx, dy


@kernel
def sidestep(world: World, unit: Entity, dx: int, dy: int, sliding: bool) -> tuple[int, int]:
    """The least deflection of a step that is free, to the right first; or (0, 0).

    A slide keeps only as much of the step as lies in its new direction.
    """
    angle, stride = angle_of(dx, dy), length(dx, dy)
    for ring in range(1, RINGS + (not sliding)):
        kept = along(ring * _RING, stride)[0] if sliding else stride
        for side in (-1, 1):
            dx, dy = along(angle + side * ring * _RING, kept)
            if is_free(world, unit, dx, dy):
                return dx, dy
    return 0, 0


@kernel
def walk_at_aim(world: World, unit: Entity, reach: int) -> None:
    """Step at once, heeding no friend: for a unit that is in a wall, or collides with none."""
    walk = walk_of(world, unit)
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    dx, dy = step_along(east, north, length(east, north), reach)
    walk.heading = angle = angle_of(east, north)
    look_for_solids(world, unit, reach)
    if is_free(world, unit, dx, dy):
        walk.clear_steps, walk.stuck = walk.clear_steps + 1, 0
    else:
        walk.clear_steps, walk.stuck = 0, walk.stuck + 1
        unit.blocker = blocker_of(world, dx, dy)
        dx, dy = sidestep(world, unit, dx, dy, False)
        angle = angle_of(dx, dy)
    if dx or dy:
        take_step(world, unit, angle, dx, dy)
    else:
        unit.wait = Wait.UNIT if unit.blocker else Wait.TERRAIN
