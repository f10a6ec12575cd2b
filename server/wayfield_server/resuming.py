"""Bringing a stopped match back from its replay, in slices, so that it holds up no other."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from wayfield_protocol.messages import Ack, Refused
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server.crash_guard import LOADING, CrashGuard
from wayfield_server.logs import log
from wayfield_server.migration import draft_migration, needs_migration
from wayfield_server.public_scenario import PublicScenario
from wayfield_server.recorded_game import RecordedGame, recorded_answers
from wayfield_server.recording import Ticks
from wayfield_server.replay_folder import MatchLock, ResumeInfo
from wayfield_server.scheduler import LIGHT_SECONDS_MAX, Share
from wayfield_server.scripts import ScriptWatch, require_script
from wayfield_server.services import Services

T = TypeVar("T")

_SLICE_SECONDS = LIGHT_SECONDS_MAX / 2


class FatalTickError(Exception):
    """Resuming the match would kill the process again."""


class Recovered(NamedTuple):
    resume_info: ResumeInfo
    replay: ReplayFile
    recorded: RecordedGame
    public: PublicScenario
    answers: dict[int, deque[Ack | Refused]]
    guard: CrashGuard
    script_watch: ScriptWatch | None


class Recovery:
    def __init__(self, services: Services, lock: MatchLock) -> None:
        self._services = services
        self._lock = lock
        self._guard = CrashGuard()
        self._loading_seconds = 0.0

    async def run(self, resume_info: ResumeInfo) -> Recovered:
        services, folder = self._services, self._services.replays.folder
        self._loading_seconds = resume_info.config.starting_seconds
        self._guard = guard = await services.on_disk_thread(self._lock.guard)
        if guard.fatal:
            where = "loading it" if guard.tick == LOADING else f"its tick {guard.tick}"
            raise FatalTickError(f"{where} has twice killed the server")
        watch = hooks = None
        if wanted := resume_info.config.script:
            scripts = require_script(services.scripts, wanted, resume_info.config.id)
            hooks = await self._read(scripts.load, watch := scripts.new_watch())
        await services.on_disk_thread(self._lock.publish_draft, folder / resume_info.replay)
        replay = await self._read(ReplayFile, folder / resume_info.replay)
        await asyncio.shield(services.warm(replay.header.scenario))
        if needs_migration(replay):
            resume_info = await self._migrate(replay, resume_info)
        recorded = await self._in_slices(RecordedGame.recover(folder / resume_info.replay, hooks))
        guard.forget_before(recorded.tick)
        replay = await self._read(ReplayFile, folder / resume_info.replay)
        answers = await self._read(recorded_answers, replay, resume_info.answers)
        public = await self._read(PublicScenario, replay.header.scenario)
        return Recovered(resume_info, replay, recorded, public, answers, guard, watch)

    async def _migrate(self, old: ReplayFile, resume_info: ResumeInfo) -> ResumeInfo:
        services, lock = self._services, self._lock
        resume_info, tick, refused = await self._in_slices(draft_migration(old, lock, resume_info))
        path = services.replays.folder / resume_info.replay
        await services.on_disk_thread(lock.write, resume_info)
        await services.on_disk_thread(lock.publish_draft, path)
        log(
            "match_migrated",
            level=logging.WARNING if refused else logging.INFO,
            match=resume_info.config.id,
            old_replay=old.path,
            replay=path,
            from_tick=tick,
            refused=refused,
        )
        return resume_info

    def _read(self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        """Its cost says nothing of what the match's ticks cost, so it is charged apart."""
        return self._services.scheduler.set_up(self._loading_share(), work, *args)

    def _loading_share(self) -> Share:
        """Charged for nothing yet, but behind a new connection's, since someone waits for that."""
        share = Share()
        share.charge(0, self._services.loop.time())
        share.job_seconds = self._loading_seconds
        return share

    async def _in_slices(self, ticks: Ticks[T]) -> T:
        scheduler, share, at = self._services.scheduler, Share(), LOADING
        while True:
            payer = self._loading_share() if at == LOADING else share
            payer.solo = self._guard.suspects(at)
            run = scheduler.set_up if at == LOADING else scheduler.run
            reached = await run(payer, self._slice, ticks, at)
            if isinstance(reached, StopIteration):
                result: T = reached.value
                return result
            at = reached

    def _slice(self, ticks: Ticks[Any], at: int) -> int | StopIteration:
        """Loading, and a tick that is a suspect, each get a slice to themselves."""
        guard, meter = self._guard, self._services.scheduler.meter
        ends = meter() + _SLICE_SECONDS
        try:
            while True:
                guard.enter(at)
                before, at = at, next(ticks)
                apart = before == LOADING or guard.suspects(before) or guard.suspects(at)
                if apart or meter() >= ends:
                    return at
        except StopIteration as end:
            return end.with_traceback(None)
        finally:
            guard.leave()
