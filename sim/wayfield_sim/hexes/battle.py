"""The hex battle as a `GameEngine`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Self

from wayfield_protocol.codes import EventType
from wayfield_protocol.entities import Rows, describe
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Outcome, Resources
from wayfield_protocol.fields import Point, checked
from wayfield_protocol.hex_board import centre, hex_at
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.orders import Order, UnitOrder, parse_order
from wayfield_sim import declared
from wayfield_sim.compiler.jit import preload
from wayfield_sim.game import Difference
from wayfield_sim.hexes import commands, search, turns
from wayfield_sim.hexes.field import Field
from wayfield_sim.hexes.invariants import faults
from wayfield_sim.hexes.routes import Step
from wayfield_sim.hexes.view import View
from wayfield_sim.saves import Save, check_word, pack_save, unpack_save

_Given = tuple[int | None, Order]


class HexBattle:
    """A turn-based battle, with the methods of `Simulation`. A stack moves one hex a tick."""

    RULES_VERSION = 1

    def __init__(self, scenario: HexScenario, seed: int = 0) -> None:
        valid: HexScenario = checked(scenario, HexScenario, "scenario")
        self.scenario = valid
        self.seed = check_word(seed, "seed")
        self._field = Field(self.scenario, self.seed)
        self._view = View(self._field)
        self._hasher = declared.Hasher(self._field.state, b"hex %d" % self.seed)
        self._pending: list[_Given] = []
        self._refusals: list[str | None] = []
        self._scripted: dict[int, list[_Given]] = defaultdict(list)
        for timed in valid.orders:
            self._scripted[timed.tick].append((timed.player, timed.order))
        turns.deploy(self._field)

    @classmethod
    def restore(cls, data: bytes) -> Self:
        """The battle that `save` wrote."""
        return cls.from_save(unpack_save(data))

    @classmethod
    def from_save(cls, save: Save) -> Self:
        if not isinstance(save.scenario, HexScenario):
            raise InputError("saved state: this is not a hex battle")
        battle = cls(save.scenario, save.seed)
        state = battle._field.state
        for array in state.arrays.values():
            array[...] = 0
        declared.load(state, save.arrays, {"ids": len(state.troops)})
        if fault := next(faults(battle._field), None):
            raise InputError(f"saved state: {fault}")
        battle._pending = list(save.pending)
        return battle

    @staticmethod
    def warm_up() -> None:
        preload(search.flood, search.descend)

    @property
    def tick(self) -> int:
        return int(self._field.state.clock.tick)

    @property
    def outcome(self) -> Outcome | None:
        if not self._field.state.clock.over:
            return None
        sides = self._field.sides_left()
        return Outcome(sides if len(sides) == 1 else ())

    @property
    def refusals(self) -> Sequence[str | None]:
        return self._refusals

    def submit(self, player: int | None, order: Order | dict[str, Any]) -> None:
        """Queue an order for the next step. A malformed one raises `ValueError`."""
        giver = None if player is None else check_word(player, "player")
        self._pending.append((giver, parse_order(order)))

    def step(self) -> list[Event]:
        """Apply the scenario's orders for this tick, then the queued ones, and advance."""
        field, scripted = self._field, self._scripted.get(self.tick, [])
        field.events = []
        field.state.clock.tick += 1
        for given in scripted:
            self._apply(*given)
        self._refusals = [self._apply(*given) for given in self._pending]
        self._pending = []
        turns.advance(field)
        return field.events

    def _apply(self, player: int | None, order: Order) -> str | None:
        try:
            commands.obey(self._field, player, order)
        except commands.Refusal as refusal:
            unit = order.units[0] if isinstance(order, UnitOrder) else 0
            details = {"entity": unit, "player": player, "order": order.type}
            self._field.report(EventType.ORDER_REFUSED, None, refusal.reason, **details)
            return str(refusal)
        return None

    def run(self, ticks: int) -> list[Event]:
        """Take many steps, and return all their events."""
        return [event for _ in range(ticks) for event in self.step()]

    def state_hash(self) -> str:
        return self._hasher.hexdigest()

    def save(self) -> bytes:
        state = self._field.state
        return pack_save(self.scenario, self.seed, self.RULES_VERSION, self._pending, state)

    def diff(self, other: Self) -> list[Difference]:
        found = declared.differences(self._field.state, other._field.state)
        return [
            Difference(index[0], field, ours, theirs)
            if member == "troops"
            else Difference(0, f"{member}.{field or index[0]}", ours, theirs)
            for member, field, index, ours, theirs in found
        ]

    def check(self) -> list[str]:
        """The invariants that do not hold. A sound battle has none."""
        return list(faults(self._field))

    def observe(self, player: int | None = None) -> Rows:
        return self._view.rows(player)

    def entities(self, kind: str | None = None) -> Rows:
        """The living stacks and the board's features, by id. A stack's `amount` is its count."""
        return describe(self.observe(), self.scenario.kinds, kind)

    def events_for(self, player: int | None, events: Sequence[Event]) -> list[Event]:
        """Both sides see everything but each other's refused orders."""
        return [
            event
            for event in events
            if event.type != "order_refused" or player in (None, event.player)
        ]

    def resources(self, player: int) -> Resources:
        return Resources()

    def route(self, player: int | None, unit: int, to: Point) -> list[Point]:
        """The centres of the hexes on the way to a point, whatever the stack's speed."""
        place = hex_at(checked(to, Point, "point"))
        return [centre(step.place) for step in self.plan(unit, place, player)]

    def plan(self, unit: int, place: int, player: int | None = None) -> list[Step]:
        """The steps to a hex, or to strike the enemy on it. Raises `ValueError` with the reason."""
        field = self._field
        fighter = commands.own_stack(field, player, unit)
        for other in field.living():
            if other.side != fighter.side and place in other.body:
                return commands.route_to_strike(field, fighter, other)
        return commands.route_to_hex(field, fighter, place)

    def reach(self, unit: int) -> list[int]:
        """The hexes that a stack could end its move on, its own included."""
        fighter = commands.own_stack(self._field, None, unit)
        return self._field.router.reach(self._field.mover(fighter), fighter.creature.speed)
