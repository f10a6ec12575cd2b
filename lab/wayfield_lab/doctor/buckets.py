"""A spatial hash of units. Each use fills it, and leaves it empty."""

from wayfield_lab.doctor.chart import BUCKETS_ACROSS, Chart, Patient
from wayfield_sim.compiler.jit import kernel


@kernel
def _bucket_of(chart: Chart, position: int) -> int:
    return position // chart.ward.bucket_side


@kernel
def add_to_bucket(chart: Chart, unit: Patient) -> None:
    row = _bucket_of(chart, unit.y) % BUCKETS_ACROSS
    column = _bucket_of(chart, unit.x) % BUCKETS_ACROSS
    unit.next, chart.buckets[row, column] = chart.buckets[row, column], unit.id
    chart.ward.bucketed += 1


@kernel
def add_solid_units(chart: Chart) -> None:
    for place in range(chart.ward.units):
        unit = chart.patients[chart.units[place]]
        if unit.solid:
            add_to_bucket(chart, unit)


@kernel
def empty_buckets(chart: Chart) -> None:
    for place in range(chart.ward.units if chart.ward.bucketed else 0):
        unit = chart.patients[chart.units[place]]
        row = _bucket_of(chart, unit.y) % BUCKETS_ACROSS
        chart.buckets[row, _bucket_of(chart, unit.x) % BUCKETS_ACROSS] = 0
    chart.ward.bucketed = 0


@kernel
def gather(chart: Chart, x: int, y: int, reach: int) -> int:
    """List in `chart.near` the units whose edge is within `reach` of a point along each axis."""
    count, span = 0, reach + chart.ward.bucket_side // 2
    if not chart.ward.bucketed:
        return 0
    for row in range(_bucket_of(chart, y - span), _bucket_of(chart, y + span) + 1):
        for column in range(_bucket_of(chart, x - span), _bucket_of(chart, x + span) + 1):
            entity = chart.buckets[row % BUCKETS_ACROSS, column % BUCKETS_ACROSS] + 0
            while entity:
                other = chart.patients[entity]
                if max(abs(other.x - x), abs(other.y - y)) <= reach + other.radius:
                    chart.near[count] = entity
                    count += 1
                entity = other.next
    return count
