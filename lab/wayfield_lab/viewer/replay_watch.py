"""A replay file that may be recorded again, or still be growing, while a page shows it."""

import time
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from wayfield_lab.viewer.replay_source import ReplaySource
from wayfield_protocol.replay_file import ReplayFile

_SAMPLE_BYTES = 4096  # the last records hold state hashes, so they stand for all before them
_STILL_SECONDS = 3  # after which a file that was growing is read again


class Opened(NamedTuple):
    source: ReplaySource
    version: str  # differs for each state of the file
    length: int  # of what `source` reads
    sample: bytes


class ReplayWatch:
    """Any thread may call `current`. Opening raises `InputError` or `OSError`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = Lock()
        self._opened = self._open()

    def current(self) -> Opened:
        with self._lock:
            if self._version() != self._opened.version and not self._is_growing():
                self._opened = self._open()
            return self._opened

    def _open(self) -> Opened:
        version = self._version()
        replay = ReplayFile(self._path)
        length = replay.append_at
        return Opened(ReplaySource(replay), version, length, self._sample(length))

    def _version(self) -> str:
        status = self._path.stat()
        return f"{status.st_mtime_ns}-{status.st_size}"

    def _is_growing(self) -> bool:
        """What has been read is then still good, and a page need not start over at each tick."""
        return (
            self._opened.source.truncated
            and time.time() - self._path.stat().st_mtime < _STILL_SECONDS
            and self._sample(self._opened.length) == self._opened.sample
        )

    def _sample(self, length: int) -> bytes:
        size = min(length, _SAMPLE_BYTES)
        with self._path.open("rb") as file:
            head = file.read(size)
            file.seek(length - size)
            return head + file.read(size)
