"""The seam between a transport and the server, and one client as a match sees it."""

from typing import Protocol

from wayfield_protocol.encodings import Encoding
from wayfield_protocol.messages import Goodbye, ServerMessage
from wayfield_server.logs import log
from wayfield_server.metrics import Metrics


class Link(Protocol):
    """What a transport provides for one connection. No method waits or raises."""

    @property
    def address(self) -> str:
        """The far end, as HOST:PORT."""

    @property
    def backlog(self) -> int:
        """Bytes given to `send` that the operating system has not yet taken."""

    @property
    def taken(self) -> int:
        """Bytes that it has taken so far. While there is a backlog, this shows progress."""

    def send(self, payload: bytes, *more: bytes) -> None:
        """Queue one whole message, which is these parts joined."""

    def close(self) -> None:
        """Close after what is queued, giving up on it within a few seconds."""


class Peer:
    """The sending half of a connection."""

    def __init__(self, link: Link, encoding: Encoding, metrics: Metrics) -> None:
        self.link = link
        self.encoding = encoding
        self.metrics = metrics
        self.name = ""
        self.open = True
        self.lockstep = False  # it is sent orders and hashes, not views
        self.lag_seconds = 0.0

    def send(self, message: ServerMessage) -> None:
        self.send_encoded(self.encoding.encode(message))

    def send_encoded(self, payload: bytes) -> None:
        if self.open:
            self.metrics.sent_bytes.value += len(payload)
            self.link.send(payload)

    def send_in_parts(self, *parts: bytes) -> None:
        """One message that is too large to be worth joining."""
        if self.open:
            self.metrics.sent_bytes.value += sum(map(len, parts))
            self.link.send(*parts)

    def drop(self, code: str, message: str) -> None:
        """Say why, and close."""
        if self.open:
            self.send(Goodbye(code, message))
            self.metrics.drops.labels(code).inc()
            log("dropped", address=self.link.address, name=self.name, reason=code)
            self.link.close()
            self.closed()

    def closed(self) -> None:
        """The connection is gone."""
        self.open = False
