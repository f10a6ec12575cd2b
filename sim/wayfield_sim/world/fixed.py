"""The records that a scenario fixes for a whole match. Distances are fine units."""

from enum import IntEnum, auto

from wayfield_protocol.codes import MoveClass
from wayfield_sim.compiler.store import Record


class Policy(IntEnum):
    QUEUE_PASS_RIGHT = 0
    ALTERNATING_SLIDE = auto()
    DIRECT_WAIT = auto()
    FLOW = auto()


class Settings(Record):
    seed: int
    width: int
    height: int
    origin_x: int
    origin_y: int
    players: int
    teams: int  # also the index of the team that neutral entities belong to
    acquire_range_max: int  # the farthest that any kind looks for enemies
    policy: Policy
    worker_collision: bool
    fog: bool
    victory: bool
    wins: int


class Traits(Record):
    """A `Kind` in the units that kernels use."""

    mobile: bool
    move_class: MoveClass
    domains: int
    body: int
    radius: int
    step: int
    turn: int
    window: int
    hovers: bool
    height: int  # world units, as are `lift` and every z
    lift: int
    shape: int
    gate_reach: int
    hp: int
    sight: int  # in vision tiles
    damage: int
    damage_spread: int
    range: int
    cooldown: int
    acquire: int
    hits_air: bool
    damage_type: int
    min_range: int
    projectile_step: int
    homing: bool
    splash: int
    friendly_fire: bool
    armour: int
    armour_type: int
    regen: int  # thousandths a second
    energy: int
    energy_regen: int
    abilities: int  # how many
    autocasts: int  # a bit for each of those that can be
    has_queue: bool  # it trains or researches
    food: int
    feeds: int
    build_ticks: int
    builder: bool
    trainer: bool
    worker: bool
    chop: int
    chop_ticks: int
    tree_reach: int
    lives_in_tree: bool
    accepts: int  # a bit for each resource's code
    resource: int
    is_mine: bool
    is_tree: bool
    amount: int
    capacity: int
    stay_ticks: int


class Outline(Record):
    """The box round a footprint's blocked cells, measured from its south-west corner."""

    west: int
    south: int
    east: int
    north: int
    deck: bool
