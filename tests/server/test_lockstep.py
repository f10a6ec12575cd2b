"""A client that is sent orders and hashes, and simulates the rest."""

import asyncio
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

import wayfield
from tests.server.helpers import DEFEND, field, only_match, until, view_at
from wayfield_lab.soak.fault_proxy import fault_proxy
from wayfield_server import recording

CAMP = field(
    ("peasant", 0, 300, 300),
    ("footman", 0, 300, 600),
    ("peasant", 1, 4000, 600),
    rules={"fog": True},
)
MOVE = {"type": "move", "units": [1, 2], "to": [4500, 640.5]}
SCRIPT = """
def on_start(match):
    match.vars["waves"] = 0

def on_tick(match):
    if match.tick % 3 == 0:
        match.vars["waves"] += 1
        unit = match.spawn("footman", 1, (2000 + match.random(900), 600))
        match.submit(1, {"type": "move", "units": [unit], "to": [300, 300]})
"""


@pytest.fixture
async def enter(tmp_path):
    async with AsyncExitStack() as stack:

        async def connect(address, **options):
            joining = wayfield.connect(address, desync_folder=tmp_path / "desyncs", **options)
            return await stack.enter_async_context(joining)

        yield connect


def shown(view):
    tables = view.rows.tobytes(), view.queues().tobytes()
    return view.tick, tables, view.events, view.resources, view.stocks, view.hash, view.vars


@pytest.mark.parametrize("kind", ["plain", "scripted", "hex"])
async def test_an_observer_sees_what_snapshots_show_from_the_start_or_late(
    host, enter, tmp_path, kind
):
    (script := tmp_path / "waves.py").write_text(SCRIPT)
    setup = {"plain": {"scenario": CAMP}, "scripted": {"scenario": CAMP, "script": script}}
    address = (await host(observers=True, players=2, **setup.get(kind, {}))).address
    plain = await enter(address, spectate=True)
    watching = {"match": plain.match.id, "spectate": True, "lockstep": True}
    followers = [await enter(address, **watching)]
    players = [await enter(address) for _ in range(2)]
    for player in players:  # one is refused, and that is an event too
        await player.send(DEFEND if kind == "hex" else MOVE)
    views = [await anext(plain) for _ in range(8)]
    followers.append(await enter(address, **watching))
    views += [await anext(plain) for _ in range(12)]
    assert any(event.type == "order_refused" for view in views for event in view.events)
    for game, first in zip(followers, (range(1), range(7, 10)), strict=True):
        start = await anext(game)
        assert start.tick in first and start.hash == views[start.tick].hash
        for expected in views[start.tick + 1 :]:
            assert shown(await anext(game)) == shown(expected)
            assert game.simulation.tick == expected.tick
    assert plain.simulation is None
    assert kind != "scripted" or followers[1].simulation.vars["waves"] == 6


async def test_a_player_needs_the_creators_leave_and_then_plays_as_any_other(host, enter):
    address = (await host(CAMP)).address
    for options, code in ({}, "no_lockstep"), ({"spectate": True}, "no_observers"):
        with pytest.raises(wayfield.ServerError) as refusal:
            await enter(address, lockstep=True, **options)
        assert refusal.value.code == code
    async with wayfield.lobby(address) as lobby:
        match = await lobby.create(players=1, lockstep=True, mode="step", ticks=9)
    game = await enter(address, match=match.id, lockstep=True)
    answer = await game.send(MOVE)
    views = [view async for view in game]
    assert [view.tick for view in views] == [*range(10)] and game.match.lockstep
    assert isinstance(await answer, wayfield.Ack) and views[-1].entities()["x"][0] > 300
    assert (len(views[-1].entities()), len(game.simulation.entities())) == (2, 3)


async def test_only_orders_and_hashes_follow_the_state(host, raw):
    server = await host(CAMP, players=1, lockstep=True)
    client = await raw(server.address)
    await client.sit(lockstep={"rts": wayfield.Simulation.RULES_VERSION})
    sim = wayfield.Simulation.restore((await client.next("state", "view"))["save"])
    await client.send("order", seq=1, order=MOVE)
    while sim.tick < 5:
        step = await client.next("step", "state", "view")
        for player, order in step.get("orders", ()):
            sim.submit(player, order)
        sim.step()
        assert (step["tick"], step["hash"]) == (sim.tick, sim.state_hash())
    assert len(client.heard[-1]) < 50 and sim.entities()["x"][0] > 300
    assert (await client.ask("recall", "error", tick=999))["code"] == "no_such_tick"


async def test_a_past_state_is_only_for_those_in_lockstep(host, raw):
    client = await raw((await host(CAMP, players=1, lockstep=True)).address)
    await client.sit()
    await client.next("view")
    assert (await client.ask("recall", "error", tick=0))["code"] == "no_lockstep"


async def test_other_rules_are_refused_by_name_before_a_seat_is_taken(host, raw):
    server = await host(CAMP, lockstep=True)
    client, ours = await raw(server.address), wayfield.Simulation.RULES_VERSION
    for versions, theirs in ({"rts": ours + 1}, f"version {ours + 1}"), ({}, "no such ruleset"):
        error = await client.ask("join", "error", lockstep=versions)
        assert error["code"] == "other_rules" and error["message"].endswith(theirs)
        assert f"rules version {ours} of `rts`" in error["message"]
    assert (await client.ask("join", "joined"))["player"] == 0


async def test_it_rejoins_and_one_far_behind_skips_views_but_no_events(host, enter):
    server = await host(CAMP, players=1, lockstep=True)
    async with fault_proxy(server.address) as proxy:
        game = await enter(proxy.address, lockstep=True)
        await view_at(game, 2)
        proxy.down.stall()
        answer, clock = await game.send(MOVE), only_match(server).tick_loop
        await until(lambda: clock.tick > 6)
        proxy.cut()
        proxy.resume()
        assert isinstance(await answer, wayfield.Ack)
        assert (await view_at(game, 9)).entities()["x"][0] > 300 and proxy.connections == 2
        await game.send({"type": "stop", "units": [3]})
        await until(lambda: clock.tick > 70)
        view = await anext(game)
        assert view.tick == game.simulation.tick >= 70
        assert [event.reason for event in view.events] == ["not_your_unit"]


@pytest.mark.parametrize("over", [False, True])
async def test_a_mismatch_names_tick_entity_and_field_and_saves_both_states(
    host, enter, monkeypatch, over
):
    monkeypatch.setattr(recording, "SEGMENT_TICKS", 4)
    server = await host(CAMP, players=1, lockstep=True, max_ticks=15 if over else 999)
    game = await enter(server.address, lockstep=True)
    await game.send(MOVE)
    await view_at(game, 5)
    game.simulation.submit(None, {"type": "set_xy", "units": [3], "to": [4100, 600]})
    await until(lambda: game.result) if over else await asyncio.sleep(1)
    for _ in range(2):
        with pytest.raises(wayfield.DesyncError) as caught:
            await anext(game)
    error = caught.value
    assert (error.code, error.tick, error.entity, error.field) == ("desync", 6, 3, "x")
    assert "tick 6: entity 3's `x` is 1049600 here, and 1024000 on the server; saved" in str(error)
    saves = (error.folder / f"{side}.save" for side in ("client", "server"))
    ours, theirs = (wayfield.Simulation.restore(path.read_bytes()) for path in saves)
    assert ours.tick == theirs.tick == 6 and ours.diff(theirs) == error.differences


async def test_a_mismatch_is_still_named_where_nothing_can_be_saved(host, enter, tmp_path):
    (tmp_path / "desyncs").touch()
    game = await enter((await host(CAMP, players=1, lockstep=True)).address, lockstep=True)
    await anext(game)
    game.simulation.submit(0, MOVE)
    with pytest.raises(wayfield.DesyncError, match=r"tick 1: entity 1's .* nothing could be saved"):
        await anext(game)


def test_the_manuals_example_runs(compiled, capsys):
    page = (Path(__file__).parents[2] / "docs" / "lockstep.md").read_text()
    exec(page.partition("```python\n")[2].partition("```")[0], {})
    known, whole = map(int, capsys.readouterr().out.split(" known, of "))
    assert 0 < known < whole


def test_a_plain_client_still_loads_no_simulation():
    program = "import sys, wayfield; wayfield.connect; sys.exit('wayfield_sim' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
