"""The tree of commands, and the one place where bad input becomes an exit status."""

import io
import sys
from typing import Annotated

import typer

from wayfield.cli import (
    debugging,
    demo,
    exporting,
    maps,
    new,
    play,
    replays,
    route,
    run,
    serve,
    soak,
    tournament,
    view,
)
from wayfield.cli.output import BAD_INPUT, FINDING, cause, print_script_failure
from wayfield_protocol.errors import InputError, ScriptError
from wayfield_protocol.release import VERSION
from wayfield_protocol.text import printable

app = typer.Typer(
    help="A deterministic headless RTS server.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"max_content_width": 120},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # its tables cut long flags short
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wayfield {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the release."
        ),
    ] = False,
) -> None:
    pass


app.command("new")(new.new)
app.command("demo")(demo.demo)
app.command("serve")(serve.serve)
app.command("bot")(play.bot)
app.command("admin")(play.admin)
replay_app = typer.Typer(help="Work on a .wfr replay.", no_args_is_help=True)
map_app = typer.Typer(help="Inspect a map.", no_args_is_help=True)
app.add_typer(replay_app, name="replay")
app.add_typer(map_app, name="map")
app.command("run")(run.run)
app.command("soak")(soak.soak)
app.command("tournament")(tournament.tournament)
replay_app.command("info")(replays.info)
replay_app.command("verify")(replays.verify)
replay_app.command("diff")(replays.diff)
replay_app.command("upgrade")(replays.upgrade)
replay_app.command("doctor")(debugging.doctor)
replay_app.command("why")(debugging.why)
replay_app.command("shrink")(debugging.shrink)
replay_app.command("render")(exporting.render)
replay_app.command("export")(exporting.export)
replay_app.command("view")(view.view)
map_app.command("info")(maps.info)
map_app.command("render")(maps.render)
map_app.command("route")(route.route)
for group in (app, replay_app, map_app):
    for command in group.registered_commands:  # or a list of commands would cut each summary short
        command.short_help = (command.callback.__doc__ or "").splitlines()[0]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell
    try:
        sys.exit(app(prog_name="wayfield", standalone_mode=False) or 0)
    except typer.TyperException as error:
        if (message := error.format_message()).startswith("Usage:"):  # no command was named
            print(message)
            sys.exit(BAD_INPUT)
        complaint = printable(message)
    except ScriptError as error:
        print_script_failure(error)
        sys.exit(FINDING)
    except (InputError, OSError) as error:
        complaint = cause(error)
    print(f"wayfield: {complaint}", file=sys.stderr)
    sys.exit(BAD_INPUT)
