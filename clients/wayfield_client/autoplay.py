"""Letting the bundled bot play a seat."""

from collections.abc import Callable

from wayfield_client.game import Game
from wayfield_client.rulesets import bot_for
from wayfield_client.views import View
from wayfield_protocol.events import Resources


async def autoplay(
    game: Game, seed: int = 0, watch: Callable[[View], object] | None = None
) -> Resources:
    """Play until the match is over, and return the last resources seen."""
    bot, resources = None, Resources()
    async for view in game:
        assert game.player is not None
        bot = bot or bot_for(game.scenario, game.player, seed)  # the seat is certain only now
        for order in bot.decide(view.tick, view.rows, view.resources, view.events):
            await game.send(order)
        resources = view.resources
        if watch:
            watch(view)
    return resources
