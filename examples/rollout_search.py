"""Five archers beat six by looking ahead: try each move on a clone, and keep the best.

    python examples/rollout_search.py

A clone holds the whole match, so this search sees through fog, and knows the dice.
"""

import math
import time

import wayfield
from wayfield.orders import Attack, AttackMove, Move

US, THEM = 0, 1
DECIDE_TICKS = 5
LOOK_AHEAD_TICKS = 200
TICKS_MAX = 1500
STEP_BACK = 200
WORTH_OF_A_UNIT = 150  # in hit points, since even a wounded archer shoots


def army(sim, player):
    units = sim.entities()
    return units[units["owner"] == player]


def middle(units):
    return units["x"].mean(), units["y"].mean()


def advance_on(sim, player, enemy):
    return AttackMove(army(sim, player)["id"].tolist(), middle(army(sim, enemy)))


def moves(sim):
    """Carry on; or all shoot one enemy; or one steps back. Each ends by rejoining the fight."""
    ours, theirs = army(sim, US), army(sim, THEM)
    everyone, (x, y) = ours["id"].tolist(), middle(theirs)
    yield []
    for target in theirs["id"].tolist():
        yield [Attack(everyone, target), AttackMove(everyone, (x, y), queue=True)]
    for number, from_x, from_y in ours[["id", "x", "y"]].tolist():
        away = math.atan2(from_y - y, from_x - x)
        to = from_x + STEP_BACK * math.cos(away), from_y + STEP_BACK * math.sin(away)
        yield [Move([number], to), AttackMove([number], (x, y), queue=True)]


def score(sim):
    ours, theirs = (sum(army(sim, player)["hp"] + WORTH_OF_A_UNIT) for player in (US, THEM))
    return ours - theirs


def try_out(sim, orders):
    future = sim.clone()
    for order in orders:
        future.submit(US, order)
    future.run(LOOK_AHEAD_TICKS)
    return score(future)


def fight(seed, searching):
    """The match at its end, and how many rollouts it took."""
    sim, rollouts = wayfield.Simulation(wayfield.load_scenario("skirmish-5v6"), seed), 0
    sim.submit(US, advance_on(sim, US, THEM))
    sim.submit(THEM, advance_on(sim, THEM, US))
    while sim.outcome is None and sim.tick < TICKS_MAX:
        choices = list(moves(sim)) if searching else [[]]
        rollouts += len(choices) * searching
        for order in max(choices, key=lambda orders: try_out(sim, orders)):
            sim.submit(US, order)
        sim.run(DECIDE_TICKS)
    return sim, rollouts


if __name__ == "__main__":
    for searching in (False, True):
        began = time.perf_counter()
        fights = [fight(seed, searching) for seed in range(10)]
        wins = sum(bool(sim.outcome and US in sim.outcome.winners) for sim, _ in fights)
        rollouts, seconds = sum(count for _, count in fights), time.perf_counter() - began
        how = f"{rollouts:,} rollouts in {seconds:.1f} s" if searching else "a plain attack-move"
        print(f"won {wins} of {len(fights)} with {how}")
