"""From a scenario or a saved state to its game. A ruleset is imported when it is first needed."""

from typing import ClassVar, Protocol

from wayfield_protocol.errors import InputError
from wayfield_protocol.rulesets import SCENARIO_TYPES, AnyScenario, ruleset_of, ruleset_part
from wayfield_sim.game import GameEngine
from wayfield_sim.playable import NO_SCRIPTS
from wayfield_sim.saves import Save, unpack_save


class _EngineClass(Protocol):
    """What the class of a game offers, besides the methods of `GameEngine`."""

    RULES_VERSION: ClassVar[int]
    RUNS_SCRIPTS: ClassVar[bool]

    def __call__(self, scenario: AnyScenario, seed: int) -> GameEngine: ...
    def from_save(self, save: Save) -> GameEngine: ...
    def warm_up(self, play_only: bool) -> None: ...


def _engine_class(scenario: AnyScenario) -> _EngineClass:
    name = ruleset_of(scenario)
    found: _EngineClass | None = ruleset_part(__name__, name)
    if found is None:
        raise InputError(f"this release cannot play the ruleset `{name}`")
    return found


def new_game(scenario: AnyScenario, seed: int, script: object = None) -> GameEngine:
    """The scenario's match at tick 0."""
    game = _engine_class(scenario)(scenario, seed)
    if script is not None:
        game.start_script(script)
    return game


def runs_scripts(scenario: AnyScenario) -> bool:
    return _engine_class(scenario).RUNS_SCRIPTS


def require_scripts(scenario: AnyScenario) -> None:
    if not runs_scripts(scenario):
        raise InputError(NO_SCRIPTS)


def restore_game(data: bytes) -> GameEngine:
    """The match that `GameEngine.save` wrote."""
    save = unpack_save(data)
    return _engine_class(save.scenario).from_save(save)


def rules_version(scenario: AnyScenario) -> int:
    """Rises whenever the same orders would give this scenario's ruleset a different hash."""
    return _engine_class(scenario).RULES_VERSION


def rules_versions() -> dict[str, int]:
    """That of each ruleset that this release can play, by name."""
    engines = {name: ruleset_part(__name__, name) for name in SCENARIO_TYPES}
    return {name: engine.RULES_VERSION for name, engine in engines.items() if engine}


def warm_up(scenario: AnyScenario, play_only: bool = False) -> None:
    """Compile or load the ruleset's kernels now, so that no tick stops to."""
    _engine_class(scenario).warm_up(play_only)
