"""Who gives way to whom, when sidestepping is not enough.

The unit whose walk began first has the better (lower) rank, and then the lower id. A stalled
unit asks an idle friend, or a worse-ranked walker that opposes it, to step aside; it lends its
rank to a walker ahead of it in its own stream. One that is asked but boxed in passes the request
on, so the best-ranked unit always has room made for it. One with no way to go at all is
cornered, and outranks everyone until it is out. This is priority inheritance with backtracking,
as in multi-agent path finding, carried over from a grid to discs.
"""

from wayfield_protocol.codes import OrderType, Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import degrees
from wayfield_sim.movement.steering import SAME_STREAM, divergence
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import CAPACITY, Entity
from wayfield_sim.world.store import World, edit

ASK_IDLE_TICKS = 2  # without progress, before asking an idle friend
ASK_WALKER_TICKS = 8
OPPOSED = degrees(150)
YIELD_TICKS = 4
YIELD_TICKS_OPPOSED = 9  # long enough for the next of an oncoming stream to follow through
LOAN_TICKS = 12
CORNERED_TICKS = 40
CYCLE_LENGTH_MAX = 24
_SEALED_TICKS = 56
_IDLE_RANK = 1 << 59


@kernel
def rank_of(world: World, unit: Entity) -> int:
    own = unit.leg_tick * CAPACITY + unit.id if unit.walking else _IDLE_RANK
    if unit.sealed_in and world.clock.tick - unit.anchor_tick >= _SEALED_TICKS:
        own = min(own + _IDLE_RANK // 2, _IDLE_RANK)  # right of way is of no use to it
    return min(own, unit.rank) if unit.rank_tick > world.clock.tick else own


@kernel
def _lend(world: World, rank: int, borrower: Entity) -> None:
    if rank <= rank_of(world, borrower):
        edit(world, borrower.id)
        borrower.rank = rank
        borrower.rank_tick = max(borrower.rank_tick, world.clock.tick + LOAN_TICKS)


@kernel
def corner(world: World, unit: Entity) -> None:
    """The unit cannot give way, so others must."""
    unit.rank = -world.clock.tick * CAPACITY - unit.id
    unit.rank_tick = world.clock.tick + CORNERED_TICKS
    unit.yield_tick = unit.yield_to = unit.held = 0


@kernel
def can_give_way(asker: Entity, other: Entity) -> bool:
    """Walkers can, and friends with nothing to do but wait. Units at work or on hold cannot."""
    if other.lodged or not other.window:
        return False
    waiting = other.wait == Wait.LEADER or other.wait == Wait.DEPOT or other.wait == Wait.MINE
    making_room = other.yield_tick | other.retreat_tick | other.backing_tick
    at_ease = other.order == OrderType.NONE or waiting or making_room != 0
    return other.walking or (at_ease and other.team == asker.team)


@kernel
def may_ask(world: World, asker: Entity, other: Entity) -> bool:
    if not can_give_way(asker, other) or (asker.yield_tick and asker.yield_to == other.id):
        return False
    ours, theirs = rank_of(world, asker), rank_of(world, other)
    return ours < theirs or (
        ours == theirs and (other.yield_to == asker.id or not other.yield_tick)
    )


@kernel
def _span(asker: Entity, other: Entity) -> int:
    if asker.yield_tick:
        return asker.yield_span
    return YIELD_TICKS_OPPOSED if divergence(asker, other) > OPPOSED else YIELD_TICKS


@kernel
def ask(world: World, asker: Entity, other: Entity) -> None:
    """Have the other unit step out of the asker's way. Needs `may_ask`."""
    _lend(world, rank_of(world, asker), other)
    if not other.yield_tick or other.yield_to != asker.id:
        other.held = other.side = 0
    other.yield_span = _span(asker, other)
    other.yield_to, other.yield_tick = asker.id, world.clock.tick + other.yield_span
    include(world.awake, other.id)


@kernel
def _cycle_leader(world: World, unit: Entity) -> int:
    """If following blockers leads back to the unit: the best-ranked on that circle. Else 0."""
    leader = other = unit
    for _ in range(CYCLE_LENGTH_MAX):
        other = world.entities[other.blocker]
        if other.id == unit.id:
            return leader.id
        if not other.walking or other.yield_tick:
            return 0
        if (rank_of(world, other), other.id) < (rank_of(world, leader), leader.id):
            leader = other
    return 0


@kernel
def _outranks_walker(world: World, unit: Entity, other: Entity) -> bool:
    """Whether to ask a walker aside. One that is going the same way is lent the rank instead."""
    leader = _cycle_leader(world, unit)
    if leader:
        return leader == unit.id
    better = rank_of(world, unit) < rank_of(world, other)
    if divergence(unit, other) >= SAME_STREAM:
        return better
    if better and other.yield_tick:
        edit(world, other.id).yield_tick = 0
    _lend(world, rank_of(world, unit), other)
    return False


@kernel
def contest(world: World, unit: Entity) -> None:
    """Press the claim of a walker that its blocker has kept from making progress."""
    other = world.entities[unit.blocker]
    if not unit.window:  # room would be no use to it
        return
    if other.yield_to == unit.id:
        due = True
    elif other.walking:
        due = unit.stuck >= ASK_WALKER_TICKS and _outranks_walker(world, unit, other)
    else:
        due = unit.stuck >= ASK_IDLE_TICKS
    if due and may_ask(world, unit, other):
        ask(world, unit, other)
        cornered = unit.rank < 0 and -unit.rank % CAPACITY == unit.id  # not a borrowed rank
        if cornered and unit.rank_tick > world.clock.tick:
            unit.rank_tick = max(unit.rank_tick, world.clock.tick + LOAN_TICKS)
