"""What networks do to connections, and what careless clients do to servers."""

import asyncio
import base64
import json
import struct
from unittest.mock import Mock

import msgpack
import pytest

import wayfield
from tests.server.helpers import (
    DEFEND,
    metric,
    only_match,
    pair,
    recorded_orders,
    until,
    view_at,
)
from wayfield_lab.soak.fault_proxy import fault_proxy
from wayfield_protocol.encodings import JSON
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX, SELECTION_MAX
from wayfield_protocol.messages import Pong
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.session import Session

BRISK = {"heartbeat_seconds": 0.1, "timeout_seconds": 0.5}


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ({"type": "hello", "protocol": 2, "future": True}, "bad_version"),
        ({"type": "list"}, "bad_hello"),
        ([1, 2, 3], "bad_hello"),
        (b"GET / HTTP/1.1\r\n\r\n", "frame_too_long"),
        (b"\0\0", "hello_timeout"),
    ],
)
async def test_a_bad_or_missing_hello_is_told_why(host, raw, sent, code):
    server = await host(**BRISK)
    client = await raw(server.address, hello=False)
    if not isinstance(sent, bytes):
        sent = len(msgpack.packb(sent)).to_bytes(4) + msgpack.packb(sent)
    await client.write(sent)
    assert (await client.next("goodbye"))["code"] == code
    with pytest.raises(EOFError):
        await client.read(1)
    assert metric(server, "drops_total", reason=code) == 1


async def test_a_malformed_message_is_answered_and_the_match_goes_on(host, raw):
    server = await host(players=1)
    client = await raw(server.address)
    await client.sit()
    refusal = await client.ask("order", "refused", seq=4, order={"type": "move", "units": [1]})
    assert (refusal["seq"], refusal["reason"]) == (4, "malformed") and "`to`" in refusal["message"]
    error = await client.ask("route", "error", ref=9, unit="one", to=[0, 0])
    assert (error["ref"], error["code"]) == (9, "malformed") and "$.unit" in error["message"]
    await client.write(b"\0\0\0\1\xc1")
    assert (await client.next("error"))["code"] == "malformed"
    assert (await client.ask("order", "refused", seq=5, order=DEFEND))["tick"] > 0


@pytest.mark.parametrize("length", [CLIENT_FRAME_BYTES_MAX + 1, 2**32 - 1])
async def test_oversized_order(host, raw, length):
    server = await host()
    client = await raw(server.address)
    await client.sit()
    async with wayfield.connect(server.address) as other:
        largest = {"type": "move", "units": [2**32 - 1] * SELECTION_MAX, "to": [0.5, 0.5]}
        assert "tick" in await client.ask("order", "refused", seq=1, order=largest)
        await client.write(CLIENT_FRAME_BYTES_MAX.to_bytes(4) + bytes(CLIENT_FRAME_BYTES_MAX))
        assert (await client.next("error"))["code"] == "malformed"
        await client.write(length.to_bytes(4) + bytes(CLIENT_FRAME_BYTES_MAX + 1))
        goodbye = await client.next("goodbye")
        assert goodbye["code"] == "frame_too_long" and f"{length:,}" in goodbye["message"]
        await view_at(other, only_match(server).tick_loop.tick + 2)


async def test_a_flood_from_one_client_leaves_turns_for_the_others(host, raw):
    server = await host(bytes_per_second=10**9)
    flooder, turns = await raw(server.address), []
    pong = msgpack.packb({"type": "pong"})
    before = metric(server, "received_bytes_total")
    writing = asyncio.create_task(flooder.write((len(pong).to_bytes(4) + pong) * 20_000))
    while not turns or turns[-1] < 20_000:
        turns.append((metric(server, "received_bytes_total") - before) / len(pong))
        await asyncio.sleep(0)
    await writing
    assert max(b - a for a, b in zip([0, *turns], turns, strict=False)) <= 64


async def test_everything_works_a_byte_at_a_time(host):
    server = await host(mode="step")
    async with fault_proxy(server.address) as proxy:
        proxy.up.fragment_bytes = proxy.down.fragment_bytes = 1
        async with pair(server.address, proxy.address) as (a, b):
            answer = await b.send(DEFEND)
            ours, theirs = await asyncio.gather(view_at(a, 10), view_at(b, 10))
            assert isinstance(await answer, wayfield.Ack)
            assert ours.entities().tolist() == theirs.entities().tolist()


@pytest.mark.parametrize("lost", ["order", "acknowledgement"])
async def test_rejoin(host, lost):
    server = await host()
    async with fault_proxy(server.address) as proxy, pair(server.address, proxy.address) as (a, b):
        await anext(b)
        match = only_match(server)
        (proxy.up if lost == "order" else proxy.down).stall()
        answer = await b.send(DEFEND)
        await view_at(a, match.tick_loop.tick + 3)
        assert recorded_orders(match.replay) == ([] if lost == "order" else [(1, 1)])
        proxy.cut()
        proxy.resume()
        assert isinstance(await answer, wayfield.Ack)
        tick = match.tick_loop.tick + 2
        ours, theirs = await view_at(a, tick), await view_at(b, tick)
        assert ours.rows.tobytes() == theirs.rows.tobytes()
        assert (recorded_orders(match.replay), proxy.connections) == ([(1, 1)], 2)


async def test_stale_connection(host, raw):
    server = await host(players=1)
    old = await raw(server.address)
    joined = await old.sit()
    await old.ask("order", "refused", seq=7, order=DEFEND)
    seat = {"match": joined["match"]["id"], "token": joined["token"]}
    async with wayfield.connect(server.address, **seat) as new:
        await old.send("order", seq=8, order={"type": "resign"})
        assert (await old.next("goodbye"))["code"] == "replaced"
        old.socket.close()
        await view_at(new, only_match(server).tick_loop.tick + 2)
        assert (await (await new.send(DEFEND))).seq == 8
        assert recorded_orders(only_match(server).replay) == [(0, 7), (0, 8)]
        async with wayfield.connect(server.address, **seat):
            with pytest.raises(wayfield.ServerError, match="newer connection"):
                await view_at(new, 1000)


async def test_an_old_sequence_number_is_never_run(host, raw):
    server = await host(players=1)
    client = await raw(server.address)
    await client.sit()
    await client.send("order", seq=5, order=DEFEND)
    first = await client.ask("order", "refused", seq=5, order=DEFEND)
    assert await client.ask("order", "refused", seq=5, order={"type": "resign"}) == first
    assert (await client.ask("order", "refused", seq=2, order=DEFEND))["reason"] == "stale_seq"
    assert recorded_orders(only_match(server).replay) == [(0, 5)]


async def test_half_open(host):
    server = await host(**BRISK)
    async with fault_proxy(server.address) as proxy, pair(server.address, proxy.address) as (a, b):
        await anext(b)
        proxy.stall()
        await until(lambda: a.match.seats[1].state == "away")
        await until(lambda: proxy.connections > 1)
        assert metric(server, "drops_total", reason="timeout") == 1
        proxy.resume()
        await view_at(b, only_match(server).tick_loop.tick + 1)
        assert a.match.seats[1].state == "playing"


async def test_a_message_queued_just_before_each_heartbeat_is_no_sign_of_life(
    host, raw, monkeypatch
):
    beat = Session._beat
    monkeypatch.setattr(Session, "_beat", lambda self: self.send(Pong()) or beat(self))
    server = await host(**BRISK)
    await raw(server.address)
    await asyncio.sleep(2 * BRISK["timeout_seconds"])
    assert metric(server, "drops_total", reason="timeout") == 1


async def test_reading_a_long_message_is_a_sign_of_life(host):
    server = await host(**BRISK)
    link = Mock(address="paper", backlog=20_000, taken=0)
    session = Session(server.registry, link, JSON)
    session.receive(b'{"type": "hello", "protocol": 1}')
    while link.backlog:
        await asyncio.sleep(BRISK["heartbeat_seconds"])
        link.backlog, link.taken = link.backlog - 1000, link.taken + 1000
    assert session.open
    await asyncio.sleep(2 * BRISK["timeout_seconds"])
    assert not session.open


async def test_a_client_gives_up_on_a_server_that_stays_away(host):
    server = await host(players=1)
    proxying = fault_proxy(server.address)
    proxy = await proxying.__aenter__()
    async with wayfield.connect(proxy.address, reconnect_seconds=0.2) as game:
        await anext(game)
        await proxying.__aexit__(None, None, None)
        answer = await game.send(DEFEND)
        with pytest.raises(wayfield.ServerError, match="cannot reach"):
            await view_at(game, 1000)
        assert (await answer).reason == "connection_lost"


async def test_a_player_who_was_away_at_the_end_is_told_the_result(host):
    server = await host()
    async with fault_proxy(server.address) as proxy, pair(server.address, proxy.address) as (a, b):
        await anext(b)
        proxy.stall()
        await a.send({"type": "resign"})
        await until(lambda: a.result)
        proxy.cut()
        proxy.resume()
        async for _ in b:
            pass
        assert b.result == a.result


async def test_a_connection_lost_in_the_lobby_takes_a_seat_again(host):
    server = await host()
    async with fault_proxy(server.address) as proxy, wayfield.connect(proxy.address) as a:
        first_token = a.token
        proxy.cut()
        await until(lambda: a.token != first_token)
        async with wayfield.connect(server.address):
            assert (await anext(a)).tick == 0


async def test_slow_reader(host, raw):
    """It is skipped, then given a keyframe, and dropped only when it has stopped for good."""
    server = await host(buffer_bytes=2048, heartbeat_seconds=0.1, timeout_seconds=0.4)
    async with wayfield.lobby(server.address) as lobby:
        admin = await lobby.create(speed=100, observers=True)
        slow = await raw(server.address)

        async def keep_talking():
            while True:
                await slow.send("pong")
                await asyncio.sleep(0.05)

        talking = asyncio.create_task(keep_talking())
        await slow.ask("spectate", "joined", match=admin.id)
        async with (
            wayfield.connect(server.address, match=admin.id, spectate=True),
            pair(server.address, match=admin.id) as (a, _),
        ):
            ticks = []
            while metric(server, "skipped_views_total") < 50:
                ticks.append((await anext(a)).tick)
            assert max(peer.link.backlog for peer in server.registry.peers) < 2 * 2048
            assert ticks == list(range(len(ticks)))

            last = (await slow.next("view"))["tick"]
            while (view := await slow.next("view"))["tick"] == last + 1:
                last = view["tick"]
            assert view["entities"]["keyframe"] and view["tick"] >= last + 50

            await until(lambda: metric(server, "drops_total", reason="slow_reader"))
            talking.cancel()
            await view_at(a, only_match(server).tick_loop.tick + 10)
            assert metric(server, "connections") == 4


async def test_lag_diagnosis(host, clock, monkeypatch):
    server = await host(heartbeat_seconds=0.1)
    async with fault_proxy(server.address) as proxy, pair(server.address, proxy.address) as (a, _):

        def lag(player):
            return metric(server, "seat_lag_seconds", match=a.match.id, player=str(player))

        async def read_ticks():
            async for view in a:
                ticks.append(view.tick)

        ticks, reading = [], asyncio.create_task(read_ticks())
        proxy.down.delay_seconds = 0.8
        await until(lambda: lag(1) >= 0.8)
        assert lag(0) < 0.01 and not metric(server, "overloaded")
        assert metric(server, "tick_overruns_total") == 0
        proxy.down.delay_seconds = 0
        await until(lambda: lag(1) < 0.01)

        step = RecordedGame.step
        monkeypatch.setattr(RecordedGame, "step", lambda *a, **k: clock.spend(0.2) or step(*a, **k))
        await until(lambda: metric(server, "tick_overruns_total") > 10)
        assert lag(1) < 0.01 and not metric(server, "overloaded")  # that match is slow by itself
        monkeypatch.undo()

        while not metric(server, "overloaded"):
            clock.spend(0.3)  # the whole process is behind
            await asyncio.sleep(0.01)
        async with wayfield.lobby(server.address) as lobby:
            with pytest.raises(wayfield.ServerError, match="behind"):
                await lobby.create()
        last = only_match(server).tick_loop.tick
        await until(lambda: len(ticks) >= last)
        reading.cancel()
        assert ticks[:last] == list(range(last))


async def test_a_session_needs_only_a_link_and_may_speak_json(host):
    class Paper:
        address, backlog, taken = "paper", 0, 0

        def send(self, *parts):
            heard.append(json.loads(b"".join(parts)))

        def close(self):
            heard.append("closed")

    server, heard = await host(players=1), []
    session = Session(server.registry, Paper(), JSON)
    for message in ({"type": "hello", "protocol": 1}, {"type": "join"}, {"type": "ready"}):
        session.receive(json.dumps(message).encode())
    await until(lambda: heard[-1]["type"] == "view")
    keyframe = next(each for each in heard if each["type"] == "view")["entities"]
    assert base64.b64decode(keyframe["added"]) == struct.pack("<2I", 1, 2)
    session.drop("timeout", "enough")
    assert heard[-1] == "closed" and only_match(server).info().seats[0].state == "away"
