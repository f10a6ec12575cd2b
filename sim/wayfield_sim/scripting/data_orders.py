"""Chat, a game's own messages, and `set_vars`. They are the same under every ruleset."""

from collections.abc import Sequence

from wayfield_protocol.events import Event
from wayfield_protocol.orders import Chat, DataOrder, GameMessage, Tell
from wayfield_sim.scripting.variables import Variables

DATA_EVENTS = frozenset(("chat", "message", "told"))


def apply_data_order(
    player: int | None, order: DataOrder, tick: int, players: int, variables: Variables | None
) -> tuple[str | None, list[Event]]:
    """Carry one out in the step that ends at `tick`. Returns its refusal, and its events."""
    refusal = _fault(player, order, players)
    if refusal is None:
        if isinstance(order, Chat):
            audience = "team" if order.team else None
            return None, [Event("chat", tick, 0, audience, player, text=order.text)]
        if isinstance(order, GameMessage):
            return None, [Event("message", tick, player=player, data=order.data)]
        if isinstance(order, Tell):
            return None, [Event("told", tick, player=order.owner, data=order.data)]
        if variables is not None and variables.apply(order):
            return None, []
        refusal = "not_capable" if variables is None else "bad_value"
    giver = player if player in range(players) else None
    return refusal, [Event("order_refused", tick, 0, refusal, giver, order.type)]


def _fault(player: int | None, order: DataOrder, players: int) -> str | None:
    if player is not None and not 0 <= player < players:
        return "no_such_player"
    if isinstance(order, Chat | GameMessage):
        needs_player = isinstance(order, GameMessage) or order.team
        return "no_such_player" if needs_player and player is None else None
    if player is not None:
        return "script_only"
    return "no_such_player" if isinstance(order, Tell) and (order.owner or 0) >= players else None


def is_addressed_to(event: Event, player: int, teams: Sequence[int]) -> bool:
    """Whether one of `DATA_EVENTS` is for this player. Fog has no part in it."""
    if event.player is None:
        return True
    if event.type == "chat":
        return event.reason is None or teams[event.player] == teams[player]
    return event.player == player
