"""What the overlays and explanations say, and what they keep from a player."""

import asyncio
import os
import sys
import time
from itertools import pairwise
from pathlib import Path

import aiohttp
import msgspec
import numpy as np
import pytest

import wayfield
from tests.server.helpers import DUEL, command, field
from tests.viewer.helpers import IN_MODULE_LOOP, JAM, recorded
from wayfield_lab.viewer.live import LiveInspector
from wayfield_lab.viewer.replay_source import ReplaySource
from wayfield_lab.viewer.replay_watch import ReplayWatch
from wayfield_protocol.errors import InputError
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server.inspection import Query
from wayfield_server.recent_frames import RecentFrames

EVERYTHING = frozenset(
    ["why", "route", "flow", "pathing", "sectors", "hulls", "blockers", "queue", "shapes", "range"]
)
WHOLE = (0, 0, 2048, 2048)


class Live:
    """A game and its recent frames, as a server holds them."""

    def __init__(self, scenario, game=wayfield.Simulation):
        self.scenario = wayfield.load_scenario(scenario)
        self.game = game(self.scenario)
        self.recent = RecentFrames(self.scenario.kinds)
        self.recent.look(0, self.game.observe(), ())

    def run(self, ticks):
        for _ in range(ticks):
            events = self.game.step()
            self.recent.look(self.game.tick, self.game.observe(), events)
        return self

    def ask(self, player, *units, layers=EVERYTHING, kind="peasant", area=WHOLE):
        frames = self.recent.frames(self.game.observe())
        query = Query(layers=frozenset(layers), units=units, kind=kind, area=area)
        return LiveInspector().look(self.scenario, self.game, frames, player, query)()


def grid(packed):
    return np.frombuffer(packed.nodes, np.uint8).reshape(packed.height, packed.width)


def move(player, units, *to):
    return {"tick": 0, "player": player, "type": "move", "units": list(units), "to": list(to)}


def marching(*enemies, orders=()):
    """Thirty peasants follow a field round a wall, far from the enemy."""
    rows = ["." * 20 + ("#" if y > 6 else ".") + "." * 139 for y in range(40)]
    ours = [("peasant", 0, 100 + 40 * (n // 6), 100 + 40 * (n % 6)) for n in range(30)]
    scenario = field(*ours, *enemies, rules={"fog": True, "routing": "field"})
    del scenario["size"]
    orders = [move(0, range(1, 31), 3000, 200), *orders]
    return Live(scenario | {"terrain": "\n".join(rows), "order": orders}).run(8)


def test_hidden_enemies_change_no_answer():
    quiet = marching(("peasant", 1, 5000, 1200))
    busy = marching(
        ("peasant", 1, 3000, 1200),
        ("farm", 1, 2880, 1088),
        ("peasant", 1, 3040, 1200),
        orders=[move(1, [31], 4000, 1200), move(1, [1], 50, 50)],
    )
    for units in ((1, 2), (31,), (32,), (33, 1), (99,)):
        assert quiet.ask(0, *units) == busy.ask(0, *units)
    assert quiet.ask(0, 1).flow and quiet.ask(0, 1).routes[1]
    for layer in ("pathing", "flow"):
        assert quiet.ask(None, 1, layers=[layer]) != busy.ask(None, 1, layers=[layer])


def test_a_seen_enemy_keeps_its_orders_to_itself():
    entities = [
        {"kind": "peasant", "owner": owner, "at": [x, 48]} for owner, x in enumerate((48, 592))
    ]
    orders = [move(0, [1], 592, 48), move(1, [2], 48, 48)]
    rules = JAM["rules"] | {"fog": True}
    live = Live(JAM | {"entity": entities, "order": orders, "rules": rules}).run(30)
    watcher, player = live.ask(None, 1, 2), live.ask(0, 1, 2)
    assert (watcher.blockers, set(watcher.goals)) == ([(1, 2), (2, 1)], {1, 2})
    assert (player.blockers, set(player.goals), set(player.routes)) == ([(1, 2)], {1}, {1})
    assert "cycle" in str(watcher.why) and "cycle" not in str(player.why)
    assert "blocked by peasant 2" in str(player.why.history)
    assert "idle" not in str(player.why.sentences)  # its order is unknown, which is not the same
    assert live.ask(0, 2).why.sentences == live.ask(0, 99).why.sentences


def test_flow_arrows_lead_to_the_goal():
    felled = {"tick": 5, "type": "remove", "target": 31}  # so the game has dropped its field
    answer = marching(("tree", None, 4032, 640), orders=[felled]).ask(0, 1)
    arrows, (x, y) = grid(answer.flow), (3, 3)
    for _ in range(arrows.size):
        dy, dx = divmod(int(arrows[y, x]), 3)
        x, y = x + dx - 1, y + dy - 1
    assert (answer.flow.at[0] + 32 * x, answer.flow.at[1] + 32 * y) == answer.flow_goal


@pytest.mark.parametrize("kind", ["peasant", "footman", "frigate"])
def test_pathing_is_where_the_simulation_lets_a_body_stand(kind):
    live = Live("two-fords")
    whole, part = (live.ask(None, kind=kind, area=area) for area in (WHOLE, (70, 40, 150, 100)))
    (west, south), legal = part.pathing.at, grid(part.pathing)
    fits = [
        [live.game.fits(kind, west + 32 * x, south + 32 * y) for x in range(96)] for y in range(80)
    ]
    assert 0 < legal.sum() < legal.size and legal.tolist() == fits
    inside = [p for p in whole.portals if 64 <= p[0] // 32 < 160 and 32 <= p[1] // 32 < 112]
    assert part.portals == inside != []


def test_a_query_on_the_largest_map_is_bounded():
    live = Live(field(("peasant", 0, 100, 100), size=(2048, 2048)))
    assert live.ask(0, 1).pathing.width <= 528
    assert live.ask(0, 1, area=(2048, 2048, 0, 0)).pathing.width == 16


def test_the_queue_names_those_who_wait_for_a_route():
    live = marching()
    scenario = msgspec.structs.replace(live.scenario.rules, path_work_budget=256)
    live.scenario = msgspec.structs.replace(live.scenario, rules=scenario)
    live.game = wayfield.Simulation(live.scenario)
    rows = live.run(2).game.observe()
    waiting = rows[rows["wait"] == wayfield.Wait.ROUTE]["id"].tolist()
    assert [unit for unit, _ in live.ask(0).queue] == waiting != []


def test_a_range_ignores_quicksand_that_its_side_cannot_see():
    stacks = [{"kind": "imp", "owner": side, "hex": place} for side, place in enumerate((88, 100))]
    sand = [{"kind": "quicksand", "hexes": [72, 89, 106], "owner": 1}]
    bare = Live({"ruleset": "hex", "stack": stacks}, wayfield.HexBattle)
    laid = Live({"ruleset": "hex", "stack": stacks, "feature": sand}, wayfield.HexBattle)
    assert laid.ask(0, 1).range == bare.ask(0, 1).range == bare.game.reach(1)
    assert laid.ask(None, 1).range != bare.ask(None, 1).range
    assert laid.ask(0, 2).range == []


@pytest.mark.parametrize("track", [True, False])
def test_a_replay_answers_as_the_live_match_did(tmp_path, track):
    source = ReplaySource(ReplayFile(recorded(tmp_path / "jam.wfr", ticks=700, track=track)))
    for tick in (650, 5, 20):
        query = Query(
            layers=EVERYTHING - {"why"}, units=(1,), kind="peasant", area=WHOLE, tick=tick
        )
        expected = Live(JAM).run(tick).ask(None, 1, layers=query.layers)
        assert source.inspect(query) == expected and expected.routes[1]


def test_other_rules_lose_only_waypoints_and_flow(tmp_path, monkeypatch):
    paths = [recorded(tmp_path / f"{track}.wfr", track=track) for track in (True, False)]
    monkeypatch.setattr(wayfield.Simulation, "RULES_VERSION", 999)
    source = ReplaySource(ReplayFile(paths[0]))
    found = source.inspect(
        Query(layers=EVERYTHING, units=(1,), kind="peasant", area=WHOLE, tick=200)
    )
    assert not found.routes and "rules" in found.note
    assert found.goals and found.pathing and found.hulls and found.blockers and found.why.history
    assert source.findings() and len(source.run(200)) == 51
    with pytest.raises(InputError, match="rules version"):
        ReplaySource(ReplayFile(paths[1]))


def test_a_stack_in_mid_move_has_what_is_left_of_its_range(tmp_path):
    battle = wayfield.HexBattle(wayfield.load_scenario(DUEL))
    whole, steps = battle.reach(2), battle.plan(2, 58)
    with wayfield.record(battle, tmp_path / "duel.wfr") as game:
        game.submit(1, {"type": "hex_move", "units": [2], "hex": 58})
        game.run(len(steps))
    source = ReplaySource(ReplayFile(tmp_path / "duel.wfr"))
    ranges = [
        set(source.inspect(Query(frozenset({"range"}), (2,), tick=tick)).range)
        for tick in range(len(steps))
    ]
    assert len(ranges) > 2 and ranges[0] == set(whole)
    assert all(58 in later < earlier for earlier, later in pairwise(ranges))


def test_a_growing_replay_is_read_again_only_once_it_is_still(tmp_path):
    whole = recorded(path := tmp_path / "jam.wfr").read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    watch = ReplayWatch(path)
    first = watch.current()
    path.write_bytes(whole[:-200])
    os.utime(path, (0, time.time() + 3600))
    assert watch.current() is first
    os.utime(path, (0, 0))
    assert (
        watch.current().source.description()["last_tick"] > first.source.description()["last_tick"]
    )


@IN_MODULE_LOOP
async def test_the_replay_app_refuses_bad_requests(stack, show, tmp_path):
    path = recorded(tmp_path / "jam.wfr")
    http = await stack.enter_async_context(aiohttp.ClientSession(await show(path)))
    assert (await http.get("/replay/views/251")).status == 400
    for body in (b"{", b'{"kind": "\xff"}', b'{"tick": 251}', b'{"layers": ["pathing"]}'):
        assert (await http.post("/replay/inspect", data=body)).status == 400
    for header in ({"Host": "stranger.example"}, {"Origin": "http://stranger.example"}):
        assert (await http.get("/replay", headers=header)).status == 403
    assert (await http.get("/replay/views/0?version=older")).status == 409
    path.unlink()
    assert (await http.get("/replay/views/0")).status == 410


@IN_MODULE_LOOP
async def test_the_commands_print_the_viewers_address(stack, tmp_path):
    path = recorded(tmp_path / "jam.wfr")
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "wayfield", "replay", "view", path, stdout=asyncio.subprocess.PIPE
    )
    try:
        address = (await child.stdout.readline()).decode().removeprefix("viewer at ").strip()
        async with aiohttp.request("GET", f"{address}replay") as response:
            assert (await response.json())["last_tick"] == 250
    finally:
        child.terminate()
    assert await child.wait() == 0

    _, _, err = await command("demo", "--map", "hex-skirmish", "--ticks", 1, cwd=tmp_path)
    assert "viewer at http://127.0.0.1:" in err
    status, out, err = await command("replay", "view", Path(__file__))
    assert (status, out, err.count("\n")) == (2, "", 1)
