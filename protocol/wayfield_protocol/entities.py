"""The entity table: what a game shows of itself, to players, observers and replays."""

import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.kinds import Kinds
from wayfield_protocol.limits import FINE, KIND_NAME_MAX

Rows = NDArray[np.void]

# Bits of the `flags` column.
IDLE = 1  # no order is left
HIDDEN = 2  # inside a mine
UNFINISHED = 4  # still being built
REMEMBERED = 8  # out of sight, shown as last seen
PASSING = 16  # passes through other units: a mine or return leg, or a wisp in its tree
NO_PATHING = 32  # passes through everything, by a script's order
AGGRESSIVE = 64  # its stance; with neither bit, it guards
PASSIVE = 128

FACING_STEPS = 256

# Rows are sorted by id. The item size is a multiple of 8 with no padding, so rows compare as words.
ROW = np.dtype(
    [
        ("id", "<u4"),
        ("x", "<i4"),  # in 1/FINE world unit
        ("y", "<i4"),
        ("hp", "<i4"),
        ("amount", "<i4"),  # stock or cargo
        ("target", "<u4"),
        ("blocker", "<u4"),  # observers only
        ("goal_x", "<i4"),  # where its route ends; observers only
        ("goal_y", "<i4"),
        ("z", "<i2"),  # in world units
        ("kind", "<u1"),  # its place in the table of kinds
        ("owner", "<i1"),  # -1 for neutral
        ("facing", "<u1"),  # in 1/FACING_STEPS turn, anticlockwise from east
        ("flags", "<u1"),
        ("carrying", "<u1"),  # codes.Resource
        ("order", "<u1"),  # codes.OrderType
        ("phase", "<u1"),  # codes.Phase
        ("wait", "<u1"),  # codes.Wait
        ("router", "<u1"),  # codes.RouterKind; observers only
        ("queue_place", "<u1"),  # in the route queue, from 1; observers only
        # These are for the owner's team, and observers.
        ("reload_tick", "<u4"),  # the first tick on which it can strike again
        ("queued", "<u2"),  # orders behind the present one
        ("product", "<u1"),  # the kind, research or ability that its order names
        ("progress", "<u1"),  # per cent of its own construction, or else of what it makes
        ("energy", "<u4"),
        ("cooling", "<u1"),  # a bit for each of its kind's abilities
        ("autocast", "<u1"),
        # These are for whoever sees it.
        ("extra_speed", "<i2"),  # over its kind's, from research and buffs
        ("extra_hp", "<i4"),  # the same for its most hit points
        ("buffs", "<u4"),  # a bit for each of `abilities.buff_names`
    ]
)
assert ROW.itemsize % 8 == 0

_COPIED = ("id", "owner", "z", "hp", "amount", "carrying", "order", "phase", "wait", "target")
_OWNERS = ("reload_tick", "queued", "progress", "energy", "cooling", "autocast")
_FLAGS = {"idle": IDLE, "hidden": HIDDEN, "unfinished": UNFINISHED, "remembered": REMEMBERED}

ENTITY = np.dtype(
    [(name, "i8") for name in _COPIED]
    + [("kind", f"U{KIND_NAME_MAX}")]
    + [(name, "f8") for name in ("x", "y", "facing", "radius")]
    + [(name, "?") for name in _FLAGS]
    + [(name, "i8") for name in (*_OWNERS, "buffs", "max_hp", "speed")]
)


def describe(rows: Rows, kinds: Kinds, kind: str | None = None) -> Rows:
    """Turn rows into the `ENTITY` array that programs read: world units, degrees and names."""
    names = list(kinds)
    if kind is not None:
        if kind not in kinds:
            raise ValueError(f"unknown kind {kind!r}")
        rows = rows[rows["kind"] == names.index(kind)]
    entities = np.empty(len(rows), ENTITY)
    for name in (*_COPIED, *_OWNERS, "buffs"):
        entities[name] = rows[name]
    for name, bit in _FLAGS.items():
        entities[name] = rows["flags"] & bit
    entities["kind"] = np.array(names)[rows["kind"]]
    stats = np.array([(each.radius, each.hp, each.speed) for each in kinds.values()])
    entities["radius"], hp, speed = stats.take(rows["kind"], 0).T
    entities["max_hp"], entities["speed"] = hp + rows["extra_hp"], speed + rows["extra_speed"]
    entities["x"] = rows["x"] / FINE
    entities["y"] = rows["y"] / FINE
    entities["facing"] = rows["facing"] * (360 / FACING_STEPS)
    return entities
