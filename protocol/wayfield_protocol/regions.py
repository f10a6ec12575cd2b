"""Finding the units in a named region."""

import numpy as np

from wayfield_protocol.entities import Rows, describe
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import FINE
from wayfield_protocol.mistakes import likely_fix
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.scenario import Region, Regions


def region_named(scenario: AnyScenario, name: str) -> Region:
    regions: Regions = getattr(scenario, "regions", {})
    if name not in regions:
        raise InputError(f"there is no region {name!r}{likely_fix(str(name), regions)}")
    return regions[name]


def units_inside(rows: Rows, scenario: AnyScenario, name: str) -> Rows:
    """Those units of an entity table whose centres are in the region, described."""
    west, south, east, north = (edge * FINE for edge in region_named(scenario, name).bounds)
    x, y = rows["x"], rows["y"]
    rows = rows[(x >= west) & (x <= east) & (y >= south) & (y <= north)]
    mobile = np.array([kind.movement is not None for kind in scenario.kinds.values()])
    return describe(rows[mobile[rows["kind"]]], scenario.kinds)
