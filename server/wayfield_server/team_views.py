"""The tables of one team's view, or an observer's, as deltas."""

from wayfield_protocol.game_data import VarValue
from wayfield_protocol.snapshots import Delta, no_rows
from wayfield_sim import deltas
from wayfield_sim.game import GameEngine

Tables = tuple[Delta, Delta | None, dict[str, VarValue] | None, Delta | None]
"""The entities, and then the queues, public vars and shots if there is anything to say of them."""


class TeamTables:
    """Each form is made once in a tick, however many of the team ask for it."""

    def __init__(self, game: GameEngine, player: int | None) -> None:
        self._game = game
        self._player = player
        self.watch = game.watch(player)
        self._extras: object = None
        self._queues, self._vars = no_rows(), game.public_vars
        self._tick = -1
        self._made: Tables | None = None  # the changes in that tick
        self._whole: Tables | None = None

    def changes(self, tick: int) -> Tables:
        """Since the last tick at which it was asked for anything."""
        if tick != self._tick:
            self._tick, self._whole, extras = tick, None, self._game.extras_key()
            if extras == self._extras:
                self._made = self.watch.next(), None, None, None
            else:
                self._extras, self._made = extras, self._all_changes()
        assert self._made is not None
        return self._made

    def _all_changes(self) -> Tables:
        game, before = self._game, self._queues
        self._queues = now = game.observe_queues(self._player)
        unchanged = now is before or now.tobytes() == before.tobytes()
        queues = None if unchanged else deltas.encode(before, now)
        public = None if game.public_vars is self._vars else dict(game.public_vars)
        self._vars = game.public_vars
        shots = deltas.whole(game.observe_projectiles(self._player))
        return self.watch.next(), queues, public, shots

    def whole(self, tick: int) -> Tables:
        delta = self.changes(tick)[0] if tick != self._tick else None  # the next follows this tick
        if self._whole is None:
            game, player, public = self._game, self._player, dict(self._vars) or None
            if not (delta and delta.keyframe):
                delta = deltas.encode(None, game.observe(player))
            shots = deltas.whole(game.observe_projectiles(player))
            self._whole = delta, deltas.whole(self._queues), public, shots
        return self._whole
