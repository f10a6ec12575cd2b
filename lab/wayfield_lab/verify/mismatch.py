"""The first thing that two runs of a match disagree on."""

from collections.abc import Collection
from itertools import zip_longest

import msgspec
import numpy as np

from wayfield_lab.words import column_value
from wayfield_protocol.entities import ROW
from wayfield_protocol.replay_file import Frame
from wayfield_sim.game import GameEngine


class Mismatch(msgspec.Struct, frozen=True):
    """`a` is the first run's value and `b` the second's. `entity` is 0 where there is none."""

    tick: int
    entity: int
    field: str
    a: object
    b: object

    def sentence(self, first: str, second: str) -> str:
        what = f"entity {self.entity}, {self.field}" if self.entity else self.field
        return f"tick {self.tick}, {what}: {self.a} {first}, {self.b} {second}"


def between_frames(a: Frame, b: Frame, columns: Collection[str]) -> Mismatch | None:
    """Compare the entities in these columns, then the players' resources, then the events."""
    if found := _between_rows(a, b, columns):
        return found
    for player, (one, other) in enumerate(zip(a.resources, b.resources, strict=False)):
        if one != other:
            ours, theirs = (each.figures() | msgspec.to_builtins(each) for each in (one, other))
            name = next(name for name in ours | theirs if ours.get(name) != theirs.get(name))
            return Mismatch(
                a.tick, 0, f"player {player}'s {name}", ours.get(name), theirs.get(name)
            )
    for event, counterpart in zip_longest(a.events, b.events):
        if event != counterpart:
            entity = (event or counterpart).entity
            return Mismatch(a.tick, entity, "event", *msgspec.to_builtins((event, counterpart)))
    return None


def between_games(a: GameEngine, b: GameEngine) -> Mismatch | None:
    """Compare all state, that which no frame shows included. An entity's comes first."""
    differences = a.diff(b) if type(a) is type(b) else []
    first = min(differences, key=lambda each: each.entity == 0, default=None)
    return None if first is None else Mismatch(a.tick, *first)


def _between_rows(a: Frame, b: Frame, columns: Collection[str]) -> Mismatch | None:
    if a.rows.tobytes() == b.rows.tobytes():
        return None
    if len(unmatched := np.setxor1d(a.rows["id"], b.rows["id"])):
        entity = int(unmatched[0])
        return Mismatch(a.tick, entity, "alive", entity in a.rows["id"], entity in b.rows["id"])
    names = [name for name in ROW.names or () if name in columns]
    places = np.argwhere(np.array([a.rows[name] != b.rows[name] for name in names]).T)
    if not len(places):
        return None
    row, name = places[0, 0], names[places[0, 1]]
    values = (column_value(name, int(each.rows[name][row]), each.kinds) for each in (a, b))
    return Mismatch(a.tick, int(a.rows["id"][row]), name, *values)
