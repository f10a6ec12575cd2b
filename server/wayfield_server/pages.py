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
}


def add_pages(app: web.Application, folder: Path, index: str) -> None:
    """Give each file a route of its own, so that no request is ever turned into a path."""
    _add_file(app, "/", folder / index)
    for path in folder.rglob("*"):
        if path.suffix in _TYPES and path.suffix != ".html":
            _add_file(app, f"/{path.relative_to(folder).as_posix()}", path)


def _add_file(app: web.Application, address: str, path: Path) -> None:
    headers = {
        **_HEADERS,
        "Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8",
        # A browser asks for the icon again whenever the page's address changes.
        "Cache-Control": "max-age=86400" if path.suffix == ".svg" else "no-cache",
    }

    async def send(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(path, headers=headers)

    app.router.add_get(address, send)
