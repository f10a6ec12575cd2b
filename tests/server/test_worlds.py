"""What players may see and touch in the real-time game, and how large it may be."""

import asyncio
import logging

import msgpack
import pytest

import wayfield
from tests.server.helpers import field, metric, only_match, pair, verdict, view_at
from wayfield_lab.soak.fault_proxy import fault_proxy
from wayfield_protocol.limits import ENTITIES_MAX, MAP_CELLS_MAX
from wayfield_protocol.replay_file import ReplayFile

RICH = [{"gold": 5000, "lumber": 5000}] * 2
SCOUT, HALL, ENEMY, ENEMY_HALL, MINE = 1, 2, 3, 4, 5


def two_camps(enemy_at=(4400, 200), **more):
    return field(
        ("peasant", 0, 200, 200),
        ("town_hall", 0, 512, 896),
        ("peasant", 1, *enemy_at),
        ("town_hall", 1, 4736, 896),
        ("gold_mine", None, 4032, 896),
        player=RICH,
        **more,
    )


async def overheard(host, raw, scenario, enemy_order):
    """All that player 0 is sent in 100 ticks of probing for the enemy, but for names and tokens."""
    server = await host(scenario, heartbeat_seconds=60, timeout_seconds=120)
    spy, enemy = await raw(server.address), await raw(server.address)
    match = (await spy.ask("create", "created", mode="step", seed=3))["match"]["id"]
    joined = await spy.sit(match=match)
    await enemy.sit(match=match)
    await enemy.send("order", seq=1, order=enemy_order)
    await enemy.next("view")
    await spy.next("view")
    spy.heard.clear()
    probes = [
        {"type": "attack", "units": [SCOUT], "target": ENEMY},
        {"type": "follow", "units": [SCOUT], "target": ENEMY},
        {"type": "stop", "units": [ENEMY]},
        {"type": "build", "units": [SCOUT], "kind": "farm", "at": [4400, 200]},
        {"type": "move", "units": [SCOUT], "to": [4400, 200]},
    ]
    for tick in range(100):
        if tick < len(probes):
            await spy.send("order", seq=tick + 1, order=probes[tick])
        if tick % 20 == 0:
            await spy.ask("route", "path", unit=SCOUT, to=[5000, 200])
            await spy.ask("route", "error", unit=ENEMY, to=[200, 200])
        await enemy.send("done", tick=tick)
        await spy.ask("done", "view", tick=tick)
        await enemy.next("view")
    return joined["scenario"], spy.heard, enemy.heard


async def test_two_worlds_that_differ_in_a_hidden_enemy_give_the_same_bytes(host, raw):
    harvest = {"type": "harvest", "units": [ENEMY], "target": MINE}
    hold = {"type": "hold", "units": [ENEMY]}
    on_the_site = await overheard(host, raw, two_camps((4400, 200)), hold)
    mining = await overheard(host, raw, two_camps((4400, 800)), harvest)
    assert on_the_site[:2] == mining[:2]
    assert b"deposited" in b"".join(mining[2])
    seen = [msgpack.unpackb(each) for each in mining[1]]
    assert [each["type"] for each in seen if "seq" in each] == ["refused"] * 3 + ["ack"] * 2
    assert not any("hash" in each or "stocks" in each for each in seen)

    clear = {"rules": {"fog": False}}
    first = await overheard(host, raw, two_camps((4400, 200), **clear), hold)
    second = await overheard(host, raw, two_camps((4400, 800), **clear), harvest)
    assert first[1] != second[1]


async def test_joining_tells_no_secret_and_observers_see_everything(host):
    order = {"tick": 50, "player": 1, "type": "stop", "units": [ENEMY]}
    server = await host(two_camps(order=[order]), observers=True)
    async with (
        wayfield.connect(server.address, spectate=True) as observer,
        pair(server.address) as (a, _),
    ):
        assert (a.scenario.entities, a.scenario.orders, a.scenario.players[1].gold) == ((), (), 0)
        ours, whole = await anext(a), await anext(observer)
        assert set(ours.entities()["owner"]) <= {0, -1} and ours.resources.gold == 5000
        assert whole.entities()["id"].tolist() == [SCOUT, HALL, ENEMY, ENEMY_HALL, MINE]
        header = ReplayFile(only_match(server).replay).header
        assert header.scenario.rules.fog is True
        assert whole.hash == wayfield.Simulation(header.scenario, seed=header.seed).state_hash()


async def test_allies_see_the_same_rows_but_their_own_stock(host):
    allies = two_camps() | {"player": [{"team": 0, "gold": 1}, {"team": 0, "gold": 2}]}
    server = await host(allies)
    async with pair(server.address) as (a, b):
        ours, theirs = await view_at(a, 1), await view_at(b, 1)
        assert ours.rows.tobytes() == theirs.rows.tobytes() and ENEMY in ours.rows["id"]
        assert (ours.resources.gold, theirs.resources.gold) == (1, 2)


async def test_ownership(host):
    dead, never_made = 6, 999
    scenario = two_camps(
        rules={"fog": False}, order=[{"tick": 0, "type": "remove", "target": dead}]
    )
    scenario["entity"].append({"kind": "peasant", "owner": 0, "at": [300, 200]})
    shapes = {
        **{name: {"to": [900, 300]} for name in ("move", "attack_move", "patrol", "rally")},
        **{name: {"target": HALL} for name in ("attack", "follow", "repair", "use_gate")},
        **{name: {} for name in ("stop", "hold", "return_resources")},
        "harvest": {"target": MINE},
        "build": {"kind": "farm", "at": [1600, 320]},
        "train": {"kind": "peasant"},
    }
    selections = [[ENEMY], [ENEMY_HALL], [MINE], [dead], [never_made], [SCOUT, ENEMY]]
    scripts = [
        {"type": "remove", "target": ENEMY},
        {"type": "spawn", "kind": "knight", "owner": 0, "at": [900, 300]},
        {"type": "set_xy", "units": [SCOUT], "to": [900, 300]},
    ]
    server = await host(scenario, players=1, mode="step")
    async with wayfield.connect(server.address) as game:
        before = await view_at(game, 1)
        foreign = [
            await game.send({"type": name, "units": units, **shape})
            for name, shape in shapes.items()
            for units in selections
        ]
        scripted = [await game.send(order) for order in scripts]
        after = await view_at(game, 5)
        assert {(await each).reason for each in foreign} == {"not_your_unit"}
        assert {(await each).reason for each in scripted} == {"script_only"}
        assert after.entities().tolist() == before.entities().tolist()


async def test_a_route_query_changes_nothing(host):
    server = await host(two_camps())
    async with wayfield.lobby(server.address) as lobby:
        admin = await lobby.create(paused=True, players=1)
        async with wayfield.connect(server.address, match=admin.id) as game:
            await anext(game)
            state = only_match(server)._recorded.game.save()
            route = await game.route(SCOUT, (512, 1220))
            assert len(route) > 1 and route[-1] == (512, 1220)
            for unit, to in ((ENEMY, (5, 5)), (SCOUT, (1e30, 5)), (SCOUT, (float("nan"), 5))):
                with pytest.raises(wayfield.ServerError) as refusal:
                    await game.route(unit, to)
                assert refusal.value.code == "no_route"
            assert only_match(server)._recorded.game.save() == state


async def test_script_orders_are_applied_and_recorded(host):
    server = await host(two_camps())
    async with wayfield.lobby(server.address) as lobby:
        admin = await lobby.create(paused=True, players=1)
        async with wayfield.connect(server.address, match=admin.id) as game:
            await anext(game)
            replay = only_match(server).replay
            good = await admin.send(
                {"type": "spawn", "kind": "knight", "owner": 0, "at": [900, 300]}
            )
            bad = await admin.send({"type": "spawn", "kind": "dragon", "at": [900, 300]})
            assert await admin.step() == await good == 1
            with pytest.raises(wayfield.ServerError, match="unknown_kind"):
                await bad
            assert len((await anext(game)).entities("knight")) == 1
            await admin.end()
    assert verdict(replay).ok
    assert [each.player for _, each in ReplayFile(replay).orders()] == [None, None]


async def test_oversized_join_data(host, monkeypatch):
    from wayfield_protocol.scenario import Ground, Placement, Player, Rules, Scenario

    side, corners = MAP_CELLS_MAX, bytes(2 * (MAP_CELLS_MAX // 4 + 1) ** 2)
    ground = Ground(
        side, side, bytes(side**2), costs=b"\1" * side**2, heights=corners, water=corners
    )
    crowd = tuple(
        Placement("peasant", (100 + number % 512 * 120, 100 + number // 512 * 240), 0)
        for number in range(ENTITIES_MAX)
    )
    largest = Scenario(ground, rules=Rules(fog=False), players=(Player(),), entities=crowd)
    monkeypatch.setattr("wayfield_server.catalogue.load_scenario", lambda *_: largest)
    server = await host(mode="step")
    async with fault_proxy(server.address) as proxy:
        proxy.down.fragment_bytes = 1400
        async with wayfield.connect(proxy.address) as game:
            view = await anext(game)
            assert game.scenario.ground == ground and view.tick == 0
            assert view.rows["id"].tolist() == list(range(1, ENTITIES_MAX + 1))
            assert view.entities()[["x", "y"]][-1].tolist() == crowd[-1].at
            assert (await anext(game)).tick == 1 and proxy.connections == 1


@pytest.mark.parametrize("level", [0, 1, 2, 3])
async def test_harvest_diagnostics(host, caplog, level):
    caplog.set_level(logging.INFO, "wayfield")
    order = {"tick": 0, "player": 1, "type": "harvest", "units": [ENEMY], "target": MINE}
    server = await host(two_camps(order=[order]), players=1, mode="step", log_harvest=level)
    async with wayfield.connect(server.address) as game:
        await view_at(game, 120)
    logged = [(each.message, each.fields) for each in caplog.records if "harvest" in each.message]
    by_level = [{"harvest_phase", "harvest_deposited"}, {"harvest_approach"}, {"harvest_footprint"}]
    assert {event for event, _ in logged} == set().union(*by_level[:level])
    if level == 3:
        phases = [fields["now"] for event, fields in logged if event == "harvest_phase"]
        assert phases[0] == "to_mine" and phases.index("in_mine") < phases.index("returning")
        footprint = next(fields for event, fields in logged if event == "harvest_footprint")
        assert footprint["rows"] == game.scenario.kinds["gold_mine"].footprint


async def test_route_wait_diagnostics(host, caplog):
    caplog.set_level(logging.INFO, "wayfield")
    terrain = "\n".join(["." * 61] + ["." * 30 + "#" + "." * 30] * 59)
    scenario = field(("peasant", 0, 100, 100), rules={"routing": "field", "path_work_budget": 256})
    del scenario["size"]
    server = await host(scenario | {"terrain": terrain}, mode="step", log_route_waits=True)
    async with wayfield.connect(server.address) as game:
        await game.send({"type": "move", "units": [1], "to": [1800, 100]})
        await asyncio.wait_for(view_at(game, 100), 30)
    begin, end = (each.fields for each in caplog.records if "route_wait" in each.message)
    assert end["ticks"] == end["tick"] - begin["tick"] > 1
    assert (end["unit"], end["displacement"], begin["depth"]) == (1, 0, 1)
    assert metric(server, "route_wait_ticks_sum") == end["ticks"]
