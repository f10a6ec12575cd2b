"""An event loop's time, made independent of how fast the machine is.

It stands still while a thread works, creeps on with each pass of the loop, and jumps to the next
timer when there is nothing to do. Work takes only the time that a test gives it with `spend`.
"""

import math
import threading
from functools import partial

PASS_SECONDS = 20e-6
ROUND_SECONDS = 60  # it starts at a multiple, so timers fall in the same order on every run
SETTLING_SECONDS = 0.001  # real ones, for what is on its way through a loopback socket


class SimulatedClock:
    def __init__(self, loop, patch):
        self._loop = loop
        self._loop_thread = threading.current_thread()
        self._now = float(math.ceil(loop.time() / ROUND_SECONDS) * ROUND_SECONDS)
        self._working = 0
        self._sleepers = set()
        self._stopped = False
        self._spent = threading.local()
        patch.setattr(loop, "time", lambda: self._now)
        patch.setattr(loop, "run_in_executor", partial(self._run, loop.run_in_executor))
        patch.setattr(loop._selector, "select", partial(self._select, loop._selector.select))

    def meter(self):
        """The processor time that this thread has spent."""
        return getattr(self._spent, "seconds", 0.0)

    def spend(self, seconds):
        """Keep this thread busy. On the loop's own, that holds everything up."""
        self._spent.seconds = self.meter() + seconds
        if threading.current_thread() is self._loop_thread:
            self._now += seconds
        elif not self._stopped:
            self._loop.call_soon_threadsafe(self._sleep, seconds, woken := threading.Event())
            woken.wait()

    def stop_spending(self):
        self._stopped = True
        for woken in list(self._sleepers):
            self._wake(woken)

    def _sleep(self, seconds, woken):
        self._working -= 1
        self._sleepers.add(woken)
        self._loop.call_later(0 if self._stopped else seconds, self._wake, woken)

    def _wake(self, woken):
        if woken in self._sleepers:
            self._sleepers.remove(woken)
            self._working += 1
            woken.set()

    def _run(self, run_in_executor, *arguments):
        future = run_in_executor(*arguments)
        self._working += 1
        future.add_done_callback(self._finished)
        return future

    def _finished(self, _):
        self._working -= 1

    def _select(self, select, timeout):
        self._now += PASS_SECONDS
        if timeout == 0:
            return select(0)
        if self._working or timeout is None:
            return select(None)
        events = select(SETTLING_SECONDS)
        self._now += 0 if events else timeout
        return events
