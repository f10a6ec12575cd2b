"""Scratch for the floods that get units out of jams. Nothing in it outlives one search."""

from enum import IntEnum, auto

import numpy as np

from wayfield_sim.compiler.store import Grid, PerEntity, Record, Store, Table, Vector
from wayfield_sim.world.records import Count

WINDOW = 256  # nodes along each side of the square that a flood may cover
BLOCK = 4  # nodes along each side of a block of the window
SPOTS_MAX = 24_000
HUDDLE_MAX = 25  # a leader, and those that it presses at once
RIM_POINTS = 24  # round each unit that is a wall
GAPS_MAX = 256
STAMP_MAX = (1 << 15) - 1  # stamps in scratch grids count up to this, and then from 1 again
LANE_MAX = 128  # points, a cell apart


class Walls(IntEnum):
    """Which units a search goes round. Down to FIRM, each takes in those below it."""

    STALLED = 0  # walkers that have long got nowhere
    STANDING = auto()  # friends that could be asked aside
    FIRM = auto()  # enemies, and units that are busy or on hold
    SOLID = auto()  # under flow: those that it can neither push nor squeeze past


class Spot(Record):
    """A place that the flood has reached."""

    x: Count
    y: Count
    parent: Count
    depth: Count


class LanePoint(Record):
    x: int
    y: int
    passed: int  # the waypoints before it


class Search(Record):
    unit: int
    ignored: int  # a unit that counts as no wall
    heeded: int  # a unit that counts as one whatever it is doing
    walls: Walls
    layer: int
    west: int  # the window's first column and row of nodes
    south: int
    stamp: int
    spots: int
    gaps: int
    lane: int  # points
    short: int  # how far the unit is from a place that would do
    work: int  # spots taken, over all the floods for one jam
    units: int  # met on the way, each as often as it was


class Survey(Store):
    search: Search
    spots: Table[Spot]  # the first is where the unit stands
    seen: Grid[np.int16]  # the stamp of the last flood to reach each node
    beside: Grid[np.int32]  # stamp * LANE_MAX + the farthest lane point next to each node
    gaps: Vector[np.int64]  # pairs of walls that it has tried to pass between
    blocks: Grid[np.int16]  # the stamp if the block has no wall near, and its negative if it has
    rims: PerEntity[Vector[np.int64]]  # stamp << RIM_POINTS | a bit for each point reached round it
    lane: Table[LanePoint]
    huddle: Vector[np.int64]


def make_survey() -> Survey:
    return Survey(
        spots=SPOTS_MAX,
        seen=(WINDOW, WINDOW),
        beside=(WINDOW, WINDOW),
        blocks=(WINDOW // BLOCK, WINDOW // BLOCK),
        gaps=GAPS_MAX,
        lane=LANE_MAX,
        huddle=HUDDLE_MAX,
    )
