"""A user's program: `python program.py ADDRESS [MAP]` plays one match and prints what it saw."""

import asyncio
import json
import sys

import numpy as np

import wayfield
from wayfield.orders import Harvest

TICKS = 200


def nearest(rows, unit):
    return rows[np.hypot(rows["x"] - unit["x"], rows["y"] - unit["y"]).argmin()]


async def orders_for(game, view):
    """Send everyone to the mine, and ask for one thing that must be refused."""
    peasants = view.entities("peasant")
    ours = peasants[(peasants["owner"] == game.player) & peasants["idle"]]
    mine = nearest(view.entities("gold_mine"), ours[0])
    route = await game.route(int(ours["id"][0]), (float(mine["x"]), float(mine["y"])))
    answers = [
        await game.send(Harvest(units=tuple(ours["id"].tolist()), target=int(mine["id"]))),
        await game.send({"type": "stop", "units": [mine["id"]]}),
    ]
    return route, answers


async def main(address, map_name="two-fords"):
    async with wayfield.lobby(address, name="program") as lobby:
        assert map_name in await lobby.maps()
        match = await lobby.create(map_name, players=1, mode="step", seed=7, ticks=TICKS)
        async with wayfield.connect(address, match=match.id, name="miner") as game:
            route, answers = await orders_for(game, await anext(game))
            events, phases = set(), set()
            async for view in game:
                events |= {event.type for event in view.events}
                phases |= {wayfield.Phase(each) for each in view.entities("peasant")["phase"]}
    ack, refused = await asyncio.gather(*answers)
    assert isinstance(ack, wayfield.Ack) and isinstance(refused, wayfield.Refused)
    report = {
        "ending": [game.result.reason, game.result.tick],
        "answers": [ack.seq, ack.tick, refused.seq, refused.reason],
        "routed": len(route) > 0,
        "worked": len(phases) > 1,
        "mined": view.resources.gold_mined > 0,
        "told": sorted(events & {"order_refused", "deposited"}),
    }
    print(json.dumps(report))


asyncio.run(main(*sys.argv[1:]))
