"""A small game that uses every rule of combat, for tests to take parts of."""

import wayfield
from tests.sim.stage import thing

KINDS = {
    "footman": {"damage_spread": 0},
    "archer": {"damage_spread": 0, "projectile_speed": 500, "damage_type": "pierce"},
    "knight": {"armour": 3, "armour_type": "heavy", "regen": 0.5},
    "catapult": {
        "extends": "siege_engine",
        "damage_spread": 0,
        "range": 800,
        "acquire": 800,
        "min_range": 200,
        "splash": 100,
        "projectile_speed": 400,
        "homing": False,
        "cooldown": 50,
    },
    "priest": {
        "extends": "wisp",
        "energy": 100,
        "energy_regen": 2.5,
        "abilities": ["heal", "slow", "storm", "rage", "call"],
    },
    "barracks": {"abilities": ["storm"], "energy": 100},
}
RESEARCH = {
    "steel": {
        "at": "barracks",
        "cost": {"gold": 50},
        "ticks": 10,
        "kinds": ["footman"],
        "add": {"damage": 8, "hp": 80, "speed": 30},
    },
    "drill": {
        "at": ["barracks", "farm"],
        "ticks": 5,
        "kinds": ["footman"],
        "scale": {"damage": 1.5},
        "requires": ["steel"],
    },
}
ABILITIES = {
    "heal": {
        "target": "friend",
        "range": 300,
        "cooldown": 20,
        "energy": 10,
        "autocast": True,
        "effects": [{"heal": 50}],
    },
    "slow": {
        "target": "enemy",
        "range": 600,
        "effects": [{"scale": {"speed": 0.5}, "add": {"regen": -10}, "ticks": 20}],
    },
    "storm": {
        "target": "point",
        "range": 500,
        "area": 150,
        "energy": 60,
        "cost": {"gold": 10},
        "effects": [{"damage": 40}, {"heal": 5}],
    },
    "rage": {"target": "self", "cooldown": 9, "effects": [{"add": {"hp": 30}, "ticks": 5}]},
    "call": {
        "target": "point",
        "range": 200,
        "effects": [{"summon": "footman", "count": 3, "ticks": 12}],
    },
}
TABLES = {
    "kinds": KINDS,
    "damage_table": {"pierce": {"heavy": 0.5}},
    "research": RESEARCH,
    "abilities": ABILITIES,
}


def battle_scenario(**rules):
    """Both sides research, shoot, cast and die within 120 ticks."""
    entities, orders = [], []
    for owner, x, way in ((0, 500, 1), (1, 1500, -1)):
        first = len(entities) + 1
        entities += [thing("barracks", x - 300 * way, 256, owner), thing("priest", x, 700, owner)]
        for row, kind in enumerate(("catapult", "archer", "archer", "footman", "knight")):
            entities.append(thing(kind, x + 40 * way * row, 800 + 110 * row, owner, hp=120))
        orders += [
            {"player": owner, **order}
            for order in (
                {"type": "research", "units": [first], "name": "steel"},
                {"type": "research", "units": [first], "name": "drill", "tick": 30},
                {"type": "cast", "units": [first + 1], "name": "call", "at": [x + 100 * way, 700]},
                {"type": "cast", "units": [first + 1], "name": "rage", "tick": 8},
                {
                    "type": "cast",
                    "units": [first + 1],
                    "name": "slow",
                    "target": 14 - 7 * owner,
                    "tick": 9,
                },
                {
                    "type": "cast",
                    "units": [first + 1],
                    "name": "storm",
                    "at": [1000, 1100],
                    "tick": 40,
                },
            )
        ]
    return wayfield.load_scenario(
        {"size": [64, 48], "rules": rules, "player": [{"gold": 100}] * 2, "entity": entities}
        | {"order": orders, **TABLES}
    )
