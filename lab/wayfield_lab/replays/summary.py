"""What a replay holds, found without simulating it."""

from collections.abc import Iterator
from typing import Any

import msgspec

from wayfield_lab.words import clock, counted, listed
from wayfield_protocol.events import Outcome, Resources
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.replay_format import Note
from wayfield_protocol.rulesets import SCENARIO_TYPES, ruleset_of

_NOTES_SHOWN = 10


class Summary(msgspec.Struct, frozen=True):
    name: str
    ruleset: str
    format: int
    rules_version: int
    seed: int
    first_tick: int
    ticks: int  # the last one
    hash: str
    truncated: bool
    end: str | None
    outcome: Outcome | None
    orders: int
    checkpoints: list[int]
    track: bool
    size: int  # in bytes
    players: list[dict[str, int]]  # their last resources, if there is a track
    notes: list[Note]
    meta: Any

    def lines(self) -> Iterator[str]:
        yield f"{self.name or 'An unnamed match'} ({self.ruleset}), seed {self.seed}"
        yield f"ticks        {self.first_tick} to {self.ticks} ({clock(self.ticks)})"
        yield f"hash         {self.hash}"
        yield f"end          {self.end or 'cut short; it plays to its last whole record'}"
        if self.outcome:
            winners = [f"player {each}" for each in self.outcome.winners]
            yield f"outcome      {f'won by {listed(winners)}' if winners else 'a draw'}"
        yield f"versions     format {self.format}, rules {self.rules_version}"
        yield (
            f"holds        {counted(self.orders, 'order')} from outside the scenario, "
            f"{counted(len(self.checkpoints), 'checkpoint')} and "
            f"{'the' if self.track else 'no'} track, in {counted(self.size, 'byte')}"
        )
        has_economy = SCENARIO_TYPES[self.ruleset].HAS_ECONOMY
        for number, player in enumerate(self.players if has_economy else ()):
            yield f"player {number:<5} {income(player)}"
        for note in self.notes[:_NOTES_SHOWN]:
            yield f"note         tick {note.tick}: {note.type} {note.data or ''}".rstrip()
        if len(self.notes) > _NOTES_SHOWN:
            yield f"note         and {len(self.notes) - _NOTES_SHOWN:,} more, which --json lists"


def stock(resources: Resources) -> dict[str, int]:
    """Every figure, the zeros included."""
    return resources.figures()


def income(player: dict[str, int]) -> str:
    """In words, from what `stock` gives."""
    done = [f"mined {player['gold_mined']:,} gold", f"cut {player['lumber_cut']:,} lumber"]
    for key, amount in player.items():
        if key.endswith("_gathered"):
            done.append(f"gathered {amount:,} {key.removesuffix('_gathered')}")
    return listed(done)


def summarise(replay: ReplayFile) -> Summary:
    """Raises `InputError` if any record fails its checksum."""
    replay.check()
    header, last = replay.header, replay.last_tick
    return Summary(
        name=header.scenario.name,
        ruleset=ruleset_of(header.scenario),
        format=header.format,
        rules_version=header.rules_version,
        seed=header.seed,
        first_tick=replay.first_tick,
        ticks=last,
        hash=next(replay.steps(last)).stamp.hash.hex(),
        truncated=replay.truncated,
        end=replay.end.reason if replay.end else None,
        outcome=replay.end.outcome if replay.end else None,
        orders=sum(1 for _ in replay.orders()),
        checkpoints=replay.checkpoints,
        track=header.track,
        size=replay.path.stat().st_size,
        players=list(map(stock, next(replay.frames(last)).resources)) if header.track else [],
        notes=replay.notes,
        meta=header.meta,
    )
