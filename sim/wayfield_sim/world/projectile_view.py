"""The projectiles that a team, or an observer, is shown; see `wayfield_protocol.projectiles`."""

from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Table
from wayfield_sim.geometry import angle_of
from wayfield_sim.world.fog import sees
from wayfield_sim.world.records import Projectile
from wayfield_sim.world.store import Row, World
from wayfield_sim.world.view import OBSERVER, facing_step
from wayfield_sim.world.vision import watches


@kernel
def _sees_point(world: World, team: int, x: int, y: int) -> bool:
    return team == OBSERVER or not world.settings.fog or watches(world.vision, team, x, y, 0)


@kernel
def _show(world: World, team: int, shot: Projectile, row: Row) -> None:
    west, south = world.settings.origin_x, world.settings.origin_y
    row.id, row.kind, row.owner, row.amount = shot.serial, shot.kind, shot.owner, shot.ticks
    row.x, row.y = shot.x + west, shot.y + south
    row.facing = facing_step(angle_of(shot.goal_x - shot.x, shot.goal_y - shot.y))
    if _sees_point(world, team, shot.goal_x, shot.goal_y):
        row.goal_x, row.goal_y = shot.goal_x + west, shot.goal_y + south
        if team == OBSERVER or sees(world, team, world.entities[shot.target]):
            row.target = shot.target


@entry
def observe_projectiles(world: World, team: int, out: Table[Row]) -> int:
    """Fill `out`, which is zeroed and has a row for each in flight. Returns how many are seen."""
    count = 0
    for place in range(world.clock.projectiles):
        shot = world.projectiles[place]
        if _sees_point(world, team, shot.x, shot.y):
            _show(world, team, shot, out[count])
            count += 1
    return count
