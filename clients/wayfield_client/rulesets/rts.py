"""The bot of the real-time game."""

from wayfield_client.bot import Bot

RULESET = Bot
