"""A game, its replay and its views. Nothing here is async, and one thread uses it at a time."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.messages import Ack, Refused, State, Step, Update
from wayfield_protocol.orders import Order
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.snapshots import Delta
from wayfield_server import deltas
from wayfield_server.diagnostics import Diagnostics
from wayfield_server.recent_frames import RecentFrames
from wayfield_server.recording import Recorder, Ticks, resuming
from wayfield_server.seats import ANSWERS_KEPT, QueuedOrder, answer_for
from wayfield_sim import rulesets
from wayfield_sim.game import GameEngine


class ViewKey(NamedTuple):
    """One form of a tick's view. A player of None is an observer."""

    player: int | None
    keyframe: bool
    lockstep: bool = False


class RecordedGame:
    def __init__(self, game: GameEngine, recorder: Recorder, scenario: AnyScenario) -> None:
        self.game = game
        self.tick = game.tick
        self.recorder = recorder
        self.scenario = scenario
        self.events: list[Event] = []
        self.diagnostics: Diagnostics | None = None
        self.entities = 0  # in the last table that was observed
        self._recent: RecentFrames | None = None
        self._teams = scenario.teams
        self._hash: str | None = None
        self._applied: Sequence[tuple[int | None, Order]] = ()  # in the last step
        self._streams: dict[int | None, deltas.DeltaStream] = {}  # by team
        self._queues: dict[int | None, Rows] = {}  # by team, as far as anyone has asked this tick
        self._queues_before: dict[int | None, Rows] = {}
        self._vars_before = game.public_vars

    @classmethod
    def create(
        cls,
        path: Path,
        scenario: AnyScenario,
        seed: int,
        track: bool,
        meta: Mapping[str, Any],
        script: object = None,
    ) -> "RecordedGame":
        game = rulesets.new_game(scenario, seed, script)
        return cls(
            game,
            Recorder.create(path, game, scenario, seed, track=track, meta=meta, overwrite=True),
            scenario,
        )

    @classmethod
    def recover(cls, path: Path, script: object = None) -> Ticks["RecordedGame"]:
        """Pick a replay up, first finishing any step that a crash interrupted."""
        resumed = yield from resuming(path, script)
        recorded = cls(resumed.game, resumed.recorder, resumed.header.scenario)
        if resumed.pending:
            recorded._advance([(each.player, each.seq) for each in resumed.pending])
        return recorded

    def step(self, orders: Sequence[QueuedOrder]) -> Sequence[str | None]:
        """Record and apply the orders, take one step, and return each order's refusal."""
        self._applied = applied = [*self.game.script_orders]
        for player, seq, order in orders:
            applied.append((player, order))
            self.recorder.order(player, order, seq)
            self.game.submit(player, order)
        return self._advance([queued[:2] for queued in orders])

    def _advance(self, givers: Sequence[tuple[int | None, int]]) -> Sequence[str | None]:
        self._vars_before = self.game.public_vars
        self.events = self.game.step()
        self.tick += 1
        self._queues_before, self._queues = self._queues, {}
        refusals = self.game.refusals if givers else ()
        if any(refusals):
            # After a crash, this is how a resent order gets the answer that it had before.
            pairs = zip(givers, refusals, strict=True)
            self.recorder.note("refused", {"orders": [(*by, why) for by, why in pairs if why]})
        self._hash = self.recorder.tick(self.events)
        for onlooker in (self.diagnostics, self._recent):
            if onlooker:
                onlooker.look(self.tick, self.game.observe(None), self.events)
        return refusals

    def recent_frames(self) -> tuple[Frame, ...]:
        """An observer's last frames. None is kept from before the first call."""
        rows = self.game.observe(None)
        if self._recent is None:
            self._recent = RecentFrames(self.scenario.kinds)
            self._recent.look(self.tick, rows, self.events)
        return self._recent.frames(rows)

    def views(self, keys: Collection[ViewKey]) -> dict[ViewKey, Update | State | Step]:
        """This tick's views. A delta needs that team's view to have been made last tick too."""
        changed: dict[int | None, Delta] = {}
        made: dict[tuple[int | None, bool], tuple[Delta, Delta | None]] = {}
        views: dict[ViewKey, Update | State | Step] = {}
        for key in keys:
            player, keyframe, lockstep = key
            if lockstep:
                views[key] = self._state() if keyframe else self._step()
                continue
            team = None if player is None else self._teams[player]
            if team not in changed:  # even for a keyframe, since the next delta follows that
                changed[team] = self._next_delta(player, team)
            if (team, keyframe) not in made:
                delta = changed[team]
                if keyframe and not delta.keyframe:
                    delta = deltas.encode(None, self.game.observe(player))
                made[team, keyframe] = delta, self._queues_delta(key, team)
            views[key] = self._view(player, *made[team, keyframe])
        return views

    def _state(self) -> State:
        """What its script has given since the last step is left for the next `Step` to carry."""
        self.entities = len(self.game.observe(None))
        return State(self.tick, self.game.state_hash(), self.game.save(script_orders=False))

    def _step(self) -> Step:
        return Step(self.tick, self._hash or self.game.state_hash(), tuple(self._applied))

    def _next_delta(self, player: int | None, team: int | None) -> Delta:
        stream = self._streams.get(team)
        if stream is None:
            stream = self._streams[team] = deltas.DeltaStream(self.game, player)
        delta, self.entities = stream.next(), stream.length
        return delta

    def _queues_delta(self, key: ViewKey, team: int | None) -> Delta | None:
        now = self._queues[team] = self.game.observe_queues(key.player)
        if key.keyframe:
            return deltas.encode(None, now) if len(now) else None
        before = self._queues_before[team]
        unchanged = now is before or now.tobytes() == before.tobytes()
        return None if unchanged else deltas.encode(before, now)

    def _view(self, player: int | None, delta: Delta, queues: Delta | None) -> Update:
        game, public = self.game, self._changed_vars(delta.keyframe)
        events = tuple(game.events_for(player, self.events)) if self.events else ()
        tables = queues, public, deltas.whole(game.observe_projectiles(player))
        if player is not None:
            return Update(self.tick, delta, events, game.resources(player), (), None, *tables)
        stocks = tuple(map(game.resources, range(len(self._teams))))
        state_hash = self._hash or game.state_hash()
        return Update(self.tick, delta, events, None, stocks, state_hash, *tables)

    def _changed_vars(self, keyframe: bool) -> dict[str, VarValue] | None:
        public = self.game.public_vars
        due = bool(public) if keyframe else public is not self._vars_before
        return dict(public) if due else None


def warm_up(scenario: AnyScenario, play_only: bool = False) -> None:
    """Compile or load all the kernels that a match will run for this scenario."""
    rulesets.warm_up(scenario, play_only)
    deltas.warm_up()


def recorded_refusals(replay: ReplayFile) -> dict[tuple[int, int | None, int], str]:
    """Why each refused order was, by the tick of its answer, its player and its sequence number."""
    return {
        (note.tick, player, seq): reason
        for note in replay.notes
        if note.type == "refused"
        for player, seq, reason in note.data["orders"]
    }


def recorded_answers(
    replay: ReplayFile, earlier: Mapping[int, Sequence[Ack | Refused]]
) -> dict[int, deque[Ack | Refused]]:
    """For each player, the answers that their latest orders were given.

    `earlier` were given before the match moved to this replay, and they stand whatever it says.
    """
    refusals = recorded_refusals(replay)
    answers: dict[int, deque[Ack | Refused]] = defaultdict(lambda: deque(maxlen=ANSWERS_KEPT))
    for player, given in earlier.items():
        answers[player] += given
    for tick, each in replay.orders():
        if each.player is not None and not each.scripted:
            kept, refusal = answers[each.player], refusals.get((tick + 1, each.player, each.seq))
            if not kept or each.seq > kept[-1].seq:
                kept.append(answer_for(each.seq, tick + 1, refusal))
    return answers
