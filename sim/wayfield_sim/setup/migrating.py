"""Bringing the arrays of an older save up to today's records."""

from collections.abc import Mapping

import numpy as np

from wayfield_protocol.codes import OrderType, Phase, Resource, Wait
from wayfield_protocol.errors import InputError
from wayfield_sim.compiler.store import Record, hints
from wayfield_sim.declared import SavedArray, renamed
from wayfield_sim.world.crowd.solid import Solid
from wayfield_sim.world.crowd.walk import Activity, Goal, Walk, WalkState
from wayfield_sim.world.records import Entity, PlayerState

_HOLDINGS = {
    "amount": ("gold", "lumber"),
    "gathered": ("gold_mined", "lumber_cut"),
    "spent": ("gold_spent", "lumber_spent"),
}


def migrated(arrays: Mapping[str, SavedArray], rules_version: int) -> Mapping[str, SavedArray]:
    """The arrays as today's rules would have saved them. `declared.load` checks the values."""
    if rules_version == 1 and "entities" in arrays:
        arrays = {**arrays, **_split_entities(arrays["entities"])}
    if "players" in arrays and "gold" in arrays["players"].columns:
        arrays = {**arrays, **_split_players(arrays["players"])}
    return arrays


def _split_players(old: SavedArray) -> dict[str, SavedArray]:
    """Rules 1 kept gold and lumber in each player's record."""
    try:
        (players,) = old.shape
        present = np.unpackbits(np.frombuffer(old.present, np.uint8))[:players]
        columns = {
            field: np.column_stack([np.frombuffer(old.columns[name], "<i8") for name in names])
            for field, names in _HOLDINGS.items()
        }
    except (KeyError, ValueError):
        raise InputError("saved state: its players lack a field of rules 1") from None
    cells = np.packbits(np.outer(present, [code != Resource.NONE for code in Resource]))
    stocks = {field: column.tobytes() for field, column in columns.items()}
    return {
        "players": SavedArray(old.shape, old.present, _columns_of(PlayerState, old.columns)),
        "stocks": SavedArray((players, len(Resource)), cells.tobytes(), stocks),
    }


def _split_entities(old: SavedArray) -> dict[str, SavedArray]:
    """Rules 1 kept a unit's walk in its entity. A field that no record has now is dropped."""
    try:
        columns = old.columns | _walk_columns(old.columns)
    except (KeyError, ValueError):
        raise InputError("saved state: its entities lack a field of rules 1") from None
    return {
        path: SavedArray(old.shape, old.present, _columns_of(record, columns))
        for path, record in (("entities", Entity), ("walks", Walk), ("solids", Solid))
    }


def _columns_of(record: type[Record], columns: Mapping[str, bytes]) -> dict[str, bytes]:
    fields = hints(record)
    return {name: each for name, each in renamed(columns, fields).items() if name in fields}


def _walk_columns(old: Mapping[str, bytes]) -> dict[str, bytes]:
    """What rules 1 held in flags, or read from the order."""
    order, phase, wait, site, route_wait_tick = (
        np.frombuffer(old[name], "<i8")
        for name in ("order", "phase", "wait", "site", "route_wait_tick")
    )
    walking, sealed_in = (np.frombuffer(old[name], np.uint8) for name in ("walking", "sealed_in"))
    state = _first_of(
        WalkState.WALKING,
        (walking == 0, WalkState.STANDING),
        (route_wait_tick != 0, WalkState.AWAITING_ROUTE),
        (sealed_in != 0, WalkState.BARRED),
    )
    activity = _first_of(
        Activity.BUSY,
        (order == OrderType.NONE, Activity.IDLE),
        (order == OrderType.HOLD, Activity.HOLDING),
        (np.isin(wait, (Wait.LEADER, Wait.DEPOT, Wait.MINE)), Activity.WAITING),
    )
    goal = _first_of(
        Goal.POINT,
        (order == OrderType.FOLLOW, Goal.LEADER),
        (np.isin(phase, (Phase.CHASING, Phase.FIGHTING)), Goal.FOE),
        (site != 0, Goal.FIXTURE),
    )
    moved = {"range": old["leeway"], "arrival_tick": old["leg_tick"]}
    return moved | {"state": state, "activity": activity, "goal": goal}


def _first_of(default: int, *cases: tuple[np.typing.NDArray[np.bool_], int]) -> bytes:
    """A saved column that has, for each row, the value of the first case that holds."""
    holds, values = zip(*cases, strict=True)
    return bytes(np.select(holds, values, default).astype("<i8"))
