"""A small match in which a little of everything goes on. Run it to print its hashes."""

import wayfield
from tests.sim.stage import block, peasant, terrain, thing

TICKS = 260


def busy_scenario(**rules):
    ground = terrain(96, 64, ("#", 44, 0, 48, 26), ("#", 44, 30, 48, 64), ("~", 60, 50, 96, 64))
    entities = [
        thing("town_hall", 384, 768, 0),  # 1
        thing("gold_mine", 384, 1536),  # 2
        thing("tree", 896, 256, amount=4),  # 3
        thing("tree", 1024, 256),
        thing("tower", 2624, 384, 1),  # 5
        thing("frigate", 2200, 1850, 1),  # 6
        *block("peasant", 700, 700, 3, 9, 40),  # 7 to 15
        *block("footman", 800, 1100, 4, 20, 70),  # 16 to 35
        *block("archer", 2000, 700, 3, 9, 70, 1),  # 36 to 44
        peasant(1200, 880),
    ]
    orders = [
        (0, 0, {"type": "harvest", "units": [7, 8, 9, 10], "target": 2}),
        (0, 0, {"type": "harvest", "units": [11, 12, 13], "target": 3}),
        (0, 0, {"type": "build", "units": [14], "kind": "farm", "at": [1088, 640]}),
        (0, 0, {"type": "patrol", "units": [15], "to": [1300, 300]}),
        (2, 0, {"type": "attack_move", "units": list(range(16, 36)), "to": [2600, 700]}),
        (2, 0, {"type": "move", "units": list(range(16, 36)), "to": [900, 900], "queue": True}),
        (5, 1, {"type": "move", "units": list(range(36, 45)), "to": [1000, 1600]}),
        (9, 1, {"type": "patrol", "units": [6], "to": [2900, 1800]}),
        (40, None, {"type": "spawn", "kind": "farm", "at": [1728, 1024]}),
    ]
    return wayfield.load_scenario(
        {
            "terrain": ground,
            "rules": {"fog": True, "path_work_budget": 256, **rules},
            "player": [{"gold": 500, "lumber": 100}, {}],
            "entity": entities,
            "order": [
                {"tick": tick, **({} if player is None else {"player": player}), **order}
                for tick, player, order in orders
            ],
        }
    )


def hashes(sim, until=TICKS):
    found = []
    while sim.tick < until:
        sim.step()
        found.append(sim.state_hash())
    return found


if __name__ == "__main__":
    for policy in ("queue_pass_right", "flow"):
        print(*hashes(wayfield.Simulation(busy_scenario(crowd_policy=policy), seed=3)))
