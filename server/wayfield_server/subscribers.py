"""Who is sent a match's views, and who must skip ahead because they are not reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from wayfield_protocol.encodings import Encoding
from wayfield_protocol.messages import ServerMessage
from wayfield_server.peer import Peer
from wayfield_server.recorded_game import ViewKey


@dataclass(eq=False)
class _Subscriber:
    peer: Peer
    delta: ViewKey
    keyframe: ViewKey
    in_sync: bool = False  # it was sent the last view, so a delta will do


_IN_SYNC = attrgetter("in_sync")

Deliveries = list[tuple[_Subscriber, ViewKey]]


def encode_views(plan: Deliveries, views: Mapping[ViewKey, ServerMessage]) -> list[bytes]:
    """The payload of each delivery. Those that are alike are encoded once. Any thread may call."""
    made: dict[tuple[ViewKey, Encoding], bytes] = {}
    payloads = []
    for subscriber, key in plan:
        encoding = subscriber.peer.encoding
        payload = made.get((key, encoding))
        if payload is None:
            payload = made[key, encoding] = encoding.encode(views[key])
        payloads.append(payload)
    return payloads


class Subscribers:
    def __init__(self, buffer_bytes: int) -> None:
        self._buffer_bytes = buffer_bytes
        self._by_peer: dict[Peer, _Subscriber] = {}

    def __len__(self) -> int:
        return len(self._by_peer)

    def __contains__(self, peer: Peer) -> bool:
        return peer in self._by_peer

    def add(self, peer: Peer, player: int | None) -> None:
        delta = ViewKey(None if peer.lockstep else player, False, peer.lockstep)
        self._by_peer[peer] = _Subscriber(peer, delta, delta._replace(keyframe=True))

    def remove(self, peer: Peer) -> None:
        self._by_peer.pop(peer, None)

    def clear(self) -> None:
        self._by_peer.clear()

    def tell(self, message: ServerMessage) -> None:
        encodings = {peer.encoding for peer in self._by_peer}
        payloads = {encoding: encoding.encode(message) for encoding in encodings}
        for peer in self._by_peer:
            peer.send_encoded(payloads[peer.encoding])

    @property
    def in_sync(self) -> bool:
        return all(map(_IN_SYNC, self._by_peer.values()))

    def plan_tick(self) -> Deliveries:
        """Who gets the coming tick, and in which form. A full buffer is given nothing."""
        plan = []
        for subscriber in self._by_peer.values():
            if self._has_room(subscriber):
                key = subscriber.delta if subscriber.in_sync else subscriber.keyframe
                plan.append((subscriber, key))
            else:
                subscriber.in_sync = False
                subscriber.peer.metrics.skipped_views.inc()
        return plan

    def plan_keyframes(self) -> Deliveries:
        """Who has just arrived, or has emptied their buffer, and can be shown the present."""
        behind = (each for each in self._by_peer.values() if not each.in_sync)
        return [(each, each.keyframe) for each in behind if self._has_room(each)]

    def deliver(self, plan: Deliveries, payloads: Sequence[bytes]) -> None:
        for (subscriber, _), payload in zip(plan, payloads, strict=True):
            if self._by_peer.get(subscriber.peer) is subscriber:  # it may have left during the step
                subscriber.in_sync = True
                subscriber.peer.send_encoded(payload)

    def _has_room(self, subscriber: _Subscriber) -> bool:
        room = self._buffer_bytes if subscriber.in_sync else self._buffer_bytes // 4
        return subscriber.peer.link.backlog <= room
