"""Whole matches between bundled bots, each of which sees only its own view."""

import dataclasses
from collections import Counter

import pytest
from msgspec.structs import replace

import wayfield
from wayfield_client.bot.army import LAST_STAND_TICK
from wayfield_maps.generating import generate_scenario

TICKS_MAX = LAST_STAND_TICK + 6000


def play(scenario, seed=1, fog=True, ticks=TICKS_MAX, levels=()):
    """The simulation at the end, and how many of each sort of event each player had."""
    scenario = replace(scenario, rules=replace(scenario.rules, fog=fog))
    sim = wayfield.Simulation(scenario, seed=seed)
    bots = [wayfield.StandardBot(level, seed) for level in levels or ["normal"] * scenario.seats]
    unread = [[] for _ in bots]
    tally = Counter()
    while sim.outcome is None and sim.tick < ticks:
        for seat, bot in enumerate(bots):
            if sim.tick >= bot.next_tick(seat):
                for order in bot.act(dataclasses.replace(sim.view(seat), events=unread[seat])):
                    sim.submit(seat, order)
                unread[seat] = []
        events = sim.step()
        tally.update((event.player, event.type) for event in events)
        for seat, pile in enumerate(unread):
            pile += (event for event in events if event.player == seat)
    return sim, tally


@pytest.mark.parametrize("fog", [True, False], ids=["fog", "clear"])
@pytest.mark.parametrize("name", ["two-fords", "crater-lake", "ponds.w3x", "turtle_rock_beta.w3x"])
def test_two_bots_play_to_a_win(request, name, fog):
    source = request.getfixturevalue("data") / "wc3" / name if "." in name else name
    sim, tally = play(wayfield.load_scenario(source), fog=fog)
    assert sim.outcome is not None
    assert len(sim.outcome.winners) == 1
    for seat in (0, 1):
        assert min(sim.resources(seat).gold_mined, sim.resources(seat).lumber_cut) > 0
        assert min(tally[seat, "build_done"], tally[seat, "trained"]) >= 5
        assert tally[seat, "order_refused"] <= 3


def test_four_bots_play_to_a_win(data):
    sim, _ = play(wayfield.load_scenario(data / "wc3" / "turtle_rock_beta.w3x", players=4))
    assert len(sim.outcome.winners) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_generated_map_is_played_to_the_end(seed):
    assert play(generate_scenario(seed), seed)[0].outcome is not None


def test_a_hidden_last_building_is_found():
    entities = [
        {"kind": "farm", "owner": 0, "at": [128, 128]},
        {"kind": "knight", "owner": 0, "at": [400, 400]},
        {"kind": "farm", "owner": 1, "at": [6200, 300]},
    ]
    table = {"size": [200, 200], "rules": {"victory": True}, "entity": entities}
    assert play(wayfield.load_scenario(table), ticks=6000)[0].outcome.winners == (0,)


@pytest.mark.parametrize("name", ["two-fords", "crater-lake"])
def test_thirty_seconds_bring_in_both_gold_and_lumber(name):
    for seed in range(3):
        sim, _ = play(wayfield.load_scenario(name), seed, ticks=300)
        for seat in (0, 1):
            assert min(sim.resources(seat).gold_mined, sim.resources(seat).lumber_cut) > 0


def test_a_seed_always_gives_the_same_match():
    scenario = wayfield.load_scenario("two-fords")
    first, again = (play(scenario, ticks=2500)[0].state_hash() for _ in range(2))
    assert first == again


@pytest.mark.parametrize(("levels", "winner"), [(("easy", "normal"), 1), (("hard", "normal"), 0)])
def test_a_level_beats_the_one_below(levels, winner):
    sim, _ = play(wayfield.load_scenario("two-fords"), levels=levels)
    assert sim.outcome.winners == (winner,)


OWN_GAME = {
    "size": [160, 64],
    "resources": ["ore", "crystal"],
    "rules": {"victory": True},
    "player": [{"stock": {"ore": 60}}, {}],
    "kinds": {
        "replace": True,
        "drone": {
            **{"movement": "ground", "speed": 300, "radius": 16, "sight": 600, "build_ticks": 20},
            **{"cost": {"ore": 20}, "loads": {"ore": 10, "crystal": 5}},
            "builds": ["forge", "lab"],
        },
        "tank": {
            **{"movement": "ground", "speed": 400, "radius": 24, "sight": 900, "build_ticks": 30},
            **{"damage": 30, "range": 100, "acquire": 500, "cost": {"ore": 40, "crystal": 10}},
            "requires": ["treads"],
        },
        "core": {"footprint": ["####"] * 4, "accepts": ["ore", "crystal"], "trains": ["drone"]},
        "forge": {"footprint": ["###"] * 3, "cost": {"ore": 50}, "trains": ["tank"]},
        "lab": {"footprint": ["##"] * 2, "cost": {"ore": 30, "crystal": 10}},
        "vein": {"footprint": ["##"] * 2, "resource": "ore", "amount": 9000},
        "geode": {"footprint": ["##"] * 2, "resource": "crystal", "amount": 9000},
    },
    "research": {
        "treads": {"at": "lab", "cost": {"ore": 30}, "ticks": 20},
        "shells": {"at": "lab", "cost": {"ore": 30}, "kinds": ["tank"], "add": {"damage": 5}},
    },
    "entity": [
        {"kind": "core", "owner": 0, "at": [640, 960]},
        {"kind": "drone", "owner": 0, "at": [800, 960]},
        {"kind": "vein", "at": [256, 960]},
        {"kind": "geode", "at": [640, 448]},
        {"kind": "core", "owner": 1, "at": [4480, 960]},
    ],
}


@pytest.mark.parametrize("level", ["easy", "normal", "hard"])
def test_it_wins_a_game_with_its_own_resources_kinds_and_requirements(level):
    sim, tally = play(wayfield.load_scenario(OWN_GAME), ticks=4000, levels=[level])
    assert (sim.outcome.winners, tally[0, "order_refused"]) == ((0,), 0)
    assert ("shells" in sim.resources(0).research) == (level == "hard")


def test_it_takes_a_region_that_wins_the_match():
    entities = [
        {"kind": "knight", "owner": owner, "at": [300 + 4000 * owner, 300]} for owner in (0, 1)
    ]
    hill = {"regions": {"hill": {"from": [1200, 1200], "to": [1800, 1800]}}, "entity": entities}
    table = hill | {"size": [160, 64], "win": [{"type": "hold", "region": "hill", "ticks": 50}]}
    assert play(wayfield.load_scenario(table), ticks=300, levels=["easy"])[0].outcome.winners == (
        0,
    )


def test_with_no_base_it_attacks_at_once():
    entities = [
        {
            "kind": "archer",
            "owner": owner,
            "at": [[300 + 2400 * owner, y] for y in range(400, 700, 70)],
        }
        for owner in (0, 1)
    ]
    table = {"size": [96, 32], "rules": {"victory": True}, "entity": entities}
    assert play(wayfield.load_scenario(table), ticks=900)[0].outcome is not None
