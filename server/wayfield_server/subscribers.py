"""Who is sent a match's views, and who must skip ahead because they are not reading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wayfield_protocol.encodings import Encoding
from wayfield_protocol.messages import ServerMessage
from wayfield_server.peer import Peer
from wayfield_server.recorded_game import ViewKey


@dataclass(eq=False)
class _Subscriber:
    peer: Peer
    delta: ViewKey
    keyframe: ViewKey


Deliveries = list[tuple[_Subscriber, ViewKey]]


def encode_views(plan: Deliveries, view: Callable[[ViewKey], ServerMessage]) -> list[bytes]:
    """The payload of each delivery. Those that are alike are encoded once. Any thread may call."""
    made: dict[tuple[ViewKey, Encoding], bytes] = {}
    payloads = []
    for subscriber, key in plan:
        encoding = subscriber.peer.encoding
        payload = made.get((key, encoding))
        if payload is None:
            payload = made[key, encoding] = encoding.encode(view(key))
        payloads.append(payload)
    return payloads


class Subscribers:
    def __init__(self, buffer_bytes: int) -> None:
        self._buffer_bytes = buffer_bytes
        self._by_peer: dict[Peer, _Subscriber] = {}
        self._behind: dict[Peer, _Subscriber] = {}  # not sent the last view, so no delta will do

    def __len__(self) -> int:
        return len(self._by_peer)

    def __contains__(self, peer: Peer) -> bool:
        return peer in self._by_peer

    def add(self, peer: Peer, player: int | None) -> None:
        delta = ViewKey(None if peer.lockstep else player, False, peer.lockstep)
        subscriber = _Subscriber(peer, delta, delta._replace(keyframe=True))
        self._by_peer[peer] = self._behind[peer] = subscriber

    def remove(self, peer: Peer) -> None:
        self._by_peer.pop(peer, None)
        self._behind.pop(peer, None)

    def clear(self) -> None:
        self._by_peer.clear()
        self._behind.clear()

    def tell(self, message: ServerMessage) -> None:
        encodings = {peer.encoding for peer in self._by_peer}
        payloads = {encoding: encoding.encode(message) for encoding in encodings}
        for peer in self._by_peer:
            peer.send_encoded(payloads[peer.encoding])

    @property
    def in_sync(self) -> bool:
        return not self._behind

    def plan_tick(self) -> Deliveries:
        """Who gets the coming tick, and in which form. A full buffer is given nothing."""
        plan = []
        for peer, subscriber in self._by_peer.items():
            if peer not in self._behind and peer.link.backlog <= self._buffer_bytes:
                plan.append((subscriber, subscriber.delta))
            elif self._has_caught_up(peer):
                plan.append((subscriber, subscriber.keyframe))
            else:
                self._behind[peer] = subscriber
                peer.metrics.skipped_views.inc()
        return plan

    def plan_keyframes(self) -> Deliveries:
        """Who has just arrived, or has emptied their buffer, and can be shown the present."""
        behind = self._behind.items()
        return [(each, each.keyframe) for peer, each in behind if self._has_caught_up(peer)]

    def deliver(self, plan: Deliveries, payloads: Sequence[bytes]) -> None:
        for place, (subscriber, _) in enumerate(plan):
            peer = subscriber.peer
            if self._by_peer.get(peer) is subscriber:  # it may have left during the step
                self._behind.pop(peer, None)
                peer.send_encoded(payloads[place])

    def _has_caught_up(self, peer: Peer) -> bool:
        return peer.link.backlog <= self._buffer_bytes // 4
