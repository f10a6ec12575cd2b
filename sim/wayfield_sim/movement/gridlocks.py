"""When a jammed walker takes the lead, and when it finds that leading is in vain."""

from wayfield_protocol.codes import Phase
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.movement.bypass import bypass, first_in_the_way
from wayfield_sim.movement.leading import claim_to_lead, lead_on, take_the_lead
from wayfield_sim.movement.occupancy import stands
from wayfield_sim.movement.priority import CYCLE_LENGTH_MAX, can_give_way
from wayfield_sim.movement.search_budget import SPOTS_MIN, pay_for_search
from wayfield_sim.movement.settling import short_by
from wayfield_sim.movement.wedges import find_wedge, free_the_wedge
from wayfield_sim.routing.service import waypoints_left
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World
from wayfield_sim.world.survey import SPOTS_MAX, Walls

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
    other = world.entities[unit.last_blocker]
    east, north = other.aim_x - other.x, other.aim_y - other.y
    ahead = (other.x - unit.x) * east + (other.y - unit.y) * north > 0
    overdue = world.clock.tick - unit.anchor_tick >= _IDLE_STREAM_TICKS
    stopped = stands(other) or (overdue and other.yield_tick != 0)
    return ahead and not stopped and other.last_blocker != unit.id


@kernel
def _besieges(world: World, unit: Entity) -> bool:
    """Whether it is in the crowd round its foe, where a place is won by waiting for one."""
    near = unit.phase == Phase.CHASING and short_by(world, unit, unit.x, unit.y) <= _SIEGE_DEPTH
    return near and world.entities[unit.blocker].phase == Phase.CHASING


@kernel
def _all_are_still(world: World, unit: Entity) -> bool:
    other = world.entities[unit.blocker]
    for _ in range(CYCLE_LENGTH_MAX):
        if other.walking and world.clock.tick - other.anchor_tick < _STILL_TICKS:
            return False
        other = world.entities[other.blocker]
        if not other.id or other.id == unit.id:
            break
    return True


@kernel
def is_gridlocked(world: World, unit: Entity) -> bool:
    """Whether units that could move have long held it up, and none of them is getting on."""
    tick, other = world.clock.tick, world.entities[unit.blocker]
    due = tick - unit.anchor_tick >= _GRIDLOCK_TICKS and tick - unit.lead_tick >= _LEAD_REST_TICKS
    if not due or unit.sealed_in or unit.lodged or not can_give_way(unit, other):
        return False
    waits = _follows(world, unit) or _besieges(world, unit)
    return not waits and _all_are_still(world, unit)


@kernel
def is_passed_over(world: World, unit: Entity) -> bool:
    """Whether it has long been pressed with no way back, and has a better claim than its leader."""
    tick, leader = world.clock.tick, world.entities[unit.backs_from]
    due = tick - unit.anchor_tick >= OVERDUE_TICKS and tick - unit.lead_tick >= _LEAD_REST_TICKS
    if not (due and unit.boxed_in) or unit.sealed_in or (tick + unit.id) % _CLAIM_TICKS:
        return False
    routed = waypoints_left(world.routes, unit.id) != 0
    if not routed or _besieges(world, unit):
        return False
    return claim_to_lead(world, unit) + _CLAIM_MARGIN < leader.lead_rank


@kernel
def bid_for_the_lead(world: World, unit: Entity) -> None:
    """It leads only if it has a way past those who will not move, and none round a wedged one."""
    search = world.survey.search
    search.work = SPOTS_MIN
    wedged = unit.led > 0 and stands(world.entities[unit.blocker]) and not unit.retreat_tick
    if wedged and bypass(world, unit, SPOTS_MAX, Walls.STANDING):
        unit.lead_tick = world.clock.tick
    elif not unit.retreat_tick and first_in_the_way(world, unit, Walls.FIRM)[0]:
        unit.sealed_in = not bypass(world, unit, SPOTS_MAX, Walls.FIRM)
    world.teams[unit.team].flood_debt += search.work
    if not unit.sealed_in and unit.lead_tick < world.clock.tick:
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
    caged = wedge.id == unit.blocker and wedge.team == unit.team and wedge.sealed_in
    return caged and not freed and unit.led > 1
