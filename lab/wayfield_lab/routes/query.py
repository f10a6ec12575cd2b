"""What `wayfield map route` asks of a ruleset, and gets back."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from wayfield_maps.picture import Picture


class RouteQuery(NamedTuple):
    """The command's options. `start` and `goal` are as typed, for the ruleset to parse."""

    start: str
    goal: str
    kind: str
    routing: Literal["auto", "field", "sectors"] | None


class RouteAnswer(NamedTuple):
    found: bool
    facts: object  # what `--json` prints
    lines: Iterable[str]
    picture: Callable[[int | None], Picture]  # given a scale
