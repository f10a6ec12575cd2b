"""Timing, and the table that every benchmark prints."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


class Row(NamedTuple):
    """One figure. `met` is None where there is no target."""

    measure: str
    result: str
    target: str = ""
    met: bool | None = None


def measure_topic(topic: str) -> list[Row]:
    print(f"measuring {topic}", file=sys.stderr)
    return import_module(f"benchmarks.{topic}").measure()


def timed(work: Callable[[], object], repeats: int) -> list[float]:
    """The seconds that each of several calls took."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return seconds


def spread(samples: Sequence[float], unit: str, scale: float = 1) -> str:
    """The median, then the lower and upper quartiles."""
    low, middle, high = (
        scale * each for each in statistics.quantiles(samples, n=4, method="inclusive")
    )
    digits = 0 if middle >= 100 else 1 if middle >= 10 else 2
    return f"{middle:,.{digits}f} {unit} ({low:,.{digits}f} to {high:,.{digits}f})"


def show(rows: Iterable[Row]) -> None:
    table = Table("Measure", "Result", "Target", "Met", box=box.MARKDOWN)
    for row in rows:
        table.add_row(*row[:3], {True: "yes", False: "NO", None: ""}[row.met])
    Console(markup=False, width=240).print(table)
