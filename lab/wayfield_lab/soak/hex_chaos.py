"""Random hex battles played with orders good and bad, for finding faults."""

import random
from typing import get_args

from wayfield_lab.soak.jobs import Given
from wayfield_protocol.codes import Phase
from wayfield_protocol.hex_board import HEXES, PLAYABLE, centre, covered
from wayfield_protocol.hex_scenario import (
    HEX_SPEED_MAX,
    SIDES,
    Creature,
    Feature,
    FeatureKind,
    HexRules,
    HexScenario,
    Stack,
    bundled_creatures,
)
from wayfield_protocol.orders import Attack, Defend, HexMove, Move, Order, Resign, Stop, WaitTurn
from wayfield_sim.hexes.battle import HexBattle


def random_battle(seed: int) -> HexScenario:
    """A board, from empty to choked, with one to seven stacks a side."""
    dice = random.Random(f"board {seed}")
    creatures = bundled_creatures()
    creatures["oddity"] = Creature(
        hp=dice.randint(1, 200),
        speed=dice.randint(1, HEX_SPEED_MAX),
        attack=dice.randint(0, 80),
        defence=dice.randint(0, 80),
        damage_spread=dice.randint(0, 30),
        flies=dice.random() < 0.3,
        wide=dice.random() < 0.5,
    )
    free = set(PLAYABLE)
    stacks = []
    for side in range(SIDES):
        for kind in dice.choices(list(creatures), k=dice.randint(1, 7)):
            tail = creatures[kind].tail(side)
            place = dice.choice([each for each in sorted(free) if each + tail in free])
            free -= covered(place, tail)
            stacks.append(Stack(kind, side, place, dice.randint(1, 30)))
    features = []
    kinds: tuple[FeatureKind, ...] = get_args(FeatureKind)
    for kind, owner in [*((each, None) for each in kinds), ("quicksand", 0), ("quicksand", 1)]:
        hexes = dice.sample(sorted(free), dice.randint(0, 45 if kind == "obstacle" else 10))
        free -= set(hexes)
        features.append(Feature(kind, tuple(hexes), owner))
    rules = HexRules(
        tie_break=dice.choice(["guide", "priority"]),
        turn_ticks=dice.randint(1, 12),
        rounds=dice.randint(2, 30),
    )
    return HexScenario(
        tuple(stacks), f"random battle {seed}", rules, tuple(features), (), creatures
    )


def chaotic_orders(battle: HexBattle, dice: random.Random) -> list[Given]:
    """Orders for the next step. Most are for the right stack; some are wrong in any way."""
    rows = battle.observe()
    orders: list[Given] = []
    for _ in range(dice.choice([0, 1, 1, 2, 4])):
        choosing = rows[rows["phase"] == Phase.CHOOSING]
        if len(choosing) and dice.random() < 0.8:
            player, unit = int(choosing["owner"][0]), int(choosing["id"][0])
            place = dice.choice(battle.reach(unit))
        else:
            player, unit = dice.randint(0, SIDES), dice.randint(0, len(rows))
            place = dice.randint(-2, HEXES + 1)
        target = dice.randint(0, len(battle.scenario.stacks) + 1)
        options: dict[Order, int] = {
            Attack((unit,), target): 1000,
            HexMove((unit,), place): 400,
            HexMove((unit,), place, target): 400,
            Move((unit,), centre(place)): 200,
            WaitTurn((unit,)): 200,
            Defend((unit,)): 100,
            Stop((unit,)): 50,
            Resign(): 1,
        }
        orders.append((player, dice.choices(list(options), list(options.values()))[0]))
    return orders
