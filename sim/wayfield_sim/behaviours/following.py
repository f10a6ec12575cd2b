"""The follow order. `home` is where the leader was when the follower last stopped."""

from wayfield_protocol.codes import Phase, Wait
from wayfield_protocol.limits import FINE
from wayfield_protocol.orders import Follow
from wayfield_sim.behaviours.moving import track_target
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.reach import gap_to
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import length
from wayfield_sim.movement.service import (
    Status,
    cancel,
    go_after,
    has_room_on_way,
    is_walking,
    is_way_clear,
)
from wayfield_sim.terrain.queries import closest_reachable
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

_GAP = 96 * FINE
_SLACK = 64 * FINE  # how much further a standing follower lets its leader get
_LEEWAY = 288 * FINE  # near enough, for one that has to go round others
_GAIN_MIN = 256 * FINE  # for which a follower that has stopped will push past others
_REST_TICKS = 20  # after finding that it can get no nearer
_LOOK_TICKS = 32


@kernel
def _tries_again(world: World, unit: Entity, leader: Entity, excess: int) -> bool:
    """Its leader is where it was, so it sets off only for a free place.

    For a small gain the whole way must be free, or followers would keep changing places.
    """
    if (world.clock.tick + unit.id) % _LOOK_TICKS:
        return False
    if unit.no_pathing or unit.lodged:
        return True
    body = traits_of(world, unit).body
    found, x, y = closest_reachable(world.terrain, body, unit.x, unit.y, leader.x, leader.y)
    way = length(x - unit.x, y - unit.y) * found
    gain = min(way, excess)
    if gain > _GAIN_MIN:
        return has_room_on_way(world, unit, x, y, min(way - gain, _GAP))
    x, y = (leader.x, leader.y) if excess < way else (x, y)
    return gain > _SLACK and is_way_clear(world, unit, x, y, gain)


@kernel
def _is_behind(world: World, unit: Entity, leader: Entity, excess: int) -> bool:
    if is_walking(world, unit):
        keeps_up = excess > 0 and is_walking(world, leader) and sees(world, unit.team, leader)
        return excess > FINE or keeps_up
    if excess <= _SLACK or unit.work_ticks:
        return False
    moved = length(leader.x - unit.home_x, leader.y - unit.home_y) > _SLACK
    return moved or _tries_again(world, unit, leader, excess)


@kernel
def follow(world: World, unit: Entity) -> None:
    leader = world.entities[unit.target]
    unit.phase, unit.work_ticks = Phase.FOLLOWING, max(unit.work_ticks - 1, 0)
    if not track_target(world, unit, leader):
        return
    excess = gap_to(world, unit, leader) - _GAP
    behind = _is_behind(world, unit, leader, excess)
    if behind:
        reach = min(traits_of(world, unit).step, max(excess, FINE))
        if go_after(world, unit, leader.x, leader.y, _LEEWAY, reach) == Status.UNDER_WAY:
            return
        unit.work_ticks = _REST_TICKS
    if behind or is_walking(world, unit):
        unit.home_x, unit.home_y = leader.x, leader.y
    cancel(world, unit)
    unit.wait = Wait.LEADER


ORDERS = (OrderRules(Follow, unit_turn=follow),)
