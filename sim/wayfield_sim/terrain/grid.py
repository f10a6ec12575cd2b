"""Making a terrain, building its layers when first needed, and keeping them true to edits."""

from collections.abc import Iterator, Sequence

import numpy as np

from wayfield_protocol.codes import CHANNELS, DECK, NO_WALK, MoveClass
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.compiler.store import as_array
from wayfield_sim.geometry import FINE_CELL, HALF_CELL, cell_of
from wayfield_sim.terrain.clearance import measure_clearance, stoppers
from wayfield_sim.terrain.components import close_node, label_all, may_have_split, open_node
from wayfield_sim.terrain.fit import fits
from wayfield_sim.terrain.jumps import measure_jumps
from wayfield_sim.terrain.lattice import (
    STEP_X,
    STEP_Y,
    bit_at,
    derive_moves,
    grown,
    place_of,
    whole_map,
)
from wayfield_sim.terrain.layout import PATCH, SECTOR, SECTOR_SHIFT, Terrain

__all__ = ["Terrain", "make_terrain", "prepare", "prepare_jumps", "refresh"]

Bytes = np.typing.NDArray[np.uint8]


def _lattice(radius: int, centred: bool) -> tuple[int, int]:
    """A body's node offset, and how many cells its disc overlaps there."""
    cells_wide = -(-2 * radius // FINE_CELL)
    offset = HALF_CELL if centred or cells_wide % 2 else 0
    centres = np.arange(-cells_wide, cells_wide + 1) * FINE_CELL + HALF_CELL
    gaps = np.maximum(abs(centres - offset) - HALF_CELL, 0) ** 2
    return offset, int((np.add.outer(gaps, gaps) < radius**2).sum())


def _boxes(shape: Bytes) -> Iterator[tuple[int, int, int, int]]:
    """Rectangles of cells that together cover the shape's solid part."""
    solid = next(part for part in (shape & NO_WALK, shape, np.ones_like(shape)) if part.any()) != 0
    starts = [0, *np.flatnonzero((solid[1:] != solid[:-1]).any(axis=1)) + 1]
    for south, north in zip(starts, [*starts[1:], len(solid)], strict=True):
        edges = np.flatnonzero(np.diff(solid[south], prepend=False, append=False))
        for west, east in edges.reshape(-1, 2):
            yield west, south, east, north


def make_terrain(
    cells: Bytes,
    costs: Bytes | None,
    bodies: Sequence[tuple[MoveClass, int]],
    shapes: Sequence[Bytes],
    centred: bool = False,
) -> Terrain:
    """A terrain with no footprint on it yet. `centred` puts every body's nodes on cell centres."""
    height, width = cells.shape
    stride = width | 8  # rows a power of two apart would fight over the same cache lines
    nodes = height * stride
    sized = [(move_class, max(radius, 1)) for move_class, radius in bodies]
    keys = [(move_class, *_lattice(radius, centred)) for move_class, radius in sized]
    layers = list(dict.fromkeys(keys))
    outlines = [list(_boxes(shape)) if shape.size else [(0, 0, 0, 0)] for shape in shapes]
    count = len(layers)
    terrain = Terrain(
        steps=STEP_Y * stride + STEP_X,
        bodies=len(bodies),
        layers=count,
        shapes=len(shapes),
        pixels=np.concatenate([np.zeros(0, np.uint8), *(shape.ravel() for shape in shapes)]),
        boxes=sum(map(len, outlines)),
        base=np.ascontiguousarray(cells & CHANNELS),
        covered=(height, width),
        has_overlaps=height,
        overlaps=(height, width, 8),
        cells=np.ascontiguousarray(cells & CHANNELS),
        costs=nodes,
        has_clearance=len(MoveClass),
        clearance=(len(MoveClass), height + 2, width + 2),
        legal=(count, height, -(-width // 64)),
        moves=(count, nodes),
        jumps=(count, 4 * nodes),
        labels=(count, nodes),
        parents=(count, nodes),
        sizes=(count, nodes),
        surveyed=(count, -(-height // SECTOR), -(-width // SECTOR)),
        patch=PATCH * PATCH,
        patch_queue=PATCH * PATCH,
        closed=PATCH * PATCH,
    )
    extent = terrain.extent
    extent.width, extent.height, extent.stride, extent.cheapest = width, height, stride, 1
    if costs is not None and (costs != 1).any():
        extent.weighted, extent.cheapest = True, int(costs.min())
        as_array(terrain.costs).reshape(height, stride)[:, :width] = costs
    for body, key in enumerate(keys):
        as_array(terrain.bodies)[body] = (*sized[body], layers.index(key))
        layer = terrain.layers[layers.index(key)]
        layer.body, layer.offset = body, key[1]
    _describe_shapes(terrain, shapes, outlines)
    return terrain


def _describe_shapes(
    terrain: Terrain, shapes: Sequence[Bytes], outlines: list[list[tuple[int, int, int, int]]]
) -> None:
    pixel = box = 0
    for index, (shape, outline) in enumerate(zip(shapes, outlines, strict=True)):
        own = terrain.shapes[index]
        own.height, own.width = shape.shape
        own.first_pixel, own.first_box, own.box_count = pixel, box, len(outline)
        own.has_deck = bool((shape & DECK).any())
        for corners in outline:
            as_array(terrain.boxes)[box] = tuple(each * FINE_CELL for each in corners)
            box += 1
        pixel += shape.size


@kernel
def _refit(terrain: Terrain, layer: int, area: tuple[int, int, int, int]) -> None:
    """Test the nodes in an area again, and bring all that is built on them up to date."""
    own, rows = terrain.layers[layer], terrain.legal[layer]
    closed_count = 0
    for y in range(area[1], area[3] + 1):
        for x in range(area[0], area[2] + 1):
            legal = fits(
                terrain, own.body, place_of(terrain, layer, x), place_of(terrain, layer, y)
            )
            if legal == bit_at(terrain, rows, x, y):
                continue
            rows[y, x >> 6] ^= 1 << (x & 63)
            if legal:
                open_node(terrain, layer, x, y)
            else:
                terrain.closed[closed_count] = y * terrain.extent.stride + x
                close_node(terrain, layer, terrain.closed[closed_count])
                closed_count += 1
    around = grown(terrain, area, 1)
    derive_moves(terrain, rows, terrain.moves, layer, around)
    if own.has_jumps:
        measure_jumps(terrain, layer, around)
    if closed_count and own.has_labels and may_have_split(terrain, layer, area, closed_count):
        own.has_labels = False
    for y in range(around[1] >> SECTOR_SHIFT, (around[3] >> SECTOR_SHIFT) + 1):
        for x in range(around[0] >> SECTOR_SHIFT, (around[2] >> SECTOR_SHIFT) + 1):
            terrain.surveyed[layer, y, x] = 0


@kernel
def _build(terrain: Terrain, layer: int) -> None:
    if not terrain.layers[layer].has_nodes:
        terrain.layers[layer].has_nodes = True
        _refit(terrain, layer, whole_map(terrain))
    label_all(terrain, layer)


@kernel
def prepare(terrain: Terrain, body: int) -> int:
    """The body's layer, with its nodes, moves and components ready."""
    layer = terrain.bodies[body].layer
    if not terrain.layers[layer].has_labels:
        _build(terrain, layer)
    return layer


@kernel
def prepare_jumps(terrain: Terrain, layer: int) -> None:
    if not terrain.layers[layer].has_jumps:
        terrain.layers[layer].has_jumps = True
        measure_jumps(terrain, layer, whole_map(terrain))


@kernel
def refresh(terrain: Terrain, area: tuple[int, int, int, int], changed: int) -> None:
    """Follow a change to these channels within an area of cells."""
    for move_class in range(len(terrain.has_clearance)):
        if terrain.has_clearance[move_class] and changed & stoppers(move_class):
            measure_clearance(terrain, move_class, area[0], area[1], area[2], area[3])
    for layer in range(len(terrain.layers)):
        own = terrain.layers[layer]
        body = terrain.bodies[own.body]
        if own.has_nodes and changed & stoppers(body.move_class):
            reach = cell_of(body.radius - own.offset + FINE_CELL - 1)
            _refit(terrain, layer, grown(terrain, area, reach))
