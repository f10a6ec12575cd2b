"""Each fault is planted in frames made by hand, so these tests do not rest on the sim's health."""

import math

import pytest

import wayfield
from tests.replay.hand_made import MINING, WALKING, A, B, C, findings, found
from tests.replay.helpers import ECONOMY, HALL, MINE, TREE
from wayfield_protocol.codes import OrderType, Phase, Resource, Wait
from wayfield_protocol.entities import HIDDEN, NO_PATHING, PASSING, UNFINISHED
from wayfield_protocol.events import Resources
from wayfield_protocol.hex_scenario import Feature, HexScenario, Stack
from wayfield_protocol.limits import FINE
from wayfield_protocol.replay_format import RecordedOrder


def test_a_stall_is_reported_once_whatever_the_unit_says_it_waits_for():
    for wait in (Wait.NONE, Wait.TERRAIN, Wait.TURNING, Wait.LEADER, Wait.MINE):
        (stall,) = findings(lambda stage, _, wait=wait: stage.set(A, wait=wait, **WALKING), 400)
        assert (stall.kind, stall.entity) == ("stall", A)
        assert 100 < stall.tick < 115


def test_repeating_an_order_does_not_hide_a_stall_but_changing_it_starts_afresh():
    def ordered(goal):
        def script(stage, tick):
            stage.set(A, **WALKING)
            stage.orders.append(RecordedOrder(0, {"type": "move", "units": [A], "to": goal(tick)}))

        return found(script, 200)

    assert ordered(lambda tick: [800, 100]) == [("stall", A)]
    assert ordered(lambda tick: [800, 100 + tick // 60]) == []


@pytest.mark.parametrize(("given", "expected"), [(1, [("stall", A)]), (2, [])])
def test_a_refused_order_does_not_hide_a_stall(given, expected):
    def script(stage, tick):
        stage.set(A, **WALKING)
        for each in range(given):
            order = {"type": "move", "units": [B, A], "to": [-tick, each]}
            stage.orders.append(RecordedOrder(0, order))
        stage.report("order_refused", A, player=0, order="move", reason="off_map")

    assert [each for each in found(script, 200) if each[1] == A] == expected


def test_a_circular_wait_is_named_and_its_members_come_first():
    def script(stage, _):
        for unit, blocker in ((A, B), (B, C), (C, B)):
            stage.set(unit, wait=Wait.UNIT, blocker=blocker, **WALKING)

    stalls = findings(script, 120)
    assert [(each.entity, set(each.cycle)) for each in stalls] == [(n, {B, C}) for n in (B, C, A)]


def test_a_queue_behind_a_busy_unit_is_excused_but_not_for_ever():
    def script(stage, _):
        stage.set(A, wait=Wait.UNIT, blocker=B, **WALKING)
        stage.set(B, order=OrderType.REPAIR, phase=Phase.WORKING, target=HALL)
        stage.set(HALL, hp=100 + stage.tick)

    assert found(script, 550) == []
    assert found(script, 750) == [("stall", A)]


@pytest.mark.parametrize(("rate", "expected"), [(0.25, []), (0, [("stall", A)])])
def test_building_at_full_hit_points_is_work_only_while_it_makes_progress(rate, expected):
    def script(stage, tick):
        stage.set(A, order=OrderType.REPAIR, phase=Phase.WORKING, target=HALL)
        stage.set(HALL, flags=UNFINISHED, progress=tick * rate)

    assert found(script, 300) == expected


def test_fighting_with_no_damage_to_show_is_a_stall():
    fighting = {"order": OrderType.ATTACK, "phase": Phase.FIGHTING, "target": B}
    assert found(lambda stage, _: stage.set(A, **fighting), 200) == [("stall", A)]


def corridor(blocker, goal_x=600, **columns):
    scenario = {
        "terrain": "#" * 24 + "\n" + ("." * 20 + "#...\n") + "#" * 24,
        "entity": [
            {"kind": "peasant", "owner": 0, "at": [48, 48]},
            {"kind": "peasant", "owner": blocker, "at": [80, 48]},
        ],
    }

    def script(stage, _):
        stage.set(1, wait=Wait.UNIT, blocker=2, **WALKING | {"goal_x": goal_x, "goal_y": 48})
        stage.set(2, **columns)

    return found(script, 300, wayfield.load_scenario(scenario))


def test_only_units_with_no_duty_to_step_aside_may_bar_the_only_way():
    assert corridor(blocker=1) == []
    assert corridor(blocker=0, order=OrderType.HOLD, phase=Phase.HOLDING) == []
    assert corridor(blocker=0) == [("stall", 1)]
    assert corridor(blocker=1, goal_x=752) == [("stall", 1)]  # no route: it should have ended


@pytest.mark.parametrize(
    "columns",
    [
        {"order": OrderType.HOLD, "phase": Phase.HOLDING},
        {"order": OrderType.FOLLOW, "phase": Phase.FOLLOWING, "wait": Wait.LEADER, "target": B},
    ],
)
def test_standing_by_right_is_no_stall(columns):
    assert found(lambda stage, _: stage.set(A, **columns), 900) == []


def test_a_follower_left_far_behind_has_stalled():
    def script(stage, tick):
        stage.set(A, order=OrderType.FOLLOW, phase=Phase.FOLLOWING, wait=Wait.LEADER, target=B)
        if tick == 1:
            stage.put(B, 1400, 100)

    assert found(script, 200) == [("stall", A)]


@pytest.mark.parametrize(("hall_stands", "expected"), [(False, []), (True, [("stall", A)])])
def test_waiting_for_a_depot_is_excused_only_if_there_is_none(hall_stands, expected):
    def script(stage, _):
        stage.set(MINE, amount=12_490)
        stage.set(A, carrying=Resource.GOLD, amount=10, phase=Phase.RETURNING, wait=Wait.DEPOT)
        stage.set(A, **MINING)
        if not hall_stands:
            stage.remove(HALL)

    assert found(script, 900) == expected


def test_a_long_route_wait():
    script = lambda stage, _: stage.set(A, wait=Wait.ROUTE, **WALKING)  # noqa: E731
    assert (found(script, 90), found(script, 120)) == ([], [("route_wait", A)])


@pytest.mark.parametrize("radius", [32, 90])
def test_an_orbit_of_any_size(radius):
    def script(stage, tick):
        angle = tick * 19 / radius
        stage.set(A, x=640 + radius * math.sin(angle), y=400 - radius * (1 - math.cos(angle)))
        stage.set(A, **WALKING)

    assert found(script, 600) == [("orbit", A)]


def test_a_worker_torn_between_two_trees_orbits():
    def script(stage, tick):
        stage.set(A, x=640, y=400 - 19 * abs((tick + 8) % 16 - 8), target=TREE + tick // 8 % 2)
        stage.set(A, order=OrderType.HARVEST, phase=Phase.TO_TREE)

    assert found(script, 400) == [("orbit", A)]


def test_jitter_even_while_getting_somewhere():
    def script(stage, tick):
        stage.set(A, x=640 + 12 * (tick % 2), y=400 - 6 * tick, **WALKING)

    assert found(script, 50) == [("jitter", A)]


@pytest.mark.parametrize(("turn_ticks", "expected"), [(900, []), (20, [("starved", A)])])
def test_a_mine_queue_is_fair_until_someone_goes_in_twice(turn_ticks, expected):
    def script(stage, tick):
        if tick == 1:
            stage.put(A, 930, 512)
        stage.set(A, phase=Phase.AT_MINE, wait=Wait.MINE, **MINING)
        stage.set(B, phase=Phase.IN_MINE, flags=HIDDEN * (tick % turn_ticks > 0), **MINING)
        if tick % turn_ticks == 0:
            stage.report("order_done", B)

    assert found(script, 800, kinds={"gold_mine": {"stay_ticks": turn_ticks}}) == expected


def test_a_worker_whose_turn_came_late_has_time_to_carry_its_load_home():
    def script(stage, tick):
        phase = Phase.AT_MINE if tick < 700 else Phase.IN_MINE if tick < 710 else Phase.RETURNING
        stage.set(A, phase=phase, flags=HIDDEN * (phase == Phase.IN_MINE), **MINING)
        stage.set(A, y=400 - 5 * max(0, tick - 710))

    assert found(script, 780) == []


def test_chopping_that_yields_nothing_starves():
    chopping = {"order": OrderType.HARVEST, "phase": Phase.CHOPPING, "target": TREE}
    assert found(lambda stage, _: stage.set(A, **chopping), 1600) == [("starved", A)]


@pytest.mark.parametrize(
    ("columns", "rules", "expected"),
    [
        ({}, {}, [("overlap", A)]),
        ({"flags": NO_PATHING}, {}, []),
        ({"flags": PASSING, "phase": Phase.TO_MINE, **MINING}, {}, []),
        ({"flags": PASSING, "phase": Phase.TO_TREE, **MINING}, {}, [("overlap", A)]),
        ({"flags": PASSING, **WALKING}, {}, [("overlap", A)]),
        ({"flags": PASSING, **MINING}, {"worker_collision": True}, [("overlap", A)]),
    ],
)
def test_walking_into_a_unit(columns, rules, expected):
    script = lambda stage, tick: stage.set(A, y=400 + 16 * tick, **columns)  # noqa: E731
    assert found(script, 2, rules=rules) == []  # touching
    assert found(script, 4, rules=rules) == expected


@pytest.mark.parametrize(
    ("order", "then", "expected"),
    [("set_xy", 0, 0), ("set_xy", -1, 0), ("set_xy", 1 / FINE, 1), ("set_position", 0, 1)],
)
def test_leftover_overlap_may_last_but_not_deepen(order, then, expected):
    def script(stage, tick):
        stage.put(A, 640, 450, order) if tick == 1 else stage.set(A, y=450 + then)

    assert found(script, 20) == [("overlap", A)] * expected


def test_walking_into_a_footprint_until_it_is_gone():
    def into_the_hall(x, felled):
        def script(stage, tick):
            stage.set(A, x=max(x, 640 - 16 * tick))
            if felled:
                stage.remove(HALL)

        return found(script, 12)

    assert into_the_hall(528, felled=False) == []  # touching
    assert into_the_hall(528 - 1 / FINE, felled=False) == [("in_wall", A)]
    assert into_the_hall(500, felled=True) == []


def test_a_building_put_over_a_unit_must_move_it():
    def script(stage, tick):
        if tick == 3:
            stage.rows = stage.rows[[*range(len(stage.rows)), 0]]
            stage.rows[["id", "kind", "x", "y"]][-1] = 9, farm, 640 * FINE, 352 * FINE

    farm = list(wayfield.load_scenario(ECONOMY).kinds).index("farm")
    assert found(script, 5) == [("in_wall", A)]


def test_a_unit_set_in_a_wall_is_excused_only_until_it_is_out():
    def script(stage, tick):
        if tick == 1:
            stage.put(A, 500, 400, "set_xy")
        else:
            stage.set(A, x=[510, 520, 530, 520][tick - 2])

    assert (found(script, 4), found(script, 5)) == ([], [("in_wall", A)])


def test_a_jump_needs_an_event():
    assert found(lambda stage, _: stage.set(A, y=300), 2) == [("jump", A)]
    assert found(lambda stage, _: stage.put(A, 640, 300), 2) == []


@pytest.mark.parametrize(
    ("event", "credited", "expected"),
    [
        (None, 0, "10 gold vanished"),
        ("cargo_lost", 0, None),
        ("deposited", 10, None),
        ("deposited", 20, "was brought 10 gold"),
        ("deposited", 0, "was brought 10 gold"),
    ],
)
def test_every_load_is_accounted_for(event, credited, expected):
    def script(stage, tick):
        stage.set(MINE, amount=12_490)
        stage.set(A, carrying=Resource.GOLD * (tick == 1), amount=10 * (tick == 1))
        if tick == 2 and event:
            stage.report(event, A, reason="gold", amount=10, player=0)
            stage.resources = (Resources(500 + credited, 200, gold_mined=credited),)

    results = [(each.kind, each.entity, expected in each.detail) for each in findings(script, 3)]
    assert results == [("lost_resources", A, True)] * bool(expected)


def test_lumber_from_nowhere():
    (finding,) = findings(lambda stage, _: stage.set(A, carrying=Resource.LUMBER, amount=3), 3)
    assert (finding.entity, finding.detail) == (A, "3 lumber appeared in the world")


def test_stacks_on_one_hex_or_on_an_obstacle():
    stacks = Stack("imp", 0, 88), Stack("imp", 1, 94)
    battle = HexScenario(stacks, features=(Feature("obstacle", (90,)),))

    def onto(row):
        return lambda stage, _: stage.set(2, x=stage.rows["x"][row] / FINE)

    assert found(onto(0), 2, battle) == [("overlap", 2)]
    assert found(onto(2), 2, battle) == [("in_wall", 2)]
