"""The few methods that a server or a replay tool needs from a ruleset."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event, Outcome, Resources
from wayfield_protocol.fields import Point
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.orders import Order
from wayfield_protocol.views import View
from wayfield_sim.deltas import ShortCut, Watch


class Difference(NamedTuple):
    """One value that two states disagree on. `entity` is 0 where it belongs to none."""

    entity: int
    field: str
    ours: VarValue | None
    theirs: VarValue | None


class GameEngine(Protocol):
    """One match. Only `submit` and `step` change it, and one thread uses it at a time.

    Wherever a method takes a player, None stands for a script or an all-seeing observer.
    """

    @property
    def tick(self) -> int:
        """The steps taken so far."""

    @property
    def outcome(self) -> Outcome | None:
        """Who won, once the match is over."""

    @property
    def refusals(self) -> Sequence[str | None]:
        """For each order submitted before the last step, in turn: why it was refused, or None."""

    @property
    def script_orders(self) -> Sequence[tuple[int | None, Order]]:
        """What its script gave after the last step. The next applies them before those queued."""

    @property
    def vars(self) -> Mapping[str, VarValue]:
        """What its script remembers."""

    @property
    def public_vars(self) -> Mapping[str, VarValue]:
        """Those that clients are shown. It is the same object until one of them changes."""

    def start_script(self, script: object) -> None:
        """Run a script's `on_start`, and its other hooks after each step."""

    def resume_script(self, script: object, orders: Sequence[tuple[int | None, Order]]) -> None:
        """Carry on with a script, or with None, that last gave these orders."""

    def submit(self, player: int | None, order: Order | dict[str, Any]) -> None:
        """Queue an order for the next step. A malformed one raises `ValueError`."""

    def step(self) -> list[Event]:
        """Apply the queued orders and advance one tick."""

    def state_hash(self) -> str:
        """Sixteen hex digits over all state but the queued orders."""

    def save(self, script_orders: bool = True) -> bytes:
        """The whole match, scenario and queued orders included; a script's only if asked."""

    def clone(self) -> Self:
        """An independent copy, queued orders included."""

    def view(self, player: int | None = None) -> View:
        """What a server would send this player for the present tick."""

    def diff(self, other: Any) -> list[Difference]:
        """The first values that differ from another game of the same ruleset."""

    def observe(self, player: int | None = None) -> Rows:
        """A new `entities.ROW` table of what the player's team knows, sorted by id."""

    def watch(self, player: int | None = None) -> Watch:
        """Gives that table's deltas, for less than it costs to observe it each time."""

    def quiet_steps(self) -> ShortCut | None:
        """A cheaper way to those deltas and the hash, if this match has one."""

    def extras_key(self) -> object:
        """It equals an earlier one only if no stock, queue, shot or public var differs."""

    def observe_queues(self, player: int | None = None) -> Rows:
        """The team's `queues` table, read-only. While nothing changes it may be the same object."""

    def observe_projectiles(self, player: int | None = None) -> Rows:
        """The `projectiles` table of the shots in flight that the player's team can see."""

    def events_for(self, player: int | None, events: Sequence[Event]) -> list[Event]:
        """Those of the last step's events that the player may learn of."""

    def resources(self, player: int) -> Resources:
        """The player's stock."""

    def route(self, player: int | None, unit: int, to: Point) -> list[Point]:
        """The way one of the player's units would take. Raises `ValueError` with the reason."""
