"""The orders by which a script changes the world."""

from types import SimpleNamespace

import pytest

import wayfield
from tests.scripts.helpers import field, of, scripted
from wayfield import OrderType, Simulation
from wayfield.orders import Attack, EndMatch, Grant, Harvest, Reveal, SetHp, SetOwner, Train
from wayfield_lab.shrink.reductions import with_recorded_orders
from wayfield_lab.soak.checked_game import CheckedGame
from wayfield_maps.writing import scenario_toml
from wayfield_protocol.replay_file import ReplayFile

CORNER = ((1900, 1900), (9999, 9999))


def world(*entities, **more):
    placed = [
        {"kind": kind, "at": [x, y]} | ({} if owner is None else {"owner": owner})
        for kind, owner, x, y in entities
    ]
    players = [{"gold": 500}, {"gold": 500}]
    return field(**{"size": [80, 80], "entity": placed, "player": players} | more)


class Checked(CheckedGame):
    """The doctor, a restored twin and the invariants watch every tick."""

    def __init__(self, *entities, **more):
        super().__init__(world(*entities, **more), 0, 1)

    def play(self, ticks, *given):
        events = []
        for tick in range(ticks):
            assert self.step(() if tick else given) == []
            events += self.frame.events
        assert self.close() == []
        return events


def test_a_spawn_has_its_hit_points_and_first_order_at_once():
    def on_start(match):
        match.spawn("footman", 0, "camp", hp=5000, order={"type": "move", "to": (900, 100)})
        match.spawn("archer", 1, (2000, 2000), order={"type": "train", "kind": "peasant"})

    sim = scripted(world(regions={"camp": {"from": [0, 0], "to": [200, 200]}}), on_start=on_start)
    (refused,) = of(sim.step(), "order_refused")
    assert sim.entities()[["hp", "order"]].tolist() == [(5000, OrderType.MOVE), (260, 0)]
    assert (refused.entity, refused.reason) == (2, "not_capable")


@pytest.mark.parametrize("first", [{"type": "move"}, {"type": "resign"}, {"type": "spawn"}])
def test_a_first_order_must_be_one_for_a_unit(first):
    with pytest.raises(ValueError, match="its first order"):
        Simulation(field()).submit(
            None, {"type": "spawn", "kind": "farm", "at": [9, 9], "order": first}
        )


def test_hit_points_can_be_set_and_zero_kills():
    match = Checked(("peasant", 0, 100, 100), ("farm", 0, 500, 500))
    events = match.play(1, (None, SetHp((1, 2), 7)), (None, SetHp((2,), 0)), (0, SetHp((1,), 99)))
    assert match.game.entities()[["id", "hp"]].tolist() == [(1, 7)]
    assert [each.reason for each in events] == ["killed", "script_only"]
    assert match.game.resources(0).food_cap == 0


@pytest.mark.parametrize("policy", ["flow", "queue_pass_right"])
def test_a_convert_is_left_alone_by_its_new_friends_and_sees_for_them(policy):
    ours = ("footman", 0, 300, 300), ("archer", 0, 200, 400)
    theirs = ("peasant", 1, 380, 300), ("peasant", 1, 2300, 2300), ("farm", 1, 2300, 2000)
    match = Checked(*ours, *theirs, rules={"fog": True, "crowd_policy": policy})
    assert of(match.play(12, (0, Attack((1,), 3))), "damaged")
    events = match.play(20, (None, SetOwner((3, 4), 0)))
    assert [each.entity for each in of(events, "owner_changed")] == [3, 4]
    assert not of(events, "damaged") and match.game.entities()["idle"].all()
    assert match.game.observe(0)["id"].tolist() == [1, 2, 3, 4, 5]
    assert match.game.observe(1)["id"].tolist() == [4, 5]
    assert [match.game.resources(player).food_used for player in (0, 1)] == [6, 0]


def test_a_hall_that_changes_hands_refunds_its_training_and_takes_no_more_loads():
    match = Checked(
        ("town_hall", 0, 400, 400), ("gold_mine", None, 1100, 400), ("peasant", 0, 930, 400)
    )
    match.play(20, (0, Harvest((3,), 2)), (0, Train((1,), "peasant")))
    assert match.game.entities("peasant")["amount"].item() == 10
    events = match.play(25, (None, SetOwner((1,), 1)))
    assert of(events, "no_depot") and not of(events, "deposited")
    assert (match.game.stock(0)["gold"], match.game.resources(1).food_cap) == (500, 12)


def test_a_script_sees_its_own_grants_and_the_ledger_balances():
    def on_start(match):
        match.grant(0, gold=-600, stone=7)
        match.grant(0, gold=30)
        match.set_stock(1, gold=1)
        expected.extend(map(match.stock, match.players))

    expected, resources = [], ["gold", "stone"]
    sim = scripted(world(resources=resources), on_start=on_start)
    match = Checked(("farm", 0, 99, 99), resources=resources)
    events = match.play(2, *sim.script_orders, (None, Grant(0, "oil", 1)))
    assert expected == [match.game.stock(0), match.game.stock(1)]
    assert [(each["gold"], each["stone"]) for each in expected] == [(30, 7), (1, 0)]
    assert [each.reason for each in of(events, "order_refused")] == ["bad_value"]


def test_an_area_is_seen_by_one_team_for_its_time_even_across_a_save():
    sim = Simulation(world(("peasant", 0, 99, 99), ("wisp", None, 2200, 2200), rules={"fog": True}))
    sim.start_script(SimpleNamespace(on_start=lambda match: match.reveal(0, CORNER, 3)))
    seen = []
    for tick in range(5):
        sim.step()
        told = [[(each.data, each.ticks) for each in sim.view(n).events] for n in (0, 1)]
        assert told == [[([[1900, 1900], [9999, 9999]], 3)] * (tick == 0), []]
        sim = Simulation.restore(sim.save()).clone()
        seen.append([2 in sim.observe(player)["id"] for player in (0, 1)])
    assert seen == [[True, False]] * 3 + [[False, False]] * 2


def test_an_area_given_again_takes_no_more_room():
    sim = Simulation(world(rules={"fog": True}))
    for area in (*[CORNER] * 99, *(((0, 0), (n, n)) for n in range(64)), ((-9, 0), (-1, 9))):
        sim.submit(None, Reveal(0, area))
    sim.submit(None, Reveal(0, ((0, float("nan")), (9, 9))))
    sim.step()
    assert sim.refusals == [None] * 162 + ["queue_full", "off_map", "off_map"]


@pytest.mark.parametrize("winners", [(), (1,), (0, 2)])
def test_a_script_names_the_winners_and_hears_the_end_once(winners):
    heard = []

    def on_tick(match):
        heard.append(match.outcome)
        match.win(winners)
        match.submit(None, EndMatch((0,)))

    sim = scripted(on_tick=on_tick)
    events = sim.run(5)
    assert heard == [None, sim.outcome] and sim.outcome.winners == winners
    assert len(of(events, "match_over")) == 1 and len(sim.entities()) == 3


def test_the_dead_keep_their_kind():
    found = []

    def on_event(match, event):
        found.append(
            (match.kind_of(event.entity), match.entity(event.entity), match.entity(2)["x"])
        )

    scripted(on_start=lambda match: match.set_hp(1, 0), on_event=on_event).step()
    assert found == [("peasant", None, 500)]


def test_a_misspelt_name_gets_the_likely_one():
    with pytest.raises(wayfield.ScriptError, match="did you mean `gold`"):
        scripted(on_start=lambda match: match.grant(0, glod=1))


def test_a_scripted_replay_becomes_a_scenario_file_that_needs_no_script(tmp_path):
    def on_start(match):
        match.vars["n"] = match.spawn(
            "wisp", 0, (99, 500), hp=9, order={"type": "move", "to": (900, 500)}
        )
        match.set_owner(2, None)
        match.grant(1, gold=5)
        match.reveal(0, CORNER)
        match.tell(None, [None])

    sim = scripted(on_start=on_start)
    with wayfield.record(sim, tmp_path / "a.wfr"):
        sim.run(10)
    (tmp_path / "a.toml").write_text(
        scenario_toml(with_recorded_orders(ReplayFile(tmp_path / "a.wfr")))
    )
    plain = Simulation(wayfield.load_scenario(tmp_path / "a.toml"))
    plain.run(10)
    assert plain.state_hash() == sim.state_hash() and plain.entities("wisp")["hp"].item() == 9
