"""The order of turns, and playing the present one a hex a tick."""

from wayfield_protocol.codes import EventType, OrderType, Reason
from wayfield_protocol.hex_board import centre, covered
from wayfield_protocol.hex_scenario import SIDES
from wayfield_sim.hexes.combat import fight, hurt
from wayfield_sim.hexes.field import Field, Fighter


def turn_order(field: Field) -> list[Fighter]:
    """Who has yet to act this round: the fastest first, then those who waited, slowest first."""

    def rank(fighter: Fighter) -> tuple[int, int]:
        speed = fighter.creature.speed
        return speed if fighter.troop.waited else -speed, fighter.id

    return sorted((each for each in field.living() if not each.troop.acted), key=rank)


def deploy(field: Field) -> None:
    """Put the stacks on the board and begin the first turn."""
    for fighter, stack in zip(field.fighters.values(), field.scenario.stacks, strict=True):
        fighter.troop.place = stack.hex
        fighter.troop.health = stack.count * fighter.creature.hp
    field.state.clock.round_number = 1
    _next_turn(field)


def advance(field: Field) -> None:
    """Play one tick, once its orders are in."""
    if field.state.clock.over:
        return
    if len(field.sides_left()) < SIDES:  # a side has just resigned
        _finish(field, Reason.RESIGNED)
        return
    if not _play(field, field.fighters[field.state.turn.stack]):
        return
    if beaten := set(range(SIDES)) - set(field.sides_left()):
        field.report(EventType.DEFEATED, None, Reason.KILLED, player=min(beaten))
        _finish(field, Reason.KILLED)
    else:
        _next_turn(field)


def _play(field: Field, fighter: Fighter) -> bool:
    """Returns whether the turn is over."""
    turn, troop = field.state.turn, fighter.troop
    order, reason = OrderType(turn.order), Reason.NONE
    if order == OrderType.NONE:
        if field.state.clock.tick - turn.began < field.scenario.rules.turn_ticks:
            return False
        order, reason = OrderType.DEFEND, Reason.DEADLINE
    result = EventType.ORDER_DONE
    if order == OrderType.WAIT:
        troop.waited = True
    elif order == OrderType.DEFEND:
        troop.defending = True
    elif turn.taken < turn.steps and (reason := _step(field, fighter)):
        result = EventType.ORDER_FAILED
    elif turn.taken < turn.steps:
        return False
    elif target := field.find(turn.target):
        fight(field, fighter, target)
    else:
        reason = Reason.ARRIVED
    troop.acted = order != OrderType.WAIT
    field.report(result, fighter, reason, order=order.name.lower(), target=int(turn.target))
    return True


def _step(field: Field, fighter: Fighter) -> Reason:
    """Move one hex, or land. Returns what cut the move short, if anything did."""
    turn = field.state.turn
    step = field.state.route[turn.taken]
    turn.taken += 1
    left = fighter.body
    fighter.troop.place = step.place
    at = centre(fighter.place)
    field.report(EventType.STEPPED, fighter, Reason(step.rule), amount=int(step.direction), at=at)
    if field.scenario.rules.fire_damage and (fighter.body - left) & field.fires:
        hurt(field, fighter, field.scenario.rules.fire_damage, Reason.FIRE_WALL)
    mire = (fighter.body - covered(int(turn.origin), fighter.tail)) & field.stoppers
    for place in mire:
        field.state.found[place] = 1
    if not fighter.count:
        return Reason.KILLED
    # A route crosses no moat or quicksand that its side knew of.
    return Reason.QUICKSAND if mire and turn.taken < turn.steps else Reason.NONE


def _next_turn(field: Field) -> None:
    clock = field.state.clock
    if not turn_order(field):
        if clock.round_number >= field.scenario.rules.rounds:
            _finish(field, Reason.DEADLINE)
            return
        clock.round_number += 1
        for each in field.living():
            each.troop.acted = each.troop.waited = each.troop.retaliated = False
    fighter = turn_order(field)[0]
    fighter.troop.defending = False
    _clear_turn(field)
    turn = field.state.turn
    turn.stack, turn.began, turn.origin = fighter.id, clock.tick, fighter.place
    ticks = field.scenario.rules.turn_ticks
    field.report(EventType.TURN_BEGAN, fighter, amount=int(clock.round_number), ticks=ticks)


def _finish(field: Field, why: Reason) -> None:
    _clear_turn(field)
    field.state.clock.over = True
    field.report(EventType.MATCH_OVER, None, why)


def _clear_turn(field: Field) -> None:
    for name in ("turn", "route"):
        field.state.arrays[name][...] = 0
