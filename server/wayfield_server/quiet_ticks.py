"""The cheap way to record and encode a tick in which no entity comes or goes, and no shot flies.

Most ticks of most matches are such. The replay and the views get the same bytes either way.
"""

from typing import Any

from msgspec import Raw

from wayfield_protocol.encodings import MSGPACK
from wayfield_protocol.messages import Update
from wayfield_protocol.replay_format import Stamp
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.subscribers import Plan
from wayfield_sim.deltas import ShortCut, Watch

_encode: Any = MSGPACK.encode
_update: Any = Update  # given parts that are already encoded


class QuietTicks:
    """For a game that has the short cut, with no inspector, and only players who read msgpack."""

    def __init__(self) -> None:
        self._steps: ShortCut | None = None
        self._plan: Plan | None = None
        self._watches: list[Watch] = []  # none if the plan does not suit
        self._places: list[tuple[int, int]] = []  # each form's player, and the place of its watch
        self._tick = -1  # the last that was quiet. The rest holds for as long as they all are
        self._forms: list[tuple[int, int, Raw]] = []  # the same, with the player's resources

    def step(self, recorded: RecordedGame, plan: Plan) -> list[bytes] | None:
        """Take and record a step with no orders. If it is quiet, return the plan's payloads."""
        if plan is not self._plan:
            self._adopt(recorded, plan)
        steps, game, tick = self._steps, recorded.game, recorded.tick + 1
        if steps is None or not self._watches or recorded.inspected:
            if steps:
                steps.follow(())
            recorded.step(())
            return None
        if first := self._tick != recorded.tick:
            steps.follow(self._watches)
        events = game.step()
        deltas = steps.deltas(tick)
        if deltas is None or tick >= recorded.recorder.checkpoint_tick:
            recorded.record_step(events)
            return None
        same_stocks = not steps.changed_a_stock(tick)
        if first or not same_stocks:
            self._forms = [(*each, Raw(_encode(game.resources(each[0])))) for each in self._places]
        self._tick, stamp = tick, Stamp(tick, steps.digest())
        recorded.count_quiet_step(events)
        recorded.recorder.quiet_tick(stamp, deltas, events, same_stocks)
        payloads = []
        for player, place, resources in self._forms:
            heard = tuple(game.events_for(player, events)) if events else ()
            payloads.append(_encode(_update(tick, deltas[place], heard, resources)))
        return payloads

    def _adopt(self, recorded: RecordedGame, plan: Plan) -> None:
        game, self._plan, self._tick, self._watches = recorded.game, plan, -1, []
        watches, self._places = [*recorded.recorder.watches], []
        for (player, keyframe, lockstep), encoding in plan.forms:
            if player is None or keyframe or lockstep or encoding is not MSGPACK:
                return
            if (watch := recorded.watch(player)) not in watches:
                watches.append(watch)
            self._places.append((player, watches.index(watch)))
        self._steps, self._watches = self._steps or game.quiet_steps(), watches
