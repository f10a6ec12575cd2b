"""What the solid crowd model keeps for each unit."""

from typing import Annotated

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Record, Within
from wayfield_sim.world.records import Angle, Count, Id, X, Y

Rank = Annotated[int, Within(-(1 << 60), 1 << 60)]


class Solid(Record):
    """Its row's index is the unit's id."""

    beyond: int  # the route's length after the aim
    best: int  # the least length it has had left
    detours: Count
    detour_tick: Count  # the earliest tick for its next try at a detour
    last_blocker: Id  # of its last straight step
    held: Count  # blocked ticks since it last moved
    side: Annotated[int, Within(-1, 2)]  # the side it is passing on
    lane_x: X  # where it first left its line, and which way the line ran
    lane_y: Y
    lane_heading: Angle
    in_lane: bool
    rank: Rank  # a better rank than its own, held until `rank_tick`
    rank_tick: Count
    yield_to: Id  # the unit it gives way to, until `yield_tick`
    yield_tick: Count
    yield_span: Count  # how long it stands aside once it is out of the way
    untangle_tick: Count  # from when it steps out of a leftover overlap, or 0
    tried_on: Id  # the unit that its last remedies were for
    tries: Count
    stands_back: bool  # sealed in, it waits where it is and leaves the barrier to others
    retreat_for: Id  # the unit whose route it is leaving, until `retreat_tick` at the latest
    retreat_tick: Count
    linger: Count  # ticks that it will wait in its refuge
    lead_tick: Count  # until when it leads the way out of a gridlock
    lead_rank: int
    led: Count  # tries at leading since its anchor was dropped
    leads_wide: bool  # the whole jam backs away, and not only those in its way
    backs_from: Id  # the leader that it makes room for, until `backing_tick`
    backing_tick: Count
    setbacks: Count  # times that it has backed away on this leg
    ground_given: Count  # how far it has backed away this time
    boxed_in: bool  # it had no step back when it last looked


@kernel
def is_making_room(solid: Solid) -> bool:
    """Whether the unit needs turns even with no order."""
    return solid.yield_tick | solid.untangle_tick | solid.retreat_tick | solid.backing_tick != 0
