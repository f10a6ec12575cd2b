"""The doctor's checks of a hex battle."""

from collections.abc import Iterator

from wayfield_lab.doctor.diagnosis import Finding
from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import Rows
from wayfield_protocol.hex_board import covered, hex_at
from wayfield_protocol.hex_scenario import HexScenario
from wayfield_protocol.limits import FINE
from wayfield_protocol.replay_file import Frame


class HexChecks:
    """Stacks take turns, so none can stall. What is left to check is where they stand."""

    def __init__(self, scenario: HexScenario) -> None:
        self._creatures = list(scenario.creatures.values())
        self._obstacles = scenario.hexes_of("obstacle")
        self._rows: Rows | None = None

    def see(self, frame: Frame) -> Iterator[Finding]:
        rows = frame.rows
        stacks = rows[(rows["kind"] < len(self._creatures)) & (rows["phase"] != Phase.MOVING)]
        stacks = stacks[["id", "kind", "owner", "x", "y"]]
        if self._rows is not None and stacks.tolist() == self._rows.tolist():
            return
        self._rows = stacks
        taken: dict[int, int] = {}
        for entity, kind, owner, x, y in stacks.tolist():
            tail = self._creatures[kind].tail(owner & 1)
            for place in covered(hex_at((x / FINE, y / FINE)), tail):
                if place in self._obstacles:
                    yield Finding(
                        "in_wall", frame.tick, entity, f"stack {entity} is on an obstacle"
                    )
                if (other := taken.setdefault(place, entity)) != entity:
                    detail = f"stack {entity} shares hex {place} with stack {other}"
                    yield Finding("overlap", frame.tick, entity, detail)
