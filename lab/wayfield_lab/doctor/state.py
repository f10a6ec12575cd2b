"""What the doctor remembers of a match. Lengths are in 1/FINE world unit, from the map's corner."""

import math
from enum import IntEnum, auto

import numpy as np

from wayfield_protocol.codes import NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import (
    CELL,
    ENTITIES_MAX,
    FINE,
    KINDS_MAX,
    PLAYERS_MAX,
    TICKS_PER_SECOND,
)
from wayfield_protocol.resources import CODES_MAX, names_by_code
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.stats import ADD_MAX
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import Grid, Record, Stack, Store, Table, Vector
from wayfield_sim.geometry import TURN

IDS = ENTITIES_MAX + 1
BUCKETS_ACROSS = 256  # the map wraps round a square of buckets
NEVER = 1 << 60
NEUTRAL = -1  # the team of units with no owner
REST_TICKS = 50  # a unit that has got nowhere for this long is at rest
RIM_POINTS = 48  # of the polygon on which a flood goes round a unit
RIM_SCALE = 1 << 16  # the length of each direction in `DoctorState.rim`

Box = tuple[int, int, int, int]  # west, south, east, north

_STOPS = {"ground": NO_WALK, "air": NO_FLY, "sea": NO_SWIM, "amphibious": NO_WALK | NO_SWIM}


class AlertType(IntEnum):
    FIXTURE_ADDED = 0
    FIXTURE_GONE = auto()
    STILL = auto()
    ORBIT = auto()
    JITTER = auto()
    STARVING = auto()
    JUMP = auto()
    OVERLAP = auto()
    OVERLAP_AT_REST = auto()
    IN_WALL = auto()
    LONG_LEG = auto()


class Alert(Record):
    alert_type: int
    entity: int
    other: int


class KindStats(Record):
    """What follows from an entity's kind."""

    radius: int
    step: int  # distance in one tick; 0 for a fixture
    extra_speed_max: int  # in world units a second
    stops: int  # a cell with all of these channels blocks it
    domains: int  # it collides with whatever shares a bit
    resource: int  # what can be harvested from it
    turn_ticks: int  # to turn about
    attack_ticks: int  # from one attack to the landing of the next, at most
    repair_ticks: int  # for a builder to add a hit point to it
    load_ticks: int  # to cut its largest load from a tree
    may_miss: bool
    lives_in_tree: bool
    rooted: bool  # its propulsion window is zero, unless a script opens it


class TrackedEntity(Record):
    """One entity: its latest row, and what the detectors keep about it."""

    id: int
    kind: int
    owner: int
    team: int
    radius: int
    x: int
    y: int
    hp: int
    amount: int
    step: int  # the longer of its last two, since a buff ends after the move that it sped
    next_step: int
    buffs: int
    reload_tick: int
    carrying: int
    flag_bits: int  # in Python, numpy takes the name `flags`
    order: int
    phase: int
    wait: int
    target: int
    blocker: int  # kept for a little after it clears
    goal_x: int
    goal_y: int

    last_x: int
    last_y: int
    seen_tick: int  # ticks here count the frames seen, from 1
    moved_tick: int
    progress: int  # of its construction
    hp_tick: int  # when that or its hit points last changed
    shot_tick: int
    amount_tick: int
    phase_tick: int
    blocker_tick: int
    placed_tick: int  # put somewhere by the engine, which must look for room
    forced_tick: int  # put somewhere by a script, legal or not
    put_x: int  # where, before any step that it took in the same tick
    put_y: int
    put_tick: int
    kill_tick: int  # a kill ended its order, which happens after the tick's moves
    solid_tick: int  # became solid
    lodged_tick: int  # was last in a wall
    task_tick: int  # got a new task
    order_key: int  # of the last order that it was given
    order_tick: int

    still_x: int
    still_y: int
    still_tick: int
    due_tick: int  # of its next examination, if it stays where it is
    failed_examinations: int  # in a row, that found it still with no exemption
    contested: bool  # at one of those, enemies that were not at rest closed every way

    rest_x: int  # like `still_x`, but whatever its orders
    rest_y: int
    rest_tick: int
    overlap_due_tick: int  # when an overlap at rest may next be judged

    lap_x: int
    lap_y: int
    lap_tick: int
    lap_span: int
    laps: int

    step_x: int
    step_y: int
    swerve_side: int
    swerve_tick: int
    swerves: int

    leg_x: int  # where its leg began
    leg_y: int
    leg_tick: int
    leg_phase: int
    leg_target: int
    leg_goal_x: int
    leg_goal_y: int
    walked: int  # on this leg
    source: int  # the mine or tree that it worked just before this leg
    haul: int  # how far it carried its last load
    haul_tick: int

    starvation: int  # grows with each tick of harvesting that delivers nothing
    entry_tick: int  # into a mine; a mine's own is that of its last visitor
    earlier_entry_tick: int
    next: int  # in its bucket
    obstacle_stamp: int  # of the last flood that was given it
    rim_visited: int  # a bit for each vertex that the present flood has reached

    travelling: bool
    solid: bool
    was_solid: bool
    leg_open: bool
    leg_diverted: bool  # its target or its goal changed on the way
    leg_blocked: bool  # by a unit
    left_lap_point: bool  # it has been away from where laps are counted
    lodged: bool  # known to be in a wall
    rooted: bool  # its propulsion window is zero
    window_given: bool  # by an order that the doctor saw
    window_unknown: bool  # it may have had such an order before the first frame
    left_patrol_end: bool  # it has been far from the end of this patrol that it is going to
    is_barrier: bool  # to the unit whose reachability is being searched
    loop_reported: bool  # an orbit or jitter has been reported on this task
    starvation_reported: bool  # since its last delivery


class MatchState(Record):
    """The match as a whole."""

    tick: int  # frames seen
    origin_x: int
    origin_y: int
    bucket_side: int
    living: int
    units: int
    alerts: int
    bucketed: int
    joined_late: bool  # the first frame is not the match's first
    worker_collision: bool
    walls_changed: bool


class Flood(Record):
    """The search in `reachability` that is under way."""

    west: int  # the box that it makes for
    south: int
    east: int
    north: int
    reach: int
    stamp: int  # on `DoctorState.marks`; it rises as each flood ends
    found: int  # nodes in `DoctorState.frontier`
    x: int  # the node that it is spreading from
    y: int
    near: int  # units in `DoctorState.near`, round that node
    seeks_room: bool
    from_wall: bool  # the walker starts in one
    arrived: bool


class DoctorState(Store):
    match: MatchState
    flood: Flood
    teams: Vector[np.int32]  # by player
    kinds: Table[KindStats]
    entities: Table[TrackedEntity]  # by id
    living: Vector[np.int32]  # ids
    units: Vector[np.int32]
    alerts: Table[Alert]
    held: Vector[np.int64]  # by resource: in the ground or on a worker's back
    added: Vector[np.int64]  # by resource: in the entities that are new this tick
    cells: Grid[np.uint8]  # channels, footprints included
    buckets: Grid[np.int32]
    near: Vector[np.int32]  # ids, as last gathered from the buckets
    trails: Stack[np.int32]  # by id and tick: x and y, over the last `REST_TICKS`
    rim: Grid[np.int64]  # x and y of each direction
    marks: Stack[np.int32]  # by lattice, row and column
    occupied: Grid[np.int32]  # cells near an obstacle, stamped like `marks`
    frontier: Vector[np.int32]


def make_state(scenario: Scenario) -> DoctorState:
    ground = scenario.ground
    angles = np.arange(RIM_POINTS) * (math.tau / RIM_POINTS)
    state = DoctorState(
        teams=np.array([*scenario.teams, *range(len(scenario.teams), PLAYERS_MAX)], np.int32),
        kinds=KINDS_MAX,
        entities=IDS,
        living=IDS,
        units=IDS,
        alerts=IDS * len(AlertType),
        held=CODES_MAX,
        added=CODES_MAX,
        cells=ground.grid().copy(),
        buckets=(BUCKETS_ACROSS, BUCKETS_ACROSS),
        near=IDS,
        trails=(IDS, REST_TICKS + 1, 2),
        rim=np.rint(RIM_SCALE * np.column_stack([np.cos(angles), np.sin(angles)])).astype(np.int64),
        marks=(2, ground.height, ground.width),
        occupied=(ground.height, ground.width),
        frontier=2 * ground.height * ground.width + IDS * RIM_POINTS,
    )
    state.flood.stamp = 1
    match = state.match
    match.origin_x, match.origin_y = (each * FINE for each in ground.origin)
    match.bucket_side = 2 * FINE * max(CELL, *(kind.radius for kind in scenario.kinds.values()))
    match.worker_collision = scenario.rules.worker_collision
    cut = {"lumber", *(kind.resource for kind in scenario.kinds.values() if kind.is_tree)}
    for number, (name, kind) in enumerate(scenario.kinds.items()):
        _describe(state.kinds[number], kind, names_by_code(scenario.resources), cut)
        _allow_for_changes(state.kinds[number], scenario, name)
    return state


def _most(scenario: Scenario, kind: str, stat: str) -> int:
    """The most that research and buffs could make of a kind's stat."""
    changes = [(each.add, each.scale) for each in scenario.research.values() if kind in each.kinds]
    changes += ((e.add, e.scale) for each in scenario.abilities.values() for e in each.effects)
    value: float = getattr(scenario.kinds[kind], stat)
    value += sum(max(getattr(add, stat) or 0, 0) for add, _ in changes)
    for _, scale in changes:
        value = min(value * max(getattr(scale, stat) or 1, 1), ADD_MAX)
    return math.ceil(value)


def _allow_for_changes(stats: KindStats, scenario: Scenario, name: str) -> None:
    kind = scenario.kinds[name]
    flight = TICKS_PER_SECOND * _most(scenario, name, "range") // (kind.projectile_speed or NEVER)
    stats.attack_ticks = _most(scenario, name, "cooldown") + flight
    stats.extra_speed_max = _most(scenario, name, "speed") - kind.speed


def _describe(stats: KindStats, kind: Kind, codes: tuple[str, ...], cut: set[str | None]) -> None:
    """`cut` holds the resources that come from trees."""
    stats.resource = codes.index(kind.resource or "")
    stats.repair_ticks = math.ceil(kind.build_ticks / kind.hp)
    if kind.movement:
        stats.radius = kind.radius * FINE
        stats.step = kind.speed * FINE // TICKS_PER_SECOND
        stats.stops, stats.domains = _STOPS[kind.movement], kind.domains
        stats.turn_ticks = math.ceil(math.pi / kind.turn_rate)
        stats.may_miss = not kind.homing
        load = max((each for name, each in kind.carries.items() if name in cut), default=0)
        stats.load_ticks = math.ceil(load / (kind.chop or 1)) * kind.chop_ticks
        stats.lives_in_tree = kind.lives_in_tree
        stats.rooted = is_zero_window(kind.window)


def is_zero_window(window: float) -> bool:
    """Whether a propulsion window, in degrees, rounds to nothing."""
    return window * TURN / 360 <= 0.5


@kernel
def raise_alert(state: DoctorState, alert_type: int, entity: int, other: int) -> None:
    """An entity raises each type of alert at most once a tick, so there is always room."""
    alert = state.alerts[state.match.alerts]
    alert.alert_type, alert.entity, alert.other = alert_type, entity, other
    state.match.alerts += 1


@kernel
def is_within(dx: int, dy: int, reach: int) -> bool:
    return abs(dx) <= reach and abs(dy) <= reach and dx * dx + dy * dy <= reach * reach
