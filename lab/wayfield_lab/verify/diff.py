"""Where two replays first differ, or a replay and a fresh simulation of its orders."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import msgspec
import numpy as np

from wayfield_lab.replays.frames import Progress, frames_of, played_to, replayed, reporting
from wayfield_lab.verify.hashes import verify
from wayfield_lab.verify.mismatch import Mismatch, between_frames, between_games
from wayfield_lab.words import counted
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.replay_format import Header
from wayfield_protocol.rule_changes import parse_assignments, with_rules
from wayfield_protocol.scenario import Ground
from wayfield_server.recording import game_at
from wayfield_sim.rulesets import new_game, rules_version

_SHOWN_MAX = 80  # characters of a setting's value


class Comparison(msgspec.Struct, frozen=True):
    """`ticks` is the last tick that was compared."""

    same: bool
    ticks: int
    settings: list[str]  # how the two matches differ before they start
    mismatch: Mismatch | None = None
    script: Mismatch | None = None  # with another script, the first of its orders that differs


def diff_replays(a: ReplayFile, b: ReplayFile, progress: Progress | None = None) -> Comparison:
    """Compare the ticks that both hold. With tracks, this works under any rules version."""
    start, end = max(a.first_tick, b.first_tick), min(a.last_tick, b.last_tick)
    if start > end:
        raise InputError(f"{a.path} and {b.path} have no tick in common")
    settings = changed_settings(a.header, b.header)
    columns = set(a.header.columns) & set(b.header.columns)
    first = reporting(frames_of(a, start, end), progress)
    for one, other in zip(first, frames_of(b, start, end), strict=True):
        if one.tick == start:
            one.events = other.events = ()  # a replay that starts here has none
        found = between_frames(one, other, columns)
        if not found and not settings and one.hash != other.hash:
            found = _unseen(a, b, one, other)
        if found:
            return Comparison(False, one.tick, settings, found)
    return Comparison(True, end, settings)


def variant(replay: ReplayFile, assignments: Sequence[str], scenario: object = None) -> Header:
    """The replay's header under today's rules, with `name=value` changes or another scenario."""
    if replay.first_tick and (assignments or scenario):
        raise InputError(f"{replay.path}: it starts from a saved game, whose settings are fixed")
    header = msgspec.structs.replace(replay.header, scenario=scenario or replay.header.scenario)
    changes = parse_assignments(assignments)
    header.seed = checked(changes.pop("seed", header.seed), int, "--set seed")
    header.scenario = with_rules(header.scenario, changes, "--set")
    header.rules_version = rules_version(header.scenario)
    return header


def diff_variant(
    replay: ReplayFile, header: Header, progress: Progress | None = None
) -> Comparison:
    """Compare the recording with what its orders do in a `variant`."""
    settings = changed_settings(replay.header, header)
    if not replay.header.track and not settings:
        verdict = verify(replay, progress)
        return Comparison(verdict.ok, verdict.ticks, settings, verdict.mismatch)
    start = replay.first_tick
    game = game_at(replay, start) if start else new_game(header.scenario, header.seed)
    fresh = reporting(replayed(replay, game, header.scenario), progress)
    for recorded, frame in zip(frames_of(replay), fresh, strict=True):
        found = between_frames(recorded, frame, replay.header.columns)
        if not found and not settings and recorded.hash != frame.hash:
            found = verify(replay).mismatch
        if found:
            return Comparison(False, frame.tick, settings, found)
    return Comparison(True, replay.last_tick, settings)


def changed_settings(a: Header, b: Header) -> list[str]:
    """A line for each way in which two matches differ before their first tick."""
    return [
        *_changes("rules version", a.rules_version, b.rules_version),
        *_changes("seed", a.seed, b.seed),
        *_changes("", a.scenario, b.scenario),
    ]


def _changes(path: str, a: object, b: object) -> Iterator[str]:
    if a == b:
        return
    if isinstance(a, Ground) and isinstance(b, Ground) and a.grid().shape == b.grid().shape:
        if len(cells := np.argwhere(a.grid() != b.grid())):
            y, x = cells[0]
            yield f"terrain: {counted(len(cells), 'cell')} changed, the first at cell ({x}, {y})"
        b = msgspec.structs.replace(b, cells=a.cells)
    if isinstance(a, msgspec.Struct) and isinstance(b, msgspec.Struct) and type(a) is type(b):
        a, b = msgspec.structs.asdict(a), msgspec.structs.asdict(b)
    if isinstance(a, dict) and isinstance(b, dict):
        for name in a | b:
            yield from _changes(f"{path}.{name}".lstrip("."), a.get(name), b.get(name))
    elif isinstance(a, tuple) and isinstance(b, tuple) and _are_structs(a + b):
        pairs = enumerate(zip_longest(a, b), 1)
        number, (one, other) = next(each for each in pairs if each[1][0] != each[1][1])
        yield from _changes(f"{path}.{number}", one, other)
    else:
        yield f"{path or 'scenario'}: {_shown(a)}, then {_shown(b)}"


def _are_structs(items: tuple[object, ...]) -> bool:
    return all(isinstance(each, msgspec.Struct) for each in items)


def _shown(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= _SHOWN_MAX else text[:_SHOWN_MAX] + "..."


def _unseen(a: ReplayFile, b: ReplayFile, one: Frame, other: Frame) -> Mismatch:
    """Name a difference that the hashes show and the tracks do not, as far as can be done."""
    found = None
    if a.header.rules_version == rules_version(a.header.scenario):
        found = between_games(played_to(a, one.tick), played_to(b, one.tick))
    return found or Mismatch(one.tick, 0, "hash", one.hash, other.hash)
