"""An empty world, with everything that its scenario fixes filled in."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from wayfield_protocol.codes import MoveClass
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import FINE, ORDER_QUEUE_MAX, REVEALS_MAX, TICKS_PER_SECOND
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import NO_WATER, Ground, Scenario
from wayfield_sim.compiler.store import Pool, as_array, dtype_of, grow
from wayfield_sim.geometry import FINE_CELL, TURN, degrees
from wayfield_sim.movement.pace import PACE_SLOTS
from wayfield_sim.movement.slots import SLOTS_HALF_WIDTH
from wayfield_sim.routing.hulls import make_hulls
from wayfield_sim.routing.service import make_routes
from wayfield_sim.setup.combat_tables import CombatNumbers
from wayfield_sim.setup.economy import Prices, resource_tables, win_tables
from wayfield_sim.setup.shapes import Shapes, outline
from wayfield_sim.terrain.grid import make_terrain
from wayfield_sim.world.capacity import reserve_entities
from wayfield_sim.world.crowd import solid_tuning
from wayfield_sim.world.crowd.flow import make_crowd
from wayfield_sim.world.crowd.survey import make_survey
from wayfield_sim.world.fights import make_fights
from wayfield_sim.world.fixed import Outline, Policy, Traits
from wayfield_sim.world.idsets import WORDS
from wayfield_sim.world.space import make_space
from wayfield_sim.world.store import World
from wayfield_sim.world.vision import make_vision, sight_in_tiles

_DISTANCES = ("radius", "gate_reach", "range", "acquire", "tree_reach")
_ID_SETS = ("living", "awake", "idle_fighters", "edited", "stale_rows", "stale_memories", "upkept")


def _body(kind: Kind) -> tuple[MoveClass, int]:
    return MoveClass[(kind.movement or "ground").upper()], kind.radius * FINE


def _traits(
    kind: Kind, body: int, shape: int, resources: tuple[str, ...], combat: Mapping[str, int]
) -> tuple[Any, ...]:
    """A kind's row. A trait that is not converted here is the kind's field of the same name."""
    converted = {name: getattr(kind, name) * FINE for name in _DISTANCES} | {
        **combat,
        "mobile": kind.movement is not None,
        "move_class": _body(kind)[0],
        "body": body,
        "shape": shape,
        "step": kind.speed * FINE // TICKS_PER_SECOND,
        "turn": round(kind.turn_rate * TURN / math.tau),
        "window": degrees(kind.window),
        "sight": sight_in_tiles(kind.sight),
        "builder": bool(kind.builds),
        "trainer": bool(kind.trains),
        "accepts": sum(1 << resources.index(name) for name in set(kind.accepts)),
        "resource": resources.index(kind.resource or ""),
        "worker": bool(kind.movement and kind.carries),
        "amount": kind.amount if kind.resource else 0,
    }
    names = dtype_of(Traits).names
    return tuple(converted[name] if name in converted else getattr(kind, name) for name in names)


def _corners(ground: Ground, stored: bytes, absent: int) -> np.typing.NDArray[np.int16]:
    if not stored:
        return np.full(ground.corner_shape, absent, np.int16)
    return np.frombuffer(stored, "<i2").reshape(ground.corner_shape).copy()


def build_world(scenario: Scenario, seed: int, rows: int) -> tuple[World, list[int]]:
    """An empty world with room for `rows` ids, and the shape of each of the scenario's entities."""
    ground, kinds = scenario.ground, list(scenario.kinds.values())
    width, height = ground.width * FINE_CELL, ground.height * FINE_CELL
    teams = max(scenario.teams, default=-1) + 1
    bodies = list(dict.fromkeys(_body(kind) for kind in kinds if kind.movement)) or [
        _body(kinds[0])
    ]
    shapes, prices, resources = Shapes(), Prices(scenario), names_by_code(scenario.resources)
    numbers = CombatNumbers(scenario)
    traits = [
        _traits(
            kind,
            bodies.index(_body(kind)) if kind.movement else 0,
            shapes.number(kind.footprint),
            resources,
            numbers.traits(name, kind),
        )
        for name, kind in scenario.kinds.items()
    ]
    combat = numbers.tables(prices)
    copies = 1 + len(scenario.players) * bool(scenario.research)
    placed = [
        shapes.number(each.footprint or scenario.kinds[each.kind].footprint, each.facing)
        for each in scenario.entities
    ]
    costs = (
        np.frombuffer(ground.costs, np.uint8).reshape(-1, ground.width) if ground.costs else None
    )
    terrain = make_terrain(ground.grid(), costs, bodies, shapes.grids)
    makes = [[name in kind.builds + kind.trains for name in scenario.kinds] for kind in kinds]
    world = World(
        players=len(scenario.players) + 1,
        teams=teams + 1,
        reveals=REVEALS_MAX,
        memories=(0, max(teams, 1)),
        queues=(0, ORDER_QUEUE_MAX),
        routes=make_routes(terrain, teams + 1, scenario.rules),
        traits=np.array(traits * copies, dtype_of(Traits)),
        combat=combat,
        timers=(0, max(combat.sizes.first_buff_timer + combat.sizes.buffs, 1)),
        research=(max(len(scenario.players), 1), max(len(scenario.research), 1)),
        makes=np.array(makes, np.uint8),
        outlines=np.array([outline(grid) for grid in shapes.grids], dtype_of(Outline)),
        team_of=np.array([*scenario.teams, teams], np.int64),
        ground_z=_corners(ground, ground.heights, 0),
        water_z=_corners(ground, ground.water, NO_WATER),
        terrain=terrain,
        space=make_space(width, height, teams + 1),
        vision=make_vision(width, height, teams + 1),
        hulls=make_hulls(),
        survey=make_survey(),
        crowd=make_crowd(),
        fights=make_fights(width, height),
        paces=PACE_SLOTS,
        slots=(2 * SLOTS_HALF_WIDTH + 1,) * 2,
        **resource_tables(scenario),
        **win_tables(scenario, prices, teams),
        **prices.tables(len(scenario.players) + 1),  # after every price is added
        **dict.fromkeys(_ID_SETS, WORDS),
    )
    reserve_entities(world, rows + 1)
    grow(world, Pool.EVENTS, 1)
    _settle(world, scenario, seed)
    return world, placed


def _settle(world: World, scenario: Scenario, seed: int) -> None:
    settings, ground, rules = world.settings, scenario.ground, scenario.rules
    settings.seed = seed
    settings.width, settings.height = ground.width * FINE_CELL, ground.height * FINE_CELL
    settings.origin_x, settings.origin_y = (each * FINE for each in ground.origin)
    settings.players, settings.teams = len(scenario.players), len(world.teams) - 1
    traits = as_array(world.traits)
    settings.acquire_range_max = max(traits["acquire"].max(), traits["range"].max())
    settings.policy = Policy[rules.crowd_policy.upper()]
    solid_tuning.tune(world.solid_tuning, solid_tuning.POLICIES.get(rules.crowd_policy, {}))
    settings.worker_collision = rules.worker_collision
    settings.fog, settings.victory = bool(rules.fog), rules.victory
    settings.wins = len(scenario.wins)
