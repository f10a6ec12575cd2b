"""A unit's walk, as both crowd models keep it. A leg is one walk to one destination."""

from enum import IntEnum, auto
from typing import Annotated

from wayfield_sim.compiler.store import Record, Within
from wayfield_sim.world.records import Angle, Count, Id, X, Y


class WalkState(IntEnum):
    STANDING = 0
    AWAITING_ROUTE = auto()
    WALKING = auto()
    BARRED = auto()  # units that need not move close every way


class Goal(IntEnum):
    """What a leg leads to."""

    POINT = 0  # or beside those who stand there
    FIXTURE = auto()  # or the site of one, which it must really get to
    FOE = auto()  # to bring into range
    LEADER = auto()  # to get as near to as may be


class Activity(IntEnum):
    """What a behaviour tells movement of a unit, which decides how it makes way for friends."""

    IDLE = 0
    WAITING = auto()  # it has an order, but one place to wait is as good as another
    BUSY = auto()
    HOLDING = auto()


class Walk(Record):
    """Its row's index is the unit's id."""

    state: WalkState
    activity: Activity

    # What was asked for.
    goal: Goal
    site: Id  # the fixture that it is walking to
    quarry_x: X  # where the unit it pursues was when the destination was chosen
    quarry_y: Y
    range: Count  # any place this near to its site, or else its quarry, will do

    dest_x: X
    dest_y: Y
    has_dest: bool
    aim_x: X  # the waypoint it is heading for
    aim_y: Y
    heading: Angle  # the way it wants to go
    leg_tick: Count
    halt_tick: Count  # when the last leg of this order ended, or one on which it took no step
    route_wait_tick: Count  # when its wait for a route began

    # How it is getting on.
    stuck: Count  # hindered ticks since it last gained ground
    clear_steps: Count  # straight steps in a row
    anchor_x: X  # a point that it has stayed near since `anchor_tick`
    anchor_y: Y
    anchor_tick: Count
    flood_tick: Count  # the earliest tick for its next search for a way round
    told_blocked: bool  # it has given a `blocked` event since the anchor was dropped

    # Its last step.
    step_tick: Count
    course: Angle
    veer: Annotated[int, Within(-1, 2)]  # which way it last turned sharply
    steady_tick: Count  # when its swerves will all have been paid for
