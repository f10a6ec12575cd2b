"""Frames made by hand, so that the doctor's tests do not rest on the sim's health."""

import msgspec

import wayfield
from tests.replay.helpers import ECONOMY, MINE
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.frames import simulated
from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.events import Event
from wayfield_protocol.limits import FINE
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.replay_format import RecordedOrder
from wayfield_protocol.scenario import Rules, Scenario

A, B, C = 5, 6, 7  # peasants at (640, 400), (640, 464) and (640, 528)
WALKING = {"order": OrderType.MOVE, "phase": Phase.MOVING, "goal_x": 800, "goal_y": 100}
MINING = {"order": OrderType.HARVEST, "target": MINE}
HOLDING = {"order": OrderType.HOLD, "phase": Phase.HOLDING}
FOLLOWING = {"order": OrderType.FOLLOW, "phase": Phase.FOLLOWING}
CHOPPING = {"order": OrderType.HARVEST, "phase": Phase.CHOPPING}
HAIR = 1 / FINE


class Stage:
    """A frame that a test edits, tick after tick. Positions are in world units."""

    def __init__(self, scenario):
        if isinstance(scenario, Scenario):  # the first frame is the same under any rules
            scenario = msgspec.structs.replace(scenario, rules=Rules())
        first = next(simulated(scenario, 0, 0))
        self.rows, self.resources, self.kinds = first.rows, first.resources, first.kinds
        self.tick, self.events, self.orders = 0, [], []

    def set(self, entity, **columns):
        for name, value in columns.items():
            scale = FINE if name.endswith(("x", "y")) else 1
            self.rows[name][self.rows["id"] == entity] = round(value * scale)

    def put(self, entity, x, y, order="set_position"):
        self.set(entity, x=x, y=y)
        self.report("teleported", entity, order=order)

    def remove(self, entity):
        self.rows = self.rows[self.rows["id"] != entity]

    def report(self, what, entity, **details):
        self.events.append(Event(what, self.tick, entity, **details))

    def order(self, player, **order):
        self.orders.append(RecordedOrder(player, order))

    def frames(self, script, ticks, first=0):
        for self.tick in range(first, ticks + 1):
            self.events, self.orders = [], []
            if self.tick:
                script(self, self.tick)
            rows = self.rows.copy()
            yield Frame(self.tick, rows, self.events, self.resources, self.kinds, self.orders)


def findings(script, ticks, scenario=None, **changes):
    scenario = scenario or wayfield.load_scenario(ECONOMY | changes)
    return diagnose(scenario, Stage(scenario).frames(script, ticks))


def found(*args, **changes):
    return [(each.kind, each.entity) for each in findings(*args, **changes)]


def unit(x, y, owner=0, kind="peasant"):
    return {"kind": kind, "owner": owner, "at": [x, y]}


def walking_to(x, y):
    return WALKING | {"goal_x": x, "goal_y": y}


def scene(*entities, policy="queue_pass_right", **keys):
    """Players 0 and 2 are a team, against player 1. The ground is open unless it is given."""
    ground = {} if "terrain" in keys else {"size": [64, 48]}
    players = [{"team": 0}, {"team": 1}, {"team": 0}]
    rules = {"crowd_policy": policy} | keys.pop("rules", {})
    return wayfield.load_scenario(
        ground | {"entity": list(entities), "player": players, "rules": rules} | keys
    )
