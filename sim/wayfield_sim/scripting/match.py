"""What a script's hooks are given: reads of the match, and orders for its next step."""

import operator
import weakref
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from wayfield_protocol import orders
from wayfield_protocol.entities import Rows, describe
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Outcome
from wayfield_protocol.fields import Point, checked
from wayfield_protocol.game_data import PUBLIC_VARS_MAX, VARS_MAX, VarValue, var_name, var_value
from wayfield_protocol.limits import ENTITIES_MAX
from wayfield_protocol.mistakes import check_known
from wayfield_protocol.orders import Order, parse_order
from wayfield_protocol.regions import region_named
from wayfield_protocol.scenario import Scenario
from wayfield_sim.commands.encoding import Submission

if TYPE_CHECKING:
    from wayfield_sim.simulation import Simulation

ORDERS_MAX = 65_536  # between two ticks

Ids = int | Iterable[int]


class Turn:
    """What the hooks have done since the last step."""

    def __init__(self, game: "Simulation") -> None:
        # The game owns its script, and a cycle would keep a finished match in memory.
        self.game: Simulation = weakref.proxy(game)
        self.orders: list[Submission] = []
        self.writes: dict[str, VarValue | None] = {}  # None deletes
        self.published: set[str] = set()
        self.var_count = self.rolls = self.next_id = 0
        self._open = False

    def begin(self) -> None:
        self.orders, self.writes, self.published = [], {}, set()
        self.var_count, self.rolls, self.next_id = len(self.game.variables.values), 0, 0
        self._open = True

    def end(self) -> None:
        self._open = False

    def require_open(self) -> None:
        if not self._open:
            raise RuntimeError("a script can change the match only from inside one of its hooks")

    def give(self, player: int | None, order: Order) -> int:
        """Queue an order, and return the id that it will make, or 0."""
        self.require_open()
        if len(self.orders) >= ORDERS_MAX:
            raise InputError(f"a script may give {ORDERS_MAX:,} orders between two ticks")
        self.orders.append((player, order))
        if not self.game.would_spawn(player, order):
            return 0
        made = self.next_id or self.game.next_spawned_id()
        self.next_id = made + 1
        return made if made <= ENTITIES_MAX else 0

    def orders_given(self) -> list[Submission]:
        """With one `set_vars` first, for whatever really changed."""
        if not (self.writes or self.published):
            return self.orders
        before = self.game.variables.values
        changed = {name: new for name, new in self.writes.items() if new != before.get(name)}
        if not (changed or self.published):
            return self.orders
        update = orders.SetVars(dict(sorted(changed.items())), tuple(sorted(self.published)))
        return [(None, update), *self.orders]


class Vars(MutableMapping[str, VarValue]):
    """Names to integers and short strings, in the order of the names. Reads see every write."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn

    def _find(self, name: object) -> VarValue | None:
        writes: dict[Any, VarValue | None] = self._turn.writes
        stored: dict[Any, VarValue] = self._turn.game.variables.values
        return writes[name] if name in writes else stored.get(name)

    def __getitem__(self, name: str) -> VarValue:
        if (value := self._find(name)) is None:
            raise KeyError(name)
        return value

    def __contains__(self, name: object) -> bool:
        return self._find(name) is not None

    def __setitem__(self, name: str, value: VarValue) -> None:
        turn, name = self._turn, var_name(name)
        turn.require_open()
        plain, added = var_value(name, value), name not in self
        if turn.var_count + added > VARS_MAX:
            raise InputError(f"a match may have {VARS_MAX:,} vars")
        turn.writes[name] = plain
        turn.var_count += added

    def __delitem__(self, name: str) -> None:
        self._turn.require_open()
        if name not in self:
            raise KeyError(name)
        self._turn.writes[var_name(name)] = None
        self._turn.var_count -= 1

    def __iter__(self) -> Iterator[str]:
        names = self._turn.game.variables.values.keys() | self._turn.writes.keys()
        return iter(sorted(name for name in names if name in self))

    def __len__(self) -> int:
        return self._turn.var_count

    def __repr__(self) -> str:
        return repr(dict(self))


class Match:
    """A match between two ticks, with no fog. Orders take effect in the next step, in turn.

    A call that could never work, such as one with an unknown kind, raises `ValueError`. An order
    that the match refuses comes back as an `order_refused` event.
    """

    __slots__ = ("_turn", "_vars")  # so that `match.score = 1` is an error, not unsaved state

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._vars = Vars(turn)

    # Reading.

    @property
    def vars(self) -> Vars:
        """All that the script may remember. It is saved and hashed with the match."""
        return self._vars

    @property
    def tick(self) -> int:
        """The steps taken so far."""
        return self._turn.game.tick

    @property
    def scenario(self) -> Scenario:
        return self._turn.game.scenario

    @property
    def players(self) -> range:
        return range(len(self.scenario.players))

    @property
    def outcome(self) -> Outcome | None:
        """Who won. The hooks see it once, after the match's last step."""
        return self._turn.game.outcome

    def entities(self, kind: str | None = None) -> Rows:
        """A structured array of the living, by id."""
        return self._turn.game.entities(kind)

    def entity(self, id: int) -> np.void | None:
        """One row of `entities()`; None if it is dead, or not yet made."""
        rows = self._turn.game.observe()
        found = describe(rows[rows["id"] == id], self.scenario.kinds)
        return found[0] if len(found) else None

    def kind_of(self, id: int) -> str | None:
        """The kind of anything that the match has had, the dead included."""
        return self._turn.game.kind_of(id)

    def inside(self, region: str) -> Rows:
        """The units in a region, as `entities()` gives them."""
        return self._turn.game.inside(region)

    def middle(self, region: str) -> Point:
        west, south, east, north = self._bounds(region)
        return (west + east) / 2, (south + north) / 2

    def stock(self, player: int) -> dict[str, int]:
        """The player's resources, with what the hooks have just granted or set."""
        stock = self._turn.game.stock(self._player(player))
        for giver, order in self._turn.orders:
            if (
                giver is None
                and isinstance(order, orders.StockOrder)
                and order.owner == player
                and order.resource in stock
            ):
                stock[order.resource] = order.applied_to(stock[order.resource])
        return stock

    def fits(self, kind: str, x: float, y: float) -> bool:
        """Whether a unit of this kind could stand at a point, other units aside."""
        return self._turn.game.fits(kind, x, y)

    def route(self, unit: int, to: Point) -> list[Point]:
        """The waypoints that a unit would take. They end short of a point that it cannot reach."""
        return self._turn.game.route(None, operator.index(unit), to)

    def random(self, n: int) -> int:
        """0 to `n` - 1. It follows from the seed, the tick and the rolls made since that tick."""
        if not 0 < operator.index(n) <= 1 << 64:
            raise InputError(f"random takes 1 to 2**64, not {n}")
        turn = self._turn
        turn.require_open()
        turn.rolls += 1
        roll = f"{turn.game.seed} {turn.game.tick} {turn.rolls}"
        return xxhash.xxh3_128_intdigest(roll.encode()) % int(n)

    # Ordering.

    def submit(self, player: int | None, order: Order | dict[str, Any]) -> None:
        """Give any order, as a player or, with None, as the script."""
        giver, parsed = None if player is None else self._player(player), parse_order(order)
        if giver is not None or not isinstance(parsed, orders.SetVars):
            self._turn.give(giver, parsed)
            return
        for name, value in parsed.values.items():
            if value is None:
                self.vars.pop(name, None)
            else:
                self.vars[name] = value
        self.publish(*parsed.public)

    def publish(self, *names: str) -> None:
        """Show these `vars` to every client, from now on."""
        turn = self._turn
        turn.require_open()
        before = turn.game.variables.published
        fresh = turn.published | set(map(var_name, names)) - before
        if len(before) + len(fresh) > PUBLIC_VARS_MAX:
            raise InputError(f"a match may have {PUBLIC_VARS_MAX} public vars")
        turn.published = fresh

    def spawn(
        self,
        kind: str,
        owner: int | None,
        at: Point | str,
        *,
        hp: int | None = None,
        order: Mapping[str, Any] | None = None,
    ) -> int:
        """Make an entity at a point or a region's middle. Further orders may use its id at once.

        `order` is its first, without `units`. The id is 0 if the match has used up all it has.
        """
        check_known("spawn", kind, self.scenario.kinds, "kind")
        point = self.middle(at) if isinstance(at, str) else checked(at, Point, "at")
        if not self.scenario.ground.contains(point):
            raise InputError(f"spawn: {list(point)} is off the map")
        first = None if order is None else dict(order)
        return self._give(orders.Spawn(kind, point, self._owner(owner), hp, first))

    def remove(self, id: int) -> None:
        """Take an entity out of the world."""
        self._give(orders.Remove(id))

    def set_hp(self, ids: Ids, hp: int) -> None:
        """0 kills. It may be more than the kind's own."""
        self._give_to_each(ids, {"type": "set_hp", "value": hp})

    def set_owner(self, ids: Ids, owner: int | None) -> None:
        """Hand units or buildings over, without their orders. None makes them neutral."""
        self._give_to_each(ids, {"type": "set_owner", "owner": self._owner(owner)})

    def grant(self, player: int, /, **amounts: int) -> None:
        """Add to a player's stock. A negative amount takes away, as far as there is any."""
        self._change_stock(orders.Grant, player, amounts)

    def set_stock(self, player: int, /, **amounts: int) -> None:
        self._change_stock(orders.SetStock, player, amounts)

    def reveal(self, player: int, area: str | tuple[Point, Point], ticks: int = 1) -> None:
        """Let a player's team see a region, or the rectangle between two corners, for a time."""
        if isinstance(area, str):
            west, south, east, north = self._bounds(area)
            area = (west, south), (east, north)
        self._give(orders.Reveal(self._player(player), area, ticks))

    def win(self, players: Iterable[int]) -> None:
        """End the match with these winners. With none, it is a draw."""
        self._give(orders.EndMatch(tuple(sorted(set(map(self._player, players))))))

    def tell(self, player: int | None, data: Any) -> None:
        """Send plain data to one player, or with None to all, as a `told` event."""
        self._give(orders.Tell(data, None if player is None else self._player(player)))

    def say(self, text: str) -> None:
        """Put a line in everyone's chat."""
        self._give(orders.Chat(text))

    def _give(self, order: Order) -> int:
        return self._turn.give(None, parse_order(order))

    def _give_to_each(self, ids: Any, order: dict[str, Any]) -> None:
        if units := list(ids) if isinstance(ids, Iterable) else [ids]:
            self.submit(None, order | {"units": units})

    def _change_stock(self, order: Any, player: int, amounts: dict[str, int]) -> None:
        for resource, amount in amounts.items():
            check_known("stock", resource, self.scenario.resources, "resource")
            self._give(order(self._player(player), resource, amount))

    def _player(self, player: int) -> int:
        if player not in self.players:
            raise InputError(f"there is no player {player!r}")
        return int(player)

    def _owner(self, owner: int | None) -> int | None:
        """The `owner` column has -1 for neutral."""
        return None if owner is None or owner == -1 else self._player(owner)

    def _bounds(self, region: str) -> tuple[float, float, float, float]:
        return region_named(self.scenario, region).bounds
