"""One unit's walk: turning, routes, arrival and the script orders."""

import numpy as np
import pytest

from tests.sim.stage import Stage, peasant, terrain, thing
from wayfield import Wait
from wayfield_sim.movement.placing import UNSTUCK_CANDIDATES, spiral_on

pytestmark = pytest.mark.usefixtures("each_model")

WALL = terrain(64, 48, ("#", 30, 0, 32, 40))


def test_a_unit_walks_on_the_tick_it_is_ordered_and_arrives_exactly():
    stage = Stage([peasant(200, 400)])
    stage.order("move", 1, to=[390, 400])
    stage.step()
    assert stage.at(1) == (219, 400)
    assert stage.settle(20) == 9
    assert stage.at(1) == (390, 400)
    assert stage.reasons("order_done") == ["arrived"]


def test_it_turns_before_it_walks_and_never_steps_along_its_lagging_facing():
    stage = Stage([peasant(600, 400, facing=0)])
    stage.order("move", 1, to=[300, 400])
    stage.settle(40)
    # 180 degrees at 34.4 a tick: the error is first under the window of 60 on the fourth tick.
    assert stage.history(1, "wait")[:4] == [Wait.TURNING] * 3 + [Wait.NONE]
    track = stage.track(1)
    assert (np.diff(track[:, 0]) <= 0).all() and (track[:, 1] == 400).all()


def test_a_zero_window_turns_but_holds():
    stage = Stage([peasant(600, 400, facing=0)])
    stage.script("set_prop_window", 1, value=0)
    stage.order("move", 1, to=[600, 900])
    stage.step(20)
    assert (stage.at(1), stage[1]["facing"], stage[1]["wait"]) == ((600, 400), 90, Wait.PROPULSION)
    stage.script("set_prop_window", 1, value=60)
    stage.settle(40)
    assert stage.at(1) == (600, 900)


@pytest.mark.parametrize("order", ["move", "attack_move", "patrol"])
def test_point_orders_route_with_the_units_radius(order):
    ground = terrain(64, 48, ("#", 30, 0, 32, 40), (".", 30, 10, 32, 11))
    stage = Stage([peasant(700, 336), thing("footman", 700, 500, 0)], ground)
    stage.order(order, 1, to=[1300, 336])
    stage.order(order, 2, to=[1300, 500])
    stage.until(lambda: stage.at(2) == (1300, 500), 120)
    assert stage.track(1)[:, 1].max() == 336  # straight through the one-cell gap
    assert stage.track(2)[:, 1].max() >= 40 * 32 + 31


def test_an_unreachable_click_ends_at_the_closest_reachable_point():
    stage = Stage(
        [peasant(200, 400), thing("footman", 200, 800, 0)], terrain(64, 48, ("#", 30, 0, 32, 48))
    )
    stage.order("move", 1, to=[1500, 400])
    stage.order("move", 2, to=[1500, 800])
    stage.settle(80)
    assert stage.distance(1, (960 - 16, 400)) <= 16
    assert stage.distance(2, (960 - 31, 800)) <= 32
    assert stage.reasons("order_done") == ["closest_reachable"] * 2


def test_a_wall_that_closes_the_way_ends_the_move_at_its_near_side():
    stage = Stage([peasant(200, 400)], terrain(64, 48, ("#", 30, 0, 34, 20), ("#", 30, 24, 34, 48)))
    stage.order("move", 1, to=[1500, 400])
    stage.step(5)
    stage.script("spawn", kind="farm", at=[1024, 704])
    stage.settle(100)
    assert stage.at(1)[0] < 960 and stage.reasons("order_done") == ["closest_reachable"]


def test_a_building_on_the_destination_ends_the_move_beside_it():
    stage = Stage([peasant(200, 400)])
    stage.order("move", 1, to=[1024, 384])
    stage.step(5)
    stage.script("spawn", kind="farm", at=[1024, 384])
    stage.settle(100)
    assert stage.distance(1, (1024, 384)) < 100
    stage.assert_nobody_in_a_wall()


def test_each_class_keeps_to_its_own_ground():
    ground = terrain(64, 48, ("~", 20, 0, 44, 48), ("X", 30, 20, 34, 28))
    units = [
        thing(k, x, 768, 0)
        for k, x in [("footman", 100), ("gryphon", 200), ("myrmidon", 300), ("frigate", 750)]
    ]
    stage = Stage(units, ground)
    for unit in (1, 2, 3, 4):
        stage.order("move", unit, to=[1900, 300 * unit])
    stage.settle(300)
    assert stage.at(1)[0] <= 640 - 31 and 1300 < stage.at(4)[0] <= 1408 - 48
    assert (stage.at(2), stage.at(3)) == ((1900, 600), (1900, 900))


@pytest.mark.parametrize(
    ("mover", "stander", "blocks"),
    [
        ("footman", "footman", True),
        ("footman", "frigate", False),
        ("footman", "gryphon", False),
        ("frigate", "footman", False),
        ("frigate", "frigate", True),
        ("gryphon", "footman", False),
        ("gryphon", "gryphon", True),
        ("myrmidon", "footman", True),
        ("myrmidon", "frigate", True),
    ],
)
def test_units_collide_only_within_a_domain(mover, stander, blocks):
    stage = Stage(
        [thing(mover, 200, 700, 0), thing(stander, 700, 700, 0)],
        terrain(64, 48, (",", 0, 0, 64, 48)),
    )
    stage.order("hold", 2)
    stage.order("move", 1, to=[1200, 700])
    stage.settle(150, [1])
    assert stage.at(1) == (1200, 700) and stage.at(2) == (700, 700)
    assert (stage.track(1)[:, 1] != 700).any() == blocks


def test_a_distant_block_keeps_the_order_and_names_the_blocker():
    corridor = terrain(64, 48, ("#", 10, 0, 50, 48), (".", 10, 20, 50, 21))
    stage = Stage([peasant(100, 656), peasant(700, 656, 1)], corridor)
    stage.order("move", 1, to=[1900, 656])
    stage.step(200)
    assert stage.history(1, "wait")[-1] == Wait.UNIT and stage.history(1, "blocker")[-1] == 2
    assert stage.at(2) == (700, 656)
    stage.script("remove", target=2)
    stage.settle(100)
    assert stage.at(1) == (1900, 656)


def test_a_taken_destination_settles_beside_it():
    stage = Stage([peasant(200, 400), peasant(600, 400)])
    stage.order("move", 1, to=[600, 400])
    stage.settle(50)
    assert stage.distance(1, (600, 400)) < 64 and stage.at(2) == (600, 400)
    assert stage.reasons("order_done") == ["settled"]


def test_queued_orders_each_end_once_even_when_the_first_place_is_contested():
    stage = Stage([peasant(200, 400), peasant(600, 800, facing=270)])
    stage.order("move", 1, to=[600, 400])
    stage.order("move", 1, to=[600, 100], queue=True)
    stage.order("move", 2, to=[600, 400])
    stage.settle(100)
    assert len(stage.of("order_done", 1)) == 2 and stage.at(1) == (600, 100)


def test_a_new_order_replaces_the_queue_and_stop_ends_it():
    stage = Stage([peasant(200, 400)])
    stage.order("move", 1, to=[600, 400])
    stage.order("move", 1, to=[600, 900], queue=True)
    stage.step(3)
    stage.order("stop", 1)
    stage.step(5)
    assert stage[1]["idle"] and stage.at(1) == (257, 400)


def test_repeating_an_order_every_tick_changes_nothing():
    once, always = (Stage([peasant(200, 400), peasant(260, 400)], WALL) for _ in range(2))
    once.order("move", [1, 2], to=[1500, 400])
    for _ in range(60):
        always.order("move", [1, 2], to=[1500, 400])
        once.step(), always.step()
    assert once.sim.state_hash() == always.sim.state_hash()


def test_a_group_keeps_its_order_and_the_pace_of_its_slowest():
    stage = Stage([peasant(200, 400), thing("knight", 200, 544, 0)])
    stage.order("move", [1, 2], to=[1200, 472])
    stage.step(10)
    assert stage.at(1)[0] == stage.at(2)[0] and round(stage.distance(2, (200, 544))) == 190
    stage.settle(100)
    assert (stage.at(1), stage.at(2)) == ((1200, 436), (1200, 508))


def test_a_follower_keeps_up_and_waits_beside_its_leader():
    stage = Stage([peasant(500, 400), thing("footman", 200, 400, 0)], WALL)
    stage.order("move", 1, to=[1500, 400])
    stage.order("follow", 2, target=1)
    stage.settle(200, [1])
    stage.step(20)
    assert stage[2]["wait"] == Wait.LEADER and stage.distance(2, stage.at(1)) < 220
    stage.script("remove", target=1)
    stage.step()
    assert stage.reasons("order_done", 2) == ["target_gone"]


def test_a_patrol_goes_back_and_forth():
    stage = Stage([peasant(200, 400)])
    stage.order("patrol", 1, to=[400, 400])
    stage.step(100)
    xs = stage.track(1)[:, 0]
    assert (xs.min(), xs.max()) == (200, 400) and np.diff(xs > 300).sum() >= 6


def test_the_unstuck_spiral_runs_in_its_fixed_order():
    places = [(0, 0)]
    for candidate in range(UNSTUCK_CANDIDATES - 1):
        places.append(spiral_on(candidate, *places[-1]))
    assert places[:7] == [(0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1)]
    assert places[-1] == (2, -9) and len(set(places)) == UNSTUCK_CANDIDATES


def test_set_position_finds_room_and_set_xy_does_not():
    stage = Stage([peasant(200, 400), peasant(300, 400), thing("farm", 1024, 768, 0)])
    stage.script("set_position", 1, to=[1024, 768])
    stage.script("set_xy", 2, to=[1024, 768])
    stage.step(30)
    assert stage.at(1) == (1024 - 64, 768 - 128) and stage.at(2) == (1024, 768)
    stage.order("move", 2, to=[1500, 768])
    stage.settle(60)
    assert stage.at(2) == (1500, 768)


@pytest.mark.parametrize(
    ("kind", "to", "lands"),
    [
        ("gryphon", (112, 112), (112, 112)),  # over rock
        ("gryphon", (336, 112), (336, 48)),  # off the no-fly cell
        ("frigate", (600, 600), (600, 600)),  # on top of a walker
        ("frigate", (1200, 600), (1136, 472)),  # off another ship
    ],
)
def test_set_position_uses_the_units_own_class_and_domain(kind, to, lands):
    ground = terrain(64, 48, (",", 0, 0, 64, 48), ("#", 3, 3, 4, 4), ("X", 10, 3, 11, 4))
    stage = Stage(
        [thing(kind, 1700, 1200, 0), peasant(600, 600), thing("frigate", 1200, 600, 0)], ground
    )
    stage.script("set_position", 1, to=to)
    stage.step()
    assert stage.at(1) == lands


def test_a_failed_unstuck_search_keeps_the_point_asked_for():
    stage = Stage([peasant(48, 48)], terrain(96, 96, ("#", 4, 0, 96, 96)))
    stage.script("set_position", 1, to=[2000, 2000])
    stage.step()
    assert stage.at(1) == (2000, 2000)


def test_overlap_left_by_set_xy_clears_by_itself():
    stage = Stage([peasant(100 + 50 * i, 100) for i in range(6)])
    stage.script("set_xy", [1, 2, 3, 4, 5, 6], to=[600, 600])
    stage.step()
    assert len(stage.overlaps) == 15
    stage.until(lambda: not stage.overlaps, 60)


def test_with_pathing_off_a_unit_walks_through_everything():
    stage = Stage([peasant(700, 400), peasant(850, 400)], WALL)
    stage.script("set_pathing", 1, value=False)
    stage.order("move", 1, to=[1200, 400])
    stage.settle(40)
    assert stage.at(1) == (1200, 400) and (stage.track(1)[:, 1] == 400).all()


RIVER = terrain(64, 48, ("~", 28, 0, 36, 48))


def test_a_bridge_carries_walkers_at_its_height_and_none_once_dead():
    stage = Stage(
        [peasant(600, 768), thing("bridge", 1024, 768), thing("frigate", 1024, 768, 0)], RIVER
    )
    stage.order("move", 1, to=[1500, 768])
    stage.until(lambda: stage.at(1)[0] > 1000, 40)
    assert (stage.tracks[0]["z"][0], stage[1]["z"], stage[3]["z"]) == (0, 56, 0)
    stage.script("remove", target=2)
    stage.settle(60)
    assert stage[1]["z"] == 0 and stage.of("displaced", 1)
    stage.assert_nobody_in_a_wall()


def test_an_elevator_lifts_what_is_within_a_radius_of_its_deck():
    stage = Stage(
        [
            thing("elevator", 1024, 768),
            peasant(1024, 768),
            peasant(1024 + 140, 768),
            peasant(1024, 768 + 150),
        ]
    )
    for level, z in ((2, 128), (3, 256), (1, 0)):
        stage.script("set_elevator", 1, value=level)
        stage.step()
        assert [stage[unit]["z"] for unit in (2, 3, 4)] == [z, z, 0]


def test_a_gate_takes_a_unit_from_its_entry_rectangle_and_does_not_chain():
    gates = [
        thing("way_gate", 640, 768, exit=[1600, 768]),
        thing("way_gate", 1600, 768, exit=[100, 100]),
    ]
    stage = Stage([*gates, peasant(100, 768), peasant(100, 900)], RIVER)
    stage.order("use_gate", [3, 4], target=1)
    stage.settle(60)
    stage.step(10)
    assert {stage.at(3), stage.at(4)} == {(1600, 768), (1600, 704)}
    assert 440 <= stage.track(3)[stage.track(3)[:, 0] < 1000][:, 0].max() < 460


def test_a_gate_that_cannot_be_reached_fails_the_order():
    stage = Stage([thing("way_gate", 1600, 768, exit=[100, 100]), peasant(100, 768)], RIVER)
    stage.order("use_gate", 2, target=1)
    stage.settle(5)
    assert stage.reasons("order_failed") == ["route_unreachable"]
