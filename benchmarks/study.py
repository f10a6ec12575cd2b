"""OpenRealm's study of thirty peasants between a mine and a hall, on our own steering kernel.

The study has no walls and no turning. Each worker aims at the nearest point of its building's
square, is finished once inside it, and is paused by a fixed rule.
"""

import gzip
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import wayfield
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import entry
from wayfield_sim.geometry import angle_of, leftward
from wayfield_sim.movement.legs import drag_anchor
from wayfield_sim.movement.solid.leading import lead_on
from wayfield_sim.movement.solid.stances import leads
from wayfield_sim.movement.solid.steering import steer
from wayfield_sim.movement.solid.walking import walk_at_aim
from wayfield_sim.movement.solid.yielding import give_way
from wayfield_sim.movement.travel import head_for
from wayfield_sim.world.crowd.solid import Stance
from wayfield_sim.world.crowd.solid_tuning import PUBLISHED, tune
from wayfield_sim.world.crowd.walk import Activity, Goal, WalkState
from wayfield_sim.world.lifecycle import leave
from wayfield_sim.world.store import World, traits_of

ORIGIN = np.array([-5376, -4736])  # puts the study's corridor in the middle of an open map


@entry
def _set_off(world: World, worker: int, x: int, y: int) -> None:
    unit, walk, solid = world.entities[worker], world.walks[worker], world.solids[worker]
    head_for(world, unit, x, y)
    unit.pace = traits_of(world, unit).step
    walk.goal, walk.activity, walk.aim_x, walk.aim_y = Goal.FIXTURE, Activity.BUSY, x, y
    solid.lane_heading = walk.heading = angle_of(x - unit.x, y - unit.y)
    solid.lane_offset = leftward(walk.heading, unit.x, unit.y)


@entry
def _sidestep_only(world: World, worker: int) -> None:
    """The study's turn: nobody makes way, and swerves are not rationed."""
    unit = world.entities[worker]
    world.walks[worker].steady_tick = 0
    steer(world, unit, traits_of(world, unit).step)


@entry
def _take_turn(world: World, worker: int) -> None:
    unit = world.entities[worker]
    unit.blocker = 0
    if not (world.solids[worker].stance == Stance.YIELDING and give_way(world, unit)):
        walk_at_aim(world, unit, traits_of(world, unit).step)
    drag_anchor(world, unit)
    if leads(world, unit):
        lead_on(world, unit)


@entry
def _finish(world: World, worker: int) -> None:
    world.walks[worker].state = WalkState.STANDING
    leave(world, world.entities[worker])


@dataclass
class Result:
    tracks: list[np.ndarray]
    ticks: int
    completed: int
    worst_stall: int
    path_ratio: float
    deviations: list[float]

    @property
    def p95_deviation(self) -> float:
        return sorted(self.deviations)[math.ceil(0.95 * len(self.deviations)) - 1]


def load_study(data: Path) -> dict[str, Any]:
    return json.loads(gzip.decompress((data / "crowd" / "scenarios.json.gz").read_bytes()))


def _goal_boxes(study: dict[str, Any], case: dict[str, Any]) -> list[tuple[int, int, int, int]]:
    boxes = {}
    for name, building in study["buildings"].items():
        middle = np.array(building["centre"]) - ORIGIN
        half = np.array(building["half"]) + study["arrival_margin"]
        boxes[name] = tuple(int(each * FINE) for each in (*(middle - half), *(middle + half)))
    return [boxes[goal] for goal in case["goals"]]


def _nearest(box: tuple[int, int, int, int], x: int, y: int) -> tuple[int, int]:
    return min(max(x, box[0]), box[2]), min(max(y, box[1]), box[3])


def play(study: dict[str, Any], case: dict[str, Any], policy: str, as_published: bool) -> Result:
    """Run one case. `as_published` takes the study's variations and none of our additions."""
    starts = (np.array(case["starts"]) - ORIGIN).tolist()
    scenario = {
        "size": [72, 48],
        "rules": {"crowd_policy": policy},
        "kinds": {"peasant": {"window": 360}},
        "entity": [{"kind": "peasant", "owner": 0, "at": start} for start in starts],
    }
    world = wayfield.Simulation(wayfield.load_scenario(scenario)).world
    if as_published:
        tune(world.solid_tuning, PUBLISHED[policy])
    take_turn = _sidestep_only if as_published else _take_turn
    boxes, rule = _goal_boxes(study, case), study["pause_rule"]
    units = list(world.entities[1 : len(starts) + 1])
    tracks = [[(int(unit.x), int(unit.y))] for unit in units]
    for worker, box in enumerate(boxes):
        _set_off(world, worker + 1, *_nearest(box, *tracks[worker][0]))
    pauses, unfinished = [0] * len(units), list(range(len(units)))
    while unfinished and world.clock.tick < study["max_ticks"]:
        turn, late = divmod(int(world.clock.tick), rule["period"])
        for offset, ticks in zip(rule["offsets"], rule["durations"], strict=True):
            if turn and not late:
                pauses[unfinished[(turn + offset) % len(unfinished)]] = ticks
        world.clock.tick += 1
        for worker in list(unfinished):
            unit, walk = units[worker], world.walks[worker + 1]
            if tracks[worker][-1] == (walk.aim_x, walk.aim_y):
                _finish(world, worker + 1)
                unfinished.remove(worker)
                continue
            if pauses[worker]:
                pauses[worker] -= 1
                world.solids[worker + 1].held += as_published  # the study counts a pause as a stall
            else:
                take_turn(world, worker + 1)
            tracks[worker].append((int(unit.x), int(unit.y)))
            walk.aim_x, walk.aim_y = _nearest(boxes[worker], *tracks[worker][-1])
    return _score(tracks, boxes, unfinished, int(world.clock.tick))


def longest_run(still: np.ndarray) -> int:
    """The most true values in a row."""
    edges = np.flatnonzero(np.diff(still, prepend=False, append=False))
    return int((edges[1::2] - edges[::2]).max(initial=0))


def _score(tracks: list, boxes: list, unfinished: list[int], ticks: int) -> Result:
    paths = [np.array(track) / FINE for track in tracks]
    steps = [np.hypot(*np.diff(path, axis=0).T) for path in paths]
    ratios, deviations = [], []
    for worker in sorted(set(range(len(paths))) - set(unfinished)):
        offsets = paths[worker] - paths[worker][0]
        line = np.array(_nearest(boxes[worker], *tracks[worker][0])) / FINE - paths[worker][0]
        along = np.clip(offsets @ line / (line @ line), 0, 1)
        ratios.append(steps[worker].sum() / np.hypot(*line))
        deviations.append(float(np.hypot(*(offsets - np.outer(along, line)).T).max()))
    stall = max(longest_run(each == 0) for each in steps)
    return Result(paths, ticks, len(ratios), stall, float(np.mean(ratios)), deviations)
