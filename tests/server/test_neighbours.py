"""No match holds up another. Work costs what the simulated clock is told that it does."""

import asyncio
import threading
from contextlib import AsyncExitStack
from itertools import pairwise

import pytest

import wayfield
from tests.server.helpers import DUEL, field, metric, saved, until, view_at
from wayfield_protocol.limits import MAP_CELLS_MAX
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.scenario import Scenario
from wayfield_server import match_registry, recording, scheduler
from wayfield_server.catalogue import Catalogue
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.scheduler import Scheduler, Share
from wayfield_server.server import serving
from wayfield_server.settings import Settings

HEAVY_SEED = 13
PEASANT = field(("peasant", 0, 200, 200))
CROWD = [("peasant", 0, 100 + 64 * n, 200) for n in range(40)]


def slow_down(monkeypatch, clock, seconds, from_tick=0):
    """Each step of a match with the heavy seed takes this long."""
    step = wayfield.Simulation.step

    def slow_step(game):
        if game.seed == HEAVY_SEED and game.tick >= from_tick:
            clock.spend(seconds)
        return step(game)

    monkeypatch.setattr(wayfield.Simulation, "step", slow_step)


async def seated(stack, server, **terms):
    async with wayfield.lobby(server.address) as lobby:
        made = await lobby.create(**terms)
    joining = wayfield.connect(server.address, match=made.id, reconnect_seconds=0)
    game = await stack.enter_async_context(joining)
    await anext(game)
    return game


async def seconds_for(work):
    began = asyncio.get_running_loop().time()
    await work
    return asyncio.get_running_loop().time() - began


async def test_heavy_matches_slow_down_alone(host, clock, monkeypatch):
    server = await host(PEASANT)
    slow_down(monkeypatch, clock, 4)
    async with AsyncExitStack() as stack:
        light = await seated(stack, server)
        heavy = [await seated(stack, server, seed=HEAVY_SEED) for _ in range(8)]
        await view_at(light, (await view_at(light, 0)).tick + 60)
        for _ in range(20):
            assert await seconds_for(anext(light)) < 0.15
            assert await seconds_for(light.route(1, (900, 300))) < 0.05
        assert await seconds_for(seated(stack, server)) < 0.1
        assert not metric(server, "overloaded")
        ticks = [server.registry.matches[each.match.id].tick_loop.tick for each in heavy]
        assert 1 <= min(ticks) <= max(ticks) <= 3
        clock.stop_spending()


async def test_large_matches_are_started_one_at_a_time_and_beside_light_ones(
    host, clock, monkeypatch, tmp_path
):
    monkeypatch.setattr(scheduler, "_cores", lambda: 2)
    monkeypatch.setattr(match_registry, "starting_seconds", lambda map: len(map.entities) - 1)
    create, starting, most = RecordedGame.create, set(), []

    def slow_create(path, scenario, *more):
        starting.add(path)
        most.append(len(starting))
        clock.spend(len(scenario.entities) > 1)
        starting.remove(path)
        return create(path, scenario, *more)

    monkeypatch.setattr(RecordedGame, "create", slow_create)
    (maps := tmp_path / "maps").mkdir()
    saved(maps, "large", field(*CROWD))
    server = await host(PEASANT, maps=maps)
    async with AsyncExitStack() as stack:
        large = asyncio.gather(*(seated(stack, server, map="large") for _ in range(4)))
        await asyncio.sleep(0.5)
        assert await seconds_for(seated(stack, server)) < 0.1
        await large
    assert most == [1, 2, 1, 1, 1]


async def set_up(clock, *jobs):
    """When each job, given as its arrival and its length, is done."""
    scheduler = Scheduler(cores=8)
    scheduler.meter = clock.meter

    async def run(arrival, seconds):
        await asyncio.sleep(arrival)
        await scheduler.set_up(Share(seconds), clock.spend, seconds)

    ends = await asyncio.gather(*(seconds_for(run(*job)) for job in jobs))
    scheduler.close()
    return ends


async def test_set_ups_take_turns_with_the_shorter_first_and_light_ones_go_at_once(bounded, clock):
    ends = await set_up(clock, (0, 1), (0.1, 3), (0.1, 2), (0.1, 0.01))
    assert ends == pytest.approx([1, 6, 3, 0.11], abs=0.05)


async def test_a_short_set_up_waits_only_half_a_second_for_a_far_longer_one(bounded, clock):
    ends = await set_up(clock, (0, 5), (0.1, 0.1), (0.1, 0.2))
    assert ends == pytest.approx([5, 0.6, 0.8], abs=0.05)


async def test_a_stream_of_short_set_ups_does_not_starve_a_long_one(bounded, clock):
    ends = await set_up(clock, (0.05, 0.5), *((0.09 * n, 0.1) for n in range(100)))
    assert 5 < ends[0] < 6 < ends[-1]


def test_a_map_is_expected_to_be_slow_only_until_it_has_been_read(tmp_path):
    catalogue = Catalogue(Settings(replays=tmp_path, map="skirmish-5v6"))
    assert catalogue.reading_seconds("two-fords", None) > scheduler.LIGHT_SECONDS_MAX
    catalogue.load("two-fords", None, {})
    assert catalogue.reading_seconds("two-fords", None) < scheduler.LIGHT_SECONDS_MAX / 10
    assert catalogue.reading_seconds("two-fords", 1) > scheduler.LIGHT_SECONDS_MAX


async def test_a_light_match_resumes_ahead_of_heavy_ones(host, clock, monkeypatch, tmp_path):
    settings = Settings(replays=tmp_path / "replays", map=saved(tmp_path, "arena", PEASANT))
    async with AsyncExitStack() as stack, serving(settings) as first:
        games = [await seated(stack, first, seed=seed) for seed in [HEAVY_SEED] * 6 + [1]]
        await view_at(games[-1], 10)
    slow_down(monkeypatch, clock, 4)
    second = await host(PEASANT)
    assert await seconds_for(until(lambda: second.registry.matches)) < 1
    assert list(second.registry.matches) == [games[-1].match.id]
    assert await seconds_for(seated(stack, second)) < 0.5
    await stack.aclose()
    clock.stop_spending()
    await until(lambda: len(second.registry._recovering) == 0)


async def test_matches_at_full_speed_take_turns_on_the_loop(host, clock, monkeypatch):
    server = await host(PEASANT)
    slow_down(monkeypatch, clock, 0.0025)
    async with AsyncExitStack() as stack:
        light = await seated(stack, server)
        await view_at(light, 2)  # a first tick is on a thread, which simulated time may outrun
        hasty = [await seated(stack, server, seed=HEAVY_SEED, paused=True) for _ in range(16)]
        for game in hasty:
            server.registry.matches[game.match.id].tick_loop.set_clock(False, 100)
        await asyncio.gather(*(view_at(game, 2) for game in hasty))
        await view_at(light, server.registry.matches[light.match.id].tick_loop.tick + 1)
        waits = [await seconds_for(anext(light)) for _ in range(5)]
        assert 0.08 < min(waits) <= max(waits) < 0.12
        clock.stop_spending()


async def test_threads_are_shared_by_cost_and_not_by_the_number_of_jobs(bounded, clock):
    scheduler, used = Scheduler(cores=2), {0.03: 0, 0.06: 0, 0.15: 0}
    scheduler.meter = clock.meter

    async def work(seconds):
        share = Share()
        share.job_seconds = seconds
        while sum(used.values()) < 4.5:
            await scheduler.run(share, clock.spend, seconds)
            used[seconds] += seconds

    assert await seconds_for(asyncio.gather(*map(work, used))) > 4.5
    scheduler.close()
    assert all(each == pytest.approx(1.5, abs=0.25) for each in used.values())


@pytest.mark.parametrize(
    ("side", "ordered", "on_loop"), [(160, 31, True), (160, 40, False), (MAP_CELLS_MAX, 31, False)]
)
async def test_only_a_tick_that_is_small_by_count_is_on_the_loop(
    host, monkeypatch, side, ordered, on_loop
):
    server = await host(field(*CROWD, size=(side, side)), mode="step")
    step, threads = wayfield.Simulation.step, []
    monkeypatch.setattr(
        wayfield.Simulation,
        "step",
        lambda game: threads.append(threading.current_thread()) or step(game),
    )
    async with wayfield.connect(server.address) as game:
        await view_at(game, 20)
        for unit in range(1, ordered + 1):
            await game.send({"type": "move", "units": [unit], "to": [4000, 100 * unit]})
        await anext(game)
    assert (threads[20] is threading.current_thread()) == on_loop


async def test_a_join_encodes_no_map_and_a_long_reply_goes_out_in_pieces(host, raw, monkeypatch):
    server = await host(field(*CROWD, size=(1024, 1024)), observers=True)
    monkeypatch.delattr(Scenario, "public")
    monkeypatch.delattr(Scenario.__base__, "public")
    client = await raw(server.address)
    (peer,) = server.registry.peers
    asking, taken = asyncio.create_task(client.ask("spectate", "joined")), [peer.link.taken]
    while not asking.done():
        await asyncio.sleep(0)
        taken.append(peer.link.taken)
    assert len(asking.result()["scenario"]["ground"]["cells"]) == 1024 * 1024
    assert max(b - a for a, b in pairwise(taken)) <= 64 * 1024


async def test_a_name_cannot_take_the_scenarios_place_in_joined(host):
    server = await host(DUEL)
    async with wayfield.connect(server.address, name="<the scenario>") as game:
        assert game.match.seats[0].name == "<the scenario>" and game.scenario.stacks


async def test_matches_that_start_together_save_at_different_ticks(host, monkeypatch, tmp_path):
    monkeypatch.setattr(recording, "SEGMENT_TICKS", 20)
    server = await host(PEASANT)
    async with AsyncExitStack() as stack:
        games = [await seated(stack, server, ticks=45) for _ in range(6)]
        paths = [server.registry.matches[each.match.id].replay for each in games]
        for game in games:
            async for _ in game:
                pass
    saves = [sorted(ReplayFile(path).checkpoints) for path in paths]
    assert len({ticks[0] for ticks in saves}) == 6
    for ticks in saves:
        assert ticks == list(range(ticks[0], 46, 20)) and 0 < ticks[0] <= 20


async def test_a_checkpoint_leaves_the_event_loop_once_one_has_been_slow(host, clock, monkeypatch):
    monkeypatch.setattr(recording, "SEGMENT_TICKS", 10)
    save, on_loop = wayfield.Simulation.save, []

    def third_is_slow(game, **options):
        on_loop.append(threading.current_thread() is threading.main_thread())
        clock.spend(0.01 * (len(on_loop) == 3))
        return save(game, **options)

    monkeypatch.setattr(wayfield.Simulation, "save", third_is_slow)
    async with AsyncExitStack() as stack:
        await view_at(await seated(stack, await host(PEASANT)), 50)
    assert on_loop[1:5] == [True, True, False, True]


async def test_an_overdue_tick_goes_before_a_fast_match_unless_it_has_used_far_more():
    scheduler, order = Scheduler(), []
    now = asyncio.get_running_loop().time()

    async def take_turn(name, seconds, overdue):
        (share := Share()).charge(seconds, now)
        await scheduler.loop_turn(share, overdue)
        order.append(name)

    waiting = ("heavy", 1, True), ("fast", 0.01, False), ("small", 0.04, True)
    await asyncio.gather(*(take_turn(*each) for each in waiting))
    scheduler.close()
    assert order == ["small", "fast", "heavy"]
