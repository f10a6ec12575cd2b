"""Jams that no single step clears, and other faults that soaks have found."""

import pytest

from benchmarks.jams import SWITCHED_OFF, Jam, judge, tuned
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import FrameCapture
from wayfield_protocol.limits import FINE


def test_a_walker_takes_a_far_gap_when_a_unit_on_hold_plugs_the_near_one():
    ground = terrain(48, 96, ("#", 22, 0, 26, 96), (".", 22, 10, 26, 11), (".", 22, 80, 26, 83))
    stage = Stage([peasant(300, 336), peasant(768, 336)], ground)
    stage.order("hold", 2)
    stage.order("move", 1, to=[1200, 336])
    stage.until(lambda: stage[1]["idle"], 400)
    assert (stage.at(1), stage.at(2)) == ((1200, 336), (768, 336))


@pytest.mark.parametrize("policy", ["flow", "queue_pass_right"])
def test_a_barred_walker_takes_a_new_destination_when_its_own_is_built_over(policy):
    ground = terrain(64, 32, ("#", 22, 0, 26, 32), (".", 22, 10, 26, 11))
    stage = Stage([peasant(300, 336), peasant(768, 336)], ground, crowd_policy=policy)
    stage.order("hold", 2)
    stage.order("move", 1, to=[1472, 640])
    stage.until(lambda: stage.of("blocked", 1), 200)
    stage.script("spawn", kind="town_hall", owner=0, at=[1472, 640])
    stage.step(2)
    row = stage.sim.observe()[0]
    assert not stage[1]["idle"]
    assert stage.sim.fits("peasant", row["goal_x"] / FINE, row["goal_y"] / FINE)


def test_a_walker_backs_out_of_a_dead_end_to_let_a_friend_out():
    """The passage narrows, so the footman can only leave it the way that the peasant came."""
    ground = terrain(40, 16, ("#", 16, 0, 32, 16), (".", 16, 8, 22, 10), (".", 22, 8, 32, 9))
    stage = Stage([peasant(200, 272), thing("footman", 672, 288, 0)], ground)
    stage.order("move", 1, to=[1200, 272])
    stage.settle(400)
    assert stage.at(1) == (1200, 272) and stage.at(2)[0] < 512


def test_a_move_says_that_it_is_blocked_and_waits_when_the_friend_has_nowhere_to_go():
    ground = terrain(32, 16, ("#", 0, 0, 32, 16), (".", 0, 8, 32, 9), (".", 14, 7, 17, 10))
    stage = Stage([peasant(100, 272), thing("siege_engine", 496, 272, 0)], ground)
    stage.order("move", 1, to=[900, 272])
    capture = FrameCapture(stage.sim, stage.sim.scenario)
    frames = [capture.frame(), *(capture.frame(stage.sim.step()) for _ in range(600))]
    assert [(e.type, e.target) for frame in frames for e in frame.events] == [("blocked", 2)]
    assert diagnose(stage.sim.scenario, frames) == []
    stage.script("remove", target=2)
    stage.settle(60)
    assert stage.at(1) == (900, 272)


def test_a_route_with_more_corners_than_one_plan_gives_is_walked_to_its_end():
    walls = [("#", x, (x // 4 % 2) * 3, x + 1, 7 + (x // 4 % 2) * 3) for x in range(4, 120, 4)]
    stage = Stage([peasant(48, 48)], terrain(124, 10, *walls))
    stage.order("move", 1, to=[3900, 48])
    stage.settle(1500)
    assert stage.at(1) == (3900, 48)


def test_a_crowd_of_attackers_finds_the_far_side_of_a_building():
    army = block("footman", 200, 200, 6, 24, 70)
    stage = Stage([*army, thing("farm", 1280, 896, 1)], kinds={"farm": {"hp": 1_000_000}})
    stage.order("attack", list(range(1, 25)), target=25)
    stage.step(400)
    near = [stage.at(each) for each in range(1, 25) if stage.distance(each, (1280, 896)) < 180]
    assert {(x > 1280, y > 896) for x, y in near} == {(a, b) for a in (0, 1) for b in (0, 1)}


@pytest.mark.parametrize(("x", "refused"), [(4096, False), (640, True)])
def test_a_site_is_refused_only_for_a_building_that_the_team_knows_of(x, refused):
    entities = [peasant(200, 200), thing("town_hall", x, 512, 1)]
    purse = {"gold": 500, "lumber": 500}
    stage = Stage(entities, terrain(160, 32), players=[purse, purse], fog=True)
    stage.order("build", 1, kind="farm", at=[x, 512])
    stage.settle(300)
    assert stage.reasons("order_refused" if refused else "order_failed") == ["site_blocked"]
    assert stage.sim.resources(0).gold == 500


def test_a_worker_on_hold_at_the_only_door_fails_the_order_with_a_reason():
    ground = terrain(48, 24, ("#", 12, 0, 48, 24), (".", 12, 11, 24, 12), (".", 24, 9, 28, 13))
    farm = thing("farm", 832, 352, 0, hp=100)
    stage = Stage(
        [farm, peasant(200, 368), peasant(752, 368)], ground, [{"gold": 500, "lumber": 500}]
    )
    stage.order("hold", 3)
    stage.order("repair", 2, target=1)
    stage.settle(120, [2])
    assert stage.reasons("order_failed") == ["movement_blocked"]


def test_two_columns_that_meet_in_single_file_both_get_through():
    ground = terrain(96, 32, ("#", 32, 0, 64, 32), (".", 32, 16, 64, 17))
    west, east = (block("peasant", x, 440, 2, 8, 48) for x in (800, 2200))
    stage = Stage([*west, *east], ground)
    stage.order("move", list(range(1, 9)), to=[2700, 528])
    stage.order("move", list(range(9, 17)), to=[300, 528])
    stage.settle(1500)
    assert [stage.at(unit)[0] > 1536 for unit in range(1, 17)] == [True] * 8 + [False] * 8
    assert stage.of("order_failed") == []


def test_the_doctor_finds_nothing_in_a_minute_of_a_crowded_siege():
    stage = Stage(
        [thing("farm", 1400, 768, 1), *block("footman", 200, 400, 5, 40, 70)],
        kinds={"farm": {"hp": 20_000}},
    )
    stage.order("attack", list(range(2, 42)), target=1)
    capture = FrameCapture(stage.sim, stage.sim.scenario)
    frames = [capture.frame(), *(capture.frame(stage.sim.step()) for _ in range(600))]
    assert diagnose(stage.sim.scenario, frames) == []


@pytest.mark.parametrize(("facing", "wide"), [(270, True), (315, False), (45, True), (135, False)])
def test_a_facing_half_way_between_two_quarters_turns_a_footprint_anticlockwise(facing, wide):
    wall = {"wall": {"footprint": ["######", "######"]}}
    stage = Stage([thing("wall", 512, 512, facing=facing)], kinds=wall)
    assert (stage.sim.fits("peasant", 512, 592), stage.sim.fits("peasant", 592, 512)) == (
        wide,
        not wide,
    )


def test_a_friend_too_wide_to_pass_a_hold_backs_out_for_one_that_fits():
    ground = terrain(64, 32, ("#", 20, 0, 40, 32), (".", 20, 15, 40, 17))
    entities = [peasant(1000, 496), thing("footman", 500, 512, 0), peasant(100, 512)]
    stage = Stage(entities, ground)
    stage.order("hold", 1)
    stage.order("move", 2, to=[1800, 512])
    stage.step(200)
    stage.order("move", 3, to=[1800, 528])
    stage.settle(400, [3])
    assert stage.at(3) == (1800, 528) and not stage[2]["idle"]


def test_generated_jams_that_lock_without_leading_end_with_it():
    jams = [Jam(seed).scenario() for seed in range(10)]
    with_it, without = (
        sum(judge(tuned(jam, SWITCHED_OFF[name]))[0] for jam in jams)
        for name in ("Nothing", "Leading past walkers")
    )
    assert with_it <= 1 and without >= 5
