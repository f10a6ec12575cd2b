"""The WebSocket transport, the pages, and live queries."""

import asyncio

import aiohttp
import msgpack
import pytest

from tests.server.helpers import field, metric, only_match, until
from tests.viewer.helpers import FOE, IN_MODULE_LOOP, WORKERS, Socket, opponent
from wayfield_lab.verify.hashes import verify
from wayfield_lab.viewer import plans
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX
from wayfield_protocol.replay_file import ReplayFile

LAYERS = ["why", "route", "flow", "pathing", "sectors", "hulls", "blockers", "queue", "shapes"]

pytestmark = IN_MODULE_LOOP


async def seated(stack, server):
    client = await Socket.open(stack, server)
    await client.sit()
    await opponent(stack, server)
    await client.next("view")
    return client


async def test_msgpack_is_offered_too(stack, host):
    client = await Socket.open(stack, await host(), hello=False, protocols=["wayfield.msgpack"])
    await client.channel.send_bytes(msgpack.packb({"type": "hello", "protocol": 1}))
    await client.channel.send_bytes(msgpack.packb({"type": "join"}))
    welcome, joined = [msgpack.unpackb(await client.channel.receive_bytes()) for _ in range(2)]
    assert (welcome["type"], joined["player"]) == ("welcome", 0)
    assert isinstance(joined["scenario"]["ground"]["cells"], bytes)


@pytest.mark.parametrize(
    ("origin", "named", "allowed"),
    [
        ("http://{address}", "{address}", True),
        ("http://localhost:{port}", "localhost:{port}", True),
        ("https://friend.example", "{address}", True),
        ("http://stranger.example", "{address}", False),
        ("http://127.0.0.1:1", "{address}", False),
        ("null", "{address}", False),
        ("http://stranger.example:{port}", "stranger.example:{port}", False),
    ],
)
async def test_only_our_own_and_trusted_pages_may_connect(stack, host, origin, named, allowed):
    server = await host(origins=("https://Friend.example/",))
    parts = {"address": server.http_address, "port": server.http_address.split(":")[1]}
    headers = {"Origin": origin.format(**parts), "Host": named.format(**parts)}
    if allowed:
        await Socket.open(stack, server, headers=headers)
    else:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await Socket.open(stack, server, headers=headers)


async def test_the_limits_and_goodbyes_are_those_of_tcp(stack, host):
    server = await host(password="sesame")
    client = await Socket.open(stack, server, hello=False)
    assert (await client.ask("inspect", "goodbye"))["code"] == "bad_hello"
    client = await Socket.open(stack, server, hello=False)
    assert (await client.ask("hello", "goodbye", protocol=1))["code"] == "bad_password"
    assert (await client.channel.receive()).type == aiohttp.WSMsgType.CLOSE

    client = await Socket.open(stack, server, hello=False)
    await client.ask("hello", "welcome", protocol=1, password="sesame")
    await client.channel.send_str("[" * 100_000)
    assert (await client.next("error"))["code"] == "malformed"
    await client.channel.send_str('{"type": "ping"}'.ljust(CLIENT_FRAME_BYTES_MAX))
    await client.next("pong")
    await client.channel.send_str('{"type": "ping"}'.ljust(CLIENT_FRAME_BYTES_MAX + 1))
    await until(lambda: not server.registry.peers)
    assert metric(server, "drops_total", reason="frame_too_long") == 1


async def test_a_socket_that_stops_reading_skips_views_and_is_dropped(stack, host):
    places = [(100 + 40 * (n // 25), 100 + 40 * (n % 25)) for n in range(1500)]
    patrol = {"tick": 0, "player": 0, "type": "patrol", "units": list(range(1, 1501))}
    crowd = field(*(("gryphon", 0, *at) for at in places), order=[patrol | {"to": [3800, 600]}])
    server = await host(crowd, buffer_bytes=4096, heartbeat_seconds=0.2, timeout_seconds=1)
    client = await Socket.open(stack, server)
    await client.sit()
    await client.next("view")
    only_match(server).tick_loop.set_clock(False, 20)
    (peer,) = server.registry.peers
    backlogs = []
    while peer.open:
        await client.send("pong")
        backlogs.append(peer.link.backlog)
        await asyncio.sleep(0.05)
    assert metric(server, "drops_total", reason="slow_reader") == 1
    assert metric(server, "skipped_views_total") > 0
    assert max(backlogs) < 150_000  # a keyframe or so


async def test_only_the_viewers_files_are_served(stack, host):
    server = await host()
    http = await stack.enter_async_context(aiohttp.ClientSession(server.viewer_url))
    page, script = await http.get("/"), await http.get("/web/live/main.js")
    assert (page.content_type, script.content_type) == ("text/html", "text/javascript")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    for path in ("/web/", "/web/..%2f..%2fpyproject.toml", "/web/replay.html", "/js/package.json"):
        assert (await http.get(path)).status == 404


async def test_queries_leave_the_match_as_it_would_have_been(stack, host):
    server = await host(players=2, timeout_seconds=3600)  # a first query may stop to compile
    client = await seated(stack, server)
    await client.send("order", seq=1, order={"type": "move", "units": WORKERS, "to": [1500, 640]})
    await client.next("ack")
    query = {"layers": LAYERS, "kind": "knight", "area": [0, 0, 2048, 2048]}
    for units in (WORKERS, [FOE], [0], [2**32 - 1], []):
        answer = (await client.ask("inspect", "inspected", units=units, **query))["answer"]
        assert answer["pathing"]["width"] == 160
        assert ("Only your own" in str(answer.get("why"))) == (units not in (WORKERS, []))
    match = only_match(server)
    match.tick_loop.end("ended")
    await client.next("over")
    assert verify(ReplayFile(match.replay)).ok


async def test_bad_queries_are_refused_and_the_match_goes_on(stack, host, monkeypatch, caplog):
    server = await host()
    stranger = await Socket.open(stack, server)
    assert (await stranger.ask("inspect", "error"))["code"] == "not_joined"
    client = await seated(stack, server)
    for bad in (
        {"layers": ["secrets"]},
        {"units": [-1]},
        {"units": [1] * 65},
        {"area": [0, 0, 2049, 1]},
        {"area": [-1, 0, 1, 1]},
        {"layers": ["pathing"], "kind": "farm"},
        {"layers": ["sectors"]},
    ):
        error = await client.ask("inspect", "error", ref=7, **bad)
        assert (error["ref"], error["code"]) == (7, "malformed")

    for _ in range(12):
        await client.send("inspect")
    replies = [await client.next("inspected", "error") for _ in range(12)]
    assert {each.get("code") for each in replies} == {None, "rate_limited"}

    monkeypatch.setattr(plans, "read_plans", lambda *_: 1 / 0)
    assert (await client.ask("inspect", "error"))["code"] == "internal"
    caplog.clear()
    await client.next("view")
    assert only_match(server).state == "running"
