"""The cheap way of taking a tick must send and record the very bytes that the general way does."""

import pytest

import wayfield
from tests.sim.armoury import battle_scenario
from tests.sim.busy import busy_scenario
from wayfield_protocol.encodings import JSON, MSGPACK
from wayfield_protocol.orders import parse_order
from wayfield_server.quiet_ticks import QuietTicks
from wayfield_server.recorded_game import RecordedGame, ViewKey
from wayfield_server.seats import QueuedOrder
from wayfield_server.subscribers import Plan

TICKS = 700
SPAWN = {"type": "spawn", "kind": "footman", "owner": 1, "at": [2400, 1200]}
ORDERS = {
    100: [SPAWN] * 300,  # more than the tables have room for
    101: [{"type": "set_vars", "values": {"n": 1}, "public": ["n"]}],
    400: [{"type": "set_vars", "values": {"secret": 2}}],
}


def plan_of(*forms):
    return Plan([(ViewKey(player, keyframe), to) for player, keyframe, to in forms], [])


BOTH, FIRST = plan_of((0, False, MSGPACK), (1, False, MSGPACK)), plan_of((0, False, MSGPACK))
PLANS = {  # from each tick on
    0: plan_of((0, True, MSGPACK), (1, True, MSGPACK)),
    1: BOTH,
    450: FIRST,
    470: plan_of((0, False, MSGPACK), (1, True, JSON), (None, True, MSGPACK)),
    471: plan_of((0, False, MSGPACK), (1, False, JSON)),
    475: Plan([(ViewKey(None, False, lockstep=True), MSGPACK)], []),
    476: plan_of((0, True, MSGPACK), (1, True, MSGPACK)),
    477: BOTH,
    480: plan_of((0, False, MSGPACK), (1, False, MSGPACK), (None, True, MSGPACK)),
    481: BOTH,
}


def play(path, scenario, track, quiet_ticks):
    """Every view, and how many ticks were quiet."""
    recorded, views, count = RecordedGame.create(path, scenario, 3, track, {}), [], 0
    for tick in range(TICKS):
        plan = PLANS[max(each for each in PLANS if each <= tick)]
        orders = [QueuedOrder(None, 0, parse_order(each)) for each in ORDERS.get(tick, ())]
        payloads = None
        if quiet_ticks and not orders:
            payloads = quiet_ticks.step(recorded, plan)
        else:
            recorded.step(orders)
        count += payloads is not None
        views += payloads or plan.encode(recorded.view)
    recorded.recorder.close()
    return views, count


@pytest.mark.parametrize(
    ("scenario", "track"),
    [
        (busy_scenario, True),
        (busy_scenario, False),
        (lambda: busy_scenario(fog=False, crowd_policy="flow"), True),
        (battle_scenario, True),
    ],
)
def test_views_and_replay_are_the_same_either_way(tmp_path, scenario, track):
    scenario, paths = scenario(), (tmp_path / "general.wfr", tmp_path / "quiet.wfr")
    general, _ = play(paths[0], scenario, track, None)
    quiet, count = play(paths[1], scenario, track, QuietTicks())
    assert TICKS // 8 < count < TICKS - 20
    assert quiet == general
    assert paths[1].read_bytes() == paths[0].read_bytes()


def test_a_clone_leaves_its_originals_watches_alone():
    sim = wayfield.Simulation(busy_scenario(), seed=3)
    sim.run(60)
    sim.quiet_steps()
    twin = sim.clone()
    twin.step()
    assert (sim.tick, twin.tick) == (60, 61)
