"""Listing and creating matches, and an admin's controls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ssl import SSLContext
from typing import Any, Literal

from wayfield_client.channel import Channel, Endpoint
from wayfield_protocol import messages as wire
from wayfield_protocol.orders import Order, parse_order


class Admin:
    """One match's controls. Each returns the match's tick once it is done and recorded."""

    def __init__(self, channel: Channel, match: str, token: str) -> None:
        self._channel = channel
        self.id = match
        self.admin_token = token

    async def pause(self) -> int:
        return await self._control("pause")

    async def resume(self) -> int:
        return await self._control("resume")

    async def step(self, ticks: int = 1) -> int:
        """Pause, and advance this many ticks."""
        return await self._control("step", ticks=ticks)

    async def set_speed(self, speed: float) -> int:
        """Run at this multiple of real time."""
        return await self._control("speed", speed=speed)

    async def end(self) -> int:
        return await self._control("end")

    async def add_computer(self, level: wire.Level = "normal") -> int:
        """Before the start: have the server play the last free seat."""
        return await self._control("add_computer", level=level)

    async def send(self, order: Order | dict[str, Any]) -> asyncio.Future[int]:
        """Give an order as no player, without waiting, since the match may be paused.

        Await the result for the tick that applied it, or for `ServerError`.
        """
        script = wire.Script(self.id, self.admin_token, parse_order(order))
        return asyncio.ensure_future(_tick(self._channel.request(script)))

    async def _control(
        self,
        action: Literal["pause", "resume", "step", "speed", "end", "add_computer"],
        **values: Any,
    ) -> int:
        control = wire.Control(self.id, self.admin_token, action, **values)
        return await _tick(self._channel.request(control))


async def _tick(reply: asyncio.Future[wire.Ok]) -> int:
    return (await reply).tick


class Lobby:
    """A connection that holds no seat. It does not reconnect."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def matches(self) -> list[wire.MatchInfo]:
        return list((await self._channel.request(wire.ListMatches())).matches)

    async def maps(self) -> list[str]:
        return list((await self._channel.request(wire.ListMatches())).maps)

    async def create(self, map: str = "", **terms: Any) -> Admin:
        """Make a match. `terms` are the other fields of the protocol's `create`."""
        created: wire.Created = await self._channel.request(wire.Create(map, **terms))
        return self.admin(created.match.id, created.admin_token)

    def admin(self, match: str, admin_token: str) -> Admin:
        """The controls of a match, given its own admin token or the server's."""
        return Admin(self._channel, match, admin_token)


@asynccontextmanager
async def lobby(
    address: str, *, name: str = "", password: str = "", tls: SSLContext | bool = False
) -> AsyncIterator[Lobby]:
    """Connect to HOST:PORT to list, create and control matches."""
    channel = await Channel.open(Endpoint(address, name, password, tls))
    try:
        yield Lobby(channel)
    finally:
        channel.close()
