"""The bundled bot. It harvests, builds, trains and attacks, knowing only what a player is told.

It does no I/O and has no clock: the same seed and the same views always give the same orders.
"""

from wayfield_client.bot.player import Bot, ScenarioInfo

__all__ = ["Bot", "ScenarioInfo"]
