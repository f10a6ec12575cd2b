"""The part of a real-time match that keeps its `vars` and runs its script."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, cast

from wayfield_protocol.errors import InputError, ScriptError
from wayfield_protocol.events import Event
from wayfield_protocol.game_data import VarValue
from wayfield_sim.commands.encoding import Submission
from wayfield_sim.playable import Playable
from wayfield_sim.saves import ScriptSave
from wayfield_sim.scripting.hooks import load_hooks
from wayfield_sim.scripting.runner import Runner
from wayfield_sim.scripting.variables import Variables

if TYPE_CHECKING:
    from wayfield_sim.simulation import Simulation


class Scriptable(Playable):
    RUNS_SCRIPTS: ClassVar[bool] = True

    variables: Variables
    _runner: Runner | None = None

    @property
    def vars(self) -> Mapping[str, VarValue]:
        """The script's `vars`, read-only. What its hooks write is here after the next step."""
        return MappingProxyType(self.variables.values)

    @property
    def public_vars(self) -> Mapping[str, VarValue]:
        """Those that clients are shown. It is the same object until one of them changes."""
        return self.variables.public

    def start_script(self, script: object) -> None:
        """Run `on_start`, and from now on the other hooks after each step."""
        self._runner = self._runner_for(script)
        self.script_orders = self._runner.take_turn(None)

    def resume_script(self, script: object, orders: Sequence[Submission]) -> None:
        """Carry on with a script, or with None, that last gave these orders."""
        self._runner = None if script is None else self._runner_for(script)
        self.script_orders = orders

    def _runner_for(self, script: object) -> Runner:
        return Runner(cast("Simulation", self), load_hooks(script))

    def _require_sound_script(self) -> None:
        if self._runner and self._runner.failure:
            raise ScriptError(self._runner.failure)

    def _run_script(self, events: Sequence[Event]) -> None:
        if self._runner:
            self.script_orders = self._runner.take_turn(events)

    def _script_save(self, script_orders: bool) -> ScriptSave:
        return ScriptSave(self.variables.as_order(), (*self.script_orders,) * script_orders)

    def _restore_script(self, saved: ScriptSave) -> None:
        self.variables, self.script_orders = Variables(), saved.orders
        if not self.variables.apply(saved.vars):
            raise InputError("saved state: it has too many vars")

    def _own_script(self) -> None:
        """For a clone, whose attributes are still the original's."""
        self.variables = self.variables.copy()
        if original := self._runner:
            self._runner = self._runner_for(original.hooks)
            self._runner.failure = original.failure

    def __reduce__(self) -> tuple[Any, ...]:
        """The script goes too: a file as its text, and a module by its name."""
        make, arguments, attributes = super().__reduce__()
        if self._runner is None:
            return make, arguments, attributes
        self._require_sound_script()
        source = self._runner.hooks.source
        module = source.__name__ if isinstance(source, ModuleType) else None
        return _unpickled, (make, arguments, module, None if module else source), attributes


def _unpickled(make: Any, arguments: Any, module: str | None, script: object) -> Scriptable:
    game: Scriptable = make(*arguments)
    game.resume_script(import_module(module) if module else script, game.script_orders)
    return game
