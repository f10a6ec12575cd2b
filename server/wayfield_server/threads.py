"""A pool of threads that keeps working when the system will give it no more."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress


class Threads(ThreadPoolExecutor):
    """It has one thread from the start. Work for which no other can be made waits its turn.

    The standard pool would queue the work and then raise, so nobody would learn its result.
    """

    def __init__(self, most: int, name: str, prepare: Callable[[], None] | None = None) -> None:
        super().__init__(most, name, prepare)
        super()._adjust_thread_count()

    def _adjust_thread_count(self) -> None:
        with suppress(RuntimeError):
            super()._adjust_thread_count()
