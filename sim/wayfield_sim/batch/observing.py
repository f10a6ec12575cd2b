"""An agent's observation, made from the same censored table that a player's view holds."""

from wayfield_protocol.codes import Phase
from wayfield_protocol.entities import FACING_STEPS, IDLE, REMEMBERED, UNFINISHED
from wayfield_sim.batch.actions import fill_masks
from wayfield_sim.batch.state import CHANNELS, ONE, Batch, Channel, Feature
from wayfield_sim.behaviours.stock import stock_of
from wayfield_sim.compiler.addresses import by_address
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import TURN, along
from wayfield_sim.world.records import NEUTRAL
from wayfield_sim.world.store import Row, World
from wayfield_sim.world.view import observe
from wayfield_sim.world.vision import TILE_SHIFT

FULL = 255  # in a grid
_PER_UNIT = 64
_STOCK_MAX = (1 << 31) - 1

_observe_at = by_address(observe)


@kernel
def _free_slot(batch: Batch, agent: int, first: int, end: int) -> int:
    """The first from `first` on, or `end`."""
    while first < end and batch.slots[agent, first]:
        first += 1
    return first


@kernel
def _assign_slots(batch: Batch, world: World, agent: int, player: int, count: int) -> None:
    """An entity keeps its slot for as long as it is known, so a slot tells nothing unseen."""
    own_end, end = batch.plan.own_slots, batch.slots.shape[1]
    for slot in range(end):
        number = batch.slots[agent, slot]
        place = batch.row_of[number]
        if place and (batch.rows[place - 1].owner == player) == (slot < own_end):
            batch.slot_of[number] = slot + 1
        else:
            batch.slots[agent, slot] = 0
    own, other = 0, own_end + 0
    for place in range(count):
        row = batch.rows[place]
        scenery = row.owner == NEUTRAL and not world.traits[row.kind].mobile
        if scenery or batch.slot_of[row.id]:
            continue
        if row.owner == player:
            own = _free_slot(batch, agent, own, own_end)
            slot, free = own, own < own_end
        else:
            other = _free_slot(batch, agent, other, end)
            slot, free = other, other < end
        if free:
            batch.slots[agent, slot], batch.slot_of[row.id] = row.id, slot + 1


@kernel
def _side(world: World, player: int, row: Row) -> int:
    """0 for the player's own, 1 for an ally's, 2 for an enemy's and 3 for nobody's."""
    if row.owner == player:
        return 0
    if row.owner == NEUTRAL:
        return 3
    return 1 if world.team_of[row.owner] == world.team_of[player] else 2


@kernel
def _share(part: int, whole: int, one: int) -> int:
    return min(part, whole) * one // max(whole, 1) if part > 0 else 0


@kernel
def _describe(batch: Batch, world: World, agent: int, slot: int, player: int, row: Row) -> None:
    out, settings, traits = batch.features[agent][slot], world.settings, world.traits[row.kind]
    out[batch.kind_features[row.kind]] = out[Feature.PRESENT + 0] = ONE
    if row.owner != NEUTRAL:
        out[Feature.OWN + _side(world, player, row)] = ONE
    out[Feature.X + 0] = _share(row.x - settings.origin_x, settings.width, ONE)
    out[Feature.Y + 0] = _share(row.y - settings.origin_y, settings.height, ONE)
    east, north = along(row.facing * (TURN // FACING_STEPS), ONE)
    out[Feature.FACING_X + 0], out[Feature.FACING_Y + 0] = east, north
    out[Feature.HEALTH + 0] = _share(row.hp, traits.hp + row.extra_hp, ONE)
    out[Feature.ENERGY + 0] = _share(row.energy, traits.energy, ONE)
    out[Feature.RELOAD + 0] = _share(row.reload_tick - world.clock.tick, traits.cooldown, ONE)
    out[Feature.IDLE + 0] = ONE * (row.flags & IDLE != 0)
    out[Feature.FIGHTING + 0] = ONE * (row.phase == Phase.FIGHTING)
    out[Feature.CARRYING + 0] = ONE * (row.carrying != 0)
    out[Feature.UNFINISHED + 0] = ONE * (row.flags & UNFINISHED != 0)
    out[Feature.REMEMBERED + 0] = ONE * (row.flags & REMEMBERED != 0)
    if row.owner == player and batch.slot_of[row.target]:
        target = batch.slot_of[row.target] - 1
        batch.features[agent, target, Feature.TARGETED + 0] += ONE // batch.plan.own_slots


@kernel
def _fill_features(batch: Batch, world: World, agent: int, player: int) -> None:
    for slot in range(batch.slots.shape[1]):
        for column in range(batch.features.shape[2]):
            batch.features[agent, slot, column] = 0
    for slot in range(batch.slots.shape[1]):
        number = batch.slots[agent, slot]
        if number:
            _describe(batch, world, agent, slot, player, batch.rows[batch.row_of[number] - 1])


@kernel
def _draw(batch: Batch, world: World, first: int, player: int, row: Row) -> None:
    """A unit marks the tile that it is in, and a fixture each that it reaches."""
    grids, traits = batch.grids, world.traits[row.kind]
    reach = 0 if traits.mobile else max(world.space.discs[row.id].radius - 1, 0)
    x, y = row.x - world.settings.origin_x, row.y - world.settings.origin_y
    side, health = first + Channel.OWN + _side(world, player, row), first + Channel.HEALTH
    south, north = max(y - reach, 0) >> TILE_SHIFT, (y + reach >> TILE_SHIFT) + 1
    west, east = max(x - reach, 0) >> TILE_SHIFT, (x + reach >> TILE_SHIFT) + 1
    for line in range(south, min(north, grids.shape[1])):
        for column in range(west, min(east, grids.shape[2])):
            if not traits.mobile:
                grids[first + Channel.FIXTURE, line, column] = FULL
            if traits.resource:
                grids[first + Channel.RESOURCE, line, column] = FULL
            if traits.mobile or row.owner != NEUTRAL:
                grids[side, line, column] = min(grids[side, line, column] + _PER_UNIT, FULL)
                share = _share(row.hp, traits.hp + row.extra_hp, FULL)
                grids[health, line, column] = max(grids[health, line, column] + 0, share)


@kernel
def _fill_grid(batch: Batch, world: World, agent: int, player: int, count: int) -> None:
    grids, first, team = batch.grids, agent * CHANNELS, world.team_of[player]
    for channel in range(first, first + CHANNELS):
        for y in range(grids.shape[1]):
            for x in range(grids.shape[2]):
                grids[channel, y, x] = 0
    for y in range(grids.shape[1]):
        for x in range(grids.shape[2]):
            grids[first + Channel.GROUND, y, x] = batch.ground[y, x]
            seen = not world.settings.fog or world.vision.watchers[team, y, x] != 0
            grids[first + Channel.VISIBLE, y, x] = FULL * seen
    for place in range(count):
        _draw(batch, world, first, player, batch.rows[place])


@kernel
def _fill_stock(batch: Batch, world: World, agent: int, player: int) -> None:
    state, stock = world.players[player], batch.stocks[agent]
    stock[0], stock[1] = min(state.food_used, _STOCK_MAX), min(state.food_cap, _STOCK_MAX)
    for place in range(len(batch.resources)):
        stock[2 + place] = min(stock_of(world, player, batch.resources[place]), _STOCK_MAX)


@kernel
def observe_agent(batch: Batch, world: World, agent: int, player: int) -> None:
    count = _observe_at(batch.plan.observe, world, world.team_of[player], batch.rows)
    for place in range(count):
        batch.row_of[batch.rows[place].id] = place + 1
    _assign_slots(batch, world, agent, player, count)
    _fill_features(batch, world, agent, player)
    for place in range(count):
        batch.row_of[batch.rows[place].id] = batch.slot_of[batch.rows[place].id] = 0
    if len(batch.grids):
        _fill_grid(batch, world, agent, player, count)
    _fill_stock(batch, world, agent, player)
    fill_masks(batch, world, agent)
