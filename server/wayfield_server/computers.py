"""Seats that the server plays itself, with the bundled bot.

A computer sees only its seat's view, and its orders are recorded like any player's. What it
remembers is not kept: in a resumed match it takes stock afresh, and plays on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wayfield_client.standard_bot import StandardBot
from wayfield_protocol.events import Event
from wayfield_protocol.messages import Computer, Level
from wayfield_protocol.orders import Order
from wayfield_server.access import Denied
from wayfield_server.logs import log_failure
from wayfield_server.recorded_game import RecordedGame
from wayfield_server.seats import Seat

_PAUSE_TICKS = 600  # after a fault, before a new bot takes the seat


def seat_computers(wanted: Sequence[Computer], seats: int) -> dict[int, Level]:
    """Each one's level, by seat. Those that name none fill the last free seats."""
    named = [each.seat for each in wanted if each.seat is not None]
    if len(wanted) > seats or len(set(named)) < len(named) or max(named, default=0) >= seats:
        raise Denied("no_free_seat", f"each computer needs its own seat, from 0 to {seats - 1}")
    free = [seat for seat in range(seats) if seat not in named]
    last = iter(free[seats - len(wanted) :])
    return {next(last) if each.seat is None else each.seat: each.level for each in wanted}


@dataclass
class _Player:
    seat: Seat
    bot: StandardBot
    events: list[Event] = field(default_factory=list)  # its own, since it last thought
    next_tick: int = 0


class Computers:
    """Those of one match."""

    def __init__(self, match: str, seats: Sequence[Seat], seed: int) -> None:
        self._match = match
        self._players = [
            _Player(seat, StandardBot(seat.computer, seed)) for seat in seats if seat.computer
        ]

    def note(self, recorded: RecordedGame) -> bool:
        """Take in the last tick's events, and say whether any computer would act on this one."""
        for player in self._players:
            player.events += (e for e in recorded.events if e.player == player.seat.player)
        return any(recorded.tick >= player.next_tick for player in self._players)

    def think(self, recorded: RecordedGame) -> list[tuple[Seat, Order]]:
        """It may take a while, so keep it off the event loop."""
        due = (player for player in self._players if recorded.tick >= player.next_tick)
        return [(player.seat, order) for player in due for order in self._act(player, recorded)]

    def _act(self, player: _Player, recorded: RecordedGame) -> list[Order]:
        seat, bot = player.seat.player, player.bot
        view, player.events = replace(recorded.game.view(seat), events=player.events), []
        try:
            orders = bot.act(view)
        except Exception as error:  # the people in the match can play on
            log_failure("computer_failed", error, match=self._match, player=seat)
            player.bot, player.next_tick = (
                StandardBot(bot.level, bot.seed),
                view.tick + _PAUSE_TICKS,
            )
            return []
        player.next_tick = bot.next_tick(seat)
        return orders
