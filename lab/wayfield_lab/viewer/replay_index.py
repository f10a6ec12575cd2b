"""What the viewer needs from all of a replay: when each entity lived, and what was said."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np

from wayfield_protocol.events import Event
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.snapshots import no_rows


class Life(msgspec.Struct):
    kind: int
    owner: int
    first_tick: int
    last_tick: int | None = None  # None if it outlasts the replay


class ReplayIndex(NamedTuple):
    lives: dict[int, Life]
    chat: list[Event]


def index_of(frames: Iterable[Frame]) -> ReplayIndex:
    index, before = ReplayIndex({}, []), no_rows()["id"]
    for frame in frames:
        ids = frame.rows["id"]
        if not np.array_equal(ids, before):
            new = frame.rows[~np.isin(ids, before)]
            for entity, kind, owner in new[["id", "kind", "owner"]].tolist():
                index.lives[entity] = Life(kind, owner, frame.tick)
            for entity in np.setdiff1d(before, ids).tolist():
                index.lives[entity].last_tick = frame.tick - 1
            before = ids
        index.chat.extend(event for event in frame.events if event.type in ("chat", "told"))
    return index
