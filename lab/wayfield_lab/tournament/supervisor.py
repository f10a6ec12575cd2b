"""Playing games in a process of their own, which is ended if a bot hangs in it.

It is a plain subprocess, since a Dask worker may not have `multiprocessing` children.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from wayfield_lab.tournament.activity import ENGINE, LOADING, Activity, ActivityFile
from wayfield_lab.tournament.games import Ending, Entrant, Game
from wayfield_protocol.errors import InputError

LOAD_SECONDS_MIN = 60  # importing a large library takes far longer than a view should
_ENGINE_SECONDS_MAX = 1200  # for one tick: a cold compile on a busy machine, or an endless script
_POLL_SECONDS = 0.05

_idle = threading.local()  # each thread's runner, between two games


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    with suppress(BrokenPipeError):
        assert process.stdin
        process.stdin.close()


def _patience(activity: Activity, act_seconds: float) -> float:
    if activity.seat == ENGINE:
        return _ENGINE_SECONDS_MAX
    return max(act_seconds, LOAD_SECONDS_MIN) if activity.tick == LOADING else act_seconds


def _blame(activity: Activity, what: str) -> Ending:
    tick = max(activity.tick, 0)
    if activity.seat == ENGINE:
        return Ending("failed", tick, detail=f"the match itself {what}")
    return Ending.forfeit(activity.seat, tick, f"it {what}")


class Runner:
    """One process, which takes one request at a time."""

    def __init__(self) -> None:
        stack = ExitStack()
        self.close = weakref.finalize(self, stack.close)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wayfield-")))
        self.replay, activity = folder / "game.wfr", folder / "activity"
        self._activity = stack.enter_context(closing(ActivityFile(activity)))
        self._reader = ThreadPoolExecutor(1)
        stack.callback(self._reader.shutdown, wait=False)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.runner", activity, self.replay],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        stack.callback(_stop, self._process)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _exchange(self, request: Game | Entrant) -> Ending:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(pickle.dumps(request))
        self._process.stdin.flush()
        ending: Ending = pickle.load(self._process.stdout)
        return ending

    def ask(self, request: Game | Entrant, act_seconds: float) -> Ending:
        self.replay.unlink(missing_ok=True)
        self._activity.write(ENGINE, LOADING)
        answer = self._reader.submit(self._exchange, request)
        try:
            return self._wait_for(answer, act_seconds)
        finally:
            if not answer.done():
                self._process.kill()
                self._process.wait()

    def _wait_for(self, answer: Future[Ending], act_seconds: float) -> Ending:
        """Time in which this process was itself suspended is not held against a bot."""
        last, waited, then = self._activity.read(), 0.0, time.monotonic()
        while not wait([answer], _POLL_SECONDS).done:
            activity, now = self._activity.read(), time.monotonic()
            waited = waited + min(now - then, 2 * _POLL_SECONDS) if activity == last else 0
            last, then = activity, now
            if waited > (seconds := _patience(activity, act_seconds)):
                return _blame(activity, f"took more than {seconds:g} s")
        if answer.exception():
            status = self._process.wait()
            return _blame(self._activity.read(), f"ended its process, with status {status}")
        return answer.result()


def check_entrants(entrants: list[Entrant], act_seconds: float) -> None:
    """Refuse a file that has no bot, before any game is played."""
    if users := [each for each in entrants if not isinstance(each.source, str)]:
        with closing(Runner()) as runner:
            for entrant in users:
                if detail := runner.ask(entrant, act_seconds).detail:
                    raise InputError(f"{entrant.name} cannot play: {detail}")


def run_game(game: Game) -> Ending:
    """A process that has seen a failure is not used again, so that none spoils a later game."""
    runner = getattr(_idle, "runner", None)
    runner, _idle.runner = runner if runner and runner.alive else Runner(), None
    ending = runner.ask(game, game.terms.act_seconds)
    if runner.replay.exists():
        ending = replace(ending, replay=runner.replay.read_bytes())
    if ending.detail:
        runner.close()
    else:
        _idle.runner = runner
    return ending
