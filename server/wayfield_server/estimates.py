"""The least that loading a match will cost, so that the job starts in a lane that suits it.

Such jobs are mostly Python, which cannot be paused. If several large ones began as light, they
would all run at once, and the event loop would queue behind each of them for the GIL.
"""

from contextlib import suppress
from pathlib import Path

from wayfield_maps.loading import bundled_names, bundled_path
from wayfield_protocol.rulesets import AnyScenario

KEPT_MAP_SHARE = 1 / 30  # of its reading, to encode a map that is in memory for a new match
_SECONDS_PER_BYTE = 3e-7
_SECONDS_PER_CELL = 5e-8
_SECONDS_PER_ENTITY = 1e-5


def reading_seconds(source: str) -> float:
    """For a map's file or bundled name. A file that has gone counts as nothing."""
    with suppress(OSError):
        path = bundled_path(source) if source in bundled_names() else Path(source)
        return path.stat().st_size * _SECONDS_PER_BYTE
    return 0


def starting_seconds(scenario: AnyScenario) -> float:
    ground, entities = scenario.ground, len(getattr(scenario, "entities", ()))
    return ground.width * ground.height * _SECONDS_PER_CELL + entities * _SECONDS_PER_ENTITY
