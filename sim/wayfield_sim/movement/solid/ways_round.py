"""Taking a way round that the shared search has found."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.bypass import Way, bypass
from wayfield_sim.movement.solid.walking import start_afresh
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of


@kernel
def go_round(world: World, unit: Entity, moves_max: int, walls: Walls) -> bool:
    """Send the unit round whoever first obstructs its route, if it can get round."""
    solid = solid_of(world, unit)
    way = bypass(world, unit, moves_max, walls)
    if walls == Walls.FIRM and (way == Way.NONE or way == Way.NEARER):
        solid.lead_tick = world.clock.tick  # with no way to the goal, leading would be in vain
        solid.stands_back |= way == Way.NEARER
    elif walls == Walls.FIRM and way != Way.CLEAR:
        solid.stands_back = False
    if way == Way.NONE or way == Way.CLEAR:
        return False
    solid.stands_back |= way == Way.BY_A_WALL
    start_afresh(world, unit)
    solid.side = solid.held = solid.yield_tick = unit.blocker = 0
    solid.in_lane = False
    return True
