"""The last resort, for a walker that sidestepping, asking and the hull router have not freed.

Those look one step or one obstacle ahead. The remedies here search, cheapest first: a short way
round; the blocker walking off the route; a long way round; both backing out of a dead end.
"""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.bypass import first_in_the_way
from wayfield_sim.movement.formation import sent_together
from wayfield_sim.movement.legs import is_barred, is_walking, set_barred
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import is_held_up, stands
from wayfield_sim.movement.search_budget import SPOTS_MIN, has_budget, pay_for_search
from wayfield_sim.movement.settling import is_all_but_there
from wayfield_sim.movement.solid.gridlocks import (
    OVERDUE_TICKS,
    bid_for_the_lead,
    is_gridlocked,
    is_passed_over,
    leads_in_vain,
)
from wayfield_sim.movement.solid.leading import leads
from wayfield_sim.movement.solid.priority import CYCLE_LENGTH_MAX, rank_of
from wayfield_sim.movement.solid.retreat import let_out, send_aside
from wayfield_sim.movement.solid.settling import JAM_TICKS
from wayfield_sim.movement.solid.steering import SAME_STREAM, divergence
from wayfield_sim.movement.solid.ways_round import go_round
from wayfield_sim.routing.service import waypoints_left
from wayfield_sim.world.crowd.survey import SPOTS_MAX, Walls
from wayfield_sim.world.crowd.walk import Activity
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, walk_of

_QUEUE_TICKS = 56  # with no progress at all
_TRIES_MAX = 4
_NEAR_CELLS = 8
_SHORT_WAY = 16  # moves


@kernel
def _is_jammed(world: World, unit: Entity) -> bool:
    """Whether it has long stayed near one point, or moved about without getting on."""
    walk = walk_of(world, unit)
    return max(world.clock.tick - walk.anchor_tick, walk.stuck // 2) >= JAM_TICKS


@kernel
def _is_queueing(world: World, unit: Entity, other: Entity) -> bool:
    """Whether both are pressing for the same place, which ranks settle better than a search."""
    same_way = sent_together(unit, other) or divergence(world, unit, other) < SAME_STREAM
    return same_way and not stands(world, other) and walk_of(world, unit).stuck < _QUEUE_TICKS


@kernel
def _heads_the_jam(world: World, unit: Entity) -> tuple[bool, bool]:
    """Whether nobody in the chain of its blockers is getting on, and whether it is at the front."""
    other = unit
    for link in range(CYCLE_LENGTH_MAX):
        other = world.entities[other.blocker]
        if solid_of(world, other).retreat_tick or (
            other.id != unit.id and not is_held_up(world, other)
        ):
            return False, False
        if other.id == unit.id or stands(world, other):
            return True, other.id == unit.id or link == 0
    return True, False


@kernel
def _may_move(world: World, unit: Entity, other: Entity) -> bool:
    """Of two walkers the junior retreats, so that the senior is never passed over."""
    senior = stands(world, other) or (walk_of(world, unit).leg_tick, unit.id) < (
        walk_of(world, other).leg_tick,
        other.id,
    )
    cornered = rank_of(world, unit) < min(rank_of(world, other), 0)
    return other.id != 0 and can_give_way(world, unit, other) and (senior or cornered)


@kernel
def _clear_the_way(world: World, unit: Entity, other: Entity, tries: int) -> bool:
    """Get past a unit that can be moved. What has been tried on it in vain is left out."""
    return (
        (tries != 2 and send_aside(world, unit, other))
        or go_round(world, unit, SPOTS_MAX, Walls.STANDING)
        or let_out(world, unit, other)
    )


@kernel
def _stays_put(world: World, unit: Entity) -> bool:
    walk = walk_of(world, unit)
    return unit.id != 0 and (walk.activity == Activity.IDLE or walk.activity == Activity.HOLDING)


@kernel
def _is_kept_from_its_goal(world: World, unit: Entity, other: Entity) -> bool:
    """Whether it is at the very goal, behind a unit that has no work that might end."""
    return _stays_put(world, other) and is_all_but_there(world, unit, unit.x, unit.y)


@kernel
def _is_beyond_remedy(world: World, unit: Entity, at_front: bool) -> bool:
    solid = solid_of(world, unit)
    other = world.entities[unit.blocker]
    tries = solid.tries + 1 if other.id == solid.tried_on else 0
    solid.tried_on, solid.tries = other.id, min(tries, _TRIES_MAX)
    set_barred(world, unit, False)
    untried = at_front and not (tries and can_give_way(world, unit, other))
    if untried and go_round(world, unit, _SHORT_WAY, Walls.HELD_UP):
        return False
    firm, cells = first_in_the_way(world, unit, Walls.FIRM)
    if firm and (cells <= _NEAR_CELLS or is_barred(world, other) or not at_front):
        set_barred(world, unit, not go_round(world, unit, SPOTS_MAX, Walls.FIRM))
        if is_barred(world, unit) and tries and _is_kept_from_its_goal(world, unit, other):
            return True
        movable, cells = first_in_the_way(world, unit, Walls.HELD_UP)
        if is_barred(world, unit) or cells > _NEAR_CELLS:
            return False
        queueing = movable == other.id and not at_front
        other = world.entities[movable]
        if solid_of(world, other).retreat_tick or queueing:
            return False
    elif not at_front:
        return False
    if not _may_move(world, unit, other):
        return False
    if tries + (0 if is_walking(world, other) else solid.led) >= _TRIES_MAX:
        if not is_walking(world, other):
            return True
        solid.tried_on = 0
    return not _clear_the_way(world, unit, other, tries) and not is_walking(world, other)


@kernel
def _push_through(world: World, unit: Entity) -> None:
    """For one that is left behind in a crowd that is otherwise moving: the near remedies only."""
    other = world.entities[unit.blocker]
    opposes = (
        other.id != 0
        and divergence(world, unit, other) >= SAME_STREAM
        and not solid_of(world, other).retreat_tick
    )
    if (
        opposes
        and not go_round(world, unit, _SHORT_WAY, Walls.HELD_UP)
        and _may_move(world, unit, other)
    ):
        send_aside(world, unit, other)


@kernel
def _search_for_a_remedy(world: World, unit: Entity) -> bool:
    walk = walk_of(world, unit)
    tick, hindered = world.clock.tick, unit.blocker != 0 or unit.wait == Wait.TERRAIN
    overdue = tick - walk.anchor_tick >= OVERDUE_TICKS
    if unit.lodged:  # off the lattice no flood can start, and it has tried the nearest free place
        return hindered and overdue
    routed = waypoints_left(world.routes, unit.id) != 0
    if not (hindered and routed and walk.flood_tick <= tick and has_budget(world, unit)):
        return False
    dead, at_front = _heads_the_jam(world, unit)
    if not (dead or overdue) or _is_queueing(world, unit, world.entities[unit.blocker]):
        return False
    search = world.survey.search
    search.work, shut_out = SPOTS_MIN, False
    if dead:
        shut_out = _is_beyond_remedy(world, unit, at_front)
    else:
        _push_through(world, unit)
    pay_for_search(world, unit)
    return shut_out


@kernel
def _look_at_the_barrier(world: World, unit: Entity) -> None:
    """It stands back only for as long as units with no work to finish close every way."""
    solid = solid_of(world, unit)
    if walk_of(world, unit).flood_tick > world.clock.tick or not waypoints_left(
        world.routes, unit.id
    ):
        return
    search = world.survey.search
    search.work = SPOTS_MIN
    solid.tried_on = first_in_the_way(world, unit, Walls.FIRM)[0]
    barrier = world.entities[solid.tried_on]
    if not (_stays_put(world, barrier) or barrier.wait == Wait.LEADER):
        solid.stands_back = False
    elif has_budget(world, unit):
        go_round(world, unit, SPOTS_MAX, Walls.FIRM)
    else:
        return
    set_barred(world, unit, solid.stands_back)
    pay_for_search(world, unit)


@kernel
def is_shut_out(world: World, unit: Entity, own_turn: bool) -> bool:
    """Look after a walker at the end of its turn. True if its order can never be carried out.

    That is when there is no way round a friend who has nowhere to go, when units that stay put
    keep it from the last steps to its goal, or when others keep a lodged unit off legal ground.
    Farther off, behind an enemy or a unit that is busy or on hold, it keeps its order and waits.
    """
    solid = solid_of(world, unit)
    if walk_of(world, unit).anchor_tick == world.clock.tick:
        solid.led = 0
    if leads(world, unit):
        return leads_in_vain(world, unit)
    if solid.stands_back:
        if own_turn and unit.wait == Wait.UNIT:
            _look_at_the_barrier(world, unit)
        return False
    if not (_is_jammed(world, unit) and unit.window) or world.settings.policy == Policy.DIRECT_WAIT:
        return False
    if solid.backing_tick:
        if is_passed_over(world, unit) and has_budget(world, unit):
            bid_for_the_lead(world, unit)
        return False
    if is_gridlocked(world, unit) and has_budget(world, unit):
        bid_for_the_lead(world, unit)
        return False
    return own_turn and _search_for_a_remedy(world, unit)
