"""What a bot is: any object with `act(view)`, which returns orders."""

from collections.abc import Iterable
from typing import Any, Protocol

from wayfield_protocol.errors import InputError
from wayfield_protocol.orders import Order, parse_order
from wayfield_protocol.views import View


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
    return [parse_order(order) for order in (given if is_many else [given])]
