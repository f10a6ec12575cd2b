"""The JavaScript client: its own tests, and matches against the Python bot on a real server."""

import asyncio
import json
import os
import re
import shutil
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest

import wayfield
from tests.server.helpers import command, verdict
from wayfield_server.server import serving
from wayfield_server.settings import Settings
from wayfield_sim.rulesets import warm_up

ROOT = Path(__file__).resolve().parents[2]
CLIENT = ROOT / "clients" / "js"
SECONDS_MAX = 120
TICKS = 300


@pytest.fixture(scope="module", autouse=True)
def installed():
    complain = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    if not shutil.which("node"):
        complain("Node.js is not installed")
    if not (CLIENT / "node_modules").is_dir():
        complain("run `npm ci` in clients/js")


@pytest.fixture(scope="module")
def compiled():
    warm_up(wayfield.load_scenario("two-fords"))


async def node(*arguments):
    """What Node prints. It must exit by itself, and cleanly."""
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    child = await asyncio.create_subprocess_exec("node", *arguments, cwd=CLIENT, **pipes)
    try:
        out, _ = await asyncio.wait_for(child.communicate(), SECONDS_MAX)
    finally:
        if child.returncode is None:
            child.kill()
    assert child.returncode == 0, out.decode()
    return out.decode()


@asynccontextmanager
async def hosting(replays):
    settings = Settings(replays=replays, map="two-fords", players=2, mode="step", max_ticks=TICKS)
    async with asyncio.timeout(SECONDS_MAX), serving(settings) as server:
        yield server


@asynccontextmanager
async def flaky_link(address, orders_per_connection):
    """A relay that breaks just as an order passes: by turns before and after the server has it."""
    cuts = []

    async def carry(reader, writer, orders_left):
        with suppress(ConnectionError):
            while chunk := await reader.read(1 << 16):
                orders_left -= chunk.count(b"\xa4type\xa5order")
                if orders_left <= 0:
                    writer.write(chunk if len(cuts) % 2 else b"")
                    cuts.append(chunk)
                    break
                writer.write(chunk)
        writer.close()

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(*address.split(":"))
        budget = next(budgets, float("inf"))
        await asyncio.gather(
            carry(from_client, to_server, budget), carry(from_server, to_client, float("inf"))
        )

    budgets = iter(orders_per_connection)
    async with await asyncio.start_server(relay, "127.0.0.1", 0) as link:
        yield f"127.0.0.1:{link.sockets[0].getsockname()[1]}", cuts


async def harvester_against_bot(replays, orders_per_connection=()):
    """Plays a seeded match, and returns the harvester's report and the replay's final hash."""
    async with (
        hosting(replays) as server,
        wayfield.lobby(server.address) as lobby,
        flaky_link(server.address, orders_per_connection) as (address, cuts),
    ):
        match = await lobby.create("two-fords", players=2, mode="step", seed=7, ticks=TICKS)
        harvester = asyncio.create_task(node("examples/harvester.js", address, match.id))
        while not harvester.done():
            (listed,) = (each for each in await lobby.matches() if each.id == match.id)
            if listed.seats[0].state != "free":
                break
            await asyncio.sleep(0.05)
        printed, (status, out, _) = await asyncio.gather(
            harvester, command("bot", server.address, "--match", match.id)
        )
    assert status == 0 and re.search(r"[Mm]ined [1-9]\d* gold", out)
    assert len(cuts) == len(orders_per_connection)
    (replay,) = replays.glob("*.wfr")
    checked = verdict(replay)
    assert checked.ok and checked.ticks == TICKS
    return json.loads(printed), checked.hash


async def test_the_vectors_and_scripted_sessions():
    out = await node("--test")
    assert "the snapshots give their tables" in out


async def test_the_declarations_fit_the_source():
    await node("node_modules/typescript/bin/tsc")


async def test_the_harvester_plays_the_bot_alike_on_a_sound_and_a_flaky_link(compiled, tmp_path):
    report, final_hash = await harvester_against_bot(tmp_path / "sound")
    assert (report["player"], report["tick"], report["reason"]) == (0, TICKS, "tick_limit")
    assert report["resources"]["gold_mined"] >= 100 and report["resources"]["lumber_cut"] > 0
    assert await harvester_against_bot(tmp_path / "flaky", (1, 1, 1)) == (report, final_hash)


def example(number, server):
    page = (ROOT / "docs" / "clients.md").read_text()
    code = re.findall(r"```js\n(.*?)```", page, re.DOTALL)[number]
    return code.replace("127.0.0.1:7777", server.address)


async def test_the_admin_and_observer_in_the_manual(compiled, tmp_path):
    async with hosting(tmp_path) as server:
        printed = await node("--input-type=module", "--eval", example(1, server))
    (replay,) = tmp_path.glob("*.wfr")
    assert printed == f"tick 10: 1 gryphon, hash {verdict(replay).hash}\n"


async def test_the_bot_in_the_manual(compiled, tmp_path):
    async with hosting(tmp_path) as server:
        code = example(0, server)
        printed, (status, _, _) = await asyncio.gather(
            node("--input-type=module", "--eval", code), command("bot", server.address)
        )
    assert status == 0 and re.fullmatch(r"[1-9]\d* gold\n", printed)
