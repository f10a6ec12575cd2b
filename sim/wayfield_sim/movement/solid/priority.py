"""Who gives way to whom, when sidestepping is not enough.

The unit whose walk began first has the better (lower) rank, and then the lower id. A stalled
unit asks an idle friend, or a worse-ranked walker that opposes it, to step aside; it lends its
rank to a walker ahead of it in its own stream. One that is asked but boxed in passes the request
on, so the best-ranked unit always has room made for it. One with no way to go at all is
cornered, and outranks everyone until it is out. This is priority inheritance with backtracking,
as in multi-agent path finding, carried over from a grid to discs.
"""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import degrees
from wayfield_sim.movement.legs import is_barred, is_walking
from wayfield_sim.movement.obstacles import can_give_way
from wayfield_sim.movement.solid.steering import SAME_STREAM, divergence
from wayfield_sim.world.idsets import include
from wayfield_sim.world.records import CAPACITY, Entity
from wayfield_sim.world.store import World, edit, solid_of, walk_of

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
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    own = walk.leg_tick * CAPACITY + unit.id if is_walking(world, unit) else _IDLE_RANK
    if is_barred(world, unit) and world.clock.tick - walk.anchor_tick >= _SEALED_TICKS:
        own = min(own + _IDLE_RANK // 2, _IDLE_RANK)  # right of way is of no use to it
    return min(own, solid.rank) if solid.rank_tick > world.clock.tick else own


@kernel
def _lend(world: World, rank: int, borrower: Entity) -> None:
    if rank <= rank_of(world, borrower):
        edit(world, borrower.id)
        solid_of(world, borrower).rank = rank
        solid_of(world, borrower).rank_tick = max(
            solid_of(world, borrower).rank_tick, world.clock.tick + LOAN_TICKS
        )


@kernel
def corner(world: World, unit: Entity) -> None:
    """The unit cannot give way, so others must."""
    solid = solid_of(world, unit)
    solid.rank = -world.clock.tick * CAPACITY - unit.id
    solid.rank_tick = world.clock.tick + CORNERED_TICKS
    solid.yield_tick = solid.yield_to = solid.held = 0


@kernel
def may_ask(world: World, asker: Entity, other: Entity) -> bool:
    if not can_give_way(world, asker, other) or (
        solid_of(world, asker).yield_tick and solid_of(world, asker).yield_to == other.id
    ):
        return False
    ours, theirs = rank_of(world, asker), rank_of(world, other)
    return ours < theirs or (
        ours == theirs
        and (solid_of(world, other).yield_to == asker.id or not solid_of(world, other).yield_tick)
    )


@kernel
def _span(world: World, asker: Entity, other: Entity) -> int:
    if solid_of(world, asker).yield_tick:
        return solid_of(world, asker).yield_span
    return YIELD_TICKS_OPPOSED if divergence(world, asker, other) > OPPOSED else YIELD_TICKS


@kernel
def ask(world: World, asker: Entity, other: Entity) -> None:
    """Have the other unit step out of the asker's way. Needs `may_ask`."""
    _lend(world, rank_of(world, asker), other)
    if not solid_of(world, other).yield_tick or solid_of(world, other).yield_to != asker.id:
        solid_of(world, other).held = solid_of(world, other).side = 0
    solid_of(world, other).yield_span = _span(world, asker, other)
    solid_of(world, other).yield_to, solid_of(world, other).yield_tick = (
        asker.id,
        world.clock.tick + solid_of(world, other).yield_span,
    )
    include(world.awake, other.id)


@kernel
def _cycle_leader(world: World, unit: Entity) -> int:
    """If following blockers leads back to the unit: the best-ranked on that circle. Else 0."""
    leader = other = unit
    for _ in range(CYCLE_LENGTH_MAX):
        other = world.entities[other.blocker]
        if other.id == unit.id:
            return leader.id
        if not is_walking(world, other) or solid_of(world, other).yield_tick:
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
    if divergence(world, unit, other) >= SAME_STREAM:
        return better
    if better and solid_of(world, other).yield_tick:
        solid_of(world, edit(world, other.id)).yield_tick = 0
    _lend(world, rank_of(world, unit), other)
    return False


@kernel
def contest(world: World, unit: Entity) -> None:
    """Press the claim of a walker that its blocker has kept from making progress."""
    walk, solid = walk_of(world, unit), solid_of(world, unit)
    other = world.entities[unit.blocker]
    if not unit.window:  # room would be no use to it
        return
    if solid_of(world, other).yield_to == unit.id:
        due = True
    elif is_walking(world, other):
        due = walk.stuck >= ASK_WALKER_TICKS and _outranks_walker(world, unit, other)
    else:
        due = walk.stuck >= ASK_IDLE_TICKS
    if due and may_ask(world, unit, other):
        ask(world, unit, other)
        cornered = solid.rank < 0 and -solid.rank % CAPACITY == unit.id  # not a borrowed rank
        if cornered and solid.rank_tick > world.clock.tick:
            solid.rank_tick = max(solid.rank_tick, world.clock.tick + LOAN_TICKS)
