"""Calling a script's hooks between two ticks."""

from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING

from wayfield_protocol.errors import ScriptError
from wayfield_protocol.events import Event
from wayfield_protocol.user_code import describe_error, error_place
from wayfield_sim.commands.encoding import Submission
from wayfield_sim.scripting.hooks import Hooks
from wayfield_sim.scripting.match import Match, Turn

if TYPE_CHECKING:
    from wayfield_sim.simulation import Simulation


class Runner:
    """One match's script. Once it has raised, the match can take no further step."""

    def __init__(self, game: "Simulation", hooks: Hooks) -> None:
        self.hooks = hooks
        self.failure: str | None = None
        self._turn = Turn(game)
        self._match = Match(self._turn)

    def take_turn(self, events: Sequence[Event] | None) -> list[Submission]:
        """The orders that the script gives after a step with these events, or at the start."""
        turn = self._turn
        with self.hooks.watch:
            turn.begin()
            try:
                self._call_hooks(events)
                return turn.orders_given()
            except BaseException as error:
                file, when = self.hooks.file, f"the script failed at tick {turn.game.tick}"
                self.failure = f"{when}: {describe_error(error, file)}"
                if isinstance(error, KeyboardInterrupt):
                    raise
                brief = f"{when}: {error_place(error, file)}{type(error).__name__}"
                raise ScriptError(self.failure, brief) from error
            finally:
                turn.end()

    def _call_hooks(self, events: Sequence[Event] | None) -> None:
        hooks, match = self.hooks, self._match
        if events is None:
            if hooks.on_start:
                hooks.on_start(match)
            return
        for event in events:
            if event.type == "message":
                if hooks.on_message:
                    hooks.on_message(match, event.player, deepcopy(event.data))
            elif hooks.on_event:
                hooks.on_event(match, event if event.data is None else deepcopy(event))
        if hooks.on_tick:
            hooks.on_tick(match)
