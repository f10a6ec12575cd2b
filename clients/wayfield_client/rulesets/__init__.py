"""The bundled bot of each ruleset. A ruleset without one gets a bot that gives no orders."""

from typing import Protocol

from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.orders import Order
from wayfield_protocol.rulesets import AnyScenario, ruleset_of, ruleset_part
from wayfield_protocol.views import View


class AnyBot(Protocol):
    """Made from a scenario, a player, a seed and a level."""

    next_tick: int  # it gives no orders before this

    def act(self, view: View) -> list[Order]:
        """The orders for this view. Views may skip ticks, but not the player's own events."""


class _IdleBot:
    next_tick = TICKS_MAX

    def act(self, view: View) -> list[Order]:
        return []


def bot_for(scenario: AnyScenario, player: int, seed: int = 0, level: str = "normal") -> AnyBot:
    """A bot for one seat. It needs no more of the scenario than a player is told on joining."""
    bot_class = ruleset_part(__name__, ruleset_of(scenario))
    return bot_class(scenario, player, seed, level) if bot_class else _IdleBot()
