"""`wayfield run`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from wayfield.cli.output import (
    JsonFlag,
    ScriptOption,
    check_output,
    print_json,
    progress,
    progress_bar,
    results,
    script_left_out,
)
from wayfield_protocol.limits import TICKS_MAX
from wayfield_protocol.text import printable


def run(
    source: Annotated[
        str, typer.Argument(metavar="SCENARIO", help="A scenario, a map or a bundled name.")
    ],
    ticks: Annotated[int, typer.Option(min=0, max=TICKS_MAX, help="Ten are a second of play.")],
    seed: Annotated[int, typer.Option(help="Seeds the match's dice.")] = 0,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="A .wfr to write.")] = None,
    record_track: Annotated[
        Literal["on", "off"], typer.Option(help="Off keeps only orders, hashes and checkpoints.")
    ] = "on",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a rule. Repeat it for more."),
    ] = None,
    script: ScriptOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Simulate a scenario and its own orders, with no network. It stops early at a victory."""
    from contextlib import nullcontext

    from wayfield_lab.replays import replay
    from wayfield_lab.replays.summary import income, stock
    from wayfield_maps.loading import load_scenario
    from wayfield_protocol.rule_changes import parse_assignments, with_rules
    from wayfield_sim.rulesets import new_game

    if record:
        check_output(record, ".wfr")
    scenario = with_rules(load_scenario(source), parse_assignments(assignments or ()), "--set")
    if unused := script_left_out(source, script):
        progress.print(unused)
    game = new_game(scenario, seed, script)
    recording = replay.record(game, record, track=record_track == "on") if record else None
    with (
        recording or nullcontext(game) as driver,
        progress_bar("simulating", 0, ticks) as reached,
    ):
        while game.tick < ticks and game.outcome is None:
            driver.step()
            reached(game.tick)
    players = [stock(game.resources(player)) for player in range(len(scenario.players))]
    if as_json:
        ending = {"ticks": game.tick, "hash": game.state_hash(), "outcome": game.outcome}
        print_json(ending | {"players": players} | ({"vars": dict(game.vars)} if script else {}))
        return
    results.print(f"{game.tick} ticks, hash {game.state_hash()}")
    for number, player in enumerate(players if scenario.HAS_ECONOMY else ()):
        results.print(f"player {number} {income(player)}")
    for name, value in game.public_vars.items():
        results.print(printable(f"{name}: {value}"))
    for winner in game.outcome.winners if game.outcome else ():
        results.print(f"player {winner} won")
    if record:
        results.print(printable(f"recorded {record}"))
