"""Random real-time scenarios: a generated map, with teams and rules that vary by seed."""

import random

from msgspec.structs import replace

from wayfield_lab.soak.combat_rules import with_combat_rules
from wayfield_lab.soak.economies import with_own_economy
from wayfield_maps.generating import generate_scenario
from wayfield_protocol.scenario import CrowdPolicy, Player, Rules, Scenario

_POLICIES: tuple[CrowdPolicy, ...] = ("flow", "queue_pass_right")  # the others jam by design
_OWN_ECONOMY_SHARE = 0.4
_COMBAT_RULES_SHARE = 0.5


def random_scenario(seed: int, policy: CrowdPolicy | None) -> Scenario:
    policy = policy or _POLICIES[seed % len(_POLICIES)]
    scenario = _varied(generate_scenario(seed), policy, random.Random(f"rules {seed}"))
    dice = random.Random(f"economy {seed}")
    if dice.random() < _OWN_ECONOMY_SHARE:
        scenario = with_own_economy(scenario, dice)
    dice = random.Random(f"combat {seed}")
    return with_combat_rules(scenario, dice) if dice.random() < _COMBAT_RULES_SHARE else scenario


def _varied(scenario: Scenario, policy: CrowdPolicy, dice: random.Random) -> Scenario:
    teams = dice.choice(((0, 1), (0, 1), (0, 0), (0, 0, 1), (0, 1, 1)))
    stocks = (*scenario.players, Player(gold=2000, lumber=1000))
    rules = Rules(
        routing=dice.choice(("auto", "auto", "field", "sectors")),
        path_work_budget=dice.choice((65_536, 65_536, 16_384, 4096)),
        victory=teams == (0, 1) and dice.random() < 0.5,
        crowd_policy=policy,
        worker_collision=dice.random() < 0.25,
        fog=dice.random() < 0.5,
    )
    players = tuple(replace(each, team=team) for each, team in zip(stocks, teams, strict=False))
    return replace(scenario, rules=rules, players=players)
