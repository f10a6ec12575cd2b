"""Who is sent a match's views, and who must skip ahead because they are not reading."""

from collections.abc import Mapping
from dataclasses import dataclass

from wayfield_protocol.messages import ServerMessage, Update
from wayfield_server.peer import Peer
from wayfield_server.stage import Want


@dataclass(eq=False)
class _Watcher:
    peer: Peer
    player: int | None
    in_step: bool = False  # it was sent the last view, so a delta will do


Plan = list[tuple[_Watcher, Want]]


class Audience:
    def __init__(self, buffer_bytes: int) -> None:
        self._buffer_bytes = buffer_bytes
        self._watchers: dict[Peer, _Watcher] = {}

    def __len__(self) -> int:
        return len(self._watchers)

    def __contains__(self, peer: Peer) -> bool:
        return peer in self._watchers

    def add(self, peer: Peer, player: int | None) -> None:
        self._watchers[peer] = _Watcher(peer, player)

    def remove(self, peer: Peer) -> None:
        self._watchers.pop(peer, None)

    def clear(self) -> None:
        self._watchers.clear()

    def tell(self, message: ServerMessage) -> None:
        for peer in list(self._watchers):
            peer.send(message)

    @property
    def in_step(self) -> bool:
        return all(watcher.in_step for watcher in self._watchers.values())

    def plan_tick(self) -> Plan:
        """Who gets the coming tick, and in which form. A full buffer is given nothing."""
        plan = []
        for watcher in self._watchers.values():
            if self._has_room(watcher):
                plan.append((watcher, Want(watcher.player, keyframe=not watcher.in_step)))
            else:
                watcher.in_step = False
                watcher.peer.metrics.skipped_views.inc()
        return plan

    def plan_keyframes(self) -> Plan:
        """Who has just arrived, or has emptied their buffer, and can be shown the present."""
        behind = (each for each in self._watchers.values() if not each.in_step)
        return [(each, Want(each.player, keyframe=True)) for each in behind if self._has_room(each)]

    def deliver(self, plan: Plan, views: Mapping[Want, Update]) -> None:
        for watcher, want in plan:
            if self._watchers.get(watcher.peer) is watcher:  # it may have left during the step
                watcher.in_step = True
                watcher.peer.send(views[want])

    def _has_room(self, watcher: _Watcher) -> bool:
        room = self._buffer_bytes if watcher.in_step else self._buffer_bytes // 4
        return watcher.peer.link.backlog <= room
