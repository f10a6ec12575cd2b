"""`wayfield replay view`."""

import asyncio
import os
import webbrowser
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from wayfield.cli.network import on_stop_signal
from wayfield.cli.output import progress, results
from wayfield.cli.replays import ReplayArgument

if TYPE_CHECKING:
    from wayfield_lab.viewer.replay_watch import ReplayWatch


def view(
    file: ReplayArgument,
    port: Annotated[int, typer.Option(help="0 picks a free one.", min=0, max=65535)] = 0,
    open_browser: Annotated[
        bool | None,
        typer.Option("--open/--no-open", help="Open a browser; by default, only from a terminal."),
    ] = None,
) -> None:
    """Watch a replay in the browser, with the doctor's findings on its timeline."""
    from wayfield_lab.viewer.replay_watch import ReplayWatch

    replay = ReplayWatch(file)
    asyncio.run(_show(replay, port, results.is_terminal if open_browser is None else open_browser))


async def _show(replay: "ReplayWatch", port: int, open_browser: bool) -> None:
    from wayfield._viewer import PAGES
    from wayfield_lab.viewer.replay_app import showing

    stop = asyncio.Event()
    on_stop_signal(stop.set)
    async with showing(replay, PAGES, port) as address:
        print(f"viewer at {address}", flush=True)
        progress.print("Press Ctrl-C to stop.")
        if open_browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        await stop.wait()
    os._exit(0)  # nothing was written, and a thread that is compiling cannot be interrupted
