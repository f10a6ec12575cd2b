"""The TCP transport: length-prefixed msgpack, with or without TLS."""

import asyncio
import socket
from typing import cast

from wayfield_protocol.encodings import MSGPACK
from wayfield_protocol.framing import PREFIX_BYTES, FrameReader, FrameTooLong
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX
from wayfield_server.match_registry import MatchRegistry
from wayfield_server.session import Session

_BYTES_PER_TURN = 4096  # of messages from one client, before everything else gets a turn
_MESSAGE_BYTES_MIN = 64  # what the smallest counts as
_PIECE_BYTES = 64 * 1024  # read from or written to one client in a turn
_LINGER_SECONDS = 2


class TcpLinks:
    """Makes a server's links, and writes to each once in a pass of the loop, not once a message."""

    def __init__(self, registry: MatchRegistry) -> None:
        self.registry = registry
        self.read_buffer = memoryview(bytearray(_PIECE_BYTES))
        self._due: dict[TcpLink, None] = {}

    def __call__(self) -> "TcpLink":
        return TcpLink(self)

    def write_soon(self, link: "TcpLink") -> None:
        if not self._due:
            self.registry.services.loop.call_soon(self._write)
        self._due[link] = None

    def _write(self) -> None:
        due, self._due = self._due, {}
        for link in due:
            link.write()


class TcpLink(asyncio.BufferedProtocol):
    """Holds its own backlog, because a TLS transport hides most of what it has been given."""

    _transport: asyncio.Transport
    _session: Session
    address: str

    def __init__(self, links: TcpLinks) -> None:
        self._links = links
        self._loop = links.registry.services.loop
        self._reader = FrameReader(CLIENT_FRAME_BYTES_MAX)
        self._unsent: list[bytes | memoryview] = []
        self._blocked = False
        self._closing: asyncio.TimerHandle | None = None
        self._next_turn: asyncio.Handle | None = None
        self.backlog = self.taken = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.address = "{}:{}".format(*transport.get_extra_info("peername") or "??")
        # Left alone, the kernel would hoard megabytes of stale views for a slow reader.
        buffer_bytes = self._links.registry.settings.buffer_bytes
        own = transport.get_extra_info("socket")
        own.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, buffer_bytes)
        self._transport.set_write_buffer_limits(min(buffer_bytes, _PIECE_BYTES))
        self._session = Session(self._links.registry, self, MSGPACK)

    def connection_lost(self, error: Exception | None) -> None:
        for pending in (self._closing, self._next_turn):
            if pending:
                pending.cancel()
        self._unsent.clear()
        self.backlog = 0
        self._session.closed()
        del self._session  # or their cycle would keep both until a full collection

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._links.read_buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self._session.open:
            self._session.heard()
            self._reader.feed(self._links.read_buffer[:nbytes])
            if self._next_turn is None:
                self._take_turn()

    def _take_turn(self) -> None:
        budget, self._next_turn = _BYTES_PER_TURN, None
        try:
            while self._session.open and (payload := self._reader.next()) is not None:
                self._session.receive(payload)
                budget -= max(len(payload), _MESSAGE_BYTES_MIN)
                rest = self._session.rest_seconds()
                if rest or budget <= 0:
                    self._transport.pause_reading()
                    self._next_turn = self._loop.call_later(rest, self._take_turn)
                    return
        except FrameTooLong as error:
            self._session.drop("frame_too_long", str(error))
        if not self._transport.is_closing():
            self._transport.resume_reading()

    def send(self, payload: bytes, *more: bytes) -> None:
        size = len(payload) + sum(map(len, more)) if more else len(payload)
        self._unsent += size.to_bytes(PREFIX_BYTES), payload, *more
        self.backlog += PREFIX_BYTES + size
        self._links.write_soon(self)

    def pause_writing(self) -> None:
        self._blocked = True

    def resume_writing(self) -> None:
        self._blocked = False
        self._links.write_soon(self)

    def write(self) -> None:
        if self._blocked or self._transport.is_closing():
            return
        if self.backlog > _PIECE_BYTES:
            piece = self._next_piece()
            self._links.write_soon(self)
        else:
            piece = b"".join(self._unsent)
            self._unsent.clear()
        if size := len(piece):
            self.backlog -= size
            self.taken += size
            self._transport.write(piece)
        if self._closing and not self._unsent:
            self._hang_up()

    def _next_piece(self) -> bytes:
        """A large message is cut up by reference, and so is never copied whole."""
        unsent, whole, room = self._unsent, 0, _PIECE_BYTES
        while len(unsent[whole]) <= room:
            room -= len(unsent[whole])
            whole += 1
        cut = memoryview(unsent[whole])
        piece = b"".join([*unsent[:whole], cut[:room]])
        unsent[: whole + 1] = [cut[room:]]
        return piece

    def close(self) -> None:
        self._closing = self._loop.call_later(_LINGER_SECONDS, self._transport.abort)
        self.write()

    def _hang_up(self) -> None:
        """Closing with input unread would reset the connection, and the reason could be lost."""
        if self._transport.is_closing():
            return
        try:
            self._transport.write_eof()
        except (NotImplementedError, OSError):  # TLS has no half-close
            self._transport.close()
