"""All that the doctor judges differently from one crowd policy to another."""

from collections.abc import Callable
from typing import NamedTuple

from wayfield_lab.doctor import flow, solid
from wayfield_lab.doctor.ground import SIDE
from wayfield_lab.doctor.state import Box, DoctorState
from wayfield_protocol.scenario import Rules


class CrowdRules(NamedTuple):
    watch_overlaps: Callable[[DoctorState], int]
    """Adds this tick's alerts of overlap, and returns the count of all alerts."""

    add_barriers: Callable[[DoctorState, int, Box, int], None]
    """For the next flood: the units that bar a walker who must get within reach of a box."""

    is_in_the_way: Callable[[DoctorState, int, int, Box, int], bool]
    """Whether that walker cannot simply pass through another unit, which is standing."""

    last_gap: int
    """A unit blocked this near its target must find a place there or end its order."""

    friends_can_wedge: bool
    """Whether an idle friend with no room to make way bars a walker."""


_SOLID = CrowdRules(solid.watch_overlaps, solid.add_barriers, solid.is_in_the_way, SIDE, True)
_FLOW = CrowdRules(flow.watch_overlaps, flow.add_barriers, flow.is_in_the_way, 0, False)


def crowd_rules(rules: Rules) -> CrowdRules:
    return _FLOW if rules.crowd_policy == "flow" else _SOLID
