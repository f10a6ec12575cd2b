"""The tables of one team's view, or an observer's, as deltas."""

from wayfield_protocol.snapshots import Delta, no_rows
from wayfield_server import deltas
from wayfield_sim.game import GameEngine

Tables = tuple[Delta, Delta | None, Delta | None]
"""The entities, the queues if there is anything to say of them, and any shots in flight."""


class TeamTables:
    """Each form is made once in a tick, however many of the team ask for it."""

    def __init__(self, game: GameEngine, player: int | None) -> None:
        self._game = game
        self._player = player
        self.stream = deltas.DeltaStream(game, player)
        self._queues = no_rows()
        self._tick = -1
        self._changes: Tables
        self._whole: Tables | None = None

    def changes(self, tick: int) -> Tables:
        """Since the last tick at which it was asked for anything."""
        if tick != self._tick:
            before, now = self._queues, self._game.observe_queues(self._player)
            unchanged = now is before or now.tobytes() == before.tobytes()
            shots = deltas.whole(self._game.observe_projectiles(self._player))
            queues = None if unchanged else deltas.encode(before, now)
            self._changes = self.stream.next(), queues, shots
            self._tick, self._queues, self._whole = tick, now, None
        return self._changes

    def whole(self, tick: int) -> Tables:
        entities, _, shots = self.changes(tick)  # since the next delta follows this tick
        if self._whole is None:
            if not entities.keyframe:
                entities = deltas.encode(None, self._game.observe(self._player))
            self._whole = entities, deltas.whole(self._queues), shots
        return self._whole
