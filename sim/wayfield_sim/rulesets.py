"""From a scenario or a saved state to its game. A ruleset is imported when it is first needed."""

from importlib import import_module
from typing import ClassVar, Protocol

from wayfield_protocol.errors import InputError
from wayfield_protocol.rulesets import AnyScenario, ruleset_of
from wayfield_sim.game import GameEngine
from wayfield_sim.saves import Save, unpack_save

_GAMES = {
    "hex": ("wayfield_sim.hexes.battle", "HexBattle"),
    "rts": ("wayfield_sim.simulation", "Simulation"),
}


class _Ruleset(Protocol):
    """What the class of a game offers, besides the methods of `GameEngine`."""

    RULES_VERSION: ClassVar[int]

    def __call__(self, scenario: AnyScenario, seed: int) -> GameEngine: ...
    def from_save(self, save: Save) -> GameEngine: ...
    def warm_up(self) -> None: ...


def _ruleset(scenario: AnyScenario) -> _Ruleset:
    name = ruleset_of(scenario)
    if name not in _GAMES:
        raise InputError(f"this release cannot play the ruleset `{name}`")
    module, game = _GAMES[name]
    found: _Ruleset = getattr(import_module(module), game)
    return found


def new_game(scenario: AnyScenario, seed: int) -> GameEngine:
    """The scenario's match at tick 0."""
    return _ruleset(scenario)(scenario, seed)


def restore_game(data: bytes) -> GameEngine:
    """The match that `GameEngine.save` wrote."""
    save = unpack_save(data)
    return _ruleset(save.scenario).from_save(save)


def rules_version(scenario: AnyScenario) -> int:
    """Rises whenever the same orders would give this scenario's ruleset a different hash."""
    return _ruleset(scenario).RULES_VERSION


def warm_up(scenario: AnyScenario) -> None:
    """Compile or load the ruleset's kernels now, so that no tick stops to."""
    _ruleset(scenario).warm_up()
