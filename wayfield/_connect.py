"""`wayfield.connect`, which joins the client to the simulation only if it is asked for lockstep."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from os import PathLike
from ssl import SSLContext

from wayfield_client.channel import Endpoint
from wayfield_client.game import Game, entered
from wayfield_client.lockstep import LockstepGame
from wayfield_protocol.messages import Join, Spectate


@asynccontextmanager
async def connect(
    address: str,
    *,
    name: str = "",
    match: str = "",
    seat: int | None = None,
    token: str = "",
    spectate: bool = False,
    ready: bool = True,
    password: str = "",
    match_password: str = "",
    admin_token: str = "",
    tls: SSLContext | bool = False,
    reconnect_seconds: float | None = None,
    lockstep: bool = False,
    desync_folder: str | PathLike[str] = ".",
) -> AsyncIterator[Game]:
    """Join a match at HOST:PORT, by default the open one, and ready.

    Reaching the end of the block gives the seat up. If an exception ends it, the seat is kept for
    `token`. A lost connection is mended for `reconnect_seconds`, by default the server's rejoin
    period; after that, and for any refusal, `ServerError` is raised.

    With `lockstep` it receives only orders and hashes, and keeps `game.simulation`. A mismatch
    raises `DesyncError`, and saves both states in a new folder inside `desync_folder`.
    """
    entry = (
        Spectate(match, match_password, admin_token)
        if spectate
        else Join(match, match_password, seat, token)
    )
    endpoint = Endpoint(address, name, password, tls)
    if lockstep:
        from wayfield_sim import rulesets

        game: Game = LockstepGame(rulesets, desync_folder, endpoint, entry, ready)
    else:
        game = Game(endpoint, entry, ready)
    async with entered(game, reconnect_seconds):
        yield game
