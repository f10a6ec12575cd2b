"""Armour, weapons, research and abilities for a soak's scenario, drawn at random."""

import random

from msgspec.structs import replace

from wayfield_protocol.abilities import Ability, Effect
from wayfield_protocol.kinds import Kind
from wayfield_protocol.research import ResearchItem
from wayfield_protocol.scenario import Scenario
from wayfield_protocol.stats import Stats

_CASTERS = ("peasant", "archer", "knight", "gryphon", "myrmidon", "tower", "town_hall")


def with_combat_rules(scenario: Scenario, dice: random.Random) -> Scenario:
    """The same match, whose bundled kinds use every rule of combat that data can give."""
    abilities = _abilities(dice)
    kinds = {name: _armed(kind, dice) for name, kind in scenario.kinds.items()}
    for name in _CASTERS:
        own = tuple(dice.sample(list(abilities), dice.randint(1, 4)))
        energy = dice.choice((15, 100))
        kinds[name] = replace(kinds[name], abilities=own, energy=energy, energy_regen=1.5)
    kinds["knight"] = replace(kinds["knight"], armour_type="heavy")
    kinds["archer"] = replace(kinds["archer"], damage_type="pierce")
    kinds["siege_engine"] = replace(kinds["siege_engine"], range=600, min_range=200, homing=False)
    table = {"pierce": {"heavy": dice.choice((0.0, 0.5, 2.0))}}
    research = _research(dice, kinds)
    return replace(
        scenario, kinds=kinds, damage_table=table, research=research, abilities=abilities
    )


def _armed(kind: Kind, dice: random.Random) -> Kind:
    if not kind.damage:
        return kind
    return replace(
        kind,
        armour=dice.choice((0, 0, 3)),
        regen=dice.choice((0, 0.25, 2)),
        projectile_speed=dice.choice((0, 300, 900)) if kind.range > 100 else 0,
        splash=dice.choice((0, 0, 120)),
        friendly_fire=dice.random() < 0.3,
    )


def _research(dice: random.Random, kinds: dict[str, Kind]) -> dict[str, ResearchItem]:
    units = tuple(name for name, kind in kinds.items() if kind.movement)
    at, ticks = ("town_hall", "barracks"), dice.choice((1, 40, 200))
    return {
        "steel": ResearchItem(
            at, {"gold": 50}, ticks, (*units, "tower"), Stats(damage=4, armour=1)
        ),
        "boots": ResearchItem(at, {"lumber": 30}, ticks, units, scale=Stats(speed=1.3, sight=1.5)),
        "masonry": ResearchItem(at, {}, ticks, at, Stats(hp=400), requires=("steel",)),
    }


def _abilities(dice: random.Random) -> dict[str, Ability]:
    slow = Effect(scale=Stats(speed=0.5, cooldown=1.5), add=Stats(regen=-3), ticks=60)
    rage = Effect(add=Stats(hp=100, speed=120, range=50), ticks=40)
    abilities = {
        "heal": Ability("friend", (Effect(heal=40),), 300, 30, 10),
        "bolt": Ability("enemy", (Effect(damage=30, damage_type="pierce"), slow), 500, 80, 60),
        "storm": Ability("point", (Effect(damage=25, affects="all"),), 700, 150, 25, area=250),
        "rage": Ability("self", (rage,), 0, 100, 20, {"gold": 5}, dice.choice((0, 300))),
        "call": Ability("point", (Effect(summon="footman", count=2, ticks=150),), 200, 400),
    }
    return {name: replace(each, autocast=dice.random() < 0.6) for name, each in abilities.items()}
