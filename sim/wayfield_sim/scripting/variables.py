"""A match's `vars`: the state that only `set_vars` orders change."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

import msgspec
import xxhash

from wayfield_protocol.game_data import PUBLIC_VARS_MAX, VARS_MAX, VarValue
from wayfield_protocol.orders import SetVars
from wayfield_sim.game import Difference

_DIGEST_BYTES = 8
_WRAP = 1 << 8 * _DIGEST_BYTES


def _share(*parts: VarValue) -> int:
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(parts))


class Variables:
    """The digest is a wrapping sum, so a write costs the same however many there are."""

    def __init__(self) -> None:
        self.values: dict[str, VarValue] = {}
        self.published: frozenset[str] = frozenset()  # names, which need have no value yet
        self.public: Mapping[str, VarValue] = MappingProxyType({})  # replaced when one changes
        self.digest = b""  # empty while there are none, which leaves a plain match's hash alone
        self._sum = 0

    def copy(self) -> "Variables":
        twin = object.__new__(Variables)
        vars(twin).update(vars(self), values=dict(self.values))
        return twin

    def as_order(self) -> SetVars:
        """The order that makes an empty set equal to this one."""
        return SetVars(dict(sorted(self.values.items())), tuple(sorted(self.published)))

    def apply(self, order: SetVars) -> bool:
        """False, and no change, if there would be too many."""
        values, fresh = self.values, set(order.public) - self.published
        added = sum((value is not None) - (name in values) for name, value in order.values.items())
        if len(values) + added > VARS_MAX or len(self.published) + len(fresh) > PUBLIC_VARS_MAX:
            return False
        total = self._sum + sum(map(_share, fresh))
        for name, value in order.values.items():
            if name in values:
                total -= _share(name, values.pop(name))
            if value is not None:
                values[name] = value
                total += _share(name, value)
        self._sum = total % _WRAP
        self.digest = self._sum.to_bytes(_DIGEST_BYTES, "little") if self._sum else b""
        if fresh or not self.published.isdisjoint(order.values):
            self.published |= fresh
            shown = sorted(self.published & values.keys())
            self.public = MappingProxyType({name: values[name] for name in shown})
        return True

    def differences(self, other: "Variables") -> Iterator[Difference]:
        for name in sorted(self.values.keys() | other.values.keys()):
            ours, theirs = self.values.get(name), other.values.get(name)
            if ours != theirs:
                yield Difference(0, f"vars[{name!r}]", ours, theirs)
        for name in sorted(self.published ^ other.published):
            public = name in self.published
            yield Difference(0, f"vars[{name!r}] is public", public, not public)
