"""The flow model's side of `movement.models`."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.flow.agents import withdraw
from wayfield_sim.movement.flow.resting import forget_place, rest, stay_here
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.settling import is_all_but_there
from wayfield_sim.world.crowd.flow import Rest
from wayfield_sim.world.crowd.walk import Activity, Goal
from wayfield_sim.world.idsets import includes
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, flow_of, walk_of

_JOSTLED_TICKS = 16


@kernel
def _is_shut_out(world: World, unit: Entity) -> bool:
    """Whether units with no work to finish keep it from the last steps to its goal or to ground."""
    walk, other = walk_of(world, unit), world.entities[unit.blocker]
    if world.clock.tick - walk.anchor_tick < world.crowd.tuning.give_up_ticks or not other.id:
        return False
    if unit.lodged:
        return True
    activity = walk_of(world, other).activity
    stays = activity == Activity.IDLE or activity == Activity.HOLDING
    stays &= walk.goal != Goal.LEADER
    return stays and is_barred(world, unit) and is_all_but_there(world, unit, unit.x, unit.y)


@kernel
def end_turn(world: World, unit: Entity) -> bool:
    if includes(world.crowd.movers, unit.id):
        return False
    if flow_of(world, unit).rest != Rest.SETTLED and unit.alive:
        rest(world, unit)
    return is_walking(world, unit) and _is_shut_out(world, unit)


@kernel
def begin_leg(world: World, unit: Entity) -> None:
    forget_place(world, unit)
    flow = flow_of(world, unit)
    flow.blocker, flow.stops_short = 0, False
    flow.waited = world.clock.tick - walk_of(world, unit).anchor_tick  # across orders in one jam


@kernel
def halt(world: World, unit: Entity) -> None:
    withdraw(world, unit)
    if is_walking(world, unit):
        forget_place(world, unit)


@kernel
def check_overlap(world: World, unit: Entity, tick: int) -> None:
    withdraw(world, unit)
    stay_here(world, unit)
    flow = flow_of(world, unit)
    flow.rest_tick, flow.inside = tick, 0


@kernel
def is_jostled(world: World, unit: Entity) -> bool:
    held = is_barred(world, unit) or walk_of(world, unit).stuck >= _JOSTLED_TICKS
    return held and (world.clock.tick + unit.id) % _JOSTLED_TICKS == 0
