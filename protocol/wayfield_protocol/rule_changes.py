"""Changing a scenario's rules by name, as `--set` and the `rules` of `create` do."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec.structs import asdict, replace

from wayfield_protocol.errors import InputError
from wayfield_protocol.fields import checked
from wayfield_protocol.rulesets import AnyScenario


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    """From `NAME=VALUE` texts. A value is JSON, or else a bare word."""
    changes: dict[str, object] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment}: write it as NAME=VALUE")
        try:
            changes[name] = msgspec.json.decode(text)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            changes[name] = text
    return changes


def with_rules(scenario: AnyScenario, changes: Mapping[str, object], what: str) -> AnyScenario:
    """The scenario under changed rules. `what` begins the message of any `InputError`."""
    if not changes:
        return scenario
    rules = asdict(scenario.rules)
    if unknown := [name for name in changes if name not in rules]:
        raise InputError(f"{what}: there is no rule `{unknown[0]}`; choose from {', '.join(rules)}")
    changed: object = checked({**rules, **changes}, type(scenario.rules), what)
    return replace(scenario, rules=changed)
