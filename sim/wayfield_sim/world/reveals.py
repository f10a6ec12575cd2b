"""Rectangles that a script lets a team see for a time. Each counts as a watcher of its tiles."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.world.records import RevealedArea
from wayfield_sim.world.store import World
from wayfield_sim.world.vision import TILE_SHIFT, cover


@kernel
def watch_area(world: World, area: RevealedArea, change: int) -> None:
    watchers = world.vision.watchers[area.team]
    world.counters.reveals += change
    west, east = area.west >> TILE_SHIFT, area.east >> TILE_SHIFT
    south, north = area.south >> TILE_SHIFT, area.north >> TILE_SHIFT
    cover(world.vision.changes[area.team], west, south, east, north)
    for row in range(south, north + 1):
        for column in range(west, east + 1):
            watchers[row, column] += change


@kernel
def restore_reveals(world: World) -> None:
    for place in range(len(world.reveals)):
        if world.reveals[place].end_tick:
            watch_area(world, world.reveals[place], 1)


@kernel
def end_reveals(world: World) -> None:
    """Hide the areas whose time is up."""
    for place in range(len(world.reveals) if world.counters.reveals else 0):
        area = world.reveals[place]
        if 0 < area.end_tick <= world.clock.tick:
            watch_area(world, area, -1)
            area.team = area.west = area.south = area.east = area.north = area.end_tick = 0
