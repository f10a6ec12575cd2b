"""A replay as the viewer reads it: a description, runs of views, findings and answers."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import frames_of, played_to
from wayfield_lab.rulesets import tools_for
from wayfield_lab.viewer import plans
from wayfield_lab.viewer.answers import Answer, answer
from wayfield_lab.viewer.replay_index import index_of
from wayfield_lab.viewer.sight import Sight, observer_sight
from wayfield_protocol.events import Event
from wayfield_protocol.messages import Update
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.text import printable
from wayfield_server.inspection import Query
from wayfield_server.recording import require_same_rules
from wayfield_sim import deltas
from wayfield_sim.game import GameEngine
from wayfield_sim.rulesets import rules_version

T = TypeVar("T")

RUN_TICKS = 100


def _once(work: Callable[[], T]) -> Callable[[], T]:
    """Threads that ask together wait for one result."""
    lock, cached = Lock(), cache(work)

    def result() -> T:
        with lock:
            return cached()

    return result


class ReplaySource:
    """Any thread may call any method."""

    def __init__(self, replay: ReplayFile) -> None:
        replay.check()
        if not replay.header.track:
            require_same_rules(replay)
        self._replay = replay
        self._scenario = replay.header.scenario
        self._tools = tools_for(self._scenario)
        self._same_rules = replay.header.rules_version == rules_version(self._scenario)
        self._game: GameEngine | None = None
        self._game_lock = Lock()
        self.truncated = replay.truncated
        self.findings = _once(lambda: diagnose(self._scenario, frames_of(replay)))
        self._index = _once(lambda: index_of(frames_of(replay)))

    def description(self) -> dict[str, Any]:
        replay, names = self._replay, self._replay.header.meta.get("players")
        return {
            "file": printable(replay.path.name),
            "scenario": self._scenario.public(),
            "names": [str(each) for each in names] if isinstance(names, list | tuple) else [],
            "first_tick": replay.first_tick,
            "last_tick": replay.last_tick,
            "run_ticks": RUN_TICKS,
            "truncated": replay.truncated,
            "end": replay.end,
            "same_rules": self._same_rules,
        }

    def run(self, start: int) -> list[Update]:
        """A keyframe and the deltas that follow it, up to the next run's first tick."""
        end = min(self._replay.checked_tick(start) + RUN_TICKS, self._replay.last_tick)
        views = []
        before: Frame | None = None
        for frame in frames_of(self._replay, start, end):
            delta = deltas.encode(before.rows if before else None, frame.rows)
            public = None if before and before.vars == frame.vars else dict(frame.vars)
            events, stocks = tuple(frame.events), tuple(frame.resources)
            shots = deltas.whole(frame.projectile_rows)
            view = Update(frame.tick, delta, events, stocks=stocks, vars=public, projectiles=shots)
            views.append(view)
            before = frame
        return views

    def chat(self) -> list[Event]:
        return self._index().chat

    def inspect(self, query: Query) -> Answer:
        tick = self._replay.checked_tick(query.tick)
        frame = next(frames_of(self._replay, tick, tick))
        absent = "why" in query.layers and query.units and query.units[0] not in frame.rows["id"]
        life = self._index().lives.get(query.units[0]) if absent else None
        # However long ago an entity went, its history is that of its last ticks.
        told_at = tick if life is None or life.last_tick is None else min(tick, life.last_tick + 1)
        sight = observer_sight(
            self._scenario, frame, lambda: self._tools.history(self._replay, told_at)
        )
        read, note = plans.Plans(), ""
        if query.layers & plans.LAYERS and any(unit["phase"] for unit in sight.ours(query.units)):
            read, note = self._plans(sight, query, frame.hash)
        found = answer(sight, query, read)
        found.note, found.life = found.note or note, life
        return found

    def _plans(self, sight: Sight, query: Query, recorded_hash: str) -> tuple[plans.Plans, str]:
        if not self._tools.has_plans:
            return plans.Plans(), ""
        if not self._same_rules:
            return plans.Plans(), "Waypoints and flow need the rules that recorded this replay."
        with self._game_lock:
            last, self._game = self._game, None  # a failure may leave it half way through a tick
            game = self._game = played_to(self._replay, sight.tick, last)
            if game.state_hash() != recorded_hash:
                return plans.Plans(), "No waypoints or flow: the replay does not reproduce here."
            return self._tools.read_plans(game, sight, query), ""
