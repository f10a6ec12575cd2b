"""The TCP transport: length-prefixed msgpack, with or without TLS."""

import asyncio
import socket
from typing import cast

from wayfield_protocol.encodings import MSGPACK
from wayfield_protocol.framing import FrameReader, FrameTooLong, frame
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX
from wayfield_server.match_registry import MatchRegistry
from wayfield_server.session import Session

_BYTES_PER_TURN = 4096  # of messages from one client, before everything else gets a turn
_MESSAGE_BYTES_MIN = 64  # what the smallest counts as
_PIECE_BYTES = 64 * 1024
_LINGER_SECONDS = 2


class TcpLink(asyncio.Protocol):
    """Holds its own backlog, because a TLS transport hides most of what it has been given."""

    _transport: asyncio.Transport
    _session: Session
    address: str

    def __init__(self, registry: MatchRegistry) -> None:
        self._registry = registry
        self._loop = registry.services.loop
        self._reader = FrameReader(CLIENT_FRAME_BYTES_MAX)
        self._unsent = bytearray()
        self._blocked = False
        self._closing: asyncio.TimerHandle | None = None
        self.taken = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.address = "{}:{}".format(*transport.get_extra_info("peername") or "??")
        # Left alone, the kernel would hoard megabytes of stale views for a slow reader.
        buffer_bytes = self._registry.settings.buffer_bytes
        own = transport.get_extra_info("socket")
        own.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, buffer_bytes)
        self._transport.set_write_buffer_limits(min(buffer_bytes, _PIECE_BYTES))
        self._session = Session(self._registry, self, MSGPACK)

    def connection_lost(self, error: Exception | None) -> None:
        if self._closing:
            self._closing.cancel()
        self._unsent.clear()
        self._session.closed()

    def data_received(self, data: bytes) -> None:
        if self._session.open:
            self._session.heard()
            self._reader.feed(data)
            self._take_turn()

    def _take_turn(self) -> None:
        budget = _BYTES_PER_TURN
        try:
            while self._session.open and (payload := self._reader.next()) is not None:
                self._session.receive(payload)
                budget -= max(len(payload), _MESSAGE_BYTES_MIN)
                if budget <= 0:
                    self._transport.pause_reading()
                    self._loop.call_soon(self._take_turn)
                    return
        except FrameTooLong as error:
            self._session.drop("frame_too_long", str(error))
        if not self._transport.is_closing():
            self._transport.resume_reading()

    @property
    def backlog(self) -> int:
        return len(self._unsent)

    def send(self, payload: bytes) -> None:
        self._unsent += frame(payload)
        self._write()

    def pause_writing(self) -> None:
        self._blocked = True

    def resume_writing(self) -> None:
        self._blocked = False
        self._write()

    def _write(self) -> None:
        while self._unsent and not self._blocked and not self._transport.is_closing():
            piece = self._unsent[:_PIECE_BYTES]
            del self._unsent[:_PIECE_BYTES]
            self.taken += len(piece)
            self._transport.write(piece)
        if self._closing and not self._unsent:
            self._hang_up()

    def close(self) -> None:
        self._closing = self._loop.call_later(_LINGER_SECONDS, self._transport.abort)
        self._write()

    def _hang_up(self) -> None:
        """Closing with input unread would reset the connection, and the reason could be lost."""
        if self._transport.is_closing():
            return
        try:
            self._transport.write_eof()
        except (NotImplementedError, OSError):  # TLS has no half-close
            self._transport.close()
