"""The lab's tools for the hex battle."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING

from wayfield_lab.replays.frames import frames_of
from wayfield_lab.rulesets import Checks, Tools
from wayfield_protocol.errors import InputError
from wayfield_protocol.hex_scenario import HEX_SPEED_MAX, HexScenario
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.scenario import CrowdPolicy

if TYPE_CHECKING:
    from wayfield_lab.routes.query import RouteAnswer, RouteQuery
    from wayfield_lab.soak.jobs import Given
    from wayfield_lab.viewer.answers import Answer
    from wayfield_lab.viewer.plans import Plans
    from wayfield_lab.viewer.sight import Sight
    from wayfield_lab.why.hex import StackExplanation
    from wayfield_server.inspection import Query
    from wayfield_sim.hexes.battle import HexBattle

_SOAK_EVERY = 10  # seeds


class HexTools(Tools[HexScenario]):
    def checks(self) -> Checks:
        from wayfield_lab.doctor.hex import HexChecks

        return HexChecks(self.scenario)

    def history(self, replay: ReplayFile, tick: int) -> Iterator[Frame]:
        """From the start, and on until a move in progress at `tick` has ended."""
        end = min(replay.checked_tick(tick) + HEX_SPEED_MAX, replay.last_tick)
        return frames_of(replay, None, end)

    def explain(self, replay: ReplayFile, unit: int, tick: int) -> StackExplanation:
        from wayfield_lab.why.hex import explain_stack

        stacks = len(self.scenario.stacks)
        if not 1 <= unit <= stacks:
            raise InputError(f"there is no stack {unit}: this battle has 1 to {stacks}")
        return explain_stack(self.scenario, self.history(replay, tick), unit, tick)

    def route(self, query: RouteQuery) -> RouteAnswer:
        from wayfield_lab.routes.hex import answer_route

        return answer_route(self.scenario, query)

    def add_layers(self, found: Answer, sight: Sight, query: Query, plans: Plans) -> None:
        from wayfield_lab.viewer.hex import add_layers

        add_layers(found, sight, self.scenario, query)

    @staticmethod
    def generate(seed: int, policy: CrowdPolicy | None) -> HexScenario | None:
        from wayfield_lab.soak.hex_chaos import random_battle

        return random_battle(seed) if seed % _SOAK_EVERY == _SOAK_EVERY - 1 and not policy else None

    def random_step(self, game: HexBattle, dice: Random) -> list[Given]:
        from wayfield_lab.soak.hex_chaos import chaotic_orders

        return chaotic_orders(game, dice)


RULESET = HexTools
