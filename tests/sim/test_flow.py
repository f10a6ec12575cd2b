"""Units among other units, where friends are soft. `Stage` checks enemies and holds each tick."""

import math
import random

import numpy as np
import pytest

import wayfield
from benchmarks import finish_lines
from tests.sim.scenes import settle_by_a_cliff
from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield import Wait
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import FrameCapture
from wayfield_lab.why.rts import explain
from wayfield_protocol.codes import Phase, RouterKind
from wayfield_sim.compiler.store import as_array
from wayfield_sim.world.crowd.flow import Rest

pytestmark = pytest.mark.usefixtures("flow")

CORRIDOR = terrain(64, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 21))


def frames(stage, ticks):
    capture = FrameCapture(stage.sim, stage.sim.scenario)
    return [capture.frame(), *(capture.frame(stage.sim.step()) for _ in range(ticks))]


def overlaps(sim, share=1):
    units = sim.entities()
    units = units[units["radius"] > 0]
    points = np.column_stack([units["x"], units["y"]])
    return finish_lines.overlapping(points, units["radius"], share)


@pytest.mark.parametrize("case", finish_lines.CASES.values(), ids=finish_lines.CASES)
def test_a_crowd_crosses_its_line_in_time_and_comes_to_rest_apart(case):
    run = finish_lines.race(case, sim := case.simulation(50))
    assert run.ticks <= case.ticks_max and run.deep_pairs <= finish_lines.DEEP_PAIRS_MAX
    finish_lines.come_to_rest(sim)
    assert overlaps(sim) == 0 and not any(sim.world.awake)


def test_an_army_marches_through_idle_friends_who_all_go_back():
    sims = finish_lines.MARCH.simulation(50), finish_lines.MARCH_ALONE.simulation(50)
    slower, strays = finish_lines.march(*sims)
    assert slower <= 2.4 and strays == 0


def test_only_the_bundled_maps_and_those_that_ask_for_it_flow():
    policies = [
        wayfield.load_scenario(each).rules.crowd_policy
        for each in ("two-fords", "crater-lake", {"size": [8, 8]})
    ]
    assert policies == ["flow", "flow", "queue_pass_right"]


def test_an_idle_friend_in_a_corridor_is_squeezed_past_and_goes_back():
    stage = Stage([peasant(300, 656), peasant(900, 656)], CORRIDOR)
    stage.order("move", 1, to=[1800, 656])
    stage.settle(120)
    stage.step(20)
    assert (stage.at(1), stage.at(2)) == ((1800, 656), (900, 656))
    pushed = stage.track(2)
    assert 900 < pushed[:, 0].max() < 1000 and np.hypot(*np.diff(pushed, axis=0).T).max() <= 19


def test_a_zero_window_stops_a_units_own_steps_but_not_a_push():
    stage = Stage([peasant(700, 656), peasant(900, 656)], CORRIDOR)
    stage.script("set_prop_window", 2, value=0)
    stage.order("move", 2, to=[100, 656])
    stage.order("move", 1, to=[1800, 656])
    stage.settle(120, [1])
    rested = stage.at(2)
    stage.step(20)
    assert stage.at(2) == rested != (900, 656) and stage[2]["wait"] == Wait.PROPULSION


def test_a_friend_at_work_is_squeezed_past_and_never_moved():
    ground = terrain(64, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 21), (".", 28, 21, 32, 25))
    tree = thing("tree", 960, 736, amount=500)
    stage = Stage(
        [peasant(300, 656), peasant(960, 656), tree],
        ground,
        kinds={"peasant": {"lumber_load": 500}},
    )
    stage.order("harvest", 2, target=3)
    stage.order("move", 1, to=[1800, 656])
    stage.settle(150, [1])
    assert stage.at(1) == (1800, 656) and (stage.track(2) == (960, 656)).all()
    assert set(stage.history(2, "phase")) == {Phase.CHOPPING}


def test_allies_are_friends():
    stage = Stage([peasant(300, 656), peasant(900, 656, 1)], CORRIDOR, [{"team": 0}, {"team": 0}])
    stage.order("move", 1, to=[1800, 656])
    stage.settle(120)
    assert stage.at(1) == (1800, 656)


@pytest.mark.parametrize("owner", [0, 1, None])
def test_a_hold_an_enemy_or_a_neutral_is_named_once_and_the_order_is_kept(owner):
    stage = Stage([peasant(300, 656), peasant(900, 656, owner)], CORRIDOR)
    if owner == 0:
        stage.order("hold", 2)
    stage.order("move", 1, to=[1800, 656])
    stage.step(600)
    (blocked,) = stage.of("blocked")
    assert (blocked.entity, blocked.target) == (1, 2) and blocked.tick < 60
    assert stage.at(2) == (900, 656) and stage[1]["wait"] == Wait.UNIT
    stage.script("remove", target=2)
    stage.settle(60)
    assert stage.at(1) == (1800, 656)


def test_why_names_the_barrier():
    stage = Stage([peasant(300, 656), peasant(900, 656, 1)], CORRIDOR)
    stage.order("move", 1, to=[1800, 656])
    told = explain(stage.sim.scenario, frames(stage, 100), 1)
    assert told.blockers == [2] and "barred by peasant 2" in " ".join(told.sentences)


def test_an_army_behind_a_plug_waits_apart_and_goes_on_when_it_is_gone():
    stage = Stage([*block("peasant", 200, 450, 6, 60, 44), peasant(660, 656, 1)], CORRIDOR)
    stage.order("move", list(range(1, 61)), to=[1700, 656])
    stage.step(250)
    assert {event.entity for event in stage.of("blocked")} == set(range(1, 61))
    assert overlaps(stage.sim, 0.75) == 0
    stage.script("remove", target=61)
    stage.settle(400)
    assert (stage.sim.entities()["x"] > 1280).all()


def test_the_rear_of_a_barred_queue_closes_up_when_those_in_front_have_gone():
    lane = terrain(64, 48, ("#", 0, 0, 40, 48), (".", 0, 20, 40, 21))
    stage = Stage([*block("peasant", 100, 656, 20, 20, 40), peasant(1240, 656)], lane)
    stage.order("hold", 21)
    for unit in range(1, 21):
        stage.order("move", unit, to=[1800, 656])
    stage.step(100)
    assert stage[1]["wait"] == Wait.UNIT and stage.distance(1, (1240, 656)) > 400
    for unit in range(2, 21):
        stage.script("remove", target=unit)
    stage.step(40)
    assert stage.distance(1, (1240, 656)) < 280 and not stage.of("order_done", 1)


def test_a_search_for_walls_finds_a_friend_that_began_to_hold_before_a_restore():
    stage = Stage([peasant(300, 656), peasant(900, 656)], CORRIDOR)
    stage.order("hold", 2)
    stage.step()
    restored = wayfield.Simulation.restore(stage.sim.save())
    restored.submit(0, {"type": "move", "units": [1], "to": [1800, 656]})
    assert [each.target for each in restored.run(80) if each.type == "blocked"] == [2]


def test_the_hull_router_takes_a_unit_out_of_a_cup_of_enemies():
    back = [peasant(900, 560 + 32 * i, 1) for i in range(14)]
    sides = [peasant(868 - 32 * i, y, 1) for i in range(6) for y in (560, 976)]
    stage = Stage([peasant(500, 768), *back, *sides])
    stage.order("move", 1, to=[1300, 768])
    stage.settle(200)
    assert stage.at(1) == (1300, 768) and RouterKind.HULL in stage.history(1, "router")
    assert not stage.of("blocked")


@pytest.mark.parametrize("gap", [30, 34, 36, 45, 56])
@pytest.mark.parametrize("offset", [0, 7, 19])
def test_a_far_gap_in_a_line_of_holds_is_found_if_the_body_fits_it(gap, offset):
    middle = 1100 + offset
    ys = [middle + side * (gap / 2 + 16 + 32 * n) for side in (-1, 1) for n in range(40)]
    line = [peasant(900 + offset, y) for y in ys if 16 <= y <= 1520]
    stage = Stage([peasant(700, 300), *line])
    stage.order("hold", list(range(2, len(line) + 2)))
    stage.order("move", 1, to=[1100, 300])
    stage.step(200)
    assert (stage.at(1) == (1100, 300), bool(stage.of("blocked"))) == (gap > 32, gap < 32)


def test_enemy_columns_pass_each_other_where_there_is_room_for_two():
    ground = terrain(64, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 23))
    squads = block("peasant", 300, 600, 3, 6, 40) + block("peasant", 1500, 600, 3, 6, 40, 1)
    stage = Stage(squads, ground)
    stage.order("move", list(range(1, 7)), to=[1750, 688])
    stage.order("move", list(range(7, 13)), 1, to=[150, 688])
    stage.settle(300)
    assert [stage.at(unit)[0] > 960 for unit in range(1, 13)] == [True] * 6 + [False] * 6


@pytest.mark.parametrize("together", [True, False])
def test_forty_units_sent_to_one_point_by_a_cliff_settle_apart_and_stay(together):
    assert overlaps(settle_by_a_cliff(together, 150, 40).sim) == 0


def test_two_that_stand_abreast_in_a_passage_too_narrow_for_that_move_along_it():
    ground = terrain(64, 48, ("#", 20, 0, 40, 48), (".", 20, 20, 40, 23))
    stage = Stage([thing("footman", 200, 200, 0), thing("footman", 400, 200, 0)], ground)
    stage.script("set_xy", 1, to=[900, 671])
    stage.script("set_xy", 2, to=[900, 705])
    stage.step(60)
    assert overlaps(stage.sim) == 0


def test_units_that_are_told_to_hold_while_they_overlap_get_clear_first():
    stage = Stage(block("peasant", 100, 100, 4, 8, 50))
    stage.script("set_xy", list(range(1, 9)), to=[600, 600])
    stage.order("hold", list(range(1, 9)))
    assert diagnose(stage.sim.scenario, frames(stage, 100)) == [] and overlaps(stage.sim) == 0


def test_a_siege_surrounds_its_target_and_does_not_stack():
    farm = thing("farm", 1400, 768, 1)
    stage = Stage([farm, *block("footman", 200, 400, 5, 40, 70)], kinds={"farm": {"hp": 50_000}})
    stage.order("attack", list(range(2, 42)), target=1)
    assert diagnose(stage.sim.scenario, frames(stage, 600)) == []
    fighting = stage.sim.entities()[stage.sim.entities()["phase"] == Phase.FIGHTING]
    sides = {(x > 1400, y > 768) for x, y in fighting[["x", "y"]].tolist()}
    assert len(sides) == 4 and overlaps(stage.sim, 0.75) == 0


def test_nobody_outruns_its_speed_or_its_turn_rate_in_a_crush():
    case = finish_lines.CASES["pass"]
    sim = case.simulation(51)
    kinds = [sim.scenario.kinds[name] for name in sim.entities()["kind"]]
    steps, turns = np.array([(k.speed / 10, math.degrees(k.turn_rate)) for k in kinds]).T
    before = sim.entities()
    for _ in range(200):
        sim.step()
        now = sim.entities()
        assert (np.hypot(now["x"] - before["x"], now["y"] - before["y"]) <= steps + 0.02).all()
        assert (abs((now["facing"] - before["facing"] + 180) % 360 - 180) <= turns + 1.5).all()
        before = now


def test_a_unit_in_a_wall_leaves_an_enemy_that_has_nowhere_to_go():
    ground = terrain(64, 48, ("#", 20, 10, 27, 17), (".", 23, 13, 24, 14))
    stage = Stage([peasant(752, 432), peasant(200, 200, 1)], ground)
    stage.script("set_xy", 2, to=[760, 432])
    assert diagnose(stage.sim.scenario, frames(stage, 100)) == [] and overlaps(stage.sim) == 0
    assert stage.at(1) == (752, 432)


def test_a_follower_with_no_way_round_stays_at_the_nearest_place_that_it_found():
    """The only bridge is held, and the bank opposite its leader is far from that."""
    river = terrain(64, 48, ("~", 28, 0, 36, 48), (".", 28, 6, 36, 7))
    stage = Stage([peasant(1500, 300), peasant(300, 1200), peasant(1024, 208, 1)], river)
    stage.order("hold", 3, 1)
    stage.order("follow", 1, target=2)
    stage.step(400)
    assert stage.distance(1, (1168, 1200)) < 100
    assert (stage.track(1)[150:] == stage.at(1)).all()


def test_a_barred_follower_first_takes_even_a_small_gain():
    """Its way out of a bay is held, and the bay's far side is a cell nearer to its leader."""
    bay = terrain(64, 48, ("#", 8, 8, 16, 16), (".", 10, 10, 13, 14), (".", 10, 8, 11, 10))
    stage = Stage([peasant(368, 336), peasant(1500, 336), peasant(336, 304, 1)], bay)
    stage.order("hold", 3, 1)
    stage.order("follow", 1, target=2)
    stage.step(100)
    assert stage.at(1) == (400, 336) and len(stage.of("blocked", 1)) == 1


@pytest.mark.parametrize("count", [2, 3, 5])
def test_followers_do_not_take_turns_at_pushing_each_other_off_the_nearest_shore(count):
    ships = block("frigate", 1300, 300, count, count, 110)
    leaders = [peasant(200 + 40 * n, 710 - 30 * (n % 2)) for n in range(count)]
    stage = Stage([*ships, *leaders], terrain(64, 48, ("~", 30, 0, 64, 48)))
    for ship in range(1, count + 1):
        stage.order("follow", ship, target=ship + count)
    stage.step(500)
    assert all((stage.track(ship)[400:] == stage.at(ship)).all() for ship in range(1, count + 1))


def test_followers_that_crowd_a_shore_all_go_on_once_there_is_a_bridge():
    river = terrain(96, 48, ("~", 40, 0, 46, 48))
    stage = Stage([*block("footman", 1900, 500, 3, 9, 70), peasant(200, 768)], river)
    stage.order("follow", list(range(1, 10)), target=10)
    stage.step(150)
    stage.script("spawn", kind="bridge", at=[1376, 256])
    stage.step(300)
    assert all(stage.distance(unit, (200, 768)) < 450 for unit in range(1, 10))


def test_a_waiting_follower_that_is_pushed_aside_stays_out_of_the_way():
    stage = Stage([peasant(300, 656), peasant(900, 656), peasant(1020, 656)], CORRIDOR)
    stage.order("follow", 2, target=3)
    stage.order("move", 1, to=[1500, 656])
    stage.settle(150, [1])
    stage.step(40)
    assert stage[2]["wait"] == Wait.LEADER and stage.at(2)[0] > 900 and stage.at(3) == (1020, 656)


def test_a_wedged_attacker_leaves_past_the_friend_at_its_goal():
    ground = terrain(64, 48, ("#", 20, 10, 30, 30), (".", 24, 10, 26, 14))
    attackers = [thing("footman", 800, y, 0) for y in (352, 415, 416)]
    stage = Stage(
        [thing("footman", 800, 270, 1), *attackers], ground, kinds={"footman": {"hp": 50_000}}
    )
    stage.order("attack", [2, 3, 4], target=1)
    assert diagnose(stage.sim.scenario, frames(stage, 150)) == [] and overlaps(stage.sim, 0.75) == 0


def test_a_pushed_walker_slows_as_soon_as_its_haste_ends():
    haste = {"target": "self", "effects": [{"scale": {"speed": 3}, "ticks": 8}]}
    crowd = block("peasant", 300, 600, 6, 36, 34) + block("peasant", 1200, 600, 6, 36, 34)
    kinds = {"peasant": {"abilities": ["haste"]}}
    stage = Stage(crowd, kinds=kinds, game={"abilities": {"haste": haste}})
    for unit in range(1, 73):
        stage.order("cast", unit, name="haste")
        stage.order("move", unit, to=[1700 if unit <= 36 else 100, 690], queue=True)
    stage.step(30)
    strides = np.array([np.hypot(*np.diff(stage.track(unit), axis=0).T) for unit in range(1, 73)])
    hasted = np.array([[True, *stage.history(unit, "buffs")[:-1]] for unit in range(1, 73)]) > 0
    assert strides[hasted].max() > 50 and strides[~hasted].max() <= 19.02


def test_barred_followers_each_wait_at_a_place_of_their_own():
    river = terrain(64, 48, ("~", 28, 0, 36, 48), (".", 28, 6, 36, 8))
    guard = thing("footman", 1024, 224, 1)
    units = [*block("footman", 1400, 200, 3, 9, 70), peasant(300, 300), guard]
    stage = Stage(units, river, kinds={"footman": {"damage": 0}})
    stage.order("hold", 11, 1)
    stage.order("follow", list(range(1, 10)), target=10)
    stage.step(700)
    for unit in range(1, 10):
        assert stage.distance(unit, (1100, 260)) < 400
        assert (stage.track(unit)[500:] == stage.at(unit)).all()


@pytest.mark.parametrize(
    ("kind", "start", "holds"),
    [
        ("knight", (661, 687), [("knight", 591, 670), ("knight", 740, 672)]),
        ("archer", (623, 678), [("archer", 560, 700), ("siege_engine", 702, 673)]),
    ],
)
def test_a_passage_that_the_body_fills_is_found_from_beside_a_unit_on_hold(kind, start, holds):
    pillars = [("#", x, y, x + 2, y + 1) for x in (17, 21) for y in (18, 23)]
    units = [thing(kind, *start, 0), *(thing(*each, 0) for each in holds)]
    stage = Stage(units, terrain(64, 48, *pillars))
    stage.order("hold", [2, 3])
    stage.order("move", 1, to=[1600, 900])
    stage.settle(200, [1])
    assert stage.at(1) == (1600, 900)


@pytest.mark.parametrize("seed", range(12))
def test_two_enemy_crowds_that_meet_in_a_gap_come_to_a_standstill(seed):
    dice = random.Random(seed)
    width = dice.choice([2, 3, 4, 6])
    kinds = ["peasant"] * 3 + ["footman"] * 2 + ["siege_engine"] * (width > 2)

    def unit(team, place):
        x, y = 200 + 1800 * team + place % 5 * 110, 300 + place // 5 * 110
        return thing(dice.choice(kinds), x + dice.randrange(9), y + dice.randrange(9), team)

    ground = terrain(90, 40, ("#", 40, 0, 48, 40), (".", 40, 18, 48, 18 + width))
    sim = Stage([unit(team, place) for team in (0, 1) for place in range(30)], ground).sim
    sim.submit(0, {"type": "move", "units": list(range(1, 31)), "to": [2500, 640]})
    sim.submit(1, {"type": "move", "units": list(range(31, 61)), "to": [400, 640]})
    sim.run(280)
    before = finish_lines.places(sim)
    for _ in range(100):
        sim.step()
        assert (finish_lines.places(sim) == before).all()
    assert not sim.entities()["idle"].all()


@pytest.mark.parametrize("seed", range(51, 59))
def test_friends_whose_places_overlap_do_not_keep_pushing_each_other_off_them(seed):
    (sim := finish_lines.CASES["open"].simulation(seed)).step()
    finish_lines.come_to_rest(sim)
    assert not any(sim.world.awake)


@pytest.mark.parametrize("kind", ["footman", "siege_engine"])
def test_a_crowd_of_followers_in_a_corner_comes_to_rest_and_is_no_mere_line(kind):
    corner = terrain(64, 48, ("#", 50, 0, 64, 30), ("#", 56, 30, 64, 48), ("#", 44, 36, 56, 48))
    stage = Stage([*block(kind, 100, 100, 6, 12, 110), peasant(1750, 1060)], corner)
    stage.order("follow", list(range(1, 13)), target=13)
    stage.step(400)
    for unit in range(1, 13):
        assert stage.distance(unit, stage.at(13)) < 650
        assert (stage.track(unit)[250:] == stage.at(unit)).all()


@pytest.mark.parametrize(("width", "height", "count"), [(6, 2, 5), (6, 2, 9), (4, 4, 8)])
def test_a_pile_with_no_room_stands_still_and_spreads_once_there_is_some(width, height, count):
    east = 10 + width
    room, door = (".", 10, 10, east, 10 + height), (".", 10, 10, 30, 12)
    units = [*block("footman", 100, 900, 9, count, 80), thing("footman", 32 * east + 32, 352)]
    stage = Stage(units, terrain(64, 48, ("#", 0, 0, 30, 20), room, door))
    pile, guard = list(range(1, count + 1)), count + 1
    stage.script("set_xy", units=pile, to=[380, 352])
    stage.step(200)
    assert stage.overlaps
    for unit in pile:
        assert (stage.track(unit)[120:] == stage.at(unit)).all()
    stage.script("move", units=[guard], to=[1800, 352])
    stage.until(lambda: not stage.overlaps, 300)


@pytest.mark.parametrize("gap", [1, 2, 6])
@pytest.mark.parametrize("hold_tick", [10, 16, 22])
def test_frequent_orders_do_not_keep_a_unit_leaving_for_a_place_that_a_hold_shuts(gap, hold_tick):
    stage = Stage(block("peasant", 200, 200, 5, 24, 40), CORRIDOR)
    for unit in range(1, 25):
        stage.script("set_xy", units=[unit], to=[900 + unit * 7 % 30, 656])
    stage.step(hold_tick)
    stage.order("hold", [5, 14])
    walkers, leaving = [each for each in range(1, 25) if each not in (5, 14)], np.zeros(25, int)
    for tick in range(150):
        if tick % gap == 0:
            stage.order("move", walkers, to=[300, 656 + tick // gap % 2 * 64])
        stage.step()
        leaving = (leaving + 1) * (as_array(stage.sim.world.flows)["rest"][:25] == Rest.LEAVING)
        assert leaving.max() < 60
