"""Scripts, chat and `wayfield.serve`, over TCP."""

import asyncio
import threading
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import pytest

import wayfield
from tests.scripts.helpers import FIELD, GAME, field, of, written
from tests.server.helpers import saved, until, verdict, view_at
from wayfield_server import scripts

pytestmark = pytest.mark.usefixtures("bounded")

ALONE = FIELD | {"player": [{}], "entity": FIELD["entity"][:1]}


@asynccontextmanager
async def seated(server, seats=1, **terms):
    async with wayfield.lobby(server.address) as lobby, AsyncExitStack() as stack:
        made = await lobby.create(**{"mode": "step", "deadline_ms": 3_600_000} | terms)
        joins = (wayfield.connect(server.address, match=made.id) for _ in range(seats))
        yield [await stack.enter_async_context(each) for each in joins]


async def views_to(game, tick):
    views = [await anext(game)]
    while views[-1].tick < tick:
        views.append(await anext(game))
    return views


async def test_a_served_match_is_the_one_that_a_simulation_plays(tmp_path):
    sim = wayfield.Simulation(field(rules={"fog": True}), 9, script=written(tmp_path))
    sim.submit(0, {"type": "message", "data": {"n": 1.5}})
    sim.run(12)
    async with wayfield.serve(FIELD, script=tmp_path / "game.py") as server:
        async with seated(server, 3, seed=9, ticks=12) as games:
            await games[0].message({"n": 1.5})
            await games[0].chat("psst", team=True)
            seen = await asyncio.gather(*(views_to(game, 12) for game in games))
        assert [views[-1].vars for views in seen] == [{"motto": "<b>é</b>", "score": 100}] * 3
        events = [[event for view in views for event in view.events] for views in seen]
        assert [len(of(each, "chat")) for each in events] == [1, 0, 1]
        told = [[event.data for event in of(each, "told")] for each in events]
        assert told == [[{"echo": {"n": 1.5}}], [], []]
        assert verdict(*server.replays.glob("*.wfr")).hash == sim.state_hash()


async def test_chat_and_messages_have_their_own_rates():
    async with wayfield.serve(ALONE) as server, seated(server) as (game,):
        await anext(game)
        chat = [await game.chat("spam") for _ in range(8)]
        messages = [await game.message(n) for n in range(45)]
        order = await game.send({"type": "stop", "units": [1]})
        await anext(game)
        taken = [sum(isinstance(n.result(), wayfield.Ack) for n in ns) for ns in (chat, messages)]
        assert taken == [6, 40] and chat[-1].result().reason == "rate_limited"
        assert isinstance(await order, wayfield.Ack)


async def test_a_script_that_raises_ends_only_its_match(tmp_path, caplog):
    async with (
        wayfield.serve(ALONE, script=written(tmp_path)) as server,
        seated(server) as (doomed,),
        seated(server) as (other,),
    ):
        await view_at(doomed, 3)
        await doomed.message("fail")
        with pytest.raises(wayfield.ServerError, match=r"tick 4: game.py, line 8: KeyError$"):
            await view_at(doomed, 9)
        await view_at(other, 9)
        kept = verdict(*server.replays.glob(f"*{doomed.match.id}.wfr"))
    assert (kept.ok, kept.ticks, kept.truncated) == (True, 3, False)
    assert 'raise KeyError("a secret")' in caplog.text


async def test_stuck_scripts_hold_up_no_other_match_nor_the_shutdown(tmp_path, monkeypatch):
    monkeypatch.setattr(scripts, "_ENDING_SECONDS", 0)
    release, stuck = threading.Event(), []
    script = SimpleNamespace(on_message=lambda *_: (stuck.append(1), release.wait()))
    try:
        async with AsyncExitStack() as stack:
            serving = wayfield.serve(ALONE, script=script, replays=tmp_path)
            server = await stack.enter_async_context(serving)
            for _ in range(5):
                (game,) = await stack.enter_async_context(seated(server, mode="realtime", speed=50))
                await game.message(0)
            await until(lambda: len(stuck) == 5)
            async with seated(server) as (other,):
                await view_at(other, 20)
    finally:
        release.set()


async def test_an_endless_loop_is_stopped(tmp_path, caplog):
    endless = written(tmp_path, "def on_message(*_):\n    while True:\n        len('')")
    serving = wayfield.serve(ALONE, script=endless, script_seconds=0.2)
    async with serving as server, seated(server) as (game,):
        await game.message(0)
        with pytest.raises(wayfield.ServerError, match=r"ran for over 0\.2 s"):
            await view_at(game, 5)
    assert "in on_message" in caplog.text


async def test_only_a_server_with_the_script_resumes_its_match(tmp_path, caplog):
    script, terms = written(tmp_path), {"replays": tmp_path, "map": saved(tmp_path, "one", ALONE)}
    async with AsyncExitStack() as outer:
        async with wayfield.serve(script=script, **terms) as first:
            (game,) = await outer.enter_async_context(seated(first, seed=2, ticks=16))
            await view_at(game, 5)
        other = written(tmp_path, GAME + "# another game", "other.py")
        async with wayfield.serve(script=other, **terms):
            await until(lambda: "cannot_resume" in caplog.text)
        async with wayfield.serve(script=script, port=int(first.address.split(":")[1]), **terms):
            await view_at(game, 16)
    sim = wayfield.Simulation(field(**ALONE, rules={"fog": True}), 2, script=script)
    sim.run(16)
    assert verdict(*tmp_path.glob("*.wfr")).hash == sim.state_hash()


async def test_the_bundled_maps_stay_plain_beside_a_game_of_ones_own(tmp_path):
    async with wayfield.serve(ALONE, script=written(tmp_path)) as server:
        bundled = seated(server, map="two-fords", players=1)
        async with bundled as (game,):
            assert (await view_at(game, 2)).vars == {}


async def test_nobody_can_take_the_scripts_own_side():
    sides = FIELD | {"player": [{}, {"seat": False}, {"seat": False}]}
    async with wayfield.serve(sides, step=True) as server, wayfield.connect(server.address) as game:
        await view_at(game, 1)
        assert len(game.match.seats) == 1
    with pytest.raises(wayfield.InputError, match="must come after all who have a seat"):
        field(player=[{"seat": False}, {}, {}])
