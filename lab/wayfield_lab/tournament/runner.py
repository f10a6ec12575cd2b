"""The process in which bots' code runs. It reads pickled requests, and writes pickled answers."""

import os
import pickle
import queue
import random
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from wayfield_client.bots import Bot, describe_failure, find_bot, make_bot, orders_from
from wayfield_lab.tournament.activity import ENGINE, LOADING, ActivityFile
from wayfield_lab.tournament.games import Ending, Entrant, Game
from wayfield_protocol.errors import InputError, ScriptError
from wayfield_protocol.orders import Order
from wayfield_protocol.views import View


class _ForfeitError(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class _Seat:
    """Whatever goes wrong while this seat's bot has control is that bot's forfeit."""

    def __init__(self, seat: int, entrant: Entrant, activity: ActivityFile) -> None:
        self.name = entrant.name
        self._seat, self._source, self._activity = seat, entrant.source, activity

    @contextmanager
    def _in_control(self, tick: int) -> Iterator[None]:
        self._activity.write(self._seat, tick)
        try:
            yield
        except BaseException as error:
            detail = describe_failure(error, self._source)
            raise _ForfeitError(Ending.forfeit(self._seat, max(tick, 0), detail)) from None
        finally:
            self._activity.write(ENGINE, tick)

    def check(self) -> None:
        with self._in_control(LOADING):
            find_bot(self._source)

    def load(self, seed: int) -> None:
        with self._in_control(LOADING):
            self._bot: Bot = make_bot(self._source, seed)

    def act(self, view: View) -> list[Order]:
        with self._in_control(view.tick):
            return orders_from(self._bot, view)


def _play(game: Game, activity: ActivityFile, replay: Path) -> Ending:
    from wayfield_lab.playing import play  # checking a bot needs no simulation

    random.seed(game.seed)
    np.random.seed(game.seed % (1 << 32))
    seats, terms = [_Seat(*each, activity) for each in enumerate(game.seats)], game.terms
    for seat in seats:
        seat.load(game.seed)
    result = play(
        game.scenario, seats, game.seed, terms.ticks, replay, terms.script, track=terms.track
    )
    winners = [player for player in result.winners if player < len(seats)]
    winner = winners[0] if len(winners) == 1 else None
    return Ending("decided" if result.decided else "tick_limit", result.tick, winner)


def _answer(request: Game | Entrant, activity: ActivityFile, replay: Path) -> Ending:
    """Play a game, or see whether an entrant's file has a bot."""
    try:
        if isinstance(request, Game):
            return _play(request, activity, replay)
        _Seat(0, request, activity).check()
        return Ending("decided")
    except _ForfeitError as forfeit:
        return forfeit.ending
    except (InputError, ScriptError, OSError) as error:
        return Ending("failed", max(activity.read().tick, 0), detail=str(error))


def _read_requests(source: BinaryIO, requests: queue.Queue[Game | Entrant]) -> None:
    """Once the supervisor has gone, end the process, even in the middle of a bot's endless loop."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def main(activity_path: str, replay: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    source, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what bots print must not be taken for an answer
    activity, requests = ActivityFile(Path(activity_path)), queue.Queue[Game | Entrant]()
    threading.Thread(target=_read_requests, args=(source, requests), daemon=True).start()
    while True:
        ending = _answer(requests.get(), activity, Path(replay))
        sys.stdout.flush()
        answers.write(pickle.dumps(ending))
        answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
