"""Every kind of scenario. A stored one names its kind in `ruleset`."""

from msgspec.structs import replace

from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.scenario import Player, Scenario

AnyScenario = Scenario | HexScenario


def ruleset_of(scenario: AnyScenario) -> str:
    """The scenario's `ruleset`: "rts" or "hex"."""
    return str(scenario.__struct_config__.tag)


def public_scenario(scenario: AnyScenario) -> AnyScenario:
    """What any player may be told on joining: the scenario without its secrets."""
    if isinstance(scenario, HexScenario):
        plain = tuple(each for each in scenario.features if each.owner is None)
        return replace(scenario, features=plain, orders=())
    players = tuple(Player(team=each.team) for each in scenario.players)
    return replace(scenario, players=players, entities=(), orders=())
