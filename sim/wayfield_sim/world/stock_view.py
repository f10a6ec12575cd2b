"""The economy as programs are shown it: each player's `Resources`, and names for reasons."""

from itertools import compress

import numpy as np

from wayfield_protocol.codes import Reason
from wayfield_protocol.events import Account, Resources
from wayfield_protocol.resources import RELEASED, names_by_code
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.wins import HoldRegion, OwnKinds
from wayfield_sim.compiler.store import as_array
from wayfield_sim.world.records import ResearchState
from wayfield_sim.world.store import World


def reason_names(scenario: Scenario) -> list[str | None]:
    """What each reason's number is called. The game's own resources follow those of `Reason`."""
    own = (name for name in scenario.resources if name not in RELEASED)
    return [
        *(each.name.lower() if each else None for each in Reason),
        *(reason for name in own for reason in (name, f"not_enough_{name}")),
    ]


class StockReader:
    """It keeps plain views, since reading a numpy record's attribute is slow."""

    def __init__(self, scenario: Scenario, world: World) -> None:
        self._others = names_by_code(scenario.resources)[1 + len(RELEASED) :]
        self._teams = scenario.teams
        stocks = as_array(world.stocks)
        self._holdings = stocks.view(np.int64).reshape(*stocks.shape, -1)[:, 1:]
        self._food = as_array(world.players)[["food_used", "food_cap"]].item
        timed = any(isinstance(win, HoldRegion | OwnKinds) for win in scenario.wins)
        self._win_ticks = as_array(world.win_progress)["ticks"].T if timed else None
        self._research = tuple(scenario.research)
        self._research_states = as_array(world.research)
        sources = world.stocks, world.players, world.win_progress, world.research
        self.sources = [as_array(each).reshape(-1).view(np.uint8).data for each in sources]
        self._seen = b""
        self._made: dict[int, Resources] = {}

    def read(self) -> dict[int, Resources]:
        """By player. In most ticks nothing has changed."""
        now = b"".join(self.sources)
        if now != self._seen:
            self._seen = now
            self._made = {player: self._make(player) for player in range(len(self._teams))}
        return self._made

    def _make(self, player: int) -> Resources:
        holdings, (food_used, food_cap) = self._holdings[player].tolist(), self._food(player)
        (gold, mined, gold_spent), (lumber, cut, lumber_spent), *rest = holdings
        others: tuple[Account, ...] = ()
        if rest:
            others = tuple(
                Account(name, *own) for name, own in zip(self._others, rest, strict=True)
            )
        ticks = () if self._win_ticks is None else self._win_ticks[self._teams[player]].tolist()
        return Resources(
            gold,
            lumber,
            food_used,
            food_cap,
            mined,
            cut,
            gold_spent,
            lumber_spent,
            others,
            (*ticks,),
            self._finished(player) if self._research else (),
        )

    def _finished(self, player: int) -> tuple[str, ...]:
        states = self._research_states[player].tolist()
        return (*compress(self._research, (each == ResearchState.DONE for each in states)),)
