"""The envelope round a saved match, the same for every ruleset.

    | magic, 8 | format, u16 | xxh3 of the rest, u64 | zstd frame of a msgpack `Save` |

Integers are little-endian. A reader skips the keys of `Save` that it does not know.
"""

import struct
from collections.abc import Sequence
from typing import Annotated

import msgspec
import xxhash
import zstandard

from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.limits import UNPACKED_BYTES_MAX
from wayfield_protocol.orders import Order, SetVars
from wayfield_protocol.rulesets import AnyScenario
from wayfield_sim.compiler.store import Store
from wayfield_sim.declared import SavedArray, dump

MAGIC = b"WAYFSAVE"
FORMAT_VERSION = 1
_HEADER = struct.Struct("<8sHQ")

Word = Annotated[int, msgspec.Meta(ge=-(1 << 63), le=(1 << 63) - 1)]


class ScriptSave(msgspec.Struct, frozen=True, omit_defaults=True):
    """A script's `vars`, and the orders that it gave after the last step. None of its code."""

    vars: SetVars = msgspec.field(default_factory=SetVars)
    orders: tuple[tuple[Word | None, Order], ...] = ()


class Save(msgspec.Struct, frozen=True):
    """A match between two steps. `arrays` is for `declared.load`, which checks its values."""

    scenario: AnyScenario
    seed: Word
    rules_version: int
    pending: tuple[tuple[Word | None, Order], ...]
    arrays: dict[str, SavedArray]
    script: ScriptSave = msgspec.field(default_factory=ScriptSave)


def check_word(value: int, what: str) -> int:
    """A caller's seed or player number as a plain integer that kernels and saves can hold."""
    return checked(value, Word, what)


def pack_save(
    scenario: AnyScenario,
    seed: int,
    rules_version: int,
    pending: Sequence[tuple[int | None, Order]],
    store: Store,
    script: ScriptSave | None = None,
) -> bytes:
    """The bytes that stand for a match, its queued orders included."""
    save = Save(scenario, seed, rules_version, tuple(pending), dump(store), script or ScriptSave())
    return seal(msgspec.msgpack.encode(save))


def seal(body: bytes) -> bytes:
    """Compress an encoded `Save` and put the header before it."""
    frame = zstandard.compress(body, level=1)
    return _HEADER.pack(MAGIC, FORMAT_VERSION, xxhash.xxh3_64_intdigest(frame)) + frame


def unpack_save(data: bytes) -> Save:
    """Open what `pack_save` made. Anything else raises `InputError`."""
    if len(data) < _HEADER.size or data[: len(MAGIC)] != MAGIC:
        raise InputError("this is not a Wayfield saved state")
    _, version, checksum = _HEADER.unpack_from(data)
    frame = data[_HEADER.size :]
    if version != FORMAT_VERSION:
        raise InputError(f"saved state: format {version} is unknown, from a later release?")
    if xxhash.xxh3_64_intdigest(frame) != checksum:
        raise InputError("saved state: the checksum is wrong, so it is cut short or corrupt")
    try:
        if not 0 <= zstandard.frame_content_size(frame) <= UNPACKED_BYTES_MAX:
            raise InputError(f"saved state: its size is not stated, or over {UNPACKED_BYTES_MAX:,}")
        return msgspec.msgpack.decode(zstandard.decompress(frame), type=Save)
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"saved state: {error}") from None
