"""Breaking a gridlock: one walker leads, and presses the crowd to open outwards from it.

Requests to step aside go from one unit to the next, and in a packed crowd they come round in
circles. A press only spreads outwards, so the outermost unit can always move first.
"""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, QUARTER_TURN, cosine, sine
from wayfield_sim.movement.collision import look_around
from wayfield_sim.movement.detours import point_on_route
from wayfield_sim.movement.legs import is_barred
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.solid.steering import SAME_STREAM, divergence
from wayfield_sim.movement.solid.walking import end_retreat, start_afresh
from wayfield_sim.world.crowd.survey import HUDDLE_MAX
from wayfield_sim.world.crowd.walk import Activity
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather, sort_near
from wayfield_sim.world.store import World, edit, solid_of, traits_of, walk_of

BACKING_TICKS = 12  # after a press, so that a unit does not turn back between two of them
_LEAD_TICKS = 8  # after it last gained ground, or the crowd last opened
_PATIENCE_TICKS = 16  # without gaining ground, however the crowd moves
_WIDE_TICKS = 52  # jammed this long, it presses the whole huddle and not only those ahead
_SETBACKS_MAX = 7  # after these, a unit backs away only when it is really in the way
_NEAR_STEPS = 2
_WIDE_STEPS = 4
_LOOK_CELLS = 10
_CELLS_PER_FAILURE = 6
_TICKS_PER_CELL = 8


@kernel
def leads(world: World, unit: Entity) -> bool:
    return solid_of(world, unit).lead_tick > world.clock.tick


@kernel
def _stop_giving_way(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    end_retreat(world, unit)
    solid.yield_tick = solid.rank_tick = solid.side = solid.held = 0
    solid.in_lane = solid.boxed_in = False


@kernel
def _crowded_cells(world: World, unit: Entity) -> int:
    traits, count = traits_of(world, unit), 0
    for cell in range(1, _LOOK_CELLS + 1):
        x, y, _ = point_on_route(world, unit, cell * FINE_CELL)
        count += gather(world.space, unit.id, x, y, traits.radius, traits.domains, 0) > 0
    return count


@kernel
def claim_to_lead(world: World, unit: Entity) -> int:
    """A rank, which is the better for open ground ahead, a long wait and few tries so far."""
    waited = (world.clock.tick - walk_of(world, unit).anchor_tick) // _TICKS_PER_CELL
    return _crowded_cells(world, unit) + solid_of(world, unit).led * _CELLS_PER_FAILURE - waited


@kernel
def take_the_lead(world: World, unit: Entity) -> None:
    solid = solid_of(world, unit)
    solid.lead_rank, solid.backing_tick, solid.backs_from = claim_to_lead(world, unit), 0, 0
    solid.lead_tick, solid.led, solid.leads_wide = (
        world.clock.tick + _LEAD_TICKS,
        solid.led + 1,
        False,
    )
    _stop_giving_way(world, unit)
    start_afresh(world, unit)


@kernel
def hand_over_the_lead(world: World, leader: Entity, other: Entity) -> None:
    """To one that has no way back, and so must outrank every leader that has."""
    solid_of(world, other).lead_tick = world.clock.tick + _PATIENCE_TICKS
    solid_of(world, other).lead_rank = min(
        solid_of(world, leader).lead_rank - 1, other.moved_tick - world.clock.tick
    )
    solid_of(world, other).backing_tick = solid_of(world, other).backs_from = solid_of(
        world, other
    ).yield_tick = 0
    solid_of(world, other).leads_wide, solid_of(world, other).boxed_in = True, False
    solid_of(world, leader).lead_tick = world.clock.tick


@kernel
def prolong(world: World, leader: Entity) -> None:
    if walk_of(world, leader).stuck < _PATIENCE_TICKS:
        solid_of(world, edit(world, leader.id)).lead_tick = max(
            solid_of(world, leader).lead_tick, world.clock.tick + _LEAD_TICKS
        )


@kernel
def press(world: World, leader: Entity, presser: Entity, other: Entity) -> bool:
    """Have a unit back away, unless it need not move, or follows a better-ranked leader."""
    rival = (
        world.entities[solid_of(world, other).backs_from]
        if solid_of(world, other).backing_tick
        else other
    )
    outranked = leads(world, rival) and (solid_of(world, rival).lead_rank, rival.id) < (
        solid_of(world, leader).lead_rank,
        leader.id,
    )
    if other.id == leader.id or outranked or not can_give_way(world, leader, other):
        return False
    if not solid_of(world, edit(world, other.id)).backing_tick:
        _stop_giving_way(world, other)
        prolong(world, leader)
    if leads(world, other):  # it had no fair try
        solid_of(world, other).lead_tick, solid_of(world, other).led = (
            0,
            max(solid_of(world, other).led - 1, 0),
        )
    solid_of(world, other).backs_from, solid_of(world, other).backing_tick = (
        leader.id,
        world.clock.tick + BACKING_TICKS,
    )
    solid_of(world, other).yield_to = presser.id
    include(world.awake, other.id)
    return True


@kernel
def _is_spared(world: World, leader: Entity, unit: Entity) -> bool:
    """Whether it has backed away often, or again and again in one place, queueing behind."""
    solid = solid_of(world, unit)
    east, north = unit.x - leader.x, unit.y - leader.y
    behind = (
        east * cosine(walk_of(world, leader).heading) + north * sine(walk_of(world, leader).heading)
        < 0
    )
    long_held = (
        solid.setbacks > 1
        and world.clock.tick - walk_of(world, unit).anchor_tick >= 2 * _WIDE_TICKS
    )
    queues = long_held and behind and not is_barred(world, unit)
    queues &= divergence(world, leader, unit) < SAME_STREAM
    return queues or solid.setbacks >= _SETBACKS_MAX


@kernel
def _press_huddle(world: World, leader: Entity) -> None:
    """Press everyone who has an order and is joined to the leader by near neighbours.

    Against an oncoming stream its own is spared, so that they follow it through.
    """
    huddle, done, count = world.survey.huddle, 0, 1
    huddle[0] = leader.id
    opposed = (
        divergence(world, leader, world.entities[solid_of(world, leader).last_blocker])
        > QUARTER_TURN
    )
    while done < count:
        inner = world.entities[huddle[done]]
        steps = _NEAR_STEPS if done else _WIDE_STEPS
        look_around(world, inner, steps * traits_of(world, inner).step)
        sort_near(world.space)
        for place in range(world.space.extents.found):
            outer = world.entities[world.space.near[place].id]
            fresh = walk_of(world, outer).activity != Activity.IDLE and count < HUDDLE_MAX
            fresh &= not _is_spared(world, leader, outer)
            fresh &= not (opposed and divergence(world, leader, outer) < SAME_STREAM)
            for earlier in range(count):
                fresh &= huddle[earlier] != outer.id
            if fresh and press(world, leader, inner, outer):
                huddle[count] = outer.id
                count += 1
        done += 1


@kernel
def lead_on(world: World, unit: Entity) -> None:
    """The lead lasts for as long as the unit gains ground through those that it presses."""
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    if walk.stuck and world.clock.tick - walk.anchor_tick >= _WIDE_TICKS:
        solid.leads_wide = True
    if walk.stuck and solid.leads_wide:
        _press_huddle(world, unit)
    east, north, pressing = cosine(walk.heading), sine(walk.heading), False
    for place in range(look_around(world, unit, _NEAR_STEPS * traits_of(world, unit).step)):
        other = world.space.near[place]
        # An idle friend that the leader is getting past would only be herded from its place.
        needed = walk.stuck > 0 or world.walks[other.id].activity != Activity.IDLE
        if needed and other.dx * east + other.dy * north > 0:
            pressing |= press(world, unit, unit, world.entities[other.id])
    moving = unit.moved_tick == world.clock.tick and not walk.stuck
    if pressing and (moving or unit.wait == Wait.TURNING):
        prolong(world, unit)
