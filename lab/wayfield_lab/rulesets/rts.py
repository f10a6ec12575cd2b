"""The lab's tools for the real-time game."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wayfield_lab.rulesets import Checks, RandomOrders, Tools
from wayfield_protocol.scenario import CrowdPolicy, Scenario

if TYPE_CHECKING:
    from wayfield_lab.routes.query import RouteAnswer, RouteQuery
    from wayfield_lab.viewer.answers import Answer
    from wayfield_lab.viewer.plans import Plans
    from wayfield_lab.viewer.sight import Sight
    from wayfield_lab.why.rts import Explanation
    from wayfield_protocol.replay_file import ReplayFile
    from wayfield_server.inspection import Query
    from wayfield_sim.simulation import Simulation


class RtsTools(Tools[Scenario]):
    has_plans = True

    def checks(self) -> Checks:
        from wayfield_lab.doctor.rts import RtsChecks

        return RtsChecks(self.scenario)

    def explain(self, replay: ReplayFile, unit: int, tick: int) -> Explanation:
        from wayfield_lab.why.recorded import explain_recorded

        return explain_recorded(self.scenario, replay, unit, tick)

    def shrinkable(self) -> Scenario:
        return self.scenario

    def route(self, query: RouteQuery) -> RouteAnswer:
        from wayfield_lab.routes.rts import answer_route

        return answer_route(self.scenario, query)

    def read_plans(self, game: Simulation, sight: Sight, query: Query) -> Plans:
        from wayfield_lab.viewer.plans import read_plans

        return read_plans(game, sight, query)

    def add_layers(self, found: Answer, sight: Sight, query: Query, plans: Plans) -> None:
        from wayfield_lab.viewer.rts import add_layers

        add_layers(found, sight, self.scenario, query, plans)

    @staticmethod
    def generate(seed: int, policy: CrowdPolicy | None) -> Scenario:
        from wayfield_lab.soak.rts_scenarios import random_scenario

        return random_scenario(seed, policy)

    def with_crowd_policy(self, policy: CrowdPolicy) -> Scenario:
        return replace(self.scenario, rules=replace(self.scenario.rules, crowd_policy=policy))

    def random_orders(self, dice: Random) -> RandomOrders:
        from wayfield_lab.soak.chaos import Chaos

        return Chaos(self.scenario, dice)


RULESET = RtsTools
