"""Running a started match: deciding when each tick is due, taking it, and sending it out."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wayfield_protocol.messages import Ack, Refused, Update
from wayfield_protocol.orders import Order
from wayfield_server.access import Denied
from wayfield_server.clock import TickSchedule
from wayfield_server.recorded_game import RecordedGame, ViewKey
from wayfield_server.recording import SEGMENT_TICKS
from wayfield_server.replay_folder import MatchConfig
from wayfield_server.roster import Roster
from wayfield_server.seats import QueuedOrder, answer_for
from wayfield_server.services import Services
from wayfield_server.subscribers import Deliveries

_INLINE_SECONDS_MAX = 0.003  # ticks that cost less than this are not worth a thread
_INLINE_UNITS_MAX = 32  # given orders in one tick
_BUFFER_POLL_SECONDS = 0.05
_QUEUE_MAX = 1024


class _Job(NamedTuple):
    work: Callable[[RecordedGame], Any]
    result: asyncio.Future[Any]


class TickLoop:
    """The only user of a match's game. Anything else that needs it waits its turn in `ask`."""

    def __init__(self, services: Services, config: MatchConfig, roster: Roster) -> None:
        self._services = services
        self._loop = services.loop
        self._config = config
        self._roster = roster
        self.tick = 0
        self.paused = config.paused
        self.speed = config.speed
        self.ending: str | None = None
        self._schedule = TickSchedule(next(services.numbers))
        self._deadline: float | None = None
        self._cost = math.inf  # recent processor seconds a tick
        self._jobs: deque[_Job] = deque()
        self._scripts: list[tuple[Order, asyncio.Future[Ack | Refused]]] = []
        self._steps: deque[tuple[int, asyncio.Future[None]]] = deque()  # ticks to reach, paused
        self._sleeper: asyncio.Future[None] | None = None

    # What the rest of the server may ask for.

    def wake(self) -> None:
        """Something has changed that may make a tick due."""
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

    def fail_pending(self) -> None:
        self.cancel_steps()
        for _, result in (*self._jobs, *self._scripts):
            result.set_exception(Denied("match_over", "the match is over"))
        self._jobs.clear()
        self._scripts.clear()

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
        while not self.ending:
            if not self._roster.subscribers.in_sync:
                await self._send_keyframes(recorded)
            if self._jobs:
                await self._run_job(recorded)
            if self.ending:
                return
            if self._due() <= self._loop.time():
                await self._tick(recorded)
            if not self.ending:
                await self._rest()

    async def _rest(self) -> None:
        due, now = self._due(), self._loop.time()
        if due <= now or self._jobs:
            await asyncio.sleep(0)
        elif self._roster.subscribers.in_sync:
            await self.sleep(due)
        else:
            await self.sleep(min(due, now + _BUFFER_POLL_SECONDS))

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
        if plan := self._roster.subscribers.plan_keyframes():
            keys = {key for _, key in plan}
            views = await self._services.on_tick_thread(recorded.views, keys)
            self._roster.subscribers.deliver(plan, views)

    async def _run_job(self, recorded: RecordedGame) -> None:
        job = self._jobs[0]  # it stays queued until it has a result, so a failure answers it too
        try:
            job.result.set_result(await self._services.on_tick_thread(job.work, recorded))
        except Denied as denial:
            job.result.set_exception(denial)
        self._jobs.popleft()

    async def _tick(self, recorded: RecordedGame) -> None:
        self._note_lateness()
        orders = [QueuedOrder(None, 0, order) for order, _ in self._scripts] + self._roster.orders()
        plan = self._roster.subscribers.plan_tick()
        if self._is_light(orders):
            refusals, views = self._work(recorded, orders, plan)
        else:
            refusals, views = await self._services.on_tick_thread(
                self._work, recorded, orders, plan
            )
        self.tick, self._deadline = recorded.tick, None
        if orders:
            self._answer(orders, refusals)
        self._roster.subscribers.deliver(plan, views)
        while self._steps and self._steps[0][0] <= self.tick:
            self._steps.popleft()[1].set_result(None)
        self._check_end(recorded)

    def _is_light(self, orders: list[QueuedOrder]) -> bool:
        """Whether the coming tick is safe to take on the event loop."""
        saves_checkpoint = (self.tick + 1) % SEGMENT_TICKS == 0
        ordered = sum(len(getattr(queued.order, "units", ())) for queued in orders)
        return (
            self._cost < _INLINE_SECONDS_MAX
            and ordered < _INLINE_UNITS_MAX
            and not saves_checkpoint
        )

    def _work(
        self, recorded: RecordedGame, orders: list[QueuedOrder], plan: Deliveries
    ) -> tuple[Sequence[str | None], dict[ViewKey, Update]]:
        began, began_working = time.perf_counter(), time.thread_time()
        keys = {key for _, key in plan}
        refusals = recorded.step(orders, observed=any(key.player is None for key in keys))
        views = recorded.views(keys)
        for event in recorded.events:
            if event.type == "route_wait_end":
                self._services.metrics.route_waits.observe(event.ticks)
        seconds = time.perf_counter() - began
        self._services.metrics.tick_seconds.observe(seconds)
        # Quick to leave the event loop and slow to return to it.
        cost = time.thread_time() - began_working
        self._cost = cost if self._cost == math.inf else max(cost, 0.8 * self._cost)
        return refusals, views

    def _note_lateness(self) -> None:
        if self._steps:
            return
        metrics, now = self._services.metrics, self._loop.time()
        if self._config.mode == "step":
            if not self._all_answered():
                metrics.deadlines.inc()
            return
        late = self._schedule.begin_tick(now)
        metrics.lateness.observe(late)
        if late > self._schedule.period:
            metrics.overruns.inc()
        if self.speed <= 1:  # a match that asked for more than it can do is not an overload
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
