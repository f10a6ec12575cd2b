"""`wayfield.Router` against a plain Dijkstra, and on the Moving AI problems."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks import movingai
from tests.routing import rig, twins
from wayfield import Router
from wayfield_protocol.limits import FINE
from wayfield_sim.geometry import HALF_CELL


def passable(text):
    return rig.drawn(text, {".": 1, "#": 0}).astype(bool)


def strewn(rng, speckled):
    height, width = rng.integers(1, 70, 2)
    if speckled:
        return rng.random((height, width)) > rng.uniform(0, 0.35)
    return rig.scattered(rng, width, height, height * width // 50) & rig.NO_WALK == 0


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("radius", [0, 16, 17, 31, 48, 60])
def test_paths_and_fields_match_dijkstra(radius, weighted):
    rng, routes = np.random.default_rng(radius), 0
    for _ in range(10):
        grid = strewn(rng, speckled=radius <= 16)
        costs = rng.choice([1, 2, 3, 40, 254], grid.shape) if weighted else None
        router = Router(grid, radius, costs)
        legal = twins.legal_nodes(~grid, max(radius * FINE, 1), HALF_CELL)
        goal = tuple(rng.permutation(np.argwhere(legal if legal.any() else ~legal))[0][::-1])
        prices = twins.prices(legal, goal, costs)
        field = router.field(goal)
        assert {(x, y): field[y, x] for y, x in np.argwhere(field != router.unreachable)} == prices
        for start in map(tuple, rng.integers(0, grid.shape[::-1], (25, 2))):
            best, sectors = router.path(start, goal), router.path(start, goal, method="sectors")
            if start not in prices:
                assert best is None and sectors is None
                continue
            for corners in (best, sectors):
                assert (tuple(corners[0]), tuple(corners[-1])) == (start, goal)
                assert np.diff(np.sign(np.diff(corners, axis=0)), axis=0).any(axis=1).all()
            assert twins.walk(legal, best, costs) == prices[start]
            assert twins.walk(legal, sectors, costs) <= 1.5 * prices[start]
            routes += 1
    assert routes > 20


def test_every_moving_ai_problem(data):
    maps = sorted((data / "movingai").glob("*/*.map"))
    assert maps
    for path in maps:
        grid, problems = movingai.grid(path), movingai.problems(path)
        router = Router(grid)
        for start, goal, length in problems:
            assert abs(movingai.length(router.path(start, goal)) - length) <= 1e-4 * length
        excess = []
        for start, goal, length in problems[10::40]:
            corners = router.path(start, goal, "sectors")
            assert not movingai.cuts_a_corner(grid, corners)
            assert not movingai.cuts_a_corner(grid, router.path(start, goal))
            excess.append(movingai.length(corners) / length - 1)
        assert np.mean(excess) <= 0.01 and max(excess) <= 0.15


def test_the_corner_check_can_fail():
    grid = passable(".. .#")
    assert movingai.cuts_a_corner(grid, np.array([(0, 0), (1, 1)]))
    assert not movingai.cuts_a_corner(grid, np.array([(0, 0), (0, 1), (1, 1)]))


@pytest.mark.parametrize("method", ["search", "sectors"])
def test_a_diagonal_needs_both_side_cells(method):
    assert Router(passable("#. .#")).path((0, 0), (1, 1), method) is None
    assert Router(passable(".. .#")).path((0, 0), (1, 1), method).tolist() == [
        [0, 0],
        [0, 1],
        [1, 1],
    ]


@pytest.mark.parametrize(("radius", "needed"), [(0, 1), (16, 1), (16.1, 3), (48, 3), (49, 5)])
@pytest.mark.parametrize("gap", range(1, 6))
def test_radii_against_gaps(radius, needed, gap):
    grid = np.ones((15, 15), bool)
    grid[:, 7] = False
    grid[5 : 5 + gap, 7] = True
    assert (Router(grid, radius).path((3, 3), (11, 11)) is not None) == (gap >= needed)


def test_ends_in_one_sector_may_be_joined_only_through_another():
    grid = np.ones((16, 32), bool)
    grid[8, 10:] = False
    corners = Router(grid).path((24, 4), (24, 12), "sectors")
    assert corners[:, 0].min() == 9 and not movingai.cuts_a_corner(grid, corners)


def test_a_portal_that_the_start_cannot_reach_is_not_used():
    grid = np.ones((32, 32), bool)
    grid[:16, 8] = False  # the start's own sector opens east, but not on its side of this wall
    corners = Router(grid).path((2, 2), (28, 2), "sectors")
    assert corners[:, 1].max() == 16 and not movingai.cuts_a_corner(grid, corners)


def test_no_result_depends_on_earlier_requests_or_on_other_threads():
    rng = np.random.default_rng(3)
    grid = rig.scattered(rng, 90, 90, 150) & rig.NO_WALK == 0
    ends = rng.permutation(np.argwhere(grid))[:80, ::-1].reshape(-1, 2, 2)
    requests = [(*pair, method) for pair in ends for method in ("search", "sectors")]
    alone = [str(Router(grid).path(*request)) for request in requests]
    shared = Router(grid)
    shared.field(ends[0, 0])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda each: str(shared.path(*each)), requests * 5)) == alone * 5


def test_ends_that_are_blocked_or_the_same():
    router = Router(passable("..# ..."))
    assert router.path((0, 0), (2, 1)) is None and router.path((2, 1), (0, 0)) is None
    assert router.path((1, 1), (1, 1)).tolist() == [[1, 1]]
    assert (router.field((2, 1)) == router.unreachable).all()
    assert router.field((0, 0))[0].tolist() == [0, router.step_cost, 2 * router.step_cost]


def test_results_and_input_are_copies():
    grid = np.asfortranarray(np.ones((4, 9), bool))
    router = Router(grid)
    path, field = router.path((0, 0), (8, 0)), router.field((0, 0))
    grid[:] = False
    assert router.path((1, 3), (1, 1)) is not None and router.field((5, 2))[2, 5] == 0
    assert path.tolist() == [[0, 0], [8, 0]] and field[0, 0] == 0


def test_a_price_past_31_bits_is_refused():
    grid = np.ones((601, 600), bool)
    grid[1::4, 1:] = grid[3::4, :-1] = False
    router = Router(grid, costs=np.full(grid.shape, 254))
    with pytest.raises(ValueError, match="use smaller"):
        router.field((0, 0))
    with pytest.raises(ValueError, match="use smaller"):
        router.path((0, 600), (0, 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.path((3, 0), (0, 0)), r"start \(3, 0\) is off the 3 x 2 map"),
        (lambda r: r.path((0, 0), (0, -1)), r"goal \(0, -1\) is off"),
        (lambda r: r.field((0, 2**70)), "is off"),
        (lambda r: r.path((0.5, 0), (0, 0)), "two integers"),
        (lambda r: r.path((0, 0, 0), (0, 0)), "two integers"),
        (lambda r: r.path((0, 0), (1, 1), "astar"), "the method"),
        (lambda _: Router([True, False]), "two sides"),
        (lambda _: Router(np.ones((0, 4))), "two sides"),
        (lambda _: Router(np.ones((1, 2049))), "1 to 2048"),
        (lambda _: Router([[1, -1]]), "True and False"),
        (lambda _: Router([[1]], radius=-1), "radius"),
        (lambda _: Router([[1]], radius=float("nan")), "radius"),
        (lambda _: Router([[1]], costs=[[1, 1]]), "shape"),
        (lambda _: Router([[1]], costs=[[0]]), "1 to 254"),
        (lambda _: Router([[1]], costs=[[255]]), "1 to 254"),
        (lambda _: Router([[1]], costs=[[1.5]]), "whole number"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(Router(np.ones((2, 3), bool)))
