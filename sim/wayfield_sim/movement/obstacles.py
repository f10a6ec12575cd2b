"""Which units a search for a way round treats as walls."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.movement.legs import is_walking, short_by
from wayfield_sim.movement.occupancy import is_held_up, stands, stands_in_view
from wayfield_sim.world.crowd.flow import Rest
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.crowd.walk import Activity, Goal, WalkState
from wayfield_sim.world.fog import sees_place
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import has_only_soft_friends
from wayfield_sim.world.store import World, flow_of, traits_of, walk_of


@kernel
def can_give_way(world: World, asker: Entity, other: Entity) -> bool:
    """Walkers can, and friends with nothing to do but wait. Units at work or on hold cannot."""
    if other.lodged or not other.window:
        return False
    return is_walking(world, other) or (
        walk_of(world, other).activity <= Activity.WAITING and other.team == asker.team
    )


@kernel
def _is_in_goal(world: World, unit: Entity, x: int, y: int, radius: int) -> bool:
    """Whether a disc takes up some of the ground from which the unit would do its work."""
    walk = walk_of(world, unit)
    if not walk.range or walk.goal == Goal.LEADER or flow_of(world, unit).rest == Rest.LEAVING:
        return False
    bodies = traits_of(world, unit).radius + radius
    if walk.site:
        return short_by(world, unit, x, y) < bodies
    return squared(walk.quarry_x - x, walk.quarry_y - y) < (walk.range + bodies) ** 2


@kernel
def is_solid_to(world: World, unit: Entity, other: int) -> bool:
    """Under flow: enemies, units on hold, and friends at work in the walker's own goal.

    To squeeze past one of the last would be to stop inside it.
    """
    ours, disc = world.space.discs[unit.id], world.space.discs[other]
    if disc.team != ours.team or disc.holds or ours.holds:
        return True
    if not _is_in_goal(world, unit, disc.x, disc.y, disc.radius):
        return False
    theirs = world.walks[other]
    return theirs.activity == Activity.BUSY and theirs.state == WalkState.STANDING


@kernel
def may_meet_solids(world: World, unit: Entity, x: int, y: int, reach: int) -> bool:
    """False if no unit within `reach` of its body at (x, y) is solid to it. It reads no unit."""
    space = world.space
    far = space.discs[unit.id].radius + reach + 2 * space.extents.unit_radius
    return (
        space.discs[unit.id].holds
        or not has_only_soft_friends(space, unit.id, x, y, reach)
        or _is_in_goal(world, unit, x, y, far)
    )


@kernel
def choose_walls(world: World, unit: Entity, ignored: int, walls: Walls) -> None:
    search = world.survey.search
    search.unit, search.ignored, search.walls = unit.id, ignored, walls


@kernel
def is_wall(world: World, unit: Entity, other: int) -> bool:
    """Needs `choose_walls` first. A unit that the team cannot see is no wall."""
    search, entity = world.survey.search, world.entities[other]
    if other == search.heeded or other == search.ignored:
        return other == search.heeded
    if search.walls == Walls.STALLED:
        return stands_in_view(world, unit.team, other)
    if search.walls == Walls.SOLID:
        wall = is_solid_to(world, unit, other) and is_held_up(world, entity)
    else:
        wall = stands(world, entity) and not (
            search.walls == Walls.FIRM and can_give_way(world, unit, entity)
        )
    return wall and sees_place(world, unit.team, other)
