"""One match's life.

    lobby -> starting -> running <-> paused -> over

A restarted server enters at `running`, from the replay. Whatever goes wrong in a match ends here,
as that match's `over` message, and reaches no other.
"""

import asyncio
import logging
import math
from contextlib import suppress
from typing import Any, NamedTuple

from wayfield_protocol.events import Resources
from wayfield_protocol.fields import Point
from wayfield_protocol.messages import Control, Joined, MatchInfo, Over, Status
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.rulesets import AnyScenario, public_scenario
from wayfield_server.access import Denied
from wayfield_server.diagnostics import Diagnostics
from wayfield_server.driver import Driver
from wayfield_server.logs import log, log_failure
from wayfield_server.migration import draft_migration, needs_migration
from wayfield_server.peer import Peer
from wayfield_server.seats import Seat
from wayfield_server.services import Services
from wayfield_server.stage import Stage, recorded_answers
from wayfield_server.store import Claim, Holder, Terms, Ticket, replay_name
from wayfield_server.table import Table

SHUTDOWN = "shutdown"  # the one ending that leaves a match to be resumed


class Summary(NamedTuple):
    """How a match ended, for the process that hosts it."""

    over: Over
    hash: str = ""
    stocks: tuple[Resources, ...] = ()


async def _under_todays_rules(services: Services, claim: Claim, ticket: Ticket) -> Ticket:
    """A ticket whose replay can be carried on, with its ruleset compiled."""
    folder = services.store.folder
    await services.on_disk_thread(claim.publish_draft, folder / ticket.replay)
    old = await services.on_setup_thread(ReplayFile, folder / ticket.replay)
    await asyncio.shield(services.warm(old.header.scenario))
    if needs_migration(old):
        ticket, tick, refused = await services.on_setup_thread(draft_migration, old, claim, ticket)
        await services.on_disk_thread(claim.write, ticket)
        await services.on_disk_thread(claim.publish_draft, folder / ticket.replay)
        log(
            "match_migrated",
            level=logging.WARNING if refused else logging.INFO,
            match=ticket.terms.id,
            old_replay=old.path,
            replay=folder / ticket.replay,
            from_tick=tick,
            refused=refused,
        )
    return ticket


class Match:
    def __init__(self, services: Services, terms: Terms, scenario: AnyScenario, seed: int) -> None:
        self._services = services
        self.terms = terms
        self.scenario = scenario
        self._seed = seed
        self.table = Table(services, scenario.teams[: terms.players], self.changed)
        self.driver = Driver(services, terms, self.table)
        self.replay = services.store.folder / replay_name(terms.id)
        self._stage: Stage | None = None
        self._claim: Claim | None = None
        self._failure: BaseException | None = None
        self._syncing: asyncio.Future[None] | None = None
        self._synced = (0, 0)
        self._notes = 0
        self._empty_since = services.loop.time()
        self._timer = services.loop.call_later(1, self._each_second)

    @classmethod
    async def recover(cls, services: Services, claim: Claim, ticket: Ticket) -> "Match":
        """The match as its replay left it, with every player away."""
        ticket = await _under_todays_rules(services, claim, ticket)
        path = services.store.folder / ticket.replay
        stage = await services.on_setup_thread(Stage.recover, path)
        replay = await services.on_setup_thread(ReplayFile, path)
        answers = await services.on_setup_thread(recorded_answers, replay, ticket.answers)

        match = cls(services, ticket.terms, replay.header.scenario, replay.header.seed)
        match.replay, match._claim, match.table.started = path, claim, True
        match._use(stage)
        seats = match.table.seats
        for seat, holder in zip(seats, ticket.holders, strict=True):
            seat.name, seat.token_digest = holder.name, holder.token_digest
            seat.away_since = services.loop.time()
            seat.answers = {answer.seq: answer for answer in answers.get(seat.player, ())}
            seat.last_seq = max(seat.answers, default=0)
        for note in replay.notes:
            if note.type == "left":
                seats[note.data["player"]].token_digest = ""
                seats[note.data["player"]].away_since = None
            elif note.type == "control":
                match.driver.set_clock(note.data["paused"], note.data["speed"])
        match.changed()
        return match

    # What it shows.

    @property
    def state(self) -> str:
        if self.driver.ending:
            return "over"
        if self._stage is None:
            return "starting" if self.table.started else "lobby"
        return "paused" if self.driver.paused else "running"

    def info(self) -> MatchInfo:
        terms = self.terms
        return MatchInfo(
            id=terms.id,
            name=terms.name,
            map=terms.map,
            state=self.state,
            tick=self.driver.tick,
            mode=terms.mode,
            speed=self.driver.speed,
            deadline_ms=terms.deadline_ms,
            ticks=terms.ticks,
            open=terms.open,
            locked=bool(terms.password_digest),
            observers=terms.observers,
            seats=tuple(seat.info(self.table.started) for seat in self.table.seats),
        )

    def changed(self) -> None:
        if self.table.started and self.table.deserted:
            self.driver.end("abandoned")
        elif not self.driver.ending:
            self.table.audience.tell(Status(self.info()))
            self.driver.wake()

    # What its clients do.

    def admit(self, peer: Peer, ref: int, seat: Seat | None, token: str = "") -> None:
        """Greet a peer that has been given a seat, or that will observe."""
        player, last_seq = (seat.player, seat.last_seq) if seat else (None, 0)
        peer.send(Joined(ref, self.info(), public_scenario(self.scenario), player, token, last_seq))
        log("joined", match=self.terms.id, player=player, name=peer.name, address=peer.link.address)
        if seat:
            self.changed()
        else:
            self.table.audience.add(peer, None)
            self.driver.wake()

    def release(self, peer: Peer, for_good: bool) -> None:
        if seat := self.table.seat_of(peer):
            log("left" if for_good else "away", match=self.terms.id, player=seat.player)
            if for_good and self.table.started:
                self._note("left", {"player": seat.player})
        self.table.release(peer, for_good)

    def route(self, player: int | None, unit: int, to: Point) -> asyncio.Future[list[Point]]:
        def find(stage: Stage) -> list[Point]:
            try:
                return stage.game.route(player, unit, to)
            except ValueError as error:
                raise Denied("no_route", str(error)) from None

        self.require_started()
        return self.driver.ask(find)

    def control(self, request: Control) -> asyncio.Future[Any] | None:
        """Do an admin's bidding. The future, if any, finishes once it is done and recorded."""
        driver, action = self.driver, request.action
        log("control", match=self.terms.id, action=action)
        if action == "end":
            driver.end("ended")
            return None
        self.require_started()
        paused = driver.paused if action == "speed" else action != "resume"
        speed = request.speed if action == "speed" else driver.speed
        data: dict[str, Any] = {"action": action, "paused": paused, "speed": speed}
        if action == "step":
            data["ticks"] = request.ticks
        recorded = self._record("control", data)
        driver.set_clock(paused, speed)
        self.changed()
        if action == "step":
            return asyncio.gather(recorded, driver.take_steps(request.ticks))
        if action != "speed":
            driver.cancel_steps()
        return recorded

    def require_started(self) -> None:
        if not self.table.started:
            raise Denied("not_started", "the match has not started")

    def _record(self, type: str, data: dict[str, Any]) -> asyncio.Future[Any]:
        def write(stage: Stage) -> None:
            stage.recorder.note(type, data)
            self._notes += 1

        return self.driver.ask(write)

    def _note(self, type: str, data: dict[str, Any]) -> None:
        """Record something that nobody waits for, and that does not matter if the match ends."""
        with suppress(Denied):
            self._record(type, data).add_done_callback(asyncio.Future.exception)

    # Its life.

    async def run(self) -> Summary:
        try:
            if not self.table.started:
                await self._gather()
            if self._stage is None and not self.driver.ending:
                await self._start()
            if self._stage is not None:
                await self.driver.play(self._stage)
        except Exception as error:
            self._fail(error)
        return await self._finish()

    async def _gather(self) -> None:
        """Wait until every seat is ready. The open match waits only so long for that."""
        loop, starts_by = self._services.loop, math.inf
        while not self.driver.ending:
            if not self.table.full:
                starts_by = math.inf
            elif all(seat.ready for seat in self.table.seats) or loop.time() >= starts_by:
                self.table.started = True
                self.changed()
                return
            elif self.terms.open:
                starts_by = min(starts_by, loop.time() + self._services.settings.ready_seconds)
            await self.driver.sleep(starts_by)

    async def _start(self) -> None:
        warming = self._services.warm(self.scenario)
        warming.add_done_callback(lambda _: self.driver.wake())
        while not warming.done():
            if self.driver.ending:
                return
            await self.driver.sleep(math.inf)
        warming.result()
        holders = tuple(Holder(seat.name, seat.token_digest) for seat in self.table.seats)
        self._use(await self._services.on_setup_thread(self._create_stage, holders))
        self._claim = await self._services.on_disk_thread(self._services.store.claim, self.terms.id)
        ticket = Ticket(self.terms, holders, self.replay.name)
        await self._services.on_disk_thread(self._claim.write, ticket)
        log("match_started", match=self.terms.id, map=self.terms.map, replay=self.replay)
        self.changed()

    def _create_stage(self, holders: tuple[Holder, ...]) -> Stage:
        terms, track = self.terms, self._services.settings.record_track
        meta = {"match": terms.id, "name": terms.name, "mode": terms.mode}
        players = {"players": [holder.name for holder in holders]}
        return Stage.create(self.replay, self.scenario, self._seed, track, {**meta, **players})

    def _use(self, stage: Stage) -> None:
        settings = self._services.settings
        if settings.log_route_waits or settings.log_harvest:
            stage.diagnostics = Diagnostics(
                self.terms.id, self.scenario, settings.log_route_waits, settings.log_harvest
            )
        self._stage, self.driver.tick = stage, stage.tick

    def _each_second(self) -> None:
        now = self._services.loop.time()
        self._timer = self._services.loop.call_later(1, self._each_second)
        self.table.expire(now)
        if self.table.started or self.table.audience or self.terms.open:
            self._empty_since = now
        elif now - self._empty_since >= self._services.settings.rejoin_seconds:
            self.driver.end("abandoned")
        written = (self.driver.tick, self._notes)
        if self._stage and written != self._synced and self._syncing is None:
            self._synced = written
            self._syncing = self._services.on_disk_thread(self._stage.recorder.sync)
            self._syncing.add_done_callback(self._after_sync)

    def _after_sync(self, syncing: asyncio.Future[None]) -> None:
        self._syncing = None
        if error := syncing.exception():
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        log_failure("match_failed", error, match=self.terms.id, tick=self.driver.tick)
        self._failure = self._failure or error
        self.driver.end("failed")

    async def _finish(self) -> Summary:
        """Close the replay first, so that whoever hears of the end can read all of it."""
        self._timer.cancel()
        self.driver.break_promises()
        reason = "failed" if self._failure else str(self.driver.ending)
        try:
            summary = await self._services.on_disk_thread(self._close, reason)
        except Exception as error:
            self._fail(error)
            summary = Summary(self._over("failed"))
        if reason != SHUTDOWN:
            self.table.audience.tell(summary.over)
        self._services.metrics.finished.labels(summary.over.reason).inc()
        log("match_over", match=self.terms.id, tick=self.driver.tick, reason=summary.over.reason)
        self.table.clear()
        self._stage = None
        return summary

    def _close(self, reason: str) -> Summary:
        try:
            if self._stage:
                self._stage.recorder.close(reason)
                self._stage.recorder.sync()
        finally:
            if self._claim:
                (self._claim.release if reason == SHUTDOWN else self._claim.discard)()
        if self._stage is None or self._failure:
            return Summary(self._over(reason))
        game = self._stage.game
        stocks = tuple(map(game.resources, range(len(self.scenario.players))))
        winners = game.outcome.winners if game.outcome else ()
        return Summary(self._over(reason, winners), game.state_hash(), stocks)

    def _over(self, reason: str, winners: tuple[int, ...] = ()) -> Over:
        message = ""
        if isinstance(self._failure, OSError):
            message = f"the server could not write the replay: {self._failure.strerror}"
        elif self._failure:
            message = "the server met an internal error"
        return Over(self.terms.id, self.driver.tick, reason, winners, message)
