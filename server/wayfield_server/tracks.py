"""Packing what an observer sees of each tick into a replay's track."""

from collections.abc import Mapping, Sequence

import msgspec
import zstandard

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.replay_format import Stamp, Track
from wayfield_protocol.snapshots import Delta
from wayfield_sim.deltas import whole

# Every running match holds one compressor, so its window is small.
_PACKING = zstandard.ZstdCompressionParameters.from_level(1, window_log=17, hash_log=13)
_encode = msgspec.msgpack.Encoder().encode


class TrackWriter:
    """The track of one segment. Its first delta must be a keyframe."""

    def __init__(self) -> None:
        self._stream = zstandard.ZstdCompressor(compression_params=_PACKING).compressobj()
        self._resources: tuple[Resources, ...] | None = None
        self._vars: Mapping[str, VarValue] = {}

    def fill(
        self,
        stamp: Stamp,
        delta: Delta,
        events: Sequence[Event],
        resources: tuple[Resources, ...],
        public: Mapping[str, VarValue],
        projectiles: Rows,
    ) -> None:
        """Give the segment's next stamp its piece of the track."""
        fresh = None if resources == self._resources else resources
        shown = None if public is self._vars or public == self._vars else dict(public)
        self._resources, self._vars = resources, public
        self.pack(stamp, Track(delta, list(events), fresh, shown, whole(projectiles)))

    def pack(self, stamp: Stamp, track: Track) -> None:
        """In place of `fill`, if the resources and vars are the same and no shot is in flight."""
        piece = _encode(track)
        stamp.size = len(piece)
        stamp.blocks = self._stream.compress(piece)
        stamp.blocks += self._stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
