"""Turning, and taking a step that has been chosen."""

from wayfield_protocol.codes import Wait
from wayfield_sim.compiler.jit import kernel
from wayfield_sim.geometry import TURN, angle_of, clamp, degrees, turn_between
from wayfield_sim.world.lifecycle import move_to
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World, traits_of, walk_of

_SHARP = degrees(24)
_ABOUT_TURN = degrees(130)
_SWERVE_TICKS = 5  # a unit may swerve this often,
_SWERVES_IN_HAND = 6  # and so many times more in a burst


@kernel
def turn_to(world: World, unit: Entity, angle: int) -> int:
    """Turn for one tick, and return how far off the facing still is."""
    rate = traits_of(world, unit).turn
    error = turn_between(unit.facing, angle)
    turn = clamp(error, -rate, rate)
    unit.facing = (unit.facing + turn) & (TURN - 1)
    return abs(error - turn)


@kernel
def face(world: World, unit: Entity, x: int, y: int) -> None:
    if traits_of(world, unit).mobile and (x != unit.x or y != unit.y):
        turn_to(world, unit, angle_of(x - unit.x, y - unit.y))


@kernel
def may_veer(world: World, unit: Entity, angle: int) -> bool:
    """Ration swerves, which double back or undo the last sharp turn, so that nobody shivers."""
    walk = walk_of(world, unit)
    turn = turn_between(walk.course, angle)
    if abs(turn) < _SHARP:
        return True
    veer, tick = 1 if turn > 0 else -1, world.clock.tick
    if veer != walk.veer or abs(turn) > _ABOUT_TURN:
        if walk.steady_tick > tick + _SWERVES_IN_HAND * _SWERVE_TICKS:
            return False
        walk.steady_tick = max(walk.steady_tick, tick) + _SWERVE_TICKS
    walk.veer = veer
    return True


@kernel
def take_step(world: World, unit: Entity, angle: int, dx: int, dy: int) -> bool:
    """Turn towards a legal step, and take it once the facing is inside the propulsion window.

    The step is the chosen one, never one along the lagging facing. A unit takes one a tick, even
    if its order ends one walk and begins another.
    """
    walk = walk_of(world, unit)
    if walk.step_tick == world.clock.tick:
        return False
    if turn_to(world, unit, angle) >= unit.window or not may_veer(world, unit, angle):
        unit.wait = Wait.TURNING if unit.window else Wait.PROPULSION
        return False
    walk.course, walk.step_tick = angle & (TURN - 1), world.clock.tick
    move_to(world, unit, unit.x + dx, unit.y + dy)
    return True
