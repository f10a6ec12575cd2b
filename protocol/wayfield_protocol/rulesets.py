"""The one list of rulesets. A ruleset's name is the `ruleset` tag of its scenario class.

A package that treats rulesets differently has a `rulesets/` folder with a module for each name.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, get_args

from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.scenario import Scenario

AnyScenario = Scenario | HexScenario

SCENARIO_TYPES: dict[str, type[AnyScenario]] = {
    each.__struct_config__.tag: each for each in get_args(AnyScenario)
}
DEFAULT_RULESET = next(iter(SCENARIO_TYPES))  # of a file that names none


def ruleset_of(scenario: AnyScenario) -> str:
    """The name of the scenario's ruleset."""
    return str(scenario.__struct_config__.tag)


def ruleset_part(package: str, name: str, default: Any = None) -> Any:
    """`RULESET` from the package's module for this ruleset, or `default` if it has no module."""
    module = f"{package}.{name}"
    return import_module(module).RULESET if find_spec(module) else default
