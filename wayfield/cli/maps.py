"""`wayfield map info` and `wayfield map render`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from wayfield.cli.output import JsonFlag, check_output, print_json, print_lines
from wayfield_protocol.errors import InputError
from wayfield_protocol.text import printable

MapArgument = Annotated[
    str, typer.Argument(metavar="FILE", help="A map, a map's folder, a scenario or a bundled name.")
]
PlayersOption = Annotated[int | None, typer.Option(help="How many of the starts get a base.")]


def info(source: MapArgument, players: PlayersOption = None, as_json: JsonFlag = False) -> None:
    """Print a map's size, terrain, starts and resources, and what was left out or estimated."""
    from wayfield_maps.loading import load_with_layout
    from wayfield_maps.rulesets import format_of

    scenario, layout = load_with_layout(source, players)
    summary = format_of(scenario).summarise(scenario, layout)
    if as_json:
        print_json(summary)
    else:
        print_lines(summary.lines())


def render(
    source: MapArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The PNG to write. By default, named after FILE."),
    ] = None,
    scale: Annotated[int | None, typer.Option(help="Pixels along a cell.")] = None,
    area: Annotated[
        str | None, typer.Option(metavar="X,Y,X,Y", help="Two world corners to crop to.")
    ] = None,
    players: PlayersOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Draw a map to a PNG file, north up."""
    from wayfield_maps.loading import load_with_layout
    from wayfield_maps.rulesets import format_of

    if output:
        check_output(output, ".png")
    corners = None if area is None else parse_area(area)
    scenario, layout = load_with_layout(source, players)
    picture = format_of(scenario).opening_picture(scenario, scale, corners)
    for name, region in layout.regions.items():
        picture.region(region, printable(name))
    for number, start in enumerate(layout.starts):
        picture.label(start, str(number), size=16)
    output = _picture_path(output, Path(source).resolve().stem, layout.images)
    picture.save(output)
    width, height = picture.image.size
    if as_json:
        print_json({"file": printable(output), "width": width, "height": height})
    else:
        print_lines([f"wrote {output} ({width} x {height} pixels)"])


def _picture_path(output: Path | None, stem: str, inputs: Sequence[Path]) -> Path:
    """Never one of the pictures that the map is made of."""

    def is_input(path: Path) -> bool:
        return path.exists() and any(each.exists() and each.samefile(path) for each in inputs)

    if output is None:
        output = Path(f"{stem}-render.png" if is_input(Path(f"{stem}.png")) else f"{stem}.png")
    if is_input(output):
        raise InputError(f"{output}: the map is made from this picture; name another with -o")
    return output


def parse_area(text: str) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--area takes four numbers, X,Y,X,Y, not {text!r}") from None
    return west, south, east, north
