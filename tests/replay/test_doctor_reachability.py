"""A frozen walker is reported if it has a way that clears others by 1, and never if it has none."""

import itertools
import math
import random

import pytest

from tests.replay.hand_made import HAIR, HOLDING, Stage, found, scene, unit, walking_to
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.doctor.reachability import can_reach
from wayfield_lab.doctor.rts import RtsChecks
from wayfield_lab.doctor.solid import add_barrier
from wayfield_protocol.codes import OrderType, Phase

WIDTH, HEIGHT = 64, 14  # cells
WEST, EAST, MIDDLE = (150, 224), (1900, 224), 1024
RADII = (1, 8, 16, 31, 32, 48, 128)
KINDS = {f"size_{r}": {"movement": "ground", "speed": 190, "radius": r} for r in RADII}


def terrain(walls):
    """Walls are boxes in world units."""

    def cell(x, y):
        return "#" if any(w < x < e and s < y < n for w, s, e, n in walls) else "."

    rows = range(HEIGHT * 32 - 16, 0, -32)
    return "\n".join("".join(cell(x, y) for x in range(16, WIDTH * 32, 32)) for y in rows)


def is_reported(radius, holds, walls=(), start=WEST, goal=EAST):
    """Freeze a walker among units on hold, each given as x, y and radius."""
    bodies = [(*start, radius), *holds]
    entities = [unit(*WEST, kind=f"size_{r}") for *_, r in bodies]
    scenario = scene(*entities, terrain=terrain(walls), kinds=KINDS)
    stage = Stage(scenario)
    for entity, (x, y, _) in enumerate(bodies, 1):
        stage.set(entity, x=x, y=y, **(HOLDING if entity > 1 else walking_to(*goal)))
    return bool(diagnose(scenario, stage.frames(lambda *_: None, 115)))


def fence(x, y, angle, gap, radii):
    """Two rows of touching units that run off the map, from each side of a gap at a point."""
    for side, radius in zip((1, -1), radii, strict=True):
        for distance in itertools.count(gap / 2 + radius, 2 * radius):
            at = x + side * distance * math.cos(angle), y + side * distance * math.sin(angle)
            yield *at, radius
            if not 0 < at[1] < HEIGHT * 32:
                break


@pytest.mark.parametrize("gap", [20, 31, 31.9, 34, *range(36, 57, 4)])
def test_a_peasant_before_a_gap_between_two_holds(gap):
    rng = random.Random(gap)
    for _ in range(6):
        x, y = MIDDLE + rng.uniform(0, 32), 208 + rng.uniform(0, 32)
        holds = list(fence(x, y, rng.uniform(0.6, math.pi - 0.6), gap, (16, 16)))
        for start in (WEST, (x - 70, y)):
            assert is_reported(16, holds, start=start) == (gap > 32), (x, y, start)


@pytest.mark.parametrize("radius", RADII)
def test_gaps_for_every_size(radius):
    rng = random.Random(radius)
    for _ in range(6):
        place = MIDDLE + rng.uniform(0, 32), 208 + rng.uniform(0, 32), rng.uniform(1, math.pi - 1)
        radii = rng.choices(RADII[1:], k=2)
        assert is_reported(radius, list(fence(*place, 2 * radius + 2, radii))), (place, radii)
        assert not is_reported(radius, list(fence(*place, 2 * radius - 0.1, radii))), (place, radii)


def distance(one, other):
    """Between two shapes, each a box grown by a radius."""
    (w1, s1, e1, n1, r1), (w2, s2, e2, n2, r2) = one, other
    return math.hypot(max(w1 - e2, w2 - e1, 0), max(s1 - n2, s2 - n1, 0)) - r1 - r2


def can_cross(radius, holds, walls, margin):
    """The obvious twin: there is a way unless gaps too narrow for it join the two map edges."""
    south, north = (0, 0, WIDTH * 32, 0, 0), (0, HEIGHT * 32, WIDTH * 32, HEIGHT * 32, 0)
    left = [
        north,
        *((*wall, 0) for wall in walls),
        *((x, y, x, y, r + margin) for x, y, r in holds),
    ]
    joined = [south]
    for shape in joined:
        joined += [each for each in left if distance(shape, each) < 2 * radius]
        left = [each for each in left if each not in joined]
    return north in left


def closing_clutter(rng, radius, walls):
    """Units dropped at random, up to the one that closes the last way."""
    holds = []
    while can_cross(radius, holds, walls, 0):
        x, y = MIDDLE + rng.uniform(-200, 200), rng.uniform(0, HEIGHT * 32)
        holds.append((round(x / HAIR) * HAIR, round(y / HAIR) * HAIR, rng.choice((8, 16, 31, 48))))
    return holds


def only_just(holds, angle, is_open):
    """The last unit moved the least way in one direction for a way to open, if one does."""

    def moved(far):
        x, y, radius = holds[-1]
        return [*holds[:-1], (x + far * math.cos(angle), y + far * math.sin(angle), radius)]

    low, high = 0, 200
    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (low, middle) if is_open(moved(middle)) else (middle, high)
    return moved(low), moved(high)


@pytest.mark.parametrize("seed", range(40))
def test_clutter_and_walls_against_the_twin(seed):
    rng = random.Random(seed)
    radius, angle = rng.choice(RADII[1:-1]), rng.uniform(0, math.tau)
    south = 32 * rng.randrange(1, 8)
    north = south + 32 * (math.ceil(radius / 16) + rng.choice((0, 0, 1, 3)))
    walls = [(960, 0, 1056, south), (960, north, 1056, HEIGHT * 32)][: rng.randrange(3)]
    holds = closing_clutter(rng, radius, walls)
    closed, _ = only_just(holds, angle, lambda each: can_cross(radius, each, walls, -0.02))
    _, opened = only_just(holds, angle, lambda each: can_cross(radius, each, walls, 1))
    if not can_cross(radius, opened, walls, 1):
        opened = holds[:-1]
    assert not is_reported(radius, closed, walls)
    assert is_reported(radius, opened, walls) or not can_cross(radius, opened, walls, 1)


@pytest.mark.parametrize(("gap", "expected"), [(34, True), (31.9, False)])
@pytest.mark.parametrize("inwards", [False, True])
def test_a_hold_at_the_mouth_of_a_corridor_that_is_an_exact_fit(gap, expected, inwards):
    walls = [(960, 0, 1056, 192), (960, 224, 1056, HEIGHT * 32)]
    start, goal = (EAST, WEST) if inwards else (WEST, EAST)
    for angle in (0.35, 0.6, 0.9, 1.2):
        hold = 1056 + (gap + 16) * math.cos(angle), 192 + (gap + 16) * math.sin(angle), 16
        assert is_reported(16, [hold], walls, start, goal) == expected, angle


def test_a_walker_wedged_between_two_holds_can_back_out():
    for angle in (0.1 + 0.7 * n for n in range(9)):
        sides = (angle + 1.45, angle - 1.45)
        holds = [(1000 + 64.01 * math.cos(a), 220 + 64.01 * math.sin(a), 48) for a in sides]
        assert is_reported(16, holds, start=(1000, 220)), angle


def test_a_walker_left_inside_a_hold_may_leave_it_but_not_cross_it():
    corridor = [(0, 0, WIDTH * 32, 192), (0, 224, WIDTH * 32, HEIGHT * 32)]
    assert is_reported(16, [(990, 208, 48)], corridor, (1000, 208), (1900, 208))
    assert not is_reported(16, [(1010, 208, 48)], corridor, (1000, 208), (1900, 208))


@pytest.mark.parametrize(("short", "expected"), [(-2, [("stall", 1)]), (1, [])])
def test_the_way_must_end_at_a_free_place_in_range(short, expected):
    """A foe is ringed by holds, and the nearest place to it is the notch between two of them."""
    ring, count = 100, 8
    half = math.pi / count
    notch = ring * math.cos(half) + math.sqrt(47**2 - (ring * math.sin(half)) ** 2)
    kinds = {"peasant": {"range": math.floor(notch) - 32 - short}}
    for turn in (0.0, 0.2, 0.5):
        angles = [turn + 2 * half * n for n in range(count)]
        holds = [
            unit(900 + ring * math.cos(a), 700 + ring * math.sin(a), 1, "footman") for a in angles
        ]

        def script(stage, _):
            stage.set(1, order=OrderType.ATTACK, phase=Phase.CHASING, target=2)

        scenario = scene(unit(300, 300), unit(900, 700, 1), *holds, kinds=kinds)
        assert found(script, 120, scenario) == expected, turn


def test_a_barrier_that_is_given_twice_counts_once():
    """An idle friend can be both wedged and in a wall, and so a barrier on two counts."""
    corridor = terrain([(0, 0, 2048, 192), (0, 224, 2048, 448)])
    scenario = scene(unit(150, 208), unit(300, 208), terrain=corridor)
    checks = RtsChecks(scenario)
    for frame in Stage(scenario).frames(lambda *_: None, 1):
        list(checks.see(frame))
    state, beyond = checks._state, (600 * 256, 208 * 256) * 2
    add_barrier(state, 1, 2)
    add_barrier(state, 1, 2)
    assert state.match.bucketed == 1
    assert not can_reach(state, 1, beyond, 32 * 256, False)
    assert can_reach(state, 1, beyond, 32 * 256, False)
