"""Stepping a game while checking everything that can be checked."""

import faulthandler
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wayfield_lab.doctor.diagnosis import WASTE_KINDS, Doctor, Finding
from wayfield_lab.replays.frames import FrameCapture
from wayfield_lab.soak.jobs import Given
from wayfield_lab.verify.mismatch import between_games
from wayfield_lab.verify.script_diff import between_script_orders
from wayfield_protocol.errors import ScriptError
from wayfield_protocol.replay_format import RecordedOrder, ScriptedOrder
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.user_code import UserCode
from wayfield_sim.game import GameEngine
from wayfield_sim.rulesets import new_game, restore_game

SOAK_KINDS = ("invariant", "desync", "network", "crash")  # besides the doctor's
SAVE_TICKS = 750
RELOAD_TICKS = 37  # a prime, so that it keeps in step with no period of a script's own
_UNSAVED = "the script keeps state outside `match.vars`, or uses a clock or dice of its own"
_HANG_SECONDS = 300  # for 100 ticks, which is time enough to compile as well


class CheckedGame:
    """Owns a game, its doctor, and a twin that is restored from the game's own saves.

    The twin is never looked at and never gets an order that the game refused. So equal hashes show
    that saves are whole, that views change nothing, and that illegal orders change nothing.
    Its script is loaded afresh now and then, and so remembers nothing but `match.vars`.
    """

    def __init__(
        self, scenario: AnyScenario, seed: int, check_every: int, script: UserCode | None = None
    ) -> None:
        self.game: Any = new_game(scenario, seed, script)
        self._script = script
        self.orders = self.refused = 0
        self._check_every = check_every
        self._save_offset = seed % 101 if script is None else 0
        self._twin: GameEngine | None = None
        self._capture = FrameCapture(self.game, scenario)
        self._doctor = Doctor(scenario)
        self.frame = self._capture.frame()
        self._doctor.see(self.frame)

    def step(self, given: Sequence[Given]) -> list[Finding]:
        """Take one step with these orders. After a finding, take no more."""
        tick = self.game.tick
        if tick % 100 == 0:
            faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True, file=sys.__stderr__ or 2)
        try:
            return self._step(given)
        except Exception as error:
            return [crash(error, tick + 1)]

    def close(self) -> list[Finding]:
        """The last check."""
        faulthandler.cancel_dump_traceback_later()
        return self._broken_invariants(self.game)

    def _step(self, given: Sequence[Given]) -> list[Finding]:
        game, findings = self.game, []
        for player, order in given:
            game.submit(player, order)
        if saving := game.tick % SAVE_TICKS == self._save_offset:
            self._twin = restore_game(game.save())  # with the orders still queued
            findings += self._broken_invariants(game) or self._broken_invariants(self._twin)
        scripted = [ScriptedOrder(*each) for each in game.script_orders]
        events = game.step()
        legal = [each for each, why in zip(given, game.refusals, strict=True) if why is None]
        self.orders += len(given)
        self.refused += len(given) - len(legal)
        self.frame = self._capture.frame(
            events, [*scripted, *(RecordedOrder(*each) for each in given)]
        )
        findings += (each for each in self._doctor.see(self.frame) if each.kind not in WASTE_KINDS)
        if self._twin:
            if self._script and (saving or game.tick % RELOAD_TICKS == 0):
                self._twin.resume_script(self._script, self._twin.script_orders)
            # A script hears of refusals, so its twin must too.
            findings += self._follow(self._twin, () if saving else given if self._script else legal)
        if game.tick % self._check_every == 0:
            findings += self._broken_invariants(game)
        return findings

    def _follow(self, twin: GameEngine, given: Sequence[Given]) -> list[Finding]:
        for player, order in given:
            twin.submit(player, order)
        try:
            twin.step()
        except ScriptError as error:
            return [Finding("desync", twin.tick, 0, f"{_UNSAVED}: once restored, {error}")]
        if twin.state_hash() == self.game.state_hash():
            return self._compare_scripts(twin)
        found = between_games(self.game, twin)
        detail = (
            found.sentence("in the straight run", "once restored") if found else "hashes differ"
        )
        return [Finding("desync", twin.tick, found.entity if found else 0, detail)]

    def _compare_scripts(self, twin: GameEngine) -> list[Finding]:
        ours, theirs = self.game.script_orders, twin.script_orders
        found = ours != theirs and between_script_orders(twin.tick, ours, theirs)
        if not found:
            return []
        detail = found.sentence("in the straight run", "once restored")
        return [Finding("desync", twin.tick, 0, f"{_UNSAVED}: {detail}")]

    @staticmethod
    def _broken_invariants(game: Any) -> list[Finding]:
        return [Finding("invariant", game.tick, 0, fault) for fault in game.check()]


def crash(error: BaseException, tick: int) -> Finding:
    if isinstance(error, ScriptError):
        return Finding("crash", tick, 0, str(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}:{place.lineno}"
    return Finding("crash", tick, 0, f"{type(error).__name__} at {where}: {error}")
