"""What the solid crowd model keeps for each unit."""

from enum import IntEnum, auto
from typing import Annotated

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Record, Within
from wayfield_sim.world.records import Angle, Count, Id

_Wide = Annotated[int, Within(-(1 << 60), 1 << 60)]


class Stance(IntEnum):
    """A unit's part in right of way. It has right of way from LEADING on."""

    NONE = 0
    YIELDING = auto()  # it backs away from a leader, then waits for that to pass
    LEADING = auto()  # it presses those just ahead to yield
    CLEARING = auto()  # it presses the whole jam
    RETREATING = auto()  # it leads its own way to a place off another's route


class Solid(Record):
    """Its row's index is the unit's id."""

    beyond: int  # the route's length after the aim
    best: int  # the least length it has had left
    held: Count  # blocked ticks since it last moved
    last_blocker: Id
    side: Annotated[int, Within(-1, 2)]  # the side it is passing on
    lane_heading: Angle  # of the line that it left to pass
    lane_offset: _Wide  # of that line from the origin; 0 while it has no lane
    detour_tick: Count  # the earliest tick for its next hull detour
    stands_back: bool  # barred, it waits where it is and leaves the barrier to others
    untangle_tick: Count  # from when it steps out of a leftover overlap, or 0

    stance: Stance
    stance_tick: Count  # when that was taken, or last renewed
    claim: _Wide  # of two leaders, the one with the lower claim goes first
    leader: Id  # the unit that it yields to, or retreats for
    presser: Id  # the neighbour that passed the leader's press on
    failures: Count  # leads in a row that gained no ground
    setbacks: Count  # times that it has backed away on this leg


@kernel
def is_making_room(solid: Solid) -> bool:
    """Whether the unit needs turns even with no order."""
    return solid.stance != Stance.NONE or solid.untangle_tick != 0
