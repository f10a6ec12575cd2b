"""A hex route as people read it: each step, and the rule that chose it."""

import msgspec

from wayfield_protocol.hex_board import DIRECTIONS

_RULES = {
    "shortest": "the only step on a shortest route",
    "straightest": "of the shortest, the nearest to the goal on an empty board",
    "priority": "of equally good steps, the first in NE, E, SE, SW, W, NW",
    "flight": "a flyer needs only room to land",
}


class ExplainedStep(msgspec.Struct, frozen=True):
    hex: int
    direction: int  # 1 to 6, or 0 for a flight
    rule: str

    def line(self) -> str:
        way = f"{self.direction} {DIRECTIONS[self.direction - 1]}" if self.flat else "fly"
        return f"{way:4} to {self.hex:<3}  {self.rule}: {_RULES.get(self.rule, 'a later rule')}"

    @property
    def flat(self) -> bool:
        """Whether it is a step to a neighbour."""
        return 1 <= self.direction <= len(DIRECTIONS)


def directions(steps: list[ExplainedStep]) -> str:
    """Such as 6-1-6-1-6."""
    return "-".join(str(step.direction) if step.flat else "fly" for step in steps)
