"""Checking, on every tick, that no resource is made or lost."""

from collections.abc import Iterator, Sequence

from wayfield_lab.doctor.state import IDS, DoctorState
from wayfield_protocol.codes import OrderType
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.replay_file import Frame
from wayfield_protocol.resources import names_by_code
from wayfield_protocol.scenario import Scenario
from wayfield_sim.compiler.store import as_array

_ENDS_TRAINING = ("died", "defeated", "order_failed")  # as does a `stop`
_PURCHASES = ("build_started", "trained", "researched", "cast")


class Ledger:
    def __init__(self, state: DoctorState, scenario: Scenario) -> None:
        self._state = state
        names = names_by_code(scenario.resources)
        self._codes = {name: code for code, name in enumerate(names) if code}
        self._trees = [kind.is_tree for kind in scenario.kinds.values()]
        self._cast_costs = {
            name: each.cost for name, each in scenario.abilities.items() if each.cost
        }
        self._now = as_array(state.held)
        self._held: list[int] | None = None
        self._purses: Sequence[Resources] = ()

    def audit(self, frame: Frame) -> Iterator[tuple[int, str]]:
        """Each discrepancy since the last frame: the entity to suspect, and a sentence."""
        before, self._held = self._held, self._now.tolist()
        purses, self._purses = self._purses, frame.resources
        if before is None or (before == self._held and purses == self._purses and not frame.events):
            return
        for name, resource in self._codes.items():
            outflow = sum(self._outflow(event, name) for event in frame.events)
            expected = before[resource] + int(self._state.added[resource]) - outflow
            if gap := int(self._now[resource]) - expected:
                change = "appeared in" if gap > 0 else "vanished from"
                yield self._suspect(resource), f"{abs(gap)} {name} {change} the world"
        incomes = [event for event in frame.events if event.type in ("deposited", "granted")]
        for player, (old, new) in enumerate(zip(purses, frame.resources, strict=False)):
            if incomes or old != new:
                yield from _audit_stock(player, old, new, incomes)
            yield from self._audit_refunds(player, old, new, frame)
            if self._cast_costs:
                yield from self._audit_casts(player, old, new, frame)

    def _audit_refunds(
        self, player: int, old: Resources, new: Resources, frame: Frame
    ) -> Iterator[tuple[int, str]]:
        """Money comes back only for something called off, and in full for a cancelled building."""
        own = [event for event in frame.events if event.player == player]
        sites = [e.entity for e in own if e.type == "died" and e.reason == "cancelled"]
        if not sites and old == new:
            return
        called_off = _has_called_off(own, frame)
        kinds = list(frame.kinds.values())
        prices = [kinds[self._state.entities[each].kind].price for each in sites]
        for before, after in zip(old.accounts(), new.accounts(), strict=False):
            name, refund = after.name, before.spent - after.spent
            due = sum(price.get(name, 0) for price in prices)
            if refund > 0 and not called_off:
                yield 0, f"player {player} was refunded {refund} {name}, with nothing called off"
            elif sites and refund < due and not _may_have_bought(player, own, frame):
                yield sites[0], f"player {player} was refunded {refund} {name} of {due} cancelled"

    def _audit_casts(
        self, player: int, old: Resources, new: Resources, frame: Frame
    ) -> Iterator[tuple[int, str]]:
        """A cast is paid for in its own tick, though a refund may hide that."""
        own = [event for event in frame.events if event.player == player]
        casts = [each for each in own if each.type == "cast" and each.name in self._cast_costs]
        if not casts or _has_called_off(own, frame):
            return
        for before, after in zip(old.accounts(), new.accounts(), strict=False):
            name, spent = after.name, after.spent - before.spent
            due = sum(self._cast_costs[each.name or ""].get(name, 0) for each in casts)
            if spent < due:
                yield casts[0].entity, f"player {player} paid {spent} {name} of {due} for casts"

    def _outflow(self, event: Event, name: str) -> int:
        """How much the event legitimately takes off the map."""
        if not event.amount or not 0 < event.entity < IDS:
            return 0
        tracked = self._state.entities[event.entity]
        stats = self._state.kinds[tracked.kind]
        if event.type == "died":
            counted = tracked.seen_tick and stats.resource == self._codes[name]
        elif event.type == "deposited":
            counted = event.reason == name and not (
                stats.lives_in_tree and self._is_tree(event.target)
            )
        else:
            counted = event.type == "cargo_lost" and event.reason == name
        return event.amount if counted else 0

    def _is_tree(self, entity: int) -> bool:
        return 0 < entity < IDS and self._trees[self._state.entities[entity].kind]

    def _suspect(self, resource: int) -> int:
        """An entity whose amount changed in this tick, or that left: a unit if there is one."""
        state = self._state
        entities, tick = as_array(state.entities), state.match.tick
        changed = (entities["amount_tick"] == tick) | (entities["seen_tick"] == tick - 1)
        suspects = entities[changed & (entities["carrying"] == resource)][["id", "kind"]].tolist()
        entity: int = min(suspects, key=lambda s: not state.kinds[s[1]].step, default=(0, 0))[0]
        return entity


def _has_called_off(own: Sequence[Event], frame: Frame) -> bool:
    handed_over = any(each.type == "owner_changed" for each in frame.events)
    return handed_over or any(each.type in _ENDS_TRAINING or each.order == "stop" for each in own)


def _may_have_bought(player: int, own: Sequence[Event], frame: Frame) -> bool:
    """Whether a purchase in this tick could hide a refund."""
    orders = frame.rows["order"]
    making = frame.rows["owner"][(orders == OrderType.TRAIN) | (orders == OrderType.RESEARCH)]
    return player in making or any(each.type in _PURCHASES for each in own)


def _audit_stock(
    player: int, old: Resources, new: Resources, incomes: Sequence[Event]
) -> Iterator[tuple[int, str]]:
    for before, after in zip(old.accounts(), new.accounts(), strict=False):
        own = [event for event in incomes if event.player == player and event.reason == after.name]
        granted = sum(event.amount for event in own if event.type == "granted")
        delivered = sum(event.amount for event in own) - granted
        kept, spent = after.amount - before.amount, after.spent - before.spent
        counted = after.gathered - before.gathered
        if not delivered == counted == kept + spent - granted:
            given = f", granted {granted}" if granted else ""
            yield (
                own[0].entity if own else 0,
                f"player {player} was brought {delivered} {after.name}{given} and spent {spent}, "
                f"but their stock changed by {kept} and their total by {counted}",
            )
