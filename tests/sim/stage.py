"""Small matches written in a few lines, and checked on every tick as they play."""

import math

import numpy as np

import wayfield
from wayfield_protocol.codes import OrderType
from wayfield_protocol.entities import HIDDEN, NO_PATHING, PASSING
from wayfield_protocol.limits import FINE

DOMAINS = {"ground": 1, "sea": 2, "amphibious": 3, "air": 4, None: 0}


def thing(kind, x, y, owner=None, **more):
    return {"kind": kind, "at": [x, y], **({} if owner is None else {"owner": owner}), **more}


def peasant(x, y, owner=0, **more):
    return thing("peasant", x, y, owner, **more)


def block(kind, x, y, columns, count, spacing, owner=0):
    """`count` units in rows of `columns`, from (x, y) eastwards and northwards."""
    return [
        thing(kind, x + spacing * (i % columns), y + spacing * (i // columns), owner)
        for i in range(count)
    ]


def terrain(width, height, *patches):
    """Open ground with (letter, west, south, east, north) patches, in cells, the ends excluded."""
    cells = np.full((height, width), ".")
    for letter, west, south, east, north in patches:
        cells[south:north, west:east] = letter
    return "\n".join("".join(row) for row in cells[::-1])


class Stage:
    """A simulation that fails the test on a wall, an overlap or a lost resource."""

    policy = "queue_pass_right"

    def __init__(self, entities, ground=None, players=(), kinds=None, seed=1, game=None, **rules):
        rules.setdefault("crowd_policy", self.policy)
        scenario = {"entity": entities, "rules": rules, "player": list(players)}
        scenario |= {"terrain": ground} if ground else {"size": [64, 48]}
        scenario |= ({"kinds": kinds} if kinds else {}) | (game or {})
        self.sim = wayfield.Simulation(wayfield.load_scenario(scenario), seed=seed)
        table = list(self.sim.scenario.kinds.values())
        self._radii = np.array([kind.radius * FINE for kind in table])
        self._domains = np.array([DOMAINS[kind.movement] for kind in table])
        self.events = []
        self.tracks = []
        self.overlaps, self._solid = {}, set()
        self._wealth = self.wealth()
        self._observe()

    def __getitem__(self, entity):
        found = self.sim.entities()
        (row,) = found[found["id"] == entity]
        return row

    def at(self, entity):
        return float(self[entity]["x"]), float(self[entity]["y"])

    def distance(self, entity, point):
        return math.dist(self.at(entity), point)

    def alive(self, entity):
        return entity in self.sim.observe()["id"]

    def order(self, type, units=None, player=0, **fields):
        units = {} if units is None else {"units": [units] if isinstance(units, int) else units}
        self.sim.submit(player, {"type": type, **units, **fields})

    def script(self, type, units=None, **fields):
        self.order(type, units, None, **fields)

    def of(self, type, entity=None):
        return [e for e in self.events if e.type == type and entity in (None, e.entity)]

    def reasons(self, type, entity=None):
        return [event.reason for event in self.of(type, entity)]

    def track(self, entity):
        """The entity's position before the first tick and after each, in world units."""
        rows = [rows[rows["id"] == entity] for rows in self.tracks]
        return np.array([(row["x"][0], row["y"][0]) for row in rows if len(row)]) / FINE

    def history(self, entity, column):
        return [int(rows[rows["id"] == entity][column][0]) for rows in self.tracks[1:]]

    def wealth(self):
        """Every resource together: in the ground, carried, banked and spent."""
        purses = [self.sim.resources(seat) for seat in range(len(self.sim.scenario.players))]
        banked = sum(each.amount + each.spent for purse in purses for each in purse.accounts())
        return banked + int(self.sim.observe()["amount"].sum())

    def step(self, ticks=1):
        for _ in range(ticks):
            events = self.sim.step()
            self.events += events
            self._account(events)
            self._observe()
        assert self.sim.check() == []

    def until(self, condition, ticks):
        """Play until the condition holds, which it must within `ticks`. Returns the ticks taken."""
        for taken in range(1, ticks + 1):
            events = self.sim.step()
            self.events += events
            self._account(events)
            self._observe()
            if condition():
                assert self.sim.check() == []
                return taken
        raise AssertionError(f"not within {ticks} ticks:\n{self.sim.entities()[:12]}")

    def settle(self, ticks, units=None):
        """Play until these units, or all, are idle."""

        def idle():
            rows = self.tracks[-1]
            return not rows["order"][
                slice(None) if units is None else np.isin(rows["id"], units)
            ].any()

        return self.until(idle, ticks)

    def _account(self, events):
        for event in events:
            if event.type in ("died", "cargo_lost"):
                self._wealth -= event.amount
            elif event.type == "spawned" and self.alive(event.entity):
                self._wealth += self[event.entity]["amount"]
            elif event.type == "granted" or (
                event.type == "deposited" and self[event.entity]["kind"] == "wisp"
            ):
                self._wealth += event.amount
        assert self.wealth() == self._wealth

    def _observe(self):
        """No overlap may begin or deepen between solid units, unless a script makes it.

        Under flow, friends who are not on hold may overlap.
        """
        rows = self.sim.observe()
        self.tracks.append(rows)
        solid = rows[
            (self._domains[rows["kind"]] > 0)
            & (rows["flags"] & (HIDDEN | PASSING | NO_PATHING) == 0)
        ]
        x, y = solid["x"].astype(np.int64), solid["y"].astype(np.int64)
        radii, domains = self._radii[solid["kind"]], self._domains[solid["kind"]]
        apart = np.subtract.outer(x, x) ** 2 + np.subtract.outer(y, y) ** 2
        clash = (apart < np.add.outer(radii, radii) ** 2) & (
            np.bitwise_and.outer(domains, domains) > 0
        )
        if self.sim.scenario.rules.crowd_policy == "flow":
            teams = np.array([*self.sim.scenario.teams, -1])[solid["owner"]]
            holds = solid["order"] == OrderType.HOLD
            soft = np.equal.outer(teams, teams) & ~np.logical_or.outer(holds, holds)
        else:
            soft = np.zeros_like(clash)
        ids = solid["id"].tolist()
        firm = {(ids[i], ids[j]) for i, j in np.argwhere(np.triu(clash & ~soft, 1))}
        overlaps = {(ids[i], ids[j]): apart[i, j] for i, j in np.argwhere(np.triu(clash, 1))}
        placed = (
            {e.entity for e in self.events if e.type == "teleported" and e.tick == self.sim.tick}
            if overlaps
            else set()
        )
        settled = self._solid - placed
        for pair, now in overlaps.items():
            if pair in firm and settled.issuperset(pair):
                assert now >= self.overlaps.get(pair, math.inf), (
                    f"{pair} overlap at {self.sim.tick}"
                )
        self.overlaps, self._solid = overlaps, set(ids)

    def assert_nobody_in_a_wall(self):
        for unit in self.sim.entities():
            if unit["radius"]:
                assert self.sim.fits(unit["kind"], unit["x"], unit["y"]), unit
