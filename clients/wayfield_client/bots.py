"""What a bot is: any object with `act(view)`, which returns orders."""

import traceback
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from wayfield_client.standard_bot import StandardBot
from wayfield_protocol.errors import InputError
from wayfield_protocol.messages import LEVELS
from wayfield_protocol.orders import Order, parse_order
from wayfield_protocol.user_code import UserCode, describe_error, read_code
from wayfield_protocol.views import View

ORDERS_PER_VIEW_MAX = 65_536

BotSource = str | UserCode  # a level of the bundled bot, or a user's file


class Bot(Protocol):
    def act(self, view: View) -> Iterable[Order | dict[str, Any]] | None:
        """The orders to give, having seen this view."""


def check_bot(bot: Any, what: str) -> None:
    """Refuse, before a match begins, an object that could not play it."""
    if isinstance(bot, type):
        raise InputError(f"{what} is the class {bot.__name__}: pass {bot.__name__}()")
    if not callable(getattr(bot, "act", None)):
        raise InputError(f"{what} has no method act(view)")


def orders_from(bot: Bot, view: View) -> list[Order]:
    """Show the bot a view. A malformed order raises `ValueError`."""
    given: Any = bot.act(view)
    if given is None:
        return []
    is_many = isinstance(given, Iterable) and not isinstance(given, dict | str)
    orders = list(islice(given, ORDERS_PER_VIEW_MAX + 1)) if is_many else [given]
    if len(orders) > ORDERS_PER_VIEW_MAX:
        raise InputError(f"a bot may give {ORDERS_PER_VIEW_MAX:,} orders for one view")
    return [parse_order(order) for order in orders]


def read_bot(spec: str) -> BotSource:
    """A level, `FILE:NAME`, or a `FILE` that has `act` itself. Nothing is run."""
    if spec in LEVELS:
        return spec
    if spec.isidentifier() and not Path(spec).exists():
        raise InputError(f"{spec!r} is no file, and no level: those are {', '.join(LEVELS)}")
    return read_code(spec)


def find_bot(source: BotSource) -> Any:
    """Run the user's file afresh, and return the bot that it names, or what makes one."""
    found = StandardBot(source) if isinstance(source, str) else source.load()
    if hasattr(found, "act") or (callable(found) and not isinstance(found, type)):
        return found
    hint = "; give FILE:NAME to choose a class" if isinstance(found, ModuleType) else ""
    raise InputError(f"{source} has no act(view){hint}")


def make_bot(source: BotSource, seed: int) -> Bot:
    """A class or a function is called, with no arguments. The seed is for the bundled bot."""
    if isinstance(source, str):
        return StandardBot(source, seed)
    found = find_bot(source)
    bot: Any = found() if isinstance(found, type) or not hasattr(found, "act") else found
    check_bot(bot, f"what {source} returned")
    made: Bot = bot
    return made


def describe_failure(error: BaseException, source: BotSource) -> str:
    """One line, with the place in the user's file."""
    file = None if isinstance(source, str) else str(source.path)
    in_file = any(each.filename == file for each in traceback.extract_tb(error.__traceback__))
    if isinstance(error, InputError) and not in_file:
        return str(error)
    return describe_error(error, file)
