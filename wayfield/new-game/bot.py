"""A bot is any object with `act(view)`, which gives orders. It sees what a player would."""

FRONT = [1150, 768]


class Bot:
    def act(self, view):
        if view.tick % 10:
            return
        entities = view.entities()
        idle = entities[(entities["owner"] == view.player) & entities["idle"]]
        mines = view.entities("gold_mine")
        for each in idle:
            if each["kind"] == "peasant" and len(mines):
                yield {"type": "harvest", "units": [each["id"]], "target": mines["id"][0]}
            elif each["kind"] == "barracks" and self.can_afford(view, "archer"):
                yield {"type": "rally", "units": [each["id"]], "to": FRONT}
                yield {"type": "train", "units": [each["id"]], "kind": "archer"}

    def can_afford(self, view, name):
        kind, resources = view.scenario.kinds[name], view.resources
        fed = resources.food_used + kind.food <= resources.food_cap
        return fed and all(view.stock[resource] >= n for resource, n in kind.price.items())
