"""The routers on the Moving AI maps, beside w9-pathfinding's A* and scipy's Dijkstra."""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra
from w9_pathfinding.envs import DiagonalMovement, Grid
from w9_pathfinding.pf import AStar

import wayfield
from benchmarks import movingai
from benchmarks.report import DATA, Row, show, spread, timed
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Placement, Player
from wayfield_sim.compiler.jit import entry, unchecked
from wayfield_sim.compiler.store import as_array
from wayfield_sim.routing.service import restamp
from wayfield_sim.terrain.grid import Terrain, make_terrain, prepare, prepare_jumps

TIMED_PATHS = 100
ROUNDS = 3
TIMED_FIELDS = 5
REPEATS = 5
FAR_UNITS = 200
FELLED_TREES = 400

FindPath = Callable[[tuple[int, int], tuple[int, int]], object]


class PathTimes(NamedTuple):
    """Seconds: to make a pathfinder, and for each pass over its TIMED_PATHS queries."""

    preprocessing: list[float]
    first: list[float]
    repeated: list[float]


def _sample(problems: list[movingai.Problem], count: int) -> list[movingai.Problem]:
    """Problems spread evenly from the shortest to the longest."""
    return [problems[(2 * index + 1) * len(problems) // (2 * count)] for index in range(count)]


def _graph(passable: NDArray[np.bool_]) -> csr_array:
    """The open moves, at the router's prices."""
    height, width = passable.shape
    numbers, padded = np.arange(passable.size).reshape(height, width), np.pad(passable, 1)
    sources, targets, prices = [], [], []
    for dx, dy in {(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)} - {(0, 0)}:
        around = [padded[1 + y :, 1 + x :][:height, :width] for x in (0, dx) for y in (0, dy)]
        sources.append(numbers[np.logical_and.reduce(around)])
        targets.append(sources[-1] + dy * width + dx)
        prices.append(np.full(len(sources[-1]), 99.0 if dx and dy else 70.0))
    ends = np.concatenate(sources).astype(np.int32), np.concatenate(targets).astype(np.int32)
    return coo_array((np.concatenate(prices), ends), shape=(passable.size,) * 2).tocsr()


def _race(name: str, ours: list[float], peer: list[float], count: int, target: int) -> Row:
    ratio = statistics.median(peer) / statistics.median(ours)
    times = f"{spread(ours, 'us', 1e6 / count)} against {spread(peer, 'us', 1e6 / count)}"
    return Row(name, f"{ratio:,.0f}x: {times}", f"{target}x", ratio >= target)


def _make_router(passable: NDArray[np.bool_]) -> FindPath:
    return wayfield.Router(passable).path


def _make_peer(weights: list[list[int]]) -> FindPath:
    grid = Grid(
        weights,
        diagonal_movement=DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    return AStar(grid).find_path


def _time_paths(
    make: Callable[[], FindPath], problems: list[movingai.Problem], repeats: int
) -> PathTimes:
    """Each round has a new pathfinder, and problems that no earlier round had."""
    shortest, *others = (problem for problem in problems if problem.length)
    chosen, times = _sample(others, ROUNDS * TIMED_PATHS), PathTimes([], [], [])
    for number in range(ROUNDS):
        began = time.perf_counter()
        find = make()
        find(shortest.start, shortest.goal)  # a router builds its tables on its first query
        times.preprocessing.append(time.perf_counter() - began)
        first, *again = timed(partial(_solve_all, find, chosen[number::ROUNDS]), 1 + repeats)
        times.first.append(first)
        times.repeated.extend(again)
    return times


def _solve_all(find: FindPath, problems: list[movingai.Problem]) -> None:
    for start, goal, _ in problems:
        find(start, goal)


def _path_speed(path: Path, passable: NDArray[np.bool_]) -> Iterator[Row]:
    """The target is for new queries. Repeated ones find their cells in the processor's cache."""
    problems = movingai.problems(path)
    ours = _time_paths(partial(_make_router, passable), problems, REPEATS)
    peer = _time_paths(partial(_make_peer, np.where(passable, 1, -1).tolist()), problems, 1)
    target = 120 if path.parent.name == "wc3maps512" else 25
    name = f"Path on {path.stem}, first pass, against w9 A*"
    yield _race(name, ours.first, peer.first, TIMED_PATHS, target)
    warm = _race("  The same queries again", ours.repeated, peer.repeated, TIMED_PATHS, target)
    yield Row(warm.measure, warm.result)
    yield Row(
        "  Preprocessing the map, which those leave out",
        f"{spread(ours.preprocessing, 'ms', 1e3)} against {spread(peer.preprocessing, 'ms', 1e3)}",
    )


def _field_speed(path: Path, passable: NDArray[np.bool_], router: wayfield.Router) -> Row:
    graph, width = _graph(passable), passable.shape[1]
    goals = [problem.goal for problem in _sample(movingai.problems(path), TIMED_FIELDS)]
    for x, y in goals:
        expected = np.nan_to_num(dijkstra(graph, indices=y * width + x), posinf=router.unreachable)
        assert (router.field((x, y)).ravel() == expected).all(), "the fields differ"
    ours = timed(lambda: [router.field(goal).size for goal in goals], REPEATS)
    theirs = timed(lambda: [dijkstra(graph, indices=y * width + x).size for x, y in goals], 2)
    target = 12 if path.parent.name == "wc3maps512" else 8
    return _race(f"Field on {path.stem}, against scipy", ours, theirs, len(goals), target)


def _excesses(
    path: Path, passable: NDArray[np.bool_], router: wayfield.Router, method: str
) -> Iterator[float]:
    """For every row, how much longer the route is than the listed length; inf if it cheats."""
    for start, goal, length in movingai.problems(path):
        corners = router.path(start, goal, method)
        if corners is None or movingai.cuts_a_corner(passable, corners):
            yield math.inf
        elif length:
            yield movingai.length(corners) / length - 1


def _far_goals(path: Path) -> Row:
    """The longest problems that share no end, given to peasants in one tick."""
    scenario, chosen, used = wayfield.load_scenario(path), [], set()
    for problem in reversed(movingai.problems(path)):
        if len(chosen) < FAR_UNITS and used.isdisjoint(problem[:2]):
            used.update(problem[:2])
            height = scenario.ground.height
            chosen.append([((x + 0.5) * CELL, (height - y - 0.5) * CELL) for x, y in problem[:2]])
    peasants = tuple(Placement("peasant", start, 0) for start, _ in chosen)
    sim = wayfield.Simulation(
        msgspec.structs.replace(scenario, entities=peasants, players=(Player(),))
    )
    for unit, (_, goal) in enumerate(chosen, 1):
        sim.submit(0, {"type": "move", "units": [unit], "to": goal})
    seconds, waiting = timed(sim.step, 1)[0], []
    while not waiting or waiting[-1]:
        waiting.append(int((sim.observe()["wait"] == wayfield.Wait.ROUTE).sum()))
        sim.step()
    served = len(chosen) - waiting[0]
    return Row(
        f"{len(chosen)} far goals in one tick on {path.stem}",
        f"{served} in that tick of {seconds * 1e3:.0f} ms; all within {len(waiting)}",
        "99%; all within 2",
        served >= 0.99 * len(chosen) and len(waiting) <= 2,
    )


@entry
def _build(terrain: Terrain, body: int) -> None:
    prepare_jumps(terrain, prepare(terrain, body))


def _felling() -> Row:
    """One tree's removal, beside building the peasants' clearance, moves and components afresh."""
    sim = wayfield.Simulation(wayfield.load_scenario(DATA / "wc3" / "ponds.w3x"))
    world, remove = sim.world, unchecked(entry(restamp))
    own = world.terrain.bodies[world.traits[list(sim.scenario.kinds).index("peasant")].body]
    rebuilds = []
    for _ in range(REPEATS + 1):
        cells = as_array(world.terrain.cells)
        fresh = make_terrain(cells, None, [(own.move_class, int(own.radius))], [])
        rebuilds += timed(lambda fresh=fresh: _build(fresh, 0), 1)
    trees = np.random.default_rng(1).permutation(sim.entities("tree")["id"])[:FELLED_TREES]
    sites = iter(as_array(world.fixtures)[trees][["shape", "cell_x", "cell_y"]].tolist())
    falls = timed(lambda: remove(world.routes, world.terrain, *next(sites), False), len(trees))
    share = statistics.median(falls) / statistics.median(rebuilds[1:])
    times = f"{spread(falls, 'us', 1e6)} against {spread(rebuilds[1:], 'us', 1e6)}"
    return Row("Felling a tree on ponds, of a rebuild", f"{share:.2%}: {times}", "5%", share < 0.05)


def measure() -> list[Row]:
    wayfield.Simulation.warm_up()
    wayfield.Router(np.ones((2, 2), bool)).path((0, 0), (1, 1))  # loads the kernel
    paths, fields, crowds, errors, detours = [], [], [], [], []
    for path in sorted((DATA / "movingai").glob("*/*.map")):
        passable = movingai.grid(path)
        paths += _path_speed(path, passable)
        router = wayfield.Router(passable)
        errors += map(abs, _excesses(path, passable, router, "search"))
        detours += _excesses(path, passable, router, "sectors")
        fields.append(_field_speed(path, passable, router))
        crowds.append(_far_goals(path))
    mean, worst = statistics.fmean(detours), max(detours)
    return [
        Row(
            f"Worst error over {len(errors):,} listed routes",
            f"{max(errors):.1e}",
            "1e-4, no cut corner",
            max(errors) <= 1e-4,
        ),
        *paths,
        *fields,
        Row(
            "Sector routes, length over optimal",
            f"mean {mean:.2%}, worst {worst:.1%}",
            "mean 3%, worst 15%",
            mean <= 0.03 and worst <= 0.15,
        ),
        *crowds,
        _felling(),
    ]


if __name__ == "__main__":
    show(measure())
