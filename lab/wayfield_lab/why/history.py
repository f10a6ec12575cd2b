"""One entity's recent past, gathered from frames and put into words."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, takewhile
from typing import Any

import msgspec
import numpy as np

from wayfield_lab.words import code_name, counted, point
from wayfield_protocol.codes import OrderType, Phase, Wait
from wayfield_protocol.entities import ROW
from wayfield_protocol.events import Event
from wayfield_protocol.limits import FINE
from wayfield_protocol.replay_file import Frame

Row = dict[str, int]

RECENT_TICKS = 10
SHUFFLE_REACH = 96

_PAUSE_TICKS_MIN = 5  # shorter ones are ordinary traffic
_NAMES = ROW.names or ()

_DOING: dict[int, str] = {
    Phase.MOVING: "heading for its goal",
    Phase.CHASING: "chasing {target}",
    Phase.FIGHTING: "fighting {target}",
    Phase.FOLLOWING: "following {target}",
    Phase.HOLDING: "holding its position",
    Phase.TO_MINE: "heading for {target}",
    Phase.AT_MINE: "at the door of {target}",
    Phase.IN_MINE: "inside {target}",
    Phase.TO_TREE: "heading for {target}",
    Phase.CHOPPING: "cutting {resource} from {target}",
    Phase.RETURNING: "taking its load back",
    Phase.TO_SITE: "heading for its work site",
    Phase.WORKING: "working on {target}",
    Phase.TRAINING: "training a unit",
    Phase.CASTING: "getting in range to cast",
}
_WAITING: dict[int, str] = {
    Wait.ROUTE: "waiting for a route",
    Wait.TURNING: "turning to face its way",
    Wait.UNIT: "blocked by {blocker}",
    Wait.TERRAIN: "blocked by the terrain",
    Wait.MINE: "waiting for its turn in the mine",
    Wait.DEPOT: "waiting for a depot that it can reach",
    Wait.FOOD: "waiting for food",
    Wait.EXIT: "waiting for room to come out",
    Wait.PROPULSION: "held by a propulsion window of zero",
    Wait.LEADER: "waiting for its leader to move",
}
_BECAUSE: dict[str | None, str] = {
    "arrived": "it arrived",
    "settled": "it settled as near as the crowd allowed",
    "closest_reachable": "it got as near as any route goes",
    "route_unreachable": "no route leads there",
    "route_goal_out_of_range": "the nearest place that it can get to is out of reach",
    "movement_blocked": "other units were in the way",
    "target_gone": "the target was gone",
    "target_lost": "it lost sight of the target",
    "cancelled": "it was cancelled",
    "missing_requirement": "its player lacked something that this requires",
    "no_tree": "there is no tree that it can reach",
    "expired": "it was summoned, and its time was up",
    "cooling_down": "the ability was cooling down",
}
_HAPPENED = {
    "order_refused": "its {order} order was refused{because}",
    "order_done": "finished its {order} order{because}",
    "order_failed": "its {order} order failed{because}",
    "route_wait_begin": "began to wait for a route",
    "route_wait_end": "stopped waiting for a route, after {ticks}",
    "deposited": "delivered {amount} {reason}",
    "retargeted": "gave up {target}{because}",
    "no_depot": "found no depot for its {reason}",
    "cargo_lost": "lost its {amount} {reason}",
    "died": "left the world{because}",
    "build_started": "began to build {target}",
    "trained": "trained {target}",
    "researched": "finished researching {name}",
    "cast": "cast {name}",
    "healed": "was healed by {amount}",
    "displaced": "was moved clear of {target}",
    "blocked": "found every way barred, first by {target}",
    "enclosed": "was walled in by {target}",
}


class Moment(msgspec.Struct, frozen=True, omit_defaults=True):
    tick: int
    text: str
    before: bool = False  # it began at or before `tick`, where the frames begin; `text` says so


class History:
    """Reads the frames once, and keeps of them only the last few and what concerns the entity."""

    def __init__(self, frames: Iterable[Frame], entity: int) -> None:
        self.rows: list[tuple[int, Row]] = []
        self.events: list[Event] = []
        self._names: dict[int, str] = {}
        self._resources: dict[int, str | None] = {}  # what each of those named gives
        self._recent: deque[Frame] = deque(maxlen=RECENT_TICKS)
        self.edge = 0  # the first frame's tick, if the entity's story began earlier
        self.ordered_tick: int | None = None  # of the order that it had then, if someone knows
        for frame in frames:
            if not self._recent and row_of(frame, entity):
                self.edge = frame.tick
            self.last = frame
            self._recent.append(frame)
            known = len(self.events)
            self.events += (event for event in frame.events if event.entity == entity)
            if row := row_of(frame, entity):
                self.rows.append((frame.tick, row))
                for each in (entity, row["target"], row["blocker"]):
                    self.name(each)
            for event in self.events[known:]:
                self.name(event.target)

    def name(self, entity: int) -> str:
        """Its kind and id, even once it is gone if it was ever mentioned."""
        if entity not in self._names:
            if not (row := row_of(self.last, entity)):
                return f"entity {entity}" if entity else "its target"
            name, kind = list(self.last.kinds.items())[row["kind"]]
            self._names[entity], self._resources[entity] = f"{name} {entity}", kind.resource
        return self._names[entity]

    def doing(self, row: Row) -> str:
        if (row["order"], row["phase"]) == (OrderType.ATTACK, Phase.MOVING):
            leaving = f"leaving the range of {self.name(row['target'])}"
            return leaving if row["target"] else "going back to its post"
        if row["phase"] in _DOING:
            target = self.name(row["target"])
            resource = self._resources.get(row["target"]) or "lumber"
            return _DOING[row["phase"]].format(target=target, resource=resource)
        if row["phase"]:
            return code_name(Phase, row["phase"])
        return "between tasks" if row["order"] else "idle"

    def waiting(self, row: Row) -> str:
        blocker = self.name(row["blocker"]) if row["blocker"] else "another unit"
        if row["wait"] == Wait.DEPOT and row["blocker"]:
            return f"letting {blocker} go first at the depot"
        if row["wait"] == Wait.LEADER and row["order"] != OrderType.FOLLOW:
            return "letting another rank of its group go first"
        if row["wait"] == Wait.TURNING and row["order"] == OrderType.MOVE and not _has_goal(row):
            return "turning to the facing that it was given"
        if row["wait"] in _WAITING:
            return _WAITING[row["wait"]].format(blocker=blocker)
        return f"waiting ({code_name(Wait, row['wait'])})" if row["wait"] else ""

    def within_since(self, reach: int) -> int:
        """The tick since which it has kept this close to where it is, as far as was seen."""
        here = _place(self.rows[-1])
        near = takewhile(lambda each: math.dist(_place(each), here) <= reach, reversed(self.rows))
        return min(tick for tick, _ in near)

    def waits_since_before(self) -> bool:
        """Whether it has an order, and has stood in one place in all of the frames."""
        if not self.edge or self.rows[-1][0] != self.last.tick:
            return False
        row = self.rows[-1][1]
        return (
            bool(row["order"] and row["wait"])
            and self.within_since(SHUFFLE_REACH * FINE) == self.edge
        )

    def blocker_of(self, entity: int, ticks: int) -> int:
        """What blocks any entity now or, failing that, did so in the last few ticks; or 0."""
        rows = (row_of(frame, entity) for frame in islice(reversed(self._recent), ticks))
        blocker = next((row["blocker"] for row in rows if row and row["blocker"]), 0)
        return blocker if row_of(self.last, blocker) else 0

    def moments(self) -> list[Moment]:
        """Its events, changes of task and longer pauses, earliest first."""
        told = [
            Moment(event.tick, self._told(event))
            for event in self.events
            if event.type != "damaged"
        ]
        return sorted(
            [*self._blows(), *told, *self._tasks(), *self._pauses()], key=lambda each: each.tick
        )

    def _blows(self) -> Iterator[Moment]:
        """One moment for each attacker, at its last blow."""
        by_attacker: dict[int, list[Event]] = defaultdict(list)
        for event in self.events:
            if event.type == "damaged":
                by_attacker[event.target].append(event)
        for attacker, blows in by_attacker.items():
            took = f"took {sum(each.amount for each in blows)} damage"
            name = self.name(attacker) if attacker else "out of sight"
            yield Moment(blows[-1].tick, f"{took} in {counted(len(blows), 'blow')} from {name}")

    def _told(self, event: Event) -> str:
        if event.type == "died" and event.target:
            return f"was killed by {self.name(event.target)}"
        facts: dict[str, Any] = msgspec.structs.asdict(event) | {
            "because": f": {because(event.reason)}" if event.reason else "",
            "target": self.name(event.target),
            "ticks": counted(event.ticks, "tick"),
        }
        wording = _HAPPENED.get(event.type)
        return wording.format_map(facts) if wording else event.type.replace("_", " ")

    def _tasks(self) -> Iterator[Moment]:
        order = None
        for _, run in groupby(self.rows, lambda each: (each[1]["order"], self.doing(each[1]))):
            tick, row = next(run)
            text = f"{self.doing(row)}, at {point(row['x'], row['y'])}"
            if row["order"] and row["order"] != order:
                text = f"{code_name(OrderType, row['order'])} order: {text}"
            order = row["order"]
            if tick == self.edge and self.ordered_tick:
                yield Moment(self.ordered_tick, f"{code_name(OrderType, order)} order")
            elif tick and tick == self.edge:
                doing = text.rpartition(", at ")[0]
                yield Moment(tick, f"from before tick {tick}: {doing}", before=True)
            else:
                yield Moment(tick, text)

    def _pauses(self) -> Iterator[Moment]:
        for _, group in groupby(self.rows, _place):
            waits = [(tick, row) for tick, row in group if row["wait"] not in (0, Wait.TURNING)]
            if len(waits) >= _PAUSE_TICKS_MIN:
                (first, _), (last, row) = waits[0], waits[-1]
                if first and first == self.edge:
                    stood = f"from before tick {first}: stood until tick {last}"
                    yield Moment(first, f"{stood}, {self.waiting(row)}", before=True)
                else:
                    yield Moment(first, f"stood for {len(waits)} ticks, {self.waiting(row)}")


def because(reason: str | None) -> str:
    return _BECAUSE.get(reason) or str(reason).replace("_", " ")


def row_of(frame: Frame, entity: int) -> Row | None:
    """The entity's row, if it is alive."""
    found = np.flatnonzero(frame.rows["id"] == entity)
    return dict(zip(_NAMES, frame.rows[found[0]].tolist(), strict=True)) if len(found) else None


def _has_goal(row: Row) -> bool:
    return bool(row["goal_x"] | row["goal_y"])


def _place(each: tuple[int, Row]) -> tuple[int, int]:
    return each[1]["x"], each[1]["y"]
