"""Breadth-first search on the hex board, and the rules that choose among equally short routes.

Distances flood out from the goals. The mover then keeps stepping to a hex that is one closer,
deciding afresh each time: the one nearest its aim on an empty board, then by direction.
"""

import numpy as np

from wayfield_protocol.codes import Reason
from wayfield_protocol.hex_board import DIRECTIONS, HEXES, NEIGHBOURS, NOWHERE, distance
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Record, Store, Table, Vector

# Bits of a hex's marks.
BLOCKED = 1
STOPS = 2  # may be entered, but ends the move
GOAL = 4

FAR = HEXES  # more steps than any route has
_DIRECTION_COUNT = len(DIRECTIONS)
_NEIGHBOURS = np.array(NEIGHBOURS, np.int64)
_DISTANCES = np.array([[distance(a, b) for b in range(HEXES)] for a in range(HEXES)], np.int8)
_SHORTEST, _STRAIGHTEST, _PRIORITY = map(
    int, (Reason.SHORTEST, Reason.STRAIGHTEST, Reason.PRIORITY)
)


class Leg(Record):
    place: int
    direction: int  # 1 to 6
    rule: int  # the Reason that chose it


class Search(Store):
    """Scratch for one question at a time."""

    marks: Vector[np.uint8]  # the unplayable columns are BLOCKED
    steps: Vector[np.int64]
    queue: Vector[np.int64]
    legs: Table[Leg]


@kernel
def _under(search: Search, place: int, tail: int) -> int:
    """The marks under a creature whose own hex is playable."""
    return search.marks[place] | search.marks[place + tail]


@kernel
def _passes_through(search: Search, place: int, tail: int) -> bool:
    return search.steps[place] == 0 or not _under(search, place, tail) & STOPS


@entry
def flood(search: Search, tail: int) -> None:
    """Fill `steps` with each hex's distance from the nearest goal, or FAR."""
    queued = 0
    for place in range(HEXES):
        search.steps[place] = FAR
        is_goal = search.marks[place] & (GOAL | BLOCKED) == GOAL
        if is_goal and not _under(search, place, tail) & BLOCKED:
            search.steps[place] = 0
            search.queue[queued] = place
            queued += 1
    done = 0
    while done < queued:
        place = search.queue[done]
        done += 1
        if not _passes_through(search, place, tail):
            continue
        for direction in range(_DIRECTION_COUNT):
            beside = _NEIGHBOURS[place, direction]
            fresh = beside != NOWHERE and search.steps[beside] == FAR
            if fresh and not _under(search, beside, tail) & BLOCKED:
                search.steps[beside] = search.steps[place] + 1
                search.queue[queued] = beside
                queued += 1


@kernel
def _choose(search: Search, place: int, tail: int, aim: int, leg: Leg) -> None:
    """Write the next step from `place`, with the first rule that left no other."""
    shortest = straightest = 0
    least = FAR
    for direction in range(_DIRECTION_COUNT):
        beside = _NEIGHBOURS[place, direction]
        if beside == NOWHERE or search.steps[beside] != search.steps[place] - 1:
            continue
        if not _passes_through(search, beside, tail):
            continue
        shortest += 1
        left = 0 if aim == NOWHERE else _DISTANCES[beside, aim]
        if left < least:
            least, straightest = left, 0
            leg.place, leg.direction = beside, direction + 1
        straightest += left == least
    leg.rule = _SHORTEST if shortest == 1 else _STRAIGHTEST if straightest == 1 else _PRIORITY


@entry
def descend(search: Search, start: int, tail: int, aim: int) -> int:
    """After a flood, write the route from `start` to `legs`. Returns their count, or FAR.

    With NOWHERE as the aim, direction alone breaks ties.
    """
    count = search.steps[start]
    place = start
    for index in range(0 if count == FAR else count):
        _choose(search, place, tail, aim, search.legs[index])
        place = search.legs[index].place
    return count
