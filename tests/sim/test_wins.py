"""Named regions, and the scenario's own ways to win."""

import pytest

import wayfield
from tests.sim.stage import Stage, peasant, thing

HILL = {"hill": {"from": [1200, 900], "to": [900, 600]}}
ON_HILL, AWAY = [1000, 700], [200, 1400]


def match(entities, *wins, players=({}, {}), **keys):
    game = {"regions": HILL, "win": list(wins), **keys}
    return Stage(entities, players=players, kinds={"peasant": {"damage": 0}}, game=game)


def ending(stage, ticks):
    """The tick at which the match ends, and who wins; None if it goes on."""
    stage.step(ticks)
    ends = stage.of("match_over")
    return (ends[0].tick, stage.sim.outcome.winners) if ends else None


def test_inside_gives_the_units_in_a_region_with_its_edges():
    spots = [peasant(900, 600), peasant(1200, 900, 1), peasant(899, 700), thing("tree", 1024, 768)]
    sim = match(spots).sim
    assert sim.inside("hill")[["id", "owner"]].tolist() == [(1, 0), (2, 1)]
    assert sim.view(0).inside("hill")["id"].tolist() == [1, 2]
    with pytest.raises(wayfield.InputError, match="did you mean `hill`"):
        sim.inside("hil")


@pytest.mark.parametrize(("in_a_row", "tick"), [(False, 13), (True, 17)])
def test_a_region_is_held_only_while_no_other_team_is_in_it(in_a_row, tick):
    win = {"type": "hold", "region": "hill", "ticks": 10, "in_a_row": in_a_row}
    stage = match([peasant(1100, 800, 1), peasant(*AWAY), peasant(950, 850, None)], win)
    stage.step(4)
    assert [stage.sim.resources(seat).win_ticks for seat in (0, 1)] == [(0,), (4,)]
    stage.script("set_position", 2, to=ON_HILL)
    stage.step(3)
    stage.sim = wayfield.Simulation.restore(stage.sim.save())
    stage.script("set_position", 2, to=AWAY)
    assert ending(stage, 12) == (tick, (1,))


def test_a_region_is_in_world_units_on_a_map_with_an_origin():
    win = {"type": "reach", "region": "hill"}
    stage = match([peasant(100, -100, 1), peasant(*ON_HILL)], win, origin=[-800, -700])
    assert ending(stage, 1) == (1, (0,))


def test_allies_reach_a_region_together_and_only_the_named_kinds_count():
    win = {"type": "reach", "region": "hill", "count": 2, "kinds": ["peasant"]}
    units = [peasant(*ON_HILL), thing("wisp", 1100, 800, 0), peasant(*AWAY, 2)]
    stage = match(units, win, players=[{"team": 0}, {"team": 1}, {"team": 0}])
    assert ending(stage, 2) is None
    stage.script("set_position", 3, to=[1100, 650])
    assert ending(stage, 2) == (3, (0, 2))


@pytest.mark.parametrize(("stone", "expected"), [(9, None), (10, (1, (1,)))])
def test_a_stock_is_collected_once_every_amount_is_there(stone, expected):
    players = [{"gold": 900}, {"stock": {"gold": 50, "stone": stone}}]
    win = {"type": "collect", "stock": {"gold": 50, "stone": 10}}
    assert ending(match([], win, players=players, resources=["stone"]), 2) == expected


def test_owning_counts_again_after_a_loss():
    stage = match([thing("farm", 320, 320, 1)], {"type": "own", "kinds": ["farm"], "ticks": 5})
    stage.step(3)
    stage.script("remove", target=1)
    stage.step()
    stage.script("spawn", kind="farm", at=[320, 320], owner=1)
    assert ending(stage, 6) == (9, (1,))


def test_destroying_needs_something_to_have_been_there():
    stage = match([thing("farm", 320, 320, 0)], {"type": "destroy", "kinds": ["farm", "knight"]})
    stage.script("spawn", kind="knight", at=AWAY)
    assert ending(stage, 2) is None
    stage.script("remove", target=2)
    assert ending(stage, 1) == (3, (0,))


def test_a_team_that_loses_what_it_protects_is_out_and_the_rest_play_on():
    kings = [thing("wisp", 300 + 100 * seat, 300, seat) for seat in range(3)]
    stage = match(kings, {"type": "protect", "kinds": ["wisp"]})
    stage.script("remove", target=1)
    assert ending(stage, 2) is None
    assert [(each.player, each.reason) for each in stage.of("defeated")] == [(0, "objective")]
    stage.script("remove", target=3)
    assert ending(stage, 1) == (3, (1,))


@pytest.mark.parametrize(
    ("players", "keys", "winners"),
    [([{}, {}], {}, (0, 1)), ([{}, {}], {"players": [1]}, (1,)), ([{}, {"seat": False}], {}, (0,))],
)
def test_a_win_is_for_the_players_that_it_names_or_all_with_seats(players, keys, winners):
    unmet = {"type": "reach", "region": "hill"}
    stage = match([], unmet, {"type": "survive", "ticks": 3, **keys}, players=players)
    assert ending(stage, 5) == (3, winners)
    assert [(each.reason, each.amount) for each in stage.of("match_over")] == [("objective", 1)]
    assert wayfield.Simulation.restore(stage.sim.save()).outcome.winners == winners
