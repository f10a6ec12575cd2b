"""A tournament's folder of results and replays, and the standings that follow from them."""

import csv
import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from openskill.models import PlackettLuce

from wayfield_lab.tournament.games import Ending, Game
from wayfield_protocol.errors import InputError
from wayfield_protocol.text import csv_text

RESULTS_FILE = "results.csv"
_NAME_PART_MAX = 40


class Row(msgspec.Struct, frozen=True):
    """One game. `winner` is empty after a draw, and if the game failed."""

    game: int
    map: str
    seed: int
    player_0: str
    player_1: str
    winner: str
    reason: str
    tick: int
    detail: str
    replay: str

    @property
    def loser(self) -> str:
        return self.winner and (self.player_1 if self.winner == self.player_0 else self.player_0)


class Standing(msgspec.Struct, frozen=True):
    """`rating` and `uncertainty` are the mean and standard deviation of a bot's skill."""

    bot: str
    rating: float
    uncertainty: float
    won: int
    drawn: int
    lost: int
    forfeited: int


class Score(NamedTuple):
    won: int
    drawn: int
    lost: int


def _replay_name(game: Game) -> str:
    parts = Path(game.map).stem, f"seed{game.seed}", game.seats[0].name, "vs", game.seats[1].name
    safe = (re.sub(r"[^A-Za-z0-9-]+", "_", part)[:_NAME_PART_MAX] for part in parts)
    return f"{game.number:04}-{'-'.join(safe)}.wfr"


class Results:
    """Each game is on the disk as soon as it is added, so a stopped tournament loses none."""

    def __init__(self, folder: Path, bots: Sequence[str]) -> None:
        self.folder, self._bots = folder, bots
        self._rows: list[Row] = []
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / RESULTS_FILE).exists():
            raise InputError(f"{folder}: it holds an earlier tournament; choose another --out")
        self._write_line(Row.__struct_fields__)

    def _write_line(self, cells: Sequence[object]) -> None:
        with (self.folder / RESULTS_FILE).open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(csv_text(c) if isinstance(c, str) else c for c in cells)

    def add(self, game: Game, ending: Ending) -> Row:
        first, second = names = [entrant.name for entrant in game.seats]
        if replay := _replay_name(game) if ending.replay else "":
            (self.folder / replay).write_bytes(ending.replay)
        winner = "" if ending.winner is None else names[ending.winner]
        how = ending.reason, ending.tick, ending.detail, replay
        self._rows.append(row := Row(game.number, game.map, game.seed, first, second, winner, *how))
        self._write_line(msgspec.structs.astuple(row))
        return row

    @property
    def rows(self) -> list[Row]:
        return sorted(self._rows, key=lambda row: row.game)

    def _counted(self) -> list[Row]:
        return [row for row in self.rows if row.reason != "failed"]

    def score(self, bot: str, opponent: str | None = None) -> Score:
        """Against one opponent, or all."""
        players = {bot, opponent or bot}
        met = (row for row in self._counted() if players <= {row.player_0, row.player_1})
        tally = Counter(row.winner and row.winner == bot for row in met)
        return Score(tally[True], tally[""], tally[False])

    def standings(self) -> list[Standing]:
        """The best first.

        A bot does not change from game to game, so skill has no drift. Early games move a rating
        most, so they are taken in a fixed shuffle, and never in the order in which they finished.
        """
        model, games = PlackettLuce(tau=0.0), self._counted()
        skills = {bot: model.rating() for bot in self._bots}
        for row in random.Random(0).sample(games, len(games)):
            pair = row.player_0, row.player_1
            ranks = [float(bot == row.loser) for bot in pair]
            rated = model.rate([[skills[bot]] for bot in pair], ranks=ranks)
            skills |= {bot: skill for bot, (skill,) in zip(pair, rated, strict=True)}
        forfeits = Counter(row.loser for row in games if row.reason == "forfeit")
        table = (
            Standing(bot, skill.mu, skill.sigma, *self.score(bot), forfeits[bot])
            for bot, skill in skills.items()
        )
        return sorted(table, key=lambda standing: -standing.rating)
