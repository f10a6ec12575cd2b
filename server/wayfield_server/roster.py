"""The players and observers of a match: taking seats, watching, dropping out and giving orders."""

from collections.abc import Callable, Mapping

from wayfield_client.standard_bot import StandardBot
from wayfield_protocol.limits import TICKS_PER_SECOND
from wayfield_protocol.messages import Refused
from wayfield_protocol.orders import Order
from wayfield_server.access import Denied, TokenBucket, digest, new_token, unlocks
from wayfield_server.peer import Peer
from wayfield_server.seats import TALK_PER_SECOND, QueuedOrder, Seat
from wayfield_server.services import Services
from wayfield_server.subscribers import Subscribers

_UNITS_PER_ORDER = 256  # a larger selection counts as more orders against the limit


class Roster:
    """`changed` is called whenever a seat does."""

    def __init__(
        self, services: Services, teams: tuple[int, ...], changed: Callable[[], None]
    ) -> None:
        self._services = services
        self._changed = changed
        settings = services.settings
        self.seats = [
            Seat(player, team, TokenBucket(settings.orders_per_second))
            for player, team in enumerate(teams)
        ]
        self.subscribers = Subscribers(settings.buffer_bytes)
        self.started = False
        self._held: dict[Peer, Seat] = {}
        self._may_have_orders = False

    @property
    def full(self) -> bool:
        return not any(seat.free for seat in self.seats)

    @property
    def all_computers(self) -> bool:
        return all(seat.computer for seat in self.seats)

    @property
    def deserted(self) -> bool:
        return not (self.all_computers or any(seat.expected for seat in self.seats))

    def seat_of(self, peer: Peer) -> Seat | None:
        return self._held.get(peer)

    def add_computers(self, levels: Mapping[int, str]) -> None:
        for player, level in levels.items():
            seat = self.seats[player]
            seat.name, seat.computer, seat.ready = StandardBot(level).name, level, True

    def take(self, peer: Peer, wanted: int | None) -> tuple[Seat, str]:
        """Seat a newcomer, and return the token that stands for the seat."""
        if self.started:
            raise Denied("already_started", "the match has started")
        free = (seat for seat in self.seats if seat.free and wanted in (None, seat.player))
        seat = next(free, None)
        if seat is None:
            raise Denied("no_free_seat", "the match has no such seat free")
        token = new_token()
        seat.name, seat.token_digest = peer.name, digest(token)
        self._hold(seat, peer)
        return seat, token

    def retake(self, peer: Peer, token: str) -> Seat:
        """Give a seat back to its token's bearer. The newest connection wins."""
        seat = next((each for each in self.seats if unlocks(token, each.token_digest)), None)
        if seat is None:
            raise Denied("bad_token", "no seat in this match has that token")
        if old := seat.peer:
            del self._held[old]
            self.subscribers.remove(old)
            old.drop("replaced", "a newer connection has taken this seat")
        self._hold(seat, peer)
        return seat

    def _hold(self, seat: Seat, peer: Peer) -> None:
        seat.peer, seat.away_since = peer, None
        self._held[peer] = seat
        self.subscribers.add(peer, seat.player)

    def release(self, peer: Peer, for_good: bool) -> None:
        """Before the start a seat is simply freed. After it, a dropped one is kept for a while."""
        self.subscribers.remove(peer)
        seat = self._held.pop(peer, None)
        if seat is None:
            return
        seat.peer = None
        if not self.started:
            rate_limit = TokenBucket(self._services.settings.orders_per_second)
            self.seats[seat.player] = Seat(seat.player, seat.team, rate_limit)
        elif for_good:
            seat.token_digest = ""
        else:
            seat.away_since = self._services.loop.time()
        self._changed()

    def expire(self, now: float) -> None:
        """Stop waiting for those whose rejoin period is over. Their tokens still work."""
        for seat in self.seats:
            since = seat.away_since
            if since is not None and now - since >= self._services.settings.rejoin_seconds:
                seat.away_since = None
                self._changed()

    def submit(self, seat: Seat, seq: int, order: Order, tick: int) -> bool:
        """Whether the order was queued for the next step."""
        if not seat.is_new(seq):
            return False
        cost = 1 + len(getattr(order, "units", ())) // _UNITS_PER_ORDER
        seconds, talk_limit = tick / TICKS_PER_SECOND, seat.talk_limits.get(type(order))
        if talk_limit and not talk_limit.spend(1, seconds):
            limit = f"the limit is {TALK_PER_SECOND[type(order)]} `{order.type}` orders a second"
        elif seat.rate_limit.spend(cost, seconds):
            seat.waiting[seq], self._may_have_orders = order, True
            return True
        else:
            limit = f"the limit is {self._services.settings.orders_per_second} orders a second"
        self._services.metrics.orders.labels("rate_limited").inc()
        seat.answer(Refused(seq, "rate_limited", message=limit))
        return False

    def give(self, seat: Seat, order: Order) -> None:
        """Queue a computer's order, under the next sequence number."""
        seat.last_seq += 1
        seat.waiting[seat.last_seq], self._may_have_orders = order, True

    def orders(self) -> list[QueuedOrder]:
        """The waiting orders, by seat: which packet happened to come first never matters."""
        orders: list[QueuedOrder] = []
        if self._may_have_orders:
            for seat in self.seats:
                orders += [QueuedOrder(seat.player, *each) for each in seat.waiting.items()]
            self._may_have_orders = bool(orders)
        return orders

    def close(self) -> None:
        """Let go of the peers, and of `changed`, so that no cycle keeps the match in memory."""
        self._changed = lambda: None
        self.subscribers.clear()
        self._held.clear()
        for seat in self.seats:
            seat.peer = None
