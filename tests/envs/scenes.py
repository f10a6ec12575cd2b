"""Scenarios such as a user might write, and a random player."""

import numpy as np

SKIRMISH = "skirmish-5v6"


def unit(kind, owner, *at, **keys):
    return {"kind": kind, "owner": owner, "at": list(at), **keys}


def duel(*entities, **keys):
    return {"size": [96, 32], "rules": {"victory": True}, "entity": list(entities), **keys}


def village(policy="flow"):
    """Two small bases either side of a wall, away from the origin, with orders of its own."""
    rows = ["." * 38 + ("." if 18 <= row < 26 else "#") * 4 + "." * 38 for row in range(45)]
    hold = {"order": {"type": "hold"}}
    return {
        "terrain": "\n".join(rows),
        "origin": [-1024, 512],
        "rules": {"victory": True, "crowd_policy": policy},
        "kinds": {
            "peasant": {"build_ticks": 6, "food": 0, "gold": 20, "builds": ["farm", "barracks"]},
            "barracks": {"build_ticks": 20, "trains": ["footman"]},
            "footman": {"build_ticks": 10},
            "farm": {"build_ticks": 10},
        },
        "player": [{"gold": 1500, "lumber": 500}] * 2,
        "entity": [
            unit("town_hall", 0, -700, 900),
            unit("town_hall", 1, 1200, 1600),
            unit("peasant", 0, [-400, 1300], [-300, 1300]),
            unit("peasant", 1, [900, 1200], [800, 1200]),
            {"kind": "gold_mine", "at": [[-700, 1600], [1200, 800]]},
            {"kind": "tree", "at": [[-100, 700], [700, 1800]], "amount": 3},
        ],
        "order": [
            {
                "tick": 43,
                "type": "spawn",
                "kind": "knight",
                "owner": 1,
                "at": [500, 1200],
                "hp": 90,
            },
            {"tick": 43, "type": "spawn", "kind": "knight", "owner": 1, "at": [600, 1200], **hold},
            {"tick": 5, "player": 1, "type": "chat", "text": "hello"},
            {"tick": 0, "player": 1, "type": "move", "units": [5, 6], "to": [900, 900]},
            {"tick": 16, "type": "spawn", "kind": "archer", "owner": 0, "at": [-200, 1200]},
        ],
    }


def walled(routing):
    """No footprints, so its matches share one terrain. A bigger body comes later."""
    sides = (
        unit("footman", 0, [-700, 900], [-700, 1800]),
        unit("archer", 1, [1200, 700], [900, 900]),
    )
    late = {"tick": 30, "type": "spawn", "kind": "siege_engine", "owner": 1, "at": [900, 1700]}
    scene = {key: village()[key] for key in ("terrain", "origin")}
    return scene | {"rules": {"routing": routing}, "entity": [*sides], "order": [late]}


def magic():
    """Every sort of ability, shots that fly, and research."""
    mage = {"extends": "archer", "energy": 100, "energy_regen": 20, "projectile_speed": 900}
    abilities = {
        "heal": {"target": "friend", "range": 300, "energy": 25, "effects": [{"heal": 50}]},
        "bolt": {"target": "enemy", "range": 600, "cooldown": 30, "effects": [{"damage": 30}]},
        "storm": {"target": "point", "range": 600, "area": 150, "effects": [{"damage": 5}]},
        "haste": {"target": "self", "effects": [{"scale": {"speed": 1.5}, "ticks": 20}]},
        "call": {"target": "self", "cooldown": 10, "effects": [{"summon": "footman", "count": 3}]},
    }
    return duel(
        unit("mage", 0, [600, 400], [600, 600], hp=100),
        unit("barracks", 0, 256, 512),
        unit("mage", 1, [1400, 400], [1400, 600]),
        kinds={"mage": mage | {"abilities": list(abilities)}},
        abilities=abilities,
        research={"hide": {"at": "barracks", "kinds": ["mage"], "add": {"hp": 260}}},
        rules={"crowd_policy": "flow"},
    )


def legal(mask, dice):
    """A random action for each row of a mask."""
    return (mask * (1 + dice.random(mask.shape))).argmax(axis=-1)


def column(env, observation, name):
    return observation["units"][..., env.names["units"].index(name)]


def action(env, *names):
    """These actions for the first slots, and none for the rest."""
    chosen = np.zeros(env.action_space.shape, int)
    chosen[: len(names)] = [env.names["actions"].index(name) for name in names]
    return chosen


def open_to(env, observation, slot):
    mask = observation["action_mask"][slot]
    return {name for name, allowed in zip(env.names["actions"], mask, strict=True) if allowed}
