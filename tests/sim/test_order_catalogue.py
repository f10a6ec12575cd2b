"""The declarations of an order type agree with each other."""

from typing import get_args

import wayfield.orders
from wayfield_protocol import orders
from wayfield_protocol.codes import OrderType
from wayfield_sim.commands.catalogue import RULES

CLASSES = set(get_args(orders.Order))
DATA = set(get_args(orders.DataOrder))
HEX_ONLY = {orders.HexMove, orders.WaitTurn, orders.Defend}


def test_every_code_has_one_class_that_can_be_parsed():
    assert sorted(map(orders.code_of, CLASSES - DATA)) == list(OrderType)[1:]


def test_every_real_time_order_has_its_rules():
    assert {rules.order for rules in RULES.values()} == CLASSES - HEX_ONLY - DATA


def test_every_value_is_range_checked():
    for rules in RULES.values():
        assert ("value" in rules.order.__struct_fields__) == bool(rules.encode_value), rules.order


def test_every_order_is_public():
    assert {each.__name__ for each in CLASSES} <= set(wayfield.orders.__all__)
