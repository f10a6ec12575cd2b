"""Running a started match: deciding when each tick is due, taking it, and sending it out."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from wayfield_protocol.messages import Ack, Refused
from wayfield_protocol.orders import Order
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.access import Denied
from wayfield_server.clock import PERIOD, TickSchedule
from wayfield_server.computers import Computers
from wayfield_server.crash_guard import CrashGuard
from wayfield_server.light_ticks import LightTicks
from wayfield_server.quiet_ticks import QuietTicks
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.replay_folder import MatchConfig
from wayfield_server.roster import Roster
from wayfield_server.scheduler import Share
from wayfield_server.scripts import ScriptWatch
from wayfield_server.seats import QueuedOrder, answer_for
from wayfield_server.services import Services
from wayfield_server.subscribers import Plan

T = TypeVar("T")

_BUFFER_POLL_SECONDS = 0.05
_QUEUE_MAX = 1024

_Worked = tuple[Sequence[str | None], list[bytes], float, float]
"""A tick's orders' refusals, its plan's payloads, and their time on the clock and processor."""


class _Job(NamedTuple):
    work: Callable[[RecordedGame], Any]
    result: asyncio.Future[Any]


class TickLoop:
    """The only user of a match's game. Anything else that needs it waits its turn in `ask`."""

    def __init__(
        self, services: Services, config: MatchConfig, roster: Roster, scenario: AnyScenario
    ) -> None:
        self._services = services
        self._loop = services.loop
        self._config = config
        self._roster = roster
        self.tick = 0
        self.paused = config.paused
        self.speed = config.speed
        self.ending: str | None = None
        self.share = Share(config.starting_seconds)
        self.guard = CrashGuard()
        self.script_watch: ScriptWatch | None = None  # if the match has a script
        self.computers = Computers(config.id, (), 0)
        self.number = next(services.numbers)
        self._schedule = TickSchedule(self.number)
        self._deadline: float | None = None
        self._light_ticks = LightTicks(scenario)
        self._quiet_ticks = QuietTicks()
        self._jobs: deque[_Job] = deque()
        self._scripts: list[tuple[Order, asyncio.Future[Ack | Refused]]] = []
        self._steps: deque[tuple[int, asyncio.Future[None]]] = deque()  # ticks to reach, paused
        self._sleeper: asyncio.Future[None] | None = None
        self._dozing: RecordedGame | None = None  # set while `play` leaves its ticks to an alarm
        self._alarm_at: float | None = None

    # What the rest of the server may ask for.

    def wake(self) -> None:
        """Something has changed that may make a tick due."""
        self._dozing = None
        if self._sleeper is not None and not self._sleeper.done():
            self._sleeper.set_result(None)

    def end(self, reason: str) -> None:
        self.ending = self.ending or reason
        self.wake()

    def set_clock(self, paused: bool, speed: float) -> None:
        self.paused, self.speed = paused, speed
        self._schedule.stop()
        self._deadline = None
        self.wake()

    def ask(self, work: Callable[[RecordedGame], Any]) -> asyncio.Future[Any]:
        """Run `work` on a thread between two ticks. Any exception but `Denied` ends the match."""
        self._jobs.append(_Job(work, result := self._new_future(len(self._jobs))))
        return result

    def script(self, order: Order) -> asyncio.Future[Ack | Refused]:
        """Queue an order with no player. The result is its answer."""
        self._scripts.append((order, result := self._new_future(len(self._scripts))))
        return result

    def take_steps(self, ticks: int) -> asyncio.Future[None]:
        """Advance this many ticks more, as fast as they go."""
        result = self._new_future(len(self._steps))
        self._steps.append(((self._steps[-1][0] if self._steps else self.tick) + ticks, result))
        return result

    def cancel_steps(self) -> None:
        while self._steps:
            self._steps.popleft()[1].set_result(None)

    def _new_future(self, queued: int) -> asyncio.Future[Any]:
        if self.ending:
            raise Denied("match_over", "the match is over")
        if queued >= _QUEUE_MAX:
            raise Denied("rate_limited", "too many requests are waiting for this match")
        self.wake()
        return self._loop.create_future()

    def close(self) -> None:
        """Fail whatever still waits for the match."""
        self.cancel_steps()
        for _, result in (*self._jobs, *self._scripts):
            result.set_exception(Denied("match_over", "the match is over"))
        self._jobs.clear()
        self._scripts.clear()
        self._quiet_ticks = QuietTicks()  # lets go of the game

    async def sleep(self, until: float) -> None:
        """Until a time, or until woken."""
        self._sleeper = self._loop.create_future()
        timer = self._loop.call_at(until, self.wake) if until < math.inf else None
        await self._sleeper
        if timer:
            timer.cancel()

    # The loop.

    async def play(self, recorded: RecordedGame) -> None:
        """Return once the match is ending."""
        self._check_end(recorded)
        await self._let_computers_think(recorded)
        while not self.ending:
            if not self._roster.subscribers.in_sync:
                await self._send_keyframes(recorded)
            if self._jobs:
                await self._run_job(recorded)
            if self.ending:
                return
            due, now = self._due(), self._loop.time()
            if due <= now and (await self._may_go(due, now)):
                await self._tick(recorded)
                await self._let_computers_think(recorded)
            if not self.ending:
                await self._rest(recorded)

    async def _let_computers_think(self, recorded: RecordedGame) -> None:
        """In the time before the next tick, on a thread, and out of this match's own share."""
        if not self.ending and self.computers.note(recorded):
            for seat, order in await self._on_thread(self.computers.think, recorded):
                self._roster.give(seat, order)

    async def _rest(self, recorded: RecordedGame) -> None:
        due, now = self._due(), self._loop.time()
        if due <= now or self._jobs:
            await asyncio.sleep(0)
        elif not self._roster.subscribers.in_sync:
            await self.sleep(min(due, now + _BUFFER_POLL_SECONDS))
        elif due == self._schedule.due and self.speed <= 1 and not self._config.computers:
            await self._doze(recorded, due)
        else:
            await self.sleep(due)

    async def _doze(self, recorded: RecordedGame, due: float) -> None:
        """Sleep through the light ticks. Waking for one would cost a fifth as much as taking it."""
        self._dozing = recorded
        self._set_alarm(due)
        try:
            await self.sleep(math.inf)
        finally:
            self._dozing = None

    def _set_alarm(self, due: float) -> None:
        if due != self._alarm_at:
            self._alarm_at = due
            self._services.alarms.call_at(due, self._on_alarm)

    def _on_alarm(self, due: float) -> None:
        """Take the tick that is due if it is light, and wake `play` for anything else."""
        if due != self._alarm_at:  # the clock has been set since
            return
        recorded, self._alarm_at = self._dozing, None
        try:
            if recorded and self._take_light_tick(recorded, due):
                self._set_alarm(due + self._schedule.period)
            elif recorded:
                self.wake()
        except Exception as error:
            self._dozing = None
            if self._sleeper is not None and not self._sleeper.done():
                self._sleeper.set_exception(error)

    def _take_light_tick(self, recorded: RecordedGame, due: float) -> bool:
        """Whether the match has ticked, and has nothing to do until its next tick is due."""
        now, orders, subscribers = self._loop.time(), self._orders(), self._roster.subscribers
        if not (now - due < PERIOD and subscribers and self._is_light(recorded, orders)):
            return False
        self._note_lateness(now)
        plan = subscribers.plan_tick()
        worked = self._work(recorded, orders, plan)
        self.share.charge(worked[-1], now)
        self._finish_tick(recorded, orders, plan, worked)
        return subscribers.in_sync

    def _due(self) -> float:
        """When the next tick should begin. With nobody connected, the clock holds."""
        if self._steps:
            return 0
        if self.paused or not self._roster.subscribers:
            self._schedule.stop()
            self._deadline = None
            return math.inf
        if self._config.mode == "realtime":
            return self._schedule.due or self._schedule.start(self._loop.time(), self.speed)
        if self._deadline is None:
            self._deadline = self._loop.time() + self._config.deadline_ms / 1000
        return 0 if self._all_answered() else self._deadline

    def _all_answered(self) -> bool:
        return all(seat.done_tick >= self.tick or not seat.expected for seat in self._roster.seats)

    async def _send_keyframes(self, recorded: RecordedGame) -> None:
        plan = self._roster.subscribers.plan_keyframes()
        if plan.deliveries:
            payloads = await self._on_thread(lambda game: plan.encode(game.view), recorded)
            self._roster.subscribers.deliver(plan, payloads)

    async def _run_job(self, recorded: RecordedGame) -> None:
        job = self._jobs[0]  # it stays queued until it has a result, so a failure answers it too
        try:
            job.result.set_result(await self._on_thread(job.work, recorded))
        except Denied as denial:
            job.result.set_exception(denial)
        self._jobs.popleft()

    async def _may_go(self, due: float, now: float) -> bool:
        """A tick that the clock does not hold to the normal pace waits behind lighter matches'."""
        paced = self.speed <= 1 and self._config.mode == "realtime" and not self._steps
        if paced and now - due < PERIOD:
            return True
        await self._services.scheduler.loop_turn(self.share, overdue=paced)
        return not self.ending and self._due() <= self._loop.time()

    async def _tick(self, recorded: RecordedGame) -> None:
        self._note_lateness(self._loop.time())
        orders, plan = self._orders(), self._roster.subscribers.plan_tick()
        if self._is_light(recorded, orders):
            worked = self._work(recorded, orders, plan)
            self.share.charge(worked[-1], self._loop.time())
        else:
            worked = await self._on_thread(self._work, recorded, orders, plan)
        self._finish_tick(recorded, orders, plan, worked)
        while self._steps and self._steps[0][0] <= self.tick:
            self._steps.popleft()[1].set_result(None)

    def _orders(self) -> list[QueuedOrder]:
        orders = self._roster.orders()
        if self._scripts:
            orders[:0] = (QueuedOrder(None, 0, order) for order, _ in self._scripts)
        return orders

    def _is_light(self, recorded: RecordedGame, orders: list[QueuedOrder]) -> bool:
        return (
            self.script_watch is None
            and self._light_ticks.covers(recorded, orders)
            and not self.guard.suspects(self.tick)
        )

    def _finish_tick(
        self, recorded: RecordedGame, orders: list[QueuedOrder], plan: Plan, worked: _Worked
    ) -> None:
        refusals, payloads, seconds, cost = worked
        self._services.metrics.tick_seconds.observe(seconds)
        self._light_ticks.note(cost, recorded)
        self.tick, self._deadline = recorded.tick, None
        if orders:
            self._answer(orders, refusals)
        self._roster.subscribers.deliver(plan, payloads)
        self._check_end(recorded)

    def _on_thread(
        self, work: Callable[..., T], recorded: RecordedGame, *args: Any
    ) -> asyncio.Future[T]:
        self.share.solo = self.guard.suspects(self.tick)
        return self._services.scheduler.run(self.share, self._guarded, work, recorded, *args)

    def _guarded(self, work: Callable[..., T], recorded: RecordedGame, *args: Any) -> T:
        self.guard.enter(recorded.tick)
        try:
            return work(recorded, *args)
        finally:
            self.guard.leave()

    def _work(self, recorded: RecordedGame, orders: list[QueuedOrder], plan: Plan) -> _Worked:
        meter = self._services.scheduler.meter
        began, began_working = time.perf_counter(), meter()
        self.guard.enter(recorded.tick)
        try:
            refusals = recorded.step(orders) if orders else ()
            payloads = None if orders else self._quiet_ticks.step(recorded, plan)
            if payloads is None:
                self.guard.enter(recorded.tick)
                payloads = plan.encode(recorded.view)
        finally:
            self.guard.leave()
        for event in recorded.events:
            if event.type == "route_wait_end":
                self._services.metrics.route_waits.observe(event.ticks)
        return refusals, payloads, time.perf_counter() - began, meter() - began_working

    def _note_lateness(self, now: float) -> None:
        if self._steps:
            return
        metrics = self._services.metrics
        if self._config.mode == "step":
            if not self._all_answered():
                metrics.deadlines.inc()
            return
        late = self._schedule.begin_tick(now)
        metrics.lateness.observe(late)
        if late > self._schedule.period:
            metrics.overruns.inc()
        # One that takes more than its share, or waits for its own script, is no overload.
        waited = self.script_watch is not None and self.script_watch.slow
        if self.speed <= 1 and self.share.light and not waited:
            self._services.load.note(late, now)

    def _answer(self, orders: list[QueuedOrder], refusals: Sequence[str | None]) -> None:
        for (player, seq, _), refusal in zip(orders, refusals, strict=True):
            answer = answer_for(seq, self.tick, refusal)
            if player is None:
                self._scripts.pop(0)[1].set_result(answer)
            else:
                self._roster.seats[player].answer(answer)
        refused = sum(refusal is not None for refusal in refusals)
        self._services.metrics.orders.labels("refused").inc(refused)
        self._services.metrics.orders.labels("applied").inc(len(orders) - refused)

    def _check_end(self, recorded: RecordedGame) -> None:
        if recorded.game.outcome is not None:
            self.end("decided")
        elif self.tick >= self._config.ticks:
            self.end("tick_limit")
