"""What a batch's kernels read and write. None of it is part of any match's state.

An agent is one learning player in one match. Agents are numbered match by match.
"""

from enum import IntEnum, auto

import numpy as np

from wayfield_sim.compiler.store import Grid, Record, Stack, Store, Table, Table2, Vector
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.store import Row

ONE = 1 << 14  # a feature's 1.0
CARRY_ON = 0  # the action that gives no order


class Stage(IntEnum):
    """What is left to do to a match in this call."""

    NOTHING = 0
    RESET = auto()
    ACT = auto()
    RUN = auto()  # its orders are made, and it has ticks to go


class Aim(IntEnum):
    """Where an action's order gets its target or its point."""

    NONE = 0
    STEP = auto()  # a step's walk in one direction
    HERE = auto()  # where the unit stands
    SLOT = auto()  # the entity in one slot
    FOE_SLOT = auto()  # the same, if it is not a friend
    SLOT_PLACE = auto()  # where that entity is
    SOURCE = auto()  # the nearest known entity of one kind


class Feature(IntEnum):
    """The columns of a unit list, before those that say which kind it is."""

    PRESENT = 0
    OWN = auto()
    ALLY = auto()
    ENEMY = auto()
    X = auto()
    Y = auto()
    FACING_X = auto()
    FACING_Y = auto()
    HEALTH = auto()
    ENERGY = auto()
    RELOAD = auto()
    IDLE = auto()
    FIGHTING = auto()
    TARGETED = auto()
    CARRYING = auto()
    UNFINISHED = auto()
    REMEMBERED = auto()


class Channel(IntEnum):
    """The layers of a grid observation."""

    GROUND = 0
    VISIBLE = auto()
    OWN = auto()
    ALLY = auto()
    ENEMY = auto()
    NEUTRAL = auto()
    FIXTURE = auto()
    RESOURCE = auto()
    HEALTH = auto()


FIRST_KIND_FEATURE = len(Feature)
CHANNELS = len(Channel)


class Action(Record):
    """One thing that a unit can be told. Its order is the same row of `Batch.commands`."""

    aim: Aim
    value: int  # an angle, a slot or a kind, as the aim needs


class Given(Record):
    """An order to one unit."""

    action: int
    player: int
    unit: int
    target: int
    x: int
    y: int


class Seat(Record):
    """A player of the scenario."""

    learner: int  # its place among the learning players, or -1
    is_computer: bool
    home_x: int  # the middle of where it starts
    home_y: int
    scatters: bool  # its units start at random places in this box
    west: int
    south: int
    width: int
    height: int


class Match(Record):
    world: int  # its address
    stage: Stage
    seed: int
    next_seed: int
    tick: int
    until: int  # the tick at which this step ends
    next_timed: int  # the first of the scenario's own orders that is still to come


class Extent(Record):
    """Where one of a world's arrays is, and how many bytes it has."""

    address: int
    size: int


class Span(Record):
    """Bytes of one array that a reset puts back."""

    member: int
    offset: int
    source: int  # an address in the starting world
    copied: int
    size: int  # what is not copied is zeroed, as far as the world has it in use
    count_member: int  # where the number is that says how far that is
    count_offset: int
    count_bytes: int  # 0 if there is none
    unit_bytes: int


class Tally(Record):
    """What befell one agent in its last step."""

    damage_dealt: int
    damage_taken: int
    kills: int
    losses: int
    gathered: int
    terminated: bool
    won: bool
    lost: bool


class Plan(Record):
    """What is the same for every match."""

    advance: int  # the addresses of these two entries
    observe: int
    word: int  # and of `Batch.word`
    frame_skip: int
    learners: int
    own_slots: int
    scatters: bool
    first_work: int  # the actions from here to `march` harvest, train, build and research
    march: int  # two actions that agents do not have
    place: int


class Cursor(Record):
    given: int  # rows of `Batch.given`
    given_due: bool  # they have yet to be applied


class Batch(Store):
    plan: Plan
    seats: Table[Seat]
    learners: Vector[np.int64]  # their players
    actions: Table[Action]
    commands: Table[Command]  # each action's, with no unit, target or point
    kind_features: Vector[np.int64]  # each kind's column, or 0
    resources: Vector[np.int64]  # their codes
    ground: Grid[np.uint8]  # the first channel of a grid observation
    timed: Table[Command]  # the scenario's own orders, by tick
    timed_ticks: Vector[np.int64]  # with one more at the end, which never comes
    timed_selected: Selection
    timed_is_new: Vector[np.uint8]  # where an id counts this tick's spawns, from 1
    spans: Table[Span]

    matches: Table[Match]
    extents: Table2[Extent]  # [match, member]
    lines: Grid[np.int64]  # [match]: addresses to prefetch
    slots: Grid[np.int32]  # [agent, slot]: an id or 0. The agent's own come first
    choices: Grid[np.int32]  # [agent, own slot]: an action

    features: Stack[np.int16]  # [agent, slot, feature]
    masks: Stack[np.int8]  # [agent, own slot, action]
    stocks: Grid[np.int32]  # [agent]: food used, food cap, then each resource
    grids: Stack[np.uint8]  # [agent * CHANNELS + channel, y, x]; empty if not wanted
    tallies: Table[Tally]

    # Scratch, for the match in hand.
    cursor: Cursor
    given: Table[Given]
    trial: Given
    due: Table[Command]
    selected: Selection
    rows: Table[Row]
    row_of: Vector[np.int32]  # by id: its place in `rows` plus 1. All zero between uses
    slot_of: Vector[np.int32]  # the same for its slot
    sources: Vector[np.int32]  # by kind: one that the team knows of, 0 for none, or -1
    word: Vector[np.int64]  # where a reset reads a count
