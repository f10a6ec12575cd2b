"""Twenty small matches beside each kind of noisy neighbour, and beside all of them at once.

Every client is on loopback, where the limits for each address do not apply.
"""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import cache

import msgpack
import numpy as np

from benchmarks.hosting import ServerProcess
from benchmarks.light_client import LightClient, lateness, small_matches
from benchmarks.report import Row, show
from benchmarks.server import PROCESSOR, create, warm_server
from wayfield_protocol.framing import frame
from wayfield_protocol.limits import CELL, CLIENT_FRAME_BYTES_MAX, MAP_CELLS_MAX

MATCHES, SECONDS = 20, 6
LATE_SECONDS, CREATE_SECONDS = 0.05, 1.0
PILE, MINERS, ARMY, SCOUTS = 4000, 2000, 16_000, 200
FAR = MAP_CELLS_MAX * CELL - 1000

Neighbour = Callable[[AsyncExitStack, str], Awaitable[object]]


def peasants(count: int, across: int) -> list[dict]:
    places = ([200 + n % across * 64, 200 + n // across * 64] for n in range(count))
    return [{"kind": "peasant", "owner": 0, "at": at} for at in places]


def ids(count: int) -> list[int]:
    return list(range(1, count + 1))


def terrain(walls: np.ndarray) -> str:
    rows = np.where(walls[::-1], ord("#"), ord(".")).astype(np.uint8)
    return "\n".join(row.tobytes().decode() for row in rows)


@cache
def maps() -> dict[str, dict]:
    island, winding = np.zeros((2, MAP_CELLS_MAX, MAP_CELLS_MAX), bool)
    island[-100:, -100] = island[-100, -100:] = True
    winding[64::64, :-8] = winding[96::64, 8:] = True
    camp = [
        {"kind": "gold_mine", "at": [4096, 2048]},
        {"kind": "town_hall", "owner": 0, "at": [5120, 2048]},
    ]
    return {
        "pile": {"size": [256, 256], "entity": peasants(PILE, 64)},
        "mine": {"size": [256, 256], "entity": peasants(MINERS, 45) + camp},
        "island": {"terrain": terrain(island), "entity": peasants(ARMY, 128)},
        "winding": {"terrain": terrain(winding), "entity": peasants(SCOUTS, 20)},
    }


async def own_match(
    stack: AsyncExitStack, address: str, map: str, **terms: object
) -> tuple[LightClient, dict]:
    """A seated client, and the fields of its admin's requests."""
    client = await LightClient.open(stack, address)
    created = await client.ask("create", map=map, players=1, **terms)
    if "match" not in created:
        await asyncio.sleep(1)
        return await own_match(stack, address, map, **terms)
    await client.ask("join", match=created["match"]["id"])
    client.send("ready")
    return client, {"match": created["match"]["id"], "admin_token": created["admin_token"]}


async def piles(stack: AsyncExitStack, address: str) -> None:
    async def pile() -> None:
        client, admin = await own_match(stack, address, "pile")
        while True:
            order = {"type": "set_xy", "units": ids(PILE), "to": [4000, 4000]}
            await client.ask("script", order=order, **admin)
            client.order("move", units=ids(PILE), to=[7000, 7000])
            await asyncio.sleep(2)

    await asyncio.gather(*(pile() for _ in range(4)))


async def miners(stack: AsyncExitStack, address: str) -> None:
    client, _ = await own_match(stack, address, "mine", speed=10)

    def act(tick: int) -> None:
        if tick % 200 == 0:
            client.order("harvest", units=ids(MINERS), target=MINERS + 1)
        elif tick % 200 == 180:
            client.order("stop", units=ids(MINERS))

    client.on_view = act


async def island(stack: AsyncExitStack, address: str) -> None:
    client, _ = await own_match(stack, address, "island")
    client.on_view = lambda tick: tick % 30 or client.order("move", units=ids(ARMY), to=[FAR, FAR])


def far_goals(units: int, every_ticks: int) -> Neighbour:
    async def neighbour(stack: AsyncExitStack, address: str) -> None:
        client, _ = await own_match(stack, address, "winding")

        def act(tick: int) -> None:
            if tick % every_ticks == every_ticks - 1:
                for unit in ids(units):
                    client.order("move", units=[unit], to=[300 * unit + tick % 999, FAR])
            elif tick % every_ticks == 5:
                client.order("stop", units=ids(units))

        client.on_view = act

    return neighbour


async def malformed(_: AsyncExitStack, address: str) -> None:
    """Frames that are slow to read, from a client that comes back whenever it is dropped."""
    most = CLIENT_FRAME_BYTES_MAX
    payloads = [(b"\xdc\x80\x00" * most)[:most], msgpack.packb([[[]] * 32_000] * 8)]
    while True:
        async with AsyncExitStack() as stack:
            client = await LightClient.open(stack, address)
            while not client.closed.is_set():
                payloads.reverse()
                client.write(frame(payloads[0]))
                await asyncio.sleep(0.02)


async def spectator(stack: AsyncExitStack, address: str) -> None:
    _, admin = await own_match(stack, address, "winding")
    client = await LightClient.open(stack, address)
    while True:
        await client.ask("spectate", **admin)
        await client.ask("leave")
        await asyncio.sleep(0.002)


async def full_speed(stack: AsyncExitStack, address: str) -> None:
    for _ in range(8):
        await own_match(stack, address, "two-fords", speed=100)


NEIGHBOURS: dict[str, tuple[str, Neighbour]] = {
    "piles": ("four matches of 4,000 units on one point", piles),
    "miners": ("2,000 workers on one mine, told to stop", miners),
    "island": ("16,000 units sent to an island, on the largest map", island),
    "goals": ("200 far goals on the largest winding map", far_goals(SCOUTS, 20)),
    "moves": ("31 moves there after a quiet spell", far_goals(31, 40)),
    "malformed": ("malformed frames of 256 KiB", malformed),
    "spectator": ("spectate and leave in turn, on the largest map", spectator),
    "speed": ("eight matches at 100 times the speed", full_speed),
}
TOGETHER = {"all": "all of them", "cold": "all of them, while their maps are first read"}


async def time_create(address: str) -> tuple[float, bool]:
    """The seconds from connecting to the answer, and whether that was a match."""
    async with AsyncExitStack() as stack:
        began = time.monotonic()
        reply = await (await LightClient.open(stack, address)).ask("create")
        return time.monotonic() - began, "match" in reply


def creation_row(what: str, tries: Sequence[tuple[float, bool]]) -> Row:
    slowest, refused = max(tries)[0], sum(not made for _, made in tries)
    result = f"{slowest * 1000:,.0f} ms; {refused} of {len(tries)} refused"
    return Row(what, result, "under 1 s", slowest < CREATE_SECONDS)


async def keep_creating(address: str, seconds: float) -> list[tuple[float, bool]]:
    tries, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        tries.append(await time_create(address))
        await asyncio.sleep(0.5)
    return tries


async def after_restart(server: ServerProcess) -> Row:
    await server.kill()
    await server.start()
    return creation_row("  the same, after a restart", await keep_creating(server.address, SECONDS))


async def beside(name: str) -> list[Row]:
    """The server has read each map before, unless the case is `cold`."""
    title, chosen = TOGETHER.get(name, ""), [each for _, each in NEIGHBOURS.values()]
    if name not in TOGETHER:
        title, *chosen = NEIGHBOURS[name]
    async with warm_server(**maps()) as server, AsyncExitStack() as stack:
        for map in maps() if name != "cold" else ():
            await create(server.address, map=map, players=1)
        small = await small_matches(stack, server.address, MATCHES)
        await asyncio.sleep(0.5)
        before, start = await server.metrics(), time.monotonic()
        noise = [asyncio.create_task(each(stack, server.address)) for each in chosen]
        tries = await keep_creating(server.address, 2 * SECONDS if name in TOGETHER else SECONDS)
        end = time.monotonic()
        cores = ((await server.metrics())[PROCESSOR] - before[PROCESSOR]) / (end - start)
        await asyncio.sleep(2 * LATE_SECONDS)
        for task in noise:
            if not task.cancel():
                task.result()
        late = np.concatenate([lateness(client, start, end) for client in small])
        share = float(np.mean(late < LATE_SECONDS))
        result = f"{share:.2%}; the latest {late.max() * 1000:,.0f} ms"
        rows = [
            Row(f"Views under 50 ms late beside {title}", result, "99%", share >= 0.99),
            creation_row("  the slowest `create`", tries),
            Row("  cores that the server used", f"{cores:.2f}"),
        ]
        return [*rows, await after_restart(server)] if name == "all" else rows


def measure(names: Sequence[str] = (*NEIGHBOURS, *TOGETHER)) -> list[Row]:
    return [row for name in names for row in asyncio.run(beside(name))]


if __name__ == "__main__":
    show(measure(sys.argv[1:]) if sys.argv[1:] else measure())
