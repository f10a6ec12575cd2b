"""Bases, the bundled maps and the generated ones: all must be fit to play on."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from wayfield import load_scenario
from wayfield_maps.footprints import occupied
from wayfield_maps.generating import generate_scenario
from wayfield_maps.grids import DEEPS
from wayfield_maps.loading import DEFAULT_MAP, bundled_names
from wayfield_protocol.codes import NO_FLY, NO_SWIM, NO_WALK
from wayfield_protocol.shapes import shape, stamp

BUNDLED = ["two-fords", "crater-lake"]
STOPS = {"ground": NO_WALK, "air": NO_FLY, "sea": NO_SWIM, "amphibious": NO_WALK | NO_SWIM}


def of_kind(scenario, kind):
    return [each for each in scenario.entities if each.kind == kind]


def cell(scenario, at):
    x, y = (np.array(at) - scenario.ground.origin) // 32
    return int(y), int(x)


def assert_everything_fits(scenario):
    ground, kinds = scenario.ground, scenario.kinds
    grid = np.pad(occupied(ground, scenario.entities, kinds), 1, constant_values=0xFF)
    units = [(each.at, kinds[each.kind]) for each in scenario.entities if kinds[each.kind].movement]
    for at, kind in units:
        ys, xs = np.nonzero(grid & STOPS[kind.movement] == STOPS[kind.movement])
        dx = np.maximum(np.abs(ground.origin[0] + (xs - 0.5) * 32 - at[0]) - 16, 0)
        dy = np.maximum(np.abs(ground.origin[1] + (ys - 0.5) * 32 - at[1]) - 16, 0)
        assert np.hypot(dx, dy).min() >= kind.radius
    for (at, kind), (other_at, other) in combinations(units, 2):
        assert math.dist(at, other_at) >= kind.radius + other.radius
    for hall in of_kind(scenario, "town_hall"):
        rest = occupied(ground, (each for each in scenario.entities if each is not hall), kinds)
        own = np.zeros_like(rest)
        stamp(own, shape(kinds[hall.kind].footprint), hall.at, ground.origin)
        assert np.count_nonzero(own & ~rest & NO_WALK) == 144


def reachable(scenario, start):
    """The cells where a body three cells wide can walk, from near `start`."""
    free = np.pad(occupied(scenario.ground, scenario.entities, scenario.kinds) & NO_WALK == 0, 1)
    roomy = np.lib.stride_tricks.sliding_window_view(free, (3, 3)).all(axis=(2, 3))
    places = set(map(tuple, np.argwhere(roomy).tolist()))
    origin = cell(scenario, start)
    queue = [min(places, key=lambda place: math.dist(place, origin))]
    for y, x in queue:
        for place in {(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)} & places:
            places.remove(place)
            queue.append(place)
    return np.array(queue)


def assert_joined(scenario):
    halls = of_kind(scenario, "town_hall")
    places = reachable(scenario, halls[0].at)
    for each in halls + of_kind(scenario, "gold_mine"):
        assert np.abs(places - cell(scenario, each.at)).max(axis=1).min() <= 8


@pytest.mark.parametrize(
    ("name", "players"),
    [("ponds.w3x", 2), ("turtle_rock_beta.w3x", 4), ("justice.w3x", 2), ("new64x32.w3m", 24)],
)
def test_a_bare_map_has_a_base_at_each_start_in_play(data, name, players):
    scenario = load_scenario(data / "wc3" / name, players)
    owned = Counter((each.owner, each.kind) for each in scenario.entities if each.owner is not None)
    base = {"town_hall": 1, "peasant": 5}
    assert owned == {(seat, kind): n for seat in range(players) for kind, n in base.items()}
    assert scenario.rules.victory
    assert [(each.gold, each.lumber) for each in scenario.players] == [(500, 150)] * players
    assert_everything_fits(scenario)


def test_a_base_moves_aside_for_what_is_at_its_start():
    there = [{"kind": "tree", "at": [640, 640]}, {"kind": "siege_engine", "at": [900, 650]}]
    table = {"size": [64, 48], "starts": [[640, 640], [700, 700], [0, 0]], "entity": there}
    assert_everything_fits(load_scenario(table, players=3))


def test_the_bundled_names():
    assert DEFAULT_MAP in BUNDLED
    assert set(BUNDLED) <= set(bundled_names())


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_map_is_fair(name):
    scenario = load_scenario(name)
    ground = scenario.ground
    assert (ground.grid() == ground.grid()[::-1, ::-1]).all()
    things = {(each.kind, each.amount, each.owner, *each.at) for each in scenario.entities}
    other = {None: None, 0: 1, 1: 0}
    assert things == {
        (kind, amount, other[owner], ground.width * 32 - x, ground.height * 32 - y)
        for kind, amount, owner, x, y in things
    }


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_map_is_ready_to_play(name):
    scenario = load_scenario(name)
    assert scenario.rules.victory
    assert_everything_fits(scenario)
    assert_joined(scenario)
    hall = of_kind(scenario, "town_hall")[0]
    for kind in ("gold_mine", "tree"):
        assert min(math.dist(hall.at, each.at) for each in of_kind(scenario, kind)) < 800
    bridges = of_kind(scenario, "bridge")
    assert {scenario.ground.grid()[cell(scenario, each.at)] for each in bridges} == {DEEPS}
    for bridge in bridges:
        # There is room to walk at every step along it, and beyond both ends.
        near = reachable(scenario, bridge.at)
        near = near[np.abs(near - cell(scenario, bridge.at)).max(axis=1) <= 7]
        along = 0 if bridge.facing == 0 else 1
        assert len(set(near[:, along])) == 15


@pytest.mark.parametrize("seed", range(20))
def test_a_generated_map_is_ready_to_play(seed):
    scenario = generate_scenario(seed)
    assert_everything_fits(scenario)
    assert_joined(scenario)
    for owner in (0, 1):
        kinds = (scenario.kinds[each.kind] for each in scenario.entities if each.owner == owner)
        assert {kind.movement for kind in kinds} == {None, *STOPS}
    assert {"tree", "bridge", "way_gate", "elevator"} <= {each.kind for each in scenario.entities}


def test_a_seed_always_gives_the_same_map():
    assert generate_scenario(7) == generate_scenario(7)
    assert generate_scenario(7).ground != generate_scenario(8).ground
