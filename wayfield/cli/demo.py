"""`wayfield demo`: a server and its bots over TCP, then a check of the replay."""

import asyncio
import shlex
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn

from wayfield.cli.network import on_stop_signal
from wayfield.cli.output import (
    FINDING,
    JsonFlag,
    ScriptOption,
    check_output,
    print_json,
    progress,
    results,
)
from wayfield.cli.play import describe_ending
from wayfield.cli.serve import extensions
from wayfield_protocol.events import Resources
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.text import printable

if TYPE_CHECKING:
    from wayfield_protocol.messages import Create
    from wayfield_protocol.views import View
    from wayfield_server.match import MatchResult
    from wayfield_server.settings import Settings

_PLAIN_LINES = 10  # progress lines in all, where there is no terminal to redraw one


def demo(
    map: Annotated[str, typer.Option(help="A file or a bundled name. Unset: two-fords.")] = "",
    ticks: Annotated[
        int, typer.Option(help="End here, if nobody has won.", min=1, max=TICKS_MAX)
    ] = 300,
    fast: Annotated[
        bool, typer.Option("--fast", help="Advance once the bots have answered.")
    ] = False,
    record: Annotated[Path, typer.Option(help="The replay to write.")] = Path("demo.wfr"),
    seed: Annotated[
        int, typer.Option(help="For the match and the bots.", min=0, max=2**53 - 1)
    ] = 1,
    script: ScriptOption = None,
    json: JsonFlag = False,
) -> None:
    """Start a server, let bots play on it over TCP, and verify the replay."""
    from wayfield_lab.replays.summary import stock
    from wayfield_lab.verify.hashes import verify
    from wayfield_maps.loading import DEFAULT_MAP
    from wayfield_protocol.messages import Create
    from wayfield_protocol.replay_file import ReplayFile
    from wayfield_server.settings import Settings

    check_output(record, ".wfr")
    # With no deadline to speak of, a fast demo has the same hash on a busy machine.
    terms = Create(
        name="Demo",
        ticks=ticks,
        seed=seed,
        observers=True,
        deadline_ms=3_600_000,
        mode="step" if fast else "realtime",
    )
    with TemporaryDirectory(prefix="wayfield-") as folder:
        settings = Settings(
            share_replays=False,  # the server stops with the match
            replays=Path(folder),
            map=map or DEFAULT_MAP,
            script=script,
            max_ticks=TICKS_MAX,
            compile_play_only=True,
        )
        summary = asyncio.run(_play(settings, terms, record))
    verdict = verify(ReplayFile(record))
    verified = verdict.ok and verdict.hash == summary.hash
    if json:
        print_json(
            {
                "ticks": summary.over.tick,
                "hash": summary.hash,
                "players": [stock(each) for each in summary.stocks],
                "winners": summary.over.winners,
                "verified": verified,
                "replay": printable(record),
            }
        )
    else:
        _report(summary, record, verified)
    if not verified:
        raise typer.Exit(FINDING)


async def _play(settings: "Settings", terms: "Create", record: Path) -> "MatchResult":
    from wayfield._connect import connect
    from wayfield_client.autoplay import autoplay
    from wayfield_client.channel import ServerError
    from wayfield_server.server import serving

    async with serving(settings, extensions()) as server, AsyncExitStack() as stack:
        progress.print(f"listening on {server.address}\nhttp on {server.http_address}")
        progress.print(f"viewer at {server.viewer_url}")
        await asyncio.shield(server.registry.services.warm(server.registry.open_scenario))
        match, _ = await server.registry.create(terms, replay=record)
        ending = server.registry.summary(match)
        games = [
            await stack.enter_async_context(
                connect(server.address, name=f"bot {seat}", match=match.config.id)
            )
            for seat in range(match.config.players)
        ]
        on_stop_signal(lambda: match.tick_loop.end("ended"))
        line = _ProgressLine(match.config.ticks, len(games))
        with line.bar:
            seed = terms.seed or 0
            bots = (autoplay(game, seed, partial(line.show, n)) for n, game in enumerate(games))
            try:
                await asyncio.gather(*bots)
            except ServerError:
                if match.tick_loop.ending and (failure := (await ending).failure):
                    raise failure from failure.__cause__
                raise
        return await ending


class _ProgressLine:
    def __init__(self, ticks: int, players: int) -> None:
        self.bar = Progress(
            BarColumn(20),
            TextColumn("{task.description}", markup=False),
            console=progress,
            transient=True,
            disable=not progress.is_terminal,
        )
        self._task = self.bar.add_task("", total=ticks)
        self._ticks = ticks
        self._last = players - 1
        self._stocks: dict[int, Resources] = {}

    def show(self, player: int, view: "View") -> None:
        self._stocks[player] = view.resources
        plain_line_due = view.tick % max(1, self._ticks // _PLAIN_LINES) == 0
        if player != self._last or not (progress.is_terminal or plain_line_due):
            return
        stocks = [self._stocks[each] for each in sorted(self._stocks)]
        text = f"tick {view.tick:,}/{self._ticks:,}"
        if any(each.gold_mined or each.lumber_cut for each in stocks):
            text += "   gold " + " : ".join(f"{each.gold_mined:,}" for each in stocks)
            text += "   lumber " + " : ".join(f"{each.lumber_cut:,}" for each in stocks)
        if progress.is_terminal:
            self.bar.update(self._task, completed=view.tick, description=text)
        else:
            progress.print(text)


def _report(summary: "MatchResult", record: Path, verified: bool) -> None:
    from wayfield_lab.replays.summary import income, stock

    results.print(describe_ending(summary.over))
    has_economy = any(each != Resources() for each in summary.stocks)
    for player, resources in enumerate(summary.stocks if has_economy else ()):
        results.print(f"Player {player} {income(stock(resources))}.")
    results.print(f"Final hash: {summary.hash}")
    file = printable(shlex.quote(str(record)))
    if not verified:
        results.print(f"The replay does NOT reproduce it. See: wayfield replay verify {file}")
        return
    results.print(f"Verified: playing {file} again gives the same hash on every tick.")
    results.print("\nTry next:")
    steps = {
        f"wayfield replay view {file}": "watch it in the browser",
        f"wayfield replay info {file}": "what was recorded",
        "wayfield serve": "host matches",
        "wayfield bot 127.0.0.1:7777": "take a seat in one",
    }
    for command, purpose in steps.items():
        results.print(f"  {command:<{max(map(len, steps))}}   {purpose}")
