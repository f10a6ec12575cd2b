"""From an agent's choices to orders, and which choices are open to it."""

from wayfield_protocol.limits import FINE
from wayfield_sim.batch.state import CARRY_ON, Aim, Batch, Given
from wayfield_sim.commands.checks import check
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import along, clamp, squared
from wayfield_sim.world.fog import knows
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of

NO_AGENT = -1
_UNSOUGHT = -1
_WALK_MIN = 64 * FINE


@kernel
def forget_sources(batch: Batch) -> None:
    """Have the next unit that wants a mine or a tree look for its own nearest."""
    for kind in range(len(batch.sources)):
        batch.sources[kind] = _UNSOUGHT


@kernel
def _source(batch: Batch, world: World, unit: Entity, kind: int) -> int:
    if batch.sources[kind] == _UNSOUGHT:
        best = least = 0
        for number in range(1, world.clock.rows):
            other = world.entities[number]
            if other.kind == kind and knows(world, unit.team, other):
                distance = squared(other.x - unit.x, other.y - unit.y)
                if not best or distance < least:
                    best, least = number, distance
        batch.sources[kind] = best
    return batch.sources[kind]


@kernel
def draft(batch: Batch, action: int, unit: Entity, x: int, y: int) -> Given:
    """The trial order, with no target."""
    order = batch.trial
    order.action, order.player, order.unit, order.target = action, unit.owner, unit.id, 0
    order.x, order.y = x, y
    return order


@kernel
def aim(batch: Batch, world: World, agent: int, unit: Entity, action: int) -> bool:
    """Make the action the trial order. False if it has nothing to aim at."""
    order, how = draft(batch, action, unit, 0, 0), batch.actions[action]
    if how.aim == Aim.NONE:
        return True
    if how.aim == Aim.STEP or how.aim == Aim.HERE:
        walk = max(traits_of(world, unit).step * batch.plan.frame_skip, _WALK_MIN)
        east, north = along(how.value, walk * (how.aim == Aim.STEP))
        order.x = clamp(unit.x + east, 0, world.settings.width - 1)
        order.y = clamp(unit.y + north, 0, world.settings.height - 1)
        return True
    if how.aim == Aim.SOURCE:
        order.target = _source(batch, world, unit, how.value)
        return order.target != 0
    assert agent != NO_AGENT, "aim: only an agent has slots"
    other = world.entities[batch.slots[agent, how.value]]
    if how.aim == Aim.SLOT_PLACE:
        order.x, order.y = other.x, other.y
    else:
        order.target = other.id
    return other.id != 0 and (how.aim != Aim.FOE_SLOT or other.team != unit.team)


@kernel
def write_command(batch: Batch, order: Given, place: int, first: int) -> None:
    """Fill one row of `due`, and one of `selected`."""
    batch.due[place] = batch.commands[order.action]
    command = batch.due[place]
    if order.action != batch.plan.place:
        command.player = order.player
    command.first, command.end, command.at_fault = first, first + 1, order.unit
    command.target, command.x, command.y = order.target, order.x, order.y
    batch.selected[first] = order.unit


@kernel
def is_legal(batch: Batch, world: World, agent: int, unit: Entity, action: int) -> bool:
    """Whether the match would accept the action now. It is left as the trial order."""
    if not aim(batch, world, agent, unit, action):
        return False
    write_command(batch, batch.trial, 0, 0)
    return not check(world, batch.due[0], batch.selected)


@kernel
def give(batch: Batch, order: Given) -> None:
    """Add an order to those of this step."""
    batch.given[batch.cursor.given] = order
    batch.cursor.given += 1


@kernel
def fill_masks(batch: Batch, world: World, agent: int) -> None:
    forget_sources(batch)
    for slot in range(batch.plan.own_slots):
        unit = world.entities[batch.slots[agent, slot]]
        batch.masks[agent, slot, CARRY_ON] = 1
        for action in range(CARRY_ON + 1, batch.masks.shape[2]):
            legal = unit.id != 0 and is_legal(batch, world, agent, unit, action)
            batch.masks[agent, slot, action] = legal


@kernel
def give_choices(batch: Batch, world: World, agent: int) -> None:
    """A choice that the mask rules out gives no order."""
    for slot in range(batch.plan.own_slots):
        action = batch.choices[agent, slot]
        if action != CARRY_ON and batch.masks[agent, slot, action]:
            if batch.actions[action].aim == Aim.SOURCE:
                forget_sources(batch)
            aim(batch, world, agent, world.entities[batch.slots[agent, slot]], action)
            give(batch, batch.trial)
