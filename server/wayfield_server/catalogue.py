"""The maps that clients may choose. A client's text picks from this list and is never a path."""

import logging
import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path

import msgspec

from wayfield_maps.loading import SUFFIXES, bundled_names, load_scenario
from wayfield_protocol.errors import InputError
from wayfield_protocol.rule_changes import with_rules
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.text import printable
from wayfield_server.access import Denied
from wayfield_server.estimates import KEPT_MAP_SHARE, reading_seconds
from wayfield_server.logs import log
from wayfield_server.settings import Settings

_MAPS_KEPT = 8  # the last used


class Catalogue:
    """The bundled maps, the maps folder as it was at start-up, and the open match's map."""

    def __init__(self, settings: Settings) -> None:
        default, folder = settings.map, settings.maps
        if folder and not folder.is_dir():
            raise InputError(f"{folder}: not a folder of maps")
        self._sources = {name: name for name in bundled_names()}
        for path in sorted(folder.iterdir()) if folder else ():
            if path.is_dir() or path.suffix.lower() in SUFFIXES:
                self._sources[printable(path.stem)] = str(path)
        self.default = printable(Path(default).stem)
        self._sources[self.default] = default
        self._seconds = {each: reading_seconds(each) for each in self._sources.values()}
        self._given = {default: settings.scenario} if settings.scenario else {}
        self._kept: OrderedDict[tuple[str, int | None], AnyScenario] = OrderedDict()
        self._lock = threading.Lock()
        self._rules = settings.rules
        # A fault here is told to the operator, who may know of paths.
        changed = with_rules(self._load(default, settings.players), self._rules, "--set")
        self.open_scenario = with_fog(changed)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self._sources))

    def is_operators(self, name: str) -> bool:
        """Whether a map is of the operator's game. With a `map` of their own, no bundled one is."""
        bundled, sources = bundled_names(), self._sources
        return sources.get(name) not in bundled or sources[self.default] in bundled

    def reading_seconds(self, name: str, players: int | None) -> float:
        """The least that it will cost to `load` a map and encode it."""
        source = self._sources.get(name, "")
        share = KEPT_MAP_SHARE if (source, players) in self._kept else 1
        return share * self._seconds.get(source, 0)

    def load(self, name: str, players: int | None, rules: Mapping[str, object]) -> AnyScenario:
        """For a client. It reads files, so keep it off the event loop."""
        scenario = self._read(name, players)
        operators = self._rules if type(scenario) is type(self.open_scenario) else {}
        try:
            return with_fog(with_rules(scenario, {**operators, **rules}, "rules"))
        except InputError as error:
            raise Denied("bad_rules", str(error)) from None

    def _read(self, name: str, players: int | None) -> AnyScenario:
        if name not in self._sources:
            raise Denied("no_such_map", f"there is no map {name!r}; `list` gives the names")
        source = Path(self._sources[name])
        try:
            return self._load(self._sources[name], players)
        except (InputError, OSError) as error:
            log("bad_map", level=logging.WARNING, map=name, cause=error)
            cause = str(error)
            for folder in (source.parent.absolute(), source.parent):
                cause = cause.replace(f"{folder}{os.sep}", "")
            raise Denied("bad_map", cause) from None

    def _load(self, source: str, players: int | None) -> AnyScenario:
        key = source, players
        scenario = self._kept.get(key) or self._load_with_seats(source, players)
        with self._lock:
            self._kept[key] = scenario
            self._kept.move_to_end(key)
            if len(self._kept) > _MAPS_KEPT:
                self._kept.popitem(last=False)
        return scenario

    def _load_with_seats(self, source: str, players: int | None) -> AnyScenario:
        scenario = self._given.get(source) or load_scenario(source, players)
        if scenario.seats < (players or 1):
            have = f"it has starts or units for {scenario.seats}"
            raise InputError(f"{source}: cannot seat {players or 'any'} players: {have}")
        return with_fog(scenario)  # here too, so that it is done once for each map


def with_fog(scenario: AnyScenario) -> AnyScenario:
    """A hosted match has fog unless its rules say otherwise."""
    if getattr(scenario.rules, "fog", False) is None:
        rules = msgspec.structs.replace(scenario.rules, fog=True)
        return msgspec.structs.replace(scenario, rules=rules)
    return scenario
