"""Passwords, tokens, limits, TLS, and the HTTP side."""

import json
import logging
import shutil
import ssl
import subprocess

import aiohttp
import pytest

import wayfield
from tests.server.helpers import DUEL, only_match, pair, saved, view_at
from wayfield.cli.network import server_tls
from wayfield_maps.loading import bundled_names
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server.logs import JsonLines


async def refusal(address, **options):
    with pytest.raises(wayfield.ServerError) as raised:
        async with wayfield.connect(address, **options):
            pass
    return raised.value.code


async def code_of(request):
    with pytest.raises(wayfield.ServerError) as raised:
        await request
    return raised.value.code


async def test_passwords(host):
    server = await host(password="gate")
    assert await refusal(server.address) == "bad_password"
    assert await refusal(server.address, password="gatë") == "bad_password"
    async with wayfield.lobby(server.address, password="gate") as lobby:
        made = await lobby.create(password="door", observers=True)
        assert (await lobby.matches())[0].locked
        known = {"password": "gate", "match": made.id}
        assert await refusal(server.address, **known) == "bad_password"
        assert await refusal(server.address, **known, spectate=True) == "bad_password"
        assert await refusal(server.address, **known, token="guess") == "bad_token"
        async with pair(server.address, **known, match_password="door") as (a, _):
            await anext(a)


async def test_only_an_admin_controls_a_match_or_watches_one_without_observers(host):
    server = await host(admin_token="root")
    async with wayfield.lobby(server.address) as lobby, pair(server.address) as (a, _):
        other = await lobby.create()
        await anext(a)
        watch = {"match": a.match.id, "spectate": True}
        assert await refusal(server.address, **watch) == "no_observers"
        for token in ("", a.token, other.admin_token):
            impostor = lobby.admin(a.match.id, token)
            assert await code_of(impostor.pause()) == "bad_token"
            assert (
                await code_of(await impostor.send({"type": "remove", "target": 1})) == "bad_token"
            )
        assert await refusal(server.address, **watch, admin_token=a.token) == "bad_token"
        async with wayfield.connect(server.address, **watch, admin_token="root") as observer:
            await lobby.admin(a.match.id, "root").pause()
            view = await anext(observer)
            assert observer.player is None and len(view.hash) == 16 and len(view.stocks) == 2
            assert (await (await observer.send({"type": "resign"}))).reason == "no_seat"


async def test_with_no_admin_token_set_an_empty_one_opens_nothing(host):
    server = await host()
    async with wayfield.lobby(server.address) as lobby, pair(server.address) as (a, _):
        assert await code_of(lobby.admin(a.match.id, "").end()) == "bad_token"


async def test_secrets_reach_no_log_or_file_and_names_stay_text(host, tmp_path, caplog):
    caplog.set_level(logging.INFO, "wayfield")
    name = '../../x\n{"event": "forged"}\x1b[2J\u202e'
    server = await host(password="gate-secret", admin_token="root-secret")
    async with wayfield.lobby(server.address, password="gate-secret") as lobby:
        made = await lobby.create(name=name, password="door-secret", players=1)
        keys = {"password": "gate-secret", "match_password": "door-secret", "match": made.id}
        async with wayfield.connect(server.address, name=name, **keys) as game:
            await view_at(game, 1)
            await made.pause()
            replay = only_match(server).replay
            files = [path for path in (tmp_path / "replays").rglob("*") if path.is_file()]
            written = b"".join(path.read_bytes() for path in files)
    lines = [JsonLines().format(record) for record in caplog.records]
    everything = f"{written} {lines} {ReplayFile(replay).header.meta} {server.registry.settings}"
    for secret in ("-secret", made.admin_token, game.token):
        assert secret not in everything
    assert all(line.isascii() and line.isprintable() for line in lines)
    assert name in [json.loads(line).get("name") for line in lines]
    assert ReplayFile(replay).header.meta["players"] == [name]
    assert len(files) == 4 and all(made.id in path.name for path in files)


async def test_maps_are_chosen_by_name_and_never_by_path(host, tmp_path):
    folder = tmp_path / "maps"
    folder.mkdir()
    saved(folder, "duel", DUEL)
    (folder / "broken.toml").write_text("size = [")
    outside = saved(tmp_path, "private", DUEL)
    server = await host(maps=folder)
    async with wayfield.lobby(server.address) as lobby:
        assert set(await lobby.maps()) == {"arena", "broken", "duel", *bundled_names()}
        await lobby.create("duel")
        for name in ("../private", "../private.json", "duel.json", outside[-64:]):
            assert await code_of(lobby.create(name)) == "no_such_map"
        assert await code_of(lobby.create("duel", players=3)) == "bad_map"
        with pytest.raises(wayfield.ServerError, match=r"^broken\.toml: "):
            await lobby.create("broken")


async def test_limits(host, raw):
    server = await host(
        max_connections=3, max_matches=3, max_matches_each=2, requests_per_second=10
    )
    async with wayfield.lobby(server.address) as one, wayfield.lobby(server.address) as two:
        await one.create(), await one.create()
        assert await code_of(one.create()) == "too_many_matches"
        await two.create()
        assert await code_of(two.create()) == "server_full"
        eager = await raw(server.address)
        assert await refusal(server.address) == "server_full"
        for _ in range(40):
            await eager.send("list")
        assert (await eager.next("error"))["code"] == "rate_limited"
    with pytest.raises(ValueError, match=r"length <= 64"):
        await refusal(server.address, name="n" * 65)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
async def test_tls(host, certificate):
    server = await host(tls=server_tls(*certificate))
    trusting = ssl.create_default_context(cafile=certificate[0])
    async with pair(server.address, tls=trusting) as (a, b):
        await b.send({"type": "resign"})
        assert [view.tick async for view in a][:2] == [0, 1]
    with pytest.raises(wayfield.ServerError, match="certificate"):
        await wayfield.connect(server.address, tls=True).__aenter__()
    assert await refusal(server.address) == "connection_lost"
    async with aiohttp.ClientSession() as http:
        assert (await http.get(f"https://{server.http_address}/healthz", ssl=trusting)).ok


@pytest.fixture
def certificate(tmp_path):
    made, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", made, "-keyout", key]
    subprocess.run([*request.split(), *more], check=True, capture_output=True)
    return made, key


async def test_http(host):
    server = await host(password="gate")
    async with (
        aiohttp.ClientSession(f"http://{server.http_address}") as http,
        pair(server.address, password="gate") as (a, _),
    ):
        await view_at(a, 2)
        assert await (await http.get("/healthz")).json() == {"status": "ok"}
        assert (await http.get("/matches")).status == 401
        reply = await http.get("/matches", headers={"Authorization": "Bearer gate"})
        assert [each["state"] for each in (await reply.json())["matches"]] == ["running", "lobby"]
        text = await (await http.get("/metrics")).text()
    values = dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
    for name in ("tick_seconds_count", "tick_lateness_seconds_count", "sent_bytes_total"):
        assert float(values[f"wayfield_{name}"]) >= 2
    assert values['wayfield_matches{state="running"}'] == "1.0"
    assert values['wayfield_drops_total{reason="slow_reader"}'] == "0.0"


async def test_a_client_at_the_http_port_is_told_so(host):
    server = await host()
    with pytest.raises(wayfield.ServerError, match="HTTP port"):
        await wayfield.connect(server.http_address).__aenter__()


async def test_folders_that_are_none_are_named(host, tmp_path):
    (tmp_path / "file").touch()
    for setting in ("maps", "replays"):
        with pytest.raises(wayfield.InputError, match=f"file: .*{setting}"):
            await host(**{setting: tmp_path / "file"})
