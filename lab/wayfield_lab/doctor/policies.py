"""All that the doctor judges differently from one crowd policy to another."""

from collections.abc import Callable
from typing import NamedTuple

from wayfield_lab.doctor import flow, solid
from wayfield_lab.doctor.chart import Box, Chart
from wayfield_lab.doctor.ground import SIDE
from wayfield_protocol.scenario import Rules


class CrowdRules(NamedTuple):
    watch_overlaps: Callable[[Chart], int]
    """Adds this tick's signs of overlap, and returns the count of all signs."""

    add_barriers: Callable[[Chart, int, Box, int], None]
    """For the next flood: the units that bar a walker who must get within reach of a box."""

    is_in_the_way: Callable[[Chart, int, int, Box, int], bool]
    """Whether that walker cannot simply pass through another unit, which is standing."""

    last_gap: int
    """Barred within this distance of its work, a unit must find a place or end its order."""


_SOLID = CrowdRules(solid.watch_overlaps, solid.add_barriers, solid.is_in_the_way, SIDE)
_FLOW = CrowdRules(flow.watch_overlaps, flow.add_barriers, flow.is_in_the_way, 0)


def crowd_rules(rules: Rules) -> CrowdRules:
    return _FLOW if rules.crowd_policy == "flow" else _SOLID
