"""A game that is sent orders and hashes, and simulates the rest.

This package never loads the simulation, so whoever makes such a game hands it the `Rules`.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NoReturn, Protocol

from msgspec.structs import replace

from wayfield_client.channel import Endpoint, ServerError
from wayfield_client.game import Game
from wayfield_client.views import UNREAD_MAX
from wayfield_protocol import messages as wire
from wayfield_protocol.errors import InputError
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.views import View

_RECALL_SECONDS = 120  # the server may have a minute of the match to play again


class Rules(Protocol):
    def rules_versions(self) -> dict[str, int]: ...
    def warm_up(self, scenario: AnyScenario) -> None: ...
    def restore_game(self, data: bytes) -> Any: ...


class DesyncError(ServerError):
    """A lockstep client's state is not the server's. Its `code` is `desync`.

    `entity` and `field` are those of the first of `differences`, or None if there is none.
    `folder` holds `client.save` and `server.save`, as far as each could be had.
    """

    def __init__(self, message: str, tick: int, differences: Sequence[Any], folder: Path | None):
        super().__init__("desync", message)
        self.tick, self.differences, self.folder = tick, differences, folder
        self.entity: int | None = differences[0].entity if differences else None
        self.field: str | None = differences[0].field if differences else None


class LockstepGame(Game):
    """It simulates only when asked for a view, so `simulation` stays at that view's tick."""

    def __init__(
        self,
        rules: Rules,
        desync_folder: str | PathLike[str],
        endpoint: Endpoint,
        entry: wire.Join | wire.Spectate,
        ready: bool,
    ) -> None:
        super().__init__(endpoint, replace(entry, lockstep=rules.rules_versions()), ready)
        self._rules = rules
        self._desync_folder = desync_folder
        self._received: deque[wire.State | wire.Step] = deque()
        self._mismatch: asyncio.Future[DesyncError] | None = None

    def _on_message(self, message: wire.ServerMessage) -> None:
        if not isinstance(message, wire.State | wire.Step):
            super()._on_message(message)
        elif not self._mismatch:
            self._received.append(message)
            self._inbox.tick = message.tick
            self._news.set()

    async def _prepare(self) -> None:
        await asyncio.to_thread(self._rules.warm_up, self.scenario)

    async def _next_view(self) -> View:
        """One that has fallen far behind simulates up to the present, and keeps the events."""
        due = len(self._received) if len(self._received) > UNREAD_MAX else 1  # messages
        while not self._mismatch:
            while not self._received:
                await self._wait_for_news()
            await self._simulate()
            due -= 1
            if self._mismatch or self.simulation.tick == self._shown:  # as after a rejoin
                continue
            view: View = self.simulation.view(self.player)
            if due <= 0:
                return self._inbox.with_own_events(view)
            for event in view.events:
                self._inbox.add_event(event)
            await asyncio.sleep(0)  # for the heartbeats
        raise await asyncio.shield(self._mismatch)

    async def _simulate(self) -> None:
        """Take in one message. If this is cancelled, nothing has changed."""
        message = self._received[0]
        if isinstance(message, wire.State):
            self.simulation = await self._restored(message.save)
        elif self.simulation is None:
            _blame_server("a step came before any state")
        else:
            for player, order in message.orders:
                self.simulation.submit(player, order)
            self.simulation.step()
        self._received.popleft()
        if self.simulation.state_hash() != message.hash:
            self._mismatch = asyncio.ensure_future(self._explain(message))

    async def _restored(self, save: bytes) -> Any:
        try:
            return await asyncio.to_thread(self._rules.restore_game, save)
        except InputError as error:
            _blame_server(str(error))

    async def _explain(self, message: wire.State | wire.Step) -> DesyncError:
        saves = {"client.save": self.simulation.save()}
        differences, cause = [], f"the hash is {self.simulation.state_hash()}, not {message.hash}"
        try:
            saves["server.save"] = await self._servers_save(message)
            theirs = await self._restored(saves["server.save"])
        except OSError as error:
            cause += f"; the server's state could not be had: {str(error) or 'no answer'}"
        else:
            differences = self.simulation.diff(theirs)
            cause = _describe(differences[0]) if differences else cause
            if theirs.state_hash() != message.hash:
                cause += "; the server's saved state does not have the hash that it sent either"
        folder, kept = self._keep(saves, message.tick)
        text = f"desync at tick {message.tick}: {cause}; {kept}"
        return DesyncError(text, message.tick, differences, folder)

    async def _servers_save(self, message: wire.State | wire.Step) -> bytes:
        if isinstance(message, wire.State):
            return message.save
        async with asyncio.timeout(_RECALL_SECONDS):
            while not self._channel:
                if self.result:
                    raise ServerError("match_over", "the match is over")
                await self._wait_for_news()
            recalled: wire.Recalled = await self._channel.request(wire.Recall(message.tick))
        return recalled.save

    def _keep(self, saves: dict[str, bytes], tick: int) -> tuple[Path | None, str]:
        try:
            Path(self._desync_folder).mkdir(parents=True, exist_ok=True)
            folder = Path(mkdtemp(prefix=f"desync-{tick}-", dir=self._desync_folder))
            for name, data in saves.items():
                (folder / name).write_bytes(data)
        except OSError as error:
            return None, f"nothing could be saved in {self._desync_folder}: {error.strerror}"
        return folder, f"saved {' and '.join(saves)} in {folder}"


def _describe(difference: Any) -> str:
    entity, field, ours, theirs = difference
    what = f"entity {entity}'s `{field}`" if entity else f"`{field}`"
    return f"{what} is {ours} here, and {theirs} on the server"


def _blame_server(cause: str) -> NoReturn:
    raise ServerError("bad_server", f"the server's lockstep messages are not usable: {cause}")
