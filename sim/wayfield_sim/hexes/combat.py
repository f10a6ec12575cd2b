"""Blows, retaliation and wounds."""

from wayfield_protocol.codes import EventType, Reason
from wayfield_protocol.hex_board import centre
from wayfield_sim.hexes.field import Field, Fighter
from wayfield_sim.rng import roll

_ROLLS_MAX = 10  # a larger stack scales up the rolls of this many creatures
_DICE_STREAM = 0

# Damage is scaled, in thousandths, by each point between attack and defence.
_WHOLE = 1000
_BONUS, _BONUS_MAX = 50, 3000
_PENALTY, _PENALTY_MAX = 25, 700


def _defence(fighter: Fighter) -> int:
    skill = fighter.creature.defence
    return skill + max(1, skill // 5) if fighter.troop.defending else skill


def _blow(field: Field, striker: Fighter, victim: Fighter) -> int:
    creature, clock = striker.creature, field.state.clock
    rolls, first = min(striker.count, _ROLLS_MAX), int(clock.rolls)
    clock.rolls += rolls
    rolled = sum(
        creature.damage + roll(field.seed, _DICE_STREAM, counter, creature.damage_spread + 1)
        for counter in range(first, first + rolls)
    )
    edge = creature.attack - _defence(victim)
    change = min(edge * _BONUS, _BONUS_MAX) if edge > 0 else max(edge * _PENALTY, -_PENALTY_MAX)
    return max(1, rolled * striker.count * (_WHOLE + change) // (rolls * _WHOLE))


def hurt(field: Field, victim: Fighter, damage: int, cause: Reason, by: int = 0) -> None:
    damage = min(damage, int(victim.troop.health))
    victim.troop.health -= damage
    field.report(EventType.DAMAGED, victim, cause, amount=damage, target=by)
    if not victim.troop.health:
        field.report(EventType.DIED, victim, Reason.KILLED, target=by, at=centre(victim.place))


def fight(field: Field, attacker: Fighter, defender: Fighter) -> None:
    """One blow, which the survivors return unless they already have this round."""
    hurt(field, defender, _blow(field, attacker, defender), Reason.MELEE, attacker.id)
    if defender.count and not defender.troop.retaliated:
        defender.troop.retaliated = True
        hurt(field, attacker, _blow(field, defender, attacker), Reason.RETALIATION, defender.id)
