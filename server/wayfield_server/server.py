"""The match registry behind its TCP and HTTP ports."""

import asyncio
import errno
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

from aiohttp import web

from wayfield_protocol.errors import InputError
from wayfield_server.match_registry import MatchRegistry
from wayfield_server.settings import Settings
from wayfield_server.tcp import TcpLinks
from wayfield_server.web import make_app

Extension = Callable[[web.Application], None]
"""Adds routes before the HTTP side starts. It finds the registry at `app[web.REGISTRY]`."""

_DYNAMIC_PORTS = range(49152, 65536)


class Server(NamedTuple):
    registry: MatchRegistry
    address: str  # HOST:PORT
    http_address: str

    @property
    def viewer_url(self) -> str:
        scheme = "https" if self.registry.settings.tls else "http"
        host, port = self.http_address.rsplit(":", 1)
        return f"{scheme}://{'localhost' if host in ('0.0.0.0', '[::]') else host}:{port}/"


@asynccontextmanager
async def serving(
    settings: Settings, extensions: Iterable[Extension] = ()
) -> AsyncIterator[Server]:
    """Host matches for the length of the block, and close every replay at its end."""
    registry = MatchRegistry(settings)
    app = make_app(registry)
    for extend in extensions:
        extend(app)
    async with AsyncExitStack() as stack:
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.push_async_callback(registry.close)
        with _binding(settings.host, settings.port, "--port"):
            listener = await asyncio.get_running_loop().create_server(
                TcpLinks(registry),
                settings.host,
                settings.port,
                backlog=settings.max_connections,
                ssl=settings.tls,
                ssl_handshake_timeout=settings.timeout_seconds if settings.tls else None,
                start_serving=False,
            )
        stack.callback(listener.close)
        registry.tcp_port = listener.sockets[0].getsockname()[1]
        with _binding(settings.host, settings.http_port, "--http-port"):
            await _listen_for_http(runner, settings)
        registry.start()
        await listener.start_serving()
        yield Server(
            registry, _address(*listener.sockets[0].getsockname()), _address(*runner.addresses[0])
        )


async def _listen_for_http(runner: web.AppRunner, settings: Settings) -> None:
    """Given only a TCP port, prefer the same HTTP port each time, so that pages can reconnect.

    It is among the dynamic ports, and not the next one up, which another server may be given.
    """

    async def listen(port: int) -> None:
        await web.TCPSite(runner, settings.host, port, ssl_context=settings.tls).start()

    if settings.port and not settings.http_port:
        count = len(_DYNAMIC_PORTS)
        with suppress(OSError):
            return await listen(_DYNAMIC_PORTS[(settings.port + count // 2) % count])
    await listen(settings.http_port)


@contextmanager
def _binding(host: str, port: int, flag: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use; choose another with {flag}") from None
        raise InputError(f"cannot listen on {_address(host, port)}: {error.strerror}") from None


def _address(host: str, port: int, *_: object) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
