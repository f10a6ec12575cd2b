"""The records of a .wfr replay. docs/replays.md gives their order and meaning.

    file:    | MAGIC | record | record | ...
    record:  | kind u8 | length u32 | CRC-32 of payload | CRC-32 of those 9 bytes | payload |

The head has its own checksum so that a damaged length is never mistaken for a cut file. Readers
skip kinds of record and fields that they do not know; anything else needs a new `FORMAT_VERSION`.
"""

import struct
from enum import IntEnum
from typing import Annotated, Any, ClassVar
from zlib import crc32

import msgspec
from msgspec import Meta

from wayfield_protocol.events import Event, Outcome, Resources
from wayfield_protocol.fields import PlayerId, Tick
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.limits import PLAYERS_MAX, UNPACKED_BYTES_MAX
from wayfield_protocol.snapshots import Delta

MAGIC = b"\x89WFR\r\n\x1a\n"  # as in PNG, a transfer that rewrites text breaks it
FORMAT_VERSION = 1
HEAD = struct.Struct("<BIII")
HEAD_CHECKED = struct.Struct("<BII")
WINDOW_LOG_MAX = 23  # of any zstd frame
LAST_BLOCK = b"\1\0\0"  # a segment's zstd frame is left open; readers close it with this

_encode = msgspec.msgpack.Encoder().encode

Hash = Annotated[bytes, Meta(min_length=8, max_length=8)]
Release = Annotated[str, Meta(pattern=r"^[0-9][0-9A-Za-z.+-]{0,63}\Z")]


class RecordKind(IntEnum):
    HEADER = ord("H")  # a zstd frame of `Header`
    CHECKPOINT = ord("C")  # a saved game, for the segment that follows
    SEGMENT = ord("S")  # `Stamp` of the present tick; starts a new zstd frame with a keyframe
    ORDER = ord("O")  # `RecordedOrder`, for the next tick
    TICK = ord("T")  # `Stamp` after one more step
    NOTE = ord("N")  # `Note`
    END = ord("E")  # `End`


class Versions(msgspec.Struct):
    """The one part of a header that every format version shares."""

    format: int


class Header(Versions):
    """All that the match began with, so that the file stands alone."""

    rules_version: int
    seed: int
    scenario: Any  # once read, a checked `rulesets.AnyScenario`
    track: bool
    columns: list[str]  # of the entity table, when this was recorded
    meta: dict[str, Any] = {}  # whatever the recording program wants to keep
    release: Release = "0.1.0"  # the version that made it; the first did not say


class RecordedOrder(msgspec.Struct, array_like=True, frozen=True):
    """An order from outside the scenario. `player` is None for a script order."""

    player: PlayerId | None
    order: Any  # once read, a dict
    seq: int = 0  # the client's own number for it
    scripted: ClassVar[bool] = False


class ScriptedOrder(RecordedOrder, frozen=True):
    """One that the game's script gave. It is stored in the stamp of the tick before its step."""

    scripted: ClassVar[bool] = True


class Stamp(msgspec.Struct, array_like=True, gc=False):
    """A tick's state hash and its piece of the track."""

    tick: Tick
    hash: Hash
    size: Annotated[int, Meta(ge=0, le=UNPACKED_BYTES_MAX)] = 0  # of the `Track`, unpacked
    blocks: bytes = b""  # carry on the segment's zstd frame
    # What the script ordered after this tick. Being here, no crash can part the two.
    script: list[tuple[PlayerId | None, Any]] = []

    def encode(self) -> bytes:
        """With no script's orders it has only four items, as in the first release."""
        return _encode(self if self.script else (self.tick, self.hash, self.size, self.blocks))


class Track(msgspec.Struct, omit_defaults=True, gc=False):
    """What an observer saw of one tick."""

    delta: Delta
    events: list[Event] = []
    resources: Annotated[tuple[Resources, ...], Meta(max_length=PLAYERS_MAX)] | None = (
        None  # if new
    )
    vars: dict[str, VarValue] | None = None  # the public ones, if new
    projectiles: Delta | None = None  # a keyframe, if any is in flight


class Note(msgspec.Struct, frozen=True):
    """Something done to the match that is no order, such as a pause."""

    tick: Tick
    type: str
    data: dict[str, Any] = {}


class End(msgspec.Struct, frozen=True):
    """Written last. A file without it was cut short, or is still being written."""

    reason: str
    outcome: Outcome | None = None


def pack_record(kind: int, payload: bytes) -> bytes:
    """One record, ready to append."""
    head = HEAD_CHECKED.pack(kind, len(payload), crc32(payload))
    return head + crc32(head).to_bytes(4, "little") + payload
