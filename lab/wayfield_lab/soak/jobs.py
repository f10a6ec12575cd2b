"""What a soak asks of one match and gets back. Both cross between processes and machines."""

from dataclasses import dataclass

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_lab.rulesets import tools_class, tools_for
from wayfield_protocol.orders import Order
from wayfield_protocol.rulesets import SCENARIO_TYPES, AnyScenario
from wayfield_protocol.scenario import CrowdPolicy
from wayfield_protocol.user_code import UserCode
from wayfield_sim.rulesets import runs_scripts

Given = tuple[int | None, Order]
"""An order and its player, who is None for a script."""


@dataclass(frozen=True)
class Job:
    seed: int
    ticks: int
    supplied: AnyScenario | None = None  # otherwise the seed makes one
    network: bool = False
    check_every: int = 100
    shrink_seconds: float = 20
    crowd_policy: CrowdPolicy | None = None
    script: UserCode | None = None

    def scenario(self) -> AnyScenario:
        """A supplied scenario is played as it is written, but for a policy that the job names."""
        policy = self.crowd_policy
        if self.supplied is not None:
            return tools_for(self.supplied).with_crowd_policy(policy) if policy else self.supplied
        made = (tools_class(name).generate(self.seed, policy) for name in reversed(SCENARIO_TYPES))
        return next(each for each in made if each is not None and self._suits(each))

    def _suits(self, scenario: AnyScenario) -> bool:
        return self.script is None or runs_scripts(scenario)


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
