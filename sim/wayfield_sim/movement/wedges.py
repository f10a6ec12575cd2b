"""A unit that cannot back away from a leader, because its only way out is through the crowd."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.bypass import bypass
from wayfield_sim.movement.leading import hand_over_the_lead
from wayfield_sim.movement.retreat import send_out_past
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World
from wayfield_sim.world.survey import SPOTS_MAX, Walls

_WEDGED_TICKS = 24  # without a step
_TRIES_MAX = 2  # at leading and at going round, from one place
_PRESSED_TICKS = 9  # for which the leader has got nowhere


@kernel
def is_wedged(world: World, unit: Entity, leader: Entity) -> bool:
    pressed = unit.backing_tick != 0 and unit.backs_from == leader.id and unit.boxed_in
    due = leader.stuck == _PRESSED_TICKS and not leader.retreat_tick
    return pressed and due and world.clock.tick - unit.moved_tick >= _WEDGED_TICKS


@kernel
def free_the_wedge(world: World, leader: Entity, wedge: Entity) -> None:
    """The leader goes round it. Failing that, it leads its own way out, and the rest back away."""
    world.survey.search.heeded = wedge.id
    round_it = leader.led <= _TRIES_MAX and bypass(world, leader, SPOTS_MAX, Walls.STANDING)
    leader.led += round_it
    world.survey.search.heeded = 0
    if not round_it and send_out_past(world, leader, wedge):
        hand_over_the_lead(world, leader, wedge)
