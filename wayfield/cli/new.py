"""`wayfield new`."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from wayfield.cli.output import print_lines
from wayfield_protocol.errors import InputError

_FILES = ("README.md", "game.toml", "script.py", "bot.py", "test_game.py")


def new(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="It is made if need be.")],
) -> None:
    """Write a small game to start from: a scenario, a script, a bot and a test."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, not a folder")
    for name in _FILES:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(f"{folder / name} is there already, so nothing was written")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        (folder / name).write_bytes((files("wayfield") / "new-game" / name).read_bytes())
    print_lines(
        [
            f"Wrote {', '.join(_FILES)} in {folder}. To play:",
            "",
            f"  cd {shlex.quote(str(folder))}",
            "  wayfield serve --map game.toml --script script.py",
            "",
            "Then open the viewer's address that it prints, and take the seat.",
        ]
    )
