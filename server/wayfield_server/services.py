"""What all the matches of one server share."""

import asyncio
from collections.abc import Callable
from itertools import count
from typing import TypeVar, TypeVarTuple

from wayfield_protocol.rulesets import AnyScenario, ruleset_of
from wayfield_server.batches import Alarms, Repeats, ThreadBatches
from wayfield_server.clock import Load
from wayfield_server.lockstep import Recaller
from wayfield_server.metrics import Metrics
from wayfield_server.recorded_game import warm_up
from wayfield_server.replay_folder import ReplayFolder
from wayfield_server.scheduler import Scheduler
from wayfield_server.scripts import Scripts
from wayfield_server.settings import Settings
from wayfield_server.threads import Threads

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Services:
    """The disk and the compiler have threads of their own. All other work is the scheduler's."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.loop = asyncio.get_running_loop()
        self.metrics = Metrics()
        self.load = Load()
        self.replays = ReplayFolder(settings.replays)
        self.numbers = count()
        self.scheduler = Scheduler()
        self.scripts = None if settings.script is None else Scripts(settings, self.scheduler)
        self.recaller = Recaller(self.scheduler)
        self._disk = Threads(4, "disk")
        self.alarms = Alarms(self.loop)
        self.heartbeats = Repeats(self.loop, settings.heartbeat_seconds)
        self.each_second = Repeats(self.loop, 1)
        self.syncs = ThreadBatches(self.loop, self._disk)
        self._compiler = Threads(2, "compile")
        self._warming: dict[str, asyncio.Future[None]] = {}

    def on_disk_thread(self, work: Callable[[*Args], T], *args: *Args) -> asyncio.Future[T]:
        return self.loop.run_in_executor(self._disk, work, *args)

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
        if self.scripts:
            self.scripts.close()
        self.scheduler.close()
        self.syncs.close()
        for pool in (self._disk, self._compiler):
            pool.shutdown(wait=False)
