"""A client that costs almost nothing: it notes when views arrive, and decodes none of them."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import cache
from itertools import count
from math import dist
from typing import Any, Self

import msgpack

import wayfield
from wayfield_protocol.framing import PREFIX_BYTES, frame

MAP = "two-fords"

_HEAD_BYTES = 1024  # of a message, which are all that is kept
_VIEW = b"\xa4type\xa4view\xa4tick"
_INTEGER_BYTES = {0xCC: 2, 0xCD: 3, 0xCE: 5}  # in msgpack, by the first
_BUFFER = memoryview(bytearray(64 * 1024))


class LightClient(asyncio.BufferedProtocol):
    def __init__(self) -> None:
        self.arrivals: list[tuple[int, float]] = []  # each view's tick and time
        self.on_view: Callable[[int], object] = lambda _: None
        self.closed = asyncio.Event()
        self._head = bytearray()
        self._unread = 0  # of the message in hand, past its head
        self._refs, self._seqs = count(1), count(1)
        self._replies: dict[int, asyncio.Future[dict]] = {}

    @classmethod
    async def open(cls, stack: AsyncExitStack, address: str) -> Self:
        host, port = address.rsplit(":", 1)
        transport, client = await asyncio.get_running_loop().create_connection(cls, host, int(port))
        stack.callback(lambda: client.closed.is_set() or transport.abort())
        client.send("hello", protocol=1)
        return client

    def send(self, type: str, **fields: object) -> None:
        self.write(frame(msgpack.packb({"type": type, **fields})))

    def write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)

    def order(self, type: str, **fields: object) -> None:
        self.send("order", seq=next(self._seqs), order={"type": type, **fields})

    def ask(self, type: str, **fields: object) -> asyncio.Future[dict]:
        """The reply's leading fields, which may be an error's."""
        self.send(type, ref=(ref := next(self._refs)), **fields)
        return self._replies.setdefault(ref, asyncio.get_running_loop().create_future())

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def connection_lost(self, error: Exception | None) -> None:
        self.closed.set()

    def get_buffer(self, sizehint: int) -> memoryview:
        return _BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        skipped = min(self._unread, nbytes)
        self._unread -= skipped
        head = self._head
        head += _BUFFER[skipped:nbytes]
        while len(head) >= PREFIX_BYTES:
            end = PREFIX_BYTES + int.from_bytes(head[:PREFIX_BYTES])
            if len(head) < min(end, _HEAD_BYTES):
                return
            self._handle(bytes(head[PREFIX_BYTES : min(end, _HEAD_BYTES)]))
            self._unread = max(0, end - len(head))
            del head[:end]

    def _handle(self, payload: bytes) -> None:
        if payload.startswith(_VIEW, 1):
            tick = _tick_of(payload)
            self.arrivals.append((tick, time.monotonic()))
            self.on_view(tick)
            return
        fields = _leading_fields(payload, 4)
        if fields["type"] == "ping":
            self.send("pong", nonce=fields.get("nonce", 0))
        elif (reply := self._replies.pop(fields.get("ref", 0), None)) and not reply.done():
            reply.set_result(fields)


def _tick_of(view: bytes) -> int:
    start = 1 + len(_VIEW)
    return msgpack.unpackb(view[start : start + _INTEGER_BYTES.get(view[start], 1)])


def _leading_fields(payload: bytes, most: int) -> dict:
    unpacker, fields = msgpack.Unpacker(read_size=_HEAD_BYTES), {}
    unpacker.feed(payload)
    try:
        for _ in range(min(most, unpacker.read_map_header())):
            name = unpacker.unpack()
            fields[name] = unpacker.unpack()
    except msgpack.OutOfData:
        pass
    return fields


@cache
def _harvest_order(player: int) -> dict:
    placed = list(enumerate(wayfield.load_scenario(MAP).entities, 1))
    workers = {id: each for id, each in placed if (each.kind, each.owner) == ("peasant", player)}
    home = next(iter(workers.values())).at
    mine = min((dist(each.at, home), id) for id, each in placed if each.kind == "gold_mine")[1]
    return {"units": list(workers), "target": mine}


async def small_matches(
    stack: AsyncExitStack, address: str, count: int, gap_seconds: float = 0.025
) -> list[LightClient]:
    """Two clients in each, whose peasants mine gold on `MAP`. They set off a gap apart."""
    made = [await _paused_match(stack, address) for _ in range(count)]
    for clients, admin in made:
        await clients[0].ask("control", action="resume", **admin)
        await asyncio.sleep(gap_seconds)
    return [client for clients, _ in made for client in clients]


async def _paused_match(stack: AsyncExitStack, address: str) -> tuple[list[LightClient], dict]:
    clients = [await LightClient.open(stack, address) for _ in range(2)]
    created = await clients[0].ask("create", map=MAP, paused=True)
    if "match" not in created:
        raise RuntimeError(created["message"])
    match, begun = created["match"]["id"], asyncio.Event()
    clients[0].on_view = lambda _: begun.set()
    for player, client in enumerate(clients):
        await client.ask("join", match=match, seat=player)
        client.order("harvest", **_harvest_order(player))
        client.send("ready")
    await begun.wait()
    return clients, {"match": match, "admin_token": created["admin_token"]}


def lateness(client: LightClient, start: float, end: float) -> list[float]:
    """For each view due in that span, by the schedule that the client's promptest view implies.

    One that never came is infinitely late.
    """
    arrived = {tick: when for tick, when in client.arrivals if tick}
    zero = min(when - tick / 10 for tick, when in arrived.items())
    ticks = range(int((start - zero) * 10) + 1, int((end - zero) * 10))
    return [arrived.get(tick, float("inf")) - zero - tick / 10 for tick in ticks]
