"""What an operator may change or turn off: rules, `create`, and the server's names."""

import json

import aiohttp
import pytest
from typer.testing import CliRunner

import wayfield
from tests.server.helpers import DUEL, field, saved
from tests.server.test_access import code_of
from wayfield.cli.app import app
from wayfield_protocol.rule_changes import parse_assignments

PLAIN = field(("peasant", 0, 200, 200))


async def rules_of(server, match=""):
    async with wayfield.connect(server.address, match=match, ready=False) as game:
        return game.scenario.rules


async def test_the_operator_and_the_creator_change_rules(host):
    server = await host(PLAIN, rules=parse_assignments(["path_work_budget=512", "routing=field"]))
    rules = await rules_of(server)
    assert (rules.path_work_budget, rules.routing, rules.fog) == (512, "field", True)
    async with wayfield.lobby(server.address) as lobby:
        made = await lobby.create(rules={"path_work_budget": 300.0, "fog": False})
        rules = await rules_of(server, made.id)
        assert (rules.path_work_budget, rules.routing, rules.fog) == (300, "field", False)
        assert (await rules_of(server, (await lobby.create()).id)).path_work_budget == 512
        made = await lobby.create("hex-skirmish", rules={"rounds": 7})
        assert (await rules_of(server, made.id)).rounds == 7
        for bad in ({"path_work_budget": 1}, {"rounds": 7}, {"routing": "teleport"}):
            assert await code_of(lobby.create(rules=bad)) == "bad_rules"
    with pytest.raises(wayfield.InputError, match=r"--set: there is no rule `budget`.*routing"):
        await host(PLAIN, rules={"budget": 1})


def test_run_takes_changes_of_rules_and_records_them(compiled, tmp_path):
    words = ["run", saved(tmp_path, "duel", DUEL), "--ticks=50", "--json", "--set", "rounds=1"]
    replay = tmp_path / "changed.wfr"
    done = CliRunner().invoke(app, [*words, "--set=turn_ticks=2", f"--record={replay}"])
    assert json.loads(done.stdout)["ticks"] < 50
    assert wayfield.open_replay(replay).scenario.rules.turn_ticks == 2
    assert "NAME=VALUE" in str(CliRunner().invoke(app, [*words, "--set=fog"]).exception)


async def test_create_can_be_kept_for_the_admin(host):
    server = await host(anyone_creates=False, admin_token="root")
    async with wayfield.lobby(server.address) as lobby:
        made = await lobby.create(admin_token="root")
        for token in ("", "guess", made.admin_token):
            assert await code_of(lobby.create(admin_token=token)) == "bad_token"
    assert await rules_of(server) == await rules_of(server, made.id)


@pytest.mark.parametrize("bound", ["127.0.0.1", "0.0.0.0"])
async def test_a_page_must_call_the_server_by_a_name_that_it_knows(host, bound):
    server = await host(extensions=True, host_names=("Play.example",))
    object.__setattr__(server.registry.settings, "host", bound)  # the socket stays on loopback
    names = {"play.example:80": True, "localhost": True, "192.0.2.1:7778": True, "[::1]": True}
    async with aiohttp.ClientSession(f"http://{server.http_address}") as http:
        for name, known in (names | {"rebound.example": False, "[": False}).items():
            headers = {"Host": name, "Origin": f"http://{name}"}
            assert (await http.get("/", headers={"Host": name})).ok == known
            assert ((await http.get("/ws", headers=headers)).status != 403) == known
        assert (await http.get("/metrics", headers={"Host": "server:7778"})).ok
