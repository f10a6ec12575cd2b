import collections
import random

import msgspec
import numpy as np
import pytest

import wayfield
from wayfield import HexBattle, InputError, Phase
from wayfield_client.rulesets import bot_for
from wayfield_lab.soak.hex_chaos import chaotic_orders, random_battle
from wayfield_protocol.events import Outcome
from wayfield_protocol.hex_board import centre, hex_at
from wayfield_sim import saves
from wayfield_sim.declared import state_of
from wayfield_sim.rulesets import new_game, restore_game

CREATURES = {
    "quick": {"hp": 10, "speed": 7, "damage": 3},
    "slow": {"hp": 10, "speed": 3, "damage": 2},
    "long": {"hp": 100, "speed": 8, "wide": True},
    "bird": {"hp": 100, "speed": 8, "flies": True},
}


def play_seeded_battle(seed, ticks):
    """Step a random battle until it ends, yielding it with each step's orders and events."""
    game, dice = HexBattle(random_battle(seed), seed), random.Random(f"orders {seed}")
    while game.tick < ticks and game.outcome is None:
        orders = chaotic_orders(game, dice)
        for player, order in orders:
            game.submit(player, order)
        yield game, orders, game.step()


def scenario(*stacks, rules=None, laid=(), creatures=None, orders=(), **features):
    keys = ("kind", "owner", "hex", "count")
    tables = [{"kind": kind, "hexes": hexes} for kind, hexes in features.items()]
    tables += [{"kind": "quicksand", "hexes": laid, "owner": 1}]
    return wayfield.load_scenario(
        {
            "ruleset": "hex",
            "rules": rules or {},
            "creatures": CREATURES | (creatures or {}),
            "stack": [dict(zip(keys, each, strict=False)) for each in stacks],
            "feature": tables,
            "order": orders,
        }
    )


def battle(*stacks, seed=1, **more):
    return HexBattle(scenario(*stacks, **more), seed)


def duel(**more):
    return battle(("quick", 0, 88, 10), ("slow", 1, 110, 10), **more)


def active(game):
    (row,) = game.entities()[game.entities()["phase"] == Phase.CHOOSING]
    return int(row["id"]), int(row["owner"])


def play(game, order, **fields):
    """Give the active stack an order, and return the events up to the end of its turn."""
    unit, player = active(game)
    game.submit(player, {"type": order, "units": [unit], **fields})
    events = game.step()
    assert game.refusals == [None]
    while not {"turn_began", "match_over"} & {event.type for event in events}:
        events += game.step()
    return events


def walked(events):
    return [hex_at(event.at) for event in events if event.type == "stepped"]


def wounds(events):
    return [(each.entity, each.reason, each.amount) for each in events if each.type == "damaged"]


def test_an_attack_walks_example_2_and_stops_one_short():
    game = duel(obstacle=[89, 107])
    events = play(game, "attack", target=2)
    assert walked(events) == [105, 106, 90, 91, 92, 93]
    assert [event.amount for event in events[:3]] == [3, 2, 1]
    assert [event.tick for event in events[:6]] == [1, 2, 3, 4, 5, 6]
    assert wounds(events) == [(2, "melee", 30), (1, "retaliation", 14)]
    assert game.entities()[["hp", "amount"]][:2].tolist() == [(86, 9), (70, 7)]


def test_the_plain_priority_rule_is_an_option():
    game = duel(obstacle=[89, 107], rules={"tie_break": "priority"})
    assert walked(play(game, "attack", target=2))[0] == 71


def test_a_move_takes_a_world_point():
    assert walked(play(duel(), "move", to=centre(90))) == [89, 90]


def test_turns_go_by_speed_and_those_who_wait_go_last_and_slowest_first():
    game = battle(("slow", 0, 1), ("quick", 1, 15), ("quick", 0, 35), ("long", 1, 99))
    assert game.observe()["queue_place"].tolist() == [4, 2, 3, 1]
    turns = []
    for order in ["wait", "wait", "defend", "wait", "defend", "defend", "defend", "defend"]:
        turns.append(active(game)[0])
        play(game, order)
    assert turns == [4, 2, 3, 1, 1, 2, 4, 4]


def test_a_stack_retaliates_once_a_round():
    game = battle(("quick", 0, 88), ("quick", 0, 90), ("slow", 1, 89, 2))
    struck_back = []
    for _ in range(2):
        struck_back += [len(wounds(play(game, "attack", target=3))) == 2 for _ in range(2)]
        play(game, "defend")
    assert struck_back == [True, False, True, False]


@pytest.mark.parametrize(
    ("attack", "defence", "defends", "damage"),
    [
        (10, 0, False, 150),
        (99, 0, False, 400),
        (0, 10, False, 75),
        (0, 99, False, 30),
        (10, 10, True, 95),
        (0, 0, True, 97),
    ],
)
def test_skill_scales_damage(attack, defence, defends, damage):
    creatures = {
        "slow": {"speed": 1, "damage": 5, "attack": attack},
        "quick": {"speed": 9, "hp": 1000, "defence": defence},
    }
    game = battle(("slow", 0, 88, 20), ("quick", 1, 89), creatures=creatures)
    play(game, "defend" if defends else "wait")
    assert wounds(play(game, "attack", target=2))[0] == (2, "melee", damage)


def test_damage_rolls_follow_the_seed_and_cover_their_range():
    def blow(seed):
        creatures = {"quick": {"speed": 7, "damage": 2, "damage_spread": 3}}
        game = battle(("quick", 0, 88), ("slow", 1, 89), seed=seed, creatures=creatures)
        return wounds(play(game, "attack", target=2))[0][2]

    blows = [blow(seed) for seed in range(30)]
    assert set(blows) == {2, 3, 4, 5}
    assert blows == [blow(seed) for seed in range(30)]


@pytest.mark.parametrize(
    ("player", "order", "reason"),
    [
        (1, {"type": "defend", "units": [2]}, "not_your_turn"),
        (0, {"type": "defend", "units": [3]}, "not_your_turn"),
        (0, {"type": "defend", "units": [1, 3]}, "not_your_turn"),
        (1, {"type": "defend", "units": [1]}, "not_your_unit"),
        (0, {"type": "defend", "units": [99]}, "not_your_unit"),
        (2, {"type": "defend", "units": [1]}, "no_such_player"),
        (0, {"type": "hex_move", "units": [1], "hex": 97}, "out_of_range"),
        (0, {"type": "attack", "units": [1], "target": 2}, "out_of_range"),
        (0, {"type": "hex_move", "units": [1], "hex": 89, "target": 2}, "out_of_range"),
        (0, {"type": "hex_move", "units": [1], "hex": 87}, "hex_taken"),
        (0, {"type": "hex_move", "units": [1], "hex": 88}, "hex_taken"),
        (0, {"type": "hex_move", "units": [1], "hex": 19}, "hex_taken"),
        (0, {"type": "hex_move", "units": [1], "hex": 1}, "route_unreachable"),
        (0, {"type": "hex_move", "units": [1], "hex": 85}, "off_map"),
        (0, {"type": "hex_move", "units": [1], "hex": 1 << 40}, "off_map"),
        (0, {"type": "move", "units": [1], "to": [float("nan"), 3]}, "off_map"),
        (0, {"type": "attack", "units": [1], "target": 3}, "wrong_target"),
        (0, {"type": "attack", "units": [1], "target": 4}, "no_such_target"),
        (0, {"type": "harvest", "units": [1], "target": 2}, "not_capable"),
        (0, {"type": "remove", "target": 2}, "script_only"),
    ],
)
def test_an_illegal_order_is_refused_and_changes_nothing(player, order, reason):
    stacks = ("quick", 0, 88), ("slow", 1, 100), ("slow", 0, 87)
    game, twin = (battle(*stacks, obstacle=[2, 18, 19]) for _ in range(2))
    game.submit(player, order)
    (event,) = game.step()
    twin.step()
    assert (event.type, event.reason, game.refusals) == ("order_refused", reason, [reason])
    assert game.state_hash() == twin.state_hash()
    assert game.events_for(1 - player, [event]) == []


def test_one_order_a_turn_and_one_wait_a_round():
    game = duel()
    game.submit(0, {"type": "wait", "units": [1]})
    game.submit(0, {"type": "defend", "units": [1]})
    game.step()
    assert game.refusals == [None, "not_your_turn"]
    play(game, "defend")
    game.submit(0, {"type": "wait", "units": [1]})
    assert game.step()[0].reason == "already_waited"


def test_a_stack_that_misses_its_deadline_defends():
    game = duel(rules={"turn_ticks": 5})
    done = [event for event in game.run(10) if event.type == "order_done"]
    assert [(e.tick, e.entity, e.order, e.reason) for e in done] == [
        (5, 1, "defend", "deadline"),
        (10, 2, "defend", "deadline"),
    ]


def test_a_moat_can_be_entered_and_left_but_not_crossed():
    game = duel(moat=[5 + 17 * row for row in range(11)])
    game.submit(0, {"type": "hex_move", "units": [1], "hex": 91})
    assert game.step()[0].reason == "route_unreachable"
    assert 90 in game.reach(1) and 91 not in game.reach(1)
    play(game, "hex_move", hex=90)
    play(game, "defend")
    assert walked(play(game, "hex_move", hex=92)) == [91, 92]


def test_hidden_quicksand_is_unknown_until_it_ends_a_move():
    game, clean = duel(laid=[90]), duel()
    assert game.route(0, 1, centre(92)) == clean.route(0, 1, centre(92))
    assert game.observe(0).tolist() == clean.observe(0).tolist()
    assert len(game.observe(1)) == 3
    assert game.scenario.public().features == ()
    events = play(game, "hex_move", hex=92)
    assert walked(events) == [89, 90]
    assert (events[2].type, events[2].reason) == ("order_failed", "quicksand")
    assert len(game.observe(0)) == 3
    assert 90 not in walked(play(duel(laid=[90], rules={"fog": False}), "hex_move", hex=92))


def test_routes_ignore_fire_and_it_hurts_for_each_hex_crossed():
    events = play(duel(fire_wall=[89, 90]), "hex_move", hex=91)
    assert walked(events) == [89, 90, 91]
    assert wounds(events) == [(1, "fire_wall", 40)] * 2


def test_fire_can_end_a_move_and_the_battle():
    game = duel(fire_wall=[89], rules={"fire_damage": 500})
    assert walked(play(game, "hex_move", hex=91)) == [89]
    assert game.outcome == Outcome((1,))


def test_a_flyer_is_touched_only_where_it_lands():
    hazards = {"obstacle": [89], "moat": [90], "fire_wall": [91, 96]}
    for goal, hurt in ((95, []), (96, [(1, "fire_wall", 40)])):
        game = battle(("bird", 0, 88), ("slow", 1, 1), **hazards)
        assert 97 not in game.reach(1)
        events = play(game, "hex_move", hex=goal)
        assert (walked(events), events[0].reason, wounds(events)) == ([goal], "flight", hurt)


def test_either_half_of_a_wide_stack_strikes_is_struck_and_takes_room():
    game = battle(("long", 0, 88), ("slow", 1, 86, 5))
    events = play(game, "attack", target=2)
    assert (walked(events), len(wounds(events))) == ([], 2)
    game.submit(1, {"type": "hex_move", "units": [2], "hex": 87})
    assert game.step()[0].reason == "hex_taken"
    assert walked(play(game, "attack", target=1)) == []


def test_a_battle_ends_by_a_kill_a_resignation_or_the_last_round():
    killed = battle(("quick", 0, 88, 10), ("slow", 1, 89))
    assert [event.type for event in play(killed, "attack", target=2)][-2:] == [
        "defeated",
        "match_over",
    ]
    resigned, drawn = duel(), duel(rules={"turn_ticks": 1, "rounds": 2})
    resigned.submit(0, {"type": "resign"})
    resigned.submit(1, {"type": "resign"})
    resigned.step()
    drawn.run(4)
    assert [game.outcome.winners for game in (killed, resigned, drawn)] == [(0,), (1,), ()]
    killed.submit(0, {"type": "defend", "units": [1]})
    assert [event.reason for event in killed.step()] == ["out_of_game"]


def test_a_scenarios_orders_run_once_across_a_save():
    game = duel(orders=[{"tick": 2, "player": 0, "type": "hex_move", "units": [1], "hex": 90}])
    game.run(2)
    assert walked(restore_game(game.save()).run(5)) == [89, 90]


def test_bots_finish_the_skirmish_with_no_refusal_and_either_side_can_win():
    skirmish = wayfield.load_scenario("hex-skirmish")
    winners = set()
    for seed in range(6):
        game = new_game(skirmish, seed)
        bots = [bot_for(skirmish.public(), player, seed) for player in (0, 1)]
        while game.outcome is None:
            for player, bot in enumerate(bots):
                for order in bot.act(game.view(player)):
                    game.submit(player, order)
            game.step()
            assert not any(game.refusals) and game.tick < 400
        winners |= set(game.outcome.winners)
    assert winners == {0, 1}


def test_chaos_keeps_every_invariant_and_a_restored_twin_in_step():
    seen = collections.Counter()
    for seed in range(20):
        twin = None
        for game, orders, events in play_seeded_battle(seed, 150):
            assert game.check() == []
            seen.update(event.reason for event in events)
            if twin:
                for given in orders:
                    twin.submit(*given)
                twin = restore_game(twin.save()) if game.tick % 11 == 0 else twin
                assert (twin.step(), twin.state_hash()) == (events, game.state_hash())
            twin = twin or restore_game(game.save())
    reasons = {"retaliation", "fire_wall", "quicksand", "flight", "straightest", "deadline"}
    assert reasons | {"killed", "out_of_range", "hex_taken"} <= set(seen)


def test_every_field_reaches_the_hash_and_the_diff():
    for index, member in enumerate(state_of(duel()._field.state)):
        for field in member.fields():
            game, twin = duel(), duel()
            array = list(state_of(twin._field.state))[index].array
            column = array[field] if field else array
            column[-1] = not column[-1]
            assert twin.state_hash() != game.state_hash()
            (difference,) = game.diff(twin)
            assert difference.field.endswith(field)
            assert difference.entity == (2 if member.path == "troops" else 0)


def test_a_forged_save_is_refused_or_plays_on_soundly():
    rng, outcomes = random.Random(5), collections.Counter()
    originals = [game.save() for seed in (1, 2) for game, _, _ in play_seeded_battle(seed, 40)]
    for _ in range(500):
        save = saves.unpack_save(rng.choice(originals))
        array = rng.choice([each for each in save.arrays.values() if any(each.present)])
        name = rng.choice(list(array.columns))
        column = np.frombuffer(array.columns[name], np.uint8).copy()
        column[rng.choice([0, rng.randrange(len(column))])] = rng.choice([0, 1, 2, 17, 186, 255])
        array.columns[name] = column.tobytes()
        try:
            game = restore_game(saves.seal(msgspec.msgpack.encode(save)))
        except InputError:
            outcomes["refused"] += 1
            continue
        outcomes["played"] += 1
        for _ in range(4):
            game.observe(0)
            game.step()
            assert game.check() == []
    assert min(outcomes["refused"], outcomes["played"]) > 50


@pytest.mark.parametrize(
    ("stacks", "more", "message"),
    [
        ([("quick", 0, 88)], {}, "a stack for each of owners 0 and 1"),
        ([("quick", 0, 88), ("slow", 1, 88)], {}, "stack 2: hex 88 is taken"),
        ([("quick", 0, 88), ("ogre", 1, 90)], {}, "stack 2: unknown creature `ogre`"),
        ([("long", 0, 86), ("slow", 1, 90)], {}, "stack 1: its second hex, 85, is not on"),
        ([("quick", 0, 88), ("slow", 2, 90)], {}, "stack 2: .*owner"),
        ([("quick", 0, 88), ("slow", 1, 90)], {"moat": [17]}, "feature 1: hex 17 is not on"),
        ([("quick", 0, 88), ("slow", 1, 90)], {"moat": [5], "laid": [5]}, "already has"),
        ([("quick", 0, 88), ("slow", 1, 90)], {"lava": [5]}, "feature 1: .*lava"),
        ([("quick", 0, 88)], {"creatures": {"imp": {"sped": 3}}}, "creature `imp`: .*sped"),
        ([("quick", 0, 88)], {"creatures": {"moat": {}}}, "cannot be called `moat`"),
        ([("quick", 0, 88)], {"rules": {"routing": "field"}}, "routing"),
    ],
)
def test_a_bad_scenario_names_its_fault(stacks, more, message):
    with pytest.raises(InputError, match=message):
        scenario(*stacks, **more)
