"""The bundled bot, as an object that can play any seat of any ruleset."""

from wayfield_client.rulesets import AnyBot, bot_for
from wayfield_protocol.errors import InputError
from wayfield_protocol.messages import LEVELS
from wayfield_protocol.orders import Order
from wayfield_protocol.views import View


class StandardBot:
    """Plays at the level "easy", "normal" or "hard". The seed varies its choices.

    It learns its seat from the views, and starts afresh when they go back in time, so one object
    may play several seats, and one match after another.
    """

    def __init__(self, level: str = "normal", seed: int = 0) -> None:
        if level not in LEVELS:
            raise InputError(f"the level must be one of {', '.join(LEVELS)}, not {level!r}")
        self.level, self.seed = level, seed
        self.name = f"Computer ({level})"
        self._seats: dict[int, tuple[AnyBot, int]] = {}  # each one's bot, and the last tick seen

    def __repr__(self) -> str:
        return f"StandardBot({self.level!r}, seed={self.seed})"

    def next_tick(self, player: int) -> int:
        """Until this tick it gives that seat no orders, so it needs only the events."""
        return self._seats[player][0].next_tick if player in self._seats else 0

    def act(self, view: View) -> list[Order]:
        """The orders for this view. Views may skip ticks."""
        if view.player is None:
            raise InputError("a bot needs a player's view, not an observer's")
        bot, seen = self._seats.get(view.player, (None, 0))
        if bot is None or view.tick <= seen:
            bot = bot_for(view.scenario, view.player, self.seed, self.level)
        self._seats[view.player] = bot, view.tick
        return bot.act(view)
