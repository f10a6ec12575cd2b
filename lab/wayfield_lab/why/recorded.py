"""Explaining a unit of a replay, which can be read as far back as need be."""

from wayfield_lab.doctor.acceptance import accepted
from wayfield_lab.replays.frames import frames_of
from wayfield_lab.rulesets import LOOK_BACK_TICKS
from wayfield_lab.why.causes import Surroundings
from wayfield_lab.why.history import History
from wayfield_lab.why.rts import Explanation, explained
from wayfield_lab.words import code_name
from wayfield_protocol.codes import OrderType
from wayfield_protocol.orders import UnitOrder
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.scenario import Scenario

_LOOK_BACKS = (LOOK_BACK_TICKS, 4 * LOOK_BACK_TICKS, 16 * LOOK_BACK_TICKS)
_REFUSALS_MAX = 8  # each takes a seek to find


def explain_recorded(scenario: Scenario, replay: ReplayFile, unit: int, tick: int) -> Explanation:
    """It looks farther back while the unit has been waiting for all that it has seen."""
    replay.checked_tick(tick)
    for ticks in _LOOK_BACKS:
        start = max(replay.first_tick, tick - ticks)
        past = History(frames_of(replay, start, tick), unit)
        if start == replay.first_tick or not past.waits_since_before():
            break
    if past.edge and (order := past.rows[0][1]["order"]):
        past.ordered_tick = _given_at(replay, unit, code_name(OrderType, order), past.edge)
    return explained(scenario, past, unit, Surroundings(scenario, past) if past.rows else None)


def _given_at(replay: ReplayFile, unit: int, name: str, by: int) -> int | None:
    """The tick at which a unit last took an order, if that order was of this type."""
    timed = [each for each in replay.header.scenario.orders if isinstance(each.order, UnitOrder)]
    ticks: set[int] = {each.tick + 1 for each in timed if unit in getattr(each.order, "units", ())}
    for tick, each in replay.orders():
        if isinstance(units := each.order.get("units"), list) and unit in units:
            ticks.add(tick + 1)
    for tick in sorted(t for t in ticks if replay.first_tick < t <= by)[::-1][:_REFUSALS_MAX]:
        frame = next(frames_of(replay, tick, tick))
        given = [*(each for each in timed if each.tick + 1 == tick), *frame.orders]
        types = [order.type for _, order in accepted(given, frame.events) if unit in order.units]
        if name in types:
            return tick
        shown = frame.rows["order"][frame.rows["id"] == unit].tolist()
        if [code_name(OrderType, each) for each in shown] != [name]:
            return None  # it took up this order later, by itself
    return None
