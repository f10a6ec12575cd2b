"""The solid model's side of `movement.models`."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.solid.jams import is_shut_out
from wayfield_sim.movement.solid.leading import contest, lead_on
from wayfield_sim.movement.solid.retreat import retreat
from wayfield_sim.movement.solid.stances import leads, start_afresh, take_stance
from wayfield_sim.movement.solid.yielding import give_way, untangle
from wayfield_sim.world.crowd.solid import Stance
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, walk_of


@kernel
def begin_turn(world: World, unit: Entity) -> bool:
    solid = solid_of(world, unit)
    if solid.stance == Stance.YIELDING and give_way(world, unit):
        return True
    if 0 < solid.untangle_tick <= world.clock.tick and untangle(world, unit):
        return True
    return solid.stance == Stance.RETREATING and retreat(world, unit)


@kernel
def end_turn(world: World, unit: Entity, own_turn: bool) -> bool:
    if leads(world, unit):
        lead_on(world, unit)
    following_orders = own_turn and is_walking(world, unit) and not leads(world, unit)
    return following_orders and is_shut_out(world, unit)


@kernel
def begin_order(world: World, unit: Entity) -> None:
    if leads(world, unit):
        take_stance(world, unit, Stance.NONE)


@kernel
def begin_leg(world: World, unit: Entity) -> None:
    start_afresh(world, unit)


@kernel
def halt(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    if is_walking(world, unit):
        begin_order(world, unit)
        solid.stands_back = False
        solid.held = solid.detour_tick = solid.failures = solid.setbacks = 0


@kernel
def insist(world: World, unit: Entity) -> None:
    contest(world, unit)


@kernel
def note_jump(world: World, unit: Entity) -> None:
    take_stance(world, unit, Stance.NONE)
    start_afresh(world, unit)


@kernel
def check_overlap(world: World, unit: Entity, tick: int) -> None:
    solid_of(world, unit).untangle_tick = tick if is_solid(unit) else 0
    if unit.hidden:
        take_stance(world, unit, Stance.NONE)


@kernel
def is_jostled(world: World, unit: Entity) -> bool:
    tuning, walk = world.solid_tuning, walk_of(world, unit)
    pinned = walk.stuck % tuning.blocked_ticks == tuning.blocked_ticks - 1
    into_stretch = (world.clock.tick - walk.leg_tick) % tuning.jostle_ticks
    pinned |= into_stretch >= tuning.jostle_ticks - tuning.settle_ticks
    # If trying elsewhere has not freed it, leading and searching need time to work.
    jammed = walk.leg_tick - walk.anchor_tick >= tuning.blocked_ticks and not is_barred(world, unit)
    return unit.blocker != 0 and pinned and not jammed
