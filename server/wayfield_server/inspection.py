"""`inspect`: how the viewer asks for overlays and explanations. It is not public protocol.

The server decides who is asking and when the game is at rest. An `Inspector`, which the
command line supplies, knows the rules and what the asker may learn.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Protocol

import msgspec
from msgspec import Meta

from wayfield_protocol.encodings import JSON, BadMessage, Encoding
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import EntityId, KindName, Tick
from wayfield_protocol.limits import MAP_CELLS_MAX
from wayfield_protocol.messages import Reply, Request
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.rulesets import AnyScenario
from wayfield_server.access import Denied
from wayfield_server.logs import log_failure
from wayfield_server.match import Match
from wayfield_server.match_registry import MatchRegistry
from wayfield_server.peer import Link
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.session import Session
from wayfield_sim.game import GameEngine

UNITS_MAX = 64
_WAITING_MAX = 4
_REST_PER_WORK = 3  # so one connection's queries take at most a quarter of a core
_REST_SECONDS_MAX = 2

Layer = Literal[
    "why", "route", "flow", "pathing", "sectors", "hulls", "blockers", "queue", "range", "shapes"
]
_Cell = Annotated[int, Meta(ge=0, le=MAP_CELLS_MAX)]


class Query(Request, frozen=True, tag="inspect"):
    layers: frozenset[Layer] = frozenset()
    units: Annotated[tuple[EntityId, ...], Meta(max_length=UNITS_MAX)] = ()  # the first leads
    kind: KindName | None = None  # whose pathing and portals to show
    area: tuple[_Cell, _Cell, _Cell, _Cell] = (0, 0, 0, 0)  # west, south, east and north, in cells
    tick: Tick = 0  # in a replay


class Inspected(Reply, frozen=True, tag="inspected"):
    answer: Any


class Inspector(Protocol):
    def look(
        self,
        scenario: AnyScenario,
        game: GameEngine,
        frames: Sequence[Frame],
        player: int | None,
        query: Query,
    ) -> Callable[[], object]:
        """Copy what is needed from a game at rest. The function returned does the slow part."""


class _Tagged(msgspec.Struct):
    type: str = ""
    ref: Any = 0


class ViewerSession(Session):
    """A session that also answers `inspect`, one query at a time."""

    def __init__(
        self, inspector: Inspector, registry: MatchRegistry, link: Link, encoding: Encoding
    ) -> None:
        super().__init__(registry, link, encoding)
        self._inspector = inspector
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._rested_at = 0.0

    def receive(self, payload: bytes) -> None:
        tagged = _tagged(payload) if self.encoding is JSON else _Tagged()
        if tagged.type != "inspect" or not (self.open and self._greeted):
            super().receive(payload)
            return
        try:
            query = msgspec.json.decode(payload, type=Query)
        except (msgspec.MsgspecError, RecursionError) as error:
            self._refuse_malformed(BadMessage(error, {"ref": tagged.ref}))
            return
        try:
            self._on_inspect(query)
        except Denied as denial:
            self._deny(query.ref, denial)

    def _on_inspect(self, query: Query) -> None:
        if self.link.backlog > self._settings.buffer_bytes * 4:
            self.drop("slow_reader", "this connection asks for more than it reads")
            return
        if self._waiting >= _WAITING_MAX or not self._spend(1):
            raise Denied("rate_limited", "too many queries are waiting")
        self._require_reading()
        match, seat = self._joined(), self.seat
        match.require_started()
        self._waiting += 1
        work = self._inspect(match, seat.player if seat else None, query)
        self._reply(query.ref, work, lambda answer: Inspected(query.ref, answer))  # type: ignore[arg-type, return-value]

    async def _inspect(self, match: Match, player: int | None, query: Query) -> object:
        services = self._registry.services
        try:
            async with self._turn:
                await asyncio.sleep(self._rested_at - time.monotonic())
                began = time.monotonic()
                finish = await match.tick_loop.ask(
                    lambda recorded: self._look(recorded, player, query)
                )
                answer = await services.on_query_thread(finish)
                now = time.monotonic()
                self._rested_at = now + min(_REST_PER_WORK * (now - began), _REST_SECONDS_MAX)
                return answer
        except InputError as error:
            raise Denied("malformed", str(error)) from None
        finally:
            self._waiting -= 1

    def _look(
        self, recorded: RecordedGame, player: int | None, query: Query
    ) -> Callable[[], object]:
        """A fault in a query must not end the match, as any other job's would."""
        try:
            frames = recorded.recent_frames()
            return self._inspector.look(recorded.scenario, recorded.game, frames, player, query)
        except InputError as error:
            raise Denied("malformed", str(error)) from None
        except Exception as error:
            log_failure("inspect_failed", error, address=self.link.address)
            raise Denied("internal", "the server met an internal error") from None


def _tagged(payload: bytes) -> _Tagged:
    try:
        return msgspec.json.decode(payload, type=_Tagged)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return _Tagged()
