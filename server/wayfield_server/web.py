"""The HTTP side: health, metrics and the match list. Extensions add routes of their own."""

import msgspec
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from wayfield_server.hub import Hub

HUB = web.AppKey("hub", Hub)


def make_app(hub: Hub) -> web.Application:
    app = web.Application()
    app[HUB] = hub
    app.router.add_get("/healthz", _health)
    app.router.add_get("/metrics", _metrics)
    app.router.add_get("/matches", _matches)
    return app


def require_password(request: web.Request) -> Hub:
    """The hub, if the request bears the server's password or there is none."""
    hub = request.app[HUB]
    if not hub.admits(request.headers.get("Authorization", "").removeprefix("Bearer ")):
        raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
    return hub


async def _health(request: web.Request) -> web.Response:
    hub = request.app[HUB]
    status = "compiling" if hub.services.compiling else "overloaded" if hub.overloaded else "ok"
    return web.json_response({"status": status})


async def _metrics(request: web.Request) -> web.Response:
    hub = request.app[HUB]
    hub.refresh_gauges()
    text = generate_latest(hub.metrics.registry)
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _matches(request: web.Request) -> web.Response:
    hub = require_password(request)
    listing = {"matches": hub.listing(), "maps": hub.catalogue.names}
    return web.Response(body=msgspec.json.encode(listing), content_type="application/json")
