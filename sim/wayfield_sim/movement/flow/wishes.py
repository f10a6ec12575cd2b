"""The step that a mover wishes for, given the neighbours in its path."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, angle_of
from wayfield_sim.movement.collision import blocker_of, is_free, terrain_allows
from wayfield_sim.movement.flow.agents import alignment
from wayfield_sim.movement.flow.pairs import find_pairs, recall_solids
from wayfield_sim.movement.flow.solids import along_walls, sidestep
from wayfield_sim.movement.stepping import turn_to
from wayfield_sim.routing.service import replan
from wayfield_sim.terrain.fit import leeway
from wayfield_sim.world.crowd.flow import WHOLE_SHIFT, Agent
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_ID_BITS = 18
_NOBODY = 1 << 62


@kernel
def _look_ahead(world: World, unit: Entity, agent: Agent) -> tuple[int, int]:
    """Which way to turn, and how far to go, for the gathered units in the walker's path.

    A way round may have no room to spare, so on one it turns only from walkers.
    """
    crowd, near, tuning = world.crowd, world.space.near, world.crowd.tuning
    route, stride = world.routes.units[unit.id], agent.stride + 0
    nearest, nearest_avoided, side, room = _NOBODY, _NOBODY, 0, stride
    for place in range(world.space.extents.found):
        seen, other = near[place], crowd.agents[near[place].id]
        ahead = (seen.dx * agent.way_x + seen.dy * agent.way_y) >> WHOLE_SHIFT
        left = (seen.dy * agent.way_x - seen.dx * agent.way_y) >> WHOLE_SHIFT
        if (
            (ahead <= 0)
            | (ahead >= agent.distance + seen.clearance)
            | (abs(left) >= seen.clearance)
        ):
            continue
        gap = ahead - seen.clearance + abs(left) * abs(left) // seen.clearance
        key, cosine = gap << _ID_BITS | seen.id, alignment(agent, other)
        nearest = min(nearest, key)
        if cosine > 0:
            room = min(room, gap + other.speed)
        elif (
            cosine < tuning.oncoming or not (other.steps or route.detours)
        ) and key < nearest_avoided:
            on_the_right = left < (-seen.clearance // 3 if other.steps else 0)
            if gap < tuning.avoid_steps * stride and ahead < agent.distance:
                nearest_avoided, side = key, 1 if on_the_right else -1
    first = nearest & ((1 << _ID_BITS) - 1)
    if nearest >> _ID_BITS < stride * (2 - crowd.agents[first].steps):
        agent.blocker = first  # one that stands is noticed a step early, in time to settle
    if agent.heedless:
        return 0, stride
    if agent.squeeze >= tuning.squeeze_ticks:
        side = 0
    return side, max(room, stride * tuning.pace_min >> WHOLE_SHIFT)


@kernel
def _lose_route(world: World, unit: Entity) -> None:
    """Terrain is between the walker and its aim. It asks for a new route if sliding fails.

    A new route would forget a way round, so on one it first squeezes past whoever pushed it off.
    """
    tuning, stuck = world.crowd.tuning, walk_of(world, unit).stuck
    squeezes = world.routes.units[unit.id].detours and stuck <= tuning.squeeze_ticks
    if stuck % tuning.replan_ticks == 1 and not squeezes:
        replan(world.routes, unit.id)


@kernel
def _legal_step(world: World, unit: Entity, agent: Agent, dx: int, dy: int) -> tuple[int, int]:
    """The step if it is free; else the straight one; else a sidestep."""
    recall_solids(world, unit, agent)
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
    elif not on_route:  # no route will help it, and a passage may be too tight for any sidestep
        dx, dy = along_walls(world, unit, agent, own_x, own_y)
        if (dx or dy) and is_free(world, unit, dx, dy):
            return dx, dy
    return sidestep(world, unit, own_x, own_y, False)


@kernel
def wish(world: World, unit: Entity) -> None:
    """Choose the mover's own step. It turns towards that, and takes it if its window allows."""
    agent, tuning = world.crowd.agents[unit.id], world.crowd.tuning
    body = traits_of(world, unit).body
    agent.near_wall = leeway(world.terrain, body, agent.x, agent.y) <= agent.reach
    find_pairs(world, unit, agent)
    if not agent.distance:
        return
    dx, dy, heading = agent.own_x + 0, agent.own_y + 0, walk_of(world, unit).heading
    angle = heading + 0
    if agent.steps:
        side, room = _look_ahead(world, unit, agent)
        if side or room < agent.stride:
            angle += side * tuning.avoid_turn
            dx, dy = along(angle, room)
    if agent.solids or agent.near_wall:
        legal_x, legal_y = _legal_step(world, unit, agent, dx, dy)
        if legal_x != dx or legal_y != dy:
            dx, dy = legal_x, legal_y
            straight = (dx == agent.own_x and dy == agent.own_y) or not (dx or dy)
            angle = heading + 0 if straight else angle_of(dx, dy)
    near = agent.distance <= tuning.leash_radii * agent.radius
    shuffles = not agent.steps and (near or agent.heedless)
    if shuffles or turn_to(world, unit, angle) < unit.window:
        agent.dx, agent.dy = dx, dy
    else:
        agent.turning = angle == heading and bool(dx or dy)
        unit.wait = Wait.TURNING
