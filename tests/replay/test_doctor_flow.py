"""The doctor's rules under `crowd_policy = "flow"`, beside what the solid policies give."""

import math

import pytest

from tests.replay.hand_made import (
    CHOPPING,
    FOLLOWING,
    HAIR,
    HOLDING,
    findings,
    found,
    scene,
    unit,
    walking_to,
)
from wayfield_protocol.codes import OrderType, Phase, Wait
from wayfield_protocol.entities import NO_PATHING, PASSING

CORRIDOR = "#" * 40 + "\n" + "." * 40 + "\n" + "#" * 40
OVERLAP, STALL = [("overlap", 1)], [("stall", 1)]
REPAIRING = {"order": OrderType.REPAIR, "phase": Phase.WORKING}


def flow(*entities, **keys):
    return scene(*entities, policy="flow", **keys)


def pair(owners=(0, 0), **keys):
    return flow(unit(600, 400, owners[0]), unit(632, 400, owners[1]), **keys)


@pytest.mark.parametrize(
    ("owners", "expected"),
    [((0, 0), []), ((0, 2), []), ((None, None), []), ((0, 1), OVERLAP), ((None, 0), OVERLAP)],
)
def test_only_friends_may_overlap_as_they_move(owners, expected):
    script = lambda stage, tick: stage.set(1, x=600 + 10 * tick)  # noqa: E731
    assert found(script, 10, pair(owners)) == expected


@pytest.mark.parametrize("holder", [1, 2])
@pytest.mark.parametrize(("depth", "expected"), [(0, []), (HAIR, OVERLAP)])
def test_no_overlap_may_begin_with_a_unit_on_hold(holder, depth, expected):
    def script(stage, _):
        stage.set(holder, **HOLDING)
        stage.set(1, x=600 + depth)

    assert found(script, 3, pair()) == expected


@pytest.mark.parametrize(
    ("reason", "step_tick", "expected"),
    [("killed", 2, []), ("killed", 3, OVERLAP), ("arrived", 2, OVERLAP)],
)
def test_a_hold_that_follows_a_kill_begins_after_the_moves_of_its_tick(reason, step_tick, expected):
    def script(stage, tick):
        stage.set(1, x=600 + 5 * (tick >= step_tick))
        if tick == 2:
            stage.set(2, **HOLDING)
            stage.report("order_done", 2, reason=reason)

    assert found(script, 4, pair()) == expected


@pytest.mark.parametrize(("then", "expected"), [(0, []), (-1, []), (HAIR, OVERLAP)])
def test_overlap_that_friends_had_when_one_was_told_to_hold_may_last_but_not_deepen(then, expected):
    def script(stage, tick):
        stage.set(1, x=605 + then * (tick > 1))
        if tick == 2:
            stage.set(2, **HOLDING)

    assert found(script, 80, pair()) == expected


@pytest.mark.parametrize(("then", "expected"), [(0, []), (HAIR, OVERLAP)])
@pytest.mark.parametrize("cause", ["set_xy", "passing"])
def test_leftover_overlap_with_an_enemy_may_not_deepen(cause, then, expected):
    def script(stage, tick):
        stage.set(1, x=615 + then * (tick > 2), flags=0, order=OrderType.NONE)
        if tick == 1 and cause == "set_xy":
            stage.put(1, 615, 400, "set_xy")
        elif tick == 1:
            stage.set(1, flags=PASSING, order=OrderType.RETURN_RESOURCES)

    assert found(script, 20, pair((0, 1))) == expected


def resting(depth, **columns):
    def script(stage, tick):
        if tick == 1:
            stage.put(1, 600 + depth, 400, "set_xy")
        stage.set(1, **columns)

    return script


@pytest.mark.parametrize(
    ("owners", "columns"),
    [((0, 0), {}), ((0, 1), {}), ((0, 0), HOLDING), ((0, 0), walking_to(100, 100))],
)
def test_units_may_rest_overlapped_by_a_quarter_of_their_radii_and_no_more(owners, columns):
    assert found(resting(8, **columns), 90, pair(owners)) == []
    assert found(resting(8 + HAIR, **columns), 90, pair(owners)) == OVERLAP


def test_an_overlap_at_rest_is_one_finding_after_50_ticks():
    (finding,) = findings(resting(20), 400, pair())
    assert finding.tick == 51
    assert "inside unit 2" in finding.detail


def test_an_overlap_at_rest_is_no_finding_under_a_solid_policy_or_with_pathing_off():
    assert found(resting(20), 200, scene(unit(600, 400), unit(632, 400))) == []
    assert found(resting(20, flags=NO_PATHING), 200, pair()) == []


@pytest.mark.parametrize(("period", "expected"), [(51, []), (52, OVERLAP)])
def test_the_ticks_of_overlap_must_be_running(period, expected):
    script = lambda stage, tick: stage.set(1, x=615 if tick % period else 600)  # noqa: E731
    assert found(script, 200, pair()) == expected


@pytest.mark.parametrize(("speed", "expected"), [(1, []), (0.9, OVERLAP)])
def test_friends_who_get_somewhere_together_are_not_at_rest(speed, expected):
    def script(stage, tick):
        stage.set(1, x=615, y=400 + speed * tick)
        stage.set(2, y=400 + speed * tick)

    assert found(script, 150, pair()) == expected


def test_new_orders_and_passers_by_do_not_hide_an_overlap_at_rest():
    def script(stage, tick):
        stage.set(1, x=615)
        stage.set(3, x=615, y=400 + 12 * abs(tick % 20 - 10))
        stage.order(0, type="move", units=[1, 2], to=[tick, 100])

    assert found(script, 60, flow(unit(600, 400), unit(632, 400), unit(615, 520))) == OVERLAP


@pytest.mark.parametrize(("second_y", "expected"), [(47, []), (48, OVERLAP)])
def test_two_units_in_a_wall_may_rest_overlapped(second_y, expected):
    def script(stage, tick):
        if tick == 1:
            stage.put(1, 600, 47, "set_xy")
            stage.put(2, 610, second_y, "set_xy")

    assert found(script, 80, flow(unit(100, 48), unit(200, 48), terrain=CORRIDOR)) == expected


@pytest.mark.parametrize(("ticks", "expected"), [(125, []), (135, OVERLAP)])
def test_the_rest_is_counted_from_when_one_of_two_comes_out_of_the_wall(ticks, expected):
    def script(stage, tick):
        if tick == 1:
            stage.put(1, 600, 47, "set_xy")
            stage.put(2, 610, 47, "set_xy")
        elif tick == 80:
            stage.set(2, y=48)

    assert found(script, ticks, flow(unit(100, 48), unit(200, 48), terrain=CORRIDOR)) == expected


@pytest.mark.parametrize(("holding", "expected"), [((1,), [("overlap", 2)]), ((1, 2), [])])
def test_a_unit_on_hold_has_no_room_past_a_friend(holding, expected):
    def script(stage, tick):
        if tick == 1:
            stage.put(1, 16, 48, "set_xy")
        for each in holding:
            stage.set(each, **HOLDING)

    scenario = flow(unit(1000, 48), unit(16, 48), unit(48, 48), terrain=CORRIDOR)
    assert found(script, 80, scenario) == expected


@pytest.mark.parametrize(
    ("others", "owner", "expected"),
    [(7, 0, OVERLAP), (8, 0, []), (1, 1, [])],
    ids=["room_past_friends", "room_too_far", "room_past_an_enemy"],
)
def test_units_with_no_free_place_within_8_cells_may_rest_overlapped(others, owner, expected):
    """Both are at the closed end of a corridor, and a file of others stands behind them."""

    def script(stage, tick):
        if tick == 1:
            stage.put(1, 16, 48, "set_xy")

    file = [unit(48 + 32 * n, 48, owner) for n in range(others)]
    scenario = flow(unit(1000, 48), unit(16, 48), *file, terrain=CORRIDOR)
    assert found(script, 80, scenario) == expected


def behind(owner, columns, policy="flow", goal_x=1200, ticks=300):
    """A walker frozen in a corridor behind a unit, which repairs a third if it is told to."""

    def script(stage, tick):
        stage.set(1, wait=Wait.UNIT, blocker=2, **walking_to(goal_x, 48))
        stage.set(2, **columns)
        stage.set(3, hp=1 + tick % 100)
        if tick == 1 and columns.get("wait") == Wait.PROPULSION:
            stage.order(None, type="set_prop_window", units=[2], value=0)
        if tick == 1 and "y" in columns:
            stage.put(2, 132, columns["y"], "set_xy")

    units = unit(100, 48), unit(132, 48, owner), unit(1250, 48)
    scenario = scene(*units, policy=policy, terrain=CORRIDOR)
    return [each for each in found(script, ticks, scenario) if each[1] == 1]


@pytest.mark.parametrize(
    ("owner", "columns", "solid", "flowing"),
    [
        (1, {}, [], []),
        (None, {}, [], []),
        (1, REPAIRING | {"target": 3}, [], []),
        (1, walking_to(20, 48), STALL, []),
        (0, HOLDING, [], []),
        (0, {}, STALL, STALL),
        (2, {}, STALL, STALL),
        (0, walking_to(20, 48), STALL, STALL),
        (0, FOLLOWING | {"wait": Wait.LEADER, "target": 1}, STALL, STALL),
        (0, walking_to(20, 48) | {"wait": Wait.PROPULSION}, [], STALL),
        (0, {"y": 47}, [], STALL),
        (0, REPAIRING | {"target": 3}, [], STALL),
    ],
)
def test_who_bars_the_only_way(owner, columns, solid, flowing):
    assert behind(owner, columns, "queue_pass_right") == solid
    assert behind(owner, columns) == flowing


def test_an_enemy_that_is_getting_somewhere_bars_nothing():
    def script(stage, tick):
        stage.set(1, **walking_to(1200, 48))
        stage.set(2, x=300 + 2 * tick, **walking_to(1200, 48))

    assert found(script, 200, flow(unit(100, 48), unit(300, 48, 1), terrain=CORRIDOR)) == STALL


@pytest.mark.parametrize(
    ("owner", "until", "cause"),
    [(1, 200, "contested"), (1, 80, "contested"), (1, 30, "alone"), (0, 200, "alone")],
)
def test_a_stall_says_if_enemies_on_the_move_closed_the_way_at_either_examination(
    owner, until, cause
):
    def script(stage, tick):
        stage.set(1, **walking_to(1200, 48))
        stage.set(2, x=300 + 2 * min(tick, until), **walking_to(1200, 48))
        if tick > until:
            stage.set(2, flags=NO_PATHING)

    scenario = flow(unit(100, 48), unit(300, 48, owner), terrain=CORRIDOR)
    stall = next(each for each in findings(script, 120, scenario) if each.entity == 1)
    assert (stall.kind, stall.cause) == ("stall", cause)


@pytest.mark.parametrize(("owner", "cause"), [(1, "contested"), (0, "")])
def test_an_overlap_at_rest_says_if_the_only_room_is_past_an_enemy_on_the_move(owner, cause):
    def script(stage, tick):
        if tick == 1:
            stage.put(1, 16, 48, "set_xy")
        stage.set(3, x=max(48, 1000 - 19 * tick), **walking_to(20, 48))

    scenario = flow(unit(1200, 48), unit(16, 48), unit(1000, 48, owner), terrain=CORRIDOR)
    (overlap,) = findings(script, 60, scenario)
    assert (overlap.kind, overlap.cause) == ("overlap", cause)


@pytest.mark.parametrize(("beyond", "expected"), [(0, []), (1, STALL)])
def test_a_friend_at_work_bars_the_way_only_at_the_walkers_goal(beyond, expected):
    reach = 16 + 19 + 32  # a radius, a step and a cell
    assert behind(0, REPAIRING | {"target": 3}, goal_x=132 + reach + 32 + beyond) == expected


@pytest.mark.parametrize(("workers", "expected"), [(16, []), (13, STALL)])
def test_a_tree_with_no_free_place_in_reach(workers, expected):
    def script(stage, _):
        stage.set(1, order=OrderType.HARVEST, phase=Phase.TO_TREE, target=2)
        for worker in range(workers):
            stage.set(3 + worker, target=2, **CHOPPING)

    angles = [math.tau * n / 16 for n in range(workers)]
    ring = [unit(896 + 110 * math.cos(a), 640 + 110 * math.sin(a)) for a in angles]
    tree = {"kind": "tree", "at": [896, 640]}
    assert found(script, 150, flow(unit(300, 300), tree, *ring)) == expected


@pytest.mark.parametrize(("policy", "expected"), [("queue_pass_right", []), ("flow", STALL)])
def test_idle_friends_give_a_follower_no_reason_to_hang_back(policy, expected):
    script = lambda stage, _: stage.set(1, wait=Wait.LEADER, target=2, **FOLLOWING)  # noqa: E731
    idle = [unit(200 + 40 * n, 400) for n in range(5)]
    assert (
        found(script, 120, scene(unit(100, 400), unit(650, 400), *idle, policy=policy)) == expected
    )


@pytest.mark.parametrize(("push", "expected"), [(19, []), (20, [("jump", 1)])])
def test_a_unit_with_no_window_may_be_pushed_but_no_faster_than_its_step(push, expected):
    def script(stage, tick):
        stage.set(1, x=600 - push * tick)
        stage.order(None, type="set_prop_window", units=[1], value=0)

    assert found(script, 5, pair()) == expected


def test_a_push_into_a_wall():
    script = lambda stage, _: stage.set(1, y=48 + HAIR)  # noqa: E731
    assert found(script, 2, flow(unit(100, 48), terrain=CORRIDOR)) == [("in_wall", 1)]
