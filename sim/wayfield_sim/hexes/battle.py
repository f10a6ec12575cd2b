"""The hex battle as a `GameEngine`."""

from typing import Self

from wayfield_protocol.codes import EventType
from wayfield_protocol.entities import Rows, describe
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Outcome
from wayfield_protocol.fields import Point, checked
from wayfield_protocol.hex_board import centre, hex_at
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.orders import Order, UnitOrder
from wayfield_sim.compiler.jit import preload
from wayfield_sim.game import Difference
from wayfield_sim.hexes import commands, search, turns
from wayfield_sim.hexes.field import Field
from wayfield_sim.hexes.invariants import faults
from wayfield_sim.hexes.routes import Step
from wayfield_sim.hexes.view import View
from wayfield_sim.rulesets.base import BaseEngine
from wayfield_sim.saves import Save, check_word, unpack_save


class HexBattle(BaseEngine[HexScenario]):
    """A turn-based battle, with the methods of `Simulation`. A stack moves one hex a tick."""

    RULES_VERSION = 1

    def __init__(self, scenario: HexScenario, seed: int = 0) -> None:
        valid: HexScenario = checked(scenario, HexScenario, "scenario")
        self._lay_out(valid, check_word(seed, "seed"))
        turns.deploy(self._field)

    def _lay_out(self, scenario: HexScenario, seed: int) -> None:
        self._field = Field(scenario, seed)
        self._view = View(self._field)
        super().__init__(scenario, seed, self._field.state)

    def _another(self) -> Self:
        battle = object.__new__(type(self))
        battle._lay_out(self.scenario, self.seed)
        return battle

    @classmethod
    def restore(cls, data: bytes) -> Self:
        """The battle that `save` wrote."""
        return cls.from_save(unpack_save(data))

    @classmethod
    def from_save(cls, save: Save) -> Self:
        if not isinstance(save.scenario, HexScenario):
            raise InputError("saved state: this is not a hex battle")
        return super().from_save(save)

    def _limits(self) -> dict[str, int]:
        return {"ids": len(self._field.state.troops)}

    @staticmethod
    def warm_up(play_only: bool = False) -> None:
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

    def _begin_step(self) -> None:
        self._field.events = []
        self._field.state.clock.tick += 1

    def _advance(self) -> list[Event]:
        turns.advance(self._field)
        return self._field.events

    def _apply(self, player: int | None, order: Order) -> str | None:
        try:
            commands.obey(self._field, player, order)
        except commands.Refusal as refusal:
            unit = order.units[0] if isinstance(order, UnitOrder) else 0
            details = {"entity": unit, "player": player, "order": order.type}
            self._field.report(EventType.ORDER_REFUSED, None, refusal.reason, **details)
            return str(refusal)
        return None

    def _difference(
        self, member: str, field: str, index: tuple[int, ...], ours: int, theirs: int
    ) -> Difference:
        if member == "troops":
            return Difference(index[0], field, ours, theirs)
        return super()._difference(member, field, index, ours, theirs)

    def check(self) -> list[str]:
        """The invariants that do not hold. A sound battle has none."""
        return list(faults(self._field))

    def observe(self, player: int | None = None) -> Rows:
        return self._view.rows(player)

    def entities(self, kind: str | None = None) -> Rows:
        """The living stacks and the board's features, by id. A stack's `amount` is its count."""
        return describe(self.observe(), self.scenario.kinds, kind)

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
