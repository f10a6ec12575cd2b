"""A script inside a `Simulation`."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest

import wayfield
from tests.scripts.helpers import field, of, scripted, written
from tests.server.helpers import DUEL
from wayfield import Simulation
from wayfield_protocol.game_data import PUBLIC_VARS_MAX, VARS_MAX


def test_the_hooks_run_in_turn_after_each_step():
    calls = []
    sim = scripted(
        on_start=lambda match: calls.append(("start", match.tick)),
        on_tick=lambda match: calls.append(("tick", match.tick)),
        on_event=lambda match, event: calls.append((event.type, event.entity)),
        on_message=lambda match, player, data: calls.append((player, data)),
    )
    sim.submit(1, {"type": "stop", "units": [2]})
    sim.submit(2, {"type": "message", "data": {"buy": [1, 2.0]}})
    sim.run(2)
    heard = [(2, {"buy": [1, 2]}), ("order_done", 2)]
    assert calls == [("start", 0), *heard, ("tick", 1), ("tick", 2)]


def test_a_spawn_gives_its_id_whatever_else_spawns_in_that_step():
    spawn = {"type": "spawn", "kind": "farm", "at": [800, 800]}
    timed = [spawn | {"tick": 0}, spawn | {"tick": 0, "player": 0}]
    made = {}

    def on_start(match):
        match.submit(None, spawn | {"at": [-5, 0]})
        match.submit(None, spawn | {"at": [200, 800]})
        for kind in ("footman", "archer"):
            made[kind] = match.spawn(kind, 0, (300, 300))
        match.submit(0, {"type": "hold", "units": [made["archer"]]})

    sim = scripted(field(order=timed), on_start=on_start)
    sim.submit(None, spawn | {"at": [500, 800]})
    sim.submit(1, {"type": "hold", "units": [1]})
    sim.step()
    assert {kind: sim.entities(kind)["id"].item() for kind in made} == made
    assert sim.entities("archer")["order"].item() == wayfield.OrderType.HOLD
    assert sim.refusals == [None, "not_your_unit"]


def test_vars_show_a_write_at_once_and_are_ordered_by_name():
    def on_tick(match):
        if match.tick == 1:
            match.vars.update(b=np.int64(2), a=np.str_("x"), gone=True)
            assert list(match.vars.items()) == [("a", "x"), ("b", 2), ("gone", 1)]
        elif match.tick == 2:
            del match.vars["gone"]
            match.vars["b"] = 2
            assert (len(match.vars), "gone" in match.vars) == (2, False)

    sim, plain = scripted(on_tick=on_tick), Simulation(field())
    sim.run(2)
    assert sim.script_orders == [(None, wayfield.orders.SetVars({"gone": None}))]
    sim.step()
    plain.run(3)
    assert sim.vars == {"a": "x", "b": 2} and sim.public_vars == {}
    assert [each.field for each in sim.diff(plain)] == ["vars['a']", "vars['b']"]
    assert sim.state_hash() != plain.state_hash()


def test_a_script_that_gives_no_order_changes_no_hash():
    sim, plain = scripted(on_tick=lambda match: match.entities()), Simulation(field())
    assert (sim.run(5), sim.state_hash()) == (plain.run(5), plain.state_hash())


@pytest.mark.parametrize(
    "mistake, said",
    [
        (lambda match: match.vars.update(a=0.5), "integer or a string, not float"),
        (lambda match: match.vars.update(a=1 << 63), "64 bits"),
        (lambda match: match.vars.update(a="x" * 257), "256 characters"),
        (lambda match: match.vars.update(a="\ud800"), "surrogate"),
        (lambda match: match.vars.update({1: 1}), "must be a string"),
        (lambda match: match.vars.update({str(n): 1 for n in range(VARS_MAX + 1)}), "16,384 vars"),
        (lambda match: match.publish(*map(str, range(PUBLIC_VARS_MAX + 1))), "256 public"),
        (lambda match: setattr(match, "score", 1), "AttributeError"),
        (lambda match: match.spawn("dragon", 0, (1, 1)), "`dragon`, which is not a kind"),
        (lambda match: match.spawn("farm", 3, (1, 1)), "no player 3"),
        (lambda match: match.spawn("farm", 0, (-1, 1)), "off the map"),
        (lambda match: match.tell(0, {1: 2}), "keys in `data`"),
        (lambda match: match.random(0), "random takes 1"),
        (lambda match: exit(), "SystemExit"),
    ],
)
def test_a_mistake_names_its_line_and_ends_the_match(mistake, said):
    sim = scripted(on_tick=mistake)
    for _ in range(2):
        with pytest.raises(wayfield.ScriptError, match=rf"tick 1: test_hooks.py, line \d+.*{said}"):
            sim.step()
    assert (sim.tick, sim.script_orders) == (1, ())


def test_nothing_can_be_ordered_from_outside_a_hook():
    kept = []
    sim = scripted(on_start=kept.append)
    assert kept[0].tick == sim.tick
    with pytest.raises(RuntimeError, match="only from inside"):
        kept[0].vars["late"] = 1


def test_the_dice_are_even_and_follow_the_seed():
    def rolls(seed):
        found = []
        scripted(seed=seed, on_tick=lambda m: found.extend(m.random(6) for _ in range(60))).run(10)
        return found

    assert rolls(1) == rolls(1) != rolls(2)
    assert np.bincount(rolls(1)).min() > 70 and max(rolls(1)) == 5


@pytest.mark.parametrize("how", ["restore", "clone", "deepcopy", "pickle"])
def test_a_copy_carries_on_alike_and_apart(tmp_path, how):
    sim = Simulation(field(), 3, script=written(tmp_path))
    sim.submit(0, {"type": "message", "data": 1})
    sim.run(10)
    before = sim.state_hash()
    twin = {
        "restore": lambda: Simulation.restore(sim.save(), script=tmp_path / "game.py"),
        "clone": sim.clone,
        "deepcopy": lambda: copy.deepcopy(sim),
        "pickle": lambda: pickle.loads(pickle.dumps(sim)),
    }[how]()
    events = twin.run(12)
    assert sim.state_hash() == before
    assert (sim.run(12), sim.state_hash()) == (events, twin.state_hash())
    assert len(of(events, "spawned")) == 3
    assert twin.view(1).vars == {"motto": "<b>é</b>", "score": 100}


def test_a_finished_match_is_freed_without_the_collector():
    gc.disable()
    try:
        left = weakref.ref(scripted(on_tick=lambda match: None))
        assert left() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("parameters", ["self, match", "match"])
def test_a_class_will_do(tmp_path, parameters):
    path = written(tmp_path, f"class Game:\n    def on_tick({parameters}): match.vars['n'] = 1")
    sim = Simulation(field(), script=f"{path}:Game")
    sim.run(2)
    assert sim.vars == {"n": 1}


@pytest.mark.parametrize(
    "text, said",
    [
        ("def act(view): ...", "defines none of on_start"),
        ("def on_tik(match): ...", "did you mean `on_tick`"),
        ("def on_event(event): ...", r"def on_event\(match, event\)"),
        ("async def on_tick(match): ...", r"def on_tick\(match\)"),
    ],
)
def test_a_file_that_is_no_script_is_refused(tmp_path, text, said):
    with pytest.raises(wayfield.InputError, match=said):
        Simulation(field(), script=written(tmp_path, text))


def test_chat_and_messages_reach_only_those_they_are_for():
    sim = Simulation(field())
    sim.submit(0, {"type": "chat", "text": "all"})
    sim.submit(0, {"type": "chat", "text": "team", "team": True})
    sim.submit(0, {"type": "message", "data": "mine"})
    sim.submit(None, {"type": "tell", "data": "one", "owner": 1})
    sim.submit(None, {"type": "tell", "data": "each"})
    sim.submit(1, {"type": "tell", "data": "forged"})
    sim.submit(1, {"type": "set_vars", "values": {"score": 9}})
    sim.step()
    seen = [[e.text or e.data or e.reason for e in sim.view(n).events] for n in range(3)]
    assert seen[0] == ["all", "team", "mine", "each"]
    assert seen[1] == ["all", "one", "each", "script_only", "script_only"]
    assert seen[2] == ["all", "team", "each"]
    assert sim.vars == {}


def test_a_hex_battle_has_chat():
    battle = wayfield.HexBattle(wayfield.load_scenario(DUEL))
    battle.submit(0, {"type": "chat", "text": "hush", "team": True})
    battle.step()
    assert [len(of(battle.view(n).events, "chat")) for n in (0, 1)] == [1, 0]


@pytest.mark.parametrize(
    "order",
    [
        {"type": "chat", "text": ""},
        {"type": "chat", "text": "x" * 281},
        {"type": "message", "data": "é" * 512},
        {"type": "message", "data": [[[[[[[[[1]]]]]]]]]},
        {"type": "message", "data": b"bytes"},
        {"type": "message", "data": float("nan")},
        {"type": "message", "data": 1 << 53},
    ],
)
def test_what_is_too_large_or_not_plain_is_malformed(order):
    with pytest.raises(ValueError, match="malformed order"):
        Simulation(field()).submit(0, order)
