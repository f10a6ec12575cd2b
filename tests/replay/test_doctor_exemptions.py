"""Each exemption, with a fault planted just inside it and just outside."""

import pytest

from tests.replay.hand_made import (
    CHOPPING,
    FOLLOWING,
    HAIR,
    HOLDING,
    MINING,
    WALKING,
    A,
    B,
    C,
    Stage,
    findings,
    found,
    scene,
    unit,
    walking_to,
)
from tests.replay.helpers import HALL, MINE, TREE, economy
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_protocol.codes import OrderType, Phase, Resource, Wait
from wayfield_protocol.entities import HIDDEN, NO_PATHING, PASSING, UNFINISHED

STALL, A_STALLS, A_STARVES = [("stall", 1)], [("stall", A)], [("starved", A)]
CORRIDOR = "#" * 40 + "\n" + "." * 40 + "\n" + "#" * 40
STRAIT = "\n".join(["." * 30 + "##" + "." * 32] * 24)  # a wall from x = 960 to 1024
RETURNING = MINING | {"phase": Phase.RETURNING}


def of(entity, results):
    return [each for each in results if each[1] == entity]


@pytest.mark.parametrize(("creep", "expected"), [(0.44, A_STALLS), (0.47, [])])
def test_a_unit_must_leave_its_spot_in_100_ticks_and_its_time_to_turn(creep, expected):
    assert found(lambda stage, t: stage.set(A, y=400 - creep * t, **WALKING), 150) == expected


@pytest.mark.parametrize(
    ("player", "keys", "expected"),
    [(0, {}, []), (None, {}, []), (1, {}, A_STALLS), (0, {"queue": True}, A_STALLS)],
)
def test_only_an_order_that_takes_effect_now_starts_afresh(player, keys, expected):
    def script(stage, tick):
        stage.set(A, **WALKING)
        stage.order(player, type="move", units=[A], to=[tick, 100], **keys)

    assert found(script, 150) == expected


@pytest.mark.parametrize(("event", "expected"), [("order_done", []), ("blocked", A_STALLS)])
def test_a_blocked_event_is_no_excuse(event, expected):
    for policy in ("queue_pass_right", "flow"):

        def script(stage, _):
            stage.set(A, wait=Wait.UNIT, blocker=B, **WALKING)
            stage.set(B, **HOLDING)
            stage.report(event, A, target=B)

        assert found(script, 150, rules={"crowd_policy": policy}) == expected


def queue(head, gap=32, kind="peasant", ticks=300):
    """Unit 1 blames unit 2, for which `head` gives the columns at each tick."""

    def script(stage, tick):
        stage.set(1, wait=Wait.UNIT, blocker=2, **walking_to(1500, 400))
        stage.set(2, **head(tick))

    kinds = {"bird": {"movement": "air", "speed": 190, "radius": 16}}
    scenario = scene(unit(600, 400), unit(600 + gap, 400, kind=kind), kinds=kinds)
    return of(1, found(script, ticks, scenario))


def test_a_queue_needs_a_head_that_is_at_hand_and_in_the_way():
    assert queue(lambda _: CHOPPING, gap=32 + 3 * 19) == []
    assert queue(lambda _: CHOPPING, gap=32 + 3 * 19 + 1) == STALL
    assert queue(lambda _: CHOPPING | {"flags": NO_PATHING}) == STALL
    assert queue(lambda _: CHOPPING, kind="bird") == STALL


def test_a_queue_needs_a_head_that_is_busy_or_getting_somewhere():
    pacing = lambda tick: {"y": 370 + 3 * abs(tick % 40 - 20)}  # noqa: E731
    assert queue(lambda tick: pacing(tick + 10)) == STALL  # never more than 30 from its spot
    assert queue(lambda tick: {"y": 400 + 3 * abs((tick + 17) % 34 - 17)}) == []
    assert queue(lambda _: HOLDING) == queue(lambda _: {}) == queue(lambda _: WALKING) == STALL


def test_a_queue_lasts_600_ticks():
    assert queue(lambda _: CHOPPING, ticks=650) == []  # the next two examinations make the stall
    assert queue(lambda _: CHOPPING, ticks=660) == STALL


@pytest.mark.parametrize(
    ("phase", "period", "expected"),
    [
        (Phase.FIGHTING, 61, []),
        (Phase.FIGHTING, 170, A_STALLS),
        (Phase.WORKING, 351, []),
        (Phase.WORKING, 460, A_STALLS),
    ],
)
def test_work_must_show_at_its_own_rhythm(phase, period, expected):
    def script(stage, tick):
        stage.set(A, order=OrderType.ATTACK, phase=phase, target=HALL)
        stage.set(HALL, hp=1 + tick // period % 2)

    kinds = {"peasant": {"cooldown": 10}, "town_hall": {"hp": 10, "build_ticks": 3000}}
    assert found(script, 470, kinds=kinds)[:1] == expected


def test_a_builder_is_not_given_the_time_of_a_blow():
    script = lambda stage, _: stage.set(A, order=OrderType.REPAIR, phase=Phase.WORKING, target=HALL)  # noqa: E731
    assert found(script, 200, kinds={"peasant": {"cooldown": 500}}) == A_STALLS


def follower(x, leader_x, *others, columns=None, **keys):
    def script(stage, _):
        stage.set(1, wait=Wait.LEADER, target=2, **FOLLOWING)
        for entity in range(3, 3 + len(others)):
            stage.set(entity, **columns or {})

    return of(1, found(script, 120, scene(unit(x, 400), unit(leader_x, 400), *others, **keys)))


ALONE = 16 + 19 + 32 + 16 + 320 + 32  # touching, a cell, the leader, ten cells, and its own room


def test_how_far_from_its_leader_a_follower_may_rest():
    assert (follower(100, 100 + ALONE), follower(100, 101 + ALONE)) == ([], STALL)


def test_only_followers_that_are_nearer_add_to_that():
    columns = FOLLOWING | {"target": 2}
    near, far = ([unit(x, 500 + 40 * n) for n in range(3)] for x in (600, 1900))
    assert follower(100, 132 + ALONE, *near, columns=columns) == []
    assert follower(100, 133 + ALONE, *near, columns=columns) == STALL
    assert follower(100, 101 + ALONE, *far, columns=columns) == STALL


def test_only_units_that_stand_on_its_straight_way_add_to_that():
    assert follower(100, 132 + ALONE, unit(300, 431)) == []
    assert follower(100, 133 + ALONE, unit(300, 431)) == STALL
    assert follower(100, 101 + ALONE, unit(300, 432)) == STALL
    assert follower(100, 101 + ALONE, unit(60, 400)) == STALL
    assert follower(100, 101 + ALONE, unit(300, 400), columns=WALKING) == STALL


def test_a_follower_with_no_way_to_its_leader_must_come_near_the_shore():
    assert follower(944 - ALONE + 2, 1900, terrain=STRAIT) == []
    assert follower(944 - ALONE - 2, 1900, terrain=STRAIT) == STALL


def patrol(goal, place=lambda _: 600):
    def script(stage, tick):
        stage.set(1, x=place(tick), **walking_to(goal(tick), 400) | {"order": OrderType.PATROL})

    return found(script, 300, scene(unit(600, 400)))


def test_a_patrol_may_stand_only_if_its_whole_beat_is_where_it_stands():
    assert (patrol(lambda _: 667), patrol(lambda _: 668)) == ([], STALL)
    assert patrol(lambda _: 800, lambda tick: min(600 + 19 * tick, 790)) == STALL


def test_a_patrol_with_no_route_to_its_end_has_stalled():
    script = lambda stage, _: stage.set(1, **walking_to(1500, 400) | {"order": OrderType.PATROL})  # noqa: E731
    assert found(script, 120, scene(unit(600, 400), terrain=STRAIT)) == STALL


def test_a_patrol_that_turns_about_must_also_walk():
    ends = lambda tick: (300, 900)[tick // 2 % 2]  # noqa: E731
    assert patrol(ends) == STALL
    assert patrol(ends, lambda tick: 600 + tick % 2) == []


@pytest.mark.parametrize(
    ("hall", "x", "expected"),
    [
        ({}, 300, STALL),
        ({}, 1500, []),
        ({"owner": 2}, 300, []),
        ({"flags": UNFINISHED}, 300, []),
        ({"kind": "lumber_mill"}, 300, []),
    ],
)
def test_a_depot_counts_if_it_is_the_workers_own_finished_in_reach_and_takes_gold(
    hall, x, expected
):
    def script(stage, _):
        stage.set(1, carrying=Resource.GOLD, wait=Wait.DEPOT, **RETURNING | {"target": 0})
        stage.set(2, flags=hall.get("flags", 0))

    depot = unit(x, 384, hall.get("owner", 0), hall.get("kind", "town_hall"))
    assert found(script, 120, scene(unit(800, 400), depot, terrain=STRAIT)) == expected


@pytest.mark.parametrize(
    ("collision", "other", "expected"),
    [
        (True, {}, []),
        (False, {}, A_STALLS),
        (True, {"owner": 1}, A_STALLS),
        (True, {"phase": Phase.TO_MINE}, A_STALLS),
    ],
)
def test_waiting_for_a_distant_workers_turn_at_the_depot(collision, other, expected):
    def script(stage, tick):
        stage.set(A, carrying=Resource.GOLD, wait=Wait.DEPOT, blocker=C, **RETURNING)
        stage.set(C, x=640 + 2 * tick, **RETURNING | other)

    assert found(script, 120, rules={"worker_collision": collision}) == expected


@pytest.mark.parametrize(
    ("window", "given", "first", "wait", "expected"),
    [
        (60, (None, 0), 0, Wait.NONE, []),
        (60, (None, 1), 0, Wait.PROPULSION, A_STALLS),
        (60, (0, 0), 0, Wait.PROPULSION, A_STALLS),
        (60, None, 0, Wait.PROPULSION, A_STALLS),
        (60, None, 1, Wait.PROPULSION, []),  # the order may have come before the first frame
        (60, None, 1, Wait.NONE, A_STALLS),
        (60, (None, 1), 1, Wait.PROPULSION, A_STALLS),
        (0, None, 0, Wait.NONE, []),
        (0, (None, 1), 0, Wait.PROPULSION, A_STALLS),
    ],
)
def test_a_propulsion_window_must_really_be_zero(window, given, first, wait, expected):
    def script(stage, tick):
        stage.set(A, wait=wait, **WALKING)
        if given and tick == 2:
            stage.order(given[0], type="set_prop_window", units=[A], value=given[1])

    scenario = economy(kinds={"peasant": {"window": window}})
    results = diagnose(scenario, Stage(scenario).frames(script, 120, first))
    assert [(each.kind, each.entity) for each in results] == expected


@pytest.mark.parametrize(("y", "expected"), [(48 - HAIR, []), (48, STALL)])
def test_an_idle_friend_bars_the_way_only_if_it_is_in_a_wall(y, expected):
    def script(stage, tick):
        stage.set(1, **walking_to(1200, 48))
        if tick == 1:
            stage.put(2, 300, y, "set_xy")

    assert found(script, 120, scene(unit(100, 48), unit(300, 48), terrain=CORRIDOR)) == expected


@pytest.mark.parametrize(
    ("walker", "hold", "expected"),
    [({}, {}, []), ({"flags": NO_PATHING}, {}, STALL), ({}, {"flags": NO_PATHING}, STALL)],
)
def test_only_solid_units_bar_each_other(walker, hold, expected):
    def script(stage, _):
        stage.set(1, **walking_to(1200, 48), **walker)
        stage.set(2, **HOLDING, **hold)

    assert found(script, 120, scene(unit(100, 48), unit(300, 48), terrain=CORRIDOR)) == expected


def mine_queue(x=930, last_entry=590, own=None, other=None):
    """A waits at the mine, whose west side is at 960, and B goes in once."""

    def script(stage, tick):
        if tick == 1:
            stage.put(A, x, 512)
        stage.set(A, **{"phase": Phase.AT_MINE, "wait": Wait.MINE} | MINING | (own or {}))
        stage.set(B, phase=Phase.IN_MINE, flags=HIDDEN * (tick >= last_entry), **MINING)
        stage.set(B, **other or {})

    return of(A, found(script, 620, kinds={"peasant": {"lumber_load": 0}}))


def test_a_mine_queue_is_at_the_mine():
    assert (mine_queue(x=960 - 67), mine_queue(x=960 - 68)) == ([], A_STARVES)


def test_a_mine_queue_needs_the_mine_to_let_workers_in():
    assert (mine_queue(last_entry=541), mine_queue(last_entry=540)) == ([], A_STARVES)


def test_only_a_worker_inside_the_mine_may_wait_for_room_to_come_out():
    assert mine_queue(last_entry=2, other={"wait": Wait.EXIT}) == []
    assert mine_queue(last_entry=2, other={"wait": Wait.EXIT, "flags": 0}) == A_STARVES
    assert mine_queue(last_entry=2, own={"wait": Wait.EXIT, "flags": HIDDEN}) == []
    assert mine_queue(last_entry=2, own={"wait": Wait.EXIT}) == A_STARVES


def test_hunger_allows_for_the_load_and_for_walking():
    chopping = lambda stage, _: stage.set(A, target=TREE, **CHOPPING)  # noqa: E731
    assert [each.tick for each in findings(chopping, 800)] == [600 + 110 + 1]

    def walking(stage, tick):
        stage.set(A, y=400 - tick / 32, target=TREE, **CHOPPING)

    assert [each.tick for each in findings(walking, 5700)] == [8 * (600 + 110) + 1]


@pytest.mark.parametrize(("owner", "expected"), [(1, []), (0, STALL)])
def test_a_worker_that_is_barred_does_not_starve(owner, expected):
    def script(stage, _):
        stage.set(1, order=OrderType.HARVEST, phase=Phase.TO_TREE, target=3)

    entities = unit(100, 48), unit(300, 48, owner), {"kind": "tree", "at": [1216, 64]}
    assert found(script, 800, scene(*entities, terrain=CORRIDOR)) == expected


@pytest.mark.parametrize(("target_moves", "expected"), [(True, []), (False, [("orbit", A)])])
def test_going_to_and_fro_is_no_orbit_while_the_target_moves(target_moves, expected):
    def script(stage, tick):
        stage.set(A, y=400 - 19 * abs((tick + 8) % 16 - 8), target=C, **FOLLOWING)
        stage.set(C, x=640 + target_moves * tick / 2)

    assert found(script, 400) == expected


@pytest.mark.parametrize(("swerves", "expected"), [(29, []), (30, [("jitter", A)])])
def test_30_swerves_are_jitter(swerves, expected):
    script = lambda stage, t: stage.set(A, x=640 + 12 * (t % 2), y=400 - 6 * t)  # noqa: E731
    assert found(script, swerves + 1) == expected


@pytest.mark.parametrize(("sway", "expected"), [(1.8, []), (2, [("jitter", A)])])
def test_a_turn_of_26_degrees_is_no_swerve(sway, expected):
    script = lambda stage, t: stage.set(A, x=640 + sway * (t % 2), y=400 - 8 * t)  # noqa: E731
    assert found(script, 40) == expected


@pytest.mark.parametrize(
    ("step", "flags", "expected"),
    [(19.125, 0, []), (19.125 + HAIR, 0, [("jump", A)]), (200, HIDDEN, [])],
)
def test_a_step_may_be_too_long_only_by_rounding(step, flags, expected):
    assert found(lambda stage, _: stage.set(A, y=400 - step, flags=flags), 2) == expected


@pytest.mark.parametrize(("flags", "expected"), [(NO_PATHING, []), (PASSING, [("in_wall", A)])])
def test_only_pathing_off_lets_a_worker_into_a_wall(flags, expected):
    script = lambda stage, t: stage.set(A, x=640 - 16 * t, flags=flags, **RETURNING)  # noqa: E731
    assert found(script, 10) == expected


@pytest.mark.parametrize(
    ("kind", "columns", "tree_x", "expected"),
    [
        ("wisp", CHOPPING, 1024, []),
        ("wisp", {"flags": PASSING}, 1024, []),
        ("wisp", WALKING, 1024, [("in_wall", 1)]),
        ("wisp", CHOPPING, 1056, []),  # it drifts over the wall, 101 from the tree's middle
        ("wisp", CHOPPING, 1088, [("in_wall", 1)]),
        ("peasant", CHOPPING, 1024, [("in_wall", 1)]),
    ],
)
def test_only_a_wisp_at_its_tree_may_enter_a_wall(kind, columns, tree_x, expected):
    script = lambda stage, _: stage.set(1, x=955, target=2, **columns)  # noqa: E731
    entities = unit(940, 384, kind=kind), {"kind": "tree", "at": [tree_x, 384]}
    assert found(script, 2, scene(*entities, terrain=STRAIT)) == expected


@pytest.mark.parametrize(("columns", "expected"), [(CHOPPING, []), (WALKING, [("overlap", 1)])])
def test_only_a_wisp_at_its_tree_passes_through_units(columns, expected):
    script = lambda stage, t: stage.set(1, x=600 + 10 * t, flags=PASSING, **columns)  # noqa: E731
    assert found(script, 4, scene(unit(600, 400, kind="wisp"), unit(640, 400))) == expected


@pytest.mark.parametrize(("y", "expected"), [(47, []), (48, [("overlap", 1)])])
def test_a_wisp_that_is_set_in_a_wall_passes_through_units_at_once(y, expected):
    def script(stage, tick):
        stage.set(2, flags=PASSING * (tick == 1))
        stage.put(2, 130, y, "set_xy") if tick == 1 else stage.set(1, x=105)

    entities = unit(90, 48), unit(300, 48, kind="wisp")
    assert found(script, 2, scene(*entities, terrain=CORRIDOR)) == expected


@pytest.mark.parametrize(("y", "kind"), [(48, "overlap"), (40, "in_wall")])
@pytest.mark.parametrize(
    ("rings", "flags", "excused"), [(7, 0, True), (6, 0, False), (7, NO_PATHING, False)]
)
def test_a_unit_may_be_put_in_a_bad_place_only_if_there_is_no_room(y, kind, rings, flags, excused):
    """Units fill a corridor. The last may have stepped off the search's next ring, the eighth."""

    def script(stage, tick):
        for entity in range(3, 3 + rings):
            stage.set(entity, flags=flags)
        if tick == 3:
            stage.put(1, 16, y)

    file = [unit(16 + 64 * n, 48) for n in range(rings + 1)]
    ground = CORRIDOR[:-39] + "." * 39 if kind == "in_wall" else CORRIDOR  # wide enough at y = 40
    results = found(script, 3, scene(unit(1200, 48), *file, terrain=ground))
    assert ((kind, 1) not in results) == excused


@pytest.mark.parametrize(("put", "stepped", "expected"), [(80, 96, [("in_wall", 1)]), (96, 80, [])])
def test_room_is_looked_for_where_a_unit_was_put_and_not_where_it_then_stepped(
    put, stepped, expected
):
    """The search tries every second row, and so hits the corridor from one of these alone."""

    def script(stage, _):
        stage.set(1, x=600, y=stepped + 32)
        stage.report("teleported", 1, order="set_position", at=(600, put + 32))

    ground = "\n".join(["#" * 40] * 4 + ["." * 40, "#" * 40])
    assert found(script, 1, scene(unit(1200, 48), terrain=ground)) == expected


def test_the_scenarios_own_layout_may_overlap():
    stage, scenario = Stage(economy()), economy()
    stage.set(A, y=460)
    stage.set(C, x=320, y=512)
    assert diagnose(scenario, stage.frames(lambda *_: None, 60)) == []
    assert found(lambda stage, _: stage.put(A, 640, 460), 1) == [("overlap", A)]


@pytest.mark.parametrize(("amount", "lost"), [(12_500, []), (12_499, ["lost_resources"])])
def test_a_mine_that_dies_takes_with_it_only_what_its_event_says(amount, lost):
    def script(stage, _):
        stage.remove(MINE)
        stage.report("died", MINE, amount=amount)

    assert [kind for kind, _ in found(script, 1)] == lost


@pytest.mark.parametrize(("friend", "expected"), [("siege_engine", []), ("peasant", STALL)])
def test_an_idle_friend_excuses_a_walker_only_if_it_has_nowhere_to_go(friend, expected):
    rows = ["#" * 40, "#" * 14 + "..." + "#" * 23, "." * 40, "#" * 14 + "..." + "#" * 23, "#" * 40]
    units = unit(432, 80), unit(496 if friend == "siege_engine" else 464, 80, kind=friend)

    def script(stage, _):
        stage.set(1, wait=Wait.UNIT, blocker=2, **walking_to(1200, 80))

    assert found(script, 200, scene(*units, terrain="\n".join(rows))) == expected


@pytest.mark.parametrize(("room", "expected"), [(2, []), (3, STALL)])
def test_an_idle_friend_bars_a_solid_walker_only_while_it_has_no_room_to_make_way(room, expected):
    """The friend fills a corridor, which narrows to the walker's width some cells farther on."""
    wide = "." * (12 + room) + "#" * (28 - room)
    ground = "\n".join(["#" * 40, wide, "." * 40, "#" * 40])
    scenario = scene(unit(305, 48), unit(352, 64, kind="footman"), terrain=ground)

    def script(stage, _):
        stage.set(1, wait=Wait.UNIT, blocker=2, **walking_to(1200, 48))

    assert found(script, 150, scenario) == expected
