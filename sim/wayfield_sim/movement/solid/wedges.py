"""A unit that cannot back away from a leader, because its only way out is through the crowd."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.legs import is_walking
from wayfield_sim.movement.solid.leading import hand_over_the_lead
from wayfield_sim.movement.solid.priority import CYCLE_LENGTH_MAX
from wayfield_sim.movement.solid.retreat import send_out_past
from wayfield_sim.movement.solid.ways_round import go_round
from wayfield_sim.world.crowd.survey import SPOTS_MAX, Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, walk_of

_WEDGED_TICKS = 24  # without a step
_TURN_TICKS = 6  # time enough to turn for a step, if it had one
_TRIES_MAX = 2  # at leading and at going round, from one place
_PRESSED_TICKS = 9  # for which the leader has got nowhere


@kernel
def _cannot_back(world: World, unit: Entity, leader: Entity) -> bool:
    solid = solid_of(world, unit)
    return solid.backing_tick != 0 and solid.backs_from == leader.id and solid.boxed_in


@kernel
def _wedge_down_the_line(world: World, leader: Entity) -> int:
    """The last of a line of pressed units, if it has long been held there by terrain alone."""
    unit, tick = world.entities[leader.blocker], world.clock.tick
    for _ in range(CYCLE_LENGTH_MAX):
        if not _cannot_back(world, unit, leader):
            return 0
        if solid_of(world, unit).last_blocker == solid_of(world, unit).yield_to:
            held = (
                is_walking(world, unit)
                and tick - walk_of(world, unit).anchor_tick >= 2 * _WEDGED_TICKS
            )
            return unit.id if held and tick - unit.moved_tick >= _TURN_TICKS else 0
        unit = world.entities[solid_of(world, unit).last_blocker]
    return 0


@kernel
def find_wedge(world: World, leader: Entity) -> int:
    """The wedged unit that holds up a leader, once it is time to deal with it; or 0."""
    if walk_of(world, leader).stuck != _PRESSED_TICKS or solid_of(world, leader).retreat_tick:
        return 0
    unit = world.entities[leader.blocker]
    wedged = (
        _cannot_back(world, unit, leader) and world.clock.tick - unit.moved_tick >= _WEDGED_TICKS
    )
    return _wedge_down_the_line(world, leader) or (unit.id if wedged else 0)


@kernel
def free_the_wedge(world: World, leader: Entity, wedge: Entity) -> bool:
    """The leader goes round it. Failing that, it leads its own way out, and the rest back away.

    False if neither can be done.
    """
    world.survey.search.heeded = wedge.id
    round_it = solid_of(world, leader).led <= _TRIES_MAX and go_round(
        world, leader, SPOTS_MAX, Walls.STANDING
    )
    solid_of(world, leader).led += round_it
    world.survey.search.heeded = 0
    if round_it or not send_out_past(world, leader, wedge):
        return round_it
    hand_over_the_lead(world, leader, wedge)
    return True
