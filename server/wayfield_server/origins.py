"""Which web pages may talk to us. A browser lets any site open a WebSocket to any address."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import hdrs, web


def require_own_page(
    request: web.Request,
    bound_host: str,
    trusted: Collection[str] = (),
    names: Collection[str] = (),
) -> None:
    """Refuse a request that another site's page made. Programs send no Origin, and may pass."""
    origin = request.headers.get(hdrs.ORIGIN)
    if origin is None or origin.lower() in (each.lower().rstrip("/") for each in trusted):
        return
    if origin.lower().partition("://")[2] != request.host.lower():
        raise web.HTTPForbidden(text="this page is not one of the server's own")
    require_local_name(request, bound_host, names)


def require_local_name(request: web.Request, bound_host: str, names: Collection[str] = ()) -> None:
    """Refuse a DNS name that the operator did not give: any site can point its own at us.

    Under TLS the browser has already held the name against our certificate.
    """
    asked = host_name(request.host)
    known = {"localhost", *map(host_name, (bound_host, *names))} - {""}
    if not (request.secure or asked in known or _is_address(asked)):
        raise web.HTTPForbidden(
            text="this server does not go by that name: open it by its address or as localhost, "
            "or give the name to `wayfield serve --allow-host`"
        )


def host_name(text: str) -> str:
    """The host in `HOST`, `HOST:PORT` or a URL, in lower case. Empty if there is none."""
    try:
        return (urlsplit(text if "//" in text else f"//{text}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
