"""Filling an empty world with a scenario's entities."""

import numpy as np

from wayfield_protocol.errors import InputError
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import Placement, Scenario
from wayfield_sim.behaviours.objectives import note_what_stands
from wayfield_sim.commands.encoding import to_fine
from wayfield_sim.compiler.jit import entry, kernel
from wayfield_sim.compiler.store import Record, Table, dtype_of
from wayfield_sim.geometry import TURN, degrees
from wayfield_sim.movement.occupancy import is_vacant
from wayfield_sim.movement.placing import unstuck
from wayfield_sim.movement.service import check_footing, check_overlap
from wayfield_sim.setup.empty_world import build_world
from wayfield_sim.setup.indexing import index_fixtures, prepare_routing
from wayfield_sim.terrain.fit import fits
from wayfield_sim.world.commit import commit
from wayfield_sim.world.fog import remember
from wayfield_sim.world.lifecycle import count_for_owner, create, index, set_shape
from wayfield_sim.world.records import NEUTRAL, Entity
from wayfield_sim.world.store import World, traits_of

UNPLACED_MAX = 1024  # units with no room near their place; a pile of them costs its size squared
_DEFAULT = -(1 << 40)


class Placed(Record):
    """A `Placement` in the sim's units. What it leaves out is _DEFAULT."""

    kind: int
    owner: int
    x: int
    y: int
    shape: int
    facing: int
    amount: int
    hp: int
    exit_x: int
    exit_y: int
    z: int


@kernel
def _place(world: World, placed: Placed) -> None:
    entity = create(world, placed.kind, placed.owner, placed.x, placed.y)
    traits, site = traits_of(world, entity), world.fixtures[entity.id]
    if placed.facing != _DEFAULT:
        entity.facing = placed.facing
    if placed.hp != _DEFAULT:
        entity.hp = placed.hp
    if placed.amount != _DEFAULT and traits.resource:
        entity.amount = placed.amount
    if not traits.mobile:
        set_shape(world, entity, placed.shape)
        if placed.exit_x != _DEFAULT:
            site.exit_x, site.exit_y, site.has_exit = placed.exit_x, placed.exit_y, True
        if placed.z != _DEFAULT:
            site.deck_z = placed.z
    count_for_owner(world, entity, 1)


@kernel
def _find_footing(world: World, unit: Entity) -> bool:
    """Move a unit off a wall or another unit. A wisp may start in a tree."""
    traits, found = traits_of(world, unit), True
    in_tree = traits.lives_in_tree and not fits(world.terrain, traits.body, unit.x, unit.y)
    if not (in_tree or is_vacant(world, unit.id, traits, unit.x, unit.y)):
        found, unit.x, unit.y = unstuck(world, unit.id, traits, unit.x, unit.y)
    index(world, unit)
    check_footing(world, unit)
    if not found:
        check_overlap(world, unit, 0)
    return found


@entry
def populate(world: World, placements: Table[Placed]) -> int:
    """Returns 0, or the id at which too many units had found no room."""
    world.clock.rows = world.clock.queue_rows = 1
    for place in range(len(placements)):
        _place(world, placements[place])
    index_fixtures(world)
    unplaced = 0
    for number in range(1, world.clock.rows):
        entity = world.entities[number]
        if traits_of(world, entity).mobile:
            unplaced += not _find_footing(world, entity)
            if unplaced > UNPLACED_MAX:
                return number
        elif world.settings.fog and entity.owner == NEUTRAL:
            for team in range(world.settings.teams):
                remember(world, team, entity)
    prepare_routing(world)
    note_what_stands(world)
    commit(world, False)
    return 0


def _encode(scenario: Scenario, kind: int, entity: Placement, shape: int) -> tuple[int, ...]:
    return (  # in the order of Placed's fields
        kind,
        NEUTRAL if entity.owner is None else entity.owner,
        *to_fine(scenario.ground, entity.at),
        shape,
        _DEFAULT if entity.facing is None else degrees(entity.facing) % TURN,
        _DEFAULT if entity.amount is None else entity.amount,
        _DEFAULT if entity.hp is None else entity.hp,
        *((_DEFAULT, _DEFAULT) if entity.exit is None else to_fine(scenario.ground, entity.exit)),
        _DEFAULT if entity.z is None else round(entity.z),
    )


def new_world(scenario: Scenario, seed: int) -> World:
    """The scenario's world at tick 0."""
    # With the room that its first tick will ask for, so that no tick need copy the tables at once.
    units = sum(scenario.kinds[entity.kind].movement is not None for entity in scenario.entities)
    world, shapes = build_world(scenario, seed, len(scenario.entities) + units + 1)
    for seat, player in enumerate(scenario.players):
        for name, amount in player.holdings.items():
            world.stocks[seat, names_by_code(scenario.resources).index(name)].amount = amount
    kinds = {name: number for number, name in enumerate(scenario.kinds)}
    rows = [
        _encode(scenario, kinds[entity.kind], entity, shape)
        for entity, shape in zip(scenario.entities, shapes, strict=True)
    ]
    placements: Table[Placed] = np.array(rows, dtype_of(Placed))  # type: ignore[assignment]
    if last := populate(world, placements):
        raise InputError(
            f"entity {last}: over {UNPLACED_MAX:,} units have no room where they stand"
        )
    return world
