"""The last resort: a search for a way round units that need not move, or that cannot."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.bypass import Way, bypass, first_in_the_way
from wayfield_sim.movement.legs import is_barred, is_walking, report_blocked, set_barred
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.search_budget import SPOTS_MIN, has_budget, pay_for_search
from wayfield_sim.movement.settling import is_all_but_there
from wayfield_sim.movement.solid.stances import start_afresh, ticks_in_place
from wayfield_sim.routing.service import waypoints_left
from wayfield_sim.world.crowd.survey import LANE_MAX, Walls
from wayfield_sim.world.crowd.walk import Activity, Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, walk_of


@kernel
def _go_round(world: World, unit: Entity, walls: Walls) -> Way:
    way = bypass(world, unit, walls, LANE_MAX * solid_of(world, unit).stands_back)
    if way >= Way.ROUND:
        start_afresh(world, unit)
    return way


@kernel
def _face_barrier(world: World, unit: Entity, barrier: int) -> bool:
    """Go round a unit that need not move, or else say so and wait. True to give up instead."""
    solid, was_barred = solid_of(world, unit), is_barred(world, unit)
    way, stood_back = _go_round(world, unit, Walls.FIRM), solid.stands_back
    if (way == Way.NONE or way == Way.NEARER) and not stood_back:
        report_blocked(world, unit, barrier)
    set_barred(world, unit, way == Way.NONE)
    solid.stands_back = way >= Way.NEARER or (way == Way.NONE and stood_back)
    solid.last_blocker, solid.failures = barrier, solid.failures * (way == Way.NONE)
    activity = walk_of(world, world.entities[unit.blocker]).activity
    for_good = unit.blocker != 0 and (activity == Activity.IDLE or activity == Activity.HOLDING)
    shut_out = way == Way.NONE and was_barred and not stood_back and for_good
    return shut_out and is_all_but_there(world, unit, unit.x, unit.y)


@kernel
def _gives_up(world: World, unit: Entity, friend: Entity) -> bool:
    """A friend cannot make way. A walk to a point that is still far off says so, and tries on.

    That is no use against a friend who is trying to walk too: each would wait for the other.
    """
    far = walk_of(world, unit).goal == Goal.POINT and not is_all_but_there(
        world, unit, unit.x, unit.y
    )
    if is_walking(world, friend) or not far:
        return True
    report_blocked(world, unit, friend.id)
    solid_of(world, unit).failures = 0
    return False


@kernel
def _pass_standing(world: World, unit: Entity, other: Entity) -> bool:
    """Go round a unit that leads have failed to shift. True to give up, if that is a friend."""
    tuning, failures = world.solid_tuning, solid_of(world, unit).failures
    if failures < tuning.go_round_failures or not (other.id and stands(world, other)):
        return False
    friend = other.team == unit.team and can_give_way(world, unit, other)
    if friend and failures >= 2 * tuning.failures_max:  # ways round have not helped either
        return _gives_up(world, unit, other)
    way = _go_round(world, unit, Walls.STANDING)
    wedged = friend and way == Way.NONE and failures >= tuning.failures_max
    return wedged and _gives_up(world, unit, other)


@kernel
def _search(world: World, unit: Entity) -> bool:
    tuning, solid, other = world.solid_tuning, solid_of(world, unit), world.entities[unit.blocker]
    if not tuning.makes_way:  # so any unit that stands on its route bars it
        barrier, _ = first_in_the_way(world, unit, Walls.STANDING)
        if barrier:
            report_blocked(world, unit, barrier)
        return False
    barrier, cells = first_in_the_way(world, unit, Walls.FIRM)
    matters = cells <= tuning.barrier_cells or solid.failures > 0
    matters |= is_barred(world, unit) or is_barred(world, other)
    if solid.stands_back:  # which it does only from a unit that has no work to finish
        matters = walk_of(world, world.entities[barrier]).activity != Activity.BUSY
    if barrier and matters:
        return _face_barrier(world, unit, barrier)
    solid.stands_back = False
    set_barred(world, unit, False)
    return _pass_standing(world, unit, other)


@kernel
def is_shut_out(world: World, unit: Entity) -> bool:
    """End the turn of a walker that is not leading. True if its order can never be carried out.

    That is when there is no way round a friend who has nowhere to go, when units that stay put
    keep it from the last steps to its goal, or when others keep a lodged unit off legal ground.
    Farther off, behind an enemy or a unit that is busy or on hold, it keeps its order and waits,
    as a walk to a point does behind such a friend too.
    """
    tuning, walk, solid = world.solid_tuning, walk_of(world, unit), solid_of(world, unit)
    waited = ticks_in_place(world, unit)
    jammed = max(waited, walk.stuck // 2) >= tuning.jam_ticks or solid.stands_back
    jammed |= solid.failures >= tuning.go_round_failures
    hindered = unit.blocker != 0 or unit.wait == Wait.TERRAIN or unit.wait == Wait.UNIT
    if not (jammed and hindered and unit.window):
        return False
    if unit.lodged:  # off the lattice no flood can start, and it has tried the nearest free place
        return tuning.makes_way and waited >= tuning.lodged_ticks_max
    due = walk.flood_tick <= world.clock.tick and waypoints_left(world.routes, unit.id) != 0
    if not (due and has_budget(world, unit)):
        return False
    world.survey.search.work = SPOTS_MIN
    shut_out = _search(world, unit)
    pay_for_search(world, unit)
    return shut_out
