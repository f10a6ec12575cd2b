"""Joins the viewer's three parts: its pages, the server's transport and the lab's answers."""

from functools import partial
from pathlib import Path

from aiohttp import web

from wayfield_lab.viewer.live import LiveInspector
from wayfield_lab.viewer.replay_app import add_finished_replays
from wayfield_server.inspection import ViewerSession
from wayfield_server.pages import add_pages
from wayfield_server.replay_keys import ReplayKeys
from wayfield_server.web import REGISTRY
from wayfield_server.websocket import add_websocket

_HERE = Path(__file__).parent
# A wheel has the pages inside this package, and a checkout beside the other clients.
PAGES = _HERE / "web" if (_HERE / "web").is_dir() else _HERE.parent / "clients" / "web"


def add_viewer(app: web.Application) -> None:
    keys = ReplayKeys(app[REGISTRY])
    add_pages(app, PAGES, "live.html")
    add_finished_replays(app, PAGES, keys)
    add_websocket(app, partial(ViewerSession, LiveInspector(), keys))
