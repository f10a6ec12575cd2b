"""One connection to a server: the greeting, heartbeats, and pairing requests with replies."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from ssl import SSLContext
from typing import Any, cast
from urllib.parse import urlsplit

import msgspec

from wayfield_protocol import messages as wire
from wayfield_protocol.encodings import MSGPACK
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.framing import SERVER_FRAME_BYTES_MAX, FrameReader, frame
from wayfield_protocol.text import printable

DEFAULT_PORT = 7777
LOST = "connection_lost"

_GREETING_SECONDS = 10


class ServerError(ConnectionError):
    """The server refused something, or cannot be reached. `code` says which, for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(printable(message))
        self.code = code


@dataclass(frozen=True)
class Endpoint:
    """Where to connect, and as whom."""

    address: str
    name: str = ""
    password: str = field(default="", repr=False)
    tls: SSLContext | bool = False

    def host_and_port(self) -> tuple[str, int]:
        try:
            parts = urlsplit("//" + self.address.strip())
            if parts.hostname and not parts.path and parts.hostname.encode("idna"):
                return parts.hostname, parts.port or DEFAULT_PORT
        except ValueError:
            pass
        raise InputError(f"{self.address!r} is not an address such as 127.0.0.1:{DEFAULT_PORT}")


class Channel(asyncio.Protocol):
    """`on_message` sees what arrives, in order and at once, before any waiting request wakes."""

    _transport: asyncio.Transport

    def __init__(self, on_message: Callable[[wire.ServerMessage], None]) -> None:
        self._on_message = on_message
        self._loop = asyncio.get_running_loop()
        self._reader = FrameReader(SERVER_FRAME_BYTES_MAX)
        self._refs = count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._silent_beats = 0
        self._timer: asyncio.TimerHandle | None = None
        self._cause: ServerError | None = None
        self._greeting: asyncio.Future[None] = self._loop.create_future()
        self.welcome: wire.Welcome | None = None
        self.ended: asyncio.Future[ServerError] = self._loop.create_future()

    @classmethod
    async def open(
        cls, to: Endpoint, on_message: Callable[[wire.ServerMessage], None] = lambda _: None
    ) -> "Channel":
        host, port = to.host_and_port()
        hello: wire.Hello = checked(
            wire.Hello(wire.VERSION, to.name, to.password), wire.Hello, "hello"
        )
        channel = cls(on_message)
        try:
            async with asyncio.timeout(_GREETING_SECONDS):
                await channel._loop.create_connection(
                    lambda: channel, host, port, ssl=to.tls or None
                )
                channel.send(hello)
                await channel._greeting
        except OSError as error:
            cause = (
                os.strerror(error.errno)
                if isinstance(error, ConnectionError) and error.errno
                else error
            )
            raise ServerError(
                LOST, f"cannot reach {host} on port {port}: {str(cause) or 'no answer'}"
            ) from None
        finally:
            if channel.welcome is None:
                channel.close()
        if channel.welcome is None:
            raise await channel.ended
        return channel

    def send(self, message: wire.ClientMessage) -> None:
        if not self._transport.is_closing():
            self._transport.write(frame(MSGPACK.encode(message)))

    def request(self, request: wire.Request) -> asyncio.Future[Any]:
        """Send now. The future holds the reply, or raises `ServerError`."""
        ref, what = next(self._refs), str(request.__struct_config__.tag)
        self.send(checked(msgspec.structs.replace(request, ref=ref), type(request), what))
        reply = self._loop.create_future()
        if self.ended.done():
            reply.set_exception(self.ended.result())
        else:
            self._waiting[ref] = reply
        return reply

    def close(self, cause: ServerError | None = None) -> None:
        self._cause = self._cause or cause
        # Aborting a transport that has closed by itself can raise, in Python 3.11.
        if hasattr(self, "_transport") and not self.ended.done():
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        cause = self._cause or ServerError(LOST, "the connection to the server closed")
        if not self.ended.done():
            self.ended.set_result(cause)
        if not self._greeting.done():
            self._greeting.set_result(None)
        for reply in self._waiting.values():
            if not reply.done():
                reply.set_exception(cause)
        self._waiting.clear()

    def data_received(self, data: bytes) -> None:
        self._silent_beats = 0
        self._reader.feed(data)
        try:
            while (payload := self._reader.next()) is not None:
                if message := MSGPACK.from_server(payload):
                    self._handle(message)
        except InputError as error:
            hint = "this is the server's HTTP port" if data.startswith(b"HTTP/") else error
            self.close(
                ServerError("bad_server", f"the answer is not in Wayfield's protocol: {hint}")
            )

    def _handle(self, message: wire.ServerMessage) -> None:
        self._on_message(message)
        if isinstance(message, wire.Reply):
            reply = self._waiting.pop(message.ref, None)
            if reply is None or reply.done():
                return
            if isinstance(message, wire.Error):
                reply.set_exception(ServerError(message.code, message.message))
            else:
                reply.set_result(message)
        elif isinstance(message, wire.Ping):
            self.send(wire.Pong(message.nonce))
        elif isinstance(message, wire.Goodbye):
            self.close(ServerError(message.code, message.message))
        elif isinstance(message, wire.Welcome) and not self._greeting.done():
            self.welcome = message
            self._greeting.set_result(None)
            self._timer = self._loop.call_later(message.heartbeat_ms / 1000, self._beat, message)

    def _beat(self, welcome: wire.Welcome) -> None:
        """Count beats, not seconds, so that a bot that blocks does not blame the server."""
        self._silent_beats += 1
        if self._silent_beats * welcome.heartbeat_ms > welcome.timeout_ms:
            self.close(ServerError("timeout", "nothing was heard from the server"))
        else:
            self.send(wire.Ping())
            self._timer = self._loop.call_later(welcome.heartbeat_ms / 1000, self._beat, welcome)
