"""The bundled bot of each ruleset. A ruleset without one gets a bot that gives no orders."""

from collections.abc import Iterable
from typing import Protocol

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.orders import Order
from wayfield_protocol.rulesets import AnyScenario, ruleset_of, ruleset_part


class AnyBot(Protocol):
    """Made from a scenario, a player and a seed."""

    next_tick: int  # it gives no orders before this

    def decide(
        self, tick: int, rows: Rows, resources: Resources, events: Iterable[Event] = ()
    ) -> list[Order]:
        """The orders for this view. Calls may skip ticks; `events` are those since the last."""


class _IdleBot:
    next_tick = TICKS_MAX

    def decide(self, *view: object, **named: object) -> list[Order]:
        return []


def bot_for(scenario: AnyScenario, player: int, seed: int = 0) -> AnyBot:
    """A bot for one seat. It needs no more of the scenario than a player is told on joining."""
    bot_class = ruleset_part(__name__, ruleset_of(scenario))
    return bot_class(scenario, player, seed) if bot_class else _IdleBot()
