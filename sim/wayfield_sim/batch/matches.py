"""A batch as Python sees it: the worlds, the arrays that kernels fill, and the orders they gave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from wayfield_protocol.codes import NO_WALK
from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import CELL, FINE
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import Ground, Scenario
from wayfield_sim.batch import choices
from wayfield_sim.batch.observing import FULL
from wayfield_sim.batch.prefetching import lines_of
from wayfield_sim.batch.resetting import blank_like, extents_of, reset_spans
from wayfield_sim.batch.state import CHANNELS, FIRST_KIND_FEATURE, Action, Aim, Batch, Extent, Seat
from wayfield_sim.batch.stepping import FINISHED, run_batch
from wayfield_sim.commands import batches
from wayfield_sim.commands.encoding import Encoder, Submission, to_fine
from wayfield_sim.compiler.addresses import entry_address, store_address
from wayfield_sim.compiler.store import Pool, as_array, dtype_of, grow
from wayfield_sim.simulation import Simulation
from wayfield_sim.tick import advance
from wayfield_sim.world.capacity import make_room, reserve_entities
from wayfield_sim.world.records import CAPACITY
from wayfield_sim.world.store import World
from wayfield_sim.world.view import OBSERVER, observe
from wayfield_sim.world.vision import TILE_SHIFT

TILE_CELLS = (1 << TILE_SHIFT) // (CELL * FINE)  # along a tile of a grid observation
ACTIONS_MAX = (1 << 15) - 1

_NEVER = 1 << 62
_AT_TARGET = (Aim.SLOT, Aim.FOE_SLOT, Aim.SOURCE)


def _walkable_share(ground: Ground) -> np.typing.NDArray[np.uint8]:
    walkable = ground.grid() & NO_WALK == 0
    padded = np.pad(walkable, [(0, -side % TILE_CELLS) for side in walkable.shape])
    tiles = padded.reshape(len(padded) // TILE_CELLS, TILE_CELLS, -1, TILE_CELLS)
    shares: np.typing.NDArray[np.int64] = tiles.sum(axis=(1, 3)) * FULL // TILE_CELLS**2
    return shares.astype(np.uint8)


def _starting_box(scenario: Scenario, player: int) -> tuple[int, int, int, int] | None:
    """The part of the region `spawn_PLAYER` that is on the map: west, south, width and height."""
    if (region := scenario.regions.get(f"spawn_{player}")) is None:
        return None
    ground = scenario.ground
    corners = np.sort(np.subtract([region.corner, region.to], ground.origin), axis=0)
    last = np.array([ground.width, ground.height]) * CELL - 1
    (west, south), (east, north) = (np.clip(corners, 0, last) * FINE).astype(int).tolist()
    return west, south, east - west + 1, north - south + 1


def _seat(scenario: Scenario, player: int, learners: Sequence[int], plays: bool) -> tuple[int, ...]:
    if box := _starting_box(scenario, player):
        home = box[0] + box[2] // 2, box[1] + box[3] // 2
    else:
        places = [to_fine(scenario.ground, e.at) for e in scenario.entities if e.owner == player]
        x, y = np.sum(places or [(0, 0)], axis=0) // max(len(places), 1)
        home = int(x), int(y)
    learner = learners.index(player) if player in learners else -1
    is_computer = plays and learner < 0 and player < scenario.seats
    return learner, is_computer, *home, box is not None, *(box or (0, 0, 0, 0))


def _timed_orders(scenario: Scenario) -> dict[str, Any]:
    """The members of a `Batch` that hold the scenario's own orders."""
    encoder, by_tick = Encoder(scenario), defaultdict(list)
    for timed in scenario.orders:
        by_tick[timed.tick].append((timed.player, timed.order))
    tables, ticks, ids, is_new = [encoder.encode(())[0]], list[int](), list[int](), list[bool]()
    for tick, given in sorted(by_tick.items()):
        # A spawn's first order names the new unit. Such ids are those that vary with the next id.
        one, other = (batches.Batch(encoder, given, tick, next_id).encoded for next_id in (1, 2))
        if one and other:
            commands, selected = one
            commands["first"] += len(ids)
            commands["end"] += len(ids)
            tables.append(commands)
            ticks += [tick] * len(commands)
            ids += selected.tolist()
            is_new += (selected != other[1]).tolist()
    return {
        "timed": np.concatenate(tables, dtype=tables[0].dtype),
        "timed_ticks": np.array([*ticks, _NEVER], np.int64),
        "timed_selected": np.array(ids, np.int64),
        "timed_is_new": np.array(is_new, np.uint8),
        "due": len(ticks) + CAPACITY,
        "selected": len(ids) + CAPACITY,
    }


def _starting_match(scenario: Scenario) -> Simulation:
    """With tables long enough for a first step and more, so that few matches grow theirs."""
    start = Simulation(scenario)
    probe = start.clone()
    probe.step()
    grow(start.world, Pool.EVENTS, 2 * len(probe.world.events))
    reserve_entities(start.world, len(probe.world.entities) + 1)
    return start


def _unchanging(scenario: Scenario, start: World) -> list[Any]:
    """What all the matches can share in this scenario, which keeps it in the processor's cache."""
    terrain = [] if choices.has_fixtures(scenario) else [start.terrain]
    traits = [] if scenario.research or scenario.abilities else [start.traits]
    return [*terrain, *traits]


def real_time(scenario: object) -> Scenario:
    """The scenario, if a batch can play it."""
    if not isinstance(scenario, Scenario):
        raise InputError("the learning environments play real-time scenarios only")
    return scenario


class Setup(NamedTuple):
    """All that decides an episode, besides its seed and its agents' choices."""

    scenario: Scenario
    learners: Sequence[int]  # the players who have agents
    slots: tuple[int, int]  # for an agent's own entities, and for others
    frame_skip: int
    opposed: bool  # the built-in opponent has the other players


class Matches:
    """`count` matches of one scenario. Set the stages and choices in `arrays`, and call `run`.

    Kernels have no bounds checks: the caller range-checks every argument and every choice.
    """

    def __init__(self, setup: Setup, count: int, grid: bool) -> None:
        scenario, learners, slots, frame_skip, opposed = setup
        self.stock_names = ("food_used", "food_cap", *scenario.resources)
        self._scenario, self.kinds = scenario, choices.kinds_in_play(scenario)
        fighting = [*choices.fighting_choices(scenario, *slots)]
        self.choices = [*fighting, *choices.working_choices(scenario)]
        if len(self.choices) > ACTIONS_MAX:
            raise InputError(f"a unit would have over {ACTIONS_MAX:,} actions: give fewer `slots`")
        self._all_choices = [*self.choices, *choices.built_in_choices(scenario)]
        self._start = _starting_match(scenario)
        unchanging = _unchanging(scenario, self._start.world)
        self.worlds = [blank_like(self._start.world, unchanging) for _ in range(count)]
        self._batch = Batch(
            **self._rules(learners, opposed), **self._tables(count * len(learners), slots, grid)
        )
        self.arrays = self._batch.arrays
        self.arrays["matches"]["world"] = [store_address(world) for world in self.worlds]
        plan = self._batch.plan
        plan.advance, plan.observe = entry_address(advance), entry_address(observe)
        plan.word = self.arrays["word"].ctypes.data
        plan.frame_skip, plan.learners, plan.own_slots = frame_skip, len(learners), slots[0]
        plan.scatters = bool(self.arrays["seats"]["scatters"].any())
        plan.first_work, plan.march = len(fighting), len(self.choices)
        plan.place = plan.march + 1

    def _rules(self, learners: Sequence[int], opposed: bool) -> dict[str, Any]:
        scenario, encode = self._scenario, Encoder(self._scenario).encode
        seats = [_seat(scenario, each, learners, opposed) for each in range(len(scenario.players))]
        actions = [(each.aim, each.value) for each in self._all_choices]
        columns = {name: place for place, name in enumerate(self.kinds, FIRST_KIND_FEATURE)}
        codes = names_by_code(scenario.resources)
        return {
            "seats": np.array(seats, dtype_of(Seat)),
            "learners": np.array(learners, np.int64),
            "actions": np.array(actions, dtype_of(Action)),
            "commands": encode([(None, each.order) for each in self._all_choices])[0],
            "kind_features": np.array([columns.get(name, 0) for name in scenario.kinds], np.int64),
            "resources": np.array([codes.index(name) for name in scenario.resources], np.int64),
        } | _timed_orders(scenario)

    def _tables(self, agents: int, slots: tuple[int, int], grid: bool) -> dict[str, Any]:
        ground = _walkable_share(self._scenario.ground)
        return {
            "ground": ground,
            "matches": len(self.worlds),
            "spans": reset_spans(self._start.world, self.worlds[0]),
            "extents": np.array([extents_of(world) for world in self.worlds], dtype_of(Extent)),
            "lines": lines_of(self.worlds, self._start),
            "slots": (agents, sum(slots)),
            "choices": (agents, slots[0]),
            "features": (agents, sum(slots), FIRST_KIND_FEATURE + len(self.kinds)),
            "masks": (agents, slots[0], len(self.choices)),
            "stocks": (agents, len(self.stock_names)),
            "grids": (agents * CHANNELS if grid else 0, *ground.shape),
            "tallies": agents,
            "sources": len(self._scenario.kinds),
            "word": 1,
        } | dict.fromkeys(("given", "rows", "row_of", "slot_of"), CAPACITY)

    def run(self) -> None:
        """One compiled call, and one more each time that a match outgrows its tables."""
        while (index := run_batch(self._batch)) != FINISHED:
            make_room(self.worlds[index])
            self.arrays["extents"][index] = extents_of(self.worlds[index])

    def last_orders(self) -> Iterator[Submission]:
        """What the last match to run was told, as a `Simulation` would take it."""
        west, south = self._scenario.ground.origin
        given = self.arrays["given"][: self._batch.cursor.given]
        for action, player, unit, target, x, y in given.tolist():
            choice, fields = self._all_choices[action], dict[str, Any](units=(unit,))
            if choice.aim in _AT_TARGET:
                fields["target"] = target
            elif choice.aim != Aim.NONE:
                key = "to" if hasattr(choice.order, "to") else "at"
                fields[key] = x / FINE + west, y / FINE + south
            by_script = action == self._batch.plan.place
            yield None if by_script else player, replace(choice.order, **fields)

    def rows(self, index: int, player: int | None) -> Rows:
        """What a player of one match knows, as `Simulation.observe` gives it."""
        world = self.worlds[index]
        team = OBSERVER if player is None else self._scenario.teams[player]
        rows: Any = np.empty(world.clock.rows, ROW)
        shown: Rows = rows[: observe(world, team, rows)]
        return shown

    def visible(self, index: int, player: int) -> np.typing.NDArray[np.bool_]:
        """The tiles that a player of one match sees under fog, indexed [y, x]."""
        watchers = as_array(self.worlds[index].vision.watchers)[self._scenario.teams[player]]
        seen: np.typing.NDArray[np.bool_] = watchers != 0
        return seen
