"""The causes of a unit's standing still, for a stall and for a wait that is excused."""

from collections.abc import Callable

from wayfield_lab.doctor.state import DoctorState, TrackedEntity
from wayfield_lab.words import code_name
from wayfield_protocol.codes import OrderType, Wait


def stall_cause(state: DoctorState, unit: TrackedEntity, chain: list[int], cycle: list[int]) -> str:
    if unit.contested:
        return "contested"
    if cycle:
        return "circular_wait"
    if chain:
        return "behind_friend" if state.entities[chain[0]].team == unit.team else "behind_enemy"
    return code_name(Wait, unit.wait) if unit.wait in (Wait.TERRAIN, Wait.DEPOT) else "alone"


def why_it_must_stand(
    state: DoctorState, unit: TrackedEntity, barrier: int, name: Callable[[int], str]
) -> tuple[str, str]:
    """A cause and its words, for a unit that has nowhere to go. `barrier` is 0 if unknown."""
    if unit.rooted or (state.kinds[unit.kind].rooted and not unit.window_given):
        return "propulsion", "its propulsion window is zero"
    if unit.wait == Wait.DEPOT:
        return "no_depot", "it can reach no depot"
    if unit.order == OrderType.FOLLOW:
        return "following", f"it is as near as it can get to {name(unit.target)}"
    if unit.order == OrderType.PATROL and not (unit.target or unit.left_patrol_end or barrier):
        return "patrol", "both ends of its patrol are here"
    if not barrier:
        return "barred", "units that need not move bar every way"
    other = state.entities[barrier]
    if other.team != unit.team:
        sort = "an enemy"
    elif other.order == OrderType.HOLD:
        sort = "a friend on hold"
    else:
        sort = "a friend that cannot make way"
    return "barred", f"every way is barred, first by {name(barrier)}, {sort}"
