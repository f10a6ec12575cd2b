"""The replays folder, and the private notes that let a restarted server carry on.

    20260301-142233-5f3a9c1e.wfr     a replay: safe to share
    .live/5f3a9c1e.json              while it is unfinished: its config and its secrets' digests
    .live/5f3a9c1e.lock              held by the process that hosts it
    .live/5f3a9c1e.tick              the tick in hand, should it kill that process
    .live/5f3a9c1e.aside             the .json of a match whose tick has done so twice
    .live/5f3a9c1e.*.part            a draft of its resume file, or of a new replay

The operating system releases a lock when its process dies, so servers can share one folder.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from wayfield_protocol.errors import InputError
from wayfield_protocol.messages import Ack, Level, Mode, Refused
from wayfield_server.crash_guard import CrashGuard
from wayfield_server.logs import log


class ScriptLabel(msgspec.Struct, frozen=True):
    """Tells one script from another. Nothing is ever opened by these."""

    name: str
    digest: str = ""


class MatchConfig(msgspec.Struct, frozen=True, kw_only=True):
    """What was settled when a match was made."""

    id: str
    name: str
    map: str
    players: int
    ticks: int
    mode: Mode = "realtime"
    speed: float = 1.0
    deadline_ms: int = 10_000
    paused: bool = False
    open: bool = False
    observers: bool = False
    password_digest: str = ""
    admin_digest: str = ""
    script: ScriptLabel | None = None
    computers: dict[int, Level] = {}  # by seat
    lockstep: bool = False  # its players may ask for that
    starting_seconds: float = 0  # an estimate, which a resume needs before it has read anything


class SeatHolder(msgspec.Struct, frozen=True):
    name: str
    token_digest: str


class ResumeInfo(msgspec.Struct, frozen=True):
    """All that a match needs to resume, besides its replay."""

    config: MatchConfig = msgspec.field(name="terms")
    holders: tuple[SeatHolder, ...]
    replay: str  # a file in the replays folder
    version: int = 1
    answers: dict[int, tuple[Ack | Refused, ...]] = {}  # by player, from its earlier replays


def replay_name(label: str) -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{label}.wfr"


def _move(draft: Path, target: Path) -> None:
    """Rename a synced file, and wait until its new name is on the disk too."""
    draft.replace(target)
    if os.name == "posix":
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class MatchLock:
    """One process's hold on an unfinished match. Every method touches the disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)
        self._lock.acquire()

    def read(self) -> ResumeInfo:
        return msgspec.json.decode(self._path.read_bytes(), type=ResumeInfo)

    def write(self, resume_info: ResumeInfo) -> None:
        """A crash leaves the whole of this resume file or of the last."""
        draft = self._draft("json")
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(resume_info))
            file.flush()
            os.fsync(file.fileno())
        _move(draft, self._path)

    def guard(self) -> CrashGuard:
        return CrashGuard(self._path.with_suffix(".tick"))

    def new_draft(self, name: str) -> Path:
        """Where to write a replay that is to have this name. Earlier drafts are deleted."""
        self._delete_drafts()
        return self._draft(name)

    def publish_draft(self, replay: Path) -> None:
        """Move a replay into its place, if it is still a draft."""
        if (draft := self._draft(replay.name)).exists():
            _move(draft, replay)

    def _draft(self, name: str) -> Path:
        return self._path.with_suffix(f".{name}.part")

    def _delete_drafts(self) -> None:
        for draft in self._path.parent.glob(self._draft("*").name):
            draft.unlink()

    def release(self) -> None:
        """Leave the match for the next server to resume."""
        self._lock.release()

    def set_aside(self) -> Path:
        """No server will resume the match, unless the file returned gets its old name back."""
        aside = self._path.with_suffix(".aside")
        try:
            self._path.replace(aside)
        except OSError:
            self.release()
        else:
            self.discard()
        return aside

    def discard(self) -> None:
        """The match will never resume."""
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            self._delete_drafts()
            self._path.with_suffix(".tick").unlink(missing_ok=True)
        self._lock.release()
        with suppress(OSError):
            self._path.with_suffix(".lock").unlink(missing_ok=True)


class ReplayFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._live = folder / ".live"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._live.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot be the replays folder: {error.strerror}") from None

    def lock(self, match_id: str) -> MatchLock:
        return MatchLock(self._live / f"{match_id}.json")

    def orphans(self) -> Iterator[tuple[MatchLock, ResumeInfo]]:
        """Lock each unfinished match that no living server holds."""
        for path in sorted(self._live.glob("*.json")):
            try:
                lock = MatchLock(path)
            except Timeout:
                continue
            try:
                yield lock, lock.read()
            except (OSError, msgspec.MsgspecError) as error:
                log("cannot_resume", level=logging.ERROR, match=path.stem, cause=error)
                lock.discard()
