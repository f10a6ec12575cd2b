"""Who gives orders when. Bursts of random orders alternate with the bots' play and with none."""

import random
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from wayfield_client.bot.levels import NORMAL
from wayfield_client.rulesets import bot_for
from wayfield_lab.rulesets import tools_for
from wayfield_lab.soak.jobs import Given
from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event
from wayfield_protocol.orders import Order
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.views import View
from wayfield_sim.game import GameEngine


class OrderMode(Enum):
    BOTS = auto()
    STORM = auto()  # random orders
    QUIET = auto()  # nobody gives an order, so nothing rescues a unit that is stuck


# The doctor needs a little over 100 ticks to call a stall, and over 700 to call a worker starved.
_LENGTHS = {OrderMode.BOTS: (200, 600), OrderMode.STORM: (60, 300), OrderMode.QUIET: (300, 900)}
_CYCLES = (
    (OrderMode.BOTS,),
    (OrderMode.STORM, OrderMode.QUIET),
    (OrderMode.BOTS, OrderMode.STORM, OrderMode.QUIET),
    (OrderMode.BOTS, OrderMode.STORM, OrderMode.QUIET),
    (OrderMode.STORM, OrderMode.QUIET, OrderMode.BOTS),
)


class OrderSource:
    """All that it does follows from the seed, so a short match is the start of a longer one."""

    def __init__(self, scenario: AnyScenario, seed: int, scripted: bool = False) -> None:
        self._scripted = scripted
        self._dice = random.Random(f"orders {seed}")
        self._mode_dice = random.Random(f"moods {seed}")
        self._cycle = self._mode_dice.choice(_CYCLES)
        self._periods = self._period_ends = 0
        self._pace = self._dice.choice((0.1, 0.3, 0.6))  # a storm's moves a tick
        self._tools = tools_for(scenario)
        self._chaos = self._tools.random_orders(self._dice)
        told = scenario.public()
        self._bots = [bot_for(told, player, seed) for player in range(scenario.seats)]
        self._events: list[list[Event]] = [[] for _ in self._bots]

    def mode(self, tick: int) -> OrderMode:
        """The mode at the latest tick that has been asked about."""
        while True:
            mode = self._cycle[(self._periods - 1) % len(self._cycle)]
            if tick < self._period_ends:
                return mode
            coming = self._cycle[self._periods % len(self._cycle)]
            self._period_ends += self._mode_dice.randint(*_LENGTHS[coming])
            self._periods += 1

    def chaos_orders(self, tick: int, rows: Rows) -> list[Given]:
        """`rows` is the observer's table."""
        if self._chaos and self.mode(tick) is OrderMode.STORM and self._dice.random() < self._pace:
            # A game with a script of its own need stand up only to what its players can do.
            given = self._chaos.move(rows)
            seats = range(len(self._bots))
            return [each for each in given if each[0] in seats or not self._scripted]
        return []

    def is_bots_turn(self, tick: int) -> bool:
        return not self._chaos or (
            tick % NORMAL.think_ticks == 0 and self.mode(tick) is OrderMode.BOTS
        )

    def tell(self, player: int, events: Sequence[Event]) -> None:
        self._events[player] += (event for event in events if event.player == player)

    def bot_orders(self, player: int, view: View) -> list[Order]:
        events, self._events[player] = self._events[player], []
        return self._bots[player].act(replace(view, events=events))

    def orders(self, game: GameEngine, rows: Rows, events: Sequence[Event]) -> list[Given]:
        """Everyone's orders for the next step of a local game."""
        if OrderMode.STORM in self._cycle:
            whole_step = self._tools.random_step(game, self._dice)
            if whole_step is not None:
                return whole_step
        tick, players = game.tick, range(len(self._bots))
        for player in players if events else ():
            self.tell(player, events)
        given = self.chaos_orders(tick, rows)
        for player in players if self.is_bots_turn(tick) else ():
            given += ((player, order) for order in self.bot_orders(player, game.view(player)))
        return given
