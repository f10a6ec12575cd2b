"""A walker that solid units stop: it searches for a way round them, or stands barred."""

from wayfield_protocol.codes import RouterKind
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import FINE_CELL, cell_of, length, squared
from wayfield_sim.movement.bypass import FOLLOWER_GAIN_MIN, Way, bypass, first_in_the_way
from wayfield_sim.movement.detours import detour, may_detour
from wayfield_sim.movement.flooding import has_flooded
from wayfield_sim.movement.flow.resting import forget_place
from wayfield_sim.movement.legs import is_barred, report_blocked, set_barred, short_by
from wayfield_sim.movement.obstacles import choose_walls, is_wall
from wayfield_sim.movement.occupancy import is_taken, is_way_clear, stands
from wayfield_sim.movement.search_budget import SPOTS_MIN, has_budget, pay_for_search
from wayfield_sim.movement.settling import is_all_but_there
from wayfield_sim.movement.spots import first_met
from wayfield_sim.movement.waypoints import aim_at_waypoint
from wayfield_sim.routing.service import replan, waypoint
from wayfield_sim.terrain.fit import leeway
from wayfield_sim.world.crowd.survey import LANE_MAX, Walls
from wayfield_sim.world.crowd.walk import Goal, WalkState
from wayfield_sim.world.lifecycle import is_solid
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import gather
from wayfield_sim.world.store import World, edit, flow_of, traits_of, walk_of

_LOOK_TICKS = 4  # between two looks along its route
_FAR_TICKS = 4 * _LOOK_TICKS  # the same, far back in a barred crowd
_BARRIER_NEAR = 6 * FINE_CELL
_ROOM_STEPS = 3  # free ahead, for a unit to close up: one more than it stops short by
_QUEUE_LINKS = 6  # walkers, each held up by the next, that it looks past
_SHARING_RANGE = 24 * FINE_CELL
_GOAL_MARGIN_CELLS = 16


@kernel
def _bar(world: World, unit: Entity, barrier: int) -> None:
    """Have the unit stand barred by another, or with 0 walk on."""
    flow = flow_of(world, unit)
    flow.blocker, flow.stops_short = barrier, flow.stops_short and barrier != 0
    if is_barred(world, unit) != (barrier != 0):
        set_barred(world, unit, barrier != 0)
        forget_place(world, unit)
        flow.waited = 0


@kernel
def _tell(world: World, unit: Entity) -> None:
    """Report that there is no way, unless the unit is near enough to be content."""
    goal = walk_of(world, unit).goal
    if (
        goal == Goal.FIXTURE
        or goal == Goal.FOE
        or not is_all_but_there(world, unit, unit.x, unit.y)
    ):
        report_blocked(world, unit, flow_of(world, unit).blocker)


@kernel
def _is_shut_in_too(world: World, searcher: Entity, other: Entity) -> bool:
    """Whether a search that failed for one unit would fail for another of the same body."""
    ours, theirs = walk_of(world, searcher), walk_of(world, other)
    if not has_flooded(world, other.x, other.y, 0):
        return False
    behind = short_by(world, other, other.x, other.y) - world.survey.search.short
    if theirs.goal == Goal.LEADER and behind > FOLLOWER_GAIN_MIN:
        return False  # it may find a nearer place to wait
    same_place = ours.site != 0 or (ours.dest_x == theirs.dest_x and ours.dest_y == theirs.dest_y)
    if same_place and ours.site == theirs.site and ours.range == theirs.range:
        return True
    cells = cell_of(theirs.range) + _GOAL_MARGIN_CELLS
    return not has_flooded(world, theirs.dest_x, theirs.dest_y, cells)


@kernel
def _share_failure(world: World, unit: Entity) -> None:
    """Spare barred friends the same search. One of them makes the next."""
    traits, near = traits_of(world, unit), world.space.near
    found = gather(world.space, unit.id, unit.x, unit.y, 0, traits.domains, _SHARING_RANGE)
    world.teams[unit.team].flood_debt += found
    for place in range(found):
        other = world.entities[near[place].id]
        alike = other.team == unit.team and traits_of(world, other).body == traits.body
        if alike and is_barred(world, other) and _is_shut_in_too(world, unit, other):
            walk_of(world, edit(world, other.id)).flood_tick = walk_of(world, unit).flood_tick - 1


@kernel
def _search(world: World, unit: Entity, barrier: int) -> None:
    """The hull router first, unless the unit has long been in one place; then a flood."""
    waited = world.clock.tick - walk_of(world, unit).anchor_tick
    search, flow = world.survey.search, flow_of(world, unit)
    search.work, search.units, way = SPOTS_MIN, 0, Way.ROUND
    fresh = waited < world.crowd.tuning.patience_ticks and not is_barred(world, unit)
    if not (fresh and may_detour(world, unit) and detour(world, unit, Walls.SOLID)):
        beyond = LANE_MAX if flow.stops_short else world.crowd.tuning.barrier_cells
        way = bypass(world, unit, Walls.SOLID, beyond)
    search.work += search.units // world.crowd.tuning.units_a_spot
    pay_for_search(world, unit)
    _bar(world, unit, barrier if way == Way.NONE else 0)
    flow.stops_short |= way == Way.NEARER or way == Way.BY_A_WALL
    if way != Way.NONE:
        flow.waited = waited  # so that friends cannot keep pushing it off its way round
    if way == Way.NONE:
        _tell(world, unit)
        _share_failure(world, unit)


@kernel
def _is_going_round(world: World, unit: Entity) -> bool:
    return world.routes.units[unit.id].router == RouterKind.HULL


@kernel
def _is_way_round_open(world: World, unit: Entity) -> bool:
    """Whether no unit has come to stand on the part of its route that goes round."""
    x, y = unit.x + 0, unit.y + 0
    choose_walls(world, unit, 0, Walls.SOLID)
    for ahead in range(world.routes.units[unit.id].detours):
        next_x, next_y = waypoint(world.routes, unit.id, ahead)
        if first_met(world, x, y, next_x, next_y):
            return False
        x, y = next_x, next_y
    return True


@kernel
def may_cut_corner(world: World, unit: Entity, reach: int) -> bool:
    """Whether one that is hindered next to a corner of its way round can aim past that."""
    if not _is_going_round(world, unit) or walk_of(world, unit).clear_steps:
        return False
    x, y = waypoint(world.routes, unit.id, 0)
    if world.routes.units[unit.id].detours < 2 or squared(x - unit.x, y - unit.y) > reach * reach:
        return True
    x, y = waypoint(world.routes, unit.id, 1)
    choose_walls(world, unit, 0, Walls.SOLID)
    return not first_met(world, unit.x, unit.y, x, y)


@kernel
def _keep_to_free_place(world: World, unit: Entity) -> None:
    """One that a search is sending to wait near its goal gives up a place that another takes."""
    x, y = waypoint(world.routes, unit.id, world.routes.units[unit.id].detours - 1)
    waits = flow_of(world, unit).stops_short and walk_of(world, unit).goal != Goal.POINT
    if waits and is_taken(world, unit, x, y):
        replan(world.routes, unit.id)


@kernel
def _look_along_route(world: World, unit: Entity, may_search: bool) -> None:
    """If a solid unit is on the route, go round it, or stand barred until a search is due."""
    due = may_search and walk_of(world, unit).flood_tick <= world.clock.tick
    searches, barred = due and has_budget(world, unit), is_barred(world, unit)
    keeps_on = not (searches or barred) and _is_going_round(world, unit)
    if keeps_on and (may_search or _is_way_round_open(world, unit)):
        _keep_to_free_place(world, unit)
        return
    barrier, cells = first_in_the_way(world, unit, Walls.SOLID)
    if barrier and cells > 1 and not stands(world, world.entities[barrier]):
        barrier = 0  # a jam of walkers may clear at any time, so it closes up
    if barrier and searches:
        _search(world, unit, barrier)
    elif barred or not (may_search and _is_going_round(world, unit)):
        _bar(world, unit, barrier)


@kernel
def _is_blocker_a_wall(world: World, unit: Entity) -> bool:
    """Whether the unit that was last in the walker's way is one to go round."""
    other = world.entities[flow_of(world, unit).blocker]
    choose_walls(world, unit, 0, Walls.SOLID)
    return other.alive and is_solid(other) and is_wall(world, unit, other.id)


@kernel
def _gap_to_barrier(world: World, unit: Entity) -> int:
    ours, theirs = world.space.discs[unit.id], world.space.discs[flow_of(world, unit).blocker]
    return length(theirs.x - ours.x, theirs.y - ours.y) - ours.radius - theirs.radius


@kernel
def _wait(world: World, unit: Entity) -> None:
    """A barred unit looks again if it has a new route, has lost its barrier, or may search."""
    walk, tick = walk_of(world, unit), world.clock.tick
    changed = aim_at_waypoint(world, unit) or not _is_blocker_a_wall(world, unit)
    if changed or (walk.flood_tick <= tick and has_budget(world, unit)):
        _look_along_route(world, unit, True)
    elif not walk.told_blocked and tick - walk.anchor_tick >= world.crowd.tuning.patience_ticks:
        _tell(world, unit)


@kernel
def _wait_or_close_up(world: World, unit: Entity) -> None:
    """A unit waits only at its barrier, behind another, or where a search has sent it."""
    gap = 0 if flow_of(world, unit).stops_short else _gap_to_barrier(world, unit)
    walk, step = walk_of(world, unit), traits_of(world, unit).step
    room = step * (1 if walk.goal == Goal.FOE else _ROOM_STEPS)
    if gap > room + step and is_way_clear(world, unit, walk.aim_x, walk.aim_y, room):
        _bar(world, unit, 0)
    elif gap <= _BARRIER_NEAR or (world.clock.tick + unit.id) % _FAR_TICKS == 0:
        _wait(world, unit)


@kernel
def _has_met_a_queue(world: World, unit: Entity) -> bool:
    """Whether it should wait behind the unit ahead. In the open it first tries to get past.

    One that is closing up stops short of any unit that stands, unless it is after a foe.
    """
    walk, ahead = walk_of(world, unit), world.entities[flow_of(world, unit).blocker]
    closes_up = walk.flood_tick > 0 and world.clock.tick < walk.flood_tick + _FAR_TICKS
    if closes_up and walk.goal != Goal.FOE:
        return stands(world, ahead)
    if walk.stuck and is_barred(world, ahead):
        return True
    for _ in range(_QUEUE_LINKS * (walk.stuck > 0)):  # or a column would crush up on its head
        if not stands(world, ahead):
            ahead = world.entities[flow_of(world, ahead).blocker]
    traits = traits_of(world, unit)
    return (
        is_barred(world, ahead)
        and leeway(world.terrain, traits.body, unit.x, unit.y) < traits.radius
    )


@kernel
def heed_barriers(world: World, unit: Entity) -> None:
    """Behind a barred friend a walker waits too, and leaves the search to those in front."""
    walk, flow, tuning = walk_of(world, unit), flow_of(world, unit), world.crowd.tuning
    due = (world.clock.tick + unit.id) % _LOOK_TICKS == 0
    if walk.state == WalkState.BARRED:
        if due:
            _wait_or_close_up(world, unit)
    elif flow.stops_short and not _is_going_round(world, unit):
        _look_along_route(world, unit, False)
    elif walk.stuck >= tuning.search_ticks and _is_blocker_a_wall(world, unit):
        _look_along_route(world, unit, True)
    elif flow.blocker and (due or walk.stuck <= 1) and _has_met_a_queue(world, unit):
        _look_along_route(world, unit, False)
    elif due and flow.waited >= tuning.patience_ticks and not _is_going_round(world, unit):
        _look_along_route(world, unit, True)
