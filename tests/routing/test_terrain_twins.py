"""The terrain's kernels against their twins, on seeded random maps, before and after edits."""

from itertools import pairwise

import numpy as np
import pytest

from tests.routing import rig, twins
from wayfield_protocol.codes import MoveClass
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import as_array
from wayfield_sim.declared import stale_digests
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.routing.service import RouteStatus
from wayfield_sim.terrain.grid import make_terrain, prepare_jumps

RADII = (8, 16, 20, 31, 36, 48, 70)
BODIES = [(move_class, radius * FINE) for move_class in MoveClass for radius in RADII]
SHAPES = [
    rig.solid(2, 2),
    rig.solid(9, 1),
    rig.footprint("-#X- ##^# .##."),
    rig.footprint("#===# #===# #===# #===#"),
]
WIDTH, HEIGHT = 70, 30
need_jumps = entry(prepare_jumps)


def edits(rng, count):
    """Footprints coming and going, overlapping each other and the edge."""
    placed = []
    for _ in range(count):
        if placed and rng.random() < 0.4:
            yield *placed.pop(rng.integers(len(placed))), False, placed
        else:
            placed.append(tuple(rng.integers((0, -3, -3), (len(SHAPES), WIDTH, HEIGHT)).tolist()))
            yield *placed[-1], True, placed


def some_point(rng):
    """Half the points lie on a grid of quarter cells, where discs touch walls exactly."""
    grain = rng.choice([1, FINE_CELL // 4])
    point = rng.integers(0, rig.at(WIDTH, HEIGHT)) // grain * grain
    return tuple(point.tolist())


@pytest.mark.parametrize("seed", range(2))
def test_fits_and_lines(seed):
    rng = np.random.default_rng(seed)
    base = rig.scattered(rng, WIDTH, HEIGHT, 25)
    terrain = make_terrain(base, None, BODIES, SHAPES)
    answers = []
    for shape, cx, cy, add, placed in edits(rng, 30):
        rig.stamp(terrain, shape, cx, cy, add)
        cells = twins.baked(base, [(SHAPES[index], x, y) for index, x, y in placed])
        assert (as_array(terrain.cells) == cells).all()
        for body in rng.integers(len(BODIES), size=50).tolist():
            walls, radius = twins.blocked(cells, BODIES[body][0]), BODIES[body][1]
            start, far = some_point(rng), some_point(rng)
            part = int(rng.choice([1, 4, 32]))
            end = tuple(one + (other - one) // part for one, other in zip(start, far, strict=True))
            assert rig.fits(terrain, body, *start) == twins.fits(walls, radius, *start)
            answers.append(rig.line_clear(terrain, body, *start, *end))
            assert answers[-1] == twins.line_clear(walls, radius, *start, *end)
    assert 0.2 < np.mean(answers) < 0.8


def partition(terrain, body):
    """Each node's component, named by its first node, and that component's size."""
    layer = rig.prepare(terrain, body)
    roots, parents = as_array(terrain.labels)[layer], as_array(terrain.parents)[layer]
    while (parents[roots] != roots).any():
        roots = parents[roots]
    _, firsts, which = np.unique(roots, return_index=True, return_inverse=True)
    return firsts[which].tolist(), as_array(terrain.sizes)[layer][roots].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_edited_layers_equal_fresh_ones(seed):
    rng = np.random.default_rng(seed)
    base = rig.scattered(rng, WIDTH, HEIGHT, 60)
    bodies = BODIES[seed::3]
    edited = make_terrain(base, None, bodies, SHAPES)
    for shape, cx, cy, add, _ in edits(rng, 120):
        for body in range(len(bodies)):
            need_jumps(edited, rig.prepare(edited, body))
        rig.stamp(edited, shape, cx, cy, add)
        fresh = make_terrain(as_array(edited.cells), None, bodies, SHAPES)
        for body in range(len(bodies)):
            need_jumps(fresh, rig.prepare(fresh, body))
            assert partition(edited, body) == partition(fresh, body)
        for name in ("clearance", "legal", "moves", "jumps"):
            assert (edited.arrays[name] == fresh.arrays[name]).all(), name
    for body, (move_class, radius) in enumerate(bodies):
        offset = edited.layers[edited.bodies[body].layer].offset
        legal = twins.legal_nodes(twins.blocked(as_array(edited.cells), move_class), radius, offset)
        assert (rig.legal_nodes(edited, body) == legal).all()
        for y, x in rng.permutation(np.argwhere(legal))[:3].tolist():
            point = x * FINE_CELL + offset, y * FINE_CELL + offset
            assert rig.room(edited, body, *point) == len(twins.prices(legal, (x, y)))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
def test_every_route_can_be_walked(routing, weighted):
    rng = np.random.default_rng(7)
    base = rig.scattered(rng, WIDTH, HEIGHT, 50)
    costs = rng.integers(1, 9, base.shape).astype(np.uint8) if weighted else None
    world = rig.Rig(base, BODIES, SHAPES, costs, routing=routing, path_work_budget=256)
    terrain, bends = world.terrain, 0
    for shape, cx, cy, add, _ in edits(rng, 40):
        world.stamp(shape, cx, cy, add)
        for body in rng.integers(len(BODIES), size=30).tolist():
            start, goal = some_point(rng), some_point(rng)
            if not (rig.fits(terrain, body, *start) and rig.fits(terrain, body, *goal)):
                continue
            if not rig.connected(terrain, body, *start, *goal):
                assert world.plan(1, start, goal, body) == RouteStatus.UNREACHABLE
                continue
            points = world.journey(1, start, goal, body)
            assert all(rig.line_clear(terrain, body, *a, *b) for a, b in pairwise(points))
            bends += len(points) - 2
    assert bends > 200
    assert not stale_digests(world.routes)


@pytest.mark.parametrize("radius", [8, 16, 31, 32, 48])
def test_a_bundled_body_cannot_walk_to_where_no_route_leads_back(radius):
    rng, lines = np.random.default_rng(radius), 0
    cells = np.where(rng.random((HEIGHT, WIDTH)) < 3 / radius, rig.ROCK, 0).astype(np.uint8)
    terrain = make_terrain(cells, None, [(MoveClass.GROUND, radius * FINE)], [])
    for _ in range(8000):
        start = some_point(rng)
        end = (start + rng.integers(-6, 7, 2) * FINE_CELL // 4).tolist()
        if rig.line_clear(terrain, 0, *start, *end):
            assert rig.connected(terrain, 0, *start, *end)
            lines += 1
    assert lines > 300
