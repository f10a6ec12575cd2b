"""Which web pages may talk to us. A browser lets any site open a WebSocket to any address."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import hdrs, web


def require_own_page(request: web.Request, bound_host: str, trusted: Collection[str] = ()) -> None:
    """Refuse a request that another site's page made. Programs send no Origin, and may pass."""
    origin = request.headers.get(hdrs.ORIGIN)
    if origin is None or origin.lower() in (each.lower().rstrip("/") for each in trusted):
        return
    if origin.lower().partition("://")[2] != request.host.lower():
        raise web.HTTPForbidden(text="this page is not one of the server's own")
    require_local_name(request, bound_host)


def require_local_name(request: web.Request, bound_host: str) -> None:
    """On loopback, refuse a DNS name: any site can point its own at 127.0.0.1."""
    try:
        asked = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        asked = ""
    if _is_loopback(bound_host) and not _is_loopback(asked):
        raise web.HTTPForbidden(text="this server is local: open it as localhost")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
