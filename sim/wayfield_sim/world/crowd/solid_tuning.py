"""All of the solid crowd model's tuning. A policy is a set of changes to this one table."""

from collections.abc import Mapping

from wayfield_protocol.limits import FINE
from wayfield_sim.compiler.store import Record, hints
from wayfield_sim.geometry import TURN, degrees

RIGHT = -1
LEFT = 1
RINGS = 6  # sidesteps on each side, 15 degrees apart
NEVER = 1 << 31


class SolidTuning(Record):
    """The defaults are the policy `queue_pass_right`."""

    # Sidesteps.
    rings: int = RINGS  # that it tries round a unit; terrain always gets them all
    overtaking_rings: int = RINGS  # round a slower walker, when both are going to points
    first_side: int = RIGHT
    first_side_rings: int = 1  # by how much the other side must beat it
    kept_side_rings: int = 2  # or beat a side already chosen; 0 to keep no side
    side_kept_steps: int = 3  # straight steps before the side is forgotten
    crossing: int = degrees(30)  # it passes behind one whose way differs by more
    half_steps: bool = True
    same_stream: int = degrees(75.52)  # headings whose dot product exceeds a quarter
    queue_ticks: int = 4
    in_file: int = degrees(10)  # it queues behind one whose way differs by less,
    queue_rings: int = 2  # and meanwhile takes only these sidesteps
    lane_radii: int = 5  # how far it strays from its line; one more once it is pinned
    pinned_ticks: int = 8
    lane_ticks: int = 16  # without progress, before it may leave its lane
    lane_bend: int = degrees(30)  # a turn that starts a new lane
    lane_kept_steps: int = 20
    pacing_ticks: int = 32  # without progress, before it stops pacing in front of standing units
    rest_ticks: int = 5  # after standing this long, it tries sidesteps only now and then
    rest_beat: int = 3

    # Progress.
    gain_share: int = 20  # it is this part of a step or more,
    clear_run_steps: int = 12  # or this many straight steps, wherever they lead

    # Leading.
    makes_way: bool = True  # without it nobody leads, yields or goes round
    ask_ticks: int = 2  # without progress, before it leads past an idle friend, or past a walker,
    lead_ticks: int = 16  # which must also have held it up this long,
    group_ticks: int = 40  # or this long if it is going to the same place,
    follow_ticks: int = 48  # or this long if it is ahead and going on
    lead_span_ticks: int = 8  # a lead lasts this long after it last moved anybody,
    patience_ticks: int = 16  # and is not renewed after this long without progress
    lead_rest_ticks: int = 12  # after one that failed
    failure_ticks: int = 32  # each failure worsens a claim by this much
    press_steps: int = 2  # how far ahead a leader presses
    clearing_ticks: int = 32  # held up this long, it presses the whole jam:
    jam_steps: int = 3  # the walkers joined to it by gaps of this many steps,
    spared_setbacks: int = 5  # but not those that have backed away this often

    # Yielding.
    back_ticks: int = 4  # a walker keeps moving this long after a press,
    clearing_back_ticks: int = 8  # or this long if the whole jam is pressed,
    idle_back_ticks: int = 2  # and one that was standing this long
    back_notches: int = 2  # of 15 degrees, from straight away to off the leader's line
    aside_notches: int = 5  # for one that the leader presses itself
    yield_ticks: int = 12  # after the last press, while the lead lasts
    hang_back_ticks: int = 24  # for each setback, so that more of a stream gets by
    hang_back_ticks_max: int = 48
    wait_out_setbacks: int = 3  # from then on it waits for another group even if that is hindered
    in_place_ticks_max: int = 48  # it never chooses to wait longer
    walk_clear_ticks: int = 5  # for which a walker tries to walk out of an overlap

    # Searches.
    reroute_ticks: int = 9  # without progress, before it looks whether it is off its route,
    detour_ticks: int = 10  # and before a hull detour
    detour_retry_ticks: int = 16
    detour_retry_ticks_max: int = 112  # more, for one that has long been in place
    jam_ticks: int = 32  # near one point, before a search for a way round
    barrier_cells: int = 8  # it does not lead towards a unit this near that need not move
    retreat_ticks: int = 6  # for which a leader must be stuck on it, before a unit retreats
    retreat_bonus_ticks: int = 1 << 20  # off the claim of one that retreats
    refuge_moves: int = 64
    refuge_margin: int = 12 * FINE  # off the leader's route, for each of its failures
    retreat_ticks_max: int = 200
    go_round_failures: int = 2  # before it looks for a way round friends who stand
    failures_max: int = 5  # before it gives up, if there is none
    lodged_ticks_max: int = 56

    # Settling.
    settle_ticks: int = 8
    blocked_ticks: int = 24  # without progress, before a walker in the way counts as standing
    slot_radii: int = 8  # this near to its slot, it stops jostling with other walkers
    point_radii: int = 16  # and this near to a point that a friend has taken
    jostle_ticks: int = 64  # hindered at the end of each such stretch, it may try another goal


_SLIDING: Mapping[str, int] = {
    "overtaking_rings": 2,
    "first_side": LEFT,
    "first_side_rings": 0,
    "kept_side_rings": 0,
    "half_steps": False,
    "in_file": 0,
    "lane_ticks": -1,
    "rest_ticks": NEVER,
}
POLICIES: Mapping[str, Mapping[str, int]] = {
    "queue_pass_right": {},
    "alternating_slide": _SLIDING,
    "direct_wait": {**_SLIDING, "rings": 0, "overtaking_rings": 0, "makes_way": False},
}
PUBLISHED: Mapping[str, Mapping[str, int]] = {
    **POLICIES,
    "queue_pass_right": {
        "first_side_rings": RINGS,
        "kept_side_rings": 0,
        "half_steps": False,
        "in_file": SolidTuning.same_stream,
        "queue_rings": 0,
        "lane_bend": TURN,
        "lane_kept_steps": NEVER,
        "rest_ticks": NEVER,
    },
}
"""The policies as OpenRealm's crowd study has them."""


def tune(tuning: SolidTuning, changes: Mapping[str, int]) -> None:
    """Fill a match's table with the defaults and these changes."""
    defaults = {name: getattr(SolidTuning, name) for name in hints(SolidTuning)}
    for name, value in {**defaults, **changes}.items():
        setattr(tuning, name, value)
