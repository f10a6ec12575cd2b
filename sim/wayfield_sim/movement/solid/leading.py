"""Right of way: a walker that is held up takes the lead, and presses others to yield.

Of two leaders, the one that was held up first goes first. A lead that fails worsens the unit's
next claim, so in a dead end each gets a turn until the right one has led.
"""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import QUARTER_TURN, UNIT, cosine, leftward, sine
from wayfield_sim.movement.bypass import first_in_the_way
from wayfield_sim.movement.collision import look_around
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.ranks import sent_together
from wayfield_sim.movement.solid.stances import leads, take_stance, take_the_lead, ticks_in_place
from wayfield_sim.movement.solid.steering import divergence
from wayfield_sim.world.crowd.solid import Stance
from wayfield_sim.world.crowd.survey import HUDDLE_MAX, Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import sort_near
from wayfield_sim.world.store import World, edit, solid_of, traits_of, walk_of


@kernel
def _follows(world: World, unit: Entity, other: Entity) -> bool:
    """Whether it is behind a walker that is going on, and so is better placed to lead."""
    theirs = walk_of(world, other)
    east, north = theirs.aim_x - other.x, theirs.aim_y - other.y
    ahead = (other.x - unit.x) * east + (other.y - unit.y) * north > 0
    facing_off = solid_of(world, other).stance != Stance.YIELDING and other.blocker == unit.id
    return ahead and not (stands(world, other) or facing_off)


@kernel
def _is_due_to_lead(world: World, unit: Entity, other: Entity) -> bool:
    tuning, walk, theirs = world.solid_tuning, walk_of(world, unit), walk_of(world, other)
    solid = solid_of(world, unit)
    if not is_walking(world, other):
        return walk.stuck >= tuning.ask_ticks
    rests = solid.failures > 0 and world.clock.tick - solid.stance_tick < tuning.lead_rest_ticks
    same_dest = walk.dest_x == theirs.dest_x and walk.dest_y == theirs.dest_y
    wait = tuning.group_ticks if same_dest or sent_together(unit, other) else tuning.lead_ticks
    wait = tuning.follow_ticks if _follows(world, unit, other) else wait
    if (
        rests
        or walk.stuck < tuning.ask_ticks
        or max(walk.stuck, ticks_in_place(world, unit)) < wait
    ):
        return False
    barrier, cells = first_in_the_way(world, unit, Walls.FIRM)
    return not barrier or cells > tuning.barrier_cells


@kernel
def contest(world: World, unit: Entity) -> None:
    """Take the lead, if a unit that could make way has held this one up for long enough."""
    other = world.entities[unit.blocker]
    able = unit.window != 0 and not (leads(world, unit) or is_barred(world, unit))
    able &= world.solid_tuning.makes_way and can_give_way(world, unit, other)
    if able and _is_due_to_lead(world, unit, other):
        penalty = solid_of(world, unit).failures * world.solid_tuning.failure_ticks
        take_the_lead(world, unit, Stance.LEADING, walk_of(world, unit).anchor_tick + penalty)


@kernel
def prolong(world: World, leader: Entity) -> None:
    """The crowd is opening, so the lead goes on. A retreat ends by its own rules."""
    solid = solid_of(world, edit(world, leader.id))
    patient = walk_of(world, leader).stuck < world.solid_tuning.patience_ticks
    if patient and leads(world, leader) and solid.stance != Stance.RETREATING:
        solid.stance_tick = world.clock.tick


@kernel
def press(world: World, leader: Entity, presser: Entity, other: Entity) -> bool:
    """Have a unit yield, unless it need not move, or it has or serves a better claim."""
    solid = solid_of(world, other)
    rival = world.entities[solid.leader] if solid.stance == Stance.YIELDING else other
    theirs, ours = solid_of(world, rival).claim, solid_of(world, leader).claim
    outranked = leads(world, rival) and (theirs, rival.id) < (ours, leader.id)
    if other.id == leader.id or outranked or not can_give_way(world, leader, other):
        return False
    if solid.stance != Stance.YIELDING:
        prolong(world, leader)
    take_stance(world, other, Stance.YIELDING)
    solid.leader, solid.presser = leader.id, presser.id
    return True


@kernel
def _press_the_jam(world: World, leader: Entity) -> None:
    """Press the walkers joined to the leader, breadth first, so that all open outwards at once.

    Against an oncoming stream its own is spared, so that they follow it through.
    """
    tuning, huddle, done, count = world.solid_tuning, world.survey.huddle, 0, 1
    huddle[0] = leader.id
    blocker = world.entities[solid_of(world, leader).last_blocker]
    opposed = divergence(world, leader, blocker) > QUARTER_TURN
    while done < count:
        inner = world.entities[huddle[done]]
        found = look_around(world, inner, tuning.jam_steps * traits_of(world, inner).step)
        sort_near(world.space)
        for place in range(found):
            outer = world.entities[world.space.near[place].id]
            fresh = count < HUDDLE_MAX and is_walking(world, outer)
            for earlier in range(count):
                fresh &= huddle[earlier] != outer.id
            if not fresh or solid_of(world, outer).setbacks >= tuning.spared_setbacks:
                continue
            spared = opposed and divergence(world, leader, outer) < tuning.same_stream
            if not spared and press(world, leader, inner, outer):
                huddle[count] = outer.id
                count += 1
        done += 1


@kernel
def _press_ahead(world: World, unit: Entity) -> bool:
    """Press those who stand in its line; while it is getting on, only walkers that oppose it."""
    tuning, walk, pressing = world.solid_tuning, walk_of(world, unit), False
    for place in range(look_around(world, unit, tuning.press_steps * traits_of(world, unit).step)):
        near = world.space.near[place]
        other = world.entities[near.id]
        ahead = near.dx * cosine(walk.heading) + near.dy * sine(walk.heading) > 0
        in_line = abs(leftward(walk.heading, near.dx, near.dy)) <= near.clearance * UNIT
        opposes = is_walking(world, other) and divergence(world, unit, other) >= tuning.same_stream
        if ahead and in_line and (opposes or walk.stuck > 0):
            pressing |= press(world, unit, unit, other)
    return pressing


@kernel
def lead_on(world: World, unit: Entity) -> None:
    """End a leader's turn. The lead lasts while it gains ground through those that it presses."""
    tuning, solid, stuck = world.solid_tuning, solid_of(world, unit), walk_of(world, unit).stuck
    if solid.stance == Stance.LEADING and ticks_in_place(world, unit) >= tuning.clearing_ticks:
        solid.stance = Stance.CLEARING
    if stuck and solid.stance >= Stance.CLEARING:
        _press_the_jam(world, unit)
    getting_on = unit.wait == Wait.TURNING or (unit.moved_tick == world.clock.tick and not stuck)
    if _press_ahead(world, unit) and getting_on:
        prolong(world, unit)
    expired = world.clock.tick - solid.stance_tick >= tuning.lead_span_ticks
    expired |= is_barred(world, unit) or unit.wait == Wait.ROUTE
    if expired and solid.stance != Stance.RETREATING:
        solid.failures = solid.failures + 1 if stuck else 0
        take_stance(world, unit, Stance.NONE)
