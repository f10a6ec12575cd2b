"""Lobbies, clocks, step mode and admins."""

import asyncio
import gc
import weakref
from collections import Counter

import pytest

import wayfield
from tests.server.helpers import DEFEND, metric, only_match, pair, until, verdict, view_at
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server.clock import SLOTS, TickSchedule


async def test_there_is_always_an_open_match(host):
    server = await host()
    async with pair(server.address) as (a, b), pair(server.address) as (c, d):
        assert [each.player for each in (a, b, c, d)] == [0, 1, 0, 1]
        assert a.match.id == b.match.id != c.match.id == d.match.id
        for game in (a, b, c, d):
            assert [(await anext(game)).tick for _ in range(3)] == [0, 1, 2]
        assert [seat.name for seat in a.match.seats] == ["first", "second"]
        async with wayfield.lobby(server.address) as lobby:
            assert [each.state for each in await lobby.matches()] == ["running", "running", "lobby"]


async def test_a_created_match_waits_for_ready_but_the_open_one_only_briefly(host):
    server = await host(ready_seconds=0.05)
    async with wayfield.lobby(server.address) as lobby:
        made = await lobby.create()
        async with (
            pair(server.address, match=made.id, ready=False) as (a, b),
            pair(server.address, ready=False) as (idler, _),
        ):
            await a.ready()
            await view_at(idler, 1)
            assert [seat.state for seat in b.match.seats] == ["ready", "taken"]
            await b.ready()
            assert (await anext(a)).tick == 0


async def test_a_seat_left_in_the_lobby_is_free_again(host):
    server = await host()
    async with wayfield.connect(server.address, seat=1) as early:
        await early.send(DEFEND)
        with pytest.raises(wayfield.ServerError, match="no such seat"):
            await wayfield.connect(server.address, seat=1).__aenter__()
    async with pair(server.address) as (a, b):
        assert (a.match.id, b.player) == (early.match.id, 1)
        await view_at(a, 1)
        assert await (await b.send(DEFEND)) == wayfield.Ack(1, 2)


async def test_an_order_is_acknowledged_or_refused_with_its_tick(host):
    server = await host(mode="step")
    async with pair(server.address) as (a, b):
        await anext(a), await anext(b)
        theirs, ours = await a.send(DEFEND), await b.send(DEFEND)
        view, _ = await asyncio.gather(anext(a), anext(b))
        assert await ours == wayfield.Ack(1, 1)
        assert await theirs == wayfield.Refused(1, "not_your_unit", 1)
        assert "order_refused" in [event.type for event in view.events]
        with pytest.raises(ValueError, match="malformed order"):
            await a.send({"type": "move", "units": [1]})


async def test_step_mode_waits_for_every_seat_or_the_deadline(host):
    server = await host()
    async with wayfield.lobby(server.address) as lobby:
        patient = await lobby.create(mode="step", deadline_ms=60_000, ticks=200)
        async with pair(server.address, match=patient.id) as (a, b):
            await anext(a), await anext(b)
            asking = asyncio.create_task(anext(a))
            assert not (await asyncio.wait([asking], timeout=0.25))[0]
            await anext(b), await asking
            await asyncio.gather(view_at(a, 200), view_at(b, 200))
            assert [view async for view in a] == []
            assert (a.result.reason, a.result.tick) == ("tick_limit", 200)
        assert metric(server, "step_deadlines_total") == 0

        hasty = await lobby.create(mode="step", deadline_ms=10, ticks=5)
        async with pair(server.address, match=hasty.id) as (a, _):
            assert [view.tick async for view in a] == [0, 1, 2, 3, 4, 5]
        assert metric(server, "step_deadlines_total") == 5


async def test_one_player_leaving_does_not_stop_the_other(host):
    server = await host(mode="step")
    async with wayfield.connect(server.address) as stayer:
        async with wayfield.connect(server.address) as leaver:
            await anext(leaver)
        await view_at(stayer, 20)
        assert [seat.state for seat in stayer.match.seats] == ["playing", "gone"]
        with pytest.raises(wayfield.ServerError, match="no seat in this match has that token"):
            back = wayfield.connect(server.address, match=leaver.match.id, token=leaver.token)
            await back.__aenter__()


async def test_a_victory_ends_the_match_and_frees_it_with_no_collection(host, request):
    request.addfinalizer(gc.enable)
    gc.disable()
    server = await host()
    async with pair(server.address) as (a, b):
        await anext(a)
        replay, game = only_match(server).replay, weakref.ref(only_match(server)._recorded.game)
        match = weakref.ref(only_match(server))
        await b.send({"type": "resign"})
        async for _ in a:
            pass
        assert (a.result.reason, a.result.winners) == ("decided", (0,))
        assert (await (await a.send(DEFEND))).reason == "match_over"
        async with asyncio.timeout(5):  # its task is still closing the replay
            await until(lambda: match() is None)
        assert (match(), game(), server.registry.matches) == (None, None, {})
    assert verdict(replay).ok and not verdict(replay).truncated
    assert list((replay.parent / ".live").iterdir()) == []


async def test_abandoned_matches_and_lobbies_are_freed(host, raw):
    server = await host(rejoin_seconds=0.05, players=1)
    client = await raw(server.address)
    await client.ask("create", "created")
    await client.sit()
    await client.next("view")
    client.socket.close()
    await until(lambda: not server.registry.matches)
    assert metric(server, "finished_matches_total", reason="abandoned") == 2


async def test_an_admin_pauses_steps_and_changes_speed_and_it_is_recorded(host):
    server = await host()
    async with wayfield.lobby(server.address) as lobby:
        admin = await lobby.create(paused=True)
        async with pair(server.address, match=admin.id) as (a, _):
            await anext(a)
            replay = only_match(server).replay
            await asyncio.sleep(0.25)
            assert await admin.step(3) == 3
            await admin.set_speed(100)
            assert only_match(server).state == "paused"
            await admin.resume()
            await view_at(a, 200)
            paused_at = await admin.pause()
            await asyncio.sleep(0.1)
            assert await admin.end() == paused_at
            async for _ in a:
                pass
            assert (a.result.reason, a.result.tick) == ("ended", paused_at)
    notes = [(note.tick, note.data["action"]) for note in ReplayFile(replay).notes]
    assert notes == [(0, "step"), (3, "speed"), (3, "resume"), (paused_at, "pause")]


async def test_orders_past_the_allowance_are_refused_and_show_as_events(host):
    server = await host(orders_per_second=5, mode="step", players=1)
    async with wayfield.connect(server.address) as game:
        await anext(game)
        answers = [await game.send(DEFEND) for _ in range(12)]
        reasons = [event.reason for event in (await anext(game)).events]
        assert reasons.count("rate_limited") == 2
        assert [(await each).tick for each in answers] == [1] * 10 + [None] * 2
        await view_at(game, 3)
        answer = await game.send(DEFEND)
        await anext(game)
        assert (await answer).tick == 4


async def test_a_reader_far_behind_skips_views_but_no_events(host):
    server = await host()
    async with wayfield.lobby(server.address) as lobby:
        admin = await lobby.create(paused=True, players=1, ticks=120)
        async with wayfield.connect(server.address, match=admin.id) as game:
            await anext(game)
            await game.send(DEFEND)
            await until(lambda: only_match(server).roster.orders())
            await admin.step(120)
            await until(lambda: game.result)
            views = [view async for view in game]
    assert views[0].tick > 50 and views[-1].tick == 120
    assert (1, "not_your_unit") in [(event.tick, event.reason) for event in views[0].events]


def test_the_clock_does_not_drift_and_catches_up_without_skipping():
    clock = TickSchedule(7)
    first = clock.start(1000.0, speed=1)
    for _ in range(36_000):
        assert clock.begin_tick(clock.due + 0.03) == pytest.approx(0.03)
    assert clock.due == pytest.approx(first + 3600, abs=1e-6)
    now, ticks = clock.due + 1.05, 0
    while clock.due <= now:
        clock.begin_tick(now)
        ticks += 1
    assert ticks == 11


def test_matches_that_start_together_tick_apart():
    starts = (TickSchedule(number).start(5.0, speed=1) for number in range(300))
    together = Counter(round(start, 6) for start in starts)
    assert len(together) == SLOTS and max(together.values()) <= 300 // SLOTS + 2
