"""Packing what an observer sees of each tick into a replay's track."""

from collections.abc import Mapping, Sequence

import msgspec
import zstandard

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.replay_format import Stamp, Track
from wayfield_server import deltas

# Every running match holds one compressor, so its window is small.
_PACKING = zstandard.ZstdCompressionParameters.from_level(1, window_log=17, hash_log=13)


class TrackWriter:
    """The track of one segment. Its first tick is a keyframe."""

    def __init__(self) -> None:
        self._stream = zstandard.ZstdCompressor(compression_params=_PACKING).compressobj()
        self._rows: Rows | None = None
        self._resources: tuple[Resources, ...] | None = None
        self._vars: Mapping[str, VarValue] = {}

    def fill(
        self,
        stamp: Stamp,
        rows: Rows,
        events: Sequence[Event],
        resources: tuple[Resources, ...],
        public: Mapping[str, VarValue],
    ) -> None:
        """Give the segment's next stamp its piece of the track."""
        fresh = None if resources == self._resources else resources
        shown = None if public == self._vars else dict(public)
        delta = deltas.encode(self._rows, rows)
        track = msgspec.msgpack.encode(Track(delta, list(events), fresh, shown))
        self._rows, self._resources, self._vars = rows, resources, public
        stamp.size = len(track)
        stamp.blocks = self._stream.compress(track)
        stamp.blocks += self._stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
