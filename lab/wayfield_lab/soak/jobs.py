"""What a soak asks of one match and gets back. Both cross between processes and machines."""

import random
from dataclasses import dataclass

from msgspec.structs import replace

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.soak.hex_chaos import random_battle
from wayfield_maps.generating import generate_scenario
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import CrowdPolicy, Player, Rules, Scenario

HEX_EVERY = 10  # seeds
_POLICIES: tuple[CrowdPolicy, ...] = ("flow", "queue_pass_right")  # the others jam by design


@dataclass(frozen=True)
class Job:
    seed: int
    ticks: int
    supplied: AnyScenario | None = None  # otherwise the seed makes one
    network: bool = False
    check_every: int = 100
    shrink_seconds: float = 20
    crowd_policy: CrowdPolicy | None = None

    def scenario(self) -> AnyScenario:
        """A supplied scenario is played as it is written, but for a policy that the job names."""
        policy = self.crowd_policy
        if isinstance(self.supplied, Scenario) and policy:
            return replace(self.supplied, rules=replace(self.supplied.rules, crowd_policy=policy))
        if self.supplied is not None:
            return self.supplied
        if self.seed % HEX_EVERY == HEX_EVERY - 1 and not policy:
            return random_battle(self.seed)
        policy = policy or _POLICIES[self.seed % len(_POLICIES)]
        return _varied(generate_scenario(self.seed), policy, random.Random(f"rules {self.seed}"))


@dataclass(frozen=True)
class Result:
    """A match stops at its first finding, and then has a replay and perhaps a scenario file."""

    seed: int
    name: str
    ticks: int = 0
    hash: str = ""
    orders: int = 0
    refused: int = 0
    seconds: float = 0  # of processor time, less shrinking
    findings: tuple[Finding, ...] = ()
    replay: bytes = b""
    shrunk: str = ""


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
