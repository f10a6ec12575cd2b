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
from wayfield_sim.movement.solid.priority import contest
from wayfield_sim.movement.solid.settling import SETTLE_TICKS, is_crowded_out
from wayfield_sim.movement.solid.steering import steer
from wayfield_sim.movement.waypoints import length_beyond_aim, take_aim
from wayfield_sim.routing.service import replan
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, traits_of, walk_of

_GAIN_SHARE = 20  # progress is a twentieth of a step or more
_CLEAR_RUN_STEPS = 12  # so many straight steps in a row are progress, wherever they lead
_DETOUR_AFTER_TICKS = 10
_DETOUR_RETRY_TICKS = 16
_DETOUR_BACKOFF_MAX = 8
_NO_BEST = 1 << 40


@kernel
def start_afresh(world: World, unit: Entity) -> None:
    """Measure progress from here."""
    solid_of(world, unit).best, walk_of(world, unit).stuck = _NO_BEST, 0


@kernel
def end_lead(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    solid.lead_tick = min(solid.lead_tick, world.clock.tick)


@kernel
def end_retreat(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    if solid.retreat_tick:
        replan(world.routes, unit.id)
        start_afresh(world, unit)
        solid.retreat_tick = solid.retreat_for = solid.rank_tick = solid.held = solid.side = 0


@kernel
def _off_route(world: World, unit: Entity, reach: int) -> bool:
    """Whether a hindered unit has been deflected so that terrain stops its straight step.

    While a unit stops it too, a new route is seldom any use, so that is rarely looked into.
    """
    walk = walk_of(world, unit)
    if not unit.blocker:
        return True
    if walk.stuck % _DETOUR_RETRY_TICKS != _DETOUR_AFTER_TICKS - 1:
        return False
    east, north = walk.aim_x - unit.x, walk.aim_y - unit.y
    dx, dy = step_along(east, north, length(east, north), reach)
    return not terrain_allows(world, unit, dx, dy)


@kernel
def _note_progress(world: World, unit: Entity, remaining: int) -> None:
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    gain = max(FINE, traits_of(world, unit).step // _GAIN_SHARE)
    if remaining <= solid.best - gain or walk.clear_steps >= _CLEAR_RUN_STEPS:
        solid.best, walk.stuck = remaining, 0
    elif not walk.clear_steps and unit.wait != Wait.PROPULSION:
        walk.stuck += 1


@kernel
def walk_at_aim(world: World, unit: Entity, reach: int) -> None:
    """One tick of walking with no route: straight at the aim, and past whoever is there."""
    walk = walk_of(world, unit)
    _note_progress(world, unit, length(walk.aim_x - unit.x, walk.aim_y - unit.y))
    steer(world, unit, reach)
    if unit.blocker and world.settings.policy != Policy.DIRECT_WAIT:
        contest(world, unit)


@kernel
def _try_detour(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    due = (
        walk_of(world, unit).stuck >= _DETOUR_AFTER_TICKS and solid.detour_tick <= world.clock.tick
    )
    if due and stands_in_view(world, unit.team, unit.blocker) and may_detour(world, unit):
        solid.detours += 1
        backoff = min(solid.detours, _DETOUR_BACKOFF_MAX)
        solid.detour_tick = world.clock.tick + backoff * _DETOUR_RETRY_TICKS
        if detour(world, unit, Walls.STALLED):
            start_afresh(world, unit)
            solid.side, solid.held, solid.in_lane = 0, 0, False


@kernel
def _deal_with_blocker(world: World, unit: Entity, remaining: int) -> Status:
    walk = walk_of(world, unit)
    # With nowhere nearer to stand, it asks nobody to move, and soon settles.
    if walk.stuck and is_crowded_out(world, unit, remaining):
        return Status.CROWDED if walk.stuck >= SETTLE_TICKS else Status.UNDER_WAY
    if world.settings.policy != Policy.DIRECT_WAIT:
        contest(world, unit)
        _try_detour(world, unit)
    return Status.UNDER_WAY


@kernel
def _stand_back(world: World, unit: Entity) -> Status:
    unit.wait, unit.blocker, walk_of(world, unit).clear_steps = (
        Wait.UNIT,
        solid_of(world, unit).tried_on,
        0,
    )
    set_barred(world, unit, True)
    end_lead(world, unit)
    return Status.CROWDED if is_all_but_there(world, unit, unit.x, unit.y) else Status.UNDER_WAY


@kernel
def follow_route(world: World, unit: Entity, reach: int) -> Status:
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    if take_aim(world, unit, reach, solid.held > 0):
        solid.beyond = length_beyond_aim(world, unit)
    if solid.stands_back and world.routes.units[unit.id].router != RouterKind.HULL:
        return _stand_back(world, unit)
    remaining = length(walk.aim_x - unit.x, walk.aim_y - unit.y) + solid.beyond
    _note_progress(world, unit, remaining)
    if steer(world, unit, reach):
        return Status.UNDER_WAY
    if _off_route(world, unit, reach):
        replan(world.routes, unit.id)
        return Status.UNDER_WAY
    return _deal_with_blocker(world, unit, remaining)
