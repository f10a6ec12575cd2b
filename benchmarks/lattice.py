"""Peasants on a lattice, each sent to another's place: our whole tick beside pyrvo's step."""

import math
import time

import numpy as np

import wayfield
from wayfield_protocol.limits import CELL, FINE

SPACING = 64
RADIUS, STEP = 16, 19
TICKS = 60
MARGIN = 128


def places(count: int) -> tuple[np.ndarray, np.ndarray]:
    side = math.ceil(count**0.5)
    starts = MARGIN + SPACING * np.column_stack(np.divmod(np.arange(count), side))[:, ::-1]
    return starts, starts[np.random.default_rng(1).permutation(count)]


def progress(starts: np.ndarray, goals: np.ndarray, ends: np.ndarray) -> float:
    """The distance gained, as a share of what free walking would gain."""
    before, after = np.hypot(*(goals - starts).T), np.hypot(*(goals - ends).T)
    return float((before - after).sum() / np.minimum(before, STEP * TICKS).sum())


def make_crowd(
    starts: np.ndarray, goals: np.ndarray, extra: tuple = (), side: int = 0, policy: str = "flow"
):
    """A simulation with every move submitted. Unlike pyrvo's agents, ours must turn first."""
    side = side or (int(starts.max()) + MARGIN) // CELL + 1
    entities = [{"kind": "peasant", "owner": 0, "at": at} for at in starts.tolist()]
    scenario = {"size": [side, side], "entity": [*entities, *extra]}
    sim = wayfield.Simulation(
        wayfield.load_scenario(scenario | {"rules": {"crowd_policy": policy}})
    )
    for unit, goal in enumerate(goals.tolist(), 1):
        sim.submit(0, {"type": "move", "units": [unit], "to": goal})
    return sim


def positions(sim: wayfield.Simulation) -> np.ndarray:
    rows = sim.observe()
    return np.column_stack([rows["x"], rows["y"]]) / FINE


def timed_tick(sim: wayfield.Simulation) -> float:
    start = time.perf_counter()
    sim.step()
    sim.state_hash()
    return time.perf_counter() - start


def run_pyrvo(starts: np.ndarray, goals: np.ndarray) -> tuple[list[float], np.ndarray]:
    """Only `do_step` is timed. Agents heed their ten nearest neighbours, five ticks ahead."""
    import pyrvo

    peer = pyrvo.RVOSimulator()
    peer.set_time_step(1)
    peer.set_agent_defaults(10 * RADIUS, 10, 5, 5, RADIUS, STEP)
    for start in starts.tolist():
        peer.add_agent(tuple(start))
    seconds, now = [], starts
    for _ in range(TICKS):
        way = goals - now
        wanted = way * np.minimum(1, STEP / np.maximum(np.hypot(*way.T), 1e-9))[:, None]
        for agent, velocity in enumerate(wanted.tolist()):
            peer.set_agent_pref_velocity(agent, tuple(velocity))
        start = time.perf_counter()
        peer.do_step()
        seconds.append(time.perf_counter() - start)
        now = np.array([peer.get_agent_position(agent).to_tuple() for agent in range(len(starts))])
    return seconds, now
