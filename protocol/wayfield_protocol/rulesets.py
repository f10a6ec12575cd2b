"""Every kind of scenario. A stored one names its kind in `ruleset`."""

from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.scenario import Scenario

AnyScenario = Scenario | HexScenario


def ruleset_of(scenario: AnyScenario) -> str:
    """The scenario's `ruleset`: "rts" or "hex"."""
    return str(scenario.__struct_config__.tag)
