"""The demo, serve, bot and admin commands, and the examples in the docs."""

import asyncio
import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.hosting import ServerProcess
from tests.server.helpers import command, verdict
from wayfield_protocol import codes, entities
from wayfield_protocol.release import VERSION
from wayfield_server.metrics import Metrics

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("bounded")


async def test_the_fast_demo_plays_verifies_and_repeats(tmp_path):
    status, out, _ = await command("demo", "--fast", "--json", "--ticks", 400, cwd=tmp_path)
    report = json.loads(out)
    assert (status, report["ticks"], report["verified"]) == (0, 400, True)
    assert all(each["gold_mined"] and each["lumber_cut"] for each in report["players"])
    assert verdict(tmp_path / "demo.wfr").hash == report["hash"]
    _, out, _ = await command("demo", "--fast", "--ticks", 400, cwd=tmp_path)
    assert f"Final hash: {report['hash']}" in out and "wayfield replay info demo.wfr" in out


def test_the_demo_loads_only_the_kernels_that_it_runs(tmp_path):
    program = """
import contextlib, sys
from wayfield.cli.app import main
from wayfield_lab.precompile import entries
sys.argv = ["wayfield", "demo", "--fast", "--ticks", "20"]
with contextlib.suppress(SystemExit):
    main()
print(*(each.__name__ for each in entries() if each._loaded))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "advance" in loaded
    assert not loaded & {"rebuild", "find_route", "kind_fits", "examine", "descend"}


async def test_the_demo_plays_a_warcraft_map_in_real_time(data, tmp_path):
    ponds, replay = data / "wc3" / "ponds.w3x", tmp_path / "ponds.wfr"
    status, out, err = await command("demo", "--map", ponds, "--ticks", 10, "--record", replay)
    assert status == 0 and verdict(replay).hash in out and "tick 10/10" in err


async def test_the_demo_ends_at_a_victory(tmp_path):
    _, out, _ = await command(
        "demo", "--map", "hex-skirmish", "--fast", "--ticks", 5000, "--json", cwd=tmp_path
    )
    assert json.loads(out)["ticks"] < 5000 and len(json.loads(out)["winners"]) == 1


async def test_bad_input_gets_one_line_and_loses_nothing(tmp_path):
    (kept := tmp_path / "kept.wfr").write_bytes(b"precious")
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        cases = {
            ("demo", "--map", "nowhere", "--record", kept): "no such file",
            ("demo", "--record", "absent/x.wfr"): "absent",
            ("serve", "--replays", tmp_path, "--port", port): "already in use",
            ("serve", "--replays", tmp_path, "--port", 0, "--players", 20): "cannot seat 20",
            ("bot", f"127.0.0.1:{port}"): "Connection refused",
        }
        for arguments, cause in cases.items():
            status, out, err = await command(*arguments, cwd=tmp_path)
            assert (status, out, len(err.splitlines())) == (2, "", 1) and cause in err
    assert kept.read_bytes() == b"precious"


async def test_the_version_and_the_list_of_commands():
    assert await command("--version") == (0, f"wayfield {VERSION}\n", "")
    status, out, err = await command()
    assert (status, err) == (2, "") and "\n  tournament  " in out


async def test_a_bot_says_when_its_server_has_gone(tmp_path):
    async with ServerProcess(tmp_path / "replays", "--rejoin-seconds", "0.2") as server:
        bot = await asyncio.create_subprocess_exec(
            *server.program, "bot", server.address, stderr=asyncio.subprocess.PIPE
        )
        await bot.stderr.readuntil(b"Waiting for 1 more")
    assert b"The connection is lost" in (await bot.communicate())[1]


async def run_example(heading, address):
    page = (ROOT / "docs" / "clients.md").read_text().split(f"## {heading}\n")[1]
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    child = await asyncio.create_subprocess_exec(
        sys.executable,
        "-c",
        code.replace("127.0.0.1:7777", address),
        stdout=asyncio.subprocess.PIPE,
    )
    out, _ = await child.communicate()
    assert child.returncode == 0
    return code, out.decode()


async def test_serve_with_the_bot_the_examples_and_an_admin(tmp_path, monkeypatch):
    for name, value in {"STEP": "1", "MAX_TICKS": "400", "ADMIN_TOKEN": "root"}.items():
        monkeypatch.setenv(f"WAYFIELD_{name}", value)
    async with ServerProcess(tmp_path / "replays") as server:
        (status, out, _), (code, printed) = await asyncio.gather(
            command("bot", server.address), run_example("A harvesting bot", server.address)
        )
        assert status == 0 and "over at tick 400" in out
        assert len([line for line in code.splitlines() if line]) <= 20
        assert re.fullmatch(r"[1-9]\d* gold, [1-9]\d* lumber\n", printed)
        assert (await run_example("Creating and controlling matches", server.address))[
            1
        ] == "10 1\n"

        terms = json.dumps({"name": "[red]\x1b[2J"})
        made = json.loads((await command("admin", server.address, "create", terms, "--json"))[1])
        _, listing, _ = await command("admin", server.address, "list")
        assert made["match"] in listing and "[red]\\x1b[2J" in listing
        assert (await command("admin", server.address, "end", "--match", made["match"]))[0] == 0
        assert await server.terminate() == 0
    events = [json.loads(line)["event"] for line in server.log.read_text().splitlines()]
    assert events[0] == "started" and events.count("match_over") >= 3


def test_the_protocol_page_names_every_code_and_column():
    page = (ROOT / "docs" / "protocol.md").read_text()
    words = set(re.findall(r"`(\w+)`", page))
    source = "".join(path.read_text() for path in (ROOT / "server").rglob("*.py"))
    names = re.findall(r'(?:Denied\(\s*|drop\(\s*|Refused\([\w.]+, )"(\w+)"', source)
    names += entities.ROW.names
    for kind in (codes.EventType, codes.Reason):
        names += [each.name.lower() for each in kind if each]
    assert set(names) - words == set()
    for kind in (codes.OrderType, codes.Phase, codes.Wait, codes.RouterKind, codes.Resource):
        assert [each for each in kind if f"{each.value} `{each.name.lower()}`" not in page] == []


def test_the_server_page_names_every_metric():
    page = (ROOT / "docs" / "server.md").read_text()
    ours = [each.name for each in Metrics().registry.collect() if each.name.startswith("wayfield")]
    assert [name for name in ours if f"`{name}" not in page] == []
