"""One server under load. Its clients run here, in a second process on the same machine.

The peer is the event loop itself: how late a bare asyncio timer fires in this process meanwhile.
"""

import asyncio
import json
import random
import re
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import wayfield
from benchmarks.hosting import ServerProcess
from benchmarks.light_client import MAP, lateness, small_matches
from benchmarks.report import Row, show
from wayfield_client.autoplay import autoplay

MATCHES, SECONDS = 100, 70  # long enough for each match to save a checkpoint
LIGHT_MATCHES = 300
TICK_SECONDS_MAX = 0.00025
UNITS, ARMIES = 5000, 8
CHURN = 1000
LATE_SECONDS = 0.02
MEMORY = "process_resident_memory_bytes"
PROCESSOR = "process_cpu_seconds_total"
SENT = "wayfield_sent_bytes_total"
TICKS = "wayfield_tick_seconds_count"

Samples = dict[str, float]


@asynccontextmanager
async def warm_server(*flags: str, **maps: dict) -> AsyncIterator[ServerProcess]:
    """A server that has loaded its kernels and played a little."""
    with TemporaryDirectory() as name:
        (folder := Path(name) / "maps").mkdir()
        for stem, scenario in maps.items():
            (folder / f"{stem}.json").write_text(json.dumps(scenario))
        all_flags = "--map", MAP, "--maps", str(folder), *flags
        async with ServerProcess(Path(name) / "replays", *all_flags) as server:
            await short_match(server.address, ticks=100)
            yield server


async def create(address: str, **terms: object) -> str:
    async with wayfield.lobby(address) as lobby:
        return (await lobby.create(**terms)).id


async def short_match(address: str, ticks: int) -> None:
    match = await create(address, mode="step", ticks=ticks)

    async def seat() -> None:
        async with wayfield.connect(address, match=match) as game:
            await autoplay(game)

    await asyncio.gather(seat(), seat())


@asynccontextmanager
async def playing() -> AsyncIterator[Callable[..., Awaitable[wayfield.Game]]]:
    """Gives `sit(address, play, **options)`, which seats a client until the block ends."""
    async with AsyncExitStack() as stack:
        tasks = []

        async def sit(address: str, play: Callable, **options: object) -> wayfield.Game:
            game = await stack.enter_async_context(wayfield.connect(address, **options))
            tasks.append(asyncio.create_task(play(game)))
            return game

        try:
            yield sit
        finally:
            ended = [task for task in tasks if not task.cancel()]
        if ended:
            raise ended[0].exception() or RuntimeError("a match ended early")


async def watch(server: ServerProcess, seconds: float) -> tuple[Samples, float]:
    """How far each metric rose, and the share of bare timers that fired on time meanwhile."""
    before, start, lateness = await server.metrics(), time.monotonic(), []
    for due in np.arange(start + 0.1, start + seconds + 0.05, 0.1):
        await asyncio.sleep(due - time.monotonic())
        lateness.append(time.monotonic() - due)
    rise = {name: value - before.get(name, 0) for name, value in (await server.metrics()).items()}
    rise["seconds"] = time.monotonic() - start
    return rise, float(np.mean(np.array(lateness) < LATE_SECONDS))


def histogram(rise: Samples, name: str) -> dict[float, float]:
    """The share of observations at or under each bound."""
    bounds = ((re.fullmatch(rf'{name}_bucket{{le="(.+)"}}', key), n) for key, n in rise.items())
    return {float(found[1]): n / rise[f"{name}_count"] for found, n in bounds if found}


async def many_matches(matches: int, seconds: float) -> list[Row]:
    async with warm_server() as server, playing() as sit:
        empty = (await server.metrics())[MEMORY]
        made = [await create(server.address) for _ in range(matches)]
        games = [
            await sit(server.address, autoplay, match=each, ready=False)
            for each in made
            for _ in range(2)
        ]
        for game in games:
            await game.ready()
            await asyncio.sleep(0.025)
        await asyncio.sleep(3)
        rise, bare = await watch(server, seconds)
        megabytes = ((await server.metrics())[MEMORY] - empty) / matches / 1e6
    on_time = histogram(rise, "wayfield_tick_lateness_seconds")[LATE_SECONDS]
    rate = rise[TICKS] / matches / rise["seconds"]
    return [
        Row(
            f"{matches} two-bot matches: ticks under 20 ms late",
            f"{on_time:.2%}",
            "99%",
            on_time >= 0.99,
        ),
        Row("  a bare asyncio timer beside them", f"{bare:.2%}"),
        Row("  ticks a second in each", f"{rate:.2f}", "10", rate > 9.9),
        Row("  server processor time a tick", f"{rise[PROCESSOR] / rise[TICKS] * 1e6:,.0f} us"),
        Row("  server memory a match", f"{megabytes:.1f} MB", "under 25 MB", megabytes < 25),
    ]


async def light_matches(matches: int, seconds: float) -> list[Row]:
    room = "--max-matches", str(2 * matches), "--max-connections", str(4 * matches)
    async with warm_server(*room) as server, AsyncExitStack() as stack:
        clients = await small_matches(stack, server.address, matches)
        await asyncio.sleep(2)
        start = time.monotonic()
        rise, _ = await watch(server, seconds)
        await asyncio.sleep(0.2)
        late = np.concatenate([lateness(client, start, start + seconds) for client in clients])
    on_time = histogram(rise, "wayfield_tick_lateness_seconds")[LATE_SECONDS]
    cost = rise[PROCESSOR] / rise[TICKS]
    what = f"{matches} small matches with light clients: ticks under 20 ms late"
    return [
        Row(what, f"{on_time:.2%}", "99%", on_time >= 0.99),
        Row("  views arriving under 50 ms late", f"{np.mean(late < 0.05):.2%}"),
        Row(
            "  server processor time a tick",
            f"{cost * 1e6:,.0f} us",
            "250 us",
            cost <= TICK_SECONDS_MAX,
        ),
    ]


def armies() -> dict:
    """Blocks of peasants down the west side of open ground, in full view of each other."""
    entities = [
        {
            "kind": "peasant",
            "owner": owner,
            "at": [200 + number % 25 * 64, 200 + owner * 2000 + number // 25 * 64],
        }
        for owner in range(ARMIES)
        for number in range(UNITS // ARMIES)
    ]
    return {"size": [512, 512], "rules": {"fog": False}, "entity": entities}


async def big_match(seconds: float) -> list[Row]:
    moving: list[int] = []
    arrivals: list[tuple[int, float]] = []

    async def march(game: wayfield.Game) -> None:
        before = None
        async for view in game:
            if view.tick == 0:
                ours = view.rows["id"][view.rows["owner"] == game.player]
                to = [15_200, 1000 + 2000 * game.player]
                await game.send({"type": "move", "units": ours, "to": to})
            elif game.player == 0:
                moving.append(
                    int(np.sum((view.rows["x"] != before["x"]) | (view.rows["y"] != before["y"])))
                )
            before = view.rows

    def timed_bot(game: wayfield.Game) -> Awaitable:
        return autoplay(game, watch=lambda view: arrivals.append((view.tick, time.monotonic())))

    async with warm_server(armies=armies()) as server, playing() as sit:
        await sit(server.address, timed_bot)
        await sit(server.address, autoplay)
        match = await create(server.address, map="armies")
        for _ in range(ARMIES):
            await sit(server.address, march, match=match)
        await asyncio.sleep(3)
        first = len(moving)
        rise, _ = await watch(server, seconds)
        moving = moving[first:]
        on_time = share_on_time(arrivals[1:])
        rate, each = len(moving) / rise["seconds"], rise[SENT] / ARMIES / sum(moving)
        cost = rise[PROCESSOR] / len(moving) * 1000
    return [
        Row(f"{UNITS:,} units, {ARMIES} clients: ticks a second", f"{rate:.2f}", "10", rate > 9.9),
        Row("  server processor time a tick", f"{cost:.1f} ms"),
        Row("  units moving in a tick", f"{statistics.median(moving):,.0f}"),
        Row(
            "  bytes a moving unit a tick, to each client", f"{each:.2f}", "at most 12", each <= 12
        ),
        Row(
            "  a small match beside it: views arriving under 20 ms late",
            f"{on_time:.2%}",
            "99%",
            on_time >= 0.99,
        ),
    ]


def share_on_time(arrivals: Sequence[tuple[int, float]]) -> float:
    """Judged at the client, against the schedule that its promptest view implies."""
    offsets = [when - tick / 10 for tick, when in arrivals]
    return statistics.mean(each - min(offsets) < LATE_SECONDS for each in offsets)


async def churn(matches: int) -> list[Row]:
    async def memory_after(count: int) -> float:
        for _ in range(count // 10):
            await asyncio.gather(
                *(short_match(server.address, chance.randint(5, 15)) for _ in range(10))
            )
        return (await server.metrics())[MEMORY] / 1e6

    chance = random.Random(1)
    async with warm_server() as server:
        settled, last = await memory_after(matches // 5), await memory_after(matches)
    result = f"{settled:.0f} MB, then {last:.0f} MB"
    return [
        Row(
            f"Memory before and after {matches:,} matches",
            result,
            "within 5%",
            last < 1.05 * settled,
        )
    ]


PARTS = {
    "many": lambda: many_matches(MATCHES, SECONDS),
    "light": lambda: light_matches(LIGHT_MATCHES, SECONDS),
    "big": lambda: big_match(SECONDS / 2),
    "churn": lambda: churn(CHURN),
}


def measure(parts: Sequence[str] = tuple(PARTS)) -> list[Row]:
    return [row for part in parts for row in asyncio.run(PARTS[part]())]


if __name__ == "__main__":
    show(measure(sys.argv[1:] or tuple(PARTS)))
