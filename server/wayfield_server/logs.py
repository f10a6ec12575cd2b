"""Structured logs: one JSON object a line, in ASCII, so that a name cannot pose as anything."""

import json
import logging
import os
import sys
from contextlib import suppress
from datetime import UTC, datetime
from queue import Queue
from threading import Thread

UNWRITTEN_LINES_MAX = 20_000

_logger = logging.getLogger("wayfield")
_logger.addHandler(logging.NullHandler())


def log(event: str, /, *, level: int = logging.INFO, **fields: object) -> None:
    """Log an event. Never pass a token or password."""
    _logger.log(level, event, extra={"fields": fields})


def log_failure(event: str, error: BaseException, /, **fields: object) -> None:
    _logger.error(event, exc_info=error, extra={"fields": fields})


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class Writer(logging.Handler):
    """Writes on a thread of its own, so that a pipe which nobody reads cannot stop the matches."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self.setFormatter(JsonLines())
        self._descriptor = descriptor
        self._lines: Queue[str | None] = Queue()
        self._dropped = 0
        self._thread = Thread(target=self._write_lines, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._lines.qsize() >= UNWRITTEN_LINES_MAX:
            self._dropped += 1
            return
        if self._dropped:
            record.fields = {**getattr(record, "fields", {}), "lines_dropped": self._dropped}
            self._dropped = 0
        self._lines.put(self.format(record))

    def close(self) -> None:
        self._lines.put(None)
        self._thread.join(timeout=1)
        super().close()

    def _write_lines(self) -> None:
        for line in iter(self._lines.get, None):
            data = f"{line}\n".encode()
            with suppress(OSError):
                while data:
                    data = data[os.write(self._descriptor, data) :]


def log_to_stderr(level: str) -> None:
    """Send our events from `level` up, and the libraries' warnings, to stderr."""
    logging.getLogger().addHandler(Writer(sys.stderr.fileno()))
    _logger.setLevel(level.upper())
