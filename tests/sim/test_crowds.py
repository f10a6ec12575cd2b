"""Units among other units."""

import numpy as np
import pytest

from tests.sim.scenes import settle_by_a_cliff
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield import Wait
from wayfield_protocol.codes import OrderType, RouterKind

CORRIDOR = terrain(64, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 21))


def test_a_walker_queues_four_ticks_behind_its_own_stream_then_passes_right():
    stage = Stage([peasant(200, 400), peasant(234, 400)])
    stage.script("set_prop_window", 2, value=0)
    stage.order("move", 2, to=[1500, 400])
    stage.step()
    stage.order("move", 1, to=[900, 400])
    stage.step(5)
    assert stage.history(1, "wait")[1:5] == [Wait.UNIT] * 4
    assert stage.at(1)[1] < 400
    stage.settle(60, [1])


def test_opposing_walkers_pass_at_once_each_on_its_right():
    stage = Stage([peasant(200, 400), peasant(600, 400, facing=180)])
    stage.order("move", 1, to=[600, 400])
    stage.order("move", 2, to=[200, 400])
    stage.settle(30)
    assert Wait.UNIT not in stage.history(1, "wait") + stage.history(2, "wait")
    assert stage.track(1)[:, 1].max() == 400 == stage.track(2)[:, 1].min()


def test_alternating_slide_goes_left_first():
    stage = Stage([peasant(200, 400), peasant(400, 400, 1)], crowd_policy="alternating_slide")
    stage.order("move", 1, to=[600, 400])
    stage.settle(30)
    assert stage.track(1)[:, 1].min() == 400 < stage.track(1)[:, 1].max()


@pytest.mark.parametrize(("ahead", "slides"), [("peasant", False), ("knight", True)])
def test_a_faster_mover_tries_only_the_inner_rings_round_a_slower_one(ahead, slides):
    gap = 32 + {"peasant": 16, "knight": 32}[ahead]
    stage = Stage(
        [thing("knight", 200, 400, 0), thing(ahead, 200 + gap, 400, 0)],
        crowd_policy="alternating_slide",
    )
    stage.script("set_prop_window", 2, value=0)
    stage.order("move", 2, to=[1500, 400])
    stage.order("move", 1, to=[900, 400])
    stage.step(3)
    assert (stage.at(1) != (200, 400)) == slides


def test_direct_wait_deadlocks_head_on():
    stage = Stage([peasant(200, 400), peasant(600, 400)], crowd_policy="direct_wait")
    stage.order("move", 1, to=[900, 400])
    stage.order("move", 2, to=[100, 400])
    stage.step(100)
    assert (stage.history(1, "blocker")[-1], stage.history(2, "blocker")[-1]) == (2, 1)


def test_an_idle_friend_steps_out_of_a_corridor_by_legal_steps():
    stage = Stage([peasant(300, 656), peasant(900, 656)], CORRIDOR)
    stage.order("move", 1, to=[1800, 656])
    stage.settle(150, [1])
    assert stage.at(1) == (1800, 656)
    assert np.hypot(*np.diff(stage.track(2), axis=0).T).max() <= 19
    assert all(stage.history(2, "order")) is False and not stage.of("order_done", 2)
    stage.assert_nobody_in_a_wall()


@pytest.mark.parametrize("owner", [0, 1])
def test_an_enemy_or_a_unit_on_hold_never_steps_aside(owner):
    stage = Stage([peasant(300, 656), peasant(900, 656, owner)], CORRIDOR)
    if owner == 0:
        stage.order("hold", 2)
    stage.order("move", 1, to=[1800, 656])
    stage.step(150)
    assert stage.at(2) == (900, 656) and stage[1]["wait"] == Wait.UNIT


@pytest.mark.parametrize("owner", [0, 1])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_two_squads_swap_ends_of_a_corridor(width, owner):
    ground = terrain(64, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 20 + width))
    squads = block("peasant", 300, 600, 3, 6, 40) + block("peasant", 1500, 600, 3, 6, 40, owner)
    stage = Stage(squads, ground)
    stage.order("move", list(range(1, 7)), to=[1750, 656])
    stage.order("move", list(range(7, 13)), owner, to=[150, 656])
    stage.settle(500)
    assert all(
        stage.distance(unit, (1750 if unit < 7 else 150, 656)) < 160 for unit in range(1, 13)
    )
    stage.assert_nobody_in_a_wall()


def test_a_unit_in_a_dead_end_gets_out_past_one_with_a_better_rank():
    ground = terrain(64, 48, ("#", 20, 0, 64, 48), (".", 20, 20, 40, 21))
    stage = Stage([peasant(300, 656), peasant(1200, 656)], ground)
    stage.order("move", 1, to=[1264, 656])
    stage.step(20)
    stage.order("move", 2, to=[100, 100])
    stage.settle(300)
    assert stage.at(2) == (100, 100) and stage.at(1) == (1264, 656)


def test_a_pinned_unit_takes_the_hull_route_out_of_a_cup_of_enemies():
    back = [peasant(900, 560 + 32 * i, 1) for i in range(14)]
    sides = [peasant(868 - 32 * i, y, 1) for i in range(6) for y in (560, 976)]
    stage = Stage([peasant(500, 768), *back, *sides])
    stage.order("move", 1, to=[1300, 768])
    stage.settle(200)
    assert stage.at(1) == (1300, 768) and RouterKind.HULL in stage.history(1, "router")


def test_friends_queue_at_the_near_bridge_rather_than_walk_to_a_far_one():
    ground = terrain(64, 96, ("~", 28, 0, 36, 96), (".", 28, 10, 36, 12), (".", 28, 72, 36, 76))
    stage = Stage(block("peasant", 400, 250, 4, 20, 44), ground)
    stage.order("move", list(range(1, 21)), to=[1600, 352])
    stage.settle(300)
    assert max(rows["y"].max() for rows in stage.tracks) < 800 * 256
    assert (stage.sim.entities()["x"] > 1300).all()


@pytest.mark.parametrize("together", [True, False])
def test_forty_units_sent_to_one_point_by_a_cliff_settle_and_stay(together):
    settle_by_a_cliff(together, 250, 10)


SOLID_POLICIES = ("queue_pass_right", "alternating_slide", "direct_wait")


def barred_in_a_corridor(barrier, policy, walkers=1):
    """Unit 1 plugs the corridor, and the others are sent through it."""
    entities = [peasant(900, 656, int(barrier == "enemy"))]
    entities += block("peasant", 300, 600, 2, walkers, 48)
    if barrier == "worker":
        entities.append(thing("tree", 900, 736, amount=10_000))
    kinds = {"peasant": {"damage": 0, "acquire": 0, "lumber_load": 1000}}
    stage = Stage(entities, CORRIDOR, [{}, {}], kinds, crowd_policy=policy)
    if barrier == "hold":
        stage.order("hold", 1)
    elif barrier == "worker":
        stage.order("harvest", 1, target=len(entities))
    stage.order("move", list(range(2, 2 + walkers)), to=[1800, 656])
    return stage


@pytest.mark.parametrize("policy", SOLID_POLICIES)
@pytest.mark.parametrize("barrier", ["enemy", "hold", "worker"])
def test_a_barred_unit_names_its_barrier_once_and_keeps_its_order(barrier, policy):
    stage = barred_in_a_corridor(barrier, policy)
    stage.step(600)
    assert [(event.entity, event.target) for event in stage.of("blocked")] == [(2, 1)]
    assert stage.at(1) == (900, 656) and stage[2]["order"] == OrderType.MOVE
    stage.script("remove", target=1)
    stage.settle(100, [2])
    assert stage.at(2) == (1800, 656) and len(stage.of("blocked")) == 1


@pytest.mark.parametrize("policy", SOLID_POLICIES)
def test_each_of_a_barred_squad_names_the_barrier_and_not_the_friend_ahead(policy):
    stage = barred_in_a_corridor("hold", policy, walkers=6)
    stage.step(300)
    told = stage.of("blocked")
    assert {(event.entity, event.target) for event in told} == {(unit, 1) for unit in range(2, 8)}
    stage.step(300)
    assert stage.of("blocked") == told


@pytest.mark.parametrize("policy", SOLID_POLICIES)
def test_a_unit_that_has_got_on_tells_of_the_next_barrier(policy):
    entities = [peasant(300, 656), peasant(800, 656), peasant(1100, 656)]
    stage = Stage(entities, CORRIDOR, crowd_policy=policy)
    stage.order("hold", [2, 3])
    stage.order("move", 1, to=[1800, 656])
    stage.step(150)
    stage.script("remove", target=2)
    stage.step(150)
    assert [event.target for event in stage.of("blocked", 1)] == [2, 3]


@pytest.mark.parametrize("policy", SOLID_POLICIES[:2])
def test_a_unit_with_a_way_round_is_not_blocked(policy):
    ground = terrain(48, 48, ("#", 22, 0, 26, 48), (".", 22, 10, 26, 11), (".", 22, 40, 26, 43))
    stage = Stage([peasant(300, 336), peasant(768, 336)], ground, crowd_policy=policy)
    stage.order("hold", 2)
    stage.order("move", 1, to=[1200, 336])
    stage.settle(300, [1])
    assert stage.at(1) == (1200, 336) and stage.of("blocked") == []
