"""Each example game, played by its own bot over TCP."""

import ast
import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

import wayfield
from tests.scripts.helpers import of
from wayfield_protocol.user_code import read_code

EXAMPLES = Path(__file__).parents[2] / "examples"
LINES_MAX = 150


async def take_seat(game, bot):
    """The seat's last view, every event that it was told of, and every catapult that it saw."""
    events, catapults = [], set()
    async for view in game:
        events += view.events
        if of(view.events, "trained"):
            catapults |= set(view.entities("catapult")["id"])
        for order in bot.act(view):
            await game.send(order)
        game.sit_out(4)  # neither bot thinks more often
    return view, events, catapults


async def play_over_tcp(name):
    folder = EXAMPLES / name
    serving = wayfield.serve(folder / "game.toml", script=folder / "script.py")
    async with serving as server, AsyncExitStack() as stack:
        lobby = await stack.enter_async_context(wayfield.lobby(server.address))
        match = await lobby.create(mode="step", deadline_ms=3_600_000, seed=1, ticks=4000)
        seats = range(wayfield.load_scenario(folder / "game.toml").seats)
        joins = (wayfield.connect(server.address, match=match.id, seat=seat) for seat in seats)
        games = [await stack.enter_async_context(each) for each in joins]
        bot = read_code(folder / "bot.py:Bot").load()
        seen = await asyncio.gather(*(take_seat(game, bot()) for game in games))
        verdict = wayfield.verify(*server.replays.glob("*.wfr"))
    result = games[0].result
    assert (result.reason, verdict.ok, verdict.ticks) == ("decided", True, result.tick)
    return result, *seen[result.winners[0]]


async def test_the_bots_maze_holds_off_every_wave(bounded):
    result, view, events, _ = await play_over_tcp("tower-defence")
    assert result.winners == (0,) and view.vars["wave"] == 6 and view.vars["lives"] > 0
    kills = [each for each in of(events, "died") if (each.player, each.reason) == (1, "killed")]
    assert len(kills) == len(of(events, "granted")) == 62 - (10 - view.vars["lives"])


def test_creeps_break_through_a_maze_with_no_way_out():
    folder = EXAMPLES / "tower-defence"
    sim = wayfield.Simulation(
        wayfield.load_scenario(folder / "game.toml"), script=folder / "script.py"
    )
    for y in range(64, 640, 128):
        sim.submit(None, {"type": "spawn", "kind": "wall", "owner": 0, "at": [704, y]})
    sim.run(520)
    assert len(sim.entities("wall")) < 5 and sim.outcome.winners == (1,)


async def test_a_king_wins_with_stone_research_a_healer_and_catapults(bounded):
    result, view, events, catapults = await play_over_tcp("king-of-the-hill")
    assert view.vars[f"score {result.winners[0]}"] == max(view.vars.values())
    assert {"steel", "engineering"} == set(view.resources.research)
    assert Counter(each.reason for each in of(events, "deposited"))["stone"] > 10
    assert of(events, "healed") and any(each.target in catapults for each in of(events, "damaged"))


@pytest.mark.parametrize("name", ["tower-defence", "king-of-the-hill"])
def test_an_example_is_short_and_needs_nothing_internal(name):
    source = "".join(each.read_text() for each in (EXAMPLES / name).glob("*.py"))
    assert source.count("\n") < LINES_MAX
    nodes = list(ast.walk(ast.parse(source)))
    imported = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert imported <= {"numpy", "wayfield"}
    assert not [node for node in nodes if isinstance(node, ast.Attribute) and node.attr[0] == "_"]
