"""What one asker may know of a match. Every answer is made from this, and so obeys fog."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from wayfield_protocol.entities import Rows
from wayfield_protocol.events import Event
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.rulesets import AnyScenario


@dataclass(frozen=True)
class Sight:
    scenario: AnyScenario
    tick: int
    rows: Rows  # in full where `is_ours`, and otherwise as the asker's view has them
    owners: tuple[int, ...] | None  # the asker's team; None for an observer
    history: Callable[[int], Iterable[Frame]]  # up to `tick`, for one of our units

    def is_ours(self) -> NDArray[np.bool_]:
        if self.owners is None:
            return np.ones(len(self.rows), np.bool_)
        return np.isin(self.rows["owner"], self.owners)

    def ours(self, ids: Iterable[int]) -> list[Any]:
        """The rows of those living entities that the asker may look into, in the order asked."""
        rows = self.rows[self.is_ours()]
        return [row for each in ids for row in rows[rows["id"] == each]]


def observer_sight(
    scenario: AnyScenario, frame: Frame, history: Callable[[], Iterable[Frame]]
) -> Sight:
    return Sight(scenario, frame.tick, frame.rows, None, lambda _: history())


def player_sight(scenario: AnyScenario, frames: Sequence[Frame], player: int, view: Rows) -> Sight:
    """`frames` are an observer's, and `view` is the table that the player has at the last."""
    teams, (*past, present) = scenario.teams, frames
    owners = tuple(each for each, team in enumerate(teams) if team == teams[player])
    own = present.rows[np.isin(present.rows["owner"], owners)]
    rows = np.concatenate([own, view[~np.isin(view["owner"], owners)]])
    rows = rows[rows["id"].argsort()]
    rows["blocker"] *= np.isin(rows["blocker"], view["id"])

    def heard(event: Event) -> bool:
        return event.player == player if event.type == "order_refused" else event.player in owners

    def told(frame: Frame, known: set[int]) -> list[Event]:
        """An attacker is named only if it is in sight now."""
        return [
            msgspec.structs.replace(event, target=0)
            if event.type in ("damaged", "died", "healed", "cast") and event.target not in known
            else event
            for event in filter(heard, frame.events)
        ]

    def history(unit: int) -> Iterator[Frame]:
        known = set(view["id"].tolist())
        for frame in past:
            events = told(frame, known)
            yield replace(frame, rows=_concerning(frame.rows, unit, known), events=events)
        yield replace(present, rows=rows, events=told(present, known))

    return Sight(scenario, present.tick, rows, owners, history)


def _concerning(rows: Rows, unit: int, known: set[int]) -> Rows:
    """One of our units at a past tick, with the bare kinds of its target and its blocker.

    What was in sight then is not kept, so a blocker is named only if it is in sight now.
    """
    ids, columns = rows["id"], rows[["target", "blocker"]]
    for target, blocker in columns[ids == unit].tolist():
        blocker *= blocker in known
        found = rows[(ids == unit) | (ids == target) | (ids == blocker)]
        bare: Rows = np.zeros_like(found)
        bare["id"], bare["kind"] = found["id"], found["kind"]
        found["blocker"] = blocker
        bare[found["id"] == unit] = found[found["id"] == unit]
        return bare
    return rows[:0]
