"""Small matches that waste time or wait."""

import wayfield

HALL, NEAR, FENCED, WORKER = 1, 2, 3, 4


def order(kind, units, tick=0, player=0, **fields):
    return {"tick": tick, "player": player, "type": kind, "units": units, **fields}


def fenced(*orders, near=None, gap=False, **changes):
    """A hall with a tree beside it, and one as near behind a fence that ends 2,200 to the north."""
    rows = ["." * 28 + ("." if y < 4 or (gap and y == 72) else "#") + "." * 11 for y in range(80)]
    entities = [
        {"kind": "town_hall", "owner": 0, "at": [512, 320]},
        {"kind": "tree", "at": [512, 832], **(near or {})},
        {"kind": "tree", "at": [1056, 320]},
        {"kind": "peasant", "owner": 0, "at": [800, 320]},
    ]
    return {"terrain": "\n".join(rows), "entity": entities, "order": list(orders)} | changes


def route_queue(units=7):
    """Each unit asks for a field of its own, on the smallest budget."""
    rows = ["." * 60 + ("#" if y else ".") + "." * 59 for y in range(80)]
    return {
        "terrain": "\n".join(rows),
        "rules": {"routing": "field", "path_work_budget": 256},
        "entity": [
            {"kind": "peasant", "owner": 0, "at": [100, 100 * n + 100]} for n in range(units)
        ],
        "order": [order("move", [n + 1], to=[3700, 300 * n + 100]) for n in range(units)],
    }


def sealed_in():
    """Unit 1 is sent along a lane that unit 2 holds."""
    return {
        "terrain": "#" * 20 + "\n" + "." * 20 + "\n" + "#" * 20,
        "entity": [{"kind": "peasant", "owner": 0, "at": [x, 48]} for x in (48, 112)],
        "order": [order("hold", [2]), order("move", [1], to=[600, 48])],
    }


def recorded(path, table, ticks, script=None):
    sim = wayfield.Simulation(wayfield.load_scenario(table), script=script)
    with wayfield.record(sim, path):
        sim.run(ticks)
    return path
