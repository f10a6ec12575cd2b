"""How each ruleset's scenarios are read, summarised and drawn.

Methods import what they draw with, so that loading a scenario does not load Pillow.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import msgspec

from wayfield_maps.document import TomlTable, read_orders
from wayfield_maps.layout import Layout
from wayfield_protocol.fields import checked
from wayfield_protocol.rulesets import (
    DEFAULT_RULESET,
    SCENARIO_TYPES,
    AnyScenario,
    ruleset_of,
    ruleset_part,
)

if TYPE_CHECKING:
    from wayfield_maps.picture import Area, Picture

ScenarioT = TypeVar("ScenarioT", bound=AnyScenario)


class Report(Protocol):
    """A struct, which `--json` prints as it is."""

    def lines(self) -> Iterator[str]: ...


class _BriefSummary(msgspec.Struct):
    ruleset: str
    name: str
    players: int

    def lines(self) -> Iterator[str]:
        return (f"{label:10}{value}" for label, value in msgspec.structs.asdict(self).items())


class MapFormat(Generic[ScenarioT]):
    """The defaults, which read a file as the scenario's own fields and draw its `ground`."""

    title = "a scenario of this ruleset"
    serves_as_map = False  # another file may name one of these as its `map`
    follows_units = True  # a replay's picture crops to the units, and marks their ids and blockers

    def read(
        self, table: Mapping[str, Any], folder: Path, players: int | None
    ) -> tuple[ScenarioT, Layout]:
        """A file's top-level table, which has a `name`. Paths in it start from `folder`."""
        fields = dict(table)
        if "order" in fields:
            fields["orders"] = read_orders(
                checked(fields.pop("order"), tuple[TomlTable, ...], "order")
            )
        scenario: ScenarioT = checked(fields, SCENARIO_TYPES[table["ruleset"]], "scenario")
        return scenario, Layout(scenario.ground)

    def summarise(self, scenario: ScenarioT, layout: Layout) -> Report:
        """What `wayfield map info` prints."""
        return _BriefSummary(ruleset_of(scenario), scenario.name, len(scenario.players))

    def empty_picture(self, scenario: ScenarioT, scale: int | None, area: Area | None) -> Picture:
        """The ground or the board, ready for `Picture.rows`."""
        from wayfield_maps.picture import Picture

        return Picture(scenario.ground, scale, area)

    def opening_picture(self, scenario: ScenarioT, scale: int | None, area: Area | None) -> Picture:
        """What `wayfield map render` draws."""
        return self.empty_picture(scenario, scale, area)


def format_of(scenario: AnyScenario) -> MapFormat[Any]:
    return _format_named(ruleset_of(scenario))


def format_of_file(table: Mapping[str, Any]) -> MapFormat[Any]:
    """An unknown `ruleset` is left for the default one's reader to refuse."""
    name = table.get("ruleset")
    known = isinstance(name, str) and name in SCENARIO_TYPES
    return _format_named(str(name) if known else DEFAULT_RULESET)


def _format_named(name: str) -> MapFormat[Any]:
    found: MapFormat[Any] = ruleset_part(__name__, name, MapFormat)()
    return found
