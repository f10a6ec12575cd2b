"""The queue table: a team's queued orders, what its buildings train, and their rally points.

Its rows have the entity table's layout, so the same deltas carry it. `id` is the entity's id times
PLACES, plus the place. `order`, `kind`, `target`, `x` and `y` are the order's, and `product`
is the research or ability that it names. The rest is 0.
"""

import numpy as np

from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import Rows
from wayfield_protocol.limits import FINE, KIND_NAME_MAX, ORDER_QUEUE_MAX
from wayfield_protocol.rulesets import AnyScenario

PLACES = 32  # 0 is what a building is training now, and queued orders follow from 1
RALLY_PLACE = PLACES - 1
assert ORDER_QUEUE_MAX < RALLY_PLACE

QUEUED = np.dtype(
    [(name, "i8") for name in ("entity", "place", "order", "target")]
    + [("kind", f"U{KIND_NAME_MAX}"), ("x", "f8"), ("y", "f8"), ("name", f"U{KIND_NAME_MAX}")]
)


def describe_queues(rows: Rows, scenario: AnyScenario) -> Rows:
    """Turn rows into the `QUEUED` array that programs read: world units and names."""
    queued = np.zeros(len(rows), QUEUED)
    queued["entity"], queued["place"] = np.divmod(rows["id"], PLACES)
    queued["order"], queued["target"] = rows["order"], rows["target"]
    makes = np.isin(rows["order"], (OrderType.BUILD, OrderType.TRAIN))
    queued["kind"] = np.where(makes, np.array(list(scenario.kinds))[rows["kind"]], "")
    queued["x"], queued["y"] = rows["x"] / FINE, rows["y"] / FINE
    research, abilities = scenario.research_and_abilities()
    for order, names in ((OrderType.RESEARCH, research), (OrderType.CAST, abilities)):
        if names:
            named = rows["order"] == order
            queued["name"][named] = np.array(list(names)).take(rows["product"][named], mode="clip")
    return queued
