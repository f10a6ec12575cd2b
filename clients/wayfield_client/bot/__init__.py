"""The bundled bot. It harvests, builds, trains and attacks, using only what any bot can: a view.

It does no I/O and has no clock: the same seed and the same views always give the same orders.
"""

from wayfield_client.bot.player import Bot

__all__ = ["Bot"]
