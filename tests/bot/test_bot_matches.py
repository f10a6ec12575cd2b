"""Whole matches between bundled bots, each of which sees only its own view."""

from collections import Counter

import pytest
from msgspec.structs import replace

import wayfield
from wayfield_client.bot import Bot
from wayfield_client.bot.army import LAST_STAND_TICK
from wayfield_client.bot.player import THINK_TICKS
from wayfield_maps.generating import generate_scenario

TICKS_MAX = LAST_STAND_TICK + 6000


def play(scenario, seed=1, fog=True, ticks=TICKS_MAX):
    """The simulation at the end, and how many of each sort of event each player had."""
    scenario = replace(scenario, rules=replace(scenario.rules, fog=fog))
    sim = wayfield.Simulation(scenario, seed=seed)
    bots = [Bot(scenario.public(), seat, seed) for seat in range(len(scenario.players))]
    unread = [[] for _ in bots]
    tally = Counter()
    while sim.outcome is None and sim.tick < ticks:
        for seat, bot in enumerate(bots if sim.tick % THINK_TICKS == 0 else ()):
            for order in bot.decide(sim.tick, sim.observe(seat), sim.resources(seat), unread[seat]):
                sim.submit(seat, order)
            unread[seat] = []
        events = sim.step()
        tally.update((event.player, event.type) for event in events)
        for seat, pile in enumerate(unread):
            pile += sim.events_for(seat, events)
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
