"""A mover's look at its neighbours: the pairs that may touch, and the step that it wishes for."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, angle_of, squared
from wayfield_sim.movement.collision import (
    blocker_of,
    is_free,
    look_around,
    overlaps,
    terrain_allows,
)
from wayfield_sim.movement.flow.agents import alignment, enlist, in_one_stream
from wayfield_sim.movement.flow.solids import look_for_solids, sidestep
from wayfield_sim.movement.obstacles import is_solid_to
from wayfield_sim.movement.stepping import turn_to
from wayfield_sim.routing.service import replan
from wayfield_sim.world.crowd.flow import PAIRS_EACH_MAX, WHOLE, WHOLE_SHIFT, Agent, FlowTuning
from wayfield_sim.world.idsets import includes
from wayfield_sim.world.records import Entity
from wayfield_sim.world.space import Neighbour, sort_near
from wayfield_sim.world.store import World, walk_of

_ID_BITS = 18
_NOBODY = 1 << 62
_REPLAN_TICKS = 4


@kernel
def _contact(tuning: FlowTuning, one: Agent, other: Agent) -> int:
    """The distance that two friends keep, which the squeeze of either shrinks."""
    clearance, ticks = one.radius + other.radius, max(one.squeeze, other.squeeze)
    if one.heedless or other.heedless:
        return 0
    if not ticks or in_one_stream(tuning, one, other):
        return clearance
    return clearance - clearance * ticks // tuning.squeeze_ticks


@kernel
def _share(tuning: FlowTuning, one: Agent, other: Agent) -> int:
    """In a stream the one behind gives way, so no pressure builds up to make an arch at a gap."""
    if one.firmness != other.firmness:
        return WHOLE * (one.firmness < other.firmness)
    if in_one_stream(tuning, one, other):
        ahead = (other.x - one.x) * (one.way_x + other.way_x) + (other.y - one.y) * (
            one.way_y + other.way_y
        )
        share = tuning.rear_share if one.near_wall or other.near_wall else tuning.open_share
        return share if ahead > 0 else WHOLE - share
    if one.radius == other.radius:
        return WHOLE // 2
    return WHOLE * other.radius * other.radius // squared(one.radius, other.radius)


@kernel
def _add_pair(world: World, unit: int, seen: Neighbour, contact: int) -> None:
    crowd = world.crowd
    one, other, pair = crowd.agents[unit], crowd.agents[seen.id], crowd.pairs[crowd.totals.pairs]
    crowd.totals.pairs += 1
    pair.one, pair.other, pair.contact = unit, seen.id, contact
    pair.share = _share(crowd.tuning, one, other)
    if not (one.steps or other.steps or one.displaced or other.displaced) and overlaps(seen):
        one.overlaps = other.overlaps = True


@kernel
def _find_pairs(world: World, unit: Entity, agent: Agent) -> None:
    """List the unit's pairs, but for those that a mover with a lower id has listed."""
    crowd, near = world.crowd, world.space.near
    found = look_around(world, unit, agent.reach + crowd.totals.reach + 1)
    if found > PAIRS_EACH_MAX:
        sort_near(world.space)
    last = crowd.totals.pairs + PAIRS_EACH_MAX
    agent.near_solid = False
    for place in range(found):
        seen, other = near[place], crowd.agents[near[place].id]
        if not includes(crowd.listed, seen.id):
            enlist(world, world.entities[seen.id])
            other.reach = min(other.reach, crowd.totals.reach)
        solid = other.team != agent.team or other.holds or agent.holds
        solid = solid or (other.works and is_solid_to(world, unit, world.entities[seen.id]))
        agent.near_solid |= solid
        ours = seen.id > unit.id or not includes(crowd.movers, seen.id)
        if ours and crowd.totals.pairs < last and (not solid or overlaps(seen)):
            contact = seen.clearance if solid else _contact(crowd.tuning, agent, other)
            _add_pair(world, unit.id, seen, contact)


@kernel
def _look_ahead(world: World, agent: Agent, stride: int) -> tuple[int, int]:
    """Which way to turn, and how far to go, for the gathered units in the walker's path."""
    crowd, near, tuning = world.crowd, world.space.near, world.crowd.tuning
    nearest, nearest_avoided, side, room = _NOBODY, _NOBODY, 0, stride
    for place in range(world.space.extents.found):
        seen, other = near[place], crowd.agents[near[place].id]
        ahead = (seen.dx * agent.way_x + seen.dy * agent.way_y) >> WHOLE_SHIFT
        left = (seen.dy * agent.way_x - seen.dx * agent.way_y) >> WHOLE_SHIFT
        if not (0 < ahead < agent.distance + seen.clearance and abs(left) < seen.clearance):
            continue
        gap = ahead - seen.clearance + abs(left) * abs(left) // seen.clearance
        key, cosine = gap << _ID_BITS | seen.id, alignment(agent, other)
        nearest = min(nearest, key)
        if cosine > 0:
            room = min(room, gap + other.speed)
        elif (cosine < tuning.oncoming or not other.steps) and key < nearest_avoided:
            on_the_right = left < (-seen.clearance // 3 if other.steps else 0)
            if gap < tuning.avoid_steps * stride and ahead < agent.distance:
                nearest_avoided, side = key, 1 if on_the_right else -1
    if nearest >> _ID_BITS < stride:
        agent.blocker = nearest & ((1 << _ID_BITS) - 1)
    if agent.heedless:
        return 0, stride
    if agent.squeeze >= tuning.squeeze_ticks:
        side = 0
    return side, max(room, stride * tuning.pace_min >> WHOLE_SHIFT)


@kernel
def _lose_route(world: World, unit: Entity) -> None:
    """Terrain is between the walker and its aim. In a crowd it may yet be pushed back."""
    if walk_of(world, unit).clear_steps or (world.clock.tick + unit.id) % _REPLAN_TICKS == 0:
        replan(world.routes, unit.id)


@kernel
def _legal_step(world: World, unit: Entity, agent: Agent, dx: int, dy: int) -> tuple[int, int]:
    """The step if it is free; else the straight one; else a sidestep."""
    world.space.extents.found = 0
    if agent.near_solid:
        look_for_solids(world, unit, agent.reach)
    own_x, own_y = agent.own_x, agent.own_y
    solid = blocker_of(world, own_x, own_y)
    agent.blocker = solid or agent.blocker
    if (dx != own_x or dy != own_y) and is_free(world, unit, dx, dy):
        return dx, dy
    on_route = terrain_allows(world, unit, own_x, own_y)
    if on_route and not solid:
        return own_x, own_y
    if not on_route and agent.steps:
        _lose_route(world, unit)
    return sidestep(world, unit, own_x, own_y, False)


@kernel
def wish(world: World, unit: Entity) -> None:
    """Choose the mover's own step. It turns towards that, and takes it if its window allows."""
    agent, tuning = world.crowd.agents[unit.id], world.crowd.tuning
    _find_pairs(world, unit, agent)
    if not agent.distance:
        return
    dx, dy, heading = agent.own_x + 0, agent.own_y + 0, walk_of(world, unit).heading
    angle = heading + 0
    if agent.steps:
        stride = agent.stride
        side, room = _look_ahead(world, agent, stride)
        if side or room < stride:
            angle += side * tuning.avoid_turn
            dx, dy = along(angle, room)
    if agent.near_solid or agent.near_wall:
        legal_x, legal_y = _legal_step(world, unit, agent, dx, dy)
        if legal_x != dx or legal_y != dy:
            dx, dy = legal_x, legal_y
            straight = (dx == agent.own_x and dy == agent.own_y) or not (dx or dy)
            angle = heading + 0 if straight else angle_of(dx, dy)
    near = agent.distance <= tuning.leash_radii * agent.radius
    shuffles = not agent.steps and (near or not unit.window)
    if shuffles or turn_to(world, unit, angle) < unit.window:
        agent.dx, agent.dy = dx, dy
    else:
        agent.turning = angle == heading and bool(dx or dy)
        unit.wait = Wait.TURNING
