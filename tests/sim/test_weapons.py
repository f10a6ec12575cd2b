"""Armour, regeneration, projectiles, splash and minimum range."""

import pytest

from tests.sim.armoury import KINDS, TABLES
from tests.sim.stage import Stage, peasant, terrain, thing

WIDE = terrain(160, 48)


def scene(entities, ground=None, kinds=None, **keys):
    changed = {name: KINDS.get(name, {}) | more for name, more in (kinds or {}).items()}
    return Stage(entities, ground, game=TABLES | {"kinds": KINDS | changed}, **keys)


def blows(stage, victim):
    return [event.amount for event in stage.of("damaged", victim)]


@pytest.mark.parametrize(
    ("attacker", "armour", "taken"),
    [("footman", 3, 9), ("archer", 3, 5), ("footman", 50, 1), ("archer", -2, 10)],
)
def test_a_blow_is_multiplied_by_the_table_and_then_lessened_by_armour(attacker, armour, taken):
    entities = [thing(attacker, 400, 400, 0), thing("knight", 480, 400, 1)]
    stage = scene(entities, kinds={"knight": {"armour": armour}})
    stage.order("attack", 1, target=2)
    stage.step(5)
    assert blows(stage, 2) == [taken]


def test_nobody_attacks_what_the_table_makes_immune():
    entities = [thing("archer", 400, 400, 0), thing("knight", 800, 400, 1)]
    stage = Stage(entities, game=TABLES | {"damage_table": {"pierce": {"heavy": 0}}})
    stage.order("attack", 1, target=2)
    stage.step(20)
    assert stage.reasons("order_refused") == ["wrong_target"] and not stage[1]["reload_tick"]


def test_regeneration_keeps_its_fractions_and_stops_when_whole():
    stage = scene([thing("knight", 400, 400, 0, hp=830), thing("knight", 900, 400, 0, hp=900)])
    stage.step(100)
    assert stage[1]["hp"] == 835
    stage.step(150)
    assert (stage[1]["hp"], stage[2]["hp"]) == (840, 900)


def test_a_projectile_takes_its_time_follows_its_target_and_uses_no_id():
    stage = scene([thing("archer", 400, 400, 0), peasant(900, 400, 1)])
    stage.order("attack", 1, target=2)
    stage.order("move", 2, 1, to=[900, 1400])
    stage.step()
    (shot,) = stage.sim.projectiles()
    assert shot[["kind", "owner", "target", "x"]].tolist() == ("archer", 0, 2, stage.at(1)[0])
    stage.script("remove", target=1)
    assert stage.until(lambda: stage.of("damaged"), 20) == shot["ticks"] == 10
    assert stage.of("damaged")[0].target == 1 and not len(stage.sim.projectiles())
    stage.script("spawn", kind="peasant", at=[100, 100])
    stage.step()
    assert stage.of("spawned")[0].entity == 3


def test_a_kill_by_projectile_ends_the_attack_and_names_the_killer():
    stage = scene([thing("archer", 400, 400, 0), peasant(800, 400, 1, hp=5)])
    stage.order("attack", 1, target=2)
    stage.settle(20)
    assert stage.reasons("order_done") == ["killed"] and stage.of("died")[0].target == 1


@pytest.mark.parametrize("friendly_fire", [False, True])
def test_splash_hits_enemies_whose_edge_it_reaches_and_no_flyer_or_tree(friendly_fire):
    near = [peasant(1000, 400, 1), peasant(1110, 400, 1), thing("farm", 1024, 544, 1)]
    spared = [peasant(1000, 280, 1), thing("gryphon", 1000, 400, 1), thing("tree", 896, 288)]
    entities = [thing("catapult", 300, 400, 0), *near, peasant(950, 420), *spared]
    kinds = {"catapult": {"friendly_fire": friendly_fire}, "gryphon": {"acquire": 0}}
    stage = scene(entities, kinds=kinds)
    stage.order("attack", 1, target=2)
    stage.step(25)
    hit = {event.entity: event.amount for event in stage.of("damaged")}
    assert hit == dict.fromkeys([2, 3, 4] + [5] * friendly_fire, 45)


def test_a_shot_that_does_not_home_can_be_dodged():
    stage = scene([thing("catapult", 300, 400, 0), peasant(1000, 400, 1)])
    stage.order("attack", 1, target=2)
    stage.step()
    stage.order("move", 2, 1, to=[1000, 900])
    stage.step(30)
    assert stage[1]["reload_tick"] and not stage.of("damaged")


def test_many_splashes_in_one_tick_all_count():
    guns = [thing("catapult", 200 + 100 * (n % 2), 200 + 100 * (n // 2), 0) for n in range(12)]
    kinds = {"catapult": {"projectile_speed": 0, "damage": 10}}
    stage = scene([*guns, peasant(800, 450, 1), peasant(840, 450, 1)], kinds=kinds)
    stage.order("attack", list(range(1, 13)), target=13)
    stage.step()
    assert sum(blows(stage, 14)) == 120 == 220 - stage[14]["hp"]
    assert len(blows(stage, 14)) == 8 and len(blows(stage, 13)) == 12


def test_an_enemy_inside_the_minimum_range_is_passed_over():
    stage = scene([thing("catapult", 400, 400, 0), peasant(500, 400, 1), peasant(1100, 400, 1)])
    stage.step(40)
    assert {event.entity for event in stage.of("damaged")} == {3} and stage.at(1) == (400, 400)


@pytest.mark.usefixtures("each_model")
def test_a_unit_backs_away_from_a_target_that_is_too_close():
    stage = scene([thing("catapult", 800, 400, 0), peasant(900, 400, 1)])
    stage.order("attack", 1, target=2)
    stage.until(lambda: stage.of("damaged"), 60)
    assert 264 <= stage.distance(1, (900, 400)) < 300


def test_a_tower_cannot_attack_what_is_at_its_foot():
    stage = scene(
        [thing("tower", 384, 384, 0), peasant(500, 400, 1)], kinds={"tower": {"min_range": 150}}
    )
    stage.order("attack", 1, target=2)
    stage.step(20)
    assert stage.of("order_failed") and not stage.of("damaged")


def test_fog_shows_a_projectile_only_where_it_is_in_sight():
    entities = [thing("catapult", 300, 400, 0), peasant(1150, 400, 1), peasant(4800, 400, 2)]
    stage = scene([*entities, peasant(300, 500, 3)], WIDE, {"peasant": {"sight": 128}}, fog=True)
    stage.order("attack", 1, target=2)
    stage.step()
    seen = [stage.sim.projectiles(seat)[["target", "goal_x"]].tolist() for seat in range(4)]
    assert seen == [[(2, 1150)], [], [], [(0, 0)]]
    stage.step(19)
    assert [len(stage.sim.view(seat).projectiles()) for seat in range(4)] == [1, 1, 0, 0]
