"""The dearest things that legal orders can ask of a tick: piles, and far goals on a vast map."""

import time
from collections.abc import Iterator
from itertools import pairwise
from statistics import mean, median

import numpy as np
from msgspec.structs import replace

import wayfield
from benchmarks.report import Row
from wayfield_protocol.codes import NO_WALK, Wait
from wayfield_protocol.limits import CELL, MAP_CELLS_MAX
from wayfield_protocol.scenario import Ground

POLICIES = ("flow", "queue_pass_right")
PILES = (400, 4_000, 16_000)
PILE_TICKS = 20
PILE_RUNS = 3
FAR_TICKS = 40
GROWTH_MAX = 1.5  # in the cost for each unit
SPIKE_MAX = 5


def peasants(count: int, west: int, south: int, policy: str, **more: object) -> wayfield.Scenario:
    """A square of them, with ids from 1."""
    side = int(count**0.5) + 1
    units = [
        {"kind": "peasant", "owner": 0, "at": [west + n % side * 40, south + n // side * 40]}
        for n in range(count)
    ]
    scenario = {"size": [256, 256], "rules": {"crowd_policy": policy}}
    return wayfield.load_scenario(scenario | more | {"entity": [*units, *more.get("entity", ())]})


def order_all(sim: wayfield.Simulation, player: int | None, order: str, **fields: object) -> None:
    sim.submit(player, {"type": order, "units": sim.entities("peasant")["id"].tolist(), **fields})


def pile(count: int, policy: str, walking: bool = False) -> wayfield.Simulation:
    """A script is about to put every unit on one point."""
    sim = wayfield.Simulation(peasants(count, 100, 100, policy))
    order_all(sim, None, "set_xy", to=[4096, 4096])
    if walking:
        order_all(sim, 0, "move", to=[7000, 7000])
    return sim


def stopped_miners(count: int, policy: str) -> wayfield.Simulation:
    """Workers pass through each other at a mine, and are about to be made solid there."""
    mine = {"kind": "gold_mine", "at": [1024, 2240]}
    sim = wayfield.Simulation(peasants(count, 100, 100, policy, entity=[mine]))
    order_all(sim, 0, "harvest", target=count + 1)
    sim.run(150)
    order_all(sim, 0, "stop")
    return sim


def _on(cells: np.ndarray, scenario: wayfield.Scenario, **more: bytes) -> wayfield.Simulation:
    ground = Ground(*cells.shape, cells.tobytes(), **more)
    return wayfield.Simulation(replace(scenario, ground=ground))


def crossing(
    count: int, policy: str, ground: str, side: int = MAP_CELLS_MAX
) -> wayfield.Simulation:
    """One order sends every unit to the far corner, over open, littered or weighted ground."""
    rough = np.random.default_rng(1).random((side, side)) < 0.03
    rough[:200, :200] = False
    cells = (rough * NO_WALK * (ground == "littered")).astype(np.uint8)
    costs = (rough + np.uint8(1)).tobytes() if ground == "weighted" else b""
    sim = _on(cells, peasants(count, 100, 100, policy), costs=costs)
    order_all(sim, 0, "move", to=[(side - 170) * CELL, (side - 140) * CELL])
    return sim


def island(count: int, policy: str, side: int = MAP_CELLS_MAX) -> wayfield.Simulation:
    """One order sends every unit to an island, far out in a sea that is half the map."""
    cells = np.zeros((side, side), np.uint8)
    cells[:, side // 2 :] = NO_WALK
    cells[3 * side // 4 :, 7 * side // 8 :] = 0
    sim = _on(cells, peasants(count, 100, 100, policy))
    order_all(sim, 0, "move", to=[15 * side // 16 * CELL, 7 * side // 8 * CELL])
    return sim


def winding(count: int, policy: str, side: int = MAP_CELLS_MAX) -> wayfield.Simulation:
    """Each unit has a goal of its own at the far end of one littered road that fills the map."""
    random = np.random.default_rng(1)
    cells = np.where(random.random((side, side)) < 0.03, NO_WALK, 0).astype(np.uint8)
    for turn, row in enumerate(range(64, side, 64)):
        cells[row, slice(None, -16) if turn % 2 else slice(16, None)] = NO_WALK
    cells[:32, :32] = 0
    sim = _on(cells, peasants(count, 100, 100, policy))
    for unit in range(1, count + 1):
        goal = random.integers((0, side - 60), side) * CELL
        sim.submit(0, {"type": "move", "units": [unit], "to": goal.tolist()})
    return sim


def tick_ms(sim: wayfield.Simulation) -> float:
    start = time.thread_time()
    sim.step()
    return 1e3 * (time.thread_time() - start)


def _pile_ticks(start: wayfield.Simulation) -> list[float]:
    sim = start.clone()
    return [tick_ms(sim) for _ in range(PILE_TICKS)]


def _growth_row(what: str, sims: dict[int, wayfield.Simulation]) -> Row:
    """Of each size's runs, the median counts."""
    runs = [{count: _pile_ticks(sim) for count, sim in sims.items()} for _ in range(PILE_RUNS)]
    costs = {n: sorted((run[n] for run in runs), key=sum)[PILE_RUNS // 2] for n in sims}
    each = [mean(ticks) / count for count, ticks in costs.items()]
    growth = max(later / earlier for earlier, later in pairwise(each))
    return Row(
        f"{what}, {' / '.join(f'{count:,}' for count in sims)}: mean tick (worst)",
        " / ".join(f"{mean(ticks):.1f} ({max(ticks):.0f})" for ticks in costs.values())
        + f" ms; cost for each unit up {growth:.2f}x",
        f"{GROWTH_MAX}x",
        growth <= GROWTH_MAX,
    )


def _spike_row(what: str, sim: wayfield.Simulation) -> Row:
    costs = [tick_ms(sim) for _ in range(FAR_TICKS)]
    waiting = np.count_nonzero(sim.observe()["wait"] == Wait.ROUTE)
    spike = max(costs) / median(costs)
    return Row(
        f"{what}: median tick, worst, units without a route after {FAR_TICKS} ticks",
        f"{median(costs):.1f} ms, {max(costs):.0f} ms ({spike:.1f}x), {waiting:,}",
        f"{SPIKE_MAX}x",
        spike <= SPIKE_MAX,
    )


def _rows(policy: str) -> Iterator[Row]:
    yield _growth_row(f"An idle pile under {policy}", {n: pile(n, policy) for n in PILES})
    yield _growth_row("The same, told to walk", {n: pile(n, policy, True) for n in PILES})
    yield _growth_row("Stopped at one mine", {n: stopped_miners(n, policy) for n in (200, 2_000)})
    yield _spike_row("16,000 sent to an island", island(16_000, policy))
    for ground in ("open", "littered", "weighted"):
        yield _spike_row(f"16,000 sent over {ground} ground", crossing(16_000, policy, ground))
    yield _spike_row("200 far goals on a winding map", winding(200, policy))


def measure() -> list[Row]:
    wayfield.Simulation.warm_up(play_only=True)
    return [row for policy in POLICIES for row in _rows(policy)]
