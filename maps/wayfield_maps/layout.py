"""What every map reader gives."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wayfield_protocol.fields import Point
from wayfield_protocol.kinds import Kind
from wayfield_protocol.scenario import Ground, Placement, Region


@dataclass(frozen=True)
class Layout:
    """A map before anyone plays on it."""

    ground: Ground
    entities: tuple[Placement, ...] = ()
    starts: tuple[Point, ...] = ()  # in the order in which players take them
    regions: Mapping[str, Region] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Kinds that its entities need. A scenario gets those that it lacks, after its own."""
    scenery: Mapping[str, int] = field(default_factory=dict)
    """How often each id occurs that is known not to change routes beyond what the ground says."""
    unknown_ids: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """Objects that were left out, scenery included: for each sort, how often each id occurs."""
    notes: tuple[str, ...] = ()
    """Warnings of whatever was left out or estimated that may change routes or harvest."""
    images: tuple[Path, ...] = ()
    """The pictures that the map is made of, which a render must not replace."""


def tally(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))


def listed(counts: Mapping[str, int]) -> str:
    """As in `3 LTg1, 1 LTw0`."""
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def warning(text: str, names: Iterable[str]) -> list[str]:
    """The text with a count of each name, or nothing if there are no names."""
    counts = tally(names)
    return [f"{text}: {listed(counts)}"] if counts else []
