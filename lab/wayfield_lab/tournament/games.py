"""A tournament's entrants and games, as they travel to the processes that play them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, permutations, product

from wayfield_client.bots import BotSource, read_bot
from wayfield_protocol.errors import InputError
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.user_code import UserCode

SEATS = 2


@dataclass(frozen=True)
class Entrant:
    name: str
    source: BotSource


@dataclass(frozen=True)
class Terms:
    """What is the same for every game."""

    ticks: int
    act_seconds: float
    track: bool
    script: UserCode | None = None


@dataclass(frozen=True)
class Game:
    number: int
    map: str
    scenario: AnyScenario
    seed: int
    seats: tuple[Entrant, ...]
    terms: Terms


@dataclass(frozen=True)
class Ending:
    """`reason` is decided, tick_limit, forfeit or, if no bot is to blame, failed."""

    reason: str
    tick: int = 0
    winner: int | None = None  # a seat
    detail: str = ""
    replay: bytes = b""

    @classmethod
    def forfeit(cls, seat: int, tick: int, detail: str) -> "Ending":
        return cls("forfeit", tick, 1 - seat, detail)


def read_entrants(specs: Sequence[str]) -> list[Entrant]:
    """Those with the same name are numbered."""
    if len(specs) < SEATS:
        raise InputError("a tournament needs two bots or more")
    sources, seen = [read_bot(spec) for spec in specs], Counter[str]()
    entrants = []
    for source in sources:
        seen[name := str(source)] += 1
        entrants.append(Entrant(name if seen[name] == 1 else f"{name} #{seen[name]}", source))
    return entrants


def schedule(
    entrants: Sequence[Entrant], maps: Sequence[tuple[str, AnyScenario]], seeds: range, terms: Terms
) -> Iterator[Game]:
    """Every pair from both sides, on each map, one seed after another."""
    numbers = count(1)
    for seed in seeds:
        for (name, scenario), seats in product(maps, permutations(entrants, SEATS)):
            yield Game(next(numbers), name, scenario, seed, seats, terms)
