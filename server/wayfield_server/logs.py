"""Structured logs: one JSON object a line, in ASCII, so that a name cannot pose as anything."""

import json
import logging
from datetime import UTC, datetime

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


def log_to_stderr(level: str) -> None:
    """Send our events from `level` up, and the libraries' warnings, to stderr."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.getLogger().addHandler(handler)
    _logger.setLevel(level.upper())
