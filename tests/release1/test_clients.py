"""Programs written against release 1, and release 1's own clients, on today's server."""

import asyncio
import json
import os
import shutil
import sys
import time
import zipfile
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import wayfield
from tests.release1.helpers import FACTS, FILES
from tests.server.helpers import field
from wayfield_maps.loading import bundled_names

TICKS = 150
OLD_CLIENT = FILES / "client.zip"
NODE_MODULES = FILES.parents[2] / "clients" / "js" / "node_modules"

# Release 1's bot in every seat. It prints what the first seat saw.
OLD_BOTS = """
import asyncio, json, sys
import wayfield
from wayfield_client.autoplay import autoplay

async def play(address, match):
    events = set()
    async with wayfield.connect(address, match=match) as game:
        stock = await autoplay(game, watch=lambda view: events.update(e.type for e in view.events))
    policy = getattr(game.scenario.rules, "crowd_policy", None)
    return dict(tick=game.result.tick, gold=stock.gold_mined, events=sorted(events), policy=policy)

async def main(address, match):
    print(json.dumps((await asyncio.gather(play(address, match), play(address, match)))[0]))

asyncio.run(main(*sys.argv[1:]))
ours = [module for name, module in sys.modules.items() if name.startswith("wayfield")]
assert all("client.zip" in module.__file__ for module in ours)
"""

OLD_JS_WATCHER = """
import { connect } from "wayfield-client";
const game = await connect(process.argv[1], { match: process.argv[2] });
const events = new Set();
let answer, views = 0;
for await (const view of game) {
  const { id } = view.entities().find(({ owner }) => owner === game.player);
  answer ??= game.send({ type: "defend", units: [id] });
  for (const { type } of view.events) events.add(type);
  views += 1;
}
const policy = game.scenario.rules?.crowd_policy;
console.log(JSON.stringify({ views, answer: await answer, events: [...events], policy }));
"""


@pytest.fixture
def clock():
    """The real one: simulated time would not wait for a client in another process."""
    return SimpleNamespace(meter=time.thread_time, stop_spending=lambda: None)


async def report_of(*command, cwd, old_client=False):
    """The JSON that a program prints. It must exit by itself, and cleanly."""
    environment = os.environ | ({"PYTHONPATH": str(OLD_CLIENT)} if old_client else {})
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    child = await asyncio.create_subprocess_exec(*command, cwd=cwd, env=environment, **pipes)
    try:
        out, err = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    assert (child.returncode, err.decode()) == (0, "")
    return json.loads(out)


async def new_match(server, map_name, players):
    async with wayfield.lobby(server.address) as lobby:
        match = await lobby.create(map_name, players=players, mode="step", seed=1, ticks=TICKS)
    return server.address, match.id


@pytest.fixture
def old_js(tmp_path):
    if not (shutil.which("node") and NODE_MODULES.is_dir()):
        complain = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        complain("install Node.js, and run `npm ci` in clients/js")
    with zipfile.ZipFile(OLD_CLIENT) as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if name[:3] == "js/"])
    shutil.copytree(NODE_MODULES / "@msgpack", tmp_path / "js" / "node_modules" / "@msgpack")
    return tmp_path / "js"


@pytest.fixture
async def later_words(host, monkeypatch):
    """A server that tells clients of `flow`, and whose every view has a `blocked` event."""
    step = wayfield.Simulation.step

    def step_and_block(sim):
        return [*step(sim), wayfield.Event("blocked", sim.tick, 1, player=0, target=2)]

    def told(scenario):
        rules = replace(scenario.rules, crowd_policy="flow")
        return public(replace(scenario, rules=rules))

    monkeypatch.setattr(wayfield.Simulation, "step", step_and_block)
    public = wayfield.Scenario.public
    monkeypatch.setattr(wayfield.Scenario, "public", told)
    peasants = ("peasant", 0, 100, 100), ("peasant", 1, 200, 100)
    return await host(field(*peasants, rules={"fog": False}))


@pytest.mark.parametrize("old_client", [False, True], ids=["today's client", "release 1's client"])
async def test_a_program_reports_what_it_did_under_release_1(host, tmp_path, old_client):
    server = await host()
    command = sys.executable, FILES / "program.py", server.address
    assert await report_of(*command, cwd=tmp_path, old_client=old_client) == FACTS["program.py"]


@pytest.mark.parametrize("map_name", bundled_names())
async def test_release_1s_bot_plays_every_bundled_map(host, tmp_path, map_name):
    match = await new_match(await host(), map_name, 2)
    report = await report_of(sys.executable, "-c", OLD_BOTS, *match, cwd=tmp_path, old_client=True)
    scenario = wayfield.load_scenario(map_name)
    if isinstance(scenario, wayfield.Scenario):
        has_mine = any(each.kind == "gold_mine" for each in scenario.entities)
        assert report["tick"] == TICKS
        assert report["gold"] > 0 if has_mine else "damaged" in report["events"]
    else:
        assert "damaged" in report["events"]


async def test_release_1s_bot_plays_a_game_with_tables_of_its_own(host, tmp_path):
    own = {
        "map": "two-fords",
        "resources": ["stone"],
        "kinds": {
            "tree": {"resource": "stone"},
            "peasant": {"loads": {"stone": 5}, "meta": {"icon": "p.png"}},
            "town_hall": {"accepts": ["gold", "stone"], "requires": ["farm"]},
        },
        "win": [{"type": "own", "kinds": ["peasant"], "ticks": TICKS - 10}],
    }
    server = await host(own)
    match = await new_match(server, "", 2)
    report = await report_of(sys.executable, "-c", OLD_BOTS, *match, cwd=tmp_path, old_client=True)
    assert report["tick"] == TICKS - 10 and report["gold"] > 0


@pytest.mark.parametrize("map_name", bundled_names())
async def test_release_1s_javascript_plays_every_bundled_map(host, old_js, map_name):
    match = await new_match(await host(), map_name, 1)
    scenario = wayfield.load_scenario(map_name)
    if any(each.kind == "gold_mine" for each in getattr(scenario, "entities", ())):
        report = await report_of("node", "examples/harvester.js", *match, cwd=old_js)
        assert report["tick"] == TICKS and report["resources"]["gold_mined"] > 0
    else:
        report = await report_of(
            "node", "--input-type=module", "-e", OLD_JS_WATCHER, *match, cwd=old_js
        )
        assert (report["views"], report["answer"]["tick"]) == (TICKS + 1, 1)


async def test_release_1s_python_reads_flow_as_its_default_and_passes_blocked_on(
    later_words, tmp_path
):
    match = await new_match(later_words, "", 2)
    report = await report_of(sys.executable, "-c", OLD_BOTS, *match, cwd=tmp_path, old_client=True)
    assert (report["tick"], report["policy"]) == (TICKS, "queue_pass_right")
    assert "blocked" in report["events"]


async def test_release_1s_javascript_passes_flow_and_blocked_on(later_words, old_js):
    match = await new_match(later_words, "", 1)
    report = await report_of(
        "node", "--input-type=module", "-e", OLD_JS_WATCHER, *match, cwd=old_js
    )
    assert report["policy"] == "flow" and "blocked" in report["events"]
