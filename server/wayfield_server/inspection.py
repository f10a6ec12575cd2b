"""The viewer's own requests, which are not public protocol: `inspect` and `about`.

The server decides who is asking and when the game is at rest. An `Inspector`, which the
command line supplies, knows the rules and what the asker may learn.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta

from wayfield_protocol.encodings import Encoding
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
from wayfield_server.replay_keys import ReplayKeys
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


class AskAbout(Request, frozen=True, tag="about"):
    pass


class About(Reply, frozen=True, tag="about"):
    """What a page in a match needs to offer a bot's command, and the replay."""

    tcp_port: int
    replay_key: str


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


_QUERIES = {"inspect": Query, "about": AskAbout}


class ViewerSession(Session):
    """A session that also answers `inspect`, one query at a time."""

    def __init__(
        self,
        inspector: Inspector,
        keys: ReplayKeys,
        registry: MatchRegistry,
        link: Link,
        encoding: Encoding,
    ) -> None:
        super().__init__(registry, link, encoding)
        self._inspector = inspector
        self._keys = keys
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._rested_at = 0.0

    def _decode(self, payload: bytes) -> Any:
        return self.encoding.from_client(payload, _QUERIES)

    def _handle(self, message: Any) -> bool | None:
        if isinstance(message, Query):
            self._on_inspect(message)
        elif isinstance(message, AskAbout):
            key = self._keys.key_to(self._joined())
            self.send(About(message.ref, self._registry.tcp_port, key))  # type: ignore[arg-type]
        else:
            return super()._handle(message)
        return False

    def _on_inspect(self, query: Query) -> None:
        if self.link.backlog > self._settings.buffer_bytes * 4:
            self.drop("slow_reader", "this connection asks for more than it reads")
            return
        if self._waiting >= _WAITING_MAX:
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
                await asyncio.sleep(self._rested_at - self._loop.time())
                began = self._loop.time()
                finish = await match.tick_loop.ask(
                    lambda recorded: self._look(recorded, player, query)
                )
                answer = await services.scheduler.run(self._share, finish)
                now = self._loop.time()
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
