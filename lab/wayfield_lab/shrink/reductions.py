"""Ways to make a scenario smaller. Each returns a new one, which may or may not still fail."""

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from wayfield_lab.replays.frames import frames_of
from wayfield_lab.rulesets import tools_for
from wayfield_lab.words import code_name
from wayfield_maps.grids import GROUND
from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.entities import FACING_STEPS
from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.limits import CELL, FINE, ORIGIN_MAX
from wayfield_protocol.orders import (
    DataOrder,
    Order,
    SetPathing,
    SetPropWindow,
    Spawn,
    UnitOrder,
    parse_order,
)
from wayfield_protocol.replay_file import Frame, ReplayFile
from wayfield_protocol.scenario import Ground, Placement, Player, Rules, Scenario, TimedOrder

_MARGIN_CELLS = 12
_NULL = re.compile(rb"[:,\[]null[,}\]]")


def shrinkable(replay: ReplayFile) -> Scenario:
    scenario = tools_for(replay.header.scenario).shrinkable()
    if scenario is None:
        raise InputError(f"{replay.path}: only a real-time match can be shrunk")
    return scenario


def with_recorded_orders(replay: ReplayFile) -> Scenario:
    """The replay's scenario with the recorded orders written into it.

    A replay that starts from a saved game is rebuilt from its first frame, as nearly as may be.
    """
    scenario = shrinkable(replay)
    recorded = (
        TimedOrder(tick, each.player, parse_order(each.order))
        for tick, each in replay.orders()
        if each.player is None or each.player < len(scenario.players)
    )
    orders = sorted([*scenario.orders, *filter(_can_be_written, recorded)], key=lambda o: o.tick)
    scenario = replace(scenario, orders=tuple(orders))
    return from_frame(scenario, next(frames_of(replay))) if replay.first_tick else scenario


def _can_be_written(timed: TimedOrder) -> bool:
    """TOML has no null. An order with a number that is not finite is refused anyway."""
    return not _NULL.search(msgspec.json.encode(timed.order))


def without_data(scenario: Scenario) -> Scenario:
    """Chat, messages and `vars` change no play, once the script's own orders are written in."""
    kept = (each for each in scenario.orders if not isinstance(each.order, DataOrder))
    return replace(scenario, orders=tuple(kept))


def until(scenario: Scenario, tick: int) -> Scenario:
    return replace(scenario, orders=tuple(each for each in scenario.orders if each.tick < tick))


def entity_ids(scenario: Scenario) -> range:
    return range(1, len(scenario.entities) + 1)


def with_entities(scenario: Scenario, kept: Sequence[int]) -> Scenario:
    """Only these of its entities. Ids close up, those of entities made in play as well."""
    count = len(scenario.entities)
    made = (each for each in _mentioned(scenario.orders) if each > count)
    later = {each: id_with_entities(scenario, kept, each) for each in made}
    ids = {old: new for new, old in enumerate(kept, 1)} | later
    entities = tuple(scenario.entities[each - 1] for each in kept)
    return replace(scenario, entities=entities, orders=tuple(_renumbered(scenario.orders, ids)))


def id_with_entities(scenario: Scenario, kept: Sequence[int], entity: int) -> int:
    """The id that `with_entities` gives an entity, or 0."""
    if entity > len(scenario.entities):
        return entity - len(scenario.entities) + len(kept)
    return kept.index(entity) + 1 if entity in kept else 0


def neighbourhood(
    scenario: Scenario, frame: Frame, involved: Collection[int], more: int
) -> list[int]:
    """The ids of every fixture, of the units involved, and of some more that end nearest them."""
    places = {entity: (x, y) for entity, x, y in frame.rows[["id", "x", "y"]].tolist()}
    centres = [places[each] for each in involved if each in places]
    fixtures = {
        entity
        for entity, placed in enumerate(scenario.entities, 1)
        if not scenario.kinds[placed.kind].movement
    }
    others = sorted(
        places.keys() - fixtures - set(involved),
        key=lambda each: min((math.dist(places[each], at) for at in centres), default=0),
    )
    wanted = {*fixtures, *involved, *others[:more]}
    return [each for each in entity_ids(scenario) if each in wanted]


def spawns(scenario: Scenario, frames: Iterable[Frame]) -> dict[int, int]:
    """For the place of each spawn order that was carried out, the id of what it made."""
    places = defaultdict(list)
    for place, timed in enumerate(scenario.orders):
        if isinstance(timed.order, Spawn):
            places[timed.tick + 1].append(place)
    made: dict[int, int] = {}
    for frame in frames:
        ids = [event.entity for event in frame.events if event.type == "spawned"]
        made.update(zip(places[frame.tick], ids, strict=False))
    return made


def with_orders(scenario: Scenario, kept: Sequence[int], made: Mapping[int, int]) -> Scenario:
    """Only the orders at these places. Ids close up over what the others would have `made`."""
    unmade = sorted(made[place] for place in made.keys() - set(kept))
    ids = {old: old - bisect(unmade, old) for old in {*_mentioned(scenario.orders)} - {*unmade}}
    return replace(scenario, orders=tuple(_renumbered((scenario.orders[n] for n in kept), ids)))


def id_with_orders(made: Mapping[int, int], kept: Sequence[int], entity: int) -> int:
    """The id that `with_orders` gives an entity, or 0."""
    unmade = [made[place] for place in made.keys() - set(kept)]
    return 0 if entity in unmade else entity - sum(each < entity for each in unmade)


def commanded(scenario: Scenario) -> list[tuple[int, int]]:
    """An order's place and a unit's id, for each unit but the first in each order."""
    return [
        (place, unit)
        for place, timed in enumerate(scenario.orders)
        if isinstance(timed.order, UnitOrder)
        for unit in timed.order.units[1:]
    ]


def with_commanded(scenario: Scenario, kept: Sequence[tuple[int, int]]) -> Scenario:
    orders, wanted = list(scenario.orders), set(kept)
    for place, timed in enumerate(orders):
        if isinstance(order := timed.order, UnitOrder):
            units = (order.units[0], *(each for each in order.units[1:] if (place, each) in wanted))
            orders[place] = replace(timed, order=replace(order, units=units))
    return replace(scenario, orders=tuple(orders))


def from_frame(scenario: Scenario, frame: Frame, newest: int = 0) -> Scenario:
    """Start from what a frame shows. Cargo, queued orders and unfinished routes are lost.

    `newest` is the highest id so far, in case that entity has died.
    """
    names = frame.rows.dtype.names or ()
    rows = [dict(zip(names, row, strict=True)) for row in frame.rows.tolist()]
    ids = {row["id"]: new for new, row in enumerate(rows, 1)}
    newest = max([newest, *ids])
    ids |= {old: old - newest + len(rows) for old in _mentioned(scenario.orders) if old > newest}
    given = {
        (unit, timed.player, timed.order.type): timed.order
        for timed in scenario.orders
        if timed.tick < frame.tick and isinstance(timed.order, UnitOrder)
        for unit in timed.order.units
    }
    orders = [
        TimedOrder(0, None, replace(order, units=(unit,)))
        for (unit, player, _), order in given.items()
        if player is None and isinstance(order, SetPropWindow | SetPathing)
    ]
    orders += filter(None, (_present_order(row, given) for row in rows))
    later = (timed for timed in scenario.orders if timed.tick >= frame.tick)
    orders += (replace(timed, tick=timed.tick - frame.tick) for timed in later)
    rebuilt = msgspec.structs.asdict(scenario) | {
        "ruleset": "rts",
        "entities": [_placement(scenario, row) for row in rows],
        "orders": list(_renumbered(orders, ids)),
        "players": [
            replace(player, gold=own.gold, lumber=own.lumber, stock=own.stock(scenario.resources))
            for player, own in zip(scenario.players, frame.resources, strict=False)
        ],
    }
    return checked(rebuilt, Scenario, f"the frame at tick {frame.tick}")


def id_from_frame(frame: Frame, newest: int, entity: int) -> int:
    """The id that `from_frame` gives an entity, or 0."""
    ids: list[int] = frame.rows["id"].tolist()
    if entity > (newest := max([newest, *ids])):
        return entity - newest + len(ids)
    return ids.index(entity) + 1 if entity in ids else 0


def _placement(scenario: Scenario, row: Mapping[str, int]) -> Placement:
    name, kind = list(scenario.kinds.items())[row["kind"]]
    at = row["x"] / FINE, row["y"] / FINE
    placed = Placement(name, at, None if row["owner"] < 0 else row["owner"])
    if not kind.movement and 0 < row["id"] <= len(scenario.entities):
        placed = scenario.entities[row["id"] - 1]
    return replace(
        placed,
        facing=row["facing"] * 360 / FACING_STEPS if kind.movement else placed.facing,
        amount=row["amount"] if kind.resource and row["amount"] != kind.amount else None,
        hp=None if row["hp"] == kind.hp else row["hp"],
    )


def _present_order(
    row: Mapping[str, int], given: Mapping[tuple[int, int | None, str], Order]
) -> TimedOrder | None:
    """An order that makes a unit do what its row shows, if one can be made."""
    name = code_name(OrderType, row["order"])
    order: dict[str, Any] = {"type": name, "units": [row["id"]]}
    if row["order"] in (OrderType.MOVE, OrderType.ATTACK_MOVE) and row["phase"] == Phase.MOVING:
        order["to"] = row["goal_x"] / FINE, row["goal_y"] / FINE
    elif row["order"] == OrderType.HARVEST and row["phase"] != Phase.RETURNING:
        order["target"] = row["target"]
    elif last_given := given.get((row["id"], row["owner"], name)):
        order = msgspec.to_builtins(last_given) | order | {"queue": False}
    elif row["target"]:
        order["target"] = row["target"]
    try:
        return TimedOrder(0, row["owner"], parse_order(order)) if row["owner"] >= 0 else None
    except InputError:
        return None


def _mentioned(orders: Iterable[TimedOrder]) -> Iterator[int]:
    for timed in orders:
        yield from getattr(timed.order, "units", ())
        yield getattr(timed.order, "target", None) or 0
        yield _first_target(timed.order) or 0


def _first_target(order: Order) -> int | None:
    """That of a spawned unit's first order."""
    return (order.order or {}).get("target") if isinstance(order, Spawn) else None


def _renumbered(orders: Iterable[TimedOrder], ids: Mapping[int, int]) -> Iterator[TimedOrder]:
    """An order goes when its target has gone, or all of its units."""
    for timed in orders:
        order: Order = timed.order
        changes: dict[str, Any] = {}
        if isinstance(order, UnitOrder):
            changes["units"] = tuple(ids[each] for each in order.units if each in ids)
        if (target := getattr(order, "target", None)) is not None:
            changes["target"] = ids.get(target)
        if all(changes.values()):
            if isinstance(order, Spawn) and order.order and (old := _first_target(order)):
                changes["order"] = order.order | {"target": ids[old]} if old in ids else None
            yield replace(timed, order=replace(order, **changes))


def _sooner(scenario: Scenario) -> Scenario:
    first = min((each.tick for each in scenario.orders), default=0)
    return replace(scenario, orders=tuple(replace(o, tick=o.tick - first) for o in scenario.orders))


def _at_once(scenario: Scenario) -> Scenario:
    return replace(scenario, orders=tuple(replace(each, tick=0) for each in scenario.orders))


def _flat(scenario: Scenario) -> Scenario:
    return replace(scenario, ground=replace(scenario.ground, heights=b"", water=b""))


def _without_costs(scenario: Scenario) -> Scenario:
    return replace(scenario, ground=replace(scenario.ground, costs=b""))


def _open(scenario: Scenario) -> Scenario:
    old = scenario.ground
    cells = bytes([GROUND]) * len(old.cells)
    return replace(scenario, ground=Ground(old.width, old.height, cells, old.origin))


def _cropped(scenario: Scenario) -> Scenario:
    """Only the ground round its entities, its regions and the points that its orders name."""
    old, points = scenario.ground, [each.at for each in scenario.entities]
    points += (each.exit for each in scenario.entities if each.exit)
    for timed in scenario.orders:
        points += (
            getattr(timed.order, name) for name in ("to", "at") if hasattr(timed.order, name)
        )
    points = list(filter(old.contains, points))
    last = np.add(old.origin, (old.width * CELL - 1, old.height * CELL - 1))
    for region in scenario.regions.values():
        points += map(tuple, np.clip([region.corner, region.to], old.origin, last).tolist())
    if old.heights or old.water or not points:
        return scenario
    cells = (np.array(points) - old.origin).astype(int) // CELL
    west, south = np.maximum(cells.min(axis=0) - _MARGIN_CELLS, 0).tolist()
    east, north = (cells.max(axis=0) + _MARGIN_CELLS + 1).tolist()
    grid, costs = (
        np.frombuffer(each, np.uint8).reshape(-1, old.width)[south:north, west:east]
        for each in (old.cells, old.costs)
    )
    origin = old.origin[0] + west * CELL, old.origin[1] + south * CELL
    if max(origin) > ORIGIN_MAX:
        return scenario
    ground = Ground(grid.shape[1], grid.shape[0], grid.tobytes(), origin, costs.tobytes())
    return replace(scenario, ground=ground, starts=())


def _without_wins(scenario: Scenario) -> Scenario:
    return replace(scenario, wins=(), regions={})


def _without_stock(scenario: Scenario) -> Scenario:
    players = tuple(Player(team=each.team, seat=each.seat) for each in scenario.players)
    return replace(scenario, players=players)


def _with_default(rule: str) -> Callable[[Scenario], Scenario]:
    default = {rule: getattr(Rules(), rule)}
    return lambda scenario: replace(scenario, rules=replace(scenario.rules, **default))


SIMPLIFICATIONS = (
    _sooner,
    _at_once,
    _open,
    _flat,
    _without_costs,
    _without_wins,
    _cropped,
    _without_stock,
    *map(_with_default, Rules.__struct_fields__),
)
