"""What a crowd model must do, and the one place where the match's model is chosen."""

from wayfield_sim.compiler.jit import kernel
from wayfield_sim.movement.flow import fetching
from wayfield_sim.movement.flow import model as flow
from wayfield_sim.movement.flow import moves as flow_moves
from wayfield_sim.movement.flow import solids as flow_solids
from wayfield_sim.movement.flow import walking as flow_walking
from wayfield_sim.movement.legs import Status
from wayfield_sim.movement.solid import model as solid
from wayfield_sim.movement.solid import walking as solid_walking
from wayfield_sim.world.fixed import Policy
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World


@kernel
def _flows(world: World) -> bool:
    return world.settings.policy == Policy.FLOW


@kernel
def moves_in_turn(world: World) -> bool:
    """Whether a unit steps in its own turn, and not together with all the others."""
    return not _flows(world)


@kernel
def fetch_for_turns(world: World, index: int) -> None:
    """Begin to fetch what the turns after this entity's will read. It changes nothing."""
    if _flows(world):
        fetching.fetch_for_turns(world, index)


@kernel
def begin_turn(world: World, unit: Entity) -> bool:
    """Call before each unit's turn. True if it spends the tick on others, and not on its order."""
    return not _flows(world) and solid.begin_turn(world, unit)


@kernel
def end_turn(world: World, unit: Entity, own_turn: bool) -> bool:
    return flow.end_turn(world, unit) if _flows(world) else solid.end_turn(world, unit, own_turn)


@kernel
def end_tick(world: World) -> None:
    """Call once every unit has had its turn."""
    if _flows(world):
        flow_moves.end_tick(world)


@kernel
def begin_order(world: World, unit: Entity) -> None:
    if not _flows(world):
        solid.begin_order(world, unit)


@kernel
def begin_leg(world: World, unit: Entity) -> None:
    if _flows(world):
        flow.begin_leg(world, unit)
    else:
        solid.begin_leg(world, unit)


@kernel
def halt(world: World, unit: Entity) -> None:
    """The unit is about to stand, if it is not standing already."""
    if _flows(world):
        flow.halt(world, unit)
    else:
        solid.halt(world, unit)


@kernel
def follow_route(world: World, unit: Entity, reach: int) -> Status:
    """Walk up to `reach` along the route, which is ready. UNDER_WAY or CROWDED."""
    if _flows(world):
        return flow_walking.follow_route(world, unit, reach)
    return solid_walking.follow_route(world, unit, reach)


@kernel
def walk_at_aim(world: World, unit: Entity, reach: int) -> None:
    """Walk up to `reach` at the aim, with no route."""
    if _flows(world):
        flow_solids.walk_at_aim(world, unit, reach)
    else:
        solid_walking.walk_at_aim(world, unit, reach)


@kernel
def insist(world: World, unit: Entity) -> None:
    """The unit is crowded out, but its goal does not let it settle short."""
    if not _flows(world):
        solid.insist(world, unit)


@kernel
def note_jump(world: World, unit: Entity) -> None:
    if not _flows(world):
        solid.note_jump(world, unit)


@kernel
def check_overlap(world: World, unit: Entity, tick: int) -> None:
    """From this tick, a unit that is solid gets clear of any other that it stands in."""
    if _flows(world):
        flow.check_overlap(world, unit, tick)
    else:
        solid.check_overlap(world, unit, tick)


@kernel
def is_jostled(world: World, unit: Entity) -> bool:
    """Whether others have hindered it for so long that another goal is worth a try."""
    return flow.is_jostled(world, unit) if _flows(world) else solid.is_jostled(world, unit)
