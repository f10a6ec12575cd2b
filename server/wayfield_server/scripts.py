"""Running the operator's script in each match, so that a slow or stuck one holds up no other."""

import asyncio
import ctypes
import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wayfield_protocol.errors import InputError, ScriptError
from wayfield_protocol.text import printable
from wayfield_protocol.user_code import UserCode, script_source
from wayfield_server.logs import log
from wayfield_server.replay_folder import ScriptLabel
from wayfield_server.scheduler import LIGHT_SECONDS_MAX, Scheduler
from wayfield_server.settings import Settings
from wayfield_sim.scripting.hooks import Hooks, load_hooks

_ENDING_SECONDS = 1.0  # that the hooks may hold up a match that is ending anyway
_CHECK_SECONDS = 0.25
_STACK_FRAMES = 8


class ScriptMissingError(InputError):
    """The match ran a script that this server was not given. Another server can resume it."""


class ScriptAbandonedError(Exception):
    """The match was ending, so the server stopped waiting for its hooks."""


class _Interrupt(BaseException):
    """Raised inside hooks that were stopped. A script's `except Exception` lets it pass."""


class ScriptWatch:
    """Times one match's hooks. Their thread enters it, and the event loop may stop them."""

    def __init__(self, scheduler: Scheduler, running: set["ScriptWatch"]) -> None:
        self.is_ending: Callable[[], object] = bool
        self.began = 0.0
        self.slow = False  # whether they have ever kept a tick waiting
        self._scheduler = scheduler
        self._running = running
        self._lock = threading.Lock()
        self._stopped = False

    def __enter__(self) -> None:
        self._thread, self.began = threading.get_ident(), time.monotonic()
        self._result: asyncio.Future[Any] = self._scheduler.give_up_place()
        self._running.add(self)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._running.discard(self)
        self._scheduler.take_place_back()
        self.slow |= time.monotonic() - self.began > LIGHT_SECONDS_MAX
        if self._stopped:
            raise _Interrupt

    def stack(self) -> str:
        """Where the hooks are now, as a traceback would show it."""
        frame = sys._current_frames().get(self._thread)
        return "".join(traceback.format_stack(frame, _STACK_FRAMES)) if frame else ""

    def stop(self, error: Exception | None) -> None:
        """Fail the job at once. Its thread is interrupted when it next runs any Python."""
        with self._lock:
            if self not in self._running:
                return
            self._running.discard(self)
            self._stopped = True
            thread, exception = ctypes.c_ulong(self._thread), ctypes.py_object(_Interrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, exception)
        if not self._result.done():
            self._result.set_exception(error or ScriptAbandonedError())


class Scripts:
    """The server's script, and a watchdog over every match that runs it."""

    def __init__(self, settings: Settings, scheduler: Scheduler) -> None:
        self.abandoned = False  # whether a thread may still be inside some hook
        self._source = script_source(settings.script)
        self.label = _label(self._source)
        load_hooks(self._source)  # so that a mistake in it stops the server from starting
        self._seconds_max = settings.script_seconds
        self._scheduler = scheduler
        self._running: set[ScriptWatch] = set()
        self._timer = asyncio.get_running_loop().call_later(_CHECK_SECONDS, self._check)

    def new_watch(self) -> ScriptWatch:
        return ScriptWatch(self._scheduler, self._running)

    def load(self, watch: ScriptWatch) -> Hooks:
        """The hooks for one match. It runs the script's file, so it is a job for the scheduler."""
        with watch:
            try:
                return replace(load_hooks(self._source), watch=watch)
            except InputError as error:
                raise ScriptError(str(error), "the script could not be loaded") from error

    def close(self) -> None:
        self._timer.cancel()
        for watch in list(self._running):
            self._stop(watch, None)

    def _check(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_CHECK_SECONDS, self._check)
        for watch in list(self._running):
            seconds = time.monotonic() - watch.began
            if seconds > _ENDING_SECONDS and watch.is_ending():
                self._stop(watch, None)
            elif seconds > self._seconds_max:
                cause = f"the script ran for over {self._seconds_max:g} s between two ticks"
                error = ScriptError(cause, cause)
                error.add_note(watch.stack())
                self._stop(watch, error)

    def _stop(self, watch: ScriptWatch, error: Exception | None) -> None:
        self.abandoned = True
        watch.stop(error)


def require_script(scripts: Scripts | None, wanted: ScriptLabel, match: str) -> Scripts:
    """For resuming a match: the script may have been edited or moved, but not both."""
    if scripts is not None and scripts.label.name == wanted.name:
        if scripts.label.digest != wanted.digest:
            log("script_changed", level=logging.WARNING, match=match, script=wanted.name)
        return scripts
    if scripts is not None and wanted.digest and scripts.label.digest == wanted.digest:
        return scripts
    raise ScriptMissingError(f"it needs a server started with --script {wanted.name}")


def _label(source: Any) -> ScriptLabel:
    if isinstance(source, UserCode):
        name = f"{source.path}:{source.name}" if source.name else source.path
        return ScriptLabel(printable(name), source.digest)
    return ScriptLabel(getattr(source, "__name__", type(source).__name__))
