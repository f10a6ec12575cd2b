"""What every map reader gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from wayfield_protocol.fields import Point
from wayfield_protocol.scenario import Ground, Placement


@dataclass(frozen=True)
class Layout:
    """A map before anyone plays on it."""

    ground: Ground
    entities: tuple[Placement, ...] = ()
    starts: tuple[Point, ...] = ()  # in the order in which players take them
    unknown_ids: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """Objects that were left out: for each sort of object, how often each id occurs."""
    notes: tuple[str, ...] = ()
    """Whatever else the reader had to do without."""
