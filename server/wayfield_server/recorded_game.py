"""A game, its replay and its views. Nothing here is async, and one thread uses it at a time."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wayfield_protocol.events import Event
from wayfield_protocol.messages import Ack, Refused, State, Step, Update
from wayfield_protocol.orders import Order
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.diagnostics import Diagnostics
from wayfield_server.recent_frames import RecentFrames
from wayfield_server.recording import Recorder, Ticks, resuming
from wayfield_server.seats import ANSWERS_KEPT, QueuedOrder, answer_for
from wayfield_server.team_views import TeamTables
from wayfield_sim import deltas, rulesets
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
        self._tables: dict[int | None, TeamTables] = {}  # by player; a team shares one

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
        self._applied = self.game.script_orders
        if not orders:
            return self._advance(())
        self._applied = applied = [*self._applied]
        givers: list[tuple[int | None, int]] = []
        for player, seq, order in orders:
            applied.append((player, order))
            givers.append((player, seq))
            self.recorder.order(player, order, seq)
            self.game.submit(player, order)
        return self._advance(givers)

    def _advance(self, givers: Sequence[tuple[int | None, int]]) -> Sequence[str | None]:
        return self._record(self.game.step(), givers)

    def record_step(self, events: list[Event]) -> None:
        """For a step that the caller has taken, with no orders at all."""
        self._applied = ()
        self._record(events, ())

    def count_quiet_step(self, events: list[Event]) -> None:
        """For one that the caller has recorded too."""
        self.tick += 1
        self.events, self._applied, self._hash = events, (), None

    def _record(
        self, events: list[Event], givers: Sequence[tuple[int | None, int]]
    ) -> Sequence[str | None]:
        self.events = events
        self.tick += 1
        refusals = self.game.refusals if givers else ()
        if refusals and any(refusals):
            # After a crash, this is how a resent order gets the answer that it had before.
            pairs = zip(givers, refusals, strict=True)
            self.recorder.note("refused", {"orders": [(*by, why) for by, why in pairs if why]})
        self._hash = self.recorder.tick(self.events)
        if self.diagnostics:
            self.diagnostics.look(self.tick, self.game.observe(None), self.events)
        if self._recent:
            self._recent.look(self.tick, self.game.observe(None), self.events)
        return refusals

    @property
    def inspected(self) -> bool:
        """Whether anything here must see the whole of every tick."""
        return self.diagnostics is not None or self._recent is not None

    def recent_frames(self) -> tuple[Frame, ...]:
        """An observer's last frames. None is kept from before the first call."""
        rows = self.game.observe(None)
        if self._recent is None:
            self._recent = RecentFrames(self.scenario.kinds)
            self._recent.look(self.tick, rows, self.events)
        return self._recent.frames(rows)

    def view(self, key: ViewKey) -> Update | State | Step:
        """This tick's view. A delta needs that team's view to have been made last tick too."""
        player, keyframe, lockstep = key
        if lockstep:
            return self._state() if keyframe else self._step()
        game, tick, tables = self.game, self.tick, self._tables.get(player) or self._watch(player)
        delta, queues, shown, shots = tables.whole(tick) if keyframe else tables.changes(tick)
        self.entities = tables.watch.length
        events = tuple(game.events_for(player, self.events)) if self.events else ()
        if player is not None:
            own = game.resources(player)
            return Update(tick, delta, events, own, (), None, queues, shown, shots)
        stocks = tuple(map(game.resources, range(len(self._teams))))
        state_hash = self._hash or game.state_hash()
        return Update(tick, delta, events, None, stocks, state_hash, queues, shown, shots)

    def watch(self, player: int) -> deltas.Watch:
        """That of a player who has been given a view."""
        return self._tables[player].watch

    def _watch(self, player: int | None) -> TeamTables:
        tables = self._tables[player] = TeamTables(self.game, player)
        for ally, team in enumerate(self._teams):
            if player is not None and team == self._teams[player]:
                self._tables[ally] = tables
        return tables

    def _state(self) -> State:
        """What its script has given since the last step is left for the next `Step` to carry."""
        self.entities = len(self.game.observe(None))
        return State(self.tick, self.game.state_hash(), self.game.save(script_orders=False))

    def _step(self) -> Step:
        return Step(self.tick, self._hash or self.game.state_hash(), tuple(self._applied))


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
