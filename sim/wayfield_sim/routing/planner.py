"""What the routers work in: scratch, and caches that never change a result."""

from typing import Annotated

import numpy as np

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import (
    Built,
    Derived,
    Filled,
    Grid,
    Kept,
    Record,
    Scratch,
    Store,
    Table,
    Vector,
    Within,
)
from wayfield_sim.terrain.layout import PATCH, SECTOR, Terrain

SCRATCH = 0  # the flood slot that no field keeps
UNLIMITED = 1 << 40  # a budget
NODE_BITS = 23
NODE_MASK = (1 << NODE_BITS) - 1
SIDE_PORTALS_MAX = SECTOR // 2
PORTALS_MAX = 4 * SIDE_PORTALS_MAX
CROSSINGS_PAGE = 64  # most sectors need one page, so the later ones take no memory

_Position = Annotated[int, Within(-1 << 31, 1 << 31)]
_BEGUN = Built("floods.settled")
_BANDS = Filled(("floods.present", "floods.next", "floods.after"), parts=3)


class Counters(Record):
    corners: int
    weighed: int  # cells whose costs the last smoothing read
    points: int
    sectors: int  # in the corridor
    open: int  # keys in the heap
    touched: int
    work: int  # what the last search cost, in jump points


class Corner(Record):
    """A node at which a route turns, by column and row."""

    x: int
    y: int


class Point(Record):
    """An exact position on a route, and the cost of getting there."""

    x: _Position
    y: _Position
    cost: int


class Flood(Record):
    """How far a field has spread from its goal."""

    settled: int  # every price below this is final
    cursor: int  # entries taken from the present band
    present: int  # entries in that band, or in the heap on weighted terrain
    next: int
    after: int
    done: bool
    overflowed: bool  # some node was left out, for want of room or of bits


class Planner(Store):
    counters: Scratch[Counters]
    corners: Scratch[Table[Corner]]  # the last route found, from start to goal
    points: Scratch[Table[Point]]  # the same, smoothed

    heap: Scratch[Vector[np.int64]]
    marks: Scratch[Vector[np.int64]]  # [node or portal]: zero between searches
    touched: Scratch[Vector[np.int32]]

    floods: Derived[Table[Flood]]
    moves: Annotated[Derived[Grid[np.uint8]], _BEGUN]  # [slot, node]
    prices: Annotated[Derived[Grid[np.int32]], _BEGUN]  # [slot, node]
    frontiers: Annotated[Derived[Grid[np.int64]], _BANDS]

    portals: Kept[Grid[np.int32]]  # [layer, sector * PORTALS_MAX + portal]: its node
    side_ends: Kept[Grid[np.int8]]  # [layer, sector * 4 + side]: portals up to this side's last
    crossings: Kept[Grid[np.int32]]  # the prices between a sector's portals
    exits: Scratch[Vector[np.int32]]  # the prices from the goal's sector's portals to the goal
    corridor: Scratch[Grid[np.int8]]  # [sector y + 1, sector x + 1]
    corridor_list: Scratch[Vector[np.int32]]


def make_planner(terrain: Terrain, fields: int) -> Planner:
    """A planner with flood slots for this many fields, after SCRATCH."""
    layers, nodes = terrain.moves.shape
    _, high, wide = terrain.surveyed.shape
    sectors, slots = high * wide, fields + 1
    items = max(nodes, sectors * PORTALS_MAX + 1)
    return Planner(
        corners=nodes,
        points=nodes + 2 * PATCH * PATCH,
        heap=4 * items,
        marks=items,
        touched=items,
        floods=slots,
        moves=(slots, nodes),
        prices=(slots, nodes),
        frontiers=(slots, 3 * (nodes // min(slots, 4) + 1024)),
        portals=(layers, sectors * PORTALS_MAX),
        side_ends=(layers, sectors * 4),
        crossings=(layers * PORTALS_MAX**2 // CROSSINGS_PAGE, sectors * CROSSINGS_PAGE),
        exits=PORTALS_MAX,
        corridor=(high + 2, wide + 2),
        corridor_list=sectors,
    )


@kernel
def add_corner(planner: Planner, x: int, y: int) -> None:
    """Extend the route to a node. The last corner moves if the route does not turn at it."""
    corners, count = planner.corners, planner.counters.corners
    if count and corners[count - 1].x == x and corners[count - 1].y == y:
        return
    if count > 1:
        last, before = corners[count - 1], corners[count - 2]
        if (x - last.x) * (last.y - before.y) == (y - last.y) * (last.x - before.x):
            count -= 1
    corners[count].x, corners[count].y = x, y
    planner.counters.corners = count + 1


@kernel
def set_mark(planner: Planner, item: int, mark: int) -> None:
    if not planner.marks[item]:
        planner.touched[planner.counters.touched] = item
        planner.counters.touched += 1
    planner.marks[item] = mark


@kernel
def end_search(planner: Planner) -> None:
    """Clear what a search wrote, which is far less than the map."""
    for index in range(planner.counters.touched):
        planner.marks[planner.touched[index]] = 0
    planner.counters.touched = planner.counters.open = 0
