"""Checking that every name in a scenario's tables stands for something."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from wayfield_protocol.combat_references import check_combat
from wayfield_protocol.kinds import Kind
from wayfield_protocol.mistakes import check_acyclic, check_known
from wayfield_protocol.resources import check_names
from wayfield_protocol.wins import Win

if TYPE_CHECKING:
    from wayfield_protocol.scenario import Scenario


def check_references(scenario: "Scenario") -> None:
    """Raises `ValueError`, naming the key and the likely fix."""
    check_names(scenario.resources)
    check_combat(scenario)
    for key, names in resource_uses(scenario):
        for name in names:
            check_known(key, name, scenario.resources, "resource", "add it to `resources`")
    for name, kind in scenario.kinds.items():
        _check_products(f"kinds.{name}", kind, scenario)
        _check_chop(f"kinds.{name}", kind, scenario)
    _check_requirements(scenario)
    for number, win in enumerate(scenario.wins, 1):
        _check_win(f"win {number}", win, scenario)


def resource_uses(scenario: "Scenario") -> Iterator[tuple[str, Iterable[str]]]:
    """Each key that can name resources, with those that it does."""
    for name, kind in scenario.kinds.items():
        yield f"kinds.{name}.cost", kind.price
        yield f"kinds.{name}.loads", kind.carries
        yield f"kinds.{name}.accepts", kind.accepts
        yield f"kinds.{name}.resource", (kind.resource,) if kind.resource else ()
    for name, research in scenario.research.items():
        yield f"research.{name}.cost", research.cost
    for name, ability in scenario.abilities.items():
        yield f"abilities.{name}.cost", ability.cost
    for seat, player in enumerate(scenario.players):
        yield f"player {seat}: stock", player.holdings
    for number, win in enumerate(scenario.wins, 1):
        yield f"win {number}: stock", getattr(win, "stock", ())


def check_kinds(key: str, names: Iterable[str], scenario: "Scenario") -> None:
    for name in names:
        check_known(key, name, scenario.kinds, "kind", f"add a [kinds.{name}] table")


def _check_products(key: str, kind: Kind, scenario: "Scenario") -> None:
    check_kinds(f"{key}.builds", kind.builds, scenario)
    check_kinds(f"{key}.trains", kind.trains, scenario)
    for made in (*kind.builds, *kind.trains):
        if (made in kind.trains) != (scenario.kinds[made].movement is not None):
            wrong, right = ("trains", "builds") if made in kind.trains else ("builds", "trains")
            raise ValueError(
                f"{key}.{wrong}: units are trained and buildings built: `{made}` "
                f"belongs in a kind's `{right}`"
            )


def _check_chop(key: str, kind: Kind, scenario: "Scenario") -> None:
    for name, source in scenario.kinds.items() if kind.carries and not kind.chop else ():
        if source.is_tree and source.resource in kind.carries:
            raise ValueError(f"{key} has a load of what `{name}` gives by the blow; set its `chop`")


def _prerequisites(scenario: "Scenario") -> dict[str, tuple[str, tuple[str, ...]]]:
    """Whatever can be required, by name: the key of its own `requires`, and what that lists."""
    kinds, research = scenario.kinds.items(), scenario.research.items()
    return {name: (f"kinds.{name}.requires", each.requires) for name, each in kinds} | {
        name: (f"research.{name}.requires", each.requires) for name, each in research
    }


def _check_requirements(scenario: "Scenario") -> None:
    known = _prerequisites(scenario)
    abilities = [(f"abilities.{n}.requires", a.requires) for n, a in scenario.abilities.items()]
    for key, names in (*known.values(), *abilities):
        for name in names:
            check_known(key, name, known, "kind or research", "add a table for it")
    needs = {name: names for name, (_, names) in known.items() if names}
    check_acyclic(needs, lambda name: known[name][0])


def _check_win(place: str, win: Win, scenario: "Scenario") -> None:
    kinds: tuple[str, ...] = getattr(win, "kinds", ())
    check_kinds(f"{place}: kinds", kinds, scenario)
    for player in win.players:
        if player >= len(scenario.players):
            raise ValueError(f"{place}: players: there is no player {player}; they count from 0")
    region = getattr(win, "region", None)
    if region is None:
        return
    check_known(f"{place}: region", region, scenario.regions, "region", "add it under [regions]")
    for name in kinds:
        if not scenario.kinds[name].movement:
            raise ValueError(f"{place}: kinds: only units count in a region; remove `{name}`")
