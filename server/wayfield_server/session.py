"""One client's conversation, whatever carries it.

A transport makes `Session(registry, link, encoding)` for each connection, and then calls:

    heard()            whenever any bytes arrive, even part of a message
    receive(payload)   with each whole message, of at most CLIENT_FRAME_BYTES_MAX
    rest_seconds()     after each, to learn how long to leave the connection unread
    drop(code, text)   to refuse the connection with a reason
    closed()           when the connection is gone

None of them waits or raises. Heartbeats, limits, seats and fog all happen from here on.
"""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from wayfield_protocol import messages as wire
from wayfield_protocol.encodings import BadMessage, Encoding
from wayfield_protocol.framing import SERVER_FRAME_BYTES_MAX
from wayfield_server.access import Denied, unlocks
from wayfield_server.allowances import MESSAGE_BYTES_MIN, Allowance, MatchQuota
from wayfield_server.lockstep import require_same_rules
from wayfield_server.logs import log_failure
from wayfield_server.match import Match
from wayfield_server.match_registry import MatchRegistry
from wayfield_server.peer import Link, Peer
from wayfield_server.scheduler import Share
from wayfield_server.seats import Seat

T = TypeVar("T")

_ROUTES_WAITING_MAX = 64
_JOIN_REQUESTS = 4  # more, for its keyframe and for telling everyone in the match
_STATE_REQUESTS = 100  # more, for saving a whole match
_LISTED_PER_REQUEST = 16  # matches
_WRONG_SECRET_SECONDS = 0.2  # of the request limit, which keeps guessing slow


class Session(Peer):
    def __init__(self, registry: MatchRegistry, link: Link, encoding: Encoding) -> None:
        super().__init__(link, encoding, registry.metrics)
        self._registry = registry
        self._settings = registry.settings
        self._loop = registry.services.loop
        self._greeted = False
        self._match_id = ""  # not the match itself, which an idle client would keep in memory
        self._created = MatchQuota(
            self._settings.max_matches_each, "matches for each connection", registry.matches
        )
        self._share = Share()
        self._recallable: Path | None = None  # the replay of the last match entered in lockstep
        self._recalling: asyncio.Future[bytes] | None = None
        self._replies: set[asyncio.Future[Any]] = set()
        now = self._loop.time()
        self._address = registry.addresses.find(link.address.rpartition(":")[0], now)
        self._allowance = Allowance(self._settings, self._address, now)
        self._silent_beats = self._stalled_beats = 0
        self._taken_bytes = self._queued_bytes = 0  # in all, by the last beat
        self._ping: tuple[int, float] | None = None  # the one being timed
        self._nonce = 0
        timer = self._loop.call_later(registry.settings.timeout_seconds, self._hello_is_late)
        self._stop_timer: Callable[[], object] = timer.cancel
        registry.peers.add(self)
        self._address.connections += 1
        if len(registry.peers) > registry.settings.max_connections:
            self.drop(
                "server_full", f"the limit is {registry.settings.max_connections} connections"
            )
        elif 0 < (limit := self._address.connections_max) < self._address.connections:
            self.drop("server_full", f"the limit is {limit} connections for each address")

    @property
    def match(self) -> Match | None:
        """The match that it plays in or watches."""
        match = self._registry.matches.get(self._match_id)
        return match if match and self in match.roster.subscribers else None

    @property
    def seat(self) -> Seat | None:
        return match.roster.seat_of(self) if (match := self.match) else None

    def heard(self) -> None:
        self._silent_beats = 0

    def receive(self, payload: bytes) -> None:
        if not self.open:
            return
        self.metrics.received_bytes.inc(len(payload))
        paced = False
        try:
            paced = self._dispatch(self._decode(payload))
        except BadMessage as fault:
            self._refuse_malformed(fault, len(payload))
        except Exception as error:
            log_failure("session_failed", error, address=self.link.address)
            self.drop("internal", "the server met an internal error")
        size = len(payload) if paced else max(len(payload), MESSAGE_BYTES_MIN)
        self._allowance.charge_read(size, self._loop.time())
        if self.link.backlog > SERVER_FRAME_BYTES_MAX // 2:
            self.drop("slow_reader", "this connection asks for more than it reads")

    def received_control(self) -> None:
        """Count a frame that only the transport reads."""
        self._allowance.charge_read(MESSAGE_BYTES_MIN, self._loop.time())

    def rest_seconds(self) -> float:
        return self._allowance.rest_seconds(self._loop.time())

    def closed(self) -> None:
        super().closed()
        self._stop_timer()
        if self._recalling:
            self._recalling.cancel()
        if self in self._registry.peers:
            self._registry.peers.remove(self)
            self._address.connections -= 1
        if match := self.match:
            match.release(self, for_good=False)

    def _decode(self, payload: bytes) -> Any:
        return self.encoding.from_client(payload)

    def _handle(self, message: Any) -> bool | None:
        return _HANDLERS[type(message)](self, message)

    def _dispatch(self, message: Any) -> bool:
        """True if the match's own clock limits such messages, as step mode needs it to."""
        if not self._greeted:
            self._greet(message)
            return False
        try:
            if isinstance(message, wire.Request) and not self._spend(1):
                limit = self._settings.requests_per_second
                raise Denied("rate_limited", f"the limit is {limit} requests a second")
            return bool(self._handle(message))
        except Denied as denial:
            self._deny(getattr(message, "ref", 0), denial)
            return False

    def _spend(self, requests: float) -> bool:
        return self._allowance.take_requests(requests, self._loop.time())

    def _deny(self, ref: int, denial: Denied) -> None:
        if denial.code in ("bad_password", "bad_token"):
            self._spend(_WRONG_SECRET_SECONDS * self._settings.requests_per_second)
        self.metrics.errors.labels(denial.code).inc()
        self.send(wire.Error(ref, denial.code, str(denial)))

    def _refuse_malformed(self, fault: BadMessage, size: int) -> None:
        if not self._greeted:
            self.drop("bad_hello", str(fault))
        elif not self._allowance.take_fault(size, self._loop.time()):
            self.drop("too_many_faults", f"too many faults; the last was a {fault}")
        elif fault.seq:
            self.metrics.orders.labels("malformed").inc()
            self.send(wire.Refused(fault.seq, "malformed", message=str(fault)))
        else:
            self._deny(fault.ref, Denied("malformed", str(fault)))

    def _reply(
        self, ref: int, work: Awaitable[T], reply: Callable[[T], wire.ServerMessage]
    ) -> None:
        """Answer a request once its work is done, without holding up the next message."""

        def finish(done: asyncio.Future[T]) -> None:
            self._replies.discard(done)
            try:
                self.send(reply(done.result()))
            except Denied as denial:
                self._deny(ref, denial)
            except asyncio.CancelledError:
                pass
            except Exception as error:
                log_failure("request_failed", error, address=self.link.address)
                self._deny(ref, Denied("internal", "the server met an internal error"))

        self._replies.add(future := asyncio.ensure_future(work))
        future.add_done_callback(finish)

    # Greeting and heartbeats.

    def _greet(self, hello: wire.ClientMessage) -> None:
        settings = self._settings
        if not isinstance(hello, wire.Hello):
            self.drop("bad_hello", "the first message must be `hello`")
        elif hello.protocol != wire.VERSION:
            self.drop("bad_version", f"this server speaks protocol version {wire.VERSION}")
        elif not self._registry.admits(hello.password):
            self.drop("bad_password", "wrong server password")
        else:
            self._greeted, self.name = True, hello.name
            seconds = settings.heartbeat_seconds, settings.timeout_seconds, settings.rejoin_seconds
            self.send(wire.Welcome(wire.VERSION, *(round(1000 * each) for each in seconds)))
            self._stop_timer()
            self._stop_timer = self._registry.services.heartbeats.start(self._beat)

    def _hello_is_late(self) -> None:
        self.drop("hello_timeout", "no `hello` came in time")

    def _beat(self) -> None:
        """Count beats, not seconds, so that a stall of our own is never held against a client."""
        beats_max = self._settings.timeout_seconds / self._settings.heartbeat_seconds
        backlog, taken = self.link.backlog, self.link.taken
        stalled = backlog > 0 and taken <= self._taken_bytes
        self._stalled_beats = self._stalled_beats + 1 if stalled else 0
        # Our last ping may be stuck behind a large message, so reading that counts as being heard.
        # So does being left unread.
        heard = self._taken_bytes < taken < self._queued_bytes or self.rest_seconds()
        self._taken_bytes, self._queued_bytes = taken, taken + backlog
        self._silent_beats = 0 if heard else self._silent_beats + 1
        if self._stalled_beats > beats_max:
            self.drop("slow_reader", "this connection has stopped reading")
        elif self._silent_beats > beats_max:
            self.drop("timeout", "nothing was heard from this connection")
        else:
            self._nonce += 1
            self._ping = self._ping or (self._nonce, self._loop.time())
            self.send(wire.Ping(self._nonce))

    def _on_ping(self, ping: wire.Ping) -> None:
        self.send(wire.Pong(ping.nonce))

    def _on_pong(self, pong: wire.Pong) -> None:
        if self._ping and pong.nonce >= self._ping[0]:
            self.lag_seconds, self._ping = self._loop.time() - self._ping[1], None
            self.metrics.round_trips.observe(self.lag_seconds)

    def _on_hello(self, _: wire.Hello) -> None:
        raise Denied("malformed", "`hello` is sent only once")

    # The lobby.

    def _on_list(self, request: wire.ListMatches) -> None:
        self._require_reading()
        listing = self._registry.listing()
        self._spend(len(listing) // _LISTED_PER_REQUEST)
        self._send_large(wire.Matches(request.ref, listing, self._registry.catalogue.names))

    def _send_large(self, reply: wire.ServerMessage) -> None:
        payload = self.encoding.encode(reply)
        self._allowance.charge_reply(len(payload), self._loop.time())
        self.send_encoded(payload)

    def _on_create(self, request: wire.Create) -> None:
        if not self._registry.may_create(request.admin_token):
            raise Denied("bad_token", "only this server's admin may create a match")
        self._reply(request.ref, self._create(request), lambda created: created)

    async def _create(self, request: wire.Create) -> wire.Created:
        with self._created.promising(), self._address.created.promising():
            match, admin_token = await self._registry.create(request, share=self._share)
        self._created.add(match.config.id)
        self._address.created.add(match.config.id)
        self._allowance.charge_reply(match.public.size(self.encoding), self._loop.time())
        return wire.Created(request.ref, match.info(), admin_token)

    def _on_join(self, request: wire.Join) -> None:
        match = self._match_to_enter(request.match)
        if request.lockstep is not None and not match.config.lockstep:
            raise Denied("no_lockstep", "this match's creator has not allowed players lockstep")
        self._choose_form(match, request.lockstep)
        if request.token:
            seat, token = match.roster.retake(self, request.token), request.token
        else:
            _require_password(match, request.password)
            if match.config.open:
                self._address.entered.require_room(match.config.id)
            seat, token = match.roster.take(self, request.seat)
            if match.config.open:
                self._address.entered.add(match.config.id)
        self._enter(match, request.ref, seat, token)

    def _on_spectate(self, request: wire.Spectate) -> None:
        match = self._match_to_enter(request.match)
        if request.admin_token:
            self._require_admin(match, request.admin_token)
        elif not match.config.observers:
            raise Denied("no_observers", "this match does not allow observers")
        else:
            _require_password(match, request.password)
        self._choose_form(match, request.lockstep)
        self._enter(match, request.ref, None)

    def _choose_form(self, match: Match, lockstep: wire.RulesVersions | None) -> None:
        if lockstep is not None:
            require_same_rules(match.scenario, lockstep)
        self.lockstep = lockstep is not None

    def _enter(self, match: Match, ref: int, seat: Seat | None, token: str = "") -> None:
        self._match_id = match.config.id
        self._recallable = match.replay if self.lockstep else None
        self._spend(_JOIN_REQUESTS + _STATE_REQUESTS * self.lockstep)
        self._allowance.charge_reply(match.public.size(self.encoding), self._loop.time())
        match.admit(self, ref, seat, token)

    def _match_to_enter(self, match_id: str) -> Match:
        if self.match:
            raise Denied("already_joined", "leave this connection's match first")
        self._require_reading()
        if over := self._registry.results.get(match_id):
            self.send(over)
        return self._registry.find(match_id) if match_id else self._registry.open_match()

    def _require_reading(self) -> None:
        if self.link.backlog > self._settings.buffer_bytes:
            raise Denied("try_again", "read what has been sent before asking for more")

    def _on_leave(self, request: wire.Leave) -> None:
        match, self._recallable = self._joined(), None
        match.release(self, for_good=True)
        self.send(wire.Ok(request.ref, match.tick_loop.tick))

    def _joined(self) -> Match:
        if match := self.match:
            return match
        raise Denied("not_joined", "this connection is in no match")

    # Playing.

    def _on_ready(self, _: wire.Ready) -> None:
        match, seat = self._joined(), self.seat
        if seat and not seat.ready:
            seat.ready = True
            match.changed()

    def _on_order(self, message: wire.Submit) -> bool:
        match, seat = self.match, self.seat
        if match and seat:
            return match.roster.submit(seat, message.seq, message.order, match.tick_loop.tick)
        self.metrics.orders.labels("no_seat").inc()
        self.send(wire.Refused(message.seq, "no_seat", message="this connection has no seat"))
        return False

    def _on_done(self, done: wire.Done) -> bool:
        match, seat = self.match, self.seat
        if match and seat and done.tick > seat.done_tick:
            seat.done_tick = done.tick
            match.tick_loop.wake()
            return done.tick <= match.tick_loop.tick
        return False

    def _on_route(self, request: wire.AskRoute) -> None:
        match, seat = self._joined(), self.seat
        if len(self._replies) >= _ROUTES_WAITING_MAX:
            raise Denied("rate_limited", f"{_ROUTES_WAITING_MAX} requests are already waiting")
        work = match.route(seat.player if seat else None, request.unit, request.to)
        self._reply(request.ref, work, lambda points: wire.Path(request.ref, tuple(points)))

    def _on_recall(self, request: wire.Recall) -> None:
        """It reads only the replay, so it works after `over` too."""
        if self._recallable is None:
            raise Denied("no_lockstep", "this connection has not joined a match in lockstep")
        if self._recalling and not self._recalling.done():
            raise Denied("rate_limited", "a `recall` is already waiting")
        self._require_reading()
        self._spend(_STATE_REQUESTS)
        work = self._registry.services.recaller.save_at(self._recallable, request.tick, self._share)
        self._recalling = asyncio.ensure_future(work)
        self._reply(request.ref, self._recalling, lambda save: wire.Recalled(request.ref, save))

    # Admins.

    def _require_admin(self, match: Match, token: str) -> Match:
        if not self._registry.is_admin(token, match):
            raise Denied("bad_token", "that is not an admin token for this match")
        return match

    def _on_control(self, request: wire.Control) -> None:
        match = self._require_admin(self._registry.find(request.match), request.admin_token)
        work = match.control(request) or self._registry.summary(match)
        self._reply(request.ref, work, lambda _: wire.Ok(request.ref, match.tick_loop.tick))

    def _on_script(self, request: wire.Script) -> None:
        match = self._require_admin(self._registry.find(request.match), request.admin_token)

        def reply(answer: wire.Ack | wire.Refused) -> wire.Ok:
            if isinstance(answer, wire.Refused):
                raise Denied("refused", f"the order was refused: {answer.reason}")
            return wire.Ok(request.ref, answer.tick)

        self._reply(request.ref, match.tick_loop.script(request.order), reply)


def _require_password(match: Match, password: str) -> None:
    kept = match.config.password_digest
    if kept and not unlocks(password, kept, salt=match.config.id):
        raise Denied("bad_password", "wrong match password")


_HANDLERS: dict[type, Callable[[Session, Any], bool | None]] = {
    wire.Hello: Session._on_hello,
    wire.Ping: Session._on_ping,
    wire.Pong: Session._on_pong,
    wire.ListMatches: Session._on_list,
    wire.Create: Session._on_create,
    wire.Join: Session._on_join,
    wire.Spectate: Session._on_spectate,
    wire.Recall: Session._on_recall,
    wire.Leave: Session._on_leave,
    wire.Ready: Session._on_ready,
    wire.Submit: Session._on_order,
    wire.Done: Session._on_done,
    wire.AskRoute: Session._on_route,
    wire.Control: Session._on_control,
    wire.Script: Session._on_script,
}
