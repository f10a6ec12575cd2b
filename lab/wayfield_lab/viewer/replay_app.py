"""The HTTP side of `wayfield replay view`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.viewer.replay_source import ReplaySource
from wayfield_protocol.errors import InputError
from wayfield_server.inspection import Query
from wayfield_server.origins import require_local_name, require_own_page
from wayfield_server.pages import add_pages

_HOST = "127.0.0.1"


@asynccontextmanager
async def showing(source: ReplaySource, pages: Path, port: int = 0) -> AsyncIterator[str]:
    """Serve the viewer on loopback for the length of the block. Yields its address."""
    app = web.Application(middlewares=[_guard])
    add_pages(app, pages, "replay.html")
    routes = _Routes(source)
    app.router.add_get("/replay", routes.description)
    app.router.add_get(r"/replay/views/{start:[0-9]{1,10}}", routes.views)
    app.router.add_get("/replay/findings", routes.findings)
    app.router.add_post("/replay/inspect", routes.inspect)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    try:
        await web.TCPSite(runner, _HOST, port).start()
        yield f"http://{_HOST}:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    require_local_name(request, _HOST)
    require_own_page(request, _HOST)
    try:
        return await handler(request)
    except (InputError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except ConnectionError:
        raise
    except OSError as error:
        raise web.HTTPGone(text=f"the replay can no longer be read: {error.strerror}") from None


class _Routes:
    def __init__(self, source: ReplaySource) -> None:
        self._source = source
        self._findings: asyncio.Task[list[Finding]] | None = None

    async def description(self, _: web.Request) -> web.Response:
        return _json(self._source.description())

    async def views(self, request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(self._source.run, int(request.match_info["start"])))

    async def findings(self, _: web.Request) -> web.Response:
        self._findings = self._findings or asyncio.create_task(
            asyncio.to_thread(self._source.findings)
        )
        return _json(await asyncio.shield(self._findings))

    async def inspect(self, request: web.Request) -> web.Response:
        query = msgspec.json.decode(await request.read(), type=Query)
        return _json(await asyncio.to_thread(self._source.inspect, query))


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
