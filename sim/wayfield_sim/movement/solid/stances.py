"""Changes to a unit's stance and to its measure of progress."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.routing.service import replan
from wayfield_sim.world.crowd.solid import Stance
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, solid_of, walk_of

_NO_BEST = 1 << 40


@kernel
def start_afresh(world: World, unit: Entity) -> None:
    """Measure progress from here, and forget how it was passing."""
    solid = solid_of(world, unit)
    solid.best = _NO_BEST
    walk_of(world, unit).stuck = solid.side = solid.held = solid.lane_offset = 0


@kernel
def ticks_in_place(world: World, unit: Entity) -> int:
    return world.clock.tick - walk_of(world, unit).anchor_tick


@kernel
def leads(world: World, unit: Entity) -> bool:
    return solid_of(world, unit).stance >= Stance.LEADING and unit.alive


@kernel
def take_stance(world: World, unit: Entity, stance: Stance) -> None:
    """Change or renew the stance of any unit. One that was retreating drops its path."""
    solid = solid_of(world, edit(world, unit.id))
    include(world.awake, unit.id)
    if solid.stance == Stance.RETREATING:
        replan(world.routes, unit.id)
        start_afresh(world, unit)
    if solid.stance != stance:
        solid.side = solid.held = solid.lane_offset = 0
    solid.stance, solid.stance_tick = stance, world.clock.tick


@kernel
def take_the_lead(world: World, unit: Entity, stance: Stance, claim: int) -> None:
    take_stance(world, unit, stance)
    start_afresh(world, unit)
    solid_of(world, unit).claim = claim
