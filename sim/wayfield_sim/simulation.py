"""A real-time match, as Python sees it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from operator import attrgetter
from typing import Any, Self

import numpy as np
import xxhash
from msgspec.structs import replace

from wayfield_protocol.codes import EventType, OrderType
from wayfield_protocol.entities import ROW, Rows, describe
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Event, Outcome, Resources
from wayfield_protocol.fields import Point, checked
from wayfield_protocol.limits import ENTITIES_MAX, FINE, TICKS_MAX
from wayfield_protocol.orders import DataOrder, Order
from wayfield_protocol.projectiles import NO_PROJECTILES, describe_projectiles
from wayfield_protocol.queues import describe_queues
from wayfield_protocol.regions import units_inside
from wayfield_protocol.scenario import Scenario
from wayfield_sim import declared, queries
from wayfield_sim.cloning import clone
from wayfield_sim.commands.batches import Batch
from wayfield_sim.commands.encoding import Encoder, Submission, to_fine
from wayfield_sim.compiler.jit import preload, unchecked
from wayfield_sim.compiler.store import as_array, zeros
from wayfield_sim.game import Difference
from wayfield_sim.invariants import violations
from wayfield_sim.quiet_steps import QuietSteps, step_and_pack
from wayfield_sim.routing.service import Waypoint
from wayfield_sim.saves import Save, check_word, pack_save, unpack_save
from wayfield_sim.scripting.data_orders import DATA_EVENTS, apply_data_order, is_addressed_to
from wayfield_sim.scripting.scriptable import Scriptable
from wayfield_sim.scripting.variables import Variables
from wayfield_sim.setup.migrating import migrated
from wayfield_sim.setup.populating import new_world, populate
from wayfield_sim.setup.restoring import rebuild, restored_world
from wayfield_sim.tick import advance
from wayfield_sim.watch import TableWatch, look_and_pack
from wayfield_sim.world.capacity import NO_ROOM, make_room
from wayfield_sim.world.projectile_view import observe_projectiles
from wayfield_sim.world.queue_view import observe_queues
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.stock_view import StockReader
from wayfield_sim.world.store import NOWHERE, World
from wayfield_sim.world.view import OBSERVER, observe

_EVENT_TYPES, _ORDER_TYPES = (
    [each.name.lower() if each else None for each in codes] for codes in (EventType, OrderType)
)
_PUBLIC_EVENTS = ("defeated", "match_over")
_VISIBLE_EVENTS = ("damaged", "died", "healed", "cast")  # to whoever sees the place
_BY_ENTITY = (
    "entities",
    "fixtures",
    "walks",
    "solids",
    "flows",
    "memories",
    "routes.units",
    "vitals",
    "timers",
)
_DIFFERENCES_MAX = 64
_ROUTE_POINTS_MAX = 1024
_UNREAD: Mapping[int, Resources] = {}

_bare_advance = cache(lambda: unchecked(advance))


class _Fixed:
    """What follows from a scenario and a seed alone, and so is shared by a match's clones."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.seed = scenario, seed
        self.public, self.teams = scenario.public(), scenario.teams
        self.names: dict[int, list[str]] = {
            EventType.CAST: [*scenario.abilities],
            EventType.RESEARCHED: [*scenario.research],
        }
        self.encoder = Encoder(scenario)
        self.no_orders = self.encoder.encode(())
        self.scripted: dict[int, list[Submission]] = defaultdict(list)
        for timed in scenario.orders:
            self.scripted[timed.tick].append((timed.player, timed.order))
        # The terrain is the ground plus the entities' footprints, so this puts it all in the hash.
        ground = xxhash.xxh3_64_digest(scenario.ground.cells + scenario.ground.costs)
        self.salt = ground + seed.to_bytes(8, "little", signed=True)


class Simulation(Scriptable):
    """One match. The same scenario, seed and orders give the same state on any machine.

    A `script` is an object, module or class with hooks, or the path of a Python file.
    """

    RULES_VERSION = 2

    def __init__(self, scenario: Scenario, seed: int = 0, script: object = None) -> None:
        if not isinstance(scenario, Scenario):
            raise InputError(
                "Simulation takes a real-time scenario from load_scenario, HexBattle a hex one"
            )
        scenario, seed = checked(scenario, Scenario, "scenario"), check_word(seed, "seed")
        self._adopt(_Fixed(scenario, seed), new_world(scenario, seed))
        self.variables = Variables()
        if script is not None:
            self.start_script(script)

    def _adopt(self, fixed: _Fixed, world: World) -> None:
        """Every clone runs this, so whatever is slow to make belongs in `_Fixed`."""
        self._fixed, self.scenario, self.seed, self.world = fixed, fixed.scenario, fixed.seed, world
        self._public, self._teams, self._scripted = fixed.public, fixed.teams, fixed.scripted
        self._encoder, self._no_orders = fixed.encoder, fixed.no_orders
        # Reading a numpy record's attribute is slow, and a server reads these on every tick.
        self._tick, self._rows, self._over, self._in_flight = (
            world.arrays["clock"][field].item for field in ("tick", "rows", "over", "projectiles")
        )
        self._seats = range(len(self._teams))
        self._stocks: StockReader | None = None
        self._resources: Mapping[int, Resources] = _UNREAD  # since the last step
        self._extras: tuple[object, ...] = ()  # likewise
        self._queue_edits = world.arrays["counters"]["queue_edits"].item
        self._queues: dict[int | None, tuple[int, Rows]] = {}  # by player, with their edits
        self._pending: list[Submission] = []
        self._refusals: list[str | None] = []
        self._hasher: declared.Hasher | None = None
        self._quiet: QuietSteps | None = None

    @staticmethod
    def warm_up(play_only: bool = False) -> None:
        """Compile or load every kernel now, so that no later call stops to.

        `play_only` leaves out those for restoring a save and for queries.
        """
        preload(populate, advance, queries.in_sight)
        preload(observe, look_and_pack, step_and_pack, observe_queues, observe_projectiles)
        if not play_only:
            preload(rebuild, queries.find_route, queries.kind_fits)

    @classmethod
    def restore(cls, data: bytes, script: object = None) -> Self:
        """The match that `save` wrote. A save holds no code, so name its script again."""
        simulation = cls.from_save(unpack_save(data))
        simulation.resume_script(script, simulation.script_orders)
        return simulation

    @classmethod
    def from_save(cls, save: Save) -> Self:
        if not isinstance(save.scenario, Scenario):
            raise InputError("saved state: it is not of a real-time match")
        simulation = cls.__new__(cls)
        world = restored_world(save.scenario, save.seed, migrated(save.arrays, save.rules_version))
        simulation._adopt(_Fixed(save.scenario, save.seed), world)
        simulation._pending += save.pending
        simulation._restore_script(save.script)
        return simulation

    def save(self, script_orders: bool = True) -> bytes:
        """The whole match, scenario and queued orders included."""
        script = self._script_save(script_orders)
        return pack_save(
            self.scenario, self.seed, self.RULES_VERSION, self._pending, self.world, script
        )

    def clone(self) -> Self:
        """An independent copy, queued orders included. Its cost follows what is in use."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._adopt(self._fixed, clone(self.world))
        twin._pending, twin._refusals = [*self._pending], self._refusals
        twin.listeners = ()
        twin._own_script()
        return twin

    @property
    def tick(self) -> int:
        """The steps taken so far."""
        return int(self._tick())

    @property
    def outcome(self) -> Outcome | None:
        """Who won, once the match is over."""
        if not self._over():
            return None
        if self.world.clock.has_winners:
            winners = int(self.world.clock.winners)
            return Outcome(tuple(seat for seat in range(len(self._teams)) if winners >> seat & 1))
        left = {team for seat, team in enumerate(self._teams) if not self.world.players[seat].out}
        return Outcome(tuple(seat for seat, team in enumerate(self._teams) if team in left))

    @property
    def refusals(self) -> Sequence[str | None]:
        """For each order submitted before the last step, in turn: why it was refused, or None."""
        return self._refusals

    def submit(self, player: int | None, order: Order | dict[str, Any]) -> None:
        """Queue an order for the next step; a script's has no player.

        A malformed order raises `ValueError`. An illegal one gives an `order_refused` event.
        """
        self._queue(player, order)

    def step(self) -> list[Event]:
        """Apply the queued orders and advance one tick. Then the script, if any, has its turn."""
        if self._runner is None:
            return self._stepped(self._advance(1))
        self._require_sound_script()
        was_over, events = self._over(), self._advance(1)
        if not was_over:
            self._run_script(events)
        return self._stepped(events)

    def run(self, ticks: int) -> list[Event]:
        """Advance many ticks as fast as possible, and return all their events."""
        if not 0 <= ticks <= TICKS_MAX:
            raise InputError(f"ticks must be 0 to {TICKS_MAX:,}")
        if self._runner or self.listeners:
            return [event for _ in range(ticks) for event in self.step()]
        end, events = self.tick + ticks, []
        for stop in (*sorted(tick for tick in self._scripted if self.tick < tick < end), end):
            while self.tick < stop:
                events += self._advance(stop - self.tick)
        return events

    def _advance(self, ticks: int) -> list[Event]:
        scripted = self._scripted.get(self.tick, ()) if self._scripted else ()
        events: list[Event] = []
        if scripted or self.script_orders or self._pending:
            submissions = [*scripted, *self.script_orders, *self._pending]
            batch = Batch(self._encoder, submissions, self.tick + 1, self._rows())
            count = self._run_ticks(advance, self.world, *(batch.encoded or self._no_orders), ticks)
            refusals, events = batch.finish(self._apply_data)
            self._refusals = refusals[len(refusals) - len(self._pending) :]
            self._pending = []
        else:
            if self._quiet and ticks == 1:
                count = self._run_ticks(self._quiet.run, self._quiet.state)
            else:
                count = self._run_ticks(_bare_advance(), self.world, *self._no_orders, ticks)
            if self._refusals:
                self._refusals = []
        self.script_orders = ()
        if count:
            events += (self._event(*row) for row in as_array(self.world.events)[:count].tolist())
        elif not events:
            self._events = ()
            return []
        self._events = events[bisect_left(events, self.tick, key=attrgetter("tick")) :]
        return events

    def _run_ticks(self, run: Callable[..., int], *arguments: object) -> int:
        self._resources, self._extras = _UNREAD, ()
        while (count := run(*arguments)) == NO_ROOM:
            make_room(self.world)  # if memory runs out, the match and its orders are as they were
        return count

    def _apply_data(
        self, player: int | None, order: DataOrder, tick: int
    ) -> tuple[str | None, list[Event]]:
        return apply_data_order(player, order, tick, len(self._teams), self.variables)

    def would_spawn(self, player: int | None, order: Order) -> bool:
        return self._encoder.would_spawn(player, order)

    def next_spawned_id(self) -> int:
        """The id of the script's first spawn in the next step, where the scenario's come first."""
        timed = self._scripted.get(self.tick, ())
        return int(self._rows()) + sum(self.would_spawn(*each) for each in timed)

    def kind_of(self, entity: int) -> str | None:
        """The kind of anything that the match has had, the dead included."""
        if entity not in range(1, self._rows()):
            return None
        return list(self.scenario.kinds)[self.world.entities[entity].kind]

    def _event(self, what: int, tick: int, entity: int, reason: int, *rest: int) -> Event:
        player, order, target, amount, x, y, ticks, job_x, job_y, depth, name = rest
        names = self._fixed.names
        return Event(
            type=_EVENT_TYPES[what] or "",
            tick=tick,
            entity=entity,
            reason=self._encoder.reasons[reason],
            player=None if player == NEUTRAL else player,
            order=_ORDER_TYPES[order],
            target=target,
            amount=amount,
            at=None if x == NOWHERE else self._point(x, y),
            ticks=ticks,
            job=None if job_x == NOWHERE else self._point(job_x, job_y),
            depth=depth,
            name=names[what][name] if what in names else None,
        )

    def _point(self, x: int, y: int) -> Point:
        west, south = self.scenario.ground.origin
        return x / FINE + west, y / FINE + south

    def state_hash(self) -> str:
        """Sixteen hex digits over all state but the queued orders."""
        self._hasher = self._hasher or declared.Hasher(self.world, self._fixed.salt)
        return self._hasher.hexdigest(self.variables.digest)

    def diff(self, other: "Simulation") -> list[Difference]:
        """For each field that differs from another match's, its first such value."""
        found = declared.differences(self.world, other.world)
        differences = [
            Difference(index[0], field if path == "entities" else f"{path}.{field}", ours, theirs)
            if path in _BY_ENTITY
            else Difference(0, f"{path}{list(index)}.{field}".rstrip("."), ours, theirs)
            for path, field, index, ours, theirs in islice(found, _DIFFERENCES_MAX)
        ]
        differences += islice(self.variables.differences(other.variables), _DIFFERENCES_MAX)
        return sorted(differences, key=lambda each: (not each.entity, each.entity))

    def check(self) -> list[str]:
        """Every broken invariant, in words. It reads the whole world, so it is slow."""
        return violations(self.world)

    def _seat(self, player: int) -> int:
        if player not in self._seats:
            raise InputError(f"there is no player {player}")
        return player

    def _team(self, player: int | None) -> int:
        return OBSERVER if player is None else self._teams[self._seat(player)]

    def resources(self, player: int) -> Resources:
        """The player's stock."""
        if player not in self._resources:  # a server asks several times a tick
            self._seat(player)
            self._read_resources()
        return self._resources[player]

    def _read_resources(self) -> Mapping[int, Resources]:
        self._stocks = self._stocks or StockReader(self.scenario, self.world)
        self._resources = self._stocks.read()
        return self._resources

    def extras_key(self) -> object:
        """For a server: it equals an earlier one only if no stock, queue, shot or var differs."""
        if not self._extras:
            shots, public = self._in_flight() and self._tick(), self.variables.public
            self._extras = self._read_resources(), self._queue_edits(), shots, public
        return self._extras

    def stock(self, player: int) -> dict[str, int]:
        """The player's amount of every resource."""
        return self.resources(player).stock(self.scenario.resources)

    def inside(self, region: str) -> Rows:
        """The units whose centres are in a named region, as `entities` gives them."""
        return units_inside(self.observe(), self.scenario, region)

    def observe(self, player: int | None = None) -> Rows:
        """The compact table of what a player's team knows; of everything, with no player."""
        team = self._team(player)
        rows: Any = np.empty(self._rows(), ROW)
        shown: Rows = rows[: observe(self.world, team, rows)]
        return shown

    def watch(self, player: int | None = None) -> TableWatch:
        """For a server: follows that table, at a cost that follows what changes in it."""
        return TableWatch(self.world, self._team(player), partial(self.observe, player))

    def quiet_steps(self) -> QuietSteps | None:
        """For a server: it takes every later step that has no orders. A script rules it out."""
        if self._runner:
            return None
        hashed = declared.Hasher(self.world, self._fixed.salt).parts
        stocks = StockReader(self.scenario, self.world).sources
        self._quiet = QuietSteps(self.world, self._no_orders, hashed, stocks, self.variables)
        return self._quiet

    def entities(self, kind: str | None = None) -> Rows:
        """A structured array of the living, by id. It is a copy."""
        return describe(self.observe(), self.scenario.kinds, kind)

    def observe_queues(self, player: int | None = None) -> Rows:
        """The compact, read-only table of a team's queues; of everybody's, with no player."""
        edits, kept = self._queue_edits(), self._queues.get(player)
        if kept is None or kept[0] != edits:
            team = self._team(player)
            rows: Any = np.zeros(0, ROW)
            rows = np.zeros(observe_queues(self.world, team, rows, ENTITIES_MAX), ROW)
            observe_queues(self.world, team, rows, len(rows))
            rows.flags.writeable = False
            kept = self._queues[player] = edits, rows
        return kept[1]

    def queues(self, player: int | None = None) -> Rows:
        """A structured array of queued orders, training and rally points: a team's, or all."""
        return describe_queues(self.observe_queues(player), self.scenario)

    def observe_projectiles(self, player: int | None = None) -> Rows:
        """The compact table of the shots in flight that a team sees; of all, with no player."""
        team = self._team(player)
        if not self._in_flight():
            return NO_PROJECTILES
        rows: Any = np.zeros(self._in_flight(), ROW)
        shown: Rows = rows[: observe_projectiles(self.world, team, rows)]
        return shown

    def projectiles(self, player: int | None = None) -> Rows:
        """A structured array of the shots in flight: those that a team sees, or all."""
        return describe_projectiles(self.observe_projectiles(player), self.scenario.kinds)

    def events_for(self, player: int | None, events: Sequence[Event]) -> list[Event]:
        """Those of the last step's events that the player may learn of."""
        if player is None:
            return list(events)
        team = self._teams[self._seat(player)]
        heard = [event for event in events if self._reaches(player, team, event)]
        return [self._censored(team, each) for each in heard] if self.scenario.rules.fog else heard

    def _censored(self, team: int, event: Event) -> Event:
        """The event without an attacker, healer or target that the team cannot see."""
        named = event.target and event.type in _VISIBLE_EVENTS
        if named and not queries.in_sight(self.world, team, event.target):
            return replace(event, target=0)
        return event

    def _reaches(self, player: int, team: int, event: Event) -> bool:
        if event.type == "order_refused":
            return event.player == player
        if event.type in DATA_EVENTS:
            return is_addressed_to(event, player, self._teams)
        if event.type in _PUBLIC_EVENTS or not self.scenario.rules.fog:
            return True
        if event.player is not None and self._teams[event.player] == team:
            return True
        return event.type in _VISIBLE_EVENTS and queries.in_sight(self.world, team, event.entity)

    def fits(self, kind: str, x: float, y: float) -> bool:
        """Whether a unit of this kind could stand at a point, other units aside."""
        if kind not in self.scenario.kinds or not self.scenario.kinds[kind].movement:
            raise InputError(f"{kind!r} is not a kind of unit")
        ground, number = self.scenario.ground, list(self.scenario.kinds).index(kind)
        return ground.contains((x, y)) and queries.kind_fits(
            self.world, number, *to_fine(ground, (x, y))
        )

    def route(self, player: int | None, unit: int, to: Point) -> list[Point]:
        """The waypoints that one of the player's units would take, other units aside."""
        entity = self.world.entities[unit if unit in range(self._rows()) else 0]
        if not entity.alive or player not in (None, entity.owner):
            raise InputError("not_your_unit")
        if not self.world.traits[entity.kind].mobile:
            raise InputError("not_capable")
        if not self.scenario.ground.contains(to):
            raise InputError("off_map")
        out = zeros(Waypoint, _ROUTE_POINTS_MAX)
        count = queries.find_route(self.world, unit, *to_fine(self.scenario.ground, to), out)
        return [self._point(x, y) for x, y in out[["x", "y"]][:count].tolist()]
