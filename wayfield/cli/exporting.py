"""`wayfield replay render` and `export`: a replay as pictures and as tables."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wayfield.cli.maps import parse_area
from wayfield.cli.output import JsonFlag, check_output, print_json, print_lines, progress_bar
from wayfield.cli.replays import ReplayArgument
from wayfield_protocol.errors import InputError
from wayfield_protocol.text import printable

if TYPE_CHECKING:
    from wayfield_protocol.replay_file import ReplayFile

StartOption = Annotated[int | None, typer.Option("--from", metavar="TICK", help="The first tick.")]
EndOption = Annotated[int | None, typer.Option("--to", metavar="TICK", help="The last tick.")]
UnitsOption = Annotated[
    list[int] | None, typer.Option("--unit", metavar="ID", help="Only this entity. Repeatable.")
]


def render(
    file: ReplayArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .png or .gif. By default, FILE as .png."),
    ] = None,
    start: StartOption = None,
    end: EndOption = None,
    units: UnitsOption = None,
    scale: Annotated[int | None, typer.Option(help="Pixels along a cell.")] = None,
    area: Annotated[
        str | None, typer.Option(metavar="X,Y,X,Y", help="Two world corners to crop to.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Draw units' tracks to a PNG, or animate the match as a GIF."""
    from wayfield_lab.replays.render import Drawing
    from wayfield_protocol.replay_file import ReplayFile

    output = output or Path(f"{file.stem}.png")
    check_output(output, ".png", ".gif")
    corners = None if area is None else parse_area(area)
    replay = ReplayFile(file)
    start, end = _span(replay, start, end)
    with progress_bar("tracing", start, end) as reached:
        drawing = Drawing(replay, start, end, units or (), reached)
    with progress_bar("drawing", start, end) as reached:
        animated = output.suffix.lower() == ".gif"
        picture = drawing.gif(scale, corners, reached) if animated else drawing.png(scale, corners)
    output.write_bytes(picture)
    if as_json:
        print_json({"file": printable(output), "from": start, "to": end})
    else:
        print_lines([f"wrote {output} (ticks {start} to {end})"])


def export(
    file: ReplayArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl or .csv. By default, stdout."),
    ] = None,
    table: Annotated[
        Literal["entities", "events", "orders", "players"], typer.Option(help="What to write.")
    ] = "entities",
    form: Annotated[
        Literal["jsonl", "csv"] | None,
        typer.Option("--format", help="By default, as the output's name says, or jsonl."),
    ] = None,
    start: StartOption = None,
    end: EndOption = None,
    units: UnitsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write entities, events, orders or players' resources as JSON Lines or CSV."""
    from wayfield_lab.replays.export import export
    from wayfield_lab.replays.frames import frames_of, reporting
    from wayfield_protocol.replay_file import ReplayFile

    if output:
        check_output(output, *([f".{form}"] if form else [".jsonl", ".csv"]))
    elif as_json:
        raise InputError("--json reports on a file, so it needs --output")
    form = form or ("csv" if output and output.suffix.lower() == ".csv" else "jsonl")
    replay = ReplayFile(file)
    start, end = _span(replay, start, end)
    frames = frames_of(replay, start, end)
    if output is None:
        export(frames, table, form, sys.stdout, units or ())
        return
    partial = output.with_name(f".{output.name}.part")
    try:
        with (
            partial.open("w", encoding="utf-8", newline="") as out,
            progress_bar("exporting", start, end) as reached,
        ):
            count = export(reporting(frames, reached), table, form, out, units or ())
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)
    if as_json:
        print_json({"file": printable(output), "from": start, "to": end, "rows": count})
    else:
        print_lines([f"wrote {output} ({count:,} rows of {table}, ticks {start} to {end})"])


def _span(replay: "ReplayFile", start: int | None, end: int | None) -> tuple[int, int]:
    start = replay.first_tick if start is None else replay.checked_tick(start)
    end = replay.last_tick if end is None else replay.checked_tick(end)
    if start > end:
        raise InputError(f"--from {start} is after --to {end}")
    return start, end
