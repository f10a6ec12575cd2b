"""A tick that kills the process."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

import pytest

import wayfield
from benchmarks.hosting import ServerProcess
from tests.server.helpers import DUEL, saved, until, view_at
from wayfield_server.crash_guard import CrashGuard
from wayfield_server.scheduler import Scheduler, Share

DEADLY_SERVER = """
import os, signal, wayfield
from wayfield.cli.app import main
step = wayfield.HexBattle.step
def deadly(game):
    if (game.seed, game.tick) == (13, 3):
        os.kill(os.getpid(), signal.SIGKILL)
    return step(game)
wayfield.HexBattle.step = deadly
main()
"""


async def test_a_match_is_set_aside_after_the_second_death(bounded, tmp_path):
    server = ServerProcess(tmp_path / "replays", "--map", saved(tmp_path, "duel", DUEL))
    server.program = sys.executable, "-c", DEADLY_SERVER
    async with server, AsyncExitStack() as stack:
        games = []
        async with wayfield.lobby(server.address) as lobby:
            made = [await lobby.create(seed=seed, players=1, mode="step") for seed in (1, 13)]
        for each in made:
            joining = wayfield.connect(server.address, match=each.id, reconnect_seconds=600)
            games.append(await stack.enter_async_context(joining))
        bystander, deadly = games
        await view_at(bystander, 5)
        playing = asyncio.create_task(view_at(deadly, 4))
        for _ in range(2):
            await server.exited()
            await server.start()
        with pytest.raises(wayfield.ServerError, match="its tick 3 has twice killed the server"):
            await playing
        await view_at(bystander, 10)
        await until(lambda: "match_set_aside" in server.log.read_text())
    lines = map(json.loads, server.log.read_text().splitlines())
    (line,) = (each for each in lines if each["event"] == "match_set_aside")
    assert line["file"] == str(server.replays / ".live" / f"{deadly.match.id}.aside")
    assert [path.name for path in server.replays.glob(f".live/{deadly.match.id}*")] == [
        f"{deadly.match.id}.aside"
    ]


@pytest.mark.parametrize(
    ("deaths", "fatal"), [([7], False), ([7, 8, 9], False), ([6, 7, None, 7], True)]
)
def test_only_two_deaths_in_one_tick_are_held_against_a_match(tmp_path, deaths, fatal):
    for tick in deaths:
        guard = CrashGuard(tmp_path / "match.tick")
        guard.enter(tick or 1)
        if tick is None:
            guard.leave()
    assert CrashGuard(tmp_path / "match.tick").fatal == fatal


async def test_suspects_never_run_side_by_side(bounded, clock):
    scheduler, shares = Scheduler(cores=8), [Share() for _ in range(3)]
    for share in shares:
        share.solo = True
    began = asyncio.get_running_loop().time()
    await asyncio.gather(*(scheduler.run(share, clock.spend, 0.3) for share in shares))
    scheduler.close()
    assert asyncio.get_running_loop().time() - began >= 0.9
