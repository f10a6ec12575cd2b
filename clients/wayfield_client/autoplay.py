"""Letting a bot play a seat on a server."""

from collections.abc import Callable

from wayfield_client.bots import Bot, orders_from
from wayfield_client.game import Game
from wayfield_client.standard_bot import StandardBot
from wayfield_protocol.events import Resources
from wayfield_protocol.views import View


async def autoplay(
    game: Game, seed: int = 0, watch: Callable[[View], object] | None = None, bot: Bot | None = None
) -> Resources:
    """Play until the match is over, by default as the bundled bot. Returns the last resources."""
    player, resources = StandardBot(seed=seed) if bot is None else bot, Resources()
    async for view in game:
        for order in orders_from(player, view):
            await game.send(order)
        resources = view.resources
        if watch:
            watch(view)
    return resources
