"""What one connection, and one address, may ask for."""

import asyncio
import json

import msgpack
import pytest

import wayfield
from tests.server.helpers import DEFEND, field, until
from tests.server.test_access import code_of, refusal
from wayfield_protocol.encodings import JSON
from wayfield_protocol.framing import frame
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX
from wayfield_server.allowances import CONNECTIONS_PER_ADDRESS, MATCHES_PER_ADDRESS
from wayfield_server.session import Session

PONG = frame(msgpack.packb({"type": "pong"}))


class Paper:
    """A link with no socket, so it may claim any address."""

    backlog = taken = 0

    def __init__(self, server, host):
        self.address, self.heard = f"{host}:5000", []
        self.session = Session(server.registry, self, JSON)
        self.say("hello", protocol=1)

    def say(self, type, **fields):
        self.session.receive(json.dumps({"type": type, **fields}).encode())

    def send(self, *parts):
        self.heard.append(json.loads(b"".join(parts)))

    def close(self):
        pass


@pytest.mark.parametrize(("size", "answered"), [(CLIENT_FRAME_BYTES_MAX, 2), (1, 399)])
async def test_repeated_faults_end_the_connection(host, raw, size, answered):
    server = await host()
    client = await raw(server.address)
    await client.write(frame(b"\xc1" * size) * (answered + 5))
    for _ in range(answered):
        assert (await client.next("error"))["code"] == "malformed"
    assert (await client.next("goodbye"))["code"] == "too_many_faults"


async def test_bytes_past_the_allowance_wait_and_none_is_lost(host, raw):
    server = await host(bytes_per_second=2560, heartbeat_seconds=0.02, timeout_seconds=0.08)
    client, loop = await raw(server.address), asyncio.get_running_loop()
    began = loop.time()
    await client.write(PONG * 49 + frame(msgpack.packb({"type": "ping", "nonce": 7})))
    assert (await client.next("pong"))["nonce"] == 7
    assert loop.time() - began == pytest.approx(3, abs=0.1)  # 10 a second, after the first 20


async def test_step_mode_is_not_held_to_the_allowance_of_messages(host):
    server = await host(bytes_per_second=10_000, mode="step", players=1)
    async with wayfield.connect(server.address) as game:
        began = asyncio.get_running_loop().time()
        while (await anext(game)).tick < 150:
            await game.send(DEFEND)
        assert asyncio.get_running_loop().time() - began < 1


@pytest.mark.parametrize(("side", "joins"), [(64, 67), (2048, 3)])
async def test_a_join_counts_by_the_size_of_its_map(host, side, joins):
    server = await host(field(("peasant", 0, 200, 200), size=(side, side)), observers=True)
    client = Paper(server, "127.0.0.1")
    while client.heard[-1].get("code") != "rate_limited":
        client.say("spectate")
        client.say("leave")
    assert [each["type"] for each in client.heard].count("joined") == pytest.approx(joins, rel=0.1)


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"),
        ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"),
    ],
)
async def test_an_address_has_only_so_many_connections(host, first, same, other):
    server = await host()
    held = [Paper(server, first) for _ in range(CONNECTIONS_PER_ADDRESS)]
    assert all(each.session.open for each in held)
    assert "for each address" in Paper(server, same).heard[0]["message"]
    assert Paper(server, other).session.open
    held[0].session.closed()
    held[0].session.closed()
    assert [Paper(server, same).session.open for _ in range(2)] == [True, False]


@pytest.mark.parametrize(("address", "limit"), [("127.0.0.1", None), ("192.0.2.1", 0)])
async def test_loopback_has_no_limits_and_an_operator_can_lift_them(host, address, limit):
    server = await host(max_connections_per_address=limit, max_matches_per_address=limit)
    clients = [Paper(server, address) for _ in range(CONNECTIONS_PER_ADDRESS + 1)]
    for client in clients[: MATCHES_PER_ADDRESS + 1]:
        client.say("create")
    await until(lambda: len(server.registry.matches) > MATCHES_PER_ADDRESS)
    assert all(each.session.open and not each.session.rest_seconds() for each in clients)


async def test_a_second_seat_in_an_open_match_is_no_further_match(host):
    server = await host(max_connections_per_address=2, players=2)

    async def fill_a_match():
        clients = [Paper(server, "192.0.2.1") for _ in range(2)]
        for client in clients:
            client.say("join")
            client.say("ready")
        await until(lambda: all(each.heard[-1]["type"] in ("view", "error") for each in clients))
        for client in clients:
            client.session.closed()
        return [each.get("message") for each in clients[1].heard if each["type"] == "error"]

    assert await fill_a_match() == await fill_a_match() == []
    assert "2 open matches for each address" in (await fill_a_match())[0]


async def test_reconnecting_gains_an_address_nothing(host):
    server = await host(max_matches_per_address=2, max_connections_per_address=3, players=1)
    for _ in range(2):
        async with wayfield.lobby(server.address) as lobby:
            made = await lobby.create()
    async with wayfield.lobby(server.address) as lobby:
        assert await code_of(lobby.create()) == "too_many_matches"
        await lobby.admin(made.id, made.admin_token).end()
        await lobby.create()

    for _ in range(3):
        client = Paper(server, "127.0.0.1")
        client.say("join")
        client.say("ready")
        await until(lambda client=client: client.heard[-1]["type"] == "view")
        client.session.closed()
    assert await refusal(server.address) == "too_many_matches"

    for _ in range(40):
        client = Paper(server, "192.0.2.1")
        client.session.receive(b" " * CLIENT_FRAME_BYTES_MAX)
        client.session.closed()
    assert Paper(server, "192.0.2.1").session.rest_seconds() > 0.5
    assert Paper(server, "192.0.2.2").session.rest_seconds() == 0
