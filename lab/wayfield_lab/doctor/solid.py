"""The rules of the crowd policies under which every unit is solid, and nobody is pushed."""

from wayfield_lab.doctor.bodies import has_moved, intrudes
from wayfield_lab.doctor.buckets import add_solid_units, empty_buckets, gather
from wayfield_lab.doctor.motion import is_waiting
from wayfield_lab.doctor.reachability import add_obstacle
from wayfield_lab.doctor.state import (
    NEUTRAL,
    AlertType,
    Box,
    DoctorState,
    TrackedEntity,
    raise_alert,
)
from wayfield_sim.compiler.jit import entry, kernel


@kernel
def _stands_its_ground(unit: TrackedEntity, other: TrackedEntity) -> bool:
    """Whether the other has no duty to step aside for this unit."""
    if other.rooted or other.lodged:  # it has no legal step to take
        return True
    if is_waiting(other):
        return other.team != unit.team or other.team == NEUTRAL
    return not other.travelling


@entry
def add_barriers(state: DoctorState, entity: int, box: Box, reach: int) -> None:
    unit = state.entities[entity]
    for place in range(state.match.units):
        other = state.entities[state.units[place]]
        if _stands_its_ground(unit, other):
            add_obstacle(state, unit, other, True)


@entry
def add_barrier(state: DoctorState, entity: int, other: int) -> None:
    add_obstacle(state, state.entities[entity], state.entities[other], True)


def is_in_the_way(state: DoctorState, entity: int, other: int, box: Box, reach: int) -> bool:
    """Always, since no unit passes through another under these policies."""
    return True


@kernel
def _watch_intrusions(state: DoctorState, unit: TrackedEntity) -> None:
    for place in range(gather(state, unit.x, unit.y, unit.radius)):
        other = state.entities[state.near[place]]
        if intrudes(state, unit, other):
            raise_alert(state, AlertType.OVERLAP, unit.id, other.id)
            return


@entry
def watch_overlaps(state: DoctorState) -> int:
    add_solid_units(state)
    for place in range(state.match.units):
        unit = state.entities[state.units[place]]
        if unit.solid and has_moved(state, unit):
            _watch_intrusions(state, unit)
    empty_buckets(state)
    return state.match.alerts
