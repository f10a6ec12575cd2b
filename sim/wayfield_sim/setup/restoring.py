"""Filling an empty world from a saved state, which may come from anyone."""

from collections.abc import Mapping

import numpy as np

from wayfield_protocol.codes import OrderType, Phase
from wayfield_protocol.errors import InputError
from wayfield_protocol.scenario import Scenario
from wayfield_sim import declared
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Pool, as_array, unwrap
from wayfield_sim.geometry import CELL_SHIFT, HALF_CELL
from wayfield_sim.routing.service import rebuild_routes, route_limits
from wayfield_sim.setup.empty_world import build_world
from wayfield_sim.setup.indexing import index_fixtures, prepare_routing
from wayfield_sim.world.capacity import reserve_entities
from wayfield_sim.world.commit import commit
from wayfield_sim.world.lifecycle import index
from wayfield_sim.world.records import CAPACITY, NEUTRAL, Id, ResearchState
from wayfield_sim.world.reveals import restore_reveals
from wayfield_sim.world.stats import derive_kind, derive_profile
from wayfield_sim.world.store import World, edit, traits_of


@kernel
def _derive_stats(world: World) -> None:
    sizes = world.combat.sizes
    for player in range(world.settings.players):
        for research in range(sizes.research):
            done = world.research[player, research] == ResearchState.DONE
            world.unlocked[player, sizes.kinds + research] = done
        for kind in range(sizes.player_rows):
            derive_kind(world, player, kind)
    for number in range(1, world.clock.rows):
        derive_profile(world, world.entities[number])


@entry
def rebuild(world: World) -> None:
    _derive_stats(world)
    index_fixtures(world)
    for number in range(1, world.clock.rows):
        entity = edit(world, number)
        if traits_of(world, entity).mobile:
            index(world, entity)
        if entity.alive and not world.fixtures[number].work_left:
            world.unlocked[entity.owner, entity.kind] += 1
    prepare_routing(world)
    rebuild_routes(world.routes, world.terrain)
    digests = world.digests
    digests.entities = digests.fixtures = digests.walks = digests.solids = digests.flows = 0
    digests.vitals = 0
    world.counters.victory_check_due = True
    restore_reveals(world)
    commit(world, False)


def _footprints_stray(world: World) -> bool:
    """Whether any footprint is not where `corner_of` puts it. A unit's row has none."""
    rows = world.clock.rows
    entities, fixtures = as_array(world.entities)[:rows], as_array(world.fixtures)[:rows]
    sizes = as_array(world.terrain.shapes)[fixtures["shape"]]
    fixed = ~as_array(world.traits)["mobile"][entities["kind"]] & (entities["id"] > 0)
    for axis, side in (("x", "width"), ("y", "height")):
        corners = (entities[axis] - (sizes[side] - 1) * HALF_CELL) >> CELL_SHIFT
        if (fixtures[f"cell_{axis}"] != corners * fixed).any():
            return True
    return False


def _highest_id(world: World) -> int:
    """The highest that any field of the state refers to."""
    (any_id,) = unwrap(Id)[1]
    return max(
        int(member.in_use()[field].max(initial=0))
        for member in declared.state_of(world)
        for field, hint in member.fields().items()
        if any_id in unwrap(hint)[1]
    )


def _products_stray(world: World) -> bool:
    """Whether an order names a kind, research or ability that is not in that table."""
    entities = as_array(world.entities)[: world.clock.rows]
    tasks = as_array(world.queues)[: world.clock.queue_rows]
    counts = np.full(len(OrderType), world.combat.sizes.kinds)
    counts[[OrderType.RESEARCH, OrderType.CAST]] = (
        len(world.combat.research),
        len(world.combat.abilities),
    )
    training = entities[entities["phase"] == Phase.TRAINING]
    unowned = entities[entities["owner"] == NEUTRAL]
    queued = tasks[np.minimum(unowned["queue_row"], len(tasks) - 1)]["order"]
    pending = np.arange(queued.shape[1]) < unowned["queued"][:, None]
    return bool(
        any((each["product"] >= counts[each["order"]]).any() for each in (entities, tasks))
        or (training["order"] != OrderType.TRAIN).any()
        or OrderType.RESEARCH in (*unowned["order"], *queued[pending])
    )


def _check_identities(world: World) -> None:
    """Refuse what ranges alone let through, but kernels rely on."""
    rows = world.clock.rows
    entities = as_array(world.entities)[:rows]
    if (
        not rows
        or not 0 < world.clock.queue_rows <= min(rows, CAPACITY - 1)
        or _footprints_stray(world)
        or _products_stray(world)
        or any(entities[:1].tobytes())
        or (entities["id"] != np.arange(rows)).any()
        or (entities["team"] != as_array(world.team_of)[entities["owner"]])[1:].any()
        or _highest_id(world) >= rows
        or entities["queue_row"].max() >= world.clock.queue_rows
    ):
        raise InputError("saved state: its entities contradict each other")


def restored_world(
    scenario: Scenario, seed: int, arrays: Mapping[str, declared.SavedArray]
) -> World:
    world, _ = build_world(scenario, seed, 1)
    reserve_entities(world, declared.rows_saved(world, arrays, Pool.ENTITIES) + 1)
    limits = route_limits(world.routes, world.terrain) | {
        "x": world.settings.width,
        "y": world.settings.height,
        "entities": len(world.entities),
        "kinds": len(scenario.kinds),
        "products": max(len(scenario.kinds), len(scenario.research), len(scenario.abilities)),
        "shapes": len(world.outlines),
        "bodies": len(world.terrain.bodies),
        "players": world.settings.players,
        "teams": len(world.teams),
        "resources": len(world.resources),
    }
    declared.load(world, arrays, limits)
    _check_identities(world)
    rebuild(world)
    return world
