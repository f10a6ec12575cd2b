"""Judging an order. A legal one becomes the plan for the turn; any other changes nothing."""

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_protocol.hex_board import centre, hex_at, playable
from wayfield_protocol.hex_scenario import SIDES
from wayfield_protocol.orders import (
    Attack,
    Defend,
    HexMove,
    Move,
    Order,
    Resign,
    ScriptOrder,
    WaitTurn,
)
from wayfield_sim.hexes.field import Field, Fighter
from wayfield_sim.hexes.routes import Step

_StackOrder = Move | Attack | HexMove | WaitTurn | Defend


class Refusal(ValueError):
    """An illegal order or question. Its text is the reason's name."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.name.lower())
        self.reason = reason


def obey(field: Field, player: int | None, order: Order) -> None:
    """Take up an order, or raise `Refusal`. A script may command either side."""
    if player is not None and not 0 <= player < SIDES:
        raise Refusal(Reason.NO_SUCH_PLAYER)
    if field.state.clock.over or len(field.sides_left()) < SIDES:
        raise Refusal(Reason.OUT_OF_GAME)
    if isinstance(order, Resign):
        _resign(field, player)
    elif isinstance(order, _StackOrder):
        _command(field, _whose_turn(field, player, order), order)
    elif isinstance(order, ScriptOrder) and player is not None:
        raise Refusal(Reason.SCRIPT_ONLY)
    else:
        raise Refusal(Reason.NOT_CAPABLE)


def own_stack(field: Field, player: int | None, number: int) -> Fighter:
    fighter = field.find(number)
    if fighter is None or player not in (None, fighter.side):
        raise Refusal(Reason.NOT_YOUR_UNIT)
    return fighter


def route_to_hex(field: Field, fighter: Fighter, place: int) -> list[Step]:
    """The way to stand on a hex, however far."""
    if not playable(place) or not playable(place + fighter.tail):
        raise Refusal(Reason.OFF_MAP)
    if not field.mover(fighter).fits(place):
        raise Refusal(Reason.HEX_TAKEN)
    return _route(field, fighter, {place}, place)


def route_to_strike(field: Field, fighter: Fighter, target: Fighter) -> list[Step]:
    """The way to an enemy's hex, less the last step."""
    return _route(field, fighter, fighter.places_to_strike(target), target.place)


def _route(field: Field, fighter: Fighter, goals: set[int], aim: int) -> list[Step]:
    route = field.router.route(field.mover(fighter), goals, aim)
    if route is None:
        raise Refusal(Reason.ROUTE_UNREACHABLE)
    return route


def _resign(field: Field, player: int | None) -> None:
    if player is None:
        raise Refusal(Reason.NO_SUCH_PLAYER)
    for fighter in field.living():
        if fighter.side == player:
            fighter.troop.health = 0
            field.report(EventType.DIED, fighter, Reason.RESIGNED, at=centre(fighter.place))
    field.report(EventType.DEFEATED, None, Reason.RESIGNED, player=player)


def _whose_turn(field: Field, player: int | None, order: _StackOrder) -> Fighter:
    turn = field.state.turn
    units = (int(turn.stack),) if order.partial and turn.stack in order.units else order.units
    named = [own_stack(field, player, number) for number in dict.fromkeys(units)]
    if len(named) > 1 or named[0].id != turn.stack or turn.order:
        raise Refusal(Reason.NOT_YOUR_TURN)
    return named[0]


def _command(field: Field, fighter: Fighter, order: _StackOrder) -> None:
    if isinstance(order, WaitTurn) and fighter.troop.waited:
        raise Refusal(Reason.ALREADY_WAITED)
    target = None
    if isinstance(order, Attack | HexMove) and order.target is not None:
        target = _enemy(field, fighter, order.target)
    route = _plan(field, fighter, order, target)
    if field.mover(fighter).cost(route) > fighter.creature.speed:
        raise Refusal(Reason.OUT_OF_RANGE)
    turn = field.state.turn
    turn.order = OrderType[order.type.upper()]
    turn.target = target.id if target else 0
    turn.steps = len(route)
    for index, step in enumerate(route):
        planned = field.state.route[index]
        planned.place, planned.direction, planned.rule = step


def _enemy(field: Field, fighter: Fighter, number: int) -> Fighter:
    target = field.find(number)
    if target is None:
        raise Refusal(Reason.NO_SUCH_TARGET)
    if target.side == fighter.side:
        raise Refusal(Reason.WRONG_TARGET)
    return target


def _plan(field: Field, fighter: Fighter, order: _StackOrder, target: Fighter | None) -> list[Step]:
    if not isinstance(order, Move | HexMove):
        return route_to_strike(field, fighter, target) if target else []
    place = hex_at(order.to) if isinstance(order, Move) else order.hex
    route = route_to_hex(field, fighter, place)
    if target and place not in fighter.places_to_strike(target):
        raise Refusal(Reason.OUT_OF_RANGE)
    if not target and not route:
        raise Refusal(Reason.HEX_TAKEN)
    return route
