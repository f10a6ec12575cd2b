"""The rules of the crowd policies under which every unit is solid, and nobody is pushed."""

from wayfield_lab.doctor.bodies import has_moved, intrudes
from wayfield_lab.doctor.buckets import add_solid_units, empty_buckets, gather
from wayfield_lab.doctor.chart import NEUTRAL, Box, Chart, Patient, Symptom, raise_sign
from wayfield_lab.doctor.motion import is_waiting
from wayfield_lab.doctor.reachability import add_obstacle
from wayfield_sim.compiler.jit import entry, kernel


@kernel
def _stands_its_ground(unit: Patient, other: Patient) -> bool:
    """Whether the other has no duty to step aside for this unit."""
    if other.rooted or other.lodged:  # it has no legal step to take
        return True
    if is_waiting(other):
        return other.team != unit.team or other.team == NEUTRAL
    return not other.travelling


@entry
def add_barriers(chart: Chart, entity: int, box: Box, reach: int) -> None:
    unit = chart.patients[entity]
    for place in range(chart.ward.units):
        other = chart.patients[chart.units[place]]
        if _stands_its_ground(unit, other):
            add_obstacle(chart, unit, other, True)


def is_in_the_way(chart: Chart, entity: int, other: int, box: Box, reach: int) -> bool:
    """Nobody is squeezed past."""
    return True


@kernel
def _watch_intrusions(chart: Chart, unit: Patient) -> None:
    for place in range(gather(chart, unit.x, unit.y, unit.radius)):
        other = chart.patients[chart.near[place]]
        if intrudes(chart, unit, other):
            raise_sign(chart, Symptom.OVERLAP, unit.id, other.id)
            return


@entry
def watch_overlaps(chart: Chart) -> int:
    add_solid_units(chart)
    for place in range(chart.ward.units):
        unit = chart.patients[chart.units[place]]
        if unit.solid and has_moved(chart, unit):
            _watch_intrusions(chart, unit)
    empty_buckets(chart)
    return chart.ward.signs
