"""A spatial hash of units. Each use fills it, and leaves it empty."""

from wayfield_lab.doctor.state import BUCKETS_ACROSS, DoctorState, TrackedEntity
from wayfield_sim.compiler.jit import kernel


@kernel
def _bucket_of(state: DoctorState, position: int) -> int:
    return position // state.match.bucket_side


@kernel
def add_to_bucket(state: DoctorState, unit: TrackedEntity) -> None:
    row = _bucket_of(state, unit.y) % BUCKETS_ACROSS
    column = _bucket_of(state, unit.x) % BUCKETS_ACROSS
    unit.next, state.buckets[row, column] = state.buckets[row, column], unit.id
    state.match.bucketed += 1


@kernel
def add_solid_units(state: DoctorState) -> None:
    for place in range(state.match.units):
        unit = state.entities[state.units[place]]
        if unit.solid:
            add_to_bucket(state, unit)


@kernel
def empty_buckets(state: DoctorState) -> None:
    for place in range(state.match.units if state.match.bucketed else 0):
        unit = state.entities[state.units[place]]
        row = _bucket_of(state, unit.y) % BUCKETS_ACROSS
        state.buckets[row, _bucket_of(state, unit.x) % BUCKETS_ACROSS] = 0
    state.match.bucketed = 0


@kernel
def gather(state: DoctorState, x: int, y: int, reach: int) -> int:
    """List in `state.near` the units whose edge is within `reach` of a point along each axis."""
    count, span = 0, reach + state.match.bucket_side // 2
    if not state.match.bucketed:
        return 0
    for row in range(_bucket_of(state, y - span), _bucket_of(state, y + span) + 1):
        for column in range(_bucket_of(state, x - span), _bucket_of(state, x + span) + 1):
            entity = state.buckets[row % BUCKETS_ACROSS, column % BUCKETS_ACROSS] + 0
            while entity:
                other = state.entities[entity]
                if max(abs(other.x - x), abs(other.y - y)) <= reach + other.radius:
                    state.near[count] = entity
                    count += 1
                entity = other.next
    return count
