"""The viewer's own files."""

from pathlib import Path

from aiohttp import web

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # a replay's key is in its page's address
}


def add_pages(app: web.Application, folder: Path, index: str) -> None:
    """Give each file a route of its own, so that no request is ever turned into a path.

    The pages import the JavaScript client, which lies beside their folder.
    """
    add_page(app, "/", folder / index)
    root = folder.parent
    for path in (*folder.rglob("*"), *(root / "js" / "src").glob("*")):
        if path.suffix in _TYPES and path.suffix != ".html":
            add_page(app, f"/{path.relative_to(root).as_posix()}", path)


def add_page(app: web.Application, address: str, path: Path) -> None:
    headers = {
        **_HEADERS,
        "Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8",
        # A browser asks for the icon again whenever the page's address changes.
        "Cache-Control": "max-age=86400" if path.suffix == ".svg" else "no-cache",
    }

    async def send(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(path, headers=headers)

    app.router.add_get(address, send)
