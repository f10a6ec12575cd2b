"""The HTTP side of a replay's page: for `wayfield replay view`, and for a server's own matches."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from wayfield_lab.viewer.replay_source import ReplaySource
from wayfield_lab.viewer.replay_watch import ReplayWatch
from wayfield_protocol.errors import InputError
from wayfield_server.inspection import Query
from wayfield_server.origins import require_local_name, require_own_page
from wayfield_server.pages import add_page, add_pages
from wayfield_server.replay_keys import ReplayKeys

_HOST = "127.0.0.1"
_OPEN_MAX = 4  # of a server's replays
_READERS_MAX = 2  # threads at once, so that a server's matches keep their share


@asynccontextmanager
async def showing(replay: ReplayWatch, pages: Path, port: int = 0) -> AsyncIterator[str]:
    """Serve the viewer on loopback for the length of the block. Yields its address."""
    app = web.Application(middlewares=[_guard])
    add_pages(app, pages, "replay.html")
    _Routes(lambda _: replay).add_to(app)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    try:
        await web.TCPSite(runner, _HOST, port).start()
        yield f"http://{_HOST}:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


def add_finished_replays(app: web.Application, pages: Path, keys: ReplayKeys) -> None:
    """Show a finished match at `/replays?key=KEY`."""
    watch = lru_cache(_OPEN_MAX)(ReplayWatch)

    def find(key: str) -> ReplayWatch:
        if path := keys.replay(key):
            return watch(path)
        raise web.HTTPNotFound(text="this server has no finished match with that key")

    add_page(app, "/replays", pages / "replay.html")
    _Routes(find).add_to(app)


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    require_local_name(request, _HOST)
    require_own_page(request, _HOST)
    return await handler(request)


class _Routes:
    """A page names the version that it shows, and is never given part of another."""

    def __init__(self, find: Callable[[str], ReplayWatch]) -> None:
        self._find = find
        self._readers = asyncio.Semaphore(_READERS_MAX)
        self._passes = asyncio.Semaphore(1)  # over a whole file; they must not hold up the rest

    def add_to(self, app: web.Application) -> None:
        app.router.add_get("/replay", self._description)
        app.router.add_get("/replay/version", self._version)
        app.router.add_get(r"/replay/views/{start:[0-9]{1,10}}", self._views)
        app.router.add_get("/replay/findings", self._findings)
        app.router.add_get("/replay/chat", self._chat)
        app.router.add_post("/replay/inspect", self._inspect)

    async def _description(self, request: web.Request) -> web.Response:
        def describe() -> object:
            opened = self._watch(request).current()
            return {**opened.source.description(), "version": opened.version}

        return await _json(_in_turn(self._readers, describe))

    async def _version(self, request: web.Request) -> web.Response:
        return await _json(asyncio.to_thread(lambda: self._watch(request).current().version))

    async def _views(self, request: web.Request) -> web.Response:
        start = int(request.match_info["start"])
        return await self._answer(request, lambda source: source.run(start))

    async def _findings(self, request: web.Request) -> web.Response:
        return await self._answer(request, lambda source: source.findings(), self._passes)

    async def _chat(self, request: web.Request) -> web.Response:
        return await self._answer(request, ReplaySource.chat, self._passes)

    async def _inspect(self, request: web.Request) -> web.Response:
        body = await request.read()
        return await self._answer(
            request, lambda source: source.inspect(msgspec.json.decode(body, type=Query))
        )

    async def _answer(
        self,
        request: web.Request,
        read: Callable[[ReplaySource], object],
        turns: asyncio.Semaphore | None = None,
    ) -> web.Response:
        def work() -> object:
            opened = self._watch(request).current()
            if request.query.get("version", opened.version) != opened.version:
                raise web.HTTPConflict(text="the replay has been recorded again")
            return read(opened.source)

        return await _json(_in_turn(turns or self._readers, work))

    def _watch(self, request: web.Request) -> ReplayWatch:
        return self._find(request.query.get("key", ""))


async def _in_turn(turns: asyncio.Semaphore, work: Callable[[], object]) -> object:
    async with turns:
        return await asyncio.to_thread(work)


async def _json(work: Awaitable[object]) -> web.Response:
    try:
        value = await work
    except (InputError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except OSError as error:
        raise web.HTTPGone(text=f"the replay can no longer be read: {error.strerror}") from None
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
