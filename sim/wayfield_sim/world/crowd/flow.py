"""The flow crowd model's state, its tuning, and the scratch of one tick."""

from enum import IntEnum, auto
from typing import Annotated

import numpy as np

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.store import (
    Grid,
    Grows,
    PerEntity,
    Pool,
    Record,
    Scratch,
    Store,
    Table,
    Vector,
    Within,
    hints,
)
from wayfield_sim.geometry import degrees
from wayfield_sim.world.idsets import WORDS, IdSet
from wayfield_sim.world.records import STEP_MAX, Count, Id, X, Y

WHOLE_SHIFT = 8
WHOLE = 1 << WHOLE_SHIFT  # shares, and the length of a direction, count parts of this
PAIRS_EACH_MAX = 24
SOLIDS_MAX = 8  # listed for one agent; with more, it looks for them again
WAITED_MAX = 127
BINS_ACROSS = 64  # of the square of blocks, repeated over the map, by which movers are sorted
_PER_PAIR = Grows(Pool.ENTITIES, PAIRS_EACH_MAX)

Signed = Annotated[int, Within(-1 << 31, 1 << 31)]
Short = Annotated[int, np.dtype("<i2")]  # holds any move
Small = Annotated[int, np.dtype("i1")]
Move = Annotated[int, Within(-STEP_MAX, STEP_MAX + 1)]


class Rest(IntEnum):
    """How it is with a unit that has no step of its own to take."""

    SETTLED = 0
    CROWDED = auto()  # it may overlap another
    DISPLACED = auto()  # walkers have pushed it from its place
    LEAVING = auto()  # no push has got it clear of another, so it is going to a free place
    BOXED_IN = auto()  # it can reach no free place, so pushes move it less and less


class Flow(Record):
    """Its row's index is the unit's id."""

    squeeze: Count  # rises in each tick with too little progress, and falls in each other
    lag: Count  # how much farther it has to go than it once had
    waited: Count  # ticks for which it has walked in one place
    inside: Count  # ticks spent deep in others, whatever its orders; those at rest count twice
    last_dx: Move
    last_dy: Move
    blocker: Id  # the unit that was last in its way, or that bars it
    stops_short: bool  # its way round ends as near to its goal as it can get
    rest: Rest
    place_x: X  # where it is to go back to, or on to
    place_y: Y
    rest_tick: Count  # it takes no step there before this


class FlowTuning(Record):
    avoid_turn: int = degrees(30)  # away from a unit that is oncoming or standing
    avoid_steps: int = 2  # how far ahead that is noticed
    oncoming: int = -WHOLE // 2  # the cosine between two headings, below which they are opposed
    same_way: int = -WHOLE // 4  # and above which they are one stream
    pace_min: int = 3 * WHOLE // 4  # behind a unit of its own stream
    pair_margin: int = WHOLE // 2  # of a step: friends this near to touching are paired
    rounds: int = 3
    stiffness: int = 3 * WHOLE // 4  # the share of an overlap that one round removes
    inertia: int = 3 * WHOLE // 8  # the share of its last move that a pushed walker keeps
    slop: int = FINE // 2  # a pair is parted by this much more than it overlaps
    gain_min: int = WHOLE // 2  # the share of its step that counts as progress
    lag_steps_max: int = 4
    squeeze_ticks: int = 8  # from the full contact distance to none
    deep: int = 13 * WHOLE // 16  # of the contact distance. Barred units keep only this apart
    patience_ticks: int = 24  # in one place, after which a walker heeds no friend
    queue_ticks: int = 60  # more, in a queue whose head seems to move
    settle_ticks: int = 2  # without progress, before it stops short of its slot
    search_ticks: int = 4  # or searches for a way round
    barrier_cells: int = 12  # solid units this near together on a route are one barrier
    replan_ticks: int = 6  # between new routes, while a crowd holds it off its own
    units_a_spot: int = 32  # met by a search, that cost as much as one spot of it
    give_up_ticks: int = 56
    return_ticks: int = 5  # from the last push to the first step back
    return_ticks_max: int = 32  # without progress, before it stays where it is
    leash_radii: int = 4  # how far walkers may push a unit from its place
    wedged_ticks: int = 16  # of `inside`, before it leaves for a free place
    calming_ticks: int = 24  # of `inside`, that halve how far a boxed-in unit is pushed
    room_for_holds: int = 5 * WHOLE // 4  # the contact distance round one that is wedged


class Firmness(IntEnum):
    """Of two that overlap, the less firm is moved. Equals share the move by area."""

    RETURNING = 0
    FREE = auto()
    BUSY = auto()
    HOLDING = auto()
    PINNED = auto()  # in a wall, or already moved in this tick


class Agent(Record):
    """A unit that moves in this tick, or is near one that does. Its row's index is its id.

    Neighbours read it at random, so it is kept to one cache line.
    """

    x: Signed
    y: Signed
    dx: Short  # its move so far
    dy: Short
    push_x: Signed  # in this round
    push_y: Signed
    own_x: Short  # the step that it would take alone
    own_y: Short
    stride: Short  # and its length
    way_x: Short  # the direction of its walk, if it has one
    way_y: Short
    speed: Short  # of its last move, in that direction
    distance: Signed  # to the point that it is stepping to, or 0
    reach: Short  # the longest move that it may make
    radius: Signed
    team: Small
    squeeze: Small
    waited: Small  # up to WAITED_MAX; for a unit on hold, its `inside`
    blocker: Signed
    solids: Small  # how many are near it, up to SOLIDS_MAX + 1
    firmness: Annotated[Firmness, np.dtype("i1")]
    steps: bool  # it is walking, and not barred or awaiting its route
    holds: bool
    works: bool
    moves: bool  # it is one of the movers
    near_wall: bool
    turning: bool  # its propulsion window keeps it from its own step
    pushed: bool
    heedless: bool  # of friends
    barred: bool
    displaced: bool
    inside: bool  # it is deep in another
    pressed: bool  # it touches a walker
    overlaps: bool  # both are in their places; or it is displaced, and deep in one that stands


class Pair(Record):
    one: Signed
    other: Signed
    contact: Signed  # the distance that they are kept to
    share: Signed  # of each push, that goes to `one`


class Totals(Record):
    pairs: int
    reach: int  # the longest of any mover


class Crowd(Store):
    """Nothing but the tuning outlives a tick."""

    tuning: FlowTuning
    totals: Scratch[Totals]
    agents: Scratch[PerEntity[Table[Agent]]]
    pairs: Scratch[Annotated[Table[Pair], _PER_PAIR]]
    touching: Scratch[Annotated[Vector[np.int32], _PER_PAIR]]  # the pairs that do so in this round
    solids: Scratch[PerEntity[Grid[np.int32]]]  # [unit]
    movers: Scratch[IdSet]  # those that look at their neighbours
    listed: Scratch[IdSet]  # they and their neighbours
    order: Scratch[PerEntity[Vector[np.int32]]]  # the movers again
    bins: Scratch[Vector[np.int32]]


def make_crowd() -> Crowd:
    crowd = Crowd(
        solids=(0, SOLIDS_MAX),
        movers=WORDS,
        listed=WORDS,
        bins=BINS_ACROSS * BINS_ACROSS,
    )
    for name in hints(FlowTuning):
        setattr(crowd.tuning, name, getattr(FlowTuning, name))
    return crowd
