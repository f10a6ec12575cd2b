"""A random economy for a generated scenario: more resources, requirements and ways to win."""

import random

from msgspec.structs import replace

from wayfield_protocol import wins
from wayfield_protocol.fields import checked
from wayfield_protocol.kinds import Kind, Kinds
from wayfield_protocol.limits import CELL
from wayfield_protocol.scenario import Placement, Region, Scenario

_OWN = ("stone", "berries")
_SOURCES = ("quarry", "bush", "gold_tree", "woodpile")
_CHANGED_TREES_SHARE = 0.3


def with_own_economy(scenario: Scenario, dice: random.Random) -> Scenario:
    """Some trees become other sources of the same shape, so the map's ways stay as they are."""
    (west, south), ground = scenario.ground.origin, scenario.ground
    x, y = west + ground.width * CELL // 2, south + ground.height * CELL // 2
    changed = replace(
        scenario,
        resources=("gold", "lumber", *_OWN),
        kinds=_kinds(scenario.kinds, dice),
        entities=tuple(_maybe_changed(each, dice) for each in scenario.entities),
        players=tuple(replace(each, stock=_amounts(dice, 200)) for each in scenario.players),
        regions={"middle": Region((x - 300, y - 300), (x + 300, y + 300))},
        wins=tuple(dice.sample(_WINS, dice.randint(0, 2))),
    )
    return checked(changed, Scenario, scenario.name)


def _amounts(dice: random.Random, most: int) -> dict[str, int]:
    return {name: dice.randint(1, most) for name in _OWN}


def _kinds(kinds: Kinds, dice: random.Random) -> Kinds:
    def changed(name: str, **keys: object) -> tuple[str, Kind]:
        return name, replace(kinds[name], **keys)

    tree, hall = kinds["tree"], kinds["town_hall"]
    sources = {
        "quarry": replace(tree, resource="stone", gather="mine", capacity=2),
        "bush": replace(tree, resource="berries", gather="tree"),
        "gold_tree": replace(tree, resource="gold", gather="tree"),
        "woodpile": replace(tree, gather="mine"),
    }
    changes = (
        changed("peasant", loads=_amounts(dice, 12)),
        changed("wisp", loads={"berries": 3}),
        changed("town_hall", accepts=(*hall.accepts, *dice.sample(_OWN, dice.randint(1, 2)))),
        changed("lumber_mill", accepts=("lumber", *_OWN)),
        changed("tower", cost=_amounts(dice, 40), requires=("barracks",)),
        changed("knight", cost=_amounts(dice, 40), requires=("farm", "lumber_mill")),
        changed("farm", cost={"stone": dice.randint(1, 80)}),
        changed("archer", cost={"berries": 5}),
    )
    return kinds | sources | dict(changes)


def _maybe_changed(entity: Placement, dice: random.Random) -> Placement:
    changes = entity.kind == "tree" and dice.random() < _CHANGED_TREES_SHARE
    return replace(entity, kind=dice.choice(_SOURCES)) if changes else entity


# Hard enough that most matches run their length.
_WINS: tuple[wins.Win, ...] = (
    wins.HoldRegion("middle", 1500),
    wins.HoldRegion("middle", 800, kinds=("footman", "peasant"), in_a_row=True),
    wins.ReachRegion("middle", 40),
    wins.CollectStock({"gold": 6000, "stone": 300}),
    wins.OwnKinds(("barracks", "tower"), count=6, ticks=300),
    wins.DestroyKinds(("town_hall",)),
    wins.ProtectKinds(("town_hall", "peasant")),
    wins.Survive(2500, players=(0,)),
)
