"""When a jammed walker takes the lead, and when it finds that leading is in vain."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.movement.bypass import first_in_the_way
from wayfield_sim.movement.legs import is_barred, is_walking, set_barred, short_by
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.search_budget import SPOTS_MIN, pay_for_search
from wayfield_sim.movement.solid.leading import claim_to_lead, lead_on, take_the_lead
from wayfield_sim.movement.solid.priority import CYCLE_LENGTH_MAX
from wayfield_sim.movement.solid.ways_round import go_round
from wayfield_sim.movement.solid.wedges import find_wedge, free_the_wedge
from wayfield_sim.routing.service import waypoints_left
from wayfield_sim.world.crowd.survey import SPOTS_MAX, Walls
from wayfield_sim.world.crowd.walk import Goal
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, solid_of, walk_of

_GRIDLOCK_TICKS = 40
_STILL_TICKS = 24  # for everyone in the chain of its blockers
_LEAD_REST_TICKS = 12
_CLAIM_TICKS = 4  # how often a unit that is passed over looks at its claim
_CLAIM_MARGIN = 3  # or two whose claims grow alike would take the lead from each other for ever
_SIEGE_DEPTH = 12 * FINE_CELL
OVERDUE_TICKS = 56
_IDLE_STREAM_TICKS = 68  # after this, it does not wait behind a unit that is giving way


@kernel
def _follows(world: World, unit: Entity) -> bool:
    """Whether it is behind a walker in its own stream, who is better placed to lead."""
    other = world.entities[solid_of(world, unit).last_blocker]
    east, north = walk_of(world, other).aim_x - other.x, walk_of(world, other).aim_y - other.y
    ahead = (other.x - unit.x) * east + (other.y - unit.y) * north > 0
    overdue = world.clock.tick - walk_of(world, unit).anchor_tick >= _IDLE_STREAM_TICKS
    stopped = stands(world, other) or (overdue and solid_of(world, other).yield_tick != 0)
    return ahead and not stopped and solid_of(world, other).last_blocker != unit.id


@kernel
def _besieges(world: World, unit: Entity) -> bool:
    """Whether it is in the crowd round its foe, where a place is won by waiting for one."""
    near = (
        walk_of(world, unit).goal == Goal.FOE
        and short_by(world, unit, unit.x, unit.y) <= _SIEGE_DEPTH
    )
    other = world.entities[unit.blocker]
    return near and is_walking(world, other) and walk_of(world, other).goal == Goal.FOE


@kernel
def _all_are_still(world: World, unit: Entity) -> bool:
    other = world.entities[unit.blocker]
    for _ in range(CYCLE_LENGTH_MAX):
        if (
            is_walking(world, other)
            and world.clock.tick - walk_of(world, other).anchor_tick < _STILL_TICKS
        ):
            return False
        other = world.entities[other.blocker]
        if not other.id or other.id == unit.id:
            break
    return True


@kernel
def is_gridlocked(world: World, unit: Entity) -> bool:
    """Whether units that could move have long held it up, and none of them is getting on."""
    tick, other = world.clock.tick, world.entities[unit.blocker]
    due = (
        tick - walk_of(world, unit).anchor_tick >= _GRIDLOCK_TICKS
        and tick - solid_of(world, unit).lead_tick >= _LEAD_REST_TICKS
    )
    if not due or is_barred(world, unit) or unit.lodged or not can_give_way(world, unit, other):
        return False
    waits = _follows(world, unit) or _besieges(world, unit)
    return not waits and _all_are_still(world, unit)


@kernel
def is_passed_over(world: World, unit: Entity) -> bool:
    """Whether it has long been pressed with no way back, and has a better claim than its leader."""
    solid = solid_of(world, unit)
    tick, leader = world.clock.tick, world.entities[solid.backs_from]
    due = (
        tick - walk_of(world, unit).anchor_tick >= OVERDUE_TICKS
        and tick - solid.lead_tick >= _LEAD_REST_TICKS
    )
    if not (due and solid.boxed_in) or is_barred(world, unit) or (tick + unit.id) % _CLAIM_TICKS:
        return False
    routed = waypoints_left(world.routes, unit.id) != 0
    if not routed or _besieges(world, unit):
        return False
    return claim_to_lead(world, unit) + _CLAIM_MARGIN < solid_of(world, leader).lead_rank


@kernel
def bid_for_the_lead(world: World, unit: Entity) -> None:
    """It leads only if it has a way past those who will not move, and none round a wedged one."""
    solid = solid_of(world, unit)
    search = world.survey.search
    search.work = SPOTS_MIN
    wedged = (
        solid.led > 0 and stands(world, world.entities[unit.blocker]) and not solid.retreat_tick
    )
    if wedged and go_round(world, unit, SPOTS_MAX, Walls.STANDING):
        solid.lead_tick = world.clock.tick
    elif not solid.retreat_tick and first_in_the_way(world, unit, Walls.FIRM)[0]:
        set_barred(world, unit, not go_round(world, unit, SPOTS_MAX, Walls.FIRM))
    world.teams[unit.team].flood_debt += search.work
    if not is_barred(world, unit) and solid.lead_tick < world.clock.tick:
        take_the_lead(world, unit)


@kernel
def leads_in_vain(world: World, unit: Entity) -> bool:
    """Lead on. True once it has twice come up against a friend who is caged in its only way."""
    lead_on(world, unit)
    wedge = world.entities[find_wedge(world, unit)]
    if not wedge.id:
        return False
    world.survey.search.work = SPOTS_MIN
    freed = free_the_wedge(world, unit, wedge)  # its bid for the lead was within the budget
    pay_for_search(world, unit)
    caged = wedge.id == unit.blocker and wedge.team == unit.team and is_barred(world, wedge)
    return caged and not freed and solid_of(world, unit).led > 1
