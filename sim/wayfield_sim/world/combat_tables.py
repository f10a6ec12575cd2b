"""A scenario's damage table, research and abilities, in the units that kernels use."""

from enum import IntEnum, auto

import numpy as np

from wayfield_sim.compiler.store import Grid, Record, Store, Table, Table2

WHOLE = 1000  # factors, and rates of regeneration, are in thousandths
UNTYPED = 0  # the damage type that every armour type takes in full
NO_SLOT = -1


class Stat(IntEnum):
    """The fields of `Stats`."""

    HP = 0
    SPEED = auto()
    SIGHT = auto()
    DAMAGE = auto()
    DAMAGE_SPREAD = auto()
    RANGE = auto()
    MIN_RANGE = auto()
    SPLASH = auto()
    COOLDOWN = auto()
    ACQUIRE = auto()
    ARMOUR = auto()
    REGEN = auto()
    ENERGY = auto()
    ENERGY_REGEN = auto()


class Modifier(Record):
    add: int
    scale: int


class Bounds(Record):
    """What no modifier can take a stat beyond."""

    low: int
    high: int


class Aim(IntEnum):
    """An ability's `target`."""

    FRIEND = 0
    ENEMY = auto()
    POINT = auto()
    SELF = auto()


class EffectType(IntEnum):
    DAMAGE = 0
    HEAL = auto()
    BUFF = auto()
    SUMMON = auto()


class EffectTraits(Record):
    type: EffectType
    amount: int  # hit points, or units summoned
    damage_type: int
    buff: int
    summons: int  # a kind
    ticks: int
    friends: bool  # whom it reaches within an area
    enemies: bool


class AbilityTraits(Record):
    aim: Aim
    range: int
    cooldown: int
    energy: int
    price: int
    area: int
    first_effect: int
    end_effect: int
    autocast: bool
    hits_air: bool
    hits_buildings: bool


class ResearchTraits(Record):
    price: int
    ticks: int


class Sizes(Record):
    """`World.traits` holds the kinds, then each player's copy of them, then a row for each id."""

    kinds: int
    player_rows: int  # 0 in a game with no research
    first_own_row: int
    research: int
    buffs: int
    first_buff_timer: int  # an entity's timers are its abilities' cooldowns, then the buffs
    summons_max: int  # by one entity in a tick
    has_vitals: bool  # some stat can change, or something regenerates or casts
    has_areas: bool


class CombatTables(Store):
    sizes: Sizes
    factors: Grid[np.int32]  # [damage type, armour type]
    bounds: Table[Bounds]  # by stat
    research: Table[ResearchTraits]
    offers: Grid[np.uint8]  # [building's kind, research]
    improves: Grid[np.uint8]  # [research, kind]
    modifiers: Table2[Modifier]  # [each research and then each buff, stat]
    abilities: Table[AbilityTraits]
    effects: Table[EffectTraits]
    slots: Grid[np.int32]  # [kind, slot]: an ability
    totals: Table[Modifier]  # scratch, by stat
