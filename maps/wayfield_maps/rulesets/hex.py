"""Scenario files and pictures of the hex battle."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wayfield_maps.hex_file import read_battle
from wayfield_maps.hex_summary import summarise_battle
from wayfield_maps.layout import Layout
from wayfield_maps.rulesets import MapFormat, Report
from wayfield_protocol.hex_scenario import HexScenario

if TYPE_CHECKING:
    from wayfield_maps.hex_picture import HexPicture
    from wayfield_maps.picture import Area, Picture


class HexFormat(MapFormat[HexScenario]):
    title = "a hex battle"
    follows_units = False

    def read(
        self, table: Mapping[str, Any], folder: Path, players: int | None
    ) -> tuple[HexScenario, Layout]:
        battle = read_battle(table)
        return battle, Layout(battle.ground)

    def summarise(self, scenario: HexScenario, layout: Layout) -> Report:
        return summarise_battle(scenario)

    def empty_picture(
        self, scenario: HexScenario, scale: int | None, area: Area | None
    ) -> HexPicture:
        from wayfield_maps.hex_picture import HexPicture

        return HexPicture(scenario, scale, area)

    def opening_picture(
        self, scenario: HexScenario, scale: int | None, area: Area | None
    ) -> Picture:
        board = self.empty_picture(scenario, scale, area)
        board.stacks()
        return board


RULESET = HexFormat
