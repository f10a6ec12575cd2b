"""The script orders that concern players: their stock, what they see, and who has won."""

from wayfield_protocol.codes import Reason
from wayfield_protocol.orders import EndMatch, Grant, Reveal, SetStock
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.behaviours.stock import grant, stock_of
from wayfield_sim.behaviours.victory import end_match
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.commands import Command, Selection
from wayfield_sim.world.records import RevealedArea
from wayfield_sim.world.reveals import watch_area
from wayfield_sim.world.store import World

_NO_ROW = -1


@kernel
def _grant(world: World, command: Command, units: Selection) -> None:
    grant(world, command.owner, command.index, command.value)


@kernel
def _set_stock(world: World, command: Command, units: Selection) -> None:
    held = stock_of(world, command.owner, command.index)
    grant(world, command.owner, command.index, command.value - held)


@kernel
def _is_same(world: World, area: RevealedArea, command: Command) -> bool:
    near = area.west == command.x and area.south == command.y
    far = area.east == command.far_x and area.north == command.far_y
    return near and far and area.team == world.team_of[command.owner]


@kernel
def _row_for(world: World, command: Command) -> int:
    """The row that has this area already, or else a free one."""
    free = _NO_ROW
    for place in range(len(world.reveals)):
        area = world.reveals[place]
        if area.end_tick and _is_same(world, area, command):
            return place
        if not area.end_tick and free == _NO_ROW:
            free = place
    return free


@kernel
def _check_reveal(world: World, command: Command, units: Selection) -> Reason:
    return Reason.QUEUE_FULL if _row_for(world, command) == _NO_ROW else Reason.NONE


@kernel
def _reveal(world: World, command: Command, units: Selection) -> None:
    """Given again, an area's time starts afresh."""
    if not world.settings.fog:
        return
    area = world.reveals[_row_for(world, command)]
    if not area.end_tick:
        area.team, area.west, area.south = world.team_of[command.owner], command.x, command.y
        area.east, area.north = command.far_x, command.far_y
        watch_area(world, area, 1)
    area.end_tick = world.clock.tick + command.value


@kernel
def _check_end(world: World, command: Command, units: Selection) -> Reason:
    return Reason.OUT_OF_GAME if world.clock.over else Reason.NONE


@kernel
def _end(world: World, command: Command, units: Selection) -> None:
    end_match(world, command.value, Reason.DECLARED)


ORDERS = (
    OrderRules(Grant, encode_value=int, apply=_grant),
    OrderRules(SetStock, encode_value=int, apply=_set_stock),
    OrderRules(Reveal, check=_check_reveal, apply=_reveal),
    OrderRules(EndMatch, check=_check_end, apply=_end),
)
