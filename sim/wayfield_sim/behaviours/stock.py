"""What comes into a player's stock: workers' loads, and grants. `prices` takes from it."""

from wayfield_protocol.codes import EventType
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, announce, report

STOCK_MAX = 1 << 46  # a grant stops here, well inside what a save may hold


@kernel
def stock_of(world: World, player: int, resource: int) -> int:
    return world.stocks[player, resource].amount


@kernel
def credit(world: World, unit: Entity, resource: int, amount: int, source: int) -> None:
    """Add what a worker has delivered to its owner's stock."""
    holding = world.stocks[unit.owner, resource]
    holding.amount += amount
    holding.gathered += amount
    event = report(world, EventType.DEPOSITED, unit, world.resources[resource].name)
    event.amount, event.target = amount, source


@kernel
def grant(world: World, player: int, resource: int, amount: int) -> None:
    """Give a player something for nothing, or take it as far as their stock goes."""
    holding = world.stocks[player, resource]
    amount = max(-holding.amount, min(amount, STOCK_MAX - holding.amount))
    if amount:
        holding.amount += amount
        announce(world, EventType.GRANTED, player, world.resources[resource].name).amount = amount
