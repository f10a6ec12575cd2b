"""An order as kernels read it."""

import numpy as np

from wayfield_protocol.codes import OrderType, Reason
from wayfield_sim.compiler.store import Record, Vector

SCRIPT = -1  # in place of a player
ABSENT = -1  # in place of a facing or an index that was not given

Selection = Vector[np.int64]


class Command(Record):
    order: OrderType
    player: int
    first: int  # its units are this slice of the tick's selected ids
    end: int
    target: int  # unchecked, as the selected ids are
    x: int
    y: int
    kind: int  # or the research or ability that it names
    owner: int
    value: int
    facing: int
    index: int
    refusal: Reason
    at_fault: int  # the unit that a refusal names
    queue: bool
    partial: bool
    has_target: bool
    far_x: int  # the north-east corner of an area
    far_y: int
