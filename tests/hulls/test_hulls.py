import heapq
import itertools
import math
import random
from fractions import Fraction

import pytest

from wayfield_sim.compiler.jit import entry
from wayfield_sim.routing import hulls as router
from wayfield_sim.routing.hulls_shapes import make_points, point, push
from wayfield_sim.routing.hulls_wrap import wrap

HULLS = router.make_hulls()
route_round = entry(router.route_round)
compiled_wrap = entry(wrap)
R = 16 * 256


def route(boxes, start, goal, radius):
    router.clear_boxes(HULLS)
    for box in boxes:
        assert router.add_box(HULLS, *box)
    count = route_round(HULLS, *start, *goal, radius)
    if not count:
        return None
    return [start, *(tuple(map(int, router.hull_waypoint(HULLS, i))) for i in range(count))]


def grown(boxes, radius):
    return [(a - radius, b - radius, c + radius, d + radius) for a, b, c, d in boxes]


def enters(box, a, b):
    """Clips the segment in fractions: nothing in common with the router's own test."""
    low, high = Fraction(0), Fraction(1)
    for axis in (0, 1):
        if max(a[axis], b[axis]) <= box[axis] or min(a[axis], b[axis]) >= box[axis + 2]:
            return False
    for axis in (0, 1):
        if pace := b[axis] - a[axis]:
            times = [Fraction(edge - a[axis], pace) for edge in (box[axis], box[axis + 2])]
            low, high = max(low, min(times)), min(high, max(times))
    return low < high


def length(path):
    return sum(itertools.starmap(math.dist, itertools.pairwise(path)))


def shortest(boxes, start, goal):
    """Dijkstra over every pair of corners that see each other."""
    corners = {(box[x], box[y]) for box in boxes for x in (0, 2) for y in (1, 3)}
    todo = {p for p in corners | {goal} if not any(enters(box, p, p) for box in boxes)} | {start}
    queue = [(0, 0, start, start)]
    while queue:
        _, cost, at, before = heapq.heappop(queue)
        if at not in todo or any(enters(box, before, at) for box in boxes):
            continue
        if at == goal:
            return cost
        todo.remove(at)
        for to in todo:
            further = cost + math.dist(at, to)
            heapq.heappush(queue, (further + math.dist(to, goal), further, to, at))
    return None


def squares(centres, radius=R):
    return [(x - radius, y - radius, x + radius, y + radius) for x, y in centres]


def clearance(path, centres):
    """The least distance from any point of the path to any centre."""
    least = math.inf
    for (a, b), centre in itertools.product(itertools.pairwise(path), centres):
        a, b, centre = complex(*a), complex(*b), complex(*centre)
        along = min(max(((centre - a) / (b - a)).real, 0), 1)
        least = min(least, abs(a + along * (b - a) - centre))
    return least


def rotated(points, degrees):
    spin = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    return [(round(z.real), round(z.imag)) for z in (complex(*each) * spin for each in points)]


def test_near_collinear_points_wrap_alike_in_every_order():
    points = [(8845, 9134), (0, 0), (5509, 5689), (6797, 9134), (0, 9134)]
    for order in itertools.permutations(points):
        loose, out = make_points(), make_points()
        for each in order:
            push(loose, each)
        compiled_wrap(loose, out)
        hull = [point(out, i) for i in range(out.used.count)]
        assert hull == [(0, 0), (5509, 5689), (8845, 9134), (0, 9134)]


def test_near_collinear_boxes_lose_no_corner():
    boxes = [(8845, 9134, 9869, 10158), (0, 0, 1024, 1024), (5509, 5689, 6533, 6713)]
    expected = [(0, 0), (1024, 0), (6533, 5689), (9869, 9134), (9869, 10158), (8845, 10158)]
    for order in itertools.permutations(boxes):
        loose, out = make_points(), make_points()
        for x0, y0, x1, y1 in order:
            for each in ((x0, y0), (x1, y0), (x1, y1), (x0, y1)):
                push(loose, each)
        compiled_wrap(loose, out)
        assert [point(out, i) for i in range(out.used.count)] == [*expected, (0, 1024)]


def test_hulls_merge_when_they_touch_though_their_boxes_do_not():
    elbow = [(0, 0, 100, 10), (0, 0, 10, 100)]
    apart, within = (200, 0, 210, 10), (40, 40, 70, 70)
    assert router.hull_polygons([*elbow, apart, within], 0) == [
        [(200, 0), (210, 0), (210, 10), (200, 10)],
        [(0, 0), (100, 0), (100, 10), (70, 70), (10, 100), (0, 100)],
    ]
    assert len(router.hull_polygons([*elbow, apart], 50)) == 1


def test_a_clear_line_is_one_waypoint():
    assert route([(0, 50, 10, 60)], (-90, 0), (90, 0), 50) == [(-90, 0), (90, 0)]
    assert route([], (3, 3), (3, 3), 5) == [(3, 3), (3, 3)]


def test_a_box_is_passed_by_its_nearer_side():
    assert route([(0, -10, 10, 40)], (-50, 0), (60, 0), 5)[1:] == [(-5, -15), (15, -15), (60, 0)]


def test_the_area_widens_to_take_in_what_a_detour_meets():
    boxes = [(0, -100, 10, 300), (-40, -70, -15, -30)]
    path = route(boxes, (-50, 0), (60, 0), 1)
    assert length(path) == pytest.approx(shortest(grown(boxes, 1), (-50, 0), (60, 0)))


def test_the_box_after_the_last_is_refused():
    router.clear_boxes(HULLS)
    assert all(router.add_box(HULLS, i, 0, i + 1, 1) for i in range(256))
    assert not router.add_box(HULLS, 0, 0, 1, 1)


def test_a_wall_of_every_box_is_rounded_at_the_limit_of_the_coordinates():
    far = (1 << 25) - 1
    boxes = [(-9, y, 9, y + far // 129) for y in range(-far, far, far // 129)][:256]
    path = route(boxes, (-far, 0), (far, 1), R)
    assert len(path) == 4
    assert not any(enters(b, *leg) for b in grown(boxes, R) for leg in itertools.pairwise(path))


@pytest.mark.parametrize("degrees", range(0, 360, 7))
def test_out_of_a_cup_of_units_and_into_one(degrees):
    step = 2 * R
    back = [(0, y * step) for y in range(-3, 4)]
    arms = [(-x * step, y * step) for x in range(1, 5) for y in (-3, 3)]
    wedged = (-math.ceil(math.sqrt(3) * R) - 2, R)
    *centres, inside, outside = rotated([*back, *arms, wedged, (5 * step, 0)], degrees)
    for start, goal in ((inside, outside), (outside, inside)):
        path = route(squares(centres), start, goal, R)
        assert path[-1] == goal
        assert clearance(path, centres) >= 2 * R - 1
        assert length(path) < 24 * step


@pytest.mark.parametrize("tightness", [0.6, 0.9, 0.98])
def test_a_gap_that_is_too_narrow_is_not_the_way_out_of_it(tightness):
    half = round(2 * R * tightness)
    depth = math.ceil(math.sqrt(4 * R * R - half * half)) + 2
    for degrees in range(0, 360, 3):
        *centres, start, goal = rotated([(0, half), (0, -half), (-depth, 0), (9 * R, 0)], degrees)
        assert clearance(route(squares(centres), start, goal, R), centres) >= 2 * R - 1


def test_a_ring_has_no_way_out_but_can_be_crossed_inside():
    ring = [(0, 0, 900, 10), (0, 890, 900, 900), (0, 0, 10, 900), (890, 0, 900, 900)]
    boxes = [*ring, (440, 0, 460, 700)]
    assert route(boxes, (100, 100), (2000, 100), 20) is None
    assert route(boxes, (2000, 100), (100, 100), 20) is None
    assert route(boxes, (100, 100), (800, 100), 20)[1:] == [(420, 720), (480, 720), (800, 100)]


def test_a_goal_under_a_standing_unit_is_walked_up_to():
    assert route(squares([(0, 0), (5 * R, 0)]), (-4 * R, 0), (5 * R, 0), R)[-1] == (5 * R, 0)


def random_case(rng):
    """Coarse grids make the seams, shared edges and collinear corners that break geometry."""
    grid, scale = rng.choice([(12, 1), (12, 1 << 19), (30, 7), (4000, 1)])
    boxes = []
    for _ in range(rng.randint(1, 40)):
        x, y = rng.randint(-grid, grid), rng.randint(-grid, grid)
        sides = [rng.randint(1, grid // 6), rng.randint(1, 3 * grid // 2)]
        rng.shuffle(sides)
        boxes.append(tuple(scale * each for each in (x, y, x + sides[0], y + sides[1])))
    radius = scale * rng.randint(0, grid // 10)
    solid, ends = grown(boxes, radius), []
    while len(ends) < 2:
        at = (scale * rng.randint(-grid - 3, grid), scale * rng.randint(-grid - 3, grid))
        ends += [] if any(enters(box, at, at) for box in solid) else [at]
    return boxes, radius, *ends


def test_no_route_enters_a_box_and_none_is_missed():
    rng = random.Random(8)
    ratios, sealed = [], 0
    for _ in range(400):
        boxes, radius, start, goal = random_case(rng)
        solid = grown(boxes, radius)
        path, best = route(boxes, start, goal, radius), shortest(solid, start, goal)
        assert (path is None) == (best is None)
        if path is None:
            sealed += 1
            continue
        assert path[-1] == goal
        assert not any(enters(box, *leg) for box in solid for leg in itertools.pairwise(path))
        ratios.append(length(path) / best if best else 1)
    assert sealed > 5
    assert sum(ratios) / len(ratios) < 1.03
