"""The records that make up a match's state. Positions are fine units; id 0 means none."""

from enum import IntEnum, auto
from typing import Annotated

from wayfield_protocol.abilities import BUFFS_MAX
from wayfield_protocol.codes import OrderType, Phase, Wait
from wayfield_protocol.limits import (
    ENTITIES_MAX,
    FINE,
    FOOTPRINT_CELLS_MAX,
    KIND_ABILITIES_MAX,
    MAP_CELLS_MAX,
    ORDER_QUEUE_MAX,
    REACH_MAX,
    SELECTION_MAX,
    SPEED_MAX,
    TICKS_PER_SECOND,
)
from wayfield_sim.compiler.store import Formerly, Record, Within
from wayfield_sim.geometry import TURN

NEUTRAL = -1  # as an index it reaches the last row of the players' table, which is kept for it
CAPACITY = ENTITIES_MAX + 1
STEP_MAX = SPEED_MAX * FINE // TICKS_PER_SECOND
ELEVATOR_LEVELS = 3
SERIALS = 1 << 31  # shots are numbered from 1, and then from 1 again

Id = Annotated[int, Within(0, CAPACITY)]
X = Annotated[int, Within(0, "x")]
Y = Annotated[int, Within(0, "y")]
Angle = Annotated[int, Within(0, TURN)]
KindIndex = Annotated[int, Within(0, "kinds")]
Product = Annotated[int, Within(0, "products")]  # a kind, research or ability, as the order says
Owner = Annotated[int, Within(NEUTRAL, "players")]
Count = Annotated[int, Within(0, 1 << 31)]
Step = Annotated[int, Within(0, STEP_MAX + 1)]
GroupSize = Annotated[int, Within(0, SELECTION_MAX + 1)]
EndFacing = Annotated[int, Within(0, TURN + 1)]  # an angle plus 1, or 0 for any
_PhaseCount = Annotated[Count, Formerly("timer")]
_Corner = Annotated[int, Within(-FOOTPRINT_CELLS_MAX, MAP_CELLS_MAX + 1)]
_Slots = Annotated[int, Within(0, 1 << KIND_ABILITIES_MAX)]  # a bit for each of its abilities


class CombatStance(IntEnum):
    """How far a unit goes in fights that it is not ordered into."""

    GUARD = 0
    AGGRESSIVE = auto()
    PASSIVE = auto()


class ResearchState(IntEnum):
    NONE = 0
    BOUGHT = auto()  # it is in some building's queue
    DONE = auto()


class Task(Record):
    """One unit's share of an order, before it starts."""

    order: OrderType
    target: Id
    goal_x: X
    goal_y: Y
    product: Product
    click_x: X
    click_y: Y
    group: GroupSize
    pace: Step
    end_facing: EndFacing
    group_id: Count  # shared by the members of a group whose speeds differ; else 0
    lets_rank_by: bool  # it stands while the group's other rank gets past
    with_group: bool  # it takes the way that `group_body` would from the origin
    origin_x: X
    origin_y: Y
    group_body: Annotated[int, Within(0, "bodies")]


class Entity(Record):
    """A unit, or a fixture: anything that stands on a footprint. Its row's index is its id."""

    id: Id
    kind: KindIndex
    profile: Count  # its row of `World.traits`; see `stats`. A restore works it out again
    owner: Owner
    team: Annotated[int, Within(0, "teams")]
    x: X
    y: Y
    facing: Angle
    hp: Count
    amount: Count  # a mine's or tree's stock, or a worker's cargo
    carrying: Annotated[int, Within(0, "resources")]
    alive: bool

    # The present order. Its first fields are those of a Task.
    order: OrderType
    target: Id
    goal_x: X  # its own slot, or where its target was last seen
    goal_y: Y
    product: Product
    click_x: X  # where the whole group was sent
    click_y: Y
    group: GroupSize
    pace: Step  # the step of its group's slowest member
    end_facing: EndFacing
    group_id: Count
    start_tick: Count  # it stands for the other rank until this, at the latest
    phase: Phase
    wait: Wait
    subtarget: Annotated[Id, Formerly("focus")]  # the foe or depot that this phase is about
    home_x: X  # a patrol's other end, where it last stood idle, or where its leader was
    home_y: Y
    # It picked this fight itself while idle, so no event reports the order's end.
    auto_acquired: Annotated[bool, Formerly("unbidden")]
    lost_sight: bool  # of its target
    # It cannot get at its foe's footprint.
    cannot_close: Annotated[bool, Formerly("stands_off")]
    queue_row: Id
    queued: Annotated[int, Within(0, ORDER_QUEUE_MAX + 1)]
    reload_tick: Count
    # Before this tick it starts no chase of its own.
    next_chase_tick: Annotated[Count, Formerly("calm_tick")]
    arrival_tick: Count  # when it reached its mine or its work
    moved_tick: Count
    window: Annotated[int, Within(0, TURN + 1)]  # its propulsion window
    blocker: Id  # the unit that it is waiting for

    stance: CombatStance
    attacker: Id  # the enemy that last struck it, or a neighbour that called for help
    alarm_tick: Count  # when it last called for help, or heeded a call
    wounds: Count  # damage taken since then
    shunned: Id  # the foe that it last gave up chasing
    led_astray: bool  # that chase took it too far from its post
    move_up_tick: Count  # until this tick it walks up to its foe, for a friend behind it
    aside_tick: Count  # until this tick it lets friends through to the front

    # Counters of the present phase, which `enter_phase` clears.
    work_ticks: _PhaseCount  # in a mine, on a chop, repair, trainee or turn, or to a look or try
    no_depot_ticks: _PhaseCount  # spent loaded, with no depot to go to
    near_depot_ticks: _PhaseCount  # spent near its depot without getting to it
    chases_given_up: _PhaseCount  # on this attack-move
    blocked_legs: _PhaseCount  # 1 if it could take no step on its patrol's last leg

    hidden: bool  # inside a mine
    passing: bool  # ignores other units
    no_pathing: bool  # ignores everything
    lodged: bool  # stands where it does not fit


class Fixture(Record):
    """What only entities with a footprint need. Its row's index is the entity's id."""

    shape: Annotated[int, Within(0, "shapes")]
    cell_x: _Corner  # the footprint's south-west cell
    cell_y: _Corner
    work_left: Count  # ticks of building; 0 once it is finished
    exit_x: X  # a rally point, or a Way Gate's exit
    exit_y: Y
    has_exit: bool
    rally_target: Id  # what the rally point was set on
    inside: Count  # workers in a mine
    next_in: Id  # the worker that has waited longest for it
    deck_z: int
    level: Annotated[int, Within(0, ELEVATOR_LEVELS)]  # an elevator's, from 0


class Vitals(Record):
    """What only a game with research, abilities or regeneration keeps of each entity."""

    hp_max: Count  # when its stats last changed
    energy: Count
    buffs: Annotated[int, Within(0, 1 << BUFFS_MAX)]
    cooling: _Slots
    autocast_off: _Slots
    due_tick: Count  # at the end of which its next timer runs out
    expiry_tick: Count  # a summoned unit's last


class Projectile(Record):
    serial: Count
    shooter: Id
    kind: KindIndex  # the shooter's
    owner: Owner
    target: Id
    x: X
    y: Y
    goal_x: X
    goal_y: Y
    ticks: Count  # until it lands
    damage: Count
    splash: Annotated[int, Within(0, REACH_MAX * FINE + 1)]


class Memory(Record):
    """A fixture as one team last saw it."""

    hp: Count
    amount: Count
    known: bool
    unfinished: bool


class PlayerState(Record):
    """One player's food, what they own, and whether they are still in the game."""

    food_used: int
    food_cap: int
    units: int
    buildings: int
    had_units: bool
    had_buildings: bool
    out: bool


class Team(Record):
    groups: Count  # the last number given to one of its groups
    rolls: Count  # how far its random stream has run
    detours: Count  # hull searches made in `detour_tick`
    detour_tick: Count
    flood_debt: Count  # work on jams that its budget had yet to pay for in `flood_tick`
    flood_tick: Count


class RevealedArea(Record):
    """A rectangle that a script lets a team see. A free row is all zero."""

    team: Annotated[int, Within(0, "teams")]
    west: X
    south: Y
    east: X
    north: Y
    end_tick: Count


class Clock(Record):
    tick: Count
    rows: Annotated[int, Within(1, CAPACITY + 1)]  # the next id
    queue_rows: Annotated[int, Within(1, CAPACITY + 1)]
    projectiles: Annotated[int, Within(0, CAPACITY)]  # in flight
    shots: Count  # the last serial given
    over: bool
    has_winners: bool  # it did not end by one team being left
    winners: Count  # a bit for each player
