"""The terrain's memory. None of it is state: it follows from the map and the living footprints.

Routers walk a lattice of nodes, one for each cell. A body an odd number of cells wide stands on
cell centres, and one an even number wide on their south-west corners, so that each finds the
narrowest gap that it fits. Bodies with the same legal nodes share a layer.
"""

from typing import Annotated, TypeVar

import numpy as np

from wayfield_protocol.codes import MoveClass
from wayfield_sim.compiler.store import (
    DERIVED,
    Built,
    Cache,
    Derived,
    Filled,
    Grid,
    Record,
    Scratch,
    Stack,
    Store,
    Table,
    Vector,
)

SECTOR_SHIFT = 4
SECTOR = 1 << SECTOR_SHIFT  # nodes along a sector
PATCH = 128  # the side of the scratch that local floods use

T = TypeVar("T")
_WithNodes = Annotated[T, DERIVED, Built("layers.has_nodes")]
_WithJumps = Annotated[T, DERIVED, Built("layers.has_jumps")]
_PerLabel = Annotated[T, DERIVED, Filled(("layers.labels_used",))]


class Extent(Record):
    width: int
    height: int
    stride: int  # node = y * stride + x
    cheapest: int  # the least cell cost
    weighted: bool  # some cell costs more than 1


class Body(Record):
    move_class: MoveClass
    radius: int
    layer: int


class Layer(Record):
    """Each part of a layer is built when first needed, and follows edits from then on."""

    body: int  # any of those that share it
    offset: int  # from a cell's south-west corner to its node, along each axis
    labels_used: int
    has_nodes: bool
    has_labels: bool
    has_jumps: bool


class Shape(Record):
    width: int
    height: int
    first_pixel: int
    first_box: int
    box_count: int
    has_deck: bool


class Box(Record):
    """A rectangle of a shape's solid cells, in fine units from its south-west corner."""

    x0: int
    y0: int
    x1: int
    y1: int


class Terrain(Store):
    extent: Derived[Extent]
    steps: Derived[Vector[np.int64]]  # [direction]: what a move adds to a node
    bodies: Derived[Table[Body]]
    layers: Derived[Table[Layer]]
    shapes: Derived[Table[Shape]]
    pixels: Derived[Vector[np.uint8]]
    boxes: Derived[Table[Box]]

    base: Derived[Grid[np.uint8]]  # [y, x]: the bare map's channels
    covered: Derived[Grid[np.uint8]]  # the bits that some footprint sets
    has_overlaps: Derived[Vector[np.int8]]  # [y]: footprints have ever overlapped in this row
    # [y, x, bit]: how many more footprints set it
    overlaps: Annotated[Derived[Stack[np.int32]], Built("has_overlaps")]
    cells: Derived[Grid[np.uint8]]  # the channels in force
    costs: Derived[Vector[np.uint8]]  # [node]: the price of entering, if weighted

    has_clearance: Derived[Vector[np.int8]]  # [class]
    clearance: Annotated[Derived[Stack[np.int8]], Built("has_clearance")]  # [class, y + 1, x + 1]

    legal: _WithNodes[Stack[np.int64]]  # [layer, y, x >> 6]: a bit for each node that fits
    moves: _WithNodes[Grid[np.uint8]]  # [layer, node]: a bit for each direction that is open
    jumps: _WithJumps[Grid[np.int16]]  # [layer, 4 * node + direction]
    labels: _WithNodes[Grid[np.int32]]  # [layer, node]
    parents: _PerLabel[Grid[np.int32]]  # [layer, label]
    sizes: _PerLabel[Grid[np.int32]]  # [layer, label]
    surveyed: Cache[Stack[np.int8]]  # [layer, sector y, sector x]: edits clear it

    patch: Scratch[Vector[np.int16]]
    patch_queue: Scratch[Vector[np.int16]]
    closed: Scratch[Vector[np.int32]]  # the nodes that one edit closed
