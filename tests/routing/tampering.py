"""Restores routing states with random values in them, and plays on. Run with bounds checks."""

import copy

import numpy as np
import pytest

from tests.routing import rig
from wayfield_protocol.errors import InputError
from wayfield_sim import declared
from wayfield_sim.compiler.jit import entry
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.routing import service, state
from wayfield_sim.routing.service import (
    Routes,
    insert_waypoint,
    pass_waypoint,
    plan,
    rebuild_routes,
    restamp,
    run_jobs,
)
from wayfield_sim.terrain.grid import Terrain

WIDTH, HEIGHT, UNITS = 40, 30, 12
BODIES = [rig.PEASANT, (rig.PEASANT[0], 31 * 256), (rig.PEASANT[0], 20 * 256)]
FLAGS = {
    name
    for record in vars(state).values()
    for name, type in getattr(record, "__annotations__", {}).items()
    if type is bool
}


@entry
def play(routes: Routes, terrain: Terrain, first: int, last: int) -> None:
    rebuild_routes(routes, terrain)
    for tick in range(first, last):
        for unit in range(1, UNITS):
            x, y = (unit + 2) * FINE_CELL, (2 * unit + 3) * FINE_CELL
            goal_x = (WIDTH - unit) * FINE_CELL - tick % 2 * (unit & 1)
            plan(routes, terrain, unit, unit & 1, unit % 3, x, y, goal_x, 4 * FINE_CELL)
            if (tick + unit) % 5 == 0:
                pass_waypoint(routes, unit)
            if (tick + unit) % 7 == 0:
                insert_waypoint(routes, unit, x, y)
        restamp(routes, terrain, 0, 19, 25, tick % 2 == 0)
        run_jobs(routes, terrain)


def new_world(routing, weighted):
    cells = rig.open_ground(WIDTH, HEIGHT)
    cells[:22, 20] = rig.ROCK
    costs = (
        np.arange(cells.size).reshape(cells.shape).astype(np.uint8) % 5 + 1 if weighted else None
    )
    return rig.Rig(cells, BODIES, [rig.solid(2, 2)], costs, routing=routing, path_work_budget=256)


def tampered(saved, rng):
    saved = copy.deepcopy(saved)
    for _ in range(rng.integers(1, 6)):
        columns = saved[rng.choice(list(saved))].columns
        name = rng.choice(list(columns))
        is_flag = name in FLAGS
        values = np.frombuffer(columns[name], np.uint8 if is_flag else np.int64).copy()
        top = 2 if is_flag else rng.choice([2, 3, 33, WIDTH * HEIGHT, 1 << 17, 1 << 24, 1 << 62])
        chosen = rng.random(len(values)) < 0.5
        values[chosen] = rng.integers(0, top, chosen.sum())
        columns[name] = values.tobytes()
    return saved


def test_tampered_states():
    rng, played = np.random.default_rng(1), 0
    with pytest.raises(IndexError):
        rig.prepare(new_world("auto", False).terrain, len(BODIES))
    for trial in range(1500):
        setting = ("auto", "field", "sectors")[trial % 3], trial % 2
        honest, world = new_world(*setting), new_world(*setting)
        play(honest.routes, honest.terrain, 0, int(rng.integers(1, 5)) * 2)
        limits = service.route_limits(world.routes, world.terrain)
        limits |= {"x": WIDTH * FINE_CELL, "y": HEIGHT * FINE_CELL, "bodies": 3, "teams": 2}
        try:
            declared.load(world.routes, tampered(declared.dump(honest.routes), rng), limits)
        except InputError:
            continue
        play(world.routes, world.terrain, 0, 12)
        assert not declared.stale_digests(world.routes)
        played += 1
    assert played > 200
