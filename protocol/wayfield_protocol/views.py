"""What a player is shown of one tick, the same in process and over the network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wayfield_protocol.entities import Rows, describe
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.known_map.queries import MapQueries
from wayfield_protocol.projectiles import describe_projectiles
from wayfield_protocol.queues import describe_queues
from wayfield_protocol.regions import units_inside
from wayfield_protocol.rulesets import AnyScenario


@dataclass(frozen=True, slots=True, eq=False)
class View(MapQueries):
    """What one tick shows. It never changes, so it may be kept."""

    tick: int
    resources: Resources
    events: list[Event]
    stocks: tuple[Resources, ...]  # every player's resources, for an observer
    hash: str | None  # for an observer
    player: int | None  # None for an observer
    rows: Rows = field(repr=False)  # the protocol's own table, read-only
    scenario: AnyScenario = field(repr=False)  # as a player is told it: with no entities
    _queues: Rows = field(repr=False)
    _vars: Mapping[str, VarValue] = field(repr=False)
    _worked_out: dict[Any, Any] = field(repr=False, init=False, default_factory=dict)
    _projectiles: Rows = field(repr=False)

    @property
    def vars(self) -> dict[str, VarValue]:
        """What the game's script has made public, such as a score."""
        return dict(self._vars)

    @property
    def stock(self) -> dict[str, int]:
        """The player's amount of every resource, as `Simulation.stock` gives."""
        return self.resources.stock(getattr(self.scenario, "resources", ()))

    def inside(self, region: str) -> Rows:
        """The known units in a region, as `Simulation.inside` gives."""
        return units_inside(self.rows, self.scenario, region)

    def entities(self, kind: str | None = None) -> Rows:
        """A new structured array of what is known, by id, as `Simulation.entities` gives."""
        return describe(self.rows, self.scenario.kinds, kind)

    def queues(self) -> Rows:
        """The team's queued orders, training and rally points, as `Simulation.queues` gives."""
        return describe_queues(self._queues, self.scenario)

    def projectiles(self) -> Rows:
        """The shots in flight that are in sight, as `Simulation.projectiles` gives."""
        return describe_projectiles(self._projectiles, self.scenario.kinds)
