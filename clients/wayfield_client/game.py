"""Playing or watching one match, through whatever happens to the connection."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from msgspec.structs import replace

from wayfield_client.channel import LOST, Channel, Endpoint, ServerError
from wayfield_client.views import Inbox, with_events_of
from wayfield_protocol import messages as wire
from wayfield_protocol.events import Event
from wayfield_protocol.fields import Point, Tick, checked
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.orders import Chat, GameMessage, Order, parse_order
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.views import View

Answer = wire.Ack | wire.Refused

_PASSING = (LOST, "timeout", "slow_reader", "shutdown", "server_full", "overloaded", "try_again")
_RETRY_SECONDS_FIRST, _RETRY_SECONDS_MAX = 0.05, 1.0
_LEAVING_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Game:
    """A seat, or an observer's place, in one match. Iterate over it for a view each tick."""

    player: int | None
    token: str
    match: wire.MatchInfo
    scenario: AnyScenario
    simulation: Any = None  # in lockstep, from the first view on

    def __init__(self, endpoint: Endpoint, entry: wire.Join | wire.Spectate, ready: bool) -> None:
        self.result: wire.Over | None = None
        self._endpoint = endpoint
        self._entry = entry
        self._ready = ready
        self._channel: Channel | None = None  # set only while joined
        self._inbox = Inbox()
        self._news = asyncio.Event()
        self._error: ServerError | None = None
        self._seq = 0
        self._unanswered: dict[int, tuple[Order, asyncio.Future[Answer]]] = {}
        self._shown: int | None = None
        self._done: int | None = None
        self._sitting_out = 0

    def __aiter__(self) -> "Game":
        return self

    async def __anext__(self) -> View:
        """In step mode, asking for the next view is this seat's answer to the last."""
        skipped, self._sitting_out = self._sitting_out, 0
        last_skipped = None if self._shown is None else min(self._shown + skipped, TICKS_MAX)
        if self.match.mode == "step" and last_skipped is not None and last_skipped != self._done:
            self._done = last_skipped
            self._send_done()
        view = await self._next_view()
        self._shown = view.tick
        with suppress(StopAsyncIteration):
            while skipped and last_skipped is not None and view.tick <= last_skipped:
                view = with_events_of([view], await self._next_view())
                self._shown = view.tick
        return view

    def sit_out(self, ticks: int) -> None:
        """Skip the next `ticks` views. The one after them carries their events.

        In step mode the match does not wait for this seat meanwhile.
        """
        self._sitting_out = checked(ticks, Tick, "ticks")

    async def _next_view(self) -> View:
        while not self._inbox.unread:
            await self._wait_for_news()
        return self._inbox.unread.popleft()

    async def _wait_for_news(self) -> None:
        if self._error:
            raise self._error
        if self.result:
            raise StopAsyncIteration
        self._news.clear()
        await self._news.wait()

    async def send(self, order: Order | dict[str, Any]) -> asyncio.Future[Answer]:
        """Give an order, without waiting. Await the result for its `Ack` or `Refused`.

        A malformed order raises `ValueError`. One that a lost connection interrupts is sent again,
        and runs once.
        """
        parsed = parse_order(order)
        self._seq += 1
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._unanswered[self._seq] = parsed, answer
        if self.result or self._error:
            self._give_up_on_answers()
        elif self._channel:
            self._channel.send(wire.Submit(self._seq, parsed))
        return answer

    async def chat(self, text: str, *, team: bool = False) -> asyncio.Future[Answer]:
        """Say something to everyone, or to this player's team. It arrives as a `chat` event."""
        return await self.send(Chat(text, team))

    async def message(self, data: Any) -> asyncio.Future[Answer]:
        """Send plain data to the game's script."""
        return await self.send(GameMessage(data))

    async def ready(self) -> None:
        """Agree to start, after connecting with `ready=False`."""
        self._ready = True
        if self._channel:
            self._channel.send(wire.Ready())

    async def route(self, unit: int, to: Point) -> list[Point]:
        """The way that one of this player's units would take. Raises `ServerError` if none."""
        while not (self._channel or self.result or self._error):
            self._news.clear()
            await self._news.wait()
        if self.result or not self._channel:
            raise self._error or ServerError("match_over", "the match is over")
        path: wire.Path = await self._channel.request(wire.AskRoute(unit, to))
        return list(path.points)

    # Messages.

    def _on_message(self, message: wire.ServerMessage) -> None:
        if isinstance(message, wire.Update):
            self._inbox.add(message, self.scenario, self.player)
            self._news.set()
        elif isinstance(message, wire.Ack | wire.Refused):
            self._on_answer(message)
        elif isinstance(message, wire.Status):
            self.match = message.match
        elif isinstance(message, wire.Joined):
            self.match, self.scenario = message.match, message.scenario
            self.player, self.token = message.player, message.token
            self._seq = max(self._seq, message.last_seq)
        elif isinstance(message, wire.Over):
            self.result = message
            if message.reason == "failed":
                self._error = ServerError("failed", f"the match stopped: {message.message}")
            self._give_up_on_answers()

    def _on_answer(self, answer: Answer) -> None:
        if answer.seq not in self._unanswered:
            return
        order, future = self._unanswered.pop(answer.seq)
        if not future.done():
            future.set_result(answer)
        if isinstance(answer, wire.Refused) and answer.tick is None:
            # The game never saw it, and a bot that only reads events should still find out.
            tick = self._inbox.tick or 0
            refusal = Event("order_refused", tick, 0, answer.reason, self.player, order.type)
            self._inbox.add_event(refusal)

    def _give_up_on_answers(self) -> None:
        for seq in list(self._unanswered):
            self._on_answer(wire.Refused(seq, "match_over" if self.result else LOST))
        self._news.set()

    def _send_done(self) -> None:
        if self._channel and self._done is not None and self.player is not None:
            self._channel.send(wire.Done(self._done))

    # The connection.

    async def _enter(self, entry: wire.Join | wire.Spectate) -> Channel:
        channel = await Channel.open(self._endpoint, self._on_message)
        try:
            await channel.request(entry)
            await self._prepare()
        except BaseException:
            channel.close()
            raise
        self._channel = channel
        if self._ready and self.player is not None and self.match.state == "lobby":
            channel.send(wire.Ready())
        for seq, (order, _) in self._unanswered.items():
            channel.send(wire.Submit(seq, order))
        self._send_done()
        self._news.set()
        return channel

    async def _prepare(self) -> None:
        """Runs once the scenario is known, and before this seat is ready."""

    async def _reenter(self) -> Channel:
        entry = replace(self._entry, match=self.match.id)
        try:
            if isinstance(entry, wire.Join):
                entry = replace(entry, token=self.token)
            return await self._enter(entry)
        except ServerError as error:
            # A lobby keeps no seat for anyone, so before the start we simply ask for one again.
            if self._inbox.tick is None and error.code in ("bad_token", "no_such_match"):
                return await self._enter(self._entry)
            raise

    async def _stay_connected(self, channel: Channel, patience: float) -> None:
        loop = asyncio.get_running_loop()
        while True:
            error = await asyncio.shield(channel.ended)
            self._channel = None
            pause, give_up_at = _RETRY_SECONDS_FIRST, loop.time() + patience
            while self._channel is None:
                if self.result:
                    return
                if error.code not in _PASSING or loop.time() >= give_up_at:
                    self._error = error
                    self._give_up_on_answers()
                    return
                if pause == _RETRY_SECONDS_FIRST:
                    _log.info("The connection is lost. Trying again for %g s.", patience)
                await asyncio.sleep(pause * random.uniform(0.5, 1))
                pause = min(2 * pause, _RETRY_SECONDS_MAX)
                try:
                    channel = await self._reenter()
                except ServerError as failure:
                    error = failure
                    if error.code == "try_again":  # the server is there, and working on it
                        give_up_at = loop.time() + patience

    async def _leave(self, for_good: bool) -> None:
        if channel := self._channel:
            self._channel = None
            try:
                if for_good and not self.result:
                    with suppress(OSError):
                        await asyncio.wait_for(channel.request(wire.Leave()), _LEAVING_SECONDS)
            finally:
                channel.close()
        self._error = self._error or (
            None if self.result else ServerError(LOST, "this game is closed")
        )
        self._give_up_on_answers()


@asynccontextmanager
async def entered(game: Game, reconnect_seconds: float | None = None) -> AsyncIterator[Game]:
    """Keep a new game connected for the length of the block. `wayfield.connect` says more."""
    channel = await game._enter(game._entry)
    if reconnect_seconds is None:
        reconnect_seconds = channel.welcome.rejoin_ms / 1000 if channel.welcome else 0
    keeper = asyncio.create_task(game._stay_connected(channel, reconnect_seconds))
    finished = False
    try:
        yield game
        finished = True
    finally:
        keeper.cancel()
        await game._leave(for_good=finished)
