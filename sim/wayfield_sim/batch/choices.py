"""What a scenario's agents can meet and do: its kinds, the size of a unit list, and the actions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wayfield_protocol import orders
from wayfield_protocol.scenario import Placement, Scenario
from wayfield_sim.batch.state import Aim
from wayfield_sim.geometry import TURN

SPARE_SLOTS = 32  # for each player who can make more than it starts with

_COMPASS = ("east", "north", "west", "south")
_UNIT = (1,)


class Choice(NamedTuple):
    """An action. Its order's unit, and any target or point, are filled in when it is taken."""

    name: str
    order: orders.Order
    aim: Aim = Aim.NONE
    value: int = 0


def _placed(scenario: Scenario) -> list[Placement | orders.Spawn]:
    """What it starts with, and what its own orders make later."""
    spawns = (timed.order for timed in scenario.orders if isinstance(timed.order, orders.Spawn))
    return [*scenario.entities, *(each for each in spawns if each.kind in scenario.kinds)]


def _products(scenario: Scenario, kind: str) -> tuple[str, ...]:
    maker = scenario.kinds[kind]
    effects = (each for name in maker.abilities for each in scenario.abilities[name].effects)
    return *maker.builds, *maker.trains, *(each.summon for each in effects if each.summon)


def _listed(scenario: Scenario) -> list[tuple[int | None, str]]:
    """The owner and kind of all that the scenario itself puts in a unit list."""
    return [
        (each.owner, each.kind)
        for each in _placed(scenario)
        if each.owner is not None or scenario.kinds[each.kind].movement
    ]


def kinds_in_play(scenario: Scenario) -> list[str]:
    """Those that a unit list may come to hold, in the scenario's order."""
    found = list({kind for _, kind in _listed(scenario)})
    for kind in found:
        found += set(_products(scenario, kind)) - set(found)
    return [name for name in scenario.kinds if name in found]


def _all_kinds(scenario: Scenario) -> set[str]:
    return {each.kind for each in _placed(scenario)}.union(kinds_in_play(scenario))


def has_fixtures(scenario: Scenario) -> bool:
    """Whether a match can ever hold anything with a footprint, and so change its terrain."""
    return any(scenario.kinds[name].footprint for name in _all_kinds(scenario))


def slot_counts(scenario: Scenario, learners: Sequence[int]) -> tuple[int, int]:
    """Room for any learner's own entities, and for all the others."""
    listed = _listed(scenario)
    counts = Counter(owner for owner, _ in listed)
    for maker in {owner for owner, kind in listed if _products(scenario, kind)} - {None}:
        counts[maker] += SPARE_SLOTS
    own = [counts[player] for player in learners]
    return max(*own, 1), counts.total() - min(own)


def _casts(scenario: Scenario, name: str, own_slots: int, slots: int) -> Iterator[Choice]:
    match scenario.abilities[name].target:
        case "self":
            yield Choice(f"cast {name}", orders.Cast(_UNIT, name))
            return
        case "point":
            first, aim, cast = (
                0,
                Aim.SLOT_PLACE,
                orders.Cast(_UNIT, name, at=scenario.ground.origin),
            )
        case target:
            first = own_slots if target == "enemy" else 0
            aim, cast = Aim.SLOT, orders.Cast(_UNIT, name, target=1)
    for slot in range(first, slots):
        yield Choice(f"cast {name} {slot}", cast, aim, slot)


def fighting_choices(scenario: Scenario, own_slots: int, other_slots: int) -> Iterator[Choice]:
    yield Choice("none", orders.Stop(_UNIT))
    yield Choice("stop", orders.Stop(_UNIT))
    for way, name in enumerate(_COMPASS):
        move = orders.Move(_UNIT, scenario.ground.origin)
        yield Choice(f"move {name}", move, Aim.STEP, way * TURN // len(_COMPASS))
    for slot in range(own_slots, own_slots + other_slots):
        yield Choice(f"attack {slot}", orders.Attack(_UNIT, 1), Aim.FOE_SLOT, slot)
    known = (name for kind in kinds_in_play(scenario) for name in scenario.kinds[kind].abilities)
    for name in dict.fromkeys(known):
        yield from _casts(scenario, name, own_slots, own_slots + other_slots)


def working_choices(scenario: Scenario) -> Iterator[Choice]:
    """Those that need no slots, which the built-in opponent has too."""
    kinds = [scenario.kinds[name] for name in kinds_in_play(scenario)]
    present = _all_kinds(scenario)
    if any(kind.carries for kind in kinds):
        for number, (name, kind) in enumerate(scenario.kinds.items()):
            if kind.resource and name in present:
                yield Choice(f"harvest {name}", orders.Harvest(_UNIT, 1), Aim.SOURCE, number)
    for name in dict.fromkeys(name for kind in kinds for name in kind.trains):
        yield Choice(f"train {name}", orders.Train(_UNIT, name))
    for name in dict.fromkeys(name for kind in kinds for name in kind.builds):
        yield Choice(f"build {name}", orders.Build(_UNIT, name, scenario.ground.origin), Aim.HERE)
    for name, research in scenario.research.items():
        if present.intersection(research.buildings):
            yield Choice(f"research {name}", orders.Research(_UNIT, name))


def built_in_choices(scenario: Scenario) -> tuple[Choice, Choice]:
    """The opponent's march, and the placing of a unit at the start."""
    march = orders.AttackMove(_UNIT, scenario.ground.origin)
    place = orders.SetPosition(_UNIT, scenario.ground.origin)
    return Choice("march", march, Aim.HERE), Choice("place", place, Aim.HERE)
