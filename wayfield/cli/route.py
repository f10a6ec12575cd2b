"""`wayfield map route`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from wayfield.cli.maps import MapArgument, PlayersOption
from wayfield.cli.output import FINDING, JsonFlag, check_output, print_json, print_lines


def route(
    source: MapArgument,
    start: Annotated[
        str, typer.Option("--from", metavar="X,Y", help="A world point, or a hex's number.")
    ],
    goal: Annotated[str, typer.Option("--to", metavar="X,Y", help="The same.")],
    kind: Annotated[str, typer.Option(help="The kind of unit that travels.")] = "peasant",
    routing: Annotated[
        Literal["auto", "field", "sectors"] | None,
        typer.Option(
            help="Force a router, and draw its field or sectors. By default, FILE's rule."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Draw the route to this PNG.")
    ] = None,
    scale: Annotated[int | None, typer.Option(help="Pixels along a cell.")] = None,
    players: PlayersOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the way that a unit would take. Exits with 1 if it cannot get there."""
    from wayfield_lab.routes.query import RouteQuery
    from wayfield_lab.rulesets import tools_for
    from wayfield_maps.loading import load_scenario

    if output:
        check_output(output, ".png")
    answer = tools_for(load_scenario(source, players)).route(RouteQuery(start, goal, kind, routing))
    if output:
        answer.picture(scale).save(output)
    if as_json:
        print_json(answer.facts)
    else:
        print_lines(answer.lines)
    if not answer.found:
        raise typer.Exit(FINDING)
