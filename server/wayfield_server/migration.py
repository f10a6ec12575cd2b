"""Moving a stopped match from a replay of earlier rules to a new one under today's.

The old replay is only read. A crash at any point leaves a resume file that names one whole replay:

1. Write the new replay as a draft in `.live/`. Until step 2, a restart writes it afresh.
2. Replace the resume file with one that names the new replay.
3. Move the draft into the replays folder. After step 2, a restart does this if need be.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from wayfield_protocol.errors import InputError
from wayfield_protocol.orders import parse_order
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.replay_format import Note
from wayfield_server.recorded_game import RecordedGame, recorded_answers, recorded_refusals
from wayfield_server.recording import Recorder, Ticks, game_at
from wayfield_server.replay_folder import MatchLock, ResumeInfo, replay_name
from wayfield_server.seats import QueuedOrder
from wayfield_sim.rulesets import rules_version

# New rules may bring the gold or the unit that an acknowledged order needs a little later.
RETRY_TICKS = 100


class LaterRulesError(InputError):
    """The match was left by a later release, which can still resume it."""


class Migrated(NamedTuple):
    resume_info: ResumeInfo  # names the new replay, which is still a draft
    from_tick: int
    refused: int  # orders that were acknowledged, but never ran under today's rules


class _Try(NamedTuple):
    queued: QueuedOrder
    last_tick: int  # on which it may be given


def needs_migration(replay: ReplayFile) -> bool:
    recorded, present = replay.header.rules_version, rules_version(replay.header.scenario)
    if recorded > present:
        raise LaterRulesError(
            f"{replay.path}: recorded by release {replay.header.release} under rules version "
            f"{recorded}, but this release has version {present}"
        )
    return recorded < present


def draft_migration(old: ReplayFile, lock: MatchLock, resume_info: ResumeInfo) -> Ticks[Migrated]:
    """Play from the last checkpoint to the last tick, giving each order at the tick that it had."""
    old.check()
    start = max(old.checkpoints, default=old.first_tick)
    # With the rules in it, the name is no earlier replay's, whatever the clock says.
    name = replay_name(f"rules{rules_version(old.header.scenario)}-{resume_info.config.id}")
    recorded = _new_game(old, start, lock.new_draft(name))
    try:
        refused = yield from _catch_up(
            recorded, _orders(old, start), _notes(old, start), old.last_tick
        )
    finally:
        recorded.recorder.close("migrated")
    recorded.recorder.sync()
    # Orders of the last tick had no answer yet. The new replay will give them theirs.
    answers = {
        player: tuple(each for each in given if (each.tick or 0) <= old.last_tick)
        for player, given in recorded_answers(old, resume_info.answers).items()
    }
    return Migrated(replace(resume_info, replay=name, answers=answers), start, refused)


def _new_game(old: ReplayFile, start: int, path: Path) -> RecordedGame:
    header, game = old.header, game_at(old, start)
    meta = header.meta | {"continues": old.path.name}
    recorder = Recorder.create(
        path, game, header.scenario, header.seed, track=header.track, meta=meta
    )
    return RecordedGame(game, recorder, header.scenario)


def _orders(old: ReplayFile, start: int) -> dict[int, list[QueuedOrder]]:
    """The orders to give again, by tick. One that a player was told is refused must not run now."""
    refusals = recorded_refusals(old)
    orders = defaultdict(list)
    for tick, each in old.orders():
        answered = each.player is not None and tick < old.last_tick
        if tick >= start and not (answered and (tick + 1, each.player, each.seq) in refusals):
            orders[tick].append(QueuedOrder(each.player, each.seq, parse_order(each.order)))
    return orders


def _notes(old: ReplayFile, start: int) -> dict[int, list[Note]]:
    """The notes to write again, by tick. Of earlier ones, only those still in force."""
    before = [note for note in old.notes if note.tick < start]
    notes: dict[int, list[Note]] = defaultdict(list)
    notes[start] += [note for note in before if note.type == "left"]
    notes[start] += [note for note in before if note.type == "control"][-1:]
    for note in old.notes:
        if note.tick >= start and note.type != "refused":
            notes[note.tick].append(note)
    return notes


def _catch_up(
    recorded: RecordedGame,
    orders: dict[int, list[QueuedOrder]],
    notes: dict[int, list[Note]],
    last_tick: int,
) -> Ticks[int]:
    """Returns how many acknowledged orders never ran. Today's rules may end the game early."""
    unmet = sum(
        queued.player is not None for tick in orders if tick < last_tick for queued in orders[tick]
    )
    late: list[_Try] = []
    while True:
        yield recorded.tick
        for note in notes[recorded.tick]:
            recorded.recorder.note(note.type, note.data)
        if recorded.game.outcome is not None:
            return unmet
        if recorded.tick == last_tick:
            for player, seq, order in orders[last_tick]:
                recorded.recorder.order(player, order, seq)
            return unmet
        tries = late + [
            _Try(queued, recorded.tick + RETRY_TICKS) for queued in orders[recorded.tick]
        ]
        refusals = recorded.step([each.queued for each in tries])
        results = [
            pair for pair in zip(tries, refusals, strict=True) if pair[0].queued.player is not None
        ]
        unmet -= sum(refusal is None for _, refusal in results)
        late = _to_retry(results, recorded.tick)


def _to_retry(results: list[tuple[_Try, str | None]], tick: int) -> list[_Try]:
    """The refused orders that have time left, and whose units have taken no later order."""
    late: list[_Try] = []
    commanded: set[int] = set()
    for attempt, refusal in reversed(results):
        units = getattr(attempt.queued.order, "units", ())
        if refusal is None:
            commanded.update(units)
        elif tick <= attempt.last_tick and commanded.isdisjoint(units):
            late.append(attempt)
    return late[::-1]
