"""Everything about a battle that changes. The scenario holds the rest."""

from typing import Annotated

import numpy as np

from wayfield_protocol.codes import OrderType, Reason
from wayfield_protocol.hex_board import DIRECTIONS, HEXES
from wayfield_protocol.hex_scenario import (
    CREATURE_HP_MAX,
    HEX_SPEED_MAX,
    STACK_COUNT_MAX,
    HexScenario,
)
from wayfield_sim.compiler.store import Record, Store, Table, Vector, Within

Hex = Annotated[int, Within(0, HEXES)]
StackId = Annotated[int, Within(0, "ids")]  # 0 is nobody
Count = Annotated[int, Within(0, 1 << 47)]
RouteIndex = Annotated[int, Within(0, HEX_SPEED_MAX + 1)]


class Clock(Record):
    tick: Count
    round_number: Count
    rolls: Count
    over: bool


class Turn(Record):
    """The present turn. Until it has an `order`, its stack is choosing."""

    stack: StackId
    began: Count
    order: OrderType
    target: StackId
    origin: Hex
    steps: RouteIndex
    taken: RouteIndex


class StackState(Record):
    """A stack. Its creatures share `health`, so only the last of them is ever wounded."""

    place: Hex
    health: Annotated[int, Within(0, STACK_COUNT_MAX * CREATURE_HP_MAX + 1)]
    acted: bool
    waited: bool
    retaliated: bool
    defending: bool


class PlannedStep(Record):
    place: Hex
    direction: Annotated[int, Within(0, len(DIRECTIONS) + 1)]
    rule: Reason


class BattleState(Store):
    clock: Clock
    turn: Turn
    troops: Table[StackState]  # by id
    route: Table[PlannedStep]
    found: Annotated[Vector[np.uint8], Within(0, 2)]  # by hex: quicksand that is hidden no longer


def empty_state(scenario: HexScenario) -> BattleState:
    return BattleState(troops=len(scenario.stacks) + 1, route=HEX_SPEED_MAX, found=HEXES)
