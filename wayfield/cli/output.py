"""What every command shares: exit statuses, `--json`, and the two consoles."""

from typing import Annotated

import msgspec
import typer
from rich.console import Console

FINDING = 1
BAD_INPUT = 2

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

# Markup is off because names from maps and players are printed here.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
progress = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())
