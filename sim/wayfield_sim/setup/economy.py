"""The tables of a scenario's economy and of its ways to win, as kernels read them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import Ground, Region, Scenario
from wayfield_protocol.wins import Win
from wayfield_sim.compiler.store import dtype_of, zeros
from wayfield_sim.world.economy import Price, ResourceReasons, WinRule, WinType
from wayfield_sim.world.stock_view import reason_names


class Prices:
    """Numbers each cost and its requirements. A kind's price has the kind's own number."""

    def __init__(self, scenario: Scenario) -> None:
        self._resources = names_by_code(scenario.resources)
        names = (*scenario.kinds, *scenario.research)
        self._prerequisites = {name: number for number, name in enumerate(names)}
        self._costs: list[list[int]] = []
        self._slices: list[tuple[int, int]] = []
        self._requirements: list[int] = []
        for kind in scenario.kinds.values():
            self.add(kind.price, kind.requires)

    def add(self, cost: Mapping[str, int], requires: Iterable[str] = ()) -> int:
        first = len(self._requirements)
        self._requirements += (self._prerequisites[name] for name in requires)
        self._slices.append((first, len(self._requirements)))
        self._costs.append([cost.get(name, 0) for name in self._resources])
        return len(self._costs) - 1

    def tables(self, owners: int) -> dict[str, Any]:
        """Members of `World`, once every price has been added."""
        return {
            "prices": np.array(self._slices, dtype_of(Price)),
            "costs": np.array(self._costs, np.int64),
            "requirements": np.array([*self._requirements, 0], np.int32),  # never empty
            "unlocked": (owners, len(self._prerequisites)),
        }


def resource_tables(scenario: Scenario) -> dict[str, Any]:
    """Members of `World`."""
    names, reasons = names_by_code(scenario.resources), reason_names(scenario)
    loads = [kind.carries for kind in scenario.kinds.values()]
    pairs = [(reasons.index(name), reasons.index(f"not_enough_{name}")) for name in names[1:]]
    return {
        "stocks": (len(scenario.players) + 1, len(names)),
        "resources": np.array([(0, 0), *pairs], dtype_of(ResourceReasons)),
        "loads": np.array([[each.get(name, 0) for name in names] for each in loads], np.int32),
    }


def win_tables(scenario: Scenario, prices: Prices, teams: int) -> dict[str, Any]:
    """Members of `World`. Each has a row even if the scenario has no wins."""
    count = max(len(scenario.wins), 1)
    rules, kinds = zeros(WinRule, count), np.zeros((count, len(scenario.kinds)), np.uint8)
    for number, win in enumerate(scenario.wins):
        _fill(rules[number], win, scenario, prices)
        named = getattr(win, "kinds", None)
        kinds[number] = [
            named is not None and (name in named if named else kind.movement is not None)
            for name, kind in scenario.kinds.items()
        ]
    progress = count, max(teams, 1)
    return {"wins": rules, "win_kinds": kinds, "win_progress": progress, "tally": teams + 1}


def _fill(rule: WinRule, win: Win, scenario: Scenario, prices: Prices) -> None:
    teams = {scenario.teams[player] for player in win.players or range(scenario.seats)}
    rule.type, rule.teams = WinType[win.type.upper()], sum(1 << team for team in teams)
    rule.count, rule.ticks = getattr(win, "count", 1), getattr(win, "ticks", 1)
    rule.in_a_row = getattr(win, "in_a_row", True)
    if stock := getattr(win, "stock", None):
        rule.price = prices.add(stock)
    if region := getattr(win, "region", None):
        edges = _fine_edges(scenario.regions[region], scenario.ground)
        rule.west, rule.south, rule.east, rule.north = edges


def _fine_edges(region: Region, ground: Ground) -> tuple[int, int, int, int]:
    sizes = (ground.width * CELL, ground.height * CELL) * 2
    west, south, east, north = (
        min(max(edge - origin, -1), size) * FINE
        for edge, origin, size in zip(region.bounds, ground.origin * 2, sizes, strict=True)
    )
    return math.ceil(west), math.ceil(south), math.floor(east), math.floor(north)
