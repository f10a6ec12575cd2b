"""Every order type that a behaviour declares, and each of their steps as one call by code."""

import pkgutil
from importlib import import_module

from wayfield_protocol.codes import OrderType, Reason
from wayfield_protocol.orders import BaseOrder, code_of
from wayfield_sim import behaviours
from wayfield_sim.behaviours.orders import OrderRules
from wayfield_sim.compiler.jit import kernel, switch
from wayfield_sim.world.commands import Command
from wayfield_sim.world.records import Entity
from wayfield_sim.world.store import World


def _declared() -> dict[OrderType, OrderRules]:
    found: dict[OrderType, OrderRules] = {}
    for module in pkgutil.iter_modules(behaviours.__path__, f"{behaviours.__name__}."):
        for rules in getattr(import_module(module.name), "ORDERS", ()):
            if found.setdefault(code_of(rules.order), rules) is not rules:
                raise TypeError(f"{rules.order.__name__} is declared twice")
    return found


@kernel
def _refuse(world: World, unit: Entity, command: Command) -> Reason:
    return Reason.NOT_CAPABLE


_UNKNOWN = OrderRules(BaseOrder, check_unit=_refuse)  # no order, or one of another ruleset
RULES = _declared()

check_unit = switch({code: each.check_unit for code, each in RULES.items()}, _UNKNOWN.check_unit)
check_order = switch({code: each.check for code, each in RULES.items()}, _UNKNOWN.check)
apply_order = switch({code: each.apply for code, each in RULES.items()}, _UNKNOWN.apply)
unit_turn = switch({code: each.unit_turn for code, each in RULES.items()}, _UNKNOWN.unit_turn)
fixture_turn = switch(
    {code: each.fixture_turn for code, each in RULES.items()}, _UNKNOWN.fixture_turn
)
