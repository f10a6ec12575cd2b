"""One match, from its lobby to its end.

    lobby -> starting -> running <-> paused -> over

A restarted server enters at `running`, from the replay. Whatever goes wrong in a match ends here,
as that match's `over` message, and reaches no other.
"""

import asyncio
import math
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from wayfield_protocol.errors import ScriptError
from wayfield_protocol.events import Resources
from wayfield_protocol.fields import Point
from wayfield_protocol.messages import Control, Level, MatchInfo, Over, Status
from wayfield_server.access import Denied
from wayfield_server.clock import spread
from wayfield_server.computers import Computers
from wayfield_server.diagnostics import Diagnostics
from wayfield_server.logs import log, log_failure
from wayfield_server.peer import Peer
from wayfield_server.public_scenario import PublicScenario
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.replay_folder import (
    MatchConfig,
    MatchLock,
    ResumeInfo,
    SeatHolder,
    replay_name,
)
from wayfield_server.resuming import Recovery
from wayfield_server.roster import Roster
from wayfield_server.scheduler import Share
from wayfield_server.scripts import ScriptAbandonedError, ScriptWatch
from wayfield_server.seats import Seat
from wayfield_server.services import Services
from wayfield_server.tick_loop import TickLoop

SHUTDOWN = "shutdown"  # the one ending that leaves a match to be resumed


class MatchResult(NamedTuple):
    """How a match ended, for the process that hosts it."""

    over: Over
    hash: str = ""
    stocks: tuple[Resources, ...] = ()
    failure: BaseException | None = None


class Match:
    def __init__(
        self, services: Services, config: MatchConfig, public: PublicScenario, seed: int
    ) -> None:
        self._services = services
        self.config = config
        self.public = public
        self.scenario = scenario = public.scenario
        self._seed = seed
        self.roster = Roster(services, scenario.teams[: config.players], self.changed)
        self.tick_loop = TickLoop(services, config, self.roster, scenario)
        self._seat_computers()
        self.replay = services.replays.folder / replay_name(config.id)
        self._recorded: RecordedGame | None = None
        self._lock: MatchLock | None = None
        self._failure: BaseException | None = None
        self._syncing: asyncio.Future[None] | None = None
        self._synced = (0, 0)
        self._notes = 0
        self._empty_since = services.loop.time()
        self._stop_timer = services.each_second.start(self._each_second)

    @classmethod
    async def recover(cls, services: Services, lock: MatchLock, resume_info: ResumeInfo) -> "Match":
        """The match as its replay left it, with every player away."""
        recovery = Recovery(services, lock)
        resume_info, replay, recorded, public, answers, guard, watch = await recovery.run(
            resume_info
        )
        match = cls(services, resume_info.config, public, replay.header.seed)
        match.replay, match._lock, match.roster.started = replay.path, lock, True
        match.tick_loop.guard = guard
        match._watch_script(watch)
        match._use(recorded)
        seats = match.roster.seats
        for seat, holder in zip(seats, resume_info.holders, strict=True):
            seat.name, seat.token_digest = holder.name, holder.token_digest
            seat.away_since = services.loop.time()
            seat.answers = {answer.seq: answer for answer in answers.get(seat.player, ())}
            seat.last_seq = max(seat.answers, default=0)
        for note in replay.notes:
            if note.type == "left":
                seats[note.data["player"]].token_digest = ""
                seats[note.data["player"]].away_since = None
            elif note.type == "control":
                match.tick_loop.set_clock(note.data["paused"], note.data["speed"])
        match.changed()
        return match

    # What it shows.

    @property
    def state(self) -> str:
        if self.tick_loop.ending:
            return "over"
        if self._recorded is None:
            return "starting" if self.roster.started else "lobby"
        return "paused" if self.tick_loop.paused else "running"

    def info(self) -> MatchInfo:
        config = self.config
        return MatchInfo(
            id=config.id,
            name=config.name,
            map=config.map,
            state=self.state,
            tick=self.tick_loop.tick,
            mode=config.mode,
            speed=self.tick_loop.speed,
            deadline_ms=config.deadline_ms,
            ticks=config.ticks,
            open=config.open,
            locked=bool(config.password_digest),
            observers=config.observers,
            seats=tuple(seat.info(self.roster.started) for seat in self.roster.seats),
            lockstep=config.lockstep,
        )

    def changed(self) -> None:
        if self.roster.started and self.roster.deserted:
            self.tick_loop.end("abandoned")
        elif not self.tick_loop.ending:
            self.roster.subscribers.tell(Status(self.info()))
            self.tick_loop.wake()

    # What its clients do.

    def admit(self, peer: Peer, ref: int, seat: Seat | None, token: str = "") -> None:
        """Greet a peer that has been given a seat, or that will observe."""
        player, last_seq = (seat.player, seat.last_seq) if seat else (None, 0)
        parts = self.public.joined(peer.encoding, ref, self.info(), player, token, last_seq)
        peer.send_in_parts(*parts)
        log(
            "joined", match=self.config.id, player=player, name=peer.name, address=peer.link.address
        )
        if seat:
            self.changed()
        else:
            self.roster.subscribers.add(peer, None)
            self.tick_loop.wake()

    def release(self, peer: Peer, for_good: bool) -> None:
        if seat := self.roster.seat_of(peer):
            log("left" if for_good else "away", match=self.config.id, player=seat.player)
            if for_good and self.roster.started:
                self._note("left", {"player": seat.player})
        self.roster.release(peer, for_good)

    def route(self, player: int | None, unit: int, to: Point) -> asyncio.Future[list[Point]]:
        def find(recorded: RecordedGame) -> list[Point]:
            try:
                return recorded.game.route(player, unit, to)
            except ValueError as error:
                raise Denied("no_route", str(error)) from None

        self.require_started()
        return self.tick_loop.ask(find)

    def control(self, request: Control) -> asyncio.Future[Any] | None:
        """Do what an admin asks. The future, if any, finishes once it is done and recorded."""
        tick_loop, action = self.tick_loop, request.action
        log("control", match=self.config.id, action=action)
        if action == "end":
            tick_loop.end("ended")
            return None
        if action == "add_computer":
            self._add_computer(request.level)
            return asyncio.ensure_future(asyncio.sleep(0))
        self.require_started()
        paused = tick_loop.paused if action == "speed" else action != "resume"
        speed = request.speed if action == "speed" else tick_loop.speed
        data: dict[str, Any] = {"action": action, "paused": paused, "speed": speed}
        if action == "step":
            data["ticks"] = request.ticks
        written = self._record("control", data)
        tick_loop.set_clock(paused, speed)
        self.changed()
        if action == "step":
            return asyncio.gather(written, tick_loop.take_steps(request.ticks))
        if action != "speed":
            tick_loop.cancel_steps()
        return written

    def _add_computer(self, level: Level) -> None:
        """It takes the last free seat."""
        free = [seat.player for seat in self.roster.seats if seat.free]
        if self.roster.started:
            raise Denied("already_started", "the match has started")
        if not free:
            raise Denied("no_free_seat", "the match has no seat free")
        self.config = replace(self.config, computers={**self.config.computers, free[-1]: level})
        self._seat_computers()
        self.changed()

    def _seat_computers(self) -> None:
        self.roster.add_computers(self.config.computers)
        self.tick_loop.computers = Computers(self.config.id, self.roster.seats, self._seed)

    def require_started(self) -> None:
        if not self.roster.started:
            raise Denied("not_started", "the match has not started")

    def _record(self, type: str, data: dict[str, Any]) -> asyncio.Future[Any]:
        def write(recorded: RecordedGame) -> None:
            recorded.recorder.note(type, data)
            self._notes += 1

        return self.tick_loop.ask(write)

    def _note(self, type: str, data: dict[str, Any]) -> None:
        """Record something that nobody waits for, and that does not matter if the match ends."""
        with suppress(Denied):
            self._record(type, data).add_done_callback(asyncio.Future.exception)

    # Start to finish.

    async def run(self) -> MatchResult:
        try:
            if not self.roster.started:
                await self._gather()
            if self._recorded is None and not self.tick_loop.ending:
                await self._start()
            if self._recorded is not None:
                await self.tick_loop.play(self._recorded)
        except ScriptAbandonedError:
            self.tick_loop.guard.leave()
        except Exception as error:
            self._fail(error)
        return await self._finish()

    async def _gather(self) -> None:
        """Wait until every seat is ready. The open match waits only so long for that."""
        loop, starts_by = self._services.loop, math.inf
        while not self.tick_loop.ending:
            if not self.roster.full:
                starts_by = math.inf
            elif all(seat.ready for seat in self.roster.seats) or loop.time() >= starts_by:
                self.roster.started = True
                self.changed()
                return
            elif self.config.open:
                starts_by = min(starts_by, loop.time() + self._services.settings.ready_seconds)
            await self.tick_loop.sleep(starts_by)

    async def _start(self) -> None:
        warming = self._services.warm(self.scenario)
        warming.add_done_callback(lambda _: self.tick_loop.wake())
        while not warming.done():
            if self.tick_loop.ending:
                return
            await self.tick_loop.sleep(math.inf)
        warming.result()
        holders = tuple(SeatHolder(seat.name, seat.token_digest) for seat in self.roster.seats)
        if self.config.script and self._services.scripts:
            self._watch_script(self._services.scripts.new_watch())
        share = Share(self.config.starting_seconds)
        self._use(await self._services.scheduler.set_up(share, self._create_game, holders))
        self._lock = await self._services.on_disk_thread(
            self._services.replays.lock, self.config.id
        )
        self.tick_loop.guard = await self._services.on_disk_thread(self._lock.guard)
        resume_info = ResumeInfo(self.config, holders, self.replay.name)
        await self._services.on_disk_thread(self._lock.write, resume_info)
        log("match_started", match=self.config.id, map=self.config.map, replay=self.replay)
        self.changed()

    def _create_game(self, holders: tuple[SeatHolder, ...]) -> RecordedGame:
        config, track = self.config, self._services.settings.record_track
        meta = {"match": config.id, "name": config.name, "mode": config.mode}
        players = {"players": [holder.name for holder in holders]}
        scripts, watch = self._services.scripts, self.tick_loop.script_watch
        hooks = scripts.load(watch) if scripts and watch else None
        return RecordedGame.create(
            self.replay, self.scenario, self._seed, track, {**meta, **players}, hooks
        )

    def _watch_script(self, watch: ScriptWatch | None) -> None:
        self.tick_loop.script_watch = watch
        if watch:
            watch.is_ending = lambda: self.tick_loop.ending

    def _use(self, recorded: RecordedGame) -> None:
        settings = self._services.settings
        if settings.log_route_waits or settings.log_harvest:
            recorded.diagnostics = Diagnostics(
                self.config.id, self.scenario, settings.log_route_waits, settings.log_harvest
            )
        # Matches that start or resume together must not all save at once.
        ticks_left = max(recorded.recorder.checkpoint_tick - recorded.tick, 1)
        recorded.recorder.checkpoint_tick -= spread(self.tick_loop.number, ticks_left)
        self._recorded, self.tick_loop.tick = recorded, recorded.tick

    def _each_second(self) -> None:
        now = self._services.loop.time()
        self.roster.expire(now)
        held = self.roster.started and not self.roster.all_computers  # its seats expire instead
        if held or self.roster.subscribers or self.config.open:
            self._empty_since = now
        elif now - self._empty_since >= self._services.settings.rejoin_seconds:
            self.tick_loop.end("abandoned")
        written = (self.tick_loop.tick, self._notes)
        if self._recorded and written != self._synced and self._syncing is None:
            self._synced = written
            self._syncing = self._services.syncs.run(self._recorded.recorder.sync)
            self._syncing.add_done_callback(self._after_sync)

    def _after_sync(self, syncing: asyncio.Future[None]) -> None:
        self._syncing = None
        if error := syncing.exception():
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        log_failure("match_failed", error, match=self.config.id, tick=self.tick_loop.tick)
        self._failure = self._failure or error
        self.tick_loop.end("failed")

    async def _finish(self) -> MatchResult:
        """Close the replay first, so that whoever hears of the end can read all of it."""
        self._stop_timer()
        self.tick_loop.close()
        reason = "failed" if self._failure else str(self.tick_loop.ending)
        try:
            summary = await self._services.on_disk_thread(self._close, reason)
        except Exception as error:
            self._fail(error)
            summary = MatchResult(self._over("failed"))
        if reason != SHUTDOWN:
            self.roster.subscribers.tell(summary.over)
        self._services.metrics.finished.labels(summary.over.reason).inc()
        log(
            "match_over", match=self.config.id, tick=self.tick_loop.tick, reason=summary.over.reason
        )
        self.roster.close()
        self._services.on_disk_thread(self._free_game)
        return summary

    def _close(self, reason: str) -> MatchResult:
        try:
            if self._recorded:
                self._recorded.recorder.close(reason)
                self._recorded.recorder.sync()
        finally:
            if self._lock:
                (self._lock.release if reason == SHUTDOWN else self._lock.discard)()
        if self._recorded is None or self._failure:
            return MatchResult(self._over(reason), failure=self._failure)
        game = self._recorded.game
        stocks = tuple(map(game.resources, range(len(self.scenario.players))))
        winners = game.outcome.winners if game.outcome else ()
        return MatchResult(self._over(reason, winners), game.state_hash(), stocks)

    def _free_game(self) -> None:
        """Giving a large match's memory back takes too long for the event loop."""
        self._recorded = None

    def _over(self, reason: str, winners: tuple[int, ...] = ()) -> Over:
        message = ""
        if isinstance(self._failure, ScriptError):
            message = self._failure.brief
        elif isinstance(self._failure, MemoryError):  # which may be an OSError too
            message = "the server ran out of memory"
        elif isinstance(self._failure, OSError):
            message = f"the server could not write the replay: {self._failure.strerror}"
        elif self._failure:
            message = "the server met an internal error"
        return Over(self.config.id, self.tick_loop.tick, reason, winners, message)
