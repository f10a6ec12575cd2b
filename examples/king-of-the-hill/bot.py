"""Mines gold and stone, follows a fixed plan of what to buy, and sends its army to the hill."""

import numpy as np

OPENING = ["footman", "footman", "priest", "steel", "footman", "catapult"]
REPEATED = ["footman", "priest", "footman", "catapult"]


class Bot:
    def __init__(self):
        self.bought = 0

    def act(self, view):
        if view.tick % 10:
            return
        entities = view.entities()
        for each in entities[(entities["owner"] == view.player) & entities["idle"]]:
            if order := self.order_for(view, each):
                yield order | {"units": [each["id"]]}

    def order_for(self, view, entity):
        if entity["kind"] == "peasant":
            return harvest(view, entity, "quarry" if entity["id"] % 4 == 0 else "gold_mine")
        if entity["kind"] == "town_hall":
            return purchase(view, "engineering") if "steel" in view.resources.research else None
        if entity["kind"] == "barracks":
            later = REPEATED[(self.bought - len(OPENING)) % len(REPEATED)]
            order = purchase(view, OPENING[self.bought] if self.bought < len(OPENING) else later)
            self.bought += order is not None
            return order
        west, south, east, north = view.scenario.regions["hill"].bounds
        if not (west <= entity["x"] <= east and south <= entity["y"] <= north):
            return {"type": "attack_move", "to": [(west + east) / 2, (south + north) / 2]}
        return None


def harvest(view, worker, kind):
    sources = view.entities(kind)
    if not len(sources):
        return None
    distances = np.hypot(sources["x"] - worker["x"], sources["y"] - worker["y"])
    return {"type": "harvest", "target": sources["id"][distances.argmin()]}


def purchase(view, name):
    """The order to train or research something, if it can be had now."""
    done = view.resources.research
    if name in view.scenario.research:
        wanted = view.scenario.research[name]
        order, price = {"type": "research", "name": name}, wanted.cost
    else:
        wanted = view.scenario.kinds[name]
        order, price = {"type": "train", "kind": name}, wanted.price
    ready = name not in done and all(each in done for each in wanted.requires)
    return order if ready and all(view.stock[each] >= n for each, n in price.items()) else None
