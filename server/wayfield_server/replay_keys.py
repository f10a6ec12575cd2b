"""Keys with which those who were in a match may open its replay, once it is over."""

from pathlib import Path

from wayfield_server.access import new_token
from wayfield_server.match import Match
from wayfield_server.match_registry import MatchRegistry


class ReplayKeys:
    """A key lasts for as long as this process remembers its match's result."""

    def __init__(self, registry: MatchRegistry) -> None:
        self._registry = registry
        self._keys: dict[str, str] = {}  # by match
        self._replays: dict[str, tuple[str, Path]] = {}  # by key

    def key_to(self, match: Match) -> str:
        """Empty if the operator keeps the replays private."""
        if not self._registry.settings.shares_replays:
            return ""
        match_id = match.config.id
        if match_id not in self._keys:
            self._forget_old()
            key = self._keys[match_id] = new_token()
            self._replays[key] = match_id, match.replay
        return self._keys[match_id]

    def replay(self, key: str) -> Path | None:
        """Never that of a match still in play, since a replay shows what fog hides."""
        match_id, path = self._replays.get(key, ("", None))
        return path if match_id in self._registry.results else None

    def _forget_old(self) -> None:
        for match_id in self._keys.keys() - self._registry.matches - self._registry.results.keys():
            del self._replays[self._keys.pop(match_id)]
