"""One tick along a route: the step, and what a walker does about the unit that stops it."""

from wayfield_protocol.codes import RouterKind, Wait
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length, step_along
from wayfield_sim.movement.collision import terrain_allows
from wayfield_sim.movement.detours import detour, may_detour
from wayfield_sim.movement.legs import Status, set_barred
from wayfield_sim.movement.occupancy import stands_in_view
from wayfield_sim.movement.settling import is_all_but_there
from wayfield_sim.movement.solid.leading import contest
from wayfield_sim.movement.solid.settling import is_crowded_out
from wayfield_sim.movement.solid.stances import start_afresh, ticks_in_place
from wayfield_sim.movement.solid.steering import steer
from wayfield_sim.movement.waypoints import length_beyond_aim, take_aim
from wayfield_sim.routing.service import replan
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, traits_of, walk_of


@kernel
def _note_progress(world: World, unit: Entity, remaining: int) -> None:
    tuning, walk, solid = world.solid_tuning, walk_of(world, unit), solid_of(world, unit)
    gain = max(FINE, traits_of(world, unit).step // tuning.gain_share)
    if walk.clear_steps >= tuning.clear_run_steps:
        solid.best, solid.failures, walk.stuck = remaining, 0, 0
    elif remaining <= solid.best - gain:
        solid.best, walk.stuck = remaining, 0
    elif not walk.clear_steps and unit.wait != Wait.PROPULSION:
        walk.stuck += 1


@kernel
def walk_at_aim(world: World, unit: Entity, reach: int) -> None:
    """One tick of walking with no route: straight at the aim, and past whoever is there."""
    walk = walk_of(world, unit)
    _note_progress(world, unit, length(walk.aim_x - unit.x, walk.aim_y - unit.y))
    if not steer(world, unit, reach):
        contest(world, unit)


@kernel
def _is_off_route(world: World, unit: Entity, reach: int) -> bool:
    """Whether a hindered unit has been deflected so that terrain stops its straight step.

    While a unit stops it too, a new route is seldom any use, so that is rarely looked into.
    """
    tuning, walk = world.solid_tuning, walk_of(world, unit)
    if not unit.blocker or walk.stuck % tuning.detour_retry_ticks != tuning.reroute_ticks:
        return not unit.blocker
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    dx, dy = step_along(east, north, length(east, north), reach)
    return not terrain_allows(world, unit, dx, dy)


@kernel
def _try_detour(world: World, unit: Entity) -> None:
    """Take the hull router's way round standing units. The longer it waits, the less it tries."""
    tuning, solid, tick = world.solid_tuning, solid_of(world, unit), world.clock.tick
    due = walk_of(world, unit).stuck >= tuning.detour_ticks and solid.detour_tick <= tick
    due &= tuning.makes_way
    if due and stands_in_view(world, unit.team, unit.blocker) and may_detour(world, unit):
        wait = min(ticks_in_place(world, unit), tuning.detour_retry_ticks_max)
        solid.detour_tick = tick + tuning.detour_retry_ticks + wait
        if detour(world, unit, Walls.STALLED):
            start_afresh(world, unit)


@kernel
def follow_route(world: World, unit: Entity, reach: int) -> Status:
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    if take_aim(world, unit, reach, solid.held > 0):
        solid.beyond = length_beyond_aim(world, unit)
    if solid.stands_back and world.routes.units[unit.id].router != RouterKind.HULL:
        unit.wait, unit.blocker, walk.clear_steps = Wait.UNIT, solid.last_blocker, 0
        set_barred(world, unit, True)
        return Status.CROWDED if is_all_but_there(world, unit, unit.x, unit.y) else Status.UNDER_WAY
    remaining = length(walk.aim_x - unit.x, walk.aim_y - unit.y) + solid.beyond
    _note_progress(world, unit, remaining)
    if steer(world, unit, reach):
        return Status.UNDER_WAY
    if _is_off_route(world, unit, reach):
        replan(world.routes, unit.id)
    elif walk.stuck and is_crowded_out(world, unit, remaining):
        # With nowhere nearer to stand, it asks nobody to move, and soon settles.
        return Status.CROWDED if walk.stuck >= world.solid_tuning.settle_ticks else Status.UNDER_WAY
    else:
        contest(world, unit)
        _try_detour(world, unit)
    return Status.UNDER_WAY
