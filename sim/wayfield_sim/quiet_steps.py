"""A server's usual step, taken in one compiled call along with its deltas and its hash's input.

A step is quiet if it has no shot in flight, leaves every queue alone, and gives each watch a delta
of the usual kind. After any other, the watches give their deltas as they always do.
"""

from collections.abc import Sequence

import numpy as np
import xxhash
from msgspec import Raw

from wayfield_protocol.limits import PLAYERS_MAX
from wayfield_sim.compiler.addresses import (
    by_address,
    copy_bytes,
    entry_address,
    store_address,
    store_at,
)
from wayfield_sim.compiler.jit import entry, kernel, unchecked
from wayfield_sim.compiler.store import Record, Store, Table, Vector, as_array, dtype_of
from wayfield_sim.delta_packing import Bytes
from wayfield_sim.scripting.variables import Variables
from wayfield_sim.tick import advance
from wayfield_sim.watch import Packing, TableWatch, look_and_pack
from wayfield_sim.world.capacity import NO_ROOM
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.store import World

_WATCHES_MAX = PLAYERS_MAX + 1

_advance_at, _look_at = by_address(advance), by_address(look_and_pack)
_packing_at = store_at(Packing)


class Span(Record):
    address: int
    size: int


class Addresses(Record):
    advance: int
    look: int
    hash_input: int
    stocks_before: int
    stocks_after: int


class QuietState(Store):
    world: World
    no_commands: Table[Command]
    no_selection: Selection
    at: Addresses
    hashed: Table[Span]
    stocks: Table[Span]
    stocks_before: Bytes
    stocks_after: Bytes
    packings: Vector[np.int64]  # addresses, up to the first 0
    sizes: Vector[np.int64]  # of their deltas
    quiet_tick: Vector[np.int64]  # one number: the last
    stock_tick: Vector[np.int64]  # likewise, the last quiet one in which a stock changed


@kernel
def _gather(spans: Table[Span], target: int) -> None:
    for index in range(len(spans)):
        copy_bytes(target, spans[index].address, spans[index].size)
        target += spans[index].size


@kernel
def _stocks_changed(state: QuietState) -> bool:
    _gather(state.stocks, state.at.stocks_after)
    differences = 0
    for index in range(len(state.stocks_before)):
        differences |= state.stocks_before[index] ^ state.stocks_after[index]
    return differences != 0


@kernel
def _pack_all(state: QuietState) -> bool:
    index = 0
    while state.packings[index]:
        packing = _packing_at(state.packings[index])
        state.sizes[index] = _look_at(state.at.look, state.world, packing)
        packing.watch.progress.unread = True
        if state.sizes[index] <= 0:
            return False
        index += 1
    return True


@entry
def step_and_pack(state: QuietState) -> int:
    """Returns what `advance` does."""
    world = state.world
    shots, edits = world.clock.projectiles, world.counters.queue_edits
    _gather(state.stocks, state.at.stocks_before)
    events = _advance_at(state.at.advance, world, state.no_commands, state.no_selection, 1)
    if events == NO_ROOM or shots or world.clock.projectiles or world.counters.queue_edits != edits:
        return events
    if _pack_all(state):
        _gather(state.hashed, state.at.hash_input)
        state.quiet_tick[0] = world.clock.tick
        if _stocks_changed(state):
            state.stock_tick[0] = world.clock.tick
    return events


def _address(view: memoryview | bytearray | np.ndarray) -> int:
    return int(np.frombuffer(view, np.uint8).ctypes.data)


def _size(views: Sequence[memoryview]) -> int:
    return sum(view.nbytes for view in views)


def _spans(views: Sequence[memoryview]) -> np.ndarray:
    return np.array([(_address(view), view.nbytes) for view in views], dtype_of(Span))


class QuietSteps:
    """`hashed` and `stocks` are views of bytes: the hash's input, and that of `Resources`."""

    def __init__(
        self,
        world: World,
        no_orders: tuple[np.ndarray, np.ndarray],
        hashed: Sequence[memoryview],
        stocks: Sequence[memoryview],
        variables: Variables,
    ) -> None:
        self._variables = variables
        self._views = hashed, stocks  # keeps their memory
        self._hash_input = bytearray(_size(hashed))
        self.run = unchecked(step_and_pack)
        self.state = state = QuietState(
            world=world,
            no_commands=no_orders[0],
            no_selection=no_orders[1],
            hashed=_spans(hashed),
            stocks=_spans(stocks),
            stocks_before=_size(stocks),
            stocks_after=_size(stocks),
            packings=_WATCHES_MAX + 1,
            sizes=_WATCHES_MAX,
            quiet_tick=1,
            stock_tick=1,
        )
        state.at.advance, state.at.look = entry_address(advance), entry_address(look_and_pack)
        state.at.hash_input = _address(self._hash_input)
        state.at.stocks_before = _address(as_array(state.stocks_before))
        state.at.stocks_after = _address(as_array(state.stocks_after))
        self._sizes, self._quiet_tick, self._stock_tick = (
            as_array(each).data for each in (state.sizes, state.quiet_tick, state.stock_tick)
        )
        self._packings: list[Packing] = []
        self._outs: list[memoryview] = []

    def follow(self, watches: Sequence[TableWatch]) -> None:
        """Call it again after any step that is not quiet, as a watch may then have grown."""
        if (packings := [watch.packing for watch in watches]) != self._packings:
            self._packings, self._outs = packings, [as_array(each.out).data for each in packings]
            as_array(self.state.packings)[: len(packings) + 1] = *map(store_address, packings), 0

    def deltas(self, tick: int) -> list[Raw] | None:
        """If the step to this tick was quiet, each watch's as msgpack. They last until the next."""
        if self._quiet_tick[0] != tick:
            return None
        return [Raw(out[:size]) for out, size in zip(self._outs, self._sizes, strict=False)]

    def changed_a_stock(self, tick: int) -> bool:
        """Whether the quiet step to this tick did."""
        return self._stock_tick[0] == tick

    def digest(self) -> bytes:
        """The state's hash after a quiet step."""
        return xxhash.xxh3_64_digest(self._hash_input + self._variables.digest)
