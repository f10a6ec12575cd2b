"""The WebSocket transport: one protocol message in each WebSocket message."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from aiohttp import WebSocketError, WSCloseCode, WSMsgType, web

from wayfield_protocol.encodings import JSON, MSGPACK, Encoding
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX
from wayfield_server.match_registry import MatchRegistry
from wayfield_server.peer import Link
from wayfield_server.session import Session
from wayfield_server.web import REGISTRY, SOCKET_PATH

SessionMaker = Callable[[MatchRegistry, Link, Encoding], Session]

_ENCODINGS = {"wayfield.json": JSON, "wayfield.msgpack": MSGPACK}
_LINGER_SECONDS = 2
_LARGE_BYTES = 1024 * 1024  # from here on, joining bytes releases the GIL


def add_websocket(app: web.Application, make_session: SessionMaker = Session) -> None:
    async def converse(request: web.Request) -> web.StreamResponse:
        registry = request.app[REGISTRY]
        channel = web.WebSocketResponse(
            protocols=tuple(_ENCODINGS),
            compress=False,
            autoping=False,
            timeout=_LINGER_SECONDS,
            max_msg_size=CLIENT_FRAME_BYTES_MAX + 1,
        )
        try:
            await channel.prepare(request)
        except ConnectionError:  # the client gave up during the handshake
            return web.Response()
        if transport := request.transport:
            encoding = _ENCODINGS.get(channel.ws_protocol or "", JSON)
            link = _WebSocketLink(channel, transport, encoding, registry.settings.buffer_bytes)
            await link.carry(make_session(registry, link, encoding))
        return channel

    app.router.add_get(SOCKET_PATH, converse)


class _WebSocketLink:
    def __init__(
        self,
        channel: web.WebSocketResponse,
        transport: asyncio.Transport,
        encoding: Encoding,
        buffer_bytes: int,
    ) -> None:
        self._channel = channel
        self._transport = transport
        self._opcode = WSMsgType.TEXT if encoding is JSON else WSMsgType.BINARY
        self._unsent: deque[tuple[bytes, ...]] = deque()
        self._given_bytes = self._written_bytes = 0
        self._stirred = asyncio.Event()
        self._closing: asyncio.TimerHandle | None = None
        self.address = "{}:{}".format(*transport.get_extra_info("peername") or "??")
        # Left alone, the kernel would hoard megabytes of stale views for a slow reader.
        self._socket = transport.get_extra_info("socket")
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, buffer_bytes)

    @property
    def backlog(self) -> int:
        return self._given_bytes - self.taken

    @property
    def taken(self) -> int:
        closed = self._transport.is_closing()
        return self._written_bytes - (0 if closed else self._transport.get_write_buffer_size())

    def send(self, payload: bytes, *more: bytes) -> None:
        parts = payload, *more
        self._unsent.append(parts)
        self._given_bytes += sum(map(len, parts))
        self._stirred.set()

    def close(self) -> None:
        loop = asyncio.get_running_loop()
        self._closing = loop.call_later(_LINGER_SECONDS, self._give_up)
        self._stirred.set()

    def _give_up(self) -> None:
        if self._socket.fileno() >= 0:
            self._transport.abort()

    async def carry(self, session: Session) -> None:
        """Pass messages both ways until the connection is gone."""
        writing = asyncio.create_task(self._write())
        try:
            await self._read(session)
            if self._closing:
                await writing
        finally:
            session.closed()
            writing.cancel()

    async def _read(self, session: Session) -> None:
        async for message in self._channel:
            session.heard()
            if message.type == WSMsgType.TEXT:
                session.receive(message.data.encode())
            elif message.type == WSMsgType.BINARY:
                session.receive(message.data)
            elif message.type in (WSMsgType.PING, WSMsgType.PONG):
                session.received_control()
                if message.type == WSMsgType.PING:
                    with suppress(ConnectionError):
                        await self._channel.pong(message.data)
            elif _is_too_long(message.data):
                session.metrics.drops.labels("frame_too_long").inc()
            # Even with no rest, a burst from one client must not hold up the others.
            await asyncio.sleep(session.rest_seconds())

    async def _write(self) -> None:
        with suppress(ConnectionError):
            while not self._closing or self._unsent:
                if not self._unsent:
                    self._stirred.clear()
                    await self._stirred.wait()
                    continue
                payload = await _joined(self._unsent.popleft())
                self._written_bytes += len(payload)
                await self._channel.send_frame(payload, self._opcode)
            await self._channel.close()


async def _joined(parts: tuple[bytes, ...]) -> bytes:
    if len(parts) > 1 and sum(map(len, parts)) >= _LARGE_BYTES:
        return await asyncio.to_thread(b"".join, parts)
    return b"".join(parts)


def _is_too_long(fault: object) -> bool:
    return isinstance(fault, WebSocketError) and fault.code == WSCloseCode.MESSAGE_TOO_BIG
