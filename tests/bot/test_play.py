"""One bot in process and on a server."""

import asyncio

import pytest

import wayfield
from tests.server.conftest import bounded, clock, compiled, host  # noqa: F401
from tests.server.helpers import field, verdict
from wayfield_client.autoplay import autoplay

RAID = field(
    ("town_hall", 0, 600, 600),
    ("peasant", 0, 1000, 600),
    ("knight", 0, 2400, 600),
    ("peasant", 1, 2900, 600),
    ("farm", 1, 4800, 600),
    player=[{"gold": 500}, {}],
)


class Watcher:
    """Keeps every view, and gives some orders at the start."""

    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        if view.tick == 0 and view.player == 0:
            yield {"type": "train", "units": [1], "kind": "peasant"}
            yield wayfield.orders.Rally((1,), (900, 900))
            yield {"type": "stop", "units": [4]}


def facts(view):
    tables = view.rows.tobytes(), view.entities().tolist(), view.queues().tolist()
    told = view.tick, view.player, view.scenario, view.resources, view.stocks, view.hash
    return *told, view.events, view.rows.flags.writeable, *tables


async def test_a_bot_sees_the_same_views_in_process_and_on_a_server(host, tmp_path):  # noqa: F811
    local, remote = [Watcher(), Watcher()], [Watcher(), Watcher()]
    server = await host(RAID)
    wayfield.play(tmp_path / "arena.json", local, seed=5, ticks=151)
    async with wayfield.lobby(server.address) as lobby:
        match = await lobby.create("arena", mode="step", seed=5, ticks=150)

        async def sit(seat):
            async with wayfield.connect(server.address, match=match.id, seat=seat) as game:
                await autoplay(game, bot=remote[seat])

        await asyncio.gather(sit(0), sit(1))
    for ours, theirs in zip(local, remote, strict=True):
        assert list(map(facts, ours.views)) == list(map(facts, theirs.views))
    assert {"died", "order_refused"} <= {e.type for v in local[0].views for e in v.events}
    assert 5 not in local[0].views[0].rows["id"]


def test_play_records_a_replay_that_verifies(tmp_path):
    bot, path = wayfield.StandardBot(), tmp_path / "game.wfr"
    result = wayfield.play("two-fords", [bot, bot], seed=2, ticks=300, record=path)
    assert (result.winners, result.tick, result.decided) == ((), 300, False)
    assert all(each.gold_mined for each in result.resources)
    assert verdict(path).hash == result.hash
    assert wayfield.play("two-fords", [bot, bot], seed=2, ticks=300) == result


def test_a_hex_battle_is_played_to_a_win():
    result = wayfield.play("hex-skirmish", [wayfield.StandardBot(), wayfield.StandardBot()])
    assert (len(result.winners), result.decided) == (1, True)


@pytest.mark.parametrize(
    ("bots", "complaint"),
    [([Watcher], r"pass Watcher\(\)"), ([None, print], "bot 1 has no"), ([None] * 3, "3 players")],
)
def test_play_names_what_is_wrong_with_its_bots(bots, complaint):
    with pytest.raises(wayfield.InputError, match=complaint):
        wayfield.play("two-fords", bots)


def test_an_observers_view_has_every_stock_and_the_hash():
    sim = wayfield.Simulation(wayfield.load_scenario(RAID))
    assert ([each.gold for each in sim.view().stocks], sim.view().hash) == (
        [500, 0],
        sim.state_hash(),
    )
    with pytest.raises(wayfield.InputError, match="no player 2"):
        sim.view(2)
