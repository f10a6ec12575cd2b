"""`wayfield tournament`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wayfield.cli.output import (
    FINDING,
    INTERRUPTED,
    JsonFlag,
    SchedulerOption,
    ScriptOption,
    print_json,
    progress,
    progress_bar,
    results,
)
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.text import printable

if TYPE_CHECKING:
    from wayfield_lab.tournament.results import Results, Row
    from wayfield_protocol.rulesets import AnyScenario
    from wayfield_protocol.user_code import UserCode

_PLAIN_LINES = 10  # progress lines in all, where there is no terminal to redraw a bar
_SECONDS_MAX = 86_400


def tournament(
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT...", help="Each is easy, normal, hard or FILE:NAME."),
    ],
    maps: Annotated[
        list[str] | None,
        typer.Option("--map", help="For two players; by default two-fords. Repeat it for more."),
    ] = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=10**6, help="Each pair plays each from both sides.")
    ] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**52, help="The first; the rest follow.")] = 0,
    ticks: Annotated[
        int, typer.Option(min=1, max=TICKS_MAX, help="A game that lasts this long is a draw.")
    ] = 36_000,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="A bot that takes longer over a view loses.")
    ] = 10,
    script: ScriptOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for results and replays; by default a new one.")
    ] = None,
    record_track: Annotated[
        Literal["on", "off"], typer.Option(help="Off keeps only orders, hashes and checkpoints.")
    ] = "on",
    processes: Annotated[
        int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")
    ] = None,
    scheduler: SchedulerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play every bot against every other, and rate them."""
    from wayfield_lab.parallel import cores, run_jobs
    from wayfield_lab.tournament.games import Ending, Terms, read_entrants, schedule
    from wayfield_lab.tournament.results import Results
    from wayfield_lab.tournament.supervisor import check_entrants, run_game

    if not 0 < timeout <= _SECONDS_MAX:
        raise InputError(f"--timeout must be more than 0 seconds, and at most {_SECONDS_MAX:,}")
    entrants = read_entrants(bots)
    arenas = [(name, _arena(name)) for name in maps or ["two-fords"]]
    terms = Terms(ticks, timeout, record_track == "on", _script(script, arenas))
    check_entrants(entrants, timeout)
    folder = out or Path(f"tournament-{datetime.now():%Y%m%d-%H%M%S}")
    played = Results(folder, [each.name for each in entrants])
    games = schedule(entrants, arenas, range(seed, seed + seeds), terms)
    total, interrupted = seeds * len(arenas) * len(entrants) * (len(entrants) - 1), False
    finished = run_jobs(run_game, games, processes=processes or cores(), scheduler=scheduler)
    try:
        with progress_bar("playing", 0, total) as reached:
            for count, (game, ending) in enumerate(finished, 1):
                row = played.add(game, ending or Ending("failed", detail="its worker died"))
                reached(count)
                if row.detail:
                    progress.print(printable(_mishap(row)))
                if not progress.is_terminal and count % -(-total // _PLAIN_LINES) == 0:
                    progress.print(f"{count:,}/{total:,} games")
    except KeyboardInterrupt:
        interrupted = True
    if as_json:
        print_json({"standings": played.standings(), "games": played.rows, "folder": str(folder)})
    else:
        _show(played)
    failed = any(row.reason == "failed" for row in played.rows)
    raise typer.Exit(INTERRUPTED if interrupted else FINDING * failed)


def _arena(name: str) -> "AnyScenario":
    from wayfield_lab.tournament.games import SEATS
    from wayfield_maps.loading import load_scenario

    scenario = load_scenario(name)
    if scenario.seats != SEATS or len(set(scenario.teams[:SEATS])) != SEATS:
        raise InputError(f"{name}: a tournament needs exactly two players, on different teams")
    return scenario


def _script(path: str | None, arenas: list[tuple[str, "AnyScenario"]]) -> "UserCode | None":
    if path is None:
        return None
    from wayfield_protocol.user_code import read_code
    from wayfield_sim.rulesets import require_scripts
    from wayfield_sim.scripting.hooks import load_hooks

    load_hooks(code := read_code(path))
    for _, scenario in arenas:
        require_scripts(scenario)
    return code


def _mishap(row: "Row") -> str:
    what = f"{row.loser} forfeits" if row.winner else "it failed"
    return f"game {row.game} ({row.map}, seed {row.seed}): {what} at tick {row.tick}: {row.detail}"


def _show(played: "Results") -> None:
    from rich.table import Column, Table

    standings = played.standings()
    places = (f"v {place}" for place in range(1, len(standings) + 1))
    figures = ("Rating", "Won", "Drawn", "Lost", "Forfeits", *places)
    columns = (Column(heading, justify="right", no_wrap=True) for heading in figures)
    table = Table("", Column("Bot", no_wrap=True), *columns, box=None, pad_edge=False)
    for place, each in enumerate(standings, 1):
        rating = f"{each.rating:.1f} ± {each.uncertainty:.1f}"
        meetings = (
            "" if other is each else "-".join(map(str, played.score(each.bot, other.bot)))
            for other in standings
        )
        record = each.won, each.drawn, each.lost, each.forfeited
        table.add_row(*map(printable, (place, each.bot, rating, *record, *meetings)))
    # However narrow the terminal, no figure is cut short.
    table.width = results.measure(table, options=results.options.update_width(10**6)).maximum
    results.print(table, crop=False)
    results.print(
        "± is a standard deviation; v N is games won-drawn-lost against the bot in place N."
    )
    results.print(printable(f"{len(played.rows):,} games. Results and replays: {played.folder}"))
