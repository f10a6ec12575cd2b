"""Who is sent a match's views, and who must skip ahead because they are not reading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wayfield_protocol.encodings import Encoding
from wayfield_protocol.messages import ServerMessage
from wayfield_server.peer import Peer
from wayfield_server.recorded_game import ViewKey


@dataclass(eq=False)
class _Subscriber:
    peer: Peer
    delta: ViewKey
    keyframe: ViewKey


class Plan(NamedTuple):
    """Who is to be sent which form of a view. Those that are alike are encoded once."""

    forms: list[tuple[ViewKey, Encoding]]
    deliveries: list[tuple[_Subscriber, int]]  # with the place of its form

    def encode(self, view: Callable[[ViewKey], ServerMessage]) -> list[bytes]:
        """The payload of each form. Any thread may call."""
        return [encoding.encode(view(key)) for key, encoding in self.forms]


def _plan(wanted: Sequence[tuple[_Subscriber, ViewKey]]) -> Plan:
    places: dict[tuple[ViewKey, Encoding], int] = {}
    deliveries = [
        (each, places.setdefault((key, each.peer.encoding), len(places))) for each, key in wanted
    ]
    return Plan([*places], deliveries)


class Subscribers:
    def __init__(self, buffer_bytes: int) -> None:
        self._buffer_bytes = buffer_bytes
        self._by_peer: dict[Peer, _Subscriber] = {}
        self._behind: dict[Peer, _Subscriber] = {}  # not sent the last view, so no delta will do
        self._usual: Plan | None = None  # a delta for each, until one comes, goes or falls behind

    def __len__(self) -> int:
        return len(self._by_peer)

    def __contains__(self, peer: Peer) -> bool:
        return peer in self._by_peer

    def add(self, peer: Peer, player: int | None) -> None:
        delta = ViewKey(None if peer.lockstep else player, False, peer.lockstep)
        subscriber = _Subscriber(peer, delta, delta._replace(keyframe=True))
        self._by_peer[peer] = self._behind[peer] = subscriber
        self._usual = None

    def remove(self, peer: Peer) -> None:
        self._by_peer.pop(peer, None)
        self._behind.pop(peer, None)
        self._usual = None

    def clear(self) -> None:
        self._by_peer.clear()
        self._behind.clear()
        self._usual = None

    def tell(self, message: ServerMessage) -> None:
        encodings = {peer.encoding for peer in self._by_peer}
        payloads = {encoding: encoding.encode(message) for encoding in encodings}
        for peer in self._by_peer:
            peer.send_encoded(payloads[peer.encoding])

    @property
    def in_sync(self) -> bool:
        return not self._behind

    def plan_tick(self) -> Plan:
        """Who gets the coming tick, and in which form. A full buffer is given nothing."""
        for peer in self._by_peer:
            if peer.link.backlog > self._buffer_bytes:
                self._behind[peer], self._usual = self._by_peer[peer], None
        if self._behind:
            return self._plan_catching_up()
        if self._usual is None:
            self._usual = _plan([(each, each.delta) for each in self._by_peer.values()])
        return self._usual

    def _plan_catching_up(self) -> Plan:
        wanted = []
        for peer, subscriber in self._by_peer.items():
            if peer not in self._behind:
                wanted.append((subscriber, subscriber.delta))
            elif self._has_caught_up(peer):
                wanted.append((subscriber, subscriber.keyframe))
            else:
                peer.metrics.skipped_views.inc()
        return _plan(wanted)

    def plan_keyframes(self) -> Plan:
        """Who has just arrived, or has emptied their buffer, and can be shown the present."""
        behind = self._behind.items()
        return _plan([(each, each.keyframe) for peer, each in behind if self._has_caught_up(peer)])

    def deliver(self, plan: Plan, payloads: Sequence[bytes]) -> None:
        if plan is self._usual:
            for subscriber, place in plan.deliveries:
                subscriber.peer.send_encoded(payloads[place])
            return
        for subscriber, place in plan.deliveries:
            peer = subscriber.peer
            if self._by_peer.get(peer) is subscriber:  # it may have left during the step
                self._behind.pop(peer, None)
                peer.send_encoded(payloads[place])

    def _has_caught_up(self, peer: Peer) -> bool:
        return peer.link.backlog <= self._buffer_bytes // 4
