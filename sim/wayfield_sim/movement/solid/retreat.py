"""Walking to a place off a leader's route, when backing away cannot clear it."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import squared
from wayfield_sim.movement.bypass import lay_lane
from wayfield_sim.movement.flooding import lay_way, spread, start_flood, straighten
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.search_budget import SPOTS_MIN, has_budget, pay_for_search
from wayfield_sim.movement.solid.stances import start_afresh, take_stance, take_the_lead
from wayfield_sim.movement.solid.walking import walk_at_aim
from wayfield_sim.routing.service import pass_waypoint, replan, waypoint, waypoints_left
from wayfield_sim.routing.state import WAYPOINTS_MAX
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.lattice import STEP_X, STEP_Y
from wayfield_sim.world.crowd.solid import Stance
from wayfield_sim.world.crowd.survey import Walls
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, edit, solid_of, traits_of, walk_of


@kernel
def _is_off_lane(world: World, x: int, y: int, clearance: int) -> bool:
    lane = world.survey.lane
    for place in range(world.survey.search.lane):
        if squared(lane[place].x - x, lane[place].y - y) < clearance * clearance:
            return False
    return True


@kernel
def _is_roomy(world: World, leader: Entity, x: int, y: int, clearance: int) -> bool:
    """Whether the leader would have room beside this place, as in no corridor it has."""
    body, sides = traits_of(world, leader).body, 0
    for way in range(4):
        sides += fits(world.terrain, body, x + STEP_X[way] * clearance, y + STEP_Y[way] * clearance)
    return sides > 2


@kernel
def _find_refuge(
    world: World, unit: Entity, leader: Entity, walls: Walls, past_leader: bool
) -> int:
    """The unit's nearest spot off the lane that has been laid, or 0.

    If the leader must back out first, it needs room to get by again.
    """
    tuning, search, spots = world.solid_tuning, world.survey.search, world.survey.spots
    radii = traits_of(world, unit).radius + traits_of(world, leader).radius
    margin = min(solid_of(world, leader).failures + 1, tuning.failures_max) * tuning.refuge_margin
    search.heeded = 0 if past_leader else leader.id + 0
    start_flood(world, unit, 0, walls)
    place = refuge = 0
    while not refuge and place + 1 < search.spots and spots[place].depth < tuning.refuge_moves:
        place += 1
        x, y = spots[place].x, spots[place].y
        if _is_off_lane(world, x, y, radii + margin):
            refuge = 0 if past_leader and not _is_roomy(world, leader, x, y, radii) else place
        spread(world, place)
    search.heeded = 0
    return refuge


@kernel
def _best_refuge(world: World, unit: Entity, leader: Entity) -> int:
    """By preference one for which no standing friend must move, and then not the leader."""
    lay_lane(world, leader)
    for choice in range(4):
        walls = Walls.STANDING if choice < 2 else Walls.FIRM
        refuge = _find_refuge(world, unit, leader, walls, choice % 2 == 1)
        if refuge:
            return refuge
    return 0


@kernel
def _wait_for(world: World, unit: Entity, leader: Entity) -> None:
    """Yield to a leader, but stand until it presses."""
    solid = solid_of(world, unit)
    take_stance(world, unit, Stance.YIELDING)
    solid.leader = solid.presser = leader.id
    solid.stance_tick = max(world.clock.tick - world.solid_tuning.clearing_back_ticks, 0)


@kernel
def consider_retreat(world: World, unit: Entity, leader: Entity) -> None:
    """If the leader is stuck, find a way off its route, and take the lead over to go there.

    Where the only way out is past the leader, that then backs away in turn. Where there is none,
    leading is in vain.
    """
    tuning, theirs = world.solid_tuning, solid_of(world, edit(world, leader.id))
    stuck, barred = walk_of(world, leader).stuck, is_barred(world, unit)
    # A barred unit spends its turns to search on its own way, so it gets one more for each lead.
    may_search = walk_of(world, unit).flood_tick <= world.clock.tick
    may_search |= barred and stuck == tuning.retreat_ticks
    due = stuck >= tuning.retreat_ticks and theirs.stance != Stance.RETREATING and may_search
    if not (due and waypoints_left(world.routes, leader.id) and has_budget(world, unit)):
        return
    world.survey.search.work = SPOTS_MIN
    refuge = _best_refuge(world, unit, leader)
    pay_for_search(world, unit)
    theirs.failures = max(theirs.failures + 1, 0 if refuge else tuning.failures_max)
    if not refuge:
        take_stance(world, leader, Stance.NONE)
        return
    replan(world.routes, unit.id)
    lay_way(world, refuge, straighten(world, refuge) - WAYPOINTS_MAX)
    take_the_lead(world, unit, Stance.RETREATING, theirs.claim - tuning.retreat_bonus_ticks)
    solid_of(world, unit).stands_back |= barred
    _wait_for(world, leader, unit)


@kernel
def retreat(world: World, unit: Entity) -> bool:
    """Spend this tick walking to the refuge, and there hand the lead back. False if it cannot."""
    tuning, walk, solid = world.solid_tuning, walk_of(world, unit), solid_of(world, unit)
    routes, leader = world.routes, world.entities[solid.leader]
    able = unit.window != 0 and not unit.lodged and walk.stuck < tuning.blocked_ticks
    needed = leader.alive and is_walking(world, leader) and waypoints_left(routes, unit.id) != 0
    if not (able and needed and world.clock.tick - solid.stance_tick < tuning.retreat_ticks_max):
        take_stance(world, unit, Stance.NONE)
        return False
    walk.aim_x, walk.aim_y = waypoint(routes, unit.id, 0)
    walk_at_aim(world, unit, traits_of(world, unit).step)
    if unit.x == walk.aim_x and unit.y == walk.aim_y:
        pass_waypoint(routes, unit.id)
        start_afresh(world, unit)
        if not waypoints_left(routes, unit.id):
            _wait_for(world, unit, leader)
            solid.setbacks += is_walking(world, unit)
            take_the_lead(world, leader, Stance.LEADING, walk_of(world, leader).anchor_tick)
    return True
