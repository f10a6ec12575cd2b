"""The bytes that a player with 10,000 moving units is sent, in lockstep and as snapshots."""

import asyncio
import statistics

import numpy as np

import wayfield
from benchmarks.hosting import ServerProcess
from benchmarks.report import Row, show
from benchmarks.server import SENT, create, warm_server

UNITS, ARMIES, TICKS = 10_000, 8, 300
ORDER_TICKS = 100  # between one order to an army and its next
SHARE_MAX = 0.01


def armies() -> dict:
    """Blocks of peasants down the west side of open ground."""
    places = ([200 + n % 50 * 64, 200 + n // 50 * 78] for n in range(UNITS))
    entities = [{"kind": "peasant", "owner": 0, "at": at} for at in places]
    return {"size": [512, 512], "rules": {"crowd_policy": "flow"}, "entity": entities}


async def play(server: ServerProcess, lockstep: bool) -> tuple[float, list[int], bytes]:
    """The bytes sent after `joined`, which is the same in both.

    Also the units moving in each tick, and the last table.
    """
    terms = {"seed": 1, "mode": "step", "ticks": TICKS, "lockstep": True, "players": 1}
    match = await create(server.address, map="armies", **terms)
    joining = wayfield.connect(server.address, match=match, lockstep=lockstep, ready=False)
    async with joining as game:
        before, moving, last = (await server.metrics())[SENT], [], None
        await game.ready()
        async for view in game:
            if last is not None:
                moving.append(np.count_nonzero(view.rows[["x", "y"]] != last[["x", "y"]]))
            if view.tick % ORDER_TICKS == 0:
                for number, ids in enumerate(np.split(view.rows["id"], ARMIES)):
                    to = [14_000 + view.tick, 1200 + 1950 * number]
                    await game.send({"type": "move", "units": ids, "to": to})
            last = view.rows
    return (await server.metrics())[SENT] - before, moving, view.rows.tobytes()


async def compare() -> list[Row]:
    async with warm_server(armies=armies()) as server:
        snapshots, moving, seen = await play(server, lockstep=False)
        orders, _, simulated = await play(server, lockstep=True)
    share = orders / snapshots
    return [
        Row(f"{TICKS} ticks of {UNITS:,} units, as snapshots", f"{snapshots / 1e3:,.0f} kB"),
        Row("  units moving in a tick", f"{statistics.median(moving):,.0f}"),
        Row("  in lockstep", f"{orders / 1e3:,.0f} kB: {share:.2%}", "under 1%", share < SHARE_MAX),
        Row("  the last views are the same", str(seen == simulated), "True", seen == simulated),
    ]


def measure() -> list[Row]:
    return asyncio.run(compare())


if __name__ == "__main__":
    show(measure())
