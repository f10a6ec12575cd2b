"""The solid model's side of `movement.models`."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.solid.backing import back_off
from wayfield_sim.movement.solid.giving_way import give_way, untangle
from wayfield_sim.movement.solid.jams import is_shut_out
from wayfield_sim.movement.solid.leading import lead_on, leads
from wayfield_sim.movement.solid.priority import contest
from wayfield_sim.movement.solid.retreat import retreat
from wayfield_sim.movement.solid.settling import BLOCKED_TICKS
from wayfield_sim.movement.solid.walking import end_lead, end_retreat, start_afresh
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, walk_of

_DETOURS_MAX = 3
_JOSTLE_TICKS = 64  # one that is hindered at the end of each such stretch counts as jostled
_LOOK_TICKS = 8


@kernel
def begin_turn(world: World, unit: Entity) -> bool:
    solid = solid_of(world, unit)
    if solid.backing_tick and back_off(world, unit):
        return True
    if solid.yield_tick and leads(world, unit):
        solid.yield_tick = 0
    if solid.yield_tick and give_way(world, unit):
        return True
    if 0 < solid.untangle_tick <= world.clock.tick and untangle(world, unit):
        return True
    return solid.retreat_tick != 0 and retreat(world, unit)


@kernel
def end_turn(world: World, unit: Entity, own_turn: bool) -> bool:
    if is_walking(world, unit):
        return is_shut_out(world, unit, own_turn)
    if solid_of(world, unit).retreat_tick and leads(world, unit):
        lead_on(world, unit)
    return False


@kernel
def begin_order(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    solid.yield_tick = solid.lead_tick = 0


@kernel
def begin_leg(world: World, unit: Entity) -> None:
    start_afresh(world, unit)


@kernel
def halt(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    end_retreat(world, unit)
    if is_walking(world, unit):
        end_lead(world, unit)
        solid.in_lane = solid.stands_back = False
        solid.held = solid.side = solid.detours = solid.detour_tick = solid.rank_tick = 0
        solid.yield_to = solid.yield_tick = solid.tried_on = solid.setbacks = 0


@kernel
def insist(world: World, unit: Entity) -> None:
    if world.settings.policy != Policy.DIRECT_WAIT:
        contest(world, unit)


@kernel
def note_jump(world: World, unit: Entity) -> None:
    end_retreat(world, unit)
    if is_walking(world, unit):
        start_afresh(world, unit)
        solid_of(world, unit).in_lane = False


@kernel
def check_overlap(world: World, unit: Entity, tick: int) -> None:
    solid = solid_of(world, unit)
    solid.untangle_tick = tick if is_solid(unit) else 0
    if unit.hidden:
        solid.yield_tick = 0


@kernel
def is_jostled(world: World, unit: Entity) -> bool:
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    pinned = walk.stuck % BLOCKED_TICKS == BLOCKED_TICKS - 1 or solid.detours > _DETOURS_MAX
    pinned |= (world.clock.tick - walk.leg_tick) % _JOSTLE_TICKS >= _JOSTLE_TICKS - _LOOK_TICKS
    # If trying elsewhere has not freed it, the remedies for a jam need time to work.
    jammed = walk.leg_tick - walk.anchor_tick >= BLOCKED_TICKS and not is_barred(world, unit)
    if not unit.blocker or not pinned or jammed:
        return False
    solid.detours = 0
    return True
