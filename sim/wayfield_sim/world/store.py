"""The whole of a real-time match, declared once, and the rule for changing it.

The hash follows entities through running digests. So a kernel may write to an entity, or to its
row in any other table, only after `edit`; the tick does that for the entity whose turn it is.
"""

from typing import Annotated

import numpy as np

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_protocol.entities import ROW
from wayfield_sim.compiler.bits import prefetch
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import (
    WRAPS,
    Derived,
    Fixed,
    Grid,
    Grows,
    PerEntity,
    Pool,
    Record,
    Running,
    Scratch,
    Store,
    Table,
    Table2,
    Used,
    Vector,
    Within,
)
from wayfield_sim.routing.hulls import Hulls
from wayfield_sim.routing.service import Routes
from wayfield_sim.terrain.grid import Terrain
from wayfield_sim.world.combat_tables import CombatTables
from wayfield_sim.world.crowd.flow import Crowd, Flow
from wayfield_sim.world.crowd.solid import Solid
from wayfield_sim.world.crowd.solid_tuning import SolidTuning
from wayfield_sim.world.crowd.survey import Survey
from wayfield_sim.world.crowd.walk import Walk
from wayfield_sim.world.economy import Holding, Price, ResourceReasons, WinProgress, WinRule
from wayfield_sim.world.fights import Fights
from wayfield_sim.world.fixed import Outline, Settings, Traits
from wayfield_sim.world.idsets import IdSet, include, includes
from wayfield_sim.world.records import (
    Clock,
    Entity,
    Fixture,
    Memory,
    PlayerState,
    Projectile,
    ResearchState,
    RevealedArea,
    Task,
    Team,
    Vitals,
)
from wayfield_sim.world.space import Space
from wayfield_sim.world.vision import Vision

EVENTS_MAX = 1 << 21  # in one tick: several for every entity
FETCH_AHEAD = 4  # steps of a pass, from asking for a record to reading it
NOWHERE = -1


class EventRecord(Record):
    """An `Event` as kernels write it."""

    type: EventType
    tick: int
    entity: int
    reason: Reason
    player: int
    order: OrderType
    target: int
    amount: int
    x: int  # or NOWHERE
    y: int
    ticks: int
    job_x: int  # or NOWHERE
    job_y: int
    depth: int
    name: int  # an ability or research, if the type has one


class Row(Record):
    """An entity as it is shown; see `entities.ROW`."""

    LAYOUT = ROW

    id: int
    x: int
    y: int
    hp: int
    amount: int
    target: int
    blocker: int
    goal_x: int
    goal_y: int
    z: int
    kind: int
    owner: int
    facing: int
    flags: int
    carrying: int
    order: int
    phase: int
    wait: int
    router: int
    queue_place: int
    reload_tick: int
    queued: int
    product: int
    progress: int
    energy: int
    cooling: int
    autocast: int
    extra_speed: int
    extra_hp: int
    buffs: int


class Digests(Record):
    entities: int
    fixtures: int
    memories: int
    queues: int
    walks: int
    solids: int
    flows: int
    vitals: int
    timers: int
    projectiles: int


class RowDigests(Record):
    """What one entity's rows last added to the digests."""

    entity: int
    fixture: int
    walk: int
    crowd: int  # its row in the table of the match's crowd model
    vitals: int


class Counters(Record):
    events: int
    decks: int
    depots: int
    reveals: int  # areas that are revealed now
    stale_paces: int  # entries in `World.paces`
    queue_edits: int  # rises whenever the queue table may have changed
    actors: int  # living entities that can do something of their own
    rows_needed: int  # by the next tick, at most
    events_needed: int
    no_room_tick: int
    no_room: int  # searches for a vacant place that have failed in that tick
    researchers: int  # a bit for each player who has finished research in this tick
    decks_changed: bool  # since rows were last shown
    victory_check_due: bool  # what some player owns has changed since the last check


class Formation(Record):
    """The formation being laid out."""

    x: int
    y: int
    body: int
    spacing: int
    spread: int
    size: int
    front: int  # how many of them are in the front rank
    width: int  # slots in a row
    rows: int
    origin_x: int  # where it sets off from
    origin_y: int
    departure: int  # the direction in which it sets off
    arrival: int  # that in which it arrives
    heading: int  # that in which it will face
    stamp: int  # what `World.slots` holds where a slot is taken
    searched: int  # how far the spiral from the middle has run, and where it has reached
    column: int
    row: int


class Pace(Record):
    """An entry in the hash table of the groups whose pace is to be worked out again."""

    group_id: int
    step: int


_Ids = Annotated[Derived[IdSet], Used("clock.rows")]  # a word for each id is more than enough


class World(Store):
    clock: Clock
    players: Annotated[Table[PlayerState], WRAPS]
    stocks: Annotated[Table2[Holding], WRAPS]  # [player, resource]
    teams: Table[Team]
    reveals: Table[RevealedArea]
    win_progress: Table2[WinProgress]  # [win, team]
    entities: Annotated[PerEntity[Table[Entity]], Used("clock.rows"), Running("digests.entities")]
    fixtures: Annotated[PerEntity[Table[Fixture]], Used("clock.rows"), Running("digests.fixtures")]
    memories: Annotated[PerEntity[Table2[Memory]], Used("clock.rows"), Running("digests.memories")]
    queues: Annotated[PerEntity[Table2[Task]], Used("clock.queue_rows"), Running("digests.queues")]
    routes: Routes
    walks: Annotated[PerEntity[Table[Walk]], Used("clock.rows"), Running("digests.walks")]
    solids: Annotated[PerEntity[Table[Solid]], Used("clock.rows"), Running("digests.solids")]
    flows: Annotated[PerEntity[Table[Flow]], Used("clock.rows"), Running("digests.flows")]
    vitals: Annotated[PerEntity[Table[Vitals]], Used("clock.rows"), Running("digests.vitals")]
    # [entity, each cooldown and then each buff]: the tick at whose end it runs out, or 0.
    timers: Annotated[
        PerEntity[Grid[np.int32]], Within(0, 1 << 31), Used("clock.rows"), Running("digests.timers")
    ]
    projectiles: Annotated[
        PerEntity[Table[Projectile]], Used("clock.projectiles"), Running("digests.projectiles")
    ]
    research: Annotated[Grid[np.int8], Within(0, len(ResearchState))]  # [player, research]

    # Fixed by the scenario.
    settings: Derived[Settings]
    solid_tuning: Fixed[SolidTuning]
    traits: Derived[Annotated[Table[Traits], Grows(Pool.TRAITS)]]  # but see `combat_tables.Sizes`
    combat: Derived[CombatTables]
    makes: Fixed[Grid[np.uint8]]  # [maker's kind, product's kind]
    resources: Fixed[Table[ResourceReasons]]
    loads: Fixed[Grid[np.int32]]  # [kind, resource]
    prices: Fixed[Table[Price]]
    costs: Fixed[Grid[np.int64]]  # [price, resource]
    requirements: Fixed[Vector[np.int32]]  # columns of `unlocked`
    wins: Fixed[Table[WinRule]]
    win_kinds: Fixed[Grid[np.uint8]]  # [win, kind]
    outlines: Fixed[Table[Outline]]
    team_of: Fixed[Annotated[Vector[np.int64], WRAPS]]
    ground_z: Fixed[Grid[np.int16]]
    water_z: Fixed[Grid[np.int16]]

    # Rebuilt from the entities.
    terrain: Derived[Terrain]
    space: Derived[Space]
    vision: Derived[Vision]
    digests: Derived[Digests]
    row_digests: Derived[PerEntity[Table[RowDigests]]]
    counters: Derived[Counters]
    unlocked: Derived[Annotated[Grid[np.int32], WRAPS]]  # [player, kind]: how many are finished
    decks: Derived[PerEntity[Vector[np.int32]]]  # ids in order, the dead among them
    depots: Derived[PerEntity[Vector[np.int32]]]
    rows: Derived[PerEntity[Table[Row]]]
    row_ticks: Derived[PerEntity[Vector[np.int32]]]  # when each of those was last made
    living: _Ids
    awake: _Ids  # has something to do each tick
    idle_fighters: _Ids  # idle, but looks for enemies now and then
    upkept: _Ids  # has something to regenerate, time or autocast
    edited: _Ids  # in this tick
    stale_rows: _Ids  # edited since its row in `rows` was last made
    stale_memories: _Ids  # some team's memory of it is out of date

    # Scratch.
    events: Scratch[Annotated[Table[EventRecord], Grows(Pool.EVENTS)]]
    hulls: Scratch[Hulls]
    survey: Scratch[Survey]
    crowd: Derived[Crowd]
    fights: Derived[Fights]
    tasks: Scratch[PerEntity[Table[Task]]]  # one for each unit of the order being applied
    spare_task: Derived[Task]
    formation: Scratch[Formation]
    slots: Scratch[Grid[np.int16]]
    nearby_units: Scratch[PerEntity[Vector[np.int32]]]
    paces: Derived[Table[Pace]]
    tally: Derived[Vector[np.int64]]  # by team


@kernel
def edit(world: World, entity: int) -> Entity:
    """An entity, for writing."""
    assert 0 < entity <= world.clock.rows, "edit: an entity's id, or the next one"
    include(world.edited, entity)
    return world.entities[entity]


@kernel
def is_edited(world: World, entity: Entity) -> bool:
    """For assertions: whether the entity may be written to."""
    return includes(world.edited, entity.id)


@kernel
def traits_of(world: World, entity: Entity) -> Traits:
    return world.traits[entity.profile]


@kernel
def walk_of(world: World, unit: Entity) -> Walk:
    return world.walks[unit.id]


@kernel
def solid_of(world: World, unit: Entity) -> Solid:
    return world.solids[unit.id]


@kernel
def flow_of(world: World, unit: Entity) -> Flow:
    return world.flows[unit.id]


@kernel
def fetch_rows(world: World, entity: int) -> None:
    """Begin to fetch a unit's records, which will soon be read."""
    prefetch(world.entities[entity])
    prefetch(world.walks[entity])
    prefetch(world.flows[entity])


@kernel
def fetch_ahead(world: World, entity: int) -> int:
    """For a pass in id order: `fetch_rows` of an entity that comes a little later, and name it."""
    later = min(entity + FETCH_AHEAD, world.clock.rows - 1)
    fetch_rows(world, later)
    return later


@kernel
def report(world: World, what: EventType, entity: Entity, reason: Reason) -> EventRecord:
    """Add an event about an entity, and return it for any further detail."""
    event = world.events[world.counters.events]
    world.counters.events = min(world.counters.events + 1, len(world.events) - 1)
    event.type, event.tick, event.reason = what, world.clock.tick, reason
    event.entity, event.player, event.order = entity.id, entity.owner, OrderType.NONE
    event.target = event.amount = event.ticks = event.depth = event.name = 0
    event.x, event.y = entity.x, entity.y
    event.job_x = event.job_y = NOWHERE
    return event


@kernel
def announce(world: World, what: EventType, player: int, reason: Reason) -> EventRecord:
    """Add an event about a player, or about the match."""
    event = report(world, what, world.entities[0], reason)
    event.player, event.x = player, NOWHERE
    return event
