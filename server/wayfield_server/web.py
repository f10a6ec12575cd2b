"""The HTTP side: health, metrics and the match list. Extensions add routes of their own."""

import asyncio

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from wayfield_server.match_registry import MatchRegistry
from wayfield_server.origins import require_local_name, require_own_page

REGISTRY = web.AppKey("hub", MatchRegistry)
SOCKET_PATH = "/ws"

_SCRAPING = web.AppKey("scraping", asyncio.Lock)
_FOR_PROGRAMS = ("/healthz", "/metrics", "/matches")  # which may call the server by any name


def make_app(registry: MatchRegistry) -> web.Application:
    app = web.Application(middlewares=[_guard])
    app[REGISTRY], app[_SCRAPING] = registry, asyncio.Lock()
    app.router.add_get("/healthz", _health)
    app.router.add_get("/metrics", _metrics)
    app.router.add_get("/matches", _matches)
    return app


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    registry = request.app[REGISTRY]
    settings, now = registry.settings, registry.services.loop.time()
    if not registry.addresses.find(request.remote or "", now).admits_http(now):
        raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
    names = settings.host_names + settings.origins
    if request.path == SOCKET_PATH:
        require_own_page(request, settings.host, settings.origins, names)
    elif request.path not in _FOR_PROGRAMS:
        require_local_name(request, settings.host, names)
    return await handler(request)


def require_password(request: web.Request) -> MatchRegistry:
    """The registry, if the request bears the server's password or there is none."""
    registry = request.app[REGISTRY]
    if not registry.admits(request.headers.get("Authorization", "").removeprefix("Bearer ")):
        raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
    return registry


async def _health(request: web.Request) -> web.Response:
    registry = request.app[REGISTRY]
    status = (
        "compiling"
        if registry.services.compiling
        else "overloaded"
        if registry.overloaded
        else "ok"
    )
    return web.json_response({"status": status})


async def _metrics(request: web.Request) -> web.Response:
    registry = request.app[REGISTRY]
    async with request.app[_SCRAPING]:
        registry.refresh_gauges()
        text = await asyncio.to_thread(generate_latest, registry.metrics.registry)
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _matches(request: web.Request) -> web.Response:
    registry = require_password(request)
    listing = {"matches": registry.listing(), "maps": registry.catalogue.names}
    return web.Response(body=msgspec.json.encode(listing), content_type="application/json")
