"""Many matches' small chores, done together: each alone would cost more to start than to do."""

import asyncio
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import count

_ALARMS_PER_SECOND = 10_000
_GATHERING_SECONDS = 0.1
_PHASES = 10  # in the period of a repeated chore

_Chore = Callable[[], None]
_Alarm = Callable[[float], None]


class Alarms:
    """One timer for all the callbacks that are due at one moment. None can be cancelled."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._due: dict[int, list[tuple[_Alarm, float]]] = {}

    def call_at(self, when: float, callback: _Alarm) -> None:
        """The callback is given `when`, and must not raise."""
        moment = math.floor(when * _ALARMS_PER_SECOND) + 1
        if moment not in self._due:
            self._due[moment] = []
            self._loop.call_at(moment / _ALARMS_PER_SECOND, self._ring, moment)
        self._due[moment].append((callback, when))

    def _ring(self, moment: int) -> None:
        for callback, when in self._due.pop(moment):
            callback(when)


class Repeats:
    """Chores that are done once in each period, with one timer for all those of one phase."""

    def __init__(self, loop: asyncio.AbstractEventLoop, seconds: float) -> None:
        self._loop = loop
        self._phase_seconds = seconds / _PHASES
        self._chores: dict[int, dict[int, _Chore]] = {}  # by phase and number
        self._numbers = count()

    def start(self, chore: _Chore) -> Callable[[], object]:
        """It is first done about a period from now. Returns the function that stops it."""
        phase = math.floor(self._loop.time() / self._phase_seconds) % _PHASES
        if phase not in self._chores:
            self._chores[phase] = {}
            self._set_timer(phase)
        chores, number = self._chores[phase], next(self._numbers)
        chores[number] = chore
        return partial(chores.pop, number, None)  # which does not keep the chore's owner alive

    def _set_timer(self, phase: int) -> None:
        """At least half a period ahead, so that a stall is not followed by a burst."""
        periods = round((self._loop.time() / self._phase_seconds - phase) / _PHASES) + 1
        self._loop.call_at((periods * _PHASES + phase) * self._phase_seconds, self._ring, phase)

    def _ring(self, phase: int) -> None:
        if not (chores := self._chores[phase]):
            del self._chores[phase]
            return
        self._set_timer(phase)
        for number, chore in [*chores.items()]:
            if number in chores and (error := _error_of(chore)):
                self._loop.call_exception_handler({"message": "a chore failed", "exception": error})


class ThreadBatches:
    """Chores that can wait a tenth of a second, and then share one trip to a thread."""

    def __init__(self, loop: asyncio.AbstractEventLoop, threads: Executor) -> None:
        self._loop = loop
        self._threads = threads
        self._waiting: list[tuple[_Chore, asyncio.Future[None]]] = []
        self._timer: asyncio.TimerHandle | None = None

    def run(self, chore: _Chore) -> asyncio.Future[None]:
        if not self._waiting:
            self._timer = self._loop.call_later(_GATHERING_SECONDS, self._start)
        self._waiting.append((chore, result := self._loop.create_future()))
        return result

    def close(self) -> None:
        """Drop the chores that have not begun."""
        if self._timer:
            self._timer.cancel()

    def _start(self) -> None:
        chores, results = zip(*self._waiting, strict=True)
        self._waiting.clear()
        running = self._loop.run_in_executor(self._threads, lambda: [*map(_error_of, chores)])
        running.add_done_callback(partial(_settle, results))


def _error_of(chore: _Chore) -> Exception | None:
    try:
        chore()
    except Exception as error:
        return error
    return None


def _settle(
    results: Sequence[asyncio.Future[None]], running: asyncio.Future[list[Exception | None]]
) -> None:
    for result, error in zip(results, running.result(), strict=True):
        result.set_exception(error) if error else result.set_result(None)
