"""Fair shares of the threads and of the event loop, by measured processor time.

A job joins a lane by what its owner's recent jobs cost. Each lane has its own threads, so no job
waits for a far heavier one, and within a lane the owner who has lately used least goes first. A
job that outruns its lane is counted in the next, which frees its place for another.

Reading a map or setting up a match is different, being mostly Python. Two such threads finish no
sooner than one, and keep the GIL from the event loop far longer. So those that are not light take
turns, the shorter first, and only a far shorter one is let in beside one that is slow.
"""

import asyncio
import math
import os
import sys
import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import Any, Generic, TypeVar, TypeVarTuple

from wayfield_server.threads import Threads

T = TypeVar("T")
Args = TypeVarTuple("Args")

LIGHT_SECONDS_MAX = 0.02
_LANE_SECONDS_MAX = (LIGHT_SECONDS_MAX, 0.2)  # for a job in each lane but the heaviest
_SOLO = len(_LANE_SECONDS_MAX) + 1  # a further lane, of one thread
_SETTING_UP = _SOLO + 1  # and another
_SET_UP_PATIENCE = 10  # times its own length, for which such a job lets shorter ones go first
_SLOW_SET_UP_SECONDS = 0.5
_MEMORY_SECONDS = 5  # use that is this old counts for about a third
_NEWEST_WEIGHT = 0.25  # of a job, in its owner's usual cost
_OVERDUE_WEIGHT = 16
_LIGHT_CORES_MAX = 0.2
_HEAVY_NICENESS = 10
_THREADS_MAX = 1024  # they are made only as lanes need them


class Share:
    """What one match or connection has lately cost. The caller says what time it is."""

    def __init__(self, job_seconds: float = 0.0) -> None:
        self.job_seconds = job_seconds  # the usual cost of one job
        self.solo = False  # its jobs never run beside those of another share with this set
        self._used_seconds = 1e-9
        self._at = 0.0

    def charge(self, seconds: float, now: float) -> None:
        self.job_seconds += _NEWEST_WEIGHT * (seconds - self.job_seconds)
        faded = self._used_seconds * math.exp((self._at - now) / _MEMORY_SECONDS)
        self._used_seconds, self._at = faded + max(seconds, 1e-9), now

    @property
    def rank(self) -> float:
        """Orders shares by recent use. All fade alike, so it changes only with a charge."""
        return math.log(self._used_seconds) + self._at / _MEMORY_SECONDS

    @property
    def light(self) -> bool:
        """Whether it was within a modest share of the processor when it was last charged."""
        cores = self._used_seconds / _MEMORY_SECONDS
        return self.job_seconds <= LIGHT_SECONDS_MAX and cores <= _LIGHT_CORES_MAX


@dataclass(eq=False)
class _Job(Generic[T]):
    share: Share
    work: Callable[[], T]
    result: asyncio.Future[T]
    lane: int
    seconds: float = 0  # estimated while it runs, and measured once it has
    holds_place: bool = True
    started_at: float = 0


def _lane_for(seconds: float) -> int:
    return bisect_left(_LANE_SECONDS_MAX, seconds)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _lower_priority() -> None:
    """Let the event loop have a core before this thread. Only Linux does so for one thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_HEAVY_NICENESS)


class Scheduler:
    def __init__(self, cores: int | None = None) -> None:
        self.meter: Callable[[], float] = time.thread_time
        self._loop = asyncio.get_running_loop()
        spare = max(1, (cores or _cores()) - 1)  # one is the event loop's
        self._places = (spare + 1, spare, spare, 1, 1)  # by lane
        self._light_threads = Threads(_THREADS_MAX, "light")
        self._heavy_threads = Threads(_THREADS_MAX, "heavy", _lower_priority)
        self._arrivals = count()
        self._waiting: list[list[tuple[float, int, _Job[Any]]]] = [[] for _ in self._places]
        self._running: set[_Job[Any]] = set()
        self._estimated_at = 0.0
        self._review: asyncio.TimerHandle | None = None
        self._turns: list[tuple[float, int, asyncio.Future[None]]] = []
        self._this_thread = threading.local()

    def run(self, share: Share, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        """Call `work` on a thread when the share's turn comes, and charge it for that."""
        lane = _SOLO if share.solo else _lane_for(share.job_seconds)
        return self._queue(share, partial(work, *args), lane, share.rank)

    def set_up(self, share: Share, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        """`run`, for work that is mostly Python. The share's `job_seconds` is its length."""
        if share.solo or share.job_seconds <= LIGHT_SECONDS_MAX:
            return self.run(share, work, *args)
        rank = self._loop.time() + _SET_UP_PATIENCE * share.job_seconds
        return self._queue(share, partial(work, *args), _SETTING_UP, rank)

    def _queue(
        self, share: Share, work: Callable[[], T], lane: int, rank: float
    ) -> asyncio.Future[T]:
        job = _Job(share, work, self._loop.create_future(), lane)
        heappush(self._waiting[lane], (rank, next(self._arrivals), job))
        self._dispatch()
        return job.result

    def loop_turn(self, share: Share, overdue: bool = False) -> asyncio.Future[None]:
        """Wait to do light work on the event loop. Each pass of the loop lets one share through.

        Work that is `overdue` goes before that of any share that has not used far less.
        """
        if not self._turns:
            self._loop.call_soon(self._give_turn)
        turn = self._loop.create_future()
        rank = share.rank - overdue * math.log(_OVERDUE_WEIGHT)
        heappush(self._turns, (rank, next(self._arrivals), turn))
        return turn

    def give_up_place(self) -> asyncio.Future[Any]:
        """From within a job, before work of unknown length: no other waits for it meanwhile.

        Returns the job's result, for whoever may have to stop waiting for it.
        """
        job: _Job[Any] = self._this_thread.job
        job.holds_place = False
        return job.result

    def take_place_back(self) -> None:
        self._this_thread.job.holds_place = True

    def close(self) -> None:
        for waiting in self._waiting:
            while waiting:
                waiting.pop()[-1].result.cancel()
        for threads in (self._light_threads, self._heavy_threads):
            threads.shutdown(wait=False)

    def _give_turn(self) -> None:
        with suppress(asyncio.InvalidStateError):  # it was cancelled
            heappop(self._turns)[-1].set_result(None)
        if self._turns:
            self._loop.call_soon(self._give_turn)

    def _dispatch(self) -> None:
        self._estimate()
        placed = (job for job in self._running if job.holds_place and not self._lets_in(job))
        busy = Counter(max(job.lane, _lane_for(job.seconds)) for job in placed)
        for lane, waiting in enumerate(self._waiting):
            while waiting and busy[lane] < self._places[lane]:
                busy[lane] += self._start(heappop(waiting)[-1])
        if self._review is None and any(self._waiting):
            self._review = self._loop.call_later(LIGHT_SECONDS_MAX / 2, self._review_lanes)

    def _lets_in(self, job: _Job[Any]) -> bool:
        """Whether it is a slow set-up, and the next that waits is far shorter."""
        if job.lane != _SETTING_UP or not self._waiting[_SETTING_UP]:
            return False
        seconds, other = self._loop.time() - job.started_at, self._waiting[_SETTING_UP][0][-1]
        shorter = _SET_UP_PATIENCE * other.share.job_seconds < max(seconds, job.share.job_seconds)
        return shorter and seconds > _SLOW_SET_UP_SECONDS

    def _review_lanes(self) -> None:
        self._review = None
        self._dispatch()

    def _estimate(self) -> None:
        """Jobs that hold the GIL share one core, so this is the least that each has had."""
        now = self._loop.time()
        for job in self._running:
            job.seconds += (now - self._estimated_at) / len(self._running)
        self._estimated_at = now

    def _start(self, job: _Job[T]) -> bool:
        if job.result.cancelled():
            return False
        self._running.add(job)
        job.started_at = self._loop.time()
        threads = self._light_threads if job.share.light else self._heavy_threads
        running = self._loop.run_in_executor(threads, self._measure, job)
        running.add_done_callback(partial(self._finish, job))
        return True

    def _measure(self, job: _Job[Any]) -> tuple[Any, BaseException | None, float]:
        self._this_thread.job, began = job, self.meter()
        try:
            return job.work(), None, self.meter() - began
        except BaseException as error:
            return None, error, self.meter() - began
        finally:
            self._this_thread.job = None

    def _finish(self, job: _Job[Any], done: asyncio.Future[Any]) -> None:
        value, error, seconds = done.result()
        self._estimate()
        self._running.remove(job)
        job.share.charge(seconds, self._loop.time())
        with suppress(asyncio.InvalidStateError):  # it was cancelled
            job.result.set_exception(error) if error else job.result.set_result(value)
        # Its owner wakes first, so that its next job is ranked along with those that wait.
        self._loop.call_soon(self._dispatch)
