"""When ticks are due, and whether the process is keeping up with them."""

from wayfield_protocol.limits import TICKS_PER_SECOND

PERIOD = 1 / TICKS_PER_SECOND
_CATCH_UP_SECONDS_MAX = 2.0
SLOTS = 10  # in a period. Matches that tick together find the code in the processor's cache
_GOLDEN = 0.6180339887498949


def spread(number: int, places: int) -> int:
    """One of so many places for a match. Any run of numbers is spread evenly over them."""
    return int(number * _GOLDEN % 1 * places)


class TickSchedule:
    """Drift-free: each tick is due a period after the last was due, not after it ran.

    No tick is skipped. A match that falls behind runs them back to back, but catches up by at
    most two seconds, so that a long stall is not followed by a long burst of ticks.
    """

    def __init__(self, number: int) -> None:
        self._offset = spread(number, SLOTS) * PERIOD / SLOTS
        self.period = PERIOD
        self.due: float | None = None

    def start(self, now: float, speed: float) -> float:
        self.period = PERIOD / speed
        self.due = now + self.period + (self._offset - now) % min(self.period, PERIOD)
        return self.due

    def stop(self) -> None:
        self.due = None

    def begin_tick(self, now: float) -> float:
        """Note that the due tick begins now, and return how late that is."""
        assert self.due is not None
        late = now - self.due
        self.due = max(self.due, now - _CATCH_UP_SECONDS_MAX) + self.period
        return late


class Load:
    """Overloaded means that over a quarter of recent ticks began a whole period late.

    One slow match among many has few ticks, so it does not close the server to everyone.
    """

    def __init__(self) -> None:
        self._since = 0.0
        self._ticks = self._late = 0
        self._overloaded_until = 0.0

    def note(self, late: float, now: float) -> None:
        self._ticks += 1
        self._late += late > PERIOD
        if now - self._since >= 1:
            if 4 * self._late > self._ticks:
                self._overloaded_until = now + 3
            self._since, self._ticks, self._late = now, 0, 0

    def overloaded(self, now: float) -> bool:
        return now < self._overloaded_until
