"""Casting, autocast and each effect; and a battle that uses everything, saved at every tick."""

import msgspec
import numpy as np
import pytest

import wayfield
from tests.sim.armoury import ABILITIES, TABLES, battle_scenario
from tests.sim.stage import Stage, peasant, terrain, thing
from wayfield_sim.saves import seal, unpack_save

PRIEST = 1


def scene(*others, ground=None, gold=100, fog=False, **changes):
    abilities = {name: keys | changes.get(name, {}) for name, keys in ABILITIES.items()}
    entities = [thing("priest", 400, 400, 0), *others]
    tables = TABLES | {"abilities": abilities}
    return Stage(entities, ground, [{"gold": gold}], game=tables, fog=fog)


@pytest.mark.usefixtures("each_model")
def test_a_caster_walks_into_range_pays_and_cools_down():
    stage = scene(peasant(1200, 400, hp=100), heal={"autocast": False})
    stage.order("cast", PRIEST, name="heal", target=2)
    stage.settle(40)
    (cast,) = stage.of("cast")
    assert (cast.name, cast.target, cast.at, cast.ticks) == ("heal", 2, (1200, 400), 20)
    assert [(each.entity, each.target, each.amount) for each in stage.of("healed")] == [(2, 1, 50)]
    assert 300 < stage.distance(PRIEST, (1200, 400)) <= 332 and not stage.of("damaged")
    assert stage[PRIEST]["energy"] in (90, 92, 93) and stage[PRIEST]["cooling"] == 1
    for _ in range(20):
        stage.order("cast", PRIEST, name="heal", target=2)
        stage.step()
    assert stage.reasons("order_refused") == ["cooling_down"] * 19 and stage[2]["hp"] == 200


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        ({"name": "hael", "target": 2}, "unknown_name"),
        ({"name": "heal", "target": 3}, "wrong_target"),
        ({"name": "heal", "target": 4}, "wrong_target"),
        ({"name": "heal", "at": [5, 5]}, "wrong_target"),
        ({"name": "slow", "target": 2}, "wrong_target"),
        ({"name": "slow", "target": 99}, "no_such_target"),
        ({"name": "storm"}, "wrong_target"),
        ({"name": "storm", "at": [-5, 5]}, "off_map"),
        ({"name": "storm", "at": [5, 5]}, "not_enough_gold"),
        ({"name": "heal", "target": 1, "units": [2]}, "not_capable"),
        ({"name": "storm", "at": [1900, 5], "units": [4]}, "out_of_range"),
        ({"type": "autocast", "name": "slow", "value": True}, "not_capable"),
    ],
)
def test_what_is_refused(order, reason):
    stage = scene(peasant(500, 400), peasant(600, 400, 1), thing("barracks", 512, 1024, 0), gold=9)
    stage.sim.submit(0, {"type": "cast", "units": [PRIEST]} | order)
    stage.step()
    assert stage.sim.refusals == [reason]


def test_a_cast_fails_where_it_cannot_get_in_range():
    stage = scene(ground=terrain(64, 48, ("~", 20, 0, 64, 48)))
    stage.order("cast", PRIEST, name="storm", at=[1900, 400])
    stage.settle(40)
    assert stage.reasons("order_failed") == ["route_unreachable"] and not stage.of("cast")


def test_an_area_harms_enemies_and_heals_friends_until_energy_runs_out():
    inside = peasant(800, 400, 1), thing("farm", 896, 544, 1), peasant(800, 300, hp=100)
    stage = scene(*inside, peasant(1000, 400, 1), thing("tree", 672, 480))
    stage.order("cast", PRIEST, name="storm", at=[800, 400])
    stage.order("cast", PRIEST, name="storm", at=[800, 400], queue=True)
    stage.step(3)
    assert stage.sim.entities()["hp"].tolist() == [120, 180, 460, 105, 220, 50]
    assert (
        stage.reasons("order_failed") == ["not_enough_energy"] and stage.sim.stock(0)["gold"] == 90
    )
    stage.step(97)
    assert stage[PRIEST]["energy"] == 40 + 25


def test_a_buff_lasts_its_ticks_and_a_second_does_not_stack():
    stage = scene(peasant(600, 400, 1, facing=0))
    stage.order("move", 2, 1, to=[1900, 400])
    stage.order("cast", PRIEST, name="slow", target=2)
    stage.step(5)
    stage.order("cast", PRIEST, name="slow", target=2)
    stage.step(30)
    assert np.diff(stage.track(2)[:, 0]).tolist() == [19] + [9.5] * 25 + [19] * 9
    assert stage.history(2, "buffs") == [1] * 25 + [0] * 10 and stage[2]["hp"] == 200


def test_poison_kills_with_no_killer():
    stage = scene(peasant(600, 400, 1, hp=15))
    stage.order("cast", PRIEST, name="slow", target=2)
    stage.step(21)
    assert [(each.tick, each.reason, each.target) for each in stage.of("died")] == [
        (20, "killed", 0)
    ]


def test_a_cast_on_self_or_by_a_building_leaves_the_order_alone():
    stage = scene(thing("barracks", 512, 1024, 0))
    stage.order("move", PRIEST, to=[1400, 400])
    stage.order("research", 2, name="steel")
    stage.step()
    stage.order("cast", PRIEST, name="rage")
    stage.order("cast", 2, name="storm", at=[900, 1000])
    stage.settle(60)
    assert len(stage.of("cast")) == 2 and stage.of("researched") and stage.at(PRIEST) == (1400, 400)
    assert stage.history(PRIEST, "hp")[:8] == [120, *[150] * 5, 120, 120]


def test_summoned_units_come_together_and_expire():
    stage = scene()
    stage.order("cast", PRIEST, name="call", at=[550, 400])
    stage.step(12)
    assert [(each.entity, each.target, each.player) for each in stage.of("spawned")] == [
        (unit, PRIEST, 0) for unit in (2, 3, 4)
    ]
    assert len(stage.sim.entities("footman")) == 3
    stage.step()
    assert stage.reasons("died") == ["expired"] * 3


def test_autocast_heals_the_worst_hurt_in_range_until_it_is_switched_off():
    stage = scene(peasant(450, 400, hp=150), peasant(650, 400, hp=20), peasant(900, 400, hp=1))
    stage.step(90)
    assert [each.entity for each in stage.of("healed")] == [3, 3, 3, 2, 3]
    stage.order("autocast", PRIEST, name="heal", value=False)
    stage.step(40)
    assert len(stage.of("healed")) == 5 and not stage[PRIEST]["autocast"]
    assert stage.at(PRIEST) == (400, 400)


@pytest.mark.usefixtures("each_model")
def test_a_fighter_turns_from_a_harmless_foe_on_a_caster_that_hurts_it():
    bolt = {"effects": [{"damage": 5}], "cooldown": 80}
    stage = scene(thing("footman", 900, 400, 1), peasant(990, 400), slow=bolt)
    stage.order("attack_move", 2, player=1, to=[1400, 400])
    stage.until(lambda: stage.of("damaged", 3), 60)
    stage.order("cast", PRIEST, name="slow", target=2)
    stage.until(lambda: stage.of("damaged", PRIEST), 45)


def test_autocast_picks_enemies_that_lack_the_buff_and_leaves_neutrals():
    others = peasant(600, 400, 1), peasant(800, 400, 1), peasant(450, 400, None)
    stage = scene(*others, slow={"autocast": True}, rage={"autocast": True})
    stage.step(18)
    assert [(each.name, each.target) for each in stage.of("cast")] == [("slow", 2), ("slow", 3)]


def test_no_autocast_on_a_move_or_by_one_who_has_resigned():
    stage = scene(peasant(700, 450, hp=1), peasant(1900, 1400, 1), peasant(1900, 100, 2))
    stage.order("move", PRIEST, to=[1000, 400])
    stage.step(15)
    stage.order("resign")
    stage.step(15)
    assert not stage.of("cast")


def test_others_see_a_buff_and_a_cast_in_sight_but_not_energy_or_cooldowns():
    stage = scene(peasant(900, 400, 1), peasant(4800, 400, 2), ground=terrain(160, 48), fog=True)
    stage.order("cast", PRIEST, name="rage")
    stage.step()
    shown = ["buffs", "max_hp", "energy", "cooling", "autocast"]
    rows = [stage.sim.view(seat).entities("priest")[shown].tolist() for seat in range(3)]
    assert rows == [[(2, 150, 100, 8, 1)], [(2, 150, 0, 0, 0)], []]
    assert [len(stage.sim.view(seat).events) for seat in range(3)] == [1, 1, 0]


@pytest.mark.parametrize("policy", ["flow", "queue_pass_right"])
def test_a_save_or_a_clone_at_any_tick_carries_on_the_same(policy):
    sim = wayfield.Simulation(battle_scenario(crowd_policy=policy, fog=True), seed=2)
    copies, types = [], set()
    for tick in range(120):
        if tick % 7 == 1:
            copies = [*copies[-4:], wayfield.Simulation.restore(sim.save()), sim.clone()]
        events = sim.step()
        types |= {event.type for event in events}
        for copy in copies:
            assert copy.step() == events and copy.state_hash() == sim.state_hash()
            assert (copy.observe(0) == sim.observe(0)).all() and copy.resources(0) == sim.resources(
                0
            )
        assert sim.check() == []
    assert {"cast", "healed", "damaged", "died", "researched", "spawned"} <= types


@pytest.mark.parametrize(
    ("member", "field", "value"),
    [
        ("projectiles", "target", 5000),
        ("projectiles", "kind", 200),
        ("projectiles", "goal_x", 1 << 30),
        ("projectiles", "splash", 1 << 30),
        ("entities", "product", 9),
        ("vitals", "cooling", 1 << 9),
    ],
)
def test_a_save_with_an_impossible_value_is_refused(member, field, value):
    sim = wayfield.Simulation(battle_scenario())
    sim.run(9)
    save = unpack_save(sim.save())
    columns = save.arrays[member].columns
    assert columns[field]
    columns[field] = np.int64(value).tobytes() + columns[field][8:]
    with pytest.raises(ValueError, match="saved state"):
        wayfield.Simulation.restore(seal(msgspec.msgpack.encode(save)))
