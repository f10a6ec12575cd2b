"""Asking to walk somewhere. A behaviour asks on every tick, and each answer is a `Status`."""

from wayfield_protocol.codes import Wait
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, squared
from wayfield_sim.movement import models
from wayfield_sim.movement.legs import Status, is_barred, is_walking, short_by
from wayfield_sim.movement.lodging import work_loose
from wayfield_sim.movement.occupancy import is_taken
from wayfield_sim.movement.placing import free_side, near_side
from wayfield_sim.movement.ranks import is_rank_past
from wayfield_sim.movement.reaching import seek, waits_to_seek
from wayfield_sim.movement.travel import dest_holds, head_for, is_at_dest, travel
from wayfield_sim.routing.service import join_group, plan, waypoint, waypoints_left
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.queries import closest_in_rect, connected
from wayfield_sim.world.crowd.walk import Goal, Walk
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_DRIFT_MIN = 16 * FINE
_DRIFT_SHARE = 4  # a chase is routed again when its quarry has moved this part of the distance
_SIDE_SEARCH_DISTANCE = 384 * FINE
_SIDE_SEARCH_TICKS = 8  # without progress, from one look for a free side to the next


@kernel
def _set_goal(world: World, unit: Entity, goal: Goal, site: int, range: int) -> Walk:
    walk = walk_of(world, unit)
    walk.goal, walk.site, walk.range = goal, site, range
    return walk


@kernel
def _head_near(world: World, unit: Entity, x: int, y: int) -> bool:
    """Head for a point, or the closest that the unit can reach."""
    found = True
    if not unit.no_pathing:
        found, x, y = seek(world, unit, x, y)
    if found:
        head_for(world, unit, x, y)
    return found


@kernel
def _come_loose(world: World, unit: Entity, x: int, y: int) -> Status:
    return Status.UNDER_WAY if work_loose(world, unit, x, y) else Status.UNREACHABLE


@kernel
def _lets_rank_by(world: World, unit: Entity, x: int, y: int) -> bool:
    """Whether it still stands. It takes a route now, from the same router as the rest."""
    routes, body = world.routes, traits_of(world, unit).body
    if not waypoints_left(routes, unit.id) and fits(world.terrain, body, x, y):
        join_group(routes, unit.id, unit.click_x, unit.click_y, unit.group)
        plan(routes, world.terrain, unit.id, unit.team, body, unit.x, unit.y, x, y)
    if waypoints_left(routes, unit.id):
        x, y = waypoint(routes, unit.id, 0)
    if is_rank_past(world, unit, x, y):
        unit.start_tick = 0
    return unit.start_tick != 0


@kernel
def go_to_point(world: World, unit: Entity, goal: Goal, x: int, y: int) -> Status:
    """Walk to a point, or as near as the terrain allows, at the pace of the unit's group."""
    if unit.lodged:
        return _come_loose(world, unit, x, y)
    if not walk_of(world, unit).has_dest:
        may_stand = world.clock.tick < unit.start_tick and not is_walking(world, unit)
        if may_stand and _lets_rank_by(world, unit, x, y):
            unit.wait = Wait.LEADER
            return Status.UNDER_WAY
        _set_goal(world, unit, goal, 0, 0)
        if waits_to_seek(world, unit, x, y):
            return Status.UNDER_WAY
        if not _head_near(world, unit, x, y):
            return Status.UNREACHABLE
        if unit.group > 1:
            join_group(world.routes, unit.id, unit.click_x, unit.click_y, unit.group)
    return travel(world, unit, unit.pace)


@kernel
def go_into_square(world: World, unit: Entity, x: int, y: int, range: int) -> Status:
    """Walk until within `range` of a point on both axes."""
    if unit.lodged or unit.no_pathing:
        return go_to_point(world, unit, Goal.FIXTURE, x, y)
    traits = traits_of(world, unit)
    if not _set_goal(world, unit, Goal.FIXTURE, 0, 0).has_dest:
        west, east = max(0, x - range), min(world.settings.width - 1, x + range)
        south, north = max(0, y - range), min(world.settings.height - 1, y + range)
        found, x, y = closest_in_rect(
            world.terrain, traits.body, west, south, east, north, unit.x, unit.y
        )
        if not (found and connected(world.terrain, traits.body, unit.x, unit.y, x, y)):
            return Status.UNREACHABLE
        head_for(world, unit, x, y)
    return travel(world, unit, traits.step)


@kernel
def go_to_fixture(world: World, unit: Entity, goal: Goal, fixture: Entity, range: int) -> Status:
    """Walk to a footprint's near side, or to a free part of it when others stand there.

    CROWDED means that no part is free.
    """
    if unit.lodged:
        return _come_loose(world, unit, fixture.x, fixture.y)
    if not dest_holds(world, unit):
        found, x, y = near_side(world, unit, fixture.id)
        if not found:
            return Status.UNREACHABLE
        head_for(world, unit, x, y)
    walk = _set_goal(world, unit, goal, fixture.id, range)
    due = walk.stuck % _SIDE_SEARCH_TICKS == _SIDE_SEARCH_TICKS // 2
    close = due and length(walk.dest_x - unit.x, walk.dest_y - unit.y) < _SIDE_SEARCH_DISTANCE
    if close and is_taken(world, unit, walk.dest_x, walk.dest_y):
        found, x, y = free_side(world, unit, fixture.id)
        if not found:
            walk.stuck += 1
            return Status.CROWDED
        head_for(world, unit, x, y)
    status = travel(world, unit, traits_of(world, unit).step)
    if status != Status.CROWDED:
        return status
    models.insist(world, unit)
    return Status.UNDER_WAY


@kernel
def _is_misled(world: World, unit: Entity) -> bool:
    """Whether it is barred in range of where its foe was, so that no search would move it."""
    chases = is_barred(world, unit) and walk_of(world, unit).goal == Goal.FOE
    return chases and short_by(world, unit, unit.x, unit.y) < 0


@kernel
def _pursue(world: World, unit: Entity, x: int, y: int, reach: int) -> Status:
    if unit.lodged:
        return _come_loose(world, unit, x, y)
    walk = walk_of(world, unit)
    drift = squared(x - walk.quarry_x, y - walk.quarry_y)
    allowed = max(_DRIFT_MIN**2, squared(x - unit.x, y - unit.y) // _DRIFT_SHARE**2)
    if (
        drift > allowed
        or (drift and _is_misled(world, unit))
        or is_at_dest(world, unit)
        or not walk.has_dest
    ):
        if waits_to_seek(world, unit, x, y):
            return Status.UNDER_WAY
        walk.quarry_x, walk.quarry_y = x, y
        if not _head_near(world, unit, x, y) or is_at_dest(world, unit):
            return Status.UNREACHABLE
    status = travel(world, unit, reach)
    return Status.UNDER_WAY if status == Status.ARRIVED else status


@kernel
def go_after(world: World, unit: Entity, x: int, y: int, range: int, reach: int) -> Status:
    """Walk up to `reach` after a point that may move. UNREACHABLE once it can get no nearer.

    One that has to go round others is content to get within `range`.
    """
    _set_goal(world, unit, Goal.LEADER, 0, range)
    return _pursue(world, unit, x, y, reach)


@kernel
def chase(world: World, unit: Entity, foe: Entity, range: int, reach: int) -> Status:
    """`go_after` a foe's middle, to bring its edge within `range` of the unit's."""
    ours, theirs = traits_of(world, unit), traits_of(world, foe)
    if theirs.mobile:
        _set_goal(world, unit, Goal.FOE, 0, range + ours.radius + theirs.radius)
    else:
        _set_goal(world, unit, Goal.FOE, foe.id, range)
    status = _pursue(world, unit, foe.x, foe.y, reach)
    if status == Status.CROWDED:
        models.insist(world, unit)
    return status
