"""`wayfield.serve`: the server inside a user's own program or test."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wayfield._viewer import add_viewer
from wayfield_maps.loading import DEFAULT_MAP, load_scenario
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.server import serving
from wayfield_server.settings import Settings

_UNNAMED_MAP = "custom"  # what clients call a scenario that has no file


@dataclass(frozen=True)
class Server:
    """Where a running server can be reached, and where it writes."""

    address: str  # HOST:PORT, for `connect` and `lobby`
    http_address: str
    viewer_url: str
    replays: Path


@asynccontextmanager
async def serve(
    map: str | PathLike[str] | Mapping[str, Any] | AnyScenario = DEFAULT_MAP,
    *,
    script: object = None,
    step: bool = False,
    replays: str | PathLike[str] | None = None,
    maps: str | PathLike[str] | None = None,
    **settings: Any,
) -> AsyncIterator[Server]:
    """Host matches for the length of the block, by default on free ports of 127.0.0.1.

    `map` is the open match's. With no `replays` folder, a temporary one goes when the block ends.
    docs/your-game.md lists the other settings. Kernels are ready before the block begins.
    """
    chosen: dict[str, Any] = {"mode": "step" if step else "realtime"}
    if isinstance(map, str | PathLike):
        chosen["map"] = fspath(map)
    else:
        scenario = load_scenario(dict(map)) if isinstance(map, Mapping) else map
        chosen |= {"map": _UNNAMED_MAP, "scenario": scenario}
    async with AsyncExitStack() as stack:
        folder = Path(replays or stack.enter_context(TemporaryDirectory(prefix="wayfield-")))
        chosen |= {"replays": folder, "script": script, "maps": maps and Path(maps)}
        server = await stack.enter_async_context(
            serving(Settings(**chosen | settings), [add_viewer])
        )
        await asyncio.shield(server.registry.services.warm(server.registry.open_scenario))
        yield Server(server.address, server.http_address, server.viewer_url, folder)
