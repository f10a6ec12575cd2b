"""The projectile table: the shots in flight that a team can see.

Its rows have the entity table's layout, and it is sent whole on each tick that has any. `id` counts
shots and is no entity's. `kind` and `owner` are the shooter's, and `amount` is the ticks to go.
"""

import numpy as np

from wayfield_protocol.entities import FACING_STEPS, Rows
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.limits import FINE, KIND_NAME_MAX
from wayfield_protocol.snapshots import Delta, apply, no_rows

_PLACES = ("x", "y", "goal_x", "goal_y")

NO_PROJECTILES = no_rows()
NO_PROJECTILES.flags.writeable = False

PROJECTILE = np.dtype(
    [(name, "i8") for name in ("id", "owner", "target", "ticks")]
    + [("kind", f"U{KIND_NAME_MAX}")]
    + [(name, "f8") for name in (*_PLACES, "facing")]
)


def read_projectiles(sent: Delta | None, kinds: Kinds) -> Rows:
    return apply(NO_PROJECTILES, sent, len(kinds)) if sent else NO_PROJECTILES


def describe_projectiles(rows: Rows, kinds: Kinds) -> Rows:
    """Turn rows into the `PROJECTILE` array that programs read: world units, degrees and names."""
    shots = np.empty(len(rows), PROJECTILE)
    for name in ("id", "owner", "target"):
        shots[name] = rows[name]
    for name in _PLACES:
        shots[name] = rows[name] / FINE
    shots["ticks"], shots["kind"] = rows["amount"], np.array(list(kinds))[rows["kind"]]
    shots["facing"] = rows["facing"] * (360 / FACING_STEPS)
    return shots
