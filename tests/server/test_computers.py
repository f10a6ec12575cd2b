"""Seats that the server plays, and a client that sits out ticks."""

import asyncio
from contextlib import AsyncExitStack

import pytest

import wayfield
from tests.server.helpers import field, recorded_orders, until, verdict, view_at
from tests.server.test_neighbours import seated, seconds_for

BASES = field(
    ("town_hall", 0, 600, 600),
    ("town_hall", 1, 4400, 600),
    ("gold_mine", None, 3700, 600),
    *(("peasant", 1, 4100, y) for y in (550, 600, 650)),
    ("peasant", 0, 1000, 600),
    player=[{}, {"gold": 100}],
)
HARD = [{"level": "hard"}]


async def test_a_computer_plays_as_the_same_bot_does_in_process(host, tmp_path):
    server = await host(BASES)
    async with wayfield.lobby(server.address) as lobby:
        match = await lobby.create("arena", mode="step", seed=4, ticks=300, computers=HARD)
        with pytest.raises(wayfield.ServerError, match="no such seat"):
            async with wayfield.connect(server.address, match=match.id, seat=1):
                pass
        async with wayfield.connect(server.address, match=match.id, name="me") as game:
            await view_at(game, 1)
            seats = [(seat.name, seat.state, seat.computer) for seat in game.match.seats]
            assert seats == [("me", "playing", ""), ("Computer (hard)", "playing", "hard")]
            async for _ in game:
                pass
    bots = [None, wayfield.StandardBot("hard", seed=4)]
    local = wayfield.play(tmp_path / "arena.json", bots, seed=4, ticks=300)
    (replay,) = (tmp_path / "replays").glob("*.wfr")
    assert local.resources[1].gold_mined > 0
    assert verdict(replay).hash == local.hash


async def test_a_computer_plays_on_in_a_resumed_match(host, tmp_path):
    first = await host(BASES)
    async with wayfield.lobby(first.address) as lobby:
        match = await lobby.create("arena", mode="step", ticks=500, computers=HARD)
    with pytest.raises(ZeroDivisionError):  # which keeps the seat
        async with wayfield.connect(first.address, match=match.id) as game:
            await view_at(game, 20)
            raise ZeroDivisionError
    await first.registry.close()
    (replay,) = (tmp_path / "replays").glob("*.wfr")
    before = len(recorded_orders(replay))
    second = await host(BASES)
    await until(lambda: match.id in second.registry.matches)
    async with wayfield.connect(second.address, match=match.id, token=game.token) as game:
        async for _ in game:
            assert game.match.seats[1].computer == "hard"
    orders = recorded_orders(replay)
    assert 0 < before < len(orders)
    assert orders == [(1, seq) for seq in range(1, len(orders) + 1)]
    assert verdict(replay).ticks == 500


async def test_a_slow_or_broken_computer_holds_up_no_other_match(host, clock, monkeypatch, caplog):
    def act(bot, view):
        clock.spend(3)
        raise RuntimeError("broken")

    monkeypatch.setattr(wayfield.StandardBot, "act", act)
    server = await host(BASES)
    async with AsyncExitStack() as stack:
        other = await seated(stack, server, players=1)
        async with wayfield.lobby(server.address) as lobby:
            match = await lobby.create("arena", computers=HARD)
        game = await stack.enter_async_context(wayfield.connect(server.address, match=match.id))
        await view_at(other, 1)  # the first tick also waits for its place in the period
        for _ in range(40):
            assert await seconds_for(anext(other)) < 0.15
        await view_at(game, 5)
    assert "computer_failed" in caplog.text


async def test_computers_take_the_seats_asked_for_or_the_last(host):
    server = await host(field(*(("peasant", owner, 300 * owner + 99, 300) for owner in range(4))))
    async with wayfield.lobby(server.address) as lobby:
        await lobby.create("arena", computers=[{"level": "easy"}, {"seat": 3}, HARD[0]])
        (made,) = (match for match in await lobby.matches() if not match.open)
        assert [seat.computer for seat in made.seats] == ["", "easy", "hard", "normal"]
        assert [seat.state for seat in made.seats] == ["free", "ready", "ready", "ready"]
        for bad in ([{"seat": 4}], [{"seat": 1}] * 2, [{}] * 5):
            with pytest.raises(wayfield.ServerError, match="its own seat, from 0 to 3"):
                await lobby.create("arena", computers=bad)
        with pytest.raises(ValueError, match="level"):
            await lobby.create("arena", computers=[{"level": "brutal"}])


async def test_computers_play_only_while_someone_plays_or_watches(host):
    server = await host(BASES, rejoin_seconds=2)
    async with wayfield.lobby(server.address) as lobby:
        watched = await lobby.create("arena", observers=True, computers=[{}, {}])
        left = await lobby.create("arena", computers=[{}])
    async with wayfield.connect(server.address, match=watched.id, spectate=True) as observer:
        async with wayfield.connect(server.address, match=left.id) as game:
            await view_at(game, 3)
        assert (await view_at(observer, 120)).stocks[1].gold_mined > 0
    await until(lambda: len(server.registry.results) == 2)
    assert {over.reason for over in server.registry.results.values()} == {"abandoned"}


async def test_a_client_can_sit_out_ticks_in_step_mode(host):
    server = await host(BASES)
    async with wayfield.lobby(server.address) as lobby:
        match = await lobby.create("arena", players=1, mode="step", ticks=250)
    began, ticks, events = asyncio.get_running_loop().time(), [], []
    async with wayfield.connect(server.address, match=match.id) as game:
        async for view in game:
            ticks.append(view.tick)
            events += [(event.type, event.tick > ticks[-2]) for event in view.events]
            await game.send({"type": "move", "units": [7], "to": [1000, 700 + view.tick]})
            game.sit_out(99)
        with pytest.raises(ValueError, match="ticks"):
            game.sit_out(-1)
    assert (ticks, events) == ([0, 100, 200, 250], [("order_done", True)] * 3)
    assert asyncio.get_running_loop().time() - began < 10  # no deadline was waited for
