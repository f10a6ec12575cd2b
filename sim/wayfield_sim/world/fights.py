"""The scratch that fights need within one tick."""

from typing import Annotated

import numpy as np

from wayfield_protocol.limits import KIND_ABILITIES_MAX
from wayfield_sim.compiler.store import (
    Grows,
    PerEntity,
    Pool,
    Record,
    Scratch,
    Store,
    Table,
    Table2,
    Vector,
)
from wayfield_sim.world.records import Count, Projectile
from wayfield_sim.world.space import BLOCK_SHIFT

AREA_EVENTS_MAX = 8  # of harm from areas to one entity in one tick, and as many of healing


class Listing(Record):
    """Where one block's entities are in `Fights.listed`."""

    tick: Count  # in which it was made
    first: Count
    end: Count


class Choice(Record):
    """The best target so far. A lower score is better."""

    foe: int
    score: int


class Look(Record):
    """One unit's search for a target."""

    reach: int  # it notices no enemy beyond this
    enemies: int  # a bit for each team
    counted: int  # enemies met


class Death(Record):
    victim: Count
    killer: Count


class PendingCast(Record):
    caster: Count
    slot: Count
    target: Count
    x: Count
    y: Count


class Tally(Record):
    """The events of one type that areas have caused an entity in one tick."""

    tick: Count
    events: Count
    last: Count  # its place in `World.events`


class Totals(Record):
    listed_tick: int
    listed: int
    engaged: int
    deaths: int
    casts: int


class Fights(Store):
    totals: Totals
    listings: Table2[Listing]  # [block y, block x]
    # A unit that changes blocks in mid-tick may be listed in both.
    listed: Scratch[Annotated[Vector[np.int32], Grows(Pool.ENTITIES, 2)]]
    waiting: Scratch[PerEntity[Vector[np.int32]]]  # fighters that have yet to take their turns
    engaged: Scratch[PerEntity[Vector[np.int32]]]  # those that may strike, or are held up
    strikers: Scratch[PerEntity[Vector[np.int32]]]
    deaths: Scratch[PerEntity[Table[Death]]]
    casts: Scratch[Annotated[Table[PendingCast], Grows(Pool.AREAS, KIND_ABILITIES_MAX)]]
    caught: Scratch[Annotated[Vector[np.int32], Grows(Pool.AREAS)]]
    tallies: Annotated[Table[Tally], Grows(Pool.AREAS, 2)]  # harm and healing, for each id
    shot: Projectile  # the one being fired
    no_shot: Projectile  # all zero
    look: Look
    best: Choice  # of the enemies that it can surely bring into range
    doubtful: Choice  # of those that terrain may keep it from


def make_fights(width: int, height: int) -> Fights:
    blocks = (height >> BLOCK_SHIFT) + 1, (width >> BLOCK_SHIFT) + 1
    return Fights(listings=blocks)
