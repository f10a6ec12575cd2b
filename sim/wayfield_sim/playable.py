"""What every engine offers to bots: a player's view, and copies of the match."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar, Protocol, Self, cast

from wayfield_protocol.entities import Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.orders import Order, parse_order
from wayfield_protocol.projectiles import NO_PROJECTILES
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.views import View
from wayfield_sim.deltas import ComparingWatch, ShortCut, Watch
from wayfield_sim.game import GameEngine
from wayfield_sim.saves import Save, check_word, unpack_save

NO_SCRIPTS = "a script can run only a real-time match"
_NOTHING = Resources()
_NO_VARS: Mapping[str, VarValue] = MappingProxyType({})


class Listener(Protocol):
    """Is told of all that changes a game, as a replay's recorder must be."""

    def order(self, player: int | None, order: Order, /) -> object:
        """Before the order is queued."""

    def tick(self, events: Sequence[Event], /) -> object:
        """After each step."""


class Playable(ABC):
    """A base for a `GameEngine`, which keeps these attributes up to date."""

    _public: AnyScenario  # the scenario as players are told it
    _events: Sequence[Event] = ()  # those of the last tick
    _pending: list[tuple[int | None, Order]]
    listeners: tuple[Listener, ...] = ()  # a clone has none

    # With no script; `scripting.scriptable` replaces these.
    RUNS_SCRIPTS: ClassVar[bool] = False
    script_orders: Sequence[tuple[int | None, Order]] = ()

    @property
    def vars(self) -> Mapping[str, VarValue]:
        return _NO_VARS

    @property
    def public_vars(self) -> Mapping[str, VarValue]:
        return _NO_VARS

    def start_script(self, script: object) -> None:
        raise InputError(NO_SCRIPTS)

    def resume_script(self, script: object, orders: Sequence[tuple[int | None, Order]]) -> None:
        raise InputError(NO_SCRIPTS)

    @abstractmethod
    def clone(self) -> Self:
        """An independent copy, queued orders included."""

    @classmethod
    @abstractmethod
    def from_save(cls, save: Save) -> Self:
        """The match that `save` wrote."""

    def _queue(self, player: int | None, order: Order | dict[str, Any]) -> None:
        given = None if player is None else check_word(player, "player"), parse_order(order)
        for listener in self.listeners:
            listener.order(*given)
        self._pending.append(given)

    def _stepped(self, events: list[Event]) -> list[Event]:
        for listener in self.listeners:
            listener.tick(events)
        return events

    @property
    def pending(self) -> Sequence[tuple[int | None, Order]]:
        """The orders that have been submitted since the last step."""
        return self._pending

    def view(self, player: int | None = None) -> View:
        """What a server would send this player for the present tick; with None, an observer."""
        game, seats = cast(GameEngine, self), range(len(self._public.players))
        if player is not None and player not in seats:
            raise InputError(f"there is no player {player}")
        rows = game.observe(player)
        rows.flags.writeable = False
        events = game.events_for(player, self._events) if self._events else []
        if player is None:
            resources, stocks, digest = (
                _NOTHING,
                tuple(map(game.resources, seats)),
                game.state_hash(),
            )
        else:
            resources, stocks, digest = game.resources(player), (), None
        queues = game.observe_queues(player)
        return View(
            game.tick,
            resources,
            events,
            stocks,
            digest,
            player,
            rows,
            self._public,
            queues,
            dict(self.public_vars),
            game.observe_projectiles(player),
        )

    def observe_projectiles(self, player: int | None = None) -> Rows:
        """None, for rules in which blows land at once."""
        return NO_PROJECTILES

    def watch(self, player: int | None = None) -> Watch:
        """By comparing whole tables, unless the engine knows what has changed."""
        return ComparingWatch(partial(cast(GameEngine, self).observe, player))

    def quiet_steps(self) -> ShortCut | None:
        return None

    def extras_key(self) -> object:
        """Always a new one, unless the engine knows what has changed."""
        return object()

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        game = cast(GameEngine, self)
        last_step = {"_events": self._events, "_refusals": game.refusals}
        return _unpickled, (type(self), game.save()), last_step


def _unpickled(engine: type[Playable], data: bytes) -> Playable:
    return engine.from_save(unpack_save(data))
