"""Whom units choose to fight, how far they go, and what players are told of it."""

import pytest

from tests.sim.stage import Stage, block, peasant, terrain, thing
from wayfield import Phase
from wayfield_protocol.entities import AGGRESSIVE, PASSIVE

pytestmark = pytest.mark.usefixtures("each_model")

STURDY = {"town_hall": {"hp": 100_000}}
RIVER = terrain(64, 48, ("~", 30, 0, 36, 48))
WIDE = terrain(160, 48)


def footman(x, y, owner=0, **more):
    return thing("footman", x, y, owner, **more)


def strikers(stage, victim):
    return {event.target for event in stage.of("damaged", victim)}


def victims(stage, attacker):
    return [event.entity for event in stage.of("damaged") if event.target == attacker]


def test_idle_fighters_answer_a_tower_that_outranges_their_watch():
    stage = Stage([*block("footman", 400, 660, 1, 4, 70), thing("tower", 1088, 768, 1)])
    posts = [stage.at(unit) for unit in range(1, 5)]
    stage.until(lambda: not stage.alive(5), 300)
    assert strikers(stage, 5) == {1, 2, 3, 4}
    stage.settle(120)
    assert all(stage.distance(unit, posts[unit - 1]) < 70 for unit in stage.sim.observe()["id"])


def test_those_who_cannot_reach_an_attacker_leave_its_range():
    stage = Stage([*block("footman", 700, 660, 1, 4, 70), thing("tower", 1344, 768, 1)], RIVER)
    stage.step(100)
    assert 1 <= len(stage.of("damaged")) <= 3 and stage.sim.entities()["idle"].all()
    assert all(stage.distance(unit, (1344, 768)) > 800 for unit in range(1, 5))


def test_a_guard_does_not_stay_at_a_building_under_fire_from_beyond_its_leash():
    kinds = STURDY | {
        "tower": {"range": 900, "acquire": 900, "damage": 30},
        "footman": {"acquire": 900},
    }
    scene = [footman(300, 768), thing("town_hall", 1408, 768, 1), thing("tower", 1856, 1216, 1)]
    stage = Stage(scene, WIDE, kinds=kinds)
    stage.until(lambda: stage.of("damaged", 1), 100)
    stage.until(lambda: stage.at(1) == (300, 768), 100)
    assert len(stage.of("damaged", 1)) <= 2


def test_a_unit_leaves_a_flyer_that_it_cannot_hit():
    stage = Stage([footman(900, 768), thing("gryphon", 1300, 768, 1)])
    stage.order("hold", 2, 1)
    stage.step(80)
    assert len(stage.of("damaged")) == 1 and stage[1]["idle"]


def test_neutrals_start_no_fight_but_defend_each_other():
    stage = Stage([thing("archer", 400, 768, 0), footman(900, 768, None), footman(990, 800, None)])
    stage.step(30)
    assert not stage.of("damaged")
    stage.order("attack", 1, target=2)
    stage.until(lambda: not stage.alive(1), 250)
    stage.settle(60)
    assert strikers(stage, 1) == {2, 3} and stage.at(2) == (900, 768)


def test_a_worker_or_building_calls_only_the_fighters_near_it():
    ours = [thing("farm", 896, 768, 0), footman(600, 768), footman(100, 768)]
    stage = Stage([*ours, thing("archer", 1450, 768, 1)])
    stage.order("hold", 4, 1)
    stage.step(80)
    assert strikers(stage, 4) == {2}


def test_a_friends_blow_is_not_answered():
    stage = Stage([footman(400, 400), footman(480, 400)])
    stage.order("attack", 1, target=2)
    stage.step(40)
    assert strikers(stage, 2) == {1} and not strikers(stage, 1)


@pytest.mark.parametrize("order", ["attack_move", "attack"])
def test_only_an_explicit_attack_keeps_to_a_building_under_blows(order):
    ours = [footman(600, 730), footman(600, 800)]
    stage = Stage([*ours, thing("town_hall", 1024, 768, 1), footman(100, 100, 1)], kinds=STURDY)
    stage.order(order, [1, 2], **({"target": 3} if order == "attack" else {"to": [1024, 768]}))
    stage.step(30)
    stage.order("attack", 4, 1, target=1)
    stage.until(lambda: strikers(stage, 1), 60)
    stage.step(30)
    assert strikers(stage, 4) == (set() if order == "attack" else {1, 2})


def test_a_threat_comes_before_a_nearer_worker_and_a_worker_before_a_building():
    theirs = [thing("farm", 512, 384, 1, hp=10), peasant(400, 600, 1, hp=10)]
    stage = Stage([footman(400, 400), *theirs, footman(100, 700, 1, hp=10)])
    stage.order("hold", 4, 1)
    stage.until(lambda: len(stage.of("died")) == 3, 120)
    assert victims(stage, 1) == [4, 3, 2]


def test_an_enemy_that_cannot_be_reached_is_passed_over():
    stage = Stage([footman(900, 768), footman(1200, 768, 1), peasant(500, 768, 1)], RIVER)
    stage.step(50)
    assert set(victims(stage, 1)) == {3} and stage.track(1)[:, 0].max() == 900


def test_no_blow_is_spent_on_one_that_is_already_dead():
    theirs = [peasant(700, 400 + 70 * row, 1, hp=5) for row in range(4)]
    stage = Stage([*block("archer", 400, 300, 1, 4, 64), *theirs])
    stage.order("hold", [1, 2, 3, 4])
    stage.step(5)
    assert len(stage.of("died")) == len(stage.of("damaged")) == 4


def test_a_unit_does_not_walk_to_an_enemy_that_is_about_to_die():
    theirs = [peasant(700, 400, 1, hp=30), peasant(400, 750, 1)]
    stage = Stage([footman(400, 400), thing("archer", 1100, 400, 0), *theirs])
    stage.order("stance", 1, value="passive")
    stage.order("attack", 2, target=3)
    stage.step()
    stage.order("patrol", 1, to=[400, 100])
    stage.step()
    assert stage[1]["target"] == 4


def test_blows_in_one_tick_land_together():
    stage = Stage([footman(400, 400, 0, hp=5), footman(480, 400, 1, hp=5)])
    stage.order("attack", 1, target=2)
    stage.order("attack", 2, 1, target=1)
    stage.step()
    assert {(event.entity, event.target) for event in stage.of("died")} == {(1, 2), (2, 1)}


def test_ids_do_not_say_which_idle_unit_strikes_first():
    firsts = []
    for seed in range(30):
        stage = Stage([footman(400, 400), footman(480, 400, 1)], seed=seed)
        stage.until(lambda stage=stage: stage.of("damaged"), 8)
        firsts += {event.target for event in stage.of("damaged")}
    assert min(firsts.count(1), firsts.count(2)) >= 10


LANE = terrain(80, 24, ("#", 0, 0, 80, 8), ("#", 0, 16, 80, 24))


def test_archers_in_a_lane_move_up_for_those_behind():
    stage = Stage(
        [*block("archer", 200, 288, 4, 16, 64), thing("town_hall", 2048, 384, 1)],
        LANE,
        kinds=STURDY,
    )
    stage.order("attack_move", list(range(1, 17)), to=[2048, 384])
    stage.step(200)
    stage.events.clear()
    stage.step(20)
    assert len(strikers(stage, 17)) == 16


def test_footmen_get_through_archers_to_the_front():
    ours = [*block("archer", 600, 288, 2, 8, 64), *block("footman", 200, 320, 1, 3, 64)]
    stage = Stage([*ours, thing("town_hall", 2048, 384, 1)], LANE, kinds=STURDY)
    stage.order("attack_move", list(range(1, 9)), to=[2048, 384])
    stage.order("attack_move", [9, 10, 11], to=[2048, 384])
    stage.step(300)
    stage.events.clear()
    stage.step(20)
    assert strikers(stage, 12) == set(range(1, 12))


@pytest.mark.parametrize(("kind", "count"), [("knight", 8), ("town_hall", 20)])
def test_melee_units_surround_their_target(kind, count):
    stage = Stage(
        [*block("footman", 200, 640, 4, count, 70), thing(kind, 1216, 768, 1)],
        kinds={kind: {"hp": 100_000, "damage": 0}},
    )
    stage.order("attack_move", list(range(1, count + 1)), to=[1216, 768])
    stage.step(200)
    assert len(strikers(stage, count + 1)) == count


def test_an_attack_move_breaks_a_wall_of_farms_and_all_go_on():
    wall = [thing("farm", 1024, 320 + 128 * row, 1) for row in range(2)]
    stage = Stage([*block("footman", 200, 288, 4, 12, 64), *wall, peasant(1200, 280, 1)], LANE)
    stage.order("attack_move", list(range(1, 13)), to=[2200, 384])
    stage.until(lambda: stage.of("died"), 400)
    assert not any(15 in stage.history(unit, "target")[:-1] for unit in range(1, 13))
    stage.settle(600)
    assert all(stage.at(unit)[0] > 1800 for unit in range(1, 13))


@pytest.mark.parametrize("stance", ["guard", "aggressive", "passive"])
def test_a_stance_says_how_far_a_unit_follows_a_passer_by(stance):
    stage = Stage(
        [footman(600, 400), peasant(200, 700, 1)], WIDE, kinds={"peasant": {"speed": 250}}
    )
    stage.order("stance", 1, value=stance)
    stage.order("move", 2, 1, to=[4800, 700])
    stage.step(2)
    stage.settle(500)
    farthest = stage.track(1)[:, 0].max() - 600
    if stance == "aggressive":
        assert not stage.alive(2) and stage.at(1)[0] > 2000
    else:
        assert stage.at(1) == (600, 400)
        assert 500 < farthest < 1050 if stance == "guard" else not farthest
    assert [event.entity for event in stage.of("order_done")] in ([2], [])


def test_a_passive_unit_fights_only_when_it_is_told_to():
    stage = Stage([footman(400, 400), footman(480, 400, 1)])
    stage.step(10)
    stage.order("stance", 1, value="passive")
    stage.events.clear()
    stage.step(20)
    stage.order("hold", 1)
    stage.step(20)
    assert not victims(stage, 1) and stage[1]["phase"] == Phase.HOLDING
    stage.order("attack_move", 1, to=[900, 400])
    stage.step(2)
    assert victims(stage, 1) == [2]


def test_a_stance_is_checked_and_shown_only_to_its_team():
    stage = Stage([footman(400, 400), peasant(1000, 400, 1), thing("farm", 128, 128, 0)], fog=True)
    stage.order("stance", 1, value="berserk")
    stage.order("stance", 3, value="passive")
    stage.order("stance", 1, value="aggressive")
    stage.order("stance", 2, 1, value="passive")
    stage.step()
    assert stage.reasons("order_refused") == ["bad_value", "not_capable"]
    shown = [stage.sim.observe(seat)["flags"][:2] & (AGGRESSIVE | PASSIVE) for seat in (0, 1)]
    assert [each.tolist() for each in shown] == [[AGGRESSIVE, 0], [0, PASSIVE]]


def test_a_resigned_players_towers_and_fighters_stop():
    theirs = [thing("tower", 896, 384, 1), footman(480, 400, 1)]
    stage = Stage([footman(400, 400), *theirs, peasant(1900, 1400, 2)])
    stage.step(12)
    assert strikers(stage, 1) == {2, 3}
    stage.order("resign", player=1)
    stage.events.clear()
    stage.step(60)
    assert not strikers(stage, 1) and stage.sim.outcome is None


def test_each_blow_is_an_event_and_a_death_names_the_killer():
    stage = Stage([footman(400, 400), peasant(480, 400, 1, hp=30)])
    stage.until(lambda: stage.of("died"), 60)
    blows = stage.of("damaged")
    assert {(each.entity, each.player, each.target) for each in blows} == {(2, 1, 1)}
    assert sum(each.amount for each in blows) == 30 and stage.of("died")[0].target == 1


def test_fog_hides_a_blow_out_of_sight_and_an_unseen_attacker():
    stage = Stage(
        [thing("tower", 384, 384, 0), peasant(1050, 384, 1, hp=1), peasant(4800, 400, 2)],
        WIDE,
        kinds={"peasant": {"sight": 128}},
        fog=True,
    )
    stage.until(lambda: stage.of("died"), 10)
    told = [
        [(event.type, event.target) for event in stage.sim.events_for(seat, stage.events)]
        for seat in range(3)
    ]
    assert told == [[("damaged", 1), ("died", 1)], [("damaged", 0), ("died", 0)], []]
