import itertools
import math
import random

import numpy as np
import pytest

from wayfield import hex_route
from wayfield_protocol.hex_board import HEXES, NOWHERE, PLAYABLE, centre, distance, hex_at
from wayfield_sim.hexes.routes import HexRouter, Mover

ROW_5 = set(range(86, 101))


def beside(place):
    """The six neighbours in priority order, worked out from rows and columns."""
    row, column = divmod(place, 17)
    east = column + (row + 1) % 2
    spots = [(-1, east), (0, column + 1), (1, east), (1, east - 1), (0, column - 1), (-1, east - 1)]
    return [17 * (row + r) + c if 0 <= row + r < 11 and 0 < c < 16 else None for r, c in spots]


def digits(start, route):
    return "".join(str(beside(a).index(b) + 1) for a, b in itertools.pairwise([start, *route]))


def plain_flood(start, obstacles, stoppers=(), tail=0):
    steps, queue = {start: 0}, [start]
    stoppers = set(stoppers) - {start, start + tail}
    for place in queue:
        for to in [] if {place, place + tail} & stoppers else beside(place):
            if to and to not in steps and {to, to + tail} <= set(PLAYABLE) - set(obstacles):
                steps[to] = steps[place] + 1
                queue.append(to)
    return steps


@pytest.mark.parametrize(
    ("start", "goal", "obstacles", "options", "expected"),
    [
        pytest.param(185, 100, [], {}, "61616", id="example 1"),
        pytest.param(88, 110, [89, 107], {}, "3212223", id="example 2"),
        pytest.param(88, 110, [89, 107], {"tie_break": "priority"}, "1222233", id="2 by priority"),
        pytest.param(88, 110, [72, 89, 107], {}, "3212223", id="north shut"),
        pytest.param(178, 110, [], {}, "1166", id="straight up"),
        pytest.param(8, 76, [], {}, "3344", id="straight down"),
        pytest.param(154, 69, [], {}, "11166", id="left edge"),
        pytest.param(98, 61, [], {}, "5566", id="north-west"),
        pytest.param(98, 127, [], {}, "445555", id="south-west"),
        pytest.param(88, 94, [89], {}, "1222223", id="one rock"),
        pytest.param(88, 94, [57, 74, 91, 108], {}, "22332112", id="wall"),
        pytest.param(88, 94, [56, 57, 74, 92, 108, 124, 125], {}, "111222333", id="cup"),
        pytest.param(100, 103, [], {}, "4" + "5" * 13, id="no row wrap"),
        pytest.param(88, 94, [76, 77, 93, 95, 110, 111], {}, None, id="sealed goal"),
        pytest.param(127, 59, ROW_5 - {93}, {}, "1616", id="one-hex gap"),
        pytest.param(127, 59, ROW_5 - {93}, {"tail": -1}, None, id="too narrow, tail west"),
        pytest.param(127, 59, ROW_5 - {93}, {"tail": 1}, None, id="too narrow, tail east"),
        pytest.param(127, 59, ROW_5 - {92, 93}, {"tail": -1}, "1616", id="gap, tail west"),
        pytest.param(127, 59, ROW_5 - {92, 93}, {"tail": 1}, "6611", id="gap, tail east"),
        pytest.param(88, 92, [], {"stoppers": [90]}, "21223", id="quicksand"),
        pytest.param(
            88, 92, [], {"stoppers": [90], "tie_break": "priority"}, "12223", id="sand by priority"
        ),
    ],
)
def test_worked_case(start, goal, obstacles, options, expected):
    route = hex_route(start, goal, obstacles, **options)
    assert (route and digits(start, route)) == expected


def test_the_guides_examples_hex_by_hex():
    assert hex_route(185, 100, obstacles=[]) == [168, 151, 134, 117, 100]
    assert hex_route(88, 110, np.array([89, 107])) == [105, 106, 90, 91, 92, 93, 110]


def test_each_step_names_the_rule_that_chose_it():
    route = HexRouter().route(Mover(88, {89, 107}), [110], 110)
    rules = [step.rule.name for step in route]
    assert rules == ["STRAIGHTEST"] * 2 + [
        "PRIORITY",
        "SHORTEST",
        "PRIORITY",
        "PRIORITY",
        "SHORTEST",
    ]


def test_ends():
    assert hex_route(88, 88) == []
    assert hex_route(88, 90, [90]) is None
    assert hex_route(88, 90, [88]) is None
    assert hex_route(88, 85) is None
    assert hex_route(0, 88, tail=-1) is None
    assert hex_route(88, 90, stoppers=[88, 90]) == [89, 90]


def test_a_flyer_needs_only_a_place_to_land():
    assert hex_route(88, 94, [76, 77, 93, 95, 110, 111], flies=True) == [94]
    assert hex_route(88, 94, [93], flies=True, tail=-1) is None


@pytest.mark.parametrize(
    "bad",
    [
        {"start": -1},
        {"goal": 187},
        {"goal": 1.5},
        {"obstacles": [400]},
        {"stoppers": [-3]},
        {"tail": 2},
        {"tie_break": "best"},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        hex_route(**{"start": 88, "goal": 90} | bad)


def test_speed_five_covers_91_hexes():
    for flies in (False, True):
        assert len(HexRouter().reach(Mover(93, (), flies=flies), 5)) == 91


def test_distance_is_the_flood_on_an_empty_board():
    for start in PLAYABLE[::7]:
        assert {to: distance(start, to) for to in PLAYABLE} == plain_flood(start, ())


def test_a_point_is_on_the_hex_with_the_nearest_centre():
    rng = random.Random(1)
    for _ in range(500):
        at = rng.randrange(1120), rng.randrange(640)
        gaps = [math.dist(centre(place), at) for place in range(HEXES)]
        assert gaps[hex_at(at)] == min(gaps)
    assert {hex_at(at) for at in [(-1, 5), (5, 640), (math.nan, 5), (5, math.inf)]} == {NOWHERE}


def test_routes_and_ranges_match_a_plain_flood_on_random_boards():
    rng, router = random.Random(3), HexRouter()
    found = 0
    for _ in range(600):
        tail = rng.choice([0, 0, -1, 1])
        start, goal = rng.sample([each for each in PLAYABLE if each + tail in PLAYABLE], 2)
        obstacles = set(rng.sample(PLAYABLE, rng.randint(0, 50))) - {start, start + tail}
        stoppers = set(rng.sample(PLAYABLE, rng.randint(0, 12)))
        steps = plain_flood(start, obstacles, stoppers, tail)
        mover = Mover(start, obstacles, stoppers, tail)
        assert router.reach(mover, 6) == sorted(each for each in steps if steps[each] <= 6)
        for tie_break in ("guide", "priority"):
            route = hex_route(
                start, goal, obstacles, stoppers=stoppers, tail=tail, tie_break=tie_break
            )
            assert (route and len(route)) == steps.get(goal)
            if route:
                found += 1
                assert len(digits(start, route)) == len(route) and route[-1] == goal
                assert not {each + t for each in route for t in (0, tail)} & obstacles
                crossed = {each + t for each in route[:-1] for t in (0, tail)}
                assert not crossed & stoppers - {start, start + tail}
    assert 600 < found < 1200
