"""`wayfield map route`."""

from collections.abc import Iterable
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
    import msgspec

    from wayfield_lab.routes.hex import parse_hex, route_on_board
    from wayfield_lab.routes.rts import Survey, parse_point
    from wayfield_maps.loading import load_scenario
    from wayfield_protocol.scenario import Scenario

    if output:
        check_output(output, ".png")
    scenario = load_scenario(source, players)
    if isinstance(scenario, Scenario):
        ground, rules = scenario.ground, scenario.rules
        ends = parse_point(start, "--from", ground), parse_point(goal, "--to", ground)
        rules = msgspec.structs.replace(rules, routing=routing or rules.routing)
        survey = Survey(scenario, kind, *ends, rules)
        if output:
            survey.picture(scale).save(output)
        _report(survey.route, survey.route.lines(), survey.route.found, as_json)
    else:
        way = route_on_board(scenario, parse_hex(start, "--from"), parse_hex(goal, "--to"))
        if output:
            way.picture(scenario, scale).save(output)
        _report(way, way.lines(scenario), way.found, as_json)


def _report(route: object, lines: Iterable[str], found: bool, as_json: bool) -> None:
    if as_json:
        print_json(route)
    else:
        print_lines(lines)
    if not found:
        raise typer.Exit(FINDING)
