"""What each of the lab's tools does for each ruleset.

Methods import their tool when called, so that a command loads only the one that it needs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from random import Random
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from wayfield_lab.replays.frames import frames_of
from wayfield_protocol.entities import Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.rulesets import AnyScenario, ruleset_of, ruleset_part
from wayfield_protocol.scenario import CrowdPolicy, Scenario

if TYPE_CHECKING:
    from wayfield_lab.doctor.diagnosis import Excuse, Finding
    from wayfield_lab.routes.query import RouteAnswer, RouteQuery
    from wayfield_lab.soak.jobs import Given
    from wayfield_lab.viewer.answers import Answer
    from wayfield_lab.viewer.plans import Plans
    from wayfield_lab.viewer.sight import Sight
    from wayfield_maps.rulesets import Report
    from wayfield_server.inspection import Query

ScenarioT = TypeVar("ScenarioT", bound=AnyScenario)

LOOK_BACK_TICKS = 600


class Checks(Protocol):
    def see(self, frame: Frame) -> Iterable[Finding | Excuse]:
        """The faults in the next of a match's consecutive frames, and what only looks like one."""


class RandomOrders(Protocol):
    def move(self, rows: Rows) -> list[Given]:
        """A few orders for any players, legal or not, given the observer's table."""


class Tools(Generic[ScenarioT]):
    """The defaults, which need only the entity table. A ruleset replaces those that it wants."""

    has_plans = False  # whether `read_plans` finds any, and so is worth simulating a replay for

    def __init__(self, scenario: ScenarioT) -> None:
        self.scenario = scenario

    # `replay doctor`, `why` and `shrink`, and `map route`.

    def checks(self) -> Checks | None:
        """A new set of the doctor's checks, for one match."""
        return None

    def history(self, replay: ReplayFile, tick: int) -> Iterator[Frame]:
        """The frames from which to explain a tick."""
        start = max(replay.first_tick, replay.checked_tick(tick) - LOOK_BACK_TICKS)
        return frames_of(replay, start, tick)

    def explain(self, replay: ReplayFile, unit: int, tick: int) -> Report:
        from wayfield_lab.why.rts import explain

        return explain(self.scenario, self.history(replay, tick), unit)

    def shrinkable(self) -> Scenario | None:
        """The scenario, if it is of the type that `shrink` reduces."""
        return None

    def route(self, query: RouteQuery) -> RouteAnswer:
        raise InputError(f"the ruleset `{ruleset_of(self.scenario)}` has no routes")

    # The viewer.

    def read_plans(self, game: Any, sight: Sight, query: Query) -> Plans:
        """What only the running game knows. It is at rest at the sight's tick."""
        from wayfield_lab.viewer.plans import Plans

        return Plans()

    def add_layers(self, found: Answer, sight: Sight, query: Query, plans: Plans) -> None:
        """Fill in the layers that the query asks for."""
        from wayfield_lab.viewer.answers import add_why

        add_why(found, sight, query)

    # The soak.

    @staticmethod
    def generate(seed: int, policy: CrowdPolicy | None) -> AnyScenario | None:
        """A random scenario, if this ruleset takes the seed. Later rulesets are asked first."""
        return None

    def with_crowd_policy(self, policy: CrowdPolicy) -> ScenarioT:
        return self.scenario

    def random_orders(self, dice: Random) -> RandomOrders | None:
        """With these, bursts of random orders take turns with the bots and with silence."""
        return None

    def random_step(self, game: Any, dice: Random) -> list[Given] | None:
        """With these, most local soak matches have only random orders, chosen from the game."""
        return None


def tools_class(ruleset: str) -> type[Tools[Any]]:
    found: type[Tools[Any]] = ruleset_part(__name__, ruleset, Tools)
    return found


def tools_for(scenario: AnyScenario) -> Tools[Any]:
    return tools_class(ruleset_of(scenario))(scenario)
