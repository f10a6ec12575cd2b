"""What all the matches of one server share."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import TypeVar, TypeVarTuple

from wayfield_protocol.rulesets import AnyScenario, ruleset_of
from wayfield_server.clock import Load
from wayfield_server.metrics import Metrics
from wayfield_server.recorded_game import warm_up
from wayfield_server.replay_folder import ReplayFolder
from wayfield_server.settings import Settings

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Services:
    """Ticks, set-up and the disk each have threads of their own, so none waits for another."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.loop = asyncio.get_running_loop()
        self.metrics = Metrics()
        self.load = Load()
        self.replays = ReplayFolder(settings.replays)
        self.numbers = count()
        self._ticks = ThreadPoolExecutor(max(4, os.cpu_count() or 1), "tick")
        self._setup = ThreadPoolExecutor(2, "setup")
        self._disk = ThreadPoolExecutor(4, "disk")
        self._compiler = ThreadPoolExecutor(2, "compile")
        self._queries = ThreadPoolExecutor(2, "query")
        self._warming: dict[str, asyncio.Future[None]] = {}

    def on_tick_thread(self, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return self.loop.run_in_executor(self._ticks, work, *args)

    def on_setup_thread(self, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return self.loop.run_in_executor(self._setup, work, *args)

    def on_disk_thread(self, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return self.loop.run_in_executor(self._disk, work, *args)

    def on_query_thread(self, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return self.loop.run_in_executor(self._queries, work, *args)

    def warm(self, scenario: AnyScenario) -> asyncio.Future[None]:
        """Compile the scenario's ruleset, once. The future is shared, so never cancel it."""
        name = ruleset_of(scenario)
        if name not in self._warming:
            self._warming[name] = self.loop.run_in_executor(
                self._compiler, warm_up, scenario, self.settings.compile_play_only
            )
        return self._warming[name]

    @property
    def compiling(self) -> bool:
        return not all(future.done() for future in self._warming.values())

    def close(self) -> None:
        for pool in (self._ticks, self._setup, self._disk, self._compiler, self._queries):
            pool.shutdown(wait=False)
