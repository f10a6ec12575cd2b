"""What a lockstep client may have: orders in place of views, and the state of a past tick."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from wayfield_protocol.release import VERSION
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.rulesets import AnyScenario, ruleset_of
from wayfield_server.access import Denied
from wayfield_server.recording import Ticks, game_at, play
from wayfield_server.scheduler import LIGHT_SECONDS_MAX, Scheduler, Share
from wayfield_sim.rulesets import rules_version

_SLICE_SECONDS = LIGHT_SECONDS_MAX / 2


def require_same_rules(scenario: AnyScenario, versions: Mapping[str, int]) -> None:
    """Refuse a client that would not simulate this scenario as the server does."""
    name, ours = ruleset_of(scenario), rules_version(scenario)
    if versions.get(name) != ours:
        theirs = f"version {versions[name]}" if name in versions else "no such ruleset"
        raise Denied(
            "other_rules",
            f"lockstep needs rules version {ours} of `{name}`, as in Wayfield {VERSION}, "
            f"but this client has {theirs}",
        )


class Recaller:
    """Plays replays again from a checkpoint, one at a time, since each takes a match's memory."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._turn = asyncio.Lock()

    async def save_at(self, path: Path, tick: int, share: Share) -> bytes:
        scheduler = self._scheduler
        async with self._turn:
            ticks, save = _save_at(path, tick), None
            while save is None:
                save = await scheduler.run(share, _slice, ticks, scheduler.meter)
            return save


def _save_at(path: Path, tick: int) -> Ticks[bytes]:
    if not path.exists():
        raise Denied("no_such_tick", "the match has no replay")
    replay = ReplayFile(path)
    first, last = replay.first_tick, replay.last_tick
    if not first <= tick <= last:
        raise Denied("no_such_tick", f"the match's replay has ticks {first} to {last}")
    game = game_at(
        replay, max((each for each in replay.checkpoints if each <= tick), default=first)
    )
    steps = play(replay, game)
    while game.tick < tick:
        yield game.tick
        next(steps)
    return game.save(script_orders=False)


def _slice(ticks: Ticks[bytes], meter: Callable[[], float]) -> bytes | None:
    ends = meter() + _SLICE_SECONDS
    try:
        while meter() < ends:
            next(ticks)
    except StopIteration as end:
        save: bytes = end.value
        return save
    return None
