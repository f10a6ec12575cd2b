"""Giving a lean replay its track, by running it under the release that made it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import msgpack
import msgspec
import numpy as np
import zstandard
from numpy.lib.recfunctions import require_fields

from wayfield_lab.replays.frames import Progress
from wayfield_lab.verify.hashes import Verdict
from wayfield_lab.verify.mismatch import Mismatch
from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.replay_format import MAGIC, RecordKind, pack_record
from wayfield_server.exclusive_file import ExclusiveFile
from wayfield_server.tracks import TrackWriter
from wayfield_sim import deltas

_encode = msgspec.msgpack.encode


class _Sent(msgspec.Struct, array_like=True):
    """One frame, as `upgrade_worker` writes it."""

    hash: str
    columns: list[tuple[str, str]]
    table: bytes
    events: list[Event]
    resources: tuple[Resources, ...]
    vars: dict[str, VarValue] = {}
    projectiles: bytes = b""


class _Seen(NamedTuple):
    hash: str
    rows: Rows
    events: list[Event]
    resources: tuple[Resources, ...]
    vars: dict[str, VarValue]
    projectiles: Rows


def upgrade(
    replay: ReplayFile, python: str, output: Path, progress: Progress | None = None
) -> Verdict:
    """Write the replay with its track. `output` is touched only if every hash is as recorded."""
    if replay.header.track:
        raise InputError(f"{replay.path}: it has a track already, so it needs no upgrade")
    if output.exists() and output.samefile(replay.path):
        raise InputError(f"{output}: this is the replay itself; choose another name")
    replay.check()
    with TemporaryDirectory(prefix=".wayfield-upgrade-", dir=output.parent) as folder:
        draft, cause = Path(folder, "draft"), Path(folder, "cause")
        with draft.open("wb") as out, _worker(replay, python, cause) as stream:
            try:
                verdict = _rewrite(replay, _frames(stream), out, progress)
            except EOFError:
                raise _failure(replay, python, cause) from None
            out.flush()
            os.fsync(out)
        if verdict.ok:
            ExclusiveFile(output, "a").close()  # refused if a recorder is writing it
            draft.replace(output)
    return verdict


@contextmanager
def _worker(replay: ReplayFile, python: str, cause: Path) -> Iterator[IO[bytes]]:
    """The worker's output. Neither the working folder nor our own path may supply its imports."""
    program = files("wayfield_lab.replays").joinpath("upgrade_worker.py").read_text("utf-8")
    arguments = [str(replay.path.absolute()), str(replay.last_tick), str(cause.absolute())]
    with subprocess.Popen(
        [python, "-P", "-c", program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
    ) as worker:
        assert worker.stdout is not None
        try:
            yield worker.stdout
        finally:
            worker.kill()


def _frames(stream: IO[bytes]) -> Iterator[_Seen]:
    """Raises `EOFError` when asked for a frame that the worker did not write."""
    try:
        for plain in msgpack.Unpacker(stream):
            sent = msgspec.convert(plain, _Sent)
            rows, shots = (
                require_fields(np.frombuffer(table, np.dtype(sent.columns)), ROW)
                for table in (sent.table, sent.projectiles)
            )
            yield _Seen(sent.hash, rows, sent.events, sent.resources, sent.vars, shots)
    except (ValueError, TypeError, msgpack.UnpackException):
        raise EOFError from None
    raise EOFError


def _failure(replay: ReplayFile, python: str, cause: Path) -> InputError:
    said = cause.read_text("utf-8") if cause.exists() else "it did not give every tick"
    wanted = f"a Python that has Wayfield {replay.header.release}"
    return InputError(f"{python}: could not run the replay, which needs {wanted}: {said}")


def _rewrite(
    replay: ReplayFile, frames: Iterator[_Seen], out: IO[bytes], progress: Progress | None
) -> Verdict:
    """Copy every record. Only the header and the stamps change, and only to hold the track."""
    out.write(MAGIC)
    tick, seen, track = replay.first_tick, next(frames), TrackWriter()
    before = None
    for place, payload in replay.records():
        if place.kind == RecordKind.HEADER:
            payload = zstandard.compress(_encode(replay.stored_header() | {"track": True}))
        elif place.kind in (RecordKind.SEGMENT, RecordKind.TICK):
            if place.kind == RecordKind.TICK:
                tick, seen = tick + 1, next(frames)
            else:
                seen, track, before = seen._replace(events=[]), TrackWriter(), None
            stamp = replay.stamp(place, payload, tick)
            if stamp.hash.hex() != seen.hash:
                mismatch = Mismatch(tick, 0, "hash", stamp.hash.hex(), seen.hash)
                return Verdict(False, tick, seen.hash, replay.truncated, mismatch)
            delta, before = deltas.encode(before, seen.rows), seen.rows
            track.fill(stamp, delta, seen.events, seen.resources, seen.vars, seen.projectiles)
            payload = stamp.encode()
            if progress:
                progress(tick)
        out.write(pack_record(place.kind, payload))
    return Verdict(True, tick, seen.hash, replay.truncated)
