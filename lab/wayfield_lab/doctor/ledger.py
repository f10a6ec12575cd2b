"""Checking, on every tick, that gold and lumber are neither made nor lost."""

from collections.abc import Iterator, Sequence

from wayfield_lab.doctor.state import IDS, DoctorState
from wayfield_protocol.codes import OrderType, Resource
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.replay_file import Frame
from wayfield_sim.compiler.store import as_array

_BY_NAME: dict[str | None, Resource] = {"gold": Resource.GOLD, "lumber": Resource.LUMBER}
_ENDS_TRAINING = ("died", "defeated", "order_failed")  # as does a `stop`


class Ledger:
    def __init__(self, state: DoctorState) -> None:
        self._state = state
        self._now = as_array(state.held)
        self._held: list[int] | None = None
        self._purses: Sequence[Resources] = ()

    def audit(self, frame: Frame) -> Iterator[tuple[int, str]]:
        """Each discrepancy since the last frame: the entity to suspect, and a sentence."""
        before, self._held = self._held, self._now.tolist()
        purses, self._purses = self._purses, frame.resources
        if before is None or (before == self._held and purses == self._purses and not frame.events):
            return
        for name, resource in _BY_NAME.items():
            outflow = sum(self._outflow(event, resource) for event in frame.events)
            expected = before[resource] + int(self._state.added[resource]) - outflow
            if gap := int(self._now[resource]) - expected:
                change = "appeared in" if gap > 0 else "vanished from"
                yield self._suspect(resource), f"{abs(gap)} {name} {change} the world"
        deposits = [event for event in frame.events if event.type == "deposited"]
        for player, (old, new) in enumerate(zip(purses, frame.resources, strict=False)):
            if deposits or old != new:
                yield from _audit_stock(player, old, new, deposits)
            yield from self._audit_refunds(player, old, new, frame)

    def _audit_refunds(
        self, player: int, old: Resources, new: Resources, frame: Frame
    ) -> Iterator[tuple[int, str]]:
        """Money comes back only for something called off, and in full for a cancelled building."""
        own = [event for event in frame.events if event.player == player]
        sites = [e.entity for e in own if e.type == "died" and e.reason == "cancelled"]
        if not sites and old == new:
            return
        called_off = any(e.type in _ENDS_TRAINING or e.order == "stop" for e in own)
        kinds = list(frame.kinds.values())
        for name in ("gold", "lumber"):
            refund = getattr(old, f"{name}_spent") - getattr(new, f"{name}_spent")
            due = sum(getattr(kinds[self._state.entities[each].kind], name) for each in sites)
            if refund > 0 and not called_off:
                yield 0, f"player {player} was refunded {refund} {name}, with nothing called off"
            elif sites and refund < due and not _may_have_bought(player, own, frame):
                yield sites[0], f"player {player} was refunded {refund} {name} of {due} cancelled"

    def _outflow(self, event: Event, resource: Resource) -> int:
        """How much the event legitimately takes off the map."""
        if not event.amount or not 0 < event.entity < IDS:
            return 0
        tracked = self._state.entities[event.entity]
        stats = self._state.kinds[tracked.kind]
        if event.type == "died":
            counted = tracked.seen_tick and stats.resource == resource
        elif event.type == "deposited":
            counted = _BY_NAME.get(event.reason) == resource and not stats.lives_in_tree
        else:
            counted = event.type == "cargo_lost" and _BY_NAME.get(event.reason) == resource
        return event.amount if counted else 0

    def _suspect(self, resource: Resource) -> int:
        """An entity whose amount changed in this tick, or that left: a unit if there is one."""
        state = self._state
        entities, tick = as_array(state.entities), state.match.tick
        changed = (entities["amount_tick"] == tick) | (entities["seen_tick"] == tick - 1)
        suspects = entities[changed & (entities["carrying"] == resource)][["id", "kind"]].tolist()
        entity: int = min(suspects, key=lambda s: not state.kinds[s[1]].step, default=(0, 0))[0]
        return entity


def _may_have_bought(player: int, own: Sequence[Event], frame: Frame) -> bool:
    """Whether a purchase in this tick could hide a refund."""
    training = frame.rows["owner"][frame.rows["order"] == OrderType.TRAIN]
    return player in training or any(each.type in ("build_started", "trained") for each in own)


def _audit_stock(
    player: int, old: Resources, new: Resources, deposits: Sequence[Event]
) -> Iterator[tuple[int, str]]:
    for name, total in (("gold", "gold_mined"), ("lumber", "lumber_cut")):
        own = [event for event in deposits if event.player == player and event.reason == name]
        delivered = sum(event.amount for event in own)
        kept, spent, counted = (
            getattr(new, field) - getattr(old, field) for field in (name, f"{name}_spent", total)
        )
        if not delivered == counted == kept + spent:
            yield (
                own[0].entity if own else 0,
                f"player {player} was brought {delivered} {name} and spent {spent}, "
                f"but their stock changed by {kept} and their total by {counted}",
            )
