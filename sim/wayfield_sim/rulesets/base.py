"""What an engine whose rules are plain Python need not write: queuing, hashing and saving."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from wayfield_protocol.entities import Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Outcome, Resources
from wayfield_protocol.fields import Point
from wayfield_protocol.orders import DataOrder, Order
from wayfield_protocol.rulesets import AnyScenario, ruleset_of
from wayfield_protocol.snapshots import no_rows
from wayfield_sim import declared
from wayfield_sim.compiler.store import Store
from wayfield_sim.game import Difference
from wayfield_sim.playable import Playable
from wayfield_sim.saves import Save, check_word, pack_save
from wayfield_sim.scripting.data_orders import DATA_EVENTS, apply_data_order, is_addressed_to

ScenarioT = TypeVar("ScenarioT", bound=AnyScenario)
_PlayerOrder = tuple[int | None, Order]
_NO_QUEUES = no_rows()


class BaseEngine(Playable, Generic[ScenarioT]):
    """A `GameEngine` over one `Store`, which must hold everything that changes.

    A subclass is made from a scenario and a seed alone, and passes its new store to this class.
    """

    RULES_VERSION: ClassVar[int]

    def __init__(self, scenario: ScenarioT, seed: int, state: Store) -> None:
        self.scenario = scenario
        self._public = scenario.public()
        self.seed = check_word(seed, "seed")
        self._store = state
        self._hasher = declared.Hasher(state, f"{ruleset_of(scenario)} {self.seed}".encode())
        self._pending: list[_PlayerOrder] = []
        self._refusals: list[str | None] = []
        self._scripted: dict[int, list[_PlayerOrder]] = defaultdict(list)
        for timed in scenario.orders:
            self._scripted[timed.tick].append((timed.player, timed.order))

    # The rules.

    @property
    @abstractmethod
    def tick(self) -> int:
        """The steps taken so far."""

    @property
    @abstractmethod
    def outcome(self) -> Outcome | None:
        """Who won, once the match is over."""

    @abstractmethod
    def _apply(self, player: int | None, order: Order) -> str | None:
        """Carry out an order of any type, or change nothing and return why it is refused."""

    @abstractmethod
    def _advance(self) -> list[Event]:
        """Finish the step, leaving `tick` one higher than before it, and return its events."""

    @abstractmethod
    def observe(self, player: int | None = None) -> Rows:
        """A new `entities.ROW` table of what the player's team knows, sorted by id."""

    # Defaults that a ruleset may replace.

    @staticmethod
    def warm_up(play_only: bool = False) -> None:
        """Compile or load any kernels."""

    def _begin_step(self) -> None:
        """Runs before a step's orders."""

    def _another(self) -> Self:
        """A game of the same scenario and seed, in any state, for a clone to fill."""
        make: Any = type(self)
        game: Self = make(self.scenario, self.seed)
        return game

    def _limits(self) -> dict[str, int]:
        """The bounds that the store's `Within` marks refer to by name."""
        return {}

    def check(self) -> list[str]:
        """The invariants that do not hold. A saved state with any is refused."""
        return []

    def observe_queues(self, player: int | None = None) -> Rows:
        """Empty, for rules in which orders do not queue."""
        return _NO_QUEUES

    def events_for(self, player: int | None, events: Sequence[Event]) -> list[Event]:
        """Players see everything but each other's refused orders and private messages."""
        return [event for event in events if player is None or self._reaches(player, event)]

    def _reaches(self, player: int, event: Event) -> bool:
        if event.type in DATA_EVENTS:
            return is_addressed_to(event, player, self.scenario.teams)
        return event.type != "order_refused" or player == event.player

    def resources(self, player: int) -> Resources:
        return Resources()

    def route(self, player: int | None, unit: int, to: Point) -> list[Point]:
        raise ValueError("this ruleset has no routes")

    def diff(self, other: Self) -> list[Difference]:
        found = declared.differences(self._store, other._store)
        return [self._difference(*each) for each in found]

    def _difference(
        self, member: str, field: str, index: tuple[int, ...], ours: int, theirs: int
    ) -> Difference:
        return Difference(0, f"{member}.{field or index[0]}", ours, theirs)

    # The same for every ruleset.

    @classmethod
    def from_save(cls, save: Save) -> Self:
        make: Any = cls
        game: Self = make(save.scenario, save.seed)
        for array in game._store.arrays.values():
            array[...] = 0
        declared.load(game._store, save.arrays, game._limits())
        if faults := game.check():
            raise InputError(f"saved state: {faults[0]}")
        game._pending = list(save.pending)
        return game

    def clone(self) -> Self:
        """An independent copy, queued orders included."""
        twin = self._another()
        for ours, theirs in zip(*map(declared.state_of, (self._store, twin._store)), strict=True):
            theirs.array[...] = ours.array
        twin._pending, twin._refusals, twin._events = [*self._pending], self._refusals, self._events
        return twin

    @property
    def refusals(self) -> Sequence[str | None]:
        return self._refusals

    def submit(self, player: int | None, order: Order | dict[str, Any]) -> None:
        """Queue an order for the next step. A malformed one raises `ValueError`."""
        self._queue(player, order)

    def step(self) -> list[Event]:
        """Apply the scenario's orders for this tick, then the queued ones, and advance."""
        scripted = self._scripted.get(self.tick, [])
        tick, players = self.tick + 1, len(self.scenario.players)
        self._begin_step()
        refusals, said = [], []
        for player, order in (*scripted, *self._pending):
            if isinstance(order, DataOrder):
                refusal, events = apply_data_order(player, order, tick, players, None)
                said += events
            else:
                refusal = self._apply(player, order)
            refusals.append(refusal)
        self._refusals, self._pending = refusals[len(scripted) :], []
        self._events = (*said, *self._advance())
        return self._stepped(list(self._events))

    def run(self, ticks: int) -> list[Event]:
        """Take many steps, and return all their events."""
        return [event for _ in range(ticks) for event in self.step()]

    def state_hash(self) -> str:
        return self._hasher.hexdigest()

    def save(self, script_orders: bool = True) -> bytes:
        return pack_save(self.scenario, self.seed, self.RULES_VERSION, self._pending, self._store)
