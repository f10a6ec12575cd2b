"""What one asker may know of a match. Every answer is made from this, and so obeys fog."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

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
    history: Callable[[], Iterable[Frame]]  # the frames up to `tick`, cut down in the same way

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
    return Sight(scenario, frame.tick, frame.rows, None, history)


def player_sight(scenario: AnyScenario, frames: Sequence[Frame], player: int, view: Rows) -> Sight:
    """`frames` are an observer's, and `view` is the table that the player has at the last."""
    teams = scenario.teams
    owners = tuple(each for each, team in enumerate(teams) if team == teams[player])
    others = view[~np.isin(view["owner"], owners)]

    def cut_down(rows: Rows) -> Rows:
        """What was seen of others at earlier ticks is not kept, so they stand as they are now."""
        own = rows[np.isin(rows["owner"], owners)]
        known = np.isin(own["blocker"], others["id"]) | np.isin(own["blocker"], own["id"])
        own["blocker"] *= known
        both = np.concatenate([own, others])
        return both[both["id"].argsort()]

    def heard(event: Event) -> bool:
        return event.player == player if event.type == "order_refused" else event.player in owners

    def history() -> Iterator[Frame]:
        for frame in frames:
            events = list(filter(heard, frame.events))
            yield Frame(frame.tick, cut_down(frame.rows), events, (), frame.kinds)

    return Sight(scenario, frames[-1].tick, cut_down(frames[-1].rows), owners, history)
