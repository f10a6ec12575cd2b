"""Scenario files and pictures of the real-time game."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wayfield_maps.layout import Layout
from wayfield_maps.loading import read_real_time
from wayfield_maps.rulesets import MapFormat, Report
from wayfield_maps.summary import summarise
from wayfield_protocol.scenario import Scenario

if TYPE_CHECKING:
    from wayfield_maps.picture import Area, Picture


class RtsFormat(MapFormat[Scenario]):
    serves_as_map = True

    def read(
        self, table: Mapping[str, Any], folder: Path, players: int | None
    ) -> tuple[Scenario, Layout]:
        return read_real_time(table, folder, players)

    def summarise(self, scenario: Scenario, layout: Layout) -> Report:
        return summarise(scenario, layout)

    def opening_picture(self, scenario: Scenario, scale: int | None, area: Area | None) -> Picture:
        picture = self.empty_picture(scenario, scale, area)
        picture.scenario(scenario)
        return picture


RULESET = RtsFormat
