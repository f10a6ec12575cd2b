"""Turning the server's deltas into whole views, and holding them until they are read."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from wayfield_protocol import snapshots
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.game_data import VarValue
from wayfield_protocol.messages import Update
from wayfield_protocol.projectiles import read_projectiles
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.views import View

UNREAD_MAX = 50
_EVENTS_MAX = 100_000
_NOTHING = Resources()


def with_events_of(skipped: Iterable[View], view: View) -> View:
    events = [event for each in (*skipped, view) for event in each.events]
    return replace(view, events=events[-_EVENTS_MAX:])


class Inbox:
    """A reader that falls far behind skips to the present, and still gets the events between."""

    def __init__(self) -> None:
        self.unread: deque[View] = deque()
        self.tick: int | None = None
        self._rows = self._queues = snapshots.no_rows()
        self._vars: dict[str, VarValue] = {}
        self._own_events: list[Event] = []

    def add_event(self, event: Event) -> None:
        """Put an event of the client's own into the next view."""
        if len(self._own_events) < _EVENTS_MAX:
            self._own_events.append(event)

    def with_own_events(self, view: View) -> View:
        if not self._own_events:
            return view
        events, self._own_events = [*self._own_events, *view.events], []
        return replace(view, events=events)

    def add(self, update: Update, scenario: AnyScenario, player: int | None) -> None:
        kinds = scenario.kinds
        rows = self._rows = snapshots.apply(self._rows, update.entities, len(kinds))
        rows.flags.writeable = False
        if update.entities.keyframe:
            self._queues = snapshots.no_rows()
        if update.queues:
            self._queues = snapshots.apply(self._queues, update.queues, len(kinds))
        if update.entities.keyframe or update.vars is not None:
            self._vars = update.vars or {}
        if update.tick == self.tick:  # the keyframe after a rejoin, of a tick already shown
            return
        self.tick = update.tick
        resources = update.resources or _NOTHING
        view = View(
            update.tick,
            resources,
            [*update.events],
            update.stocks,
            update.hash,
            player,
            rows,
            scenario,
            self._queues,
            self._vars,
            read_projectiles(update.projectiles, kinds),
        )
        view = self.with_own_events(view)
        if len(self.unread) >= UNREAD_MAX:
            view = with_events_of(self.unread, view)
            self.unread.clear()
        self.unread.append(view)
