"""Channels, footprints, and the questions that behaviours ask of the terrain."""

import math
from itertools import pairwise, product

import numpy as np
import pytest

from tests.routing import rig, twins
from tests.routing.rig import PEASANT, Rig, at
from wayfield_protocol.codes import NO_SWIM, NO_WALK, MoveClass
from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.jit import entry
from wayfield_sim.compiler.store import as_array
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.routing.service import RouteStatus
from wayfield_sim.terrain import footprints, queries
from wayfield_sim.terrain.grid import make_terrain

closest_legal, closest_reachable = entry(queries.closest_legal), entry(queries.closest_reachable)
closest_in_rect, approach = entry(queries.closest_in_rect), entry(queries.approach)
nearest_point, can_place = entry(footprints.nearest_point), entry(footprints.can_place)
deck_under = entry(footprints.deck_under)

CLASSES = [(move_class, 16 * FINE) for move_class in MoveClass]
GROUND, AIR, SEA, AMPHIBIOUS = MoveClass


def walker(radius):
    return GROUND, radius * FINE


def who_fits(terrain, x, y):
    return {each for each in MoveClass if rig.fits(terrain, each, *at(x + 0.5, y + 0.5))}


def test_each_class_reads_its_own_channel():
    terrain = make_terrain(rig.drawn(".,~#X"), None, CLASSES, [])
    assert [who_fits(terrain, x, 0) for x in range(-1, 6)] == [
        set(),
        {GROUND, AIR, AMPHIBIOUS},
        set(MoveClass),
        {AIR, SEA, AMPHIBIOUS},
        {AIR},
        set(),
        set(),
    ]
    crossers = [rig.line_clear(terrain, each, *at(0.5, 0.5), *at(2.5, 0.5)) for each in MoveClass]
    assert crossers == [False, True, False, True]


def test_a_footprint_blocks_by_channel():
    terrain = make_terrain(rig.drawn(",,,,"), None, CLASSES, [rig.footprint("#^-X")])
    rig.stamp(terrain, 0, 0, 0, True)
    assert [who_fits(terrain, x, 0) for x in range(4)] == [
        {AIR},
        {GROUND, SEA, AMPHIBIOUS},
        set(MoveClass),
        set(),
    ]


def test_a_deck_opens_a_lane_for_walkers_and_leaves_the_water_as_it_was():
    world = Rig(rig.drawn(".~~. .~~. .~~."), CLASSES, [rig.footprint("===="), rig.solid(1, 1)])
    banks, channel = (at(0.5, 0.5), at(3.5, 2.5)), (at(1.5, 0.5), at(1.5, 2.5))
    assert world.plan(1, *banks) == RouteStatus.UNREACHABLE
    world.stamp(0, 0, 1)
    assert all(y == at(0, 1.5)[1] for _, y in world.journey(1, *banks)[1:-1])
    assert rig.line_clear(world.terrain, SEA, *channel[0], *channel[1])
    assert as_array(world.terrain.cells)[1, 0] & NO_SWIM
    world.stamp(1, 1, 1)
    assert world.terrain.cells[1, 1] & NO_WALK, "a deck does not open another footprint"
    world.stamp(1, 1, 1, add=False)
    assert world.plan(1, *banks) == RouteStatus.READY
    world.stamp(0, 0, 1, add=False)
    assert world.plan(1, *banks) == RouteStatus.UNREACHABLE


def test_ships_sail_round_land():
    world = Rig(rig.drawn("~~~~~ ~~.~~ ~~.~~"), CLASSES)
    ends = at(0.5, 0.5), at(4.5, 0.5)
    assert max(y for _, y in world.journey(1, *ends, SEA)) == at(0, 2.5)[1]
    assert world.journey(2, *ends, AMPHIBIOUS) == list(ends)


@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
def test_nothing_slips_between_two_cells_that_meet_at_a_corner(routing):
    world = Rig(rig.drawn("#. .#"), [(GROUND, 1)], routing=routing)
    assert not rig.line_clear(world.terrain, 0, *at(0.5, 0.5), *at(1.5, 1.5))
    assert world.plan(1, at(0.5, 0.5), at(1.5, 1.5)) == RouteStatus.UNREACHABLE


@pytest.mark.parametrize("radius", [1, 8, 16, 17, 31, 32, 33, 48, 49, 64, 65])
@pytest.mark.parametrize("gap", [1, 2, 3, 4])
def test_a_body_takes_exactly_the_gaps_that_it_fits(radius, gap):
    cells = rig.open_ground(24, 20)
    cells[:, 10:14] = rig.ROCK
    cells[8 : 8 + gap, 10:14] = NO_SWIM
    world, middle = Rig(cells, [walker(radius)]), 8 + gap / 2
    passes = 2 * radius <= 32 * gap
    assert rig.line_clear(world.terrain, 0, *at(5, middle), *at(19, middle)) == passes
    assert (world.plan(1, at(4, 4), at(20, 4)) == RouteStatus.READY) == passes


def test_a_body_in_a_corridor_with_no_legal_node_routes_out_and_in():
    cells = rig.open_ground(30, 20)
    cells[:9, 10:] = cells[11:, 10:] = rig.ROCK
    world = Rig(cells, [walker(31)], centred=True)
    inside, outside = at(25.3, 10), at(3, 3)
    assert not rig.legal_nodes(world.terrain, 0)[:, 11:].any()
    for ends in (inside, outside), (outside, inside):
        points = world.journey(1, *ends)
        assert all(rig.line_clear(world.terrain, 0, *a, *b) for a, b in pairwise(points))
        assert len(points) <= 5


@pytest.mark.parametrize("radius", [8, 16, 31, 48])
def test_the_closest_reachable_point_is_a_radius_from_the_wall(radius):
    cells = rig.open_ground(30, 20)
    cells[:, 15] = rig.ROCK
    terrain = make_terrain(cells, None, [walker(radius)], [])
    here, near, beyond = at(4, 4), (at(9, 9)[0] + 7, at(9, 9)[1] + 3), at(22, 10.3)
    assert closest_reachable(terrain, 0, *here, *near) == (True, *near)
    assert closest_reachable(terrain, 0, *here, *beyond) == (
        True,
        15 * FINE_CELL - radius * FINE,
        beyond[1],
    )
    assert closest_legal(terrain, 0, *beyond) == (True, *beyond)
    assert closest_legal(terrain, 0, *at(15.9, 10.3))[1] == 16 * FINE_CELL + radius * FINE


def test_closest_points_are_no_farther_than_any_node():
    rng = np.random.default_rng(5)
    cells = rig.scattered(rng, 80, 40, 330)
    terrain = make_terrain(cells, None, [PEASANT], [])
    legal = rig.legal_nodes(terrain, 0)
    nodes = np.argwhere(legal)[:, ::-1]
    for x, y in rng.permutation(nodes)[:40].tolist():
        here, click = at(x + 0.5, y + 0.5), rng.integers(0, at(80, 40)).tolist()
        for (found, *point), among in (
            (closest_legal(terrain, 0, *click), nodes),
            (closest_reachable(terrain, 0, *here, *click), list(twins.prices(legal, (x, y)))),
        ):
            best = np.hypot(*((np.array(among) + 0.5) * FINE_CELL - click).T).min()
            assert found and rig.fits(terrain, 0, *point) and math.dist(point, click) <= best + 1e-6
        assert rig.connected(terrain, 0, *here, *point)


def test_a_map_with_no_room_has_no_closest_point():
    terrain = make_terrain(rig.drawn("#.#"), None, [walker(31)], [])
    assert not closest_legal(terrain, 0, *at(1.5, 0.5))[0]
    assert not closest_reachable(terrain, 0, *at(1.5, 0.5), 0, 0)[0]
    assert rig.room(terrain, 0, *at(1.5, 0.5)) == 0


def test_the_closest_point_in_a_rectangle():
    cells = rig.open_ground(20, 12)
    cells[:, 10] = cells[4:8, 5] = rig.ROCK
    terrain = make_terrain(cells, None, [PEASANT], [])

    def closest(low, high, point):
        return closest_in_rect(terrain, 0, *at(*low), *at(*high), *at(*point))

    assert closest((2.1, 2.1), (2.2, 2.3), (1, 9)) == (True, *at(2.1, 2.3)), "within one cell"
    assert closest((5, 5), (8, 7), (1, 6.25)) == (True, *at(6.5, 6.25)), "past its blocked cells"
    assert not closest((5.1, 5), (5.9, 7), (1, 6))[0]
    assert closest((12, 2), (14, 4), (9, 3)) == (True, *at(12, 3)), "legal, if out of reach"


def test_a_reachable_point_of_a_rectangle_beats_a_nearer_one():
    terrain = make_terrain(rig.drawn("...... .###.. .#.#.. .###.."), None, [PEASANT], [])
    assert closest_in_rect(terrain, 0, *at(2, 1), *at(5, 2), *at(0.5, 1.5)) == (True, *at(4.5, 1.5))


@pytest.mark.parametrize("radius", [8, 16, 31, 48])
@pytest.mark.parametrize("side", sorted(set(product((-1, 0, 1), repeat=2)) - {(0, 0)}))
def test_an_approach_ends_at_the_near_face_or_corner(radius, side):
    world = Rig(rig.open_ground(30, 30), [walker(radius)], [rig.solid(6, 6)])
    world.stamp(0, 12, 12)
    worker = at(15 + 11 * side[0], 15 + 11 * side[1])
    found, *point = approach(world.terrain, 0, 0, 12, 12, *worker)
    edge = nearest_point(world.terrain, 0, 12, 12, *point)
    assert found and rig.line_clear(world.terrain, 0, *worker, *point)
    assert radius * FINE <= math.dist(point, edge) < radius * FINE + FINE_CELL
    assert math.dist(edge, at(15 + 3 * side[0], 15 + 3 * side[1])) <= FINE_CELL / 2


def test_an_approach_goes_round_to_an_open_side_but_a_buried_tree_has_none():
    world = Rig(rig.open_ground(20, 20), shapes=[rig.solid(2, 2)])
    for cx, cy in product((6, 8, 10), repeat=2):
        world.stamp(0, cx, cy)
    assert not approach(world.terrain, 0, 0, 8, 8, *at(2, 9.4))[0]
    world.stamp(0, 10, 8, add=False)
    assert approach(world.terrain, 0, 0, 8, 8, *at(2, 9.4)) == (True, *at(10.5, 9.5))


def test_an_irregular_footprint_is_measured_to_its_blocked_cells():
    shapes = [rig.footprint("#--- #--- #--- ####"), rig.footprint(".. .-")]
    terrain = make_terrain(rig.open_ground(20, 20), None, [PEASANT], shapes)
    rig.stamp(terrain, 0, 5, 5, True)
    assert nearest_point(terrain, 0, 5, 5, *at(8, 12)) == at(6, 9)
    assert nearest_point(terrain, 0, 5, 5, *at(8.5, 7)) == at(8.5, 6)
    assert nearest_point(terrain, 1, 5, 5, *at(0, 9)) == at(6, 6)
    assert approach(terrain, 0, 0, 5, 5, *at(8.5, 8.2)) == (True, *at(8.5, 6.5))


def test_placing_and_decks():
    shapes = [rig.footprint(".# ##"), rig.footprint("#==# #==#")]
    terrain = make_terrain(rig.drawn("#... .... ...~"), None, [PEASANT], shapes)
    sites = {(x, y) for x, y in product(range(-1, 4), repeat=2) if can_place(terrain, 0, x, y)}
    assert sites == {(0, 0), (1, 0), (0, 1), (1, 1), (2, 1)}
    assert deck_under(terrain, 1, 0, 0, *at(1.1, 1), 0)
    assert not deck_under(terrain, 1, 0, 0, *at(0.7, 1), 0)
    assert deck_under(terrain, 1, 0, 0, *at(0.7, 1), 16 * FINE)
    assert not deck_under(terrain, 1, 0, 0, *at(2, 2.6), 16 * FINE)
