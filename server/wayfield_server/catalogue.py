"""The maps that clients may choose. A client's text picks from this list and is never a path."""

import logging
import os
from functools import lru_cache
from pathlib import Path

import msgspec

from wayfield_maps.loading import SUFFIXES, bundled_names, load_scenario
from wayfield_protocol.errors import InputError
from wayfield_protocol.rulesets import AnyScenario
from wayfield_protocol.text import printable
from wayfield_server.access import Denied
from wayfield_server.logs import log


class Catalogue:
    """The bundled maps, the maps folder as it was at start-up, and the open match's map."""

    def __init__(self, default: str, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"{folder}: not a folder of maps")
        self._sources = {name: name for name in bundled_names()}
        for path in sorted(folder.iterdir()) if folder else ():
            if path.is_dir() or path.suffix.lower() in SUFFIXES:
                self._sources[printable(path.stem)] = str(path)
        self.default = printable(Path(default).stem)
        self._sources[self.default] = default
        self._load = lru_cache(maxsize=8)(load_for_hosting)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self._sources))

    def load_default(self, players: int | None) -> AnyScenario:
        """For the operator, who may be told of paths."""
        return self._load(self._sources[self.default], players)

    def load(self, name: str, players: int | None) -> AnyScenario:
        """For a client. It reads files, so keep it off the event loop."""
        if name not in self._sources:
            raise Denied("no_such_map", f"there is no map {name!r}; `list` gives the names")
        source = Path(self._sources[name])
        try:
            return self._load(str(source), players)
        except (InputError, OSError) as error:
            log("bad_map", level=logging.WARNING, map=name, cause=error)
            cause = str(error)
            for folder in (source.parent.absolute(), source.parent):
                cause = cause.replace(f"{folder}{os.sep}", "")
            raise Denied("bad_map", cause) from None


def load_for_hosting(source: str, players: int | None) -> AnyScenario:
    """A scenario with enough players for the seats, and with fog unless it says otherwise."""
    scenario = load_scenario(source, players)
    if len(scenario.players) < (players or 1):
        have = f"it has starts or units for {len(scenario.players)}"
        raise InputError(f"{source}: cannot seat {players or 'any'} players: {have}")
    if getattr(scenario.rules, "fog", False) is None:
        rules = msgspec.structs.replace(scenario.rules, fog=True)
        return msgspec.structs.replace(scenario, rules=rules)
    return scenario
