"""A small field, and scripts made from functions or text."""

from textwrap import dedent
from types import SimpleNamespace

import wayfield

FIELD = {
    "size": [32, 32],
    "player": [{"team": 0}, {"team": 1}, {"team": 0}],
    "entity": [{"kind": "peasant", "owner": n, "at": [100 + 400 * n, 100]} for n in range(3)],
}

# It uses all four hooks, the dice, vars of both types, and a new id.
GAME = """
def on_start(match):
    match.vars["motto"] = "<b>é</b>"
    match.publish("score", "motto")

def on_message(match, player, data):
    if data == "fail":
        raise KeyError("a secret")
    match.vars["score"] = match.vars.get("score", 0) + 100
    match.tell(player, {"echo": data})

def on_event(match, event):
    if event.type == "spawned":
        match.vars["newest"] = event.entity

def on_tick(match):
    match.vars["sum"] = match.vars.get("sum", 0) + match.random(1000)
    if match.tick % 5 == 0:
        if "newest" in match.vars:
            match.remove(match.vars.pop("newest"))
        unit = match.spawn("peasant", 0, (100 + match.random(800), 500))
        match.submit(0, {"type": "move", "units": [unit], "to": [500, 900]})
"""


def field(**more):
    return wayfield.load_scenario(FIELD | more)


def scripted(scenario=None, seed=0, **hooks):
    return wayfield.Simulation(scenario or field(), seed, script=SimpleNamespace(**hooks))


def written(folder, text=GAME, name="game.py"):
    (folder / name).write_text(dedent(text), "utf-8")
    return folder / name


def of(events, type):
    return [each for each in events if each.type == type]
