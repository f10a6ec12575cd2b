"""Run these with `python -m pytest`."""

import asyncio
from pathlib import Path

from bot import Bot

import wayfield

GAME, SCRIPT = (Path(__file__).with_name(name) for name in ("game.toml", "script.py"))


def test_a_raider_pays_a_bounty():
    sim = wayfield.Simulation(wayfield.load_scenario(GAME), seed=1, script=SCRIPT)
    sim.submit(0, {"type": "chat", "text": "next"})
    sim.run(2)
    gold = sim.stock(0)["gold"]
    sim.submit(None, {"type": "set_hp", "units": sim.entities("raider")["id"][:1], "value": 0})
    sim.run(2)
    assert sim.vars["kills"] == 1
    assert sim.stock(0)["gold"] > gold


def test_the_bot_wins_and_doing_nothing_loses():
    assert wayfield.play(GAME, [Bot()], script=SCRIPT).winners == (0,)
    assert wayfield.play(GAME, [], script=SCRIPT).winners == (1,)


def test_a_client_can_ask_when_the_next_wave_comes():
    async def ask():
        async with (
            wayfield.serve(GAME, script=SCRIPT, step=True) as server,
            wayfield.connect(server.address) as game,
        ):
            await game.message("when")
            async for view in game:
                told = [event.data for event in view.events if event.type == "told"]
                if told or view.tick > 10:
                    return told

    (answer,) = asyncio.run(ask())
    assert answer["next_wave"] > 0
