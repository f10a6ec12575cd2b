"""Builds a zigzag of walls, with its towers in the middle of each."""

SIDE = 128  # of a wall or a tower
PLANS = (
    ("wall", "arrow_tower", "arrow_tower", "wall", None),  # from south to north; None is the gap
    (None, "arrow_tower", "arrow_tower", "wall", "wall"),
    ("wall", "arrow_tower", "cannon_tower", "arrow_tower", None),
    (None, "arrow_tower", "cannon_tower", "arrow_tower", "wall"),
    ("wall", "cannon_tower", "cannon_tower", "arrow_tower", None),
)
SITES = [
    (kind, (448 + 2 * SIDE * column, SIDE // 2 + SIDE * row))
    for column, plan in enumerate(PLANS)
    for row, kind in enumerate(plan)
    if kind
]


class Bot:
    def act(self, view):
        if view.tick % 5:
            return
        masons, entities = view.entities("mason"), view.entities()
        buildings = entities[entities["radius"] == 0]
        taken = set(zip(buildings["x"], buildings["y"], strict=True))
        kind, at = next((site for site in SITES if site[1] not in taken), (None, None))
        if kind and masons["idle"].any() and view.resources.gold >= view.scenario.kinds[kind].gold:
            yield {"type": "build", "units": masons["id"], "kind": kind, "at": at}
