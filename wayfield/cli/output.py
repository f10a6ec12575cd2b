"""What every command shares: exit statuses, `--json`, and the two consoles."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.console import Console

from wayfield_protocol.errors import InputError, ScriptError
from wayfield_protocol.text import printable

FINDING = 1
BAD_INPUT = 2
INTERRUPTED = 130

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ScriptOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="The Python file of a game's own rules.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")
]

# Markup is off because names from maps and players are printed here.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
progress = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_json(value: object) -> None:
    typer.echo(msgspec.json.encode(value))  # as bytes, so that it is UTF-8 in any locale


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        results.print(printable(line))


def cause(error: Exception) -> str:
    """What went wrong, in one line that starts with the file if there is one."""
    if isinstance(error, OSError) and error.strerror:
        return printable(
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        )
    return printable(error)


def print_script_failure(error: ScriptError) -> None:
    """The traceback from the hook down, then one line."""
    lines = traceback.format_exception(error.__cause__) if error.__cause__ else []
    for line in "".join([*lines, *getattr(error, "__notes__", ())]).splitlines():
        progress.print(printable(line))
    progress.print(f"wayfield: {error}")


def check_output(output: Path, *suffixes: str) -> None:
    """Refuse, before any work, a file that cannot be made.

    A wrong suffix could be one of the user's other files, typed in the wrong place.
    """
    if output.suffix.lower() not in suffixes:
        raise InputError(f"{output}: the name must end in {' or '.join(suffixes)}")
    if not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}")
    if output.is_dir():
        raise InputError(f"{output}: this is a folder")


@contextmanager
def progress_bar(doing: str, first: int, last: int | None) -> Iterator[Callable[[int], object]]:
    """Yields a function to tell how far the work has got. Only a terminal shows the bar."""
    if not progress.is_terminal:
        yield lambda _: None
        return
    from rich.progress import Progress

    with Progress(console=progress, transient=True) as bar:
        task = bar.add_task(doing, total=None if last is None else last - first)
        yield lambda reached: bar.update(task, completed=reached - first)


def script_left_out(scenario: str, script: str | None) -> str | None:
    """Advice, if the scenario is laid out as `wayfield new` does it and no script was named."""
    beside = Path(scenario).parent / "script.py"
    if script is None and Path(scenario).name == "game.toml" and beside.is_file():
        return printable(f"{beside} is not being run; add --script {beside} if it is this game's")
    return None
