"""What holds between any two steps of a battle. A saved state that breaks one is refused."""

from collections.abc import Iterator

from wayfield_protocol.codes import OrderType
from wayfield_protocol.hex_board import distance
from wayfield_protocol.hex_scenario import SIDES
from wayfield_sim.hexes.field import Field, Fighter
from wayfield_sim.hexes.turns import turn_order

_MOVES = (OrderType.MOVE, OrderType.ATTACK, OrderType.HEX_MOVE)


def faults(field: Field) -> Iterator[str]:
    """A line for each broken invariant."""
    for fighter, stack in zip(field.fighters.values(), field.scenario.stacks, strict=True):
        if fighter.count > stack.count:
            yield f"stack {fighter.id} has grown"
        if fighter.count and not field.mover(fighter).fits(fighter.place):
            yield f"stack {fighter.id} does not fit on hex {fighter.place}"
    clock, turn = field.state.clock, field.state.turn
    if not 1 <= clock.round_number <= field.scenario.rules.rounds:
        yield f"there is no round {clock.round_number}"
    if clock.over:
        return
    waiting = turn_order(field)
    if len(field.sides_left()) < SIDES:
        yield "a side is gone but the battle goes on"
    elif not waiting or waiting[0].id != turn.stack:
        yield f"stack {turn.stack} is playing out of turn"
    elif turn.order:
        yield from _move_faults(field, waiting[0])
    elif turn.steps or turn.taken or turn.target:
        yield f"stack {turn.stack} has a plan but no order"
    elif not 0 <= clock.tick - turn.began < field.scenario.rules.turn_ticks:
        yield f"stack {turn.stack} is past its deadline"


def _move_faults(field: Field, fighter: Fighter) -> Iterator[str]:
    turn, mover = field.state.turn, field.mover(fighter)
    if turn.order not in _MOVES or not turn.taken < turn.steps <= fighter.creature.speed:
        yield f"stack {fighter.id} has an order but no way to go within its speed"
    place = fighter.place
    for index in range(turn.taken, turn.steps):
        previous, place = place, int(field.state.route[index].place)
        if distance(previous, place) != 1 or not mover.fits(place):
            yield f"stack {fighter.id} cannot step from hex {previous} to {place}"
    target = field.find(turn.target)
    if turn.target and not (
        target
        and target.side != fighter.side
        and field.mover(target).fits(target.place)
        and place in fighter.places_to_strike(target)
    ):
        yield f"stack {fighter.id} cannot strike {turn.target} from hex {place}"
