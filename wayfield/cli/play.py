"""`wayfield bot` and `wayfield admin`: commands that talk to a running server."""

import asyncio
import logging
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from wayfield.cli.network import Address, Password, Tls, TlsCa, client_tls, setting
from wayfield.cli.output import JsonFlag, print_json, progress, results
from wayfield_protocol.errors import InputError
from wayfield_protocol.events import Resources
from wayfield_protocol.fields import checked
from wayfield_protocol.text import printable

if TYPE_CHECKING:
    from wayfield_client.lobby import Admin, Lobby
    from wayfield_protocol.messages import MatchInfo, Over


def bot(
    address: Address,
    name: Annotated[str, typer.Option(help="The player's name.")] = "bot",
    match: Annotated[str, typer.Option(help="A match's id, in place of the open match.")] = "",
    spec: Annotated[
        str, typer.Option("--bot", metavar="BOT", help="easy, normal, hard, or your own FILE:NAME.")
    ] = "normal",
    seed: Annotated[int, typer.Option(help="Varies the bundled bot's choices.", min=0)] = 0,
    password: Password = "",
    match_password: Annotated[str, setting("match-password", "The match's password.")] = "",
    tls: Tls = False,
    tls_ca: TlsCa = None,
) -> None:
    """Join an open match and play it to the end."""
    from wayfield._connect import connect
    from wayfield_client.autoplay import autoplay
    from wayfield_client.bots import describe_failure, make_bot, read_bot
    from wayfield_lab.replays.summary import income

    source = read_bot(spec)
    try:
        player = make_bot(source, seed)
    except Exception as error:
        raise InputError(describe_failure(error, source)) from None

    async def play() -> None:
        async with connect(
            address,
            name=name,
            match=match,
            password=password,
            match_password=match_password,
            tls=client_tls(tls, tls_ca),
        ) as game:
            progress.print(printable(f"Player {game.player} in match {game.match.id}."))
            if free := sum(seat.state == "free" for seat in game.match.seats):
                progress.print(f"Waiting for {free} more to join.")
            stock = await autoplay(game, bot=player)
        assert game.result is not None
        results.print(describe_ending(game.result))
        if stock != Resources():  # some rulesets have none
            results.print(f"{income(stock.figures()).capitalize()}.")

    logging.basicConfig(format="%(message)s")
    logging.getLogger("wayfield_client").setLevel(logging.INFO)
    asyncio.run(play())


def describe_ending(over: "Over") -> str:
    how = {"tick_limit": "time ran out", "decided": "a draw"}.get(over.reason, over.reason)
    if over.winners:
        how = "won by " + " and ".join(f"player {player}" for player in over.winners)
    return printable(f"The match is over at tick {over.tick:,}: {how}.")


class Action(StrEnum):
    LIST = "list"
    CREATE = "create"
    PAUSE = "pause"
    RESUME = "resume"
    STEP = "step"
    SPEED = "speed"
    ORDER = "order"
    END = "end"


def admin(
    address: Address,
    action: Annotated[Action, typer.Argument(show_default=False)],
    value: Annotated[
        str, typer.Argument(help="step: ticks. speed: a multiple. order and create: JSON.")
    ] = "",
    match: Annotated[str, typer.Option(help="Its id. Not needed if only one has started.")] = "",
    admin_token: Annotated[str, setting("admin-token", "The server's, or the match's.")] = "",
    password: Password = "",
    tls: Tls = False,
    tls_ca: TlsCa = None,
    json: JsonFlag = False,
) -> None:
    """List and create matches; pause, step, speed up, script or end one."""
    from wayfield_client.lobby import lobby

    if not admin_token and action not in (Action.LIST, Action.CREATE):
        raise InputError(f"`{action}` needs --admin-token or WAYFIELD_ADMIN_TOKEN")

    async def act() -> dict[str, Any]:
        async with lobby(
            address, name="admin", password=password, tls=client_tls(tls, tls_ca)
        ) as server:
            if action is Action.LIST:
                return {"matches": await server.matches(), "maps": await server.maps()}
            if action is Action.CREATE:
                return await _create(server, value, admin_token)
            chosen = _choose(await server.matches(), match)
            tick = await _control(server.admin(chosen.id, admin_token), chosen, action, value)
            return {"match": chosen.id, "tick": tick}

    report = asyncio.run(act())
    if json:
        print_json(report)
    elif action is Action.LIST:
        _show_matches(report["matches"])
        results.print(printable("Maps: " + ", ".join(report["maps"])))
    else:
        results.print(printable(", ".join(f"{key} {each}" for key, each in report.items())))


def _parsed(value: str, schema: Any, what: str) -> Any:
    try:
        return checked(msgspec.json.decode(value), schema, what)
    except msgspec.MsgspecError as error:
        raise InputError(f"{what}: {error}") from None


async def _create(server: "Lobby", value: str, admin_token: str) -> dict[str, Any]:
    from wayfield_protocol.messages import Create

    terms = _parsed(value or "{}", Create, "the match's terms")
    terms = msgspec.structs.replace(terms, admin_token=terms.admin_token or admin_token)
    made = await server.create(**msgspec.structs.asdict(terms))
    return {"match": made.id, "admin_token": made.admin_token}


def _choose(matches: list["MatchInfo"], wanted: str) -> "MatchInfo":
    found = [each for each in matches if (each.id == wanted if wanted else each.state != "lobby")]
    if len(found) == 1:
        return found[0]
    if wanted:
        raise InputError(f"there is no match {wanted!r}")
    raise InputError(f"{len(found)} matches have started: choose one with --match")


async def _control(controls: "Admin", match: "MatchInfo", action: Action, value: str) -> int:
    from wayfield_protocol.messages import Speed

    if action is Action.STEP:
        return await controls.step(_parsed(value or "1", int, "the number of ticks"))
    if action is Action.SPEED:
        return await controls.set_speed(_parsed(value, Speed, "the speed must be 0.1 to 100"))
    if action is Action.ORDER:
        applied = await controls.send(_parsed(value, dict, "the order"))
        if match.state == "paused":  # an order applies in a step, so take one
            await asyncio.gather(applied, controls.step())
        return await applied
    simple = {Action.PAUSE: controls.pause, Action.RESUME: controls.resume}
    return await simple.get(action, controls.end)()


def _show_matches(matches: list["MatchInfo"]) -> None:
    from rich.table import Table

    table = Table("Match", "Name", "Map", "State", "Tick", "Players", box=None, pad_edge=False)
    for each in matches:
        seats = ", ".join(f"{seat.name} ({seat.state})".strip() for seat in each.seats)
        table.add_row(*map(printable, (each.id, each.name, each.map, each.state, each.tick, seats)))
    results.print(table)
