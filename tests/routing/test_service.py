"""Paths, shared fields and the queue, as movement sees them."""

import math
from itertools import pairwise

import numpy as np
import pytest

from tests.routing import rig
from tests.routing.rig import PEASANT, Rig, at
from wayfield_protocol.codes import MoveClass, RouterKind
from wayfield_protocol.limits import FINE
from wayfield_sim import declared
from wayfield_sim.compiler.jit import entry
from wayfield_sim.geometry import FINE_CELL
from wayfield_sim.routing import inspect, service
from wayfield_sim.routing.flood import UNREACHED
from wayfield_sim.routing.service import RouteStatus
from wayfield_sim.routing.state import WAYPOINTS_MAX, WAYPOINTS_PER_PLAN

READY, PENDING, UNREACHABLE = RouteStatus
join_group, forget, replan = map(entry, (service.join_group, service.forget, service.replan))
insert_waypoint = entry(service.insert_waypoint)

TREE, WALL = range(2)
HERE, THERE = at(10.5, 10.5), at(50.5, 10.5)
SLOW = {"routing": "field", "path_work_budget": 256}


def walled(bodies=(PEASANT,), **rules):
    """A wall between HERE and THERE, with a way round at the north."""
    cells = rig.open_ground(64, 48)
    cells[:40, 30] = rig.GROUND_CELLS["X"]
    return Rig(cells, bodies, [rig.solid(2, 2), rig.solid(1, 8)], **rules)


def length(points):
    return sum(math.dist(*leg) for leg in pairwise(points)) / FINE_CELL


def fields(world, team=0):
    return rig.cached_fields(world.routes, world.terrain, team)


def places(world):
    return [(waiter.place, waiter.unit) for waiter in inspect.queue(world.routes, 0)]


def finishing_ticks(world, goals):
    """Ask for every unit's route on every tick, the last unit first, as the least fair order."""
    done = {}
    for tick in range(500):
        for unit in sorted(goals.keys() - done.keys(), reverse=True):
            if world.plan(unit, HERE, goals[unit](tick)) == READY:
                done[unit] = tick
        if len(done) == len(goals):
            return done
        world.end_tick()
    raise AssertionError(f"only {done} were served")


@pytest.mark.parametrize(
    ("routing", "router"),
    [("auto", RouterKind.SEARCH), ("field", RouterKind.FIELD), ("sectors", RouterKind.SECTORS)],
)
def test_each_router_rounds_the_wall_tightly_at_once(routing, router):
    world = walled(routing=routing)
    assert world.plan(1, HERE, THERE) == READY and world.routes.units[1].router == router
    assert world.path(1) == inspect.waypoints(world.routes, 1)
    assert world.path(1)[-1] == THERE and len(world.path(1)) <= 3
    assert length([HERE, *world.path(1)]) < 2 * math.hypot(19.5, 29.5) + 3
    assert world.plan(2, HERE, at(20, 30)) == READY
    assert (world.path(2), world.routes.units[2].router) == ([at(20, 30)], RouterKind.DIRECT)


def test_a_path_is_dropped_only_by_an_edit_that_breaks_it():
    world = walled()
    world.plan(1, HERE, THERE)
    path, moved, spent = world.path(1), at(11, 12), world.routes.teams[0].search_spent
    world.stamp(TREE, 2, 40)
    assert world.plan(1, moved, THERE) == READY and world.path(1) == path
    assert world.routes.teams[0].search_spent == spent
    world.stamp(TREE, 40, 24)
    world.stamp(TREE, 2, 44)
    assert world.plan(1, moved, THERE) == READY and world.path(1) != path
    assert all(
        rig.line_clear(world.terrain, 0, *a, *b) for a, b in pairwise([moved, *world.path(1)])
    )


@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
def test_routes_follow_a_gap_that_closes_and_opens(routing):
    world = walled(routing=routing)
    for _ in range(2):
        assert world.plan(1, HERE, THERE) == READY
        world.stamp(WALL, 30, 40)
        assert world.plan(1, HERE, THERE) == UNREACHABLE and not world.path(1)
        world.stamp(WALL, 30, 40, add=False)


@pytest.mark.parametrize("routing", ["auto", "field", "sectors"])
def test_a_new_route_takes_a_shortcut_that_has_just_opened(routing):
    cells = rig.open_ground(64, 48)
    cells[:14, 30] = cells[22:40, 30] = rig.ROCK
    world = Rig(cells, shapes=[rig.solid(1, 8)], routing=routing)
    world.stamp(0, 30, 14)
    assert length(world.journey(1, HERE, THERE)) > 70
    world.stamp(0, 30, 14, add=False)
    assert length(world.journey(2, HERE, THERE)) < 42


def test_a_long_path_comes_in_instalments():
    cells = rig.open_ground(81, 6)
    cells[1:, 1::4] = cells[:-1, 3::4] = rig.ROCK
    world, ends = Rig(cells), (at(0.5, 3), at(80.5, 3))
    world.plan(1, *ends)
    assert len(world.path(1)) <= WAYPOINTS_PER_PLAN and world.path(1)[-1] != ends[1]
    assert len(world.journey(1, *ends)) == 82


def test_a_detour_goes_in_front_and_is_named_until_it_is_passed():
    world = walled()
    world.plan(1, HERE, THERE)
    path = world.path(1)
    assert insert_waypoint(world.routes, 1, *at(9, 12))
    assert (world.path(1), world.routes.units[1].router) == ([at(9, 12), *path], RouterKind.HULL)
    rig.pass_waypoint(world.routes, 1)
    assert (world.path(1), world.routes.units[1].router) == (path, RouterKind.SEARCH)
    taken = [insert_waypoint(world.routes, 1, *HERE) for _ in range(WAYPOINTS_MAX)]
    assert sum(taken) == WAYPOINTS_MAX - len(path) and world.path(1)[-len(path) :] == path
    assert not declared.stale_digests(world.routes)


def test_fields_are_kept_apart_by_radius_class_and_team():
    bodies = [PEASANT, (MoveClass.GROUND, 48 * FINE), (MoveClass.AIR, 16 * FINE)]
    world = walled(bodies, routing="field")
    for unit, body in enumerate([0, 1, 2, 0, 1, 2], 1):
        assert world.plan(unit, HERE, THERE, body) == READY
    assert [(each.generation, each.body) for each in fields(world)] == [(3, 2), (2, 1), (1, 0)]
    assert not fields(world, team=1)
    world.stamp(TREE, 5, 5)
    assert [each.body for each in fields(world)] == [2], "a tree is nothing to a flyer"
    world.plan(7, HERE, THERE)
    assert fields(world)[0].generation == 4


def test_flow_only_descends_and_is_zero_at_the_goal():
    world = walled(routing="field")
    world.stamp(TREE, 51, 9)
    world.plan(1, HERE, THERE)
    (field,) = fields(world)
    prices = inspect.prices(world.routes, world.terrain, field.slot)
    arrows = inspect.arrows(world.routes, world.terrain, field.slot)
    y, x = np.nonzero((prices > 0) & (prices != UNREACHED))
    assert (prices[y + arrows[y, x, 1], x + arrows[y, x, 0]] < prices[y, x]).all() and len(x) > 2000
    assert field.goal == THERE and prices[10, 50] == 0 and not arrows[10, 50].any()
    assert prices[9, 51] == UNREACHED and not arrows[9, 51].any()


def test_the_queue_is_first_in_first_out_and_duplicates_share_a_place():
    world = walled(**SLOW)
    goals = {1: THERE, 2: at(55, 20), 3: at(40, 5), 4: THERE}
    assert [world.plan(unit, HERE, goal) for unit, goal in goals.items()] == [PENDING] * 4
    assert places(world) == [(1, 1), (1, 4), (2, 2), (3, 3)]
    assert not world.path(1)
    done = finishing_ticks(world, {unit: lambda _, goal=goal: goal for unit, goal in goals.items()})
    assert 0 < done[1] == done[4] < done[2] < done[3] <= 3 * 64 * 48 // 256 + 3
    assert not places(world)


def test_a_leaver_gives_up_its_place_and_a_deflected_unit_does_not():
    world = walled(**SLOW)
    for unit in (1, 2, 3):
        world.plan(unit, HERE, at(50, 5 * unit))
    forget(world.routes, 1)
    replan(world.routes, 2)
    world.end_tick()
    assert places(world) == [(1, 2), (2, 3)]


def test_a_moving_goal_keeps_its_place_and_its_path():
    world = walled(**SLOW)

    def quarry(tick):
        return at(50.5, 3 + tick / 2)

    world.plan(1, HERE, quarry(0))
    done = finishing_ticks(world, {1: quarry, 2: lambda _: at(60, 3)})
    assert done[1] < done[2] and done[1] <= 64 * 48 // 256
    assert world.plan(1, HERE, quarry(done[1] + 3)) == READY
    assert length([HERE, *world.path(1)]) > 30


def test_a_goal_that_keeps_jumping_does_not_hold_up_the_queue():
    world = walled(**SLOW)
    world.plan(1, HERE, THERE)
    for tick in range(20):
        world.plan(1, HERE, at(60, 2 if tick % 2 else 20))
        if world.plan(2, HERE, at(40, 5)) == READY:
            return
        world.end_tick()
    raise AssertionError("unit 2 starved")


def test_falling_trees_do_not_restart_a_job():
    ticks = walled(**SLOW).wait(1, HERE, THERE)
    world = walled(**SLOW)
    for tree in range(ticks):
        world.stamp(TREE, 2 * tree, 0)
    for tree in range(ticks):
        assert world.plan(1, HERE, THERE) == PENDING
        world.stamp(TREE, 2 * tree, 0, add=False)
        world.end_tick()
    assert world.plan(1, HERE, THERE) == READY and world.routes.teams[0].generations == 1


def test_a_building_across_a_half_built_field_is_not_walked_through():
    world = walled(**SLOW)
    world.plan(1, HERE, THERE)
    world.end_tick()
    world.stamp(TREE, 30, 40)
    points = world.journey(1, HERE, THERE)
    assert all(rig.line_clear(world.terrain, 0, *a, *b) for a, b in pairwise(points))


def test_one_team_cannot_starve_another():
    alone = walled(**SLOW).wait(1, HERE, THERE)
    world = walled(**SLOW)
    for unit in range(2, 40):
        world.plan(unit, HERE, at(35 + unit / 2, 5), team=1)
    assert world.wait(1, HERE, THERE) == alone


def test_searches_past_the_budget_wait_their_turn():
    world = walled(path_work_budget=256)
    goals = {unit: lambda _, unit=unit: at(35 + unit / 4, 5) for unit in range(1, 60)}
    done = finishing_ticks(world, goals)
    ticks = [done[unit] for unit in sorted(done, reverse=True)]
    assert ticks == sorted(ticks) and ticks[0] == 0 < ticks[-1] and not fields(world)


def test_a_search_that_runs_out_gives_way_to_a_field():
    cells = rig.open_ground(64, 48)
    cells[1::2, 1::2] = cells[:44, 30] = rig.ROCK
    world = Rig(cells, path_work_budget=256)
    assert world.wait(1, HERE, THERE) > 0 and world.routes.units[1].router == RouterKind.FIELD


@pytest.mark.parametrize(
    ("budget", "router"), [(65536, RouterKind.FIELD), (256, RouterKind.SEARCH)]
)
def test_a_big_group_shares_one_field_but_does_not_wait_for_it(budget, router):
    world = walled(path_work_budget=budget)
    for unit in range(1, 6):
        slot = at(48.5 + unit, 12)
        join_group(world.routes, unit, *THERE, 20)
        assert world.plan(unit, at(5 + unit, 8), slot) == READY
        assert (world.routes.units[unit].router, world.path(unit)[-1]) == (router, slot)
        assert THERE not in world.path(unit)
    assert [each.goal for each in fields(world)] == [THERE]


@pytest.mark.parametrize("routing", ["auto", "field"])
def test_a_route_goes_round_dear_ground_unless_that_is_dearer(routing):
    costs = np.ones((48, 64), np.uint8)
    for cost, goes_round in (50, True), (2, False):
        costs[:30, 28:33] = cost
        world = Rig(rig.open_ground(64, 48), costs=costs, routing=routing)
        assert (length(world.journey(1, HERE, THERE)) > 50) == goes_round
        expected = RouterKind.FIELD if routing == "field" else RouterKind.SECTORS
        assert world.routes.units[1].planned_by == expected


def test_a_long_route_on_a_large_cluttered_map_goes_by_sectors():
    cells = rig.open_ground(1024, 1024)
    cells[1:200:2, 1::2] = cells[:100, 900] = rig.ROCK
    world = Rig(cells)
    for unit, goal, router in (
        (1, at(50.5, 20.5), RouterKind.SEARCH),
        (2, at(998.5, 8.5), RouterKind.SECTORS),
    ):
        assert world.plan(unit, HERE, goal) == READY and world.routes.units[unit].router == router


def test_portals_follow_the_terrain():
    world = Rig(rig.open_ground(32, 16), shapes=[rig.solid(1, 8)])

    def crossings():
        return inspect.portals(world.routes, world.terrain, 0).tolist()

    both = [[list(at(15.5, y)), list(at(16.5, y))] for y in (3.5, 11.5)]
    assert crossings() == both
    world.stamp(0, 16, 0)
    assert crossings() == both[1:]
    world.stamp(0, 16, 0, add=False)
    assert crossings() == both
