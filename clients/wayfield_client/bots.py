"""The bundled bot of each ruleset."""

from wayfield_client.bot import Bot
from wayfield_client.hex_bot import HexBot
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.rulesets import AnyScenario


def bot_for(scenario: AnyScenario, player: int, seed: int = 0) -> Bot | HexBot:
    """A bot for one seat. It needs no more of the scenario than a player is told on joining."""
    if isinstance(scenario, HexScenario):
        return HexBot(scenario, player, seed)
    return Bot(scenario, player, seed)
