"""The scratch that fights need within one tick."""

from typing import Annotated

import numpy as np

from wayfield_sim.compiler.store import Grows, PerEntity, Pool, Record, Store, Table2, Vector
from wayfield_sim.world.records import Count
from wayfield_sim.world.space import BLOCK_SHIFT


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


class Totals(Record):
    listed_tick: int
    listed: int
    engaged: int


class Fights(Store):
    totals: Totals
    listings: Table2[Listing]  # [block y, block x]
    # A unit that changes blocks in mid-tick may be listed in both.
    listed: Annotated[Vector[np.int32], Grows(Pool.ENTITIES, 2)]
    engaged: PerEntity[Vector[np.int32]]  # those that may strike, or be held up, after the moves
    look: Look
    best: Choice  # of the enemies that it can surely bring into range
    doubtful: Choice  # of those that terrain may keep it from


def make_fights(width: int, height: int) -> Fights:
    blocks = (height >> BLOCK_SHIFT) + 1, (width >> BLOCK_SHIFT) + 1
    return Fights(listings=blocks)
