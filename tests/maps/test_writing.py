import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from wayfield import load_scenario, orders
from wayfield_maps.generating import generate_scenario
from wayfield_maps.writing import scenario_toml
from wayfield_protocol.kinds import Kind, bundled_kinds
from wayfield_protocol.scenario import Placement, Player, Rules, TimedOrder

SMALL = load_scenario({"size": [8, 8]})


def assert_round_trip(scenario):
    again = load_scenario(tomllib.loads(scenario_toml(scenario)))
    assert again == scenario
    assert list(again.kinds) == list(scenario.kinds)


def test_a_small_scenario_reads_as_if_typed():
    text = '''name = "Ford"
terrain = """
.,~
#X.
"""

[rules]
fog = false

[kinds.peasant]
speed = 200

[[player]]

[[entity]]  # 1
kind = "peasant"
at = [16, 48.5]
owner = 0

[[order]]
tick = 3
player = 0
type = "stop"
units = [1]
'''
    assert scenario_toml(load_scenario(tomllib.loads(text))) == text


@pytest.mark.parametrize("seed", range(8))
def test_generated_maps(seed):
    assert_round_trip(generate_scenario(seed))


@pytest.mark.parametrize("name", ["ponds.w3x", "encrypted_no_units.w3x", "loose_hivewe_v12"])
def test_real_maps(data, name):
    assert_round_trip(load_scenario(data / "wc3" / name))


@pytest.mark.parametrize(
    "kinds",
    [
        {"rock": Kind(footprint=("#",))},
        dict(reversed(bundled_kinds().items())),
        bundled_kinds() | {"tree": replace(bundled_kinds()["tree"], resource=None)},
        bundled_kinds() | {"peasant": replace(bundled_kinds()["peasant"], builds=(), hp=100)},
        bundled_kinds() | {"file": Kind(footprint=("#" * 40,) * 40)},
    ],
)
def test_tables_of_kinds(kinds):
    assert_round_trip(replace(SMALL, kinds=kinds))


@given(
    name=st.text(max_size=20),
    at=st.tuples(st.floats(0, 255), st.floats(0, 255)),
    far=st.floats(allow_nan=False),
)
def test_any_name_and_any_number(name, at, far):
    script = (
        TimedOrder(9, None, orders.SetPathing((1,), False)),
        TimedOrder(0, 1, orders.Move((1,) * 60, (far, 0.1), queue=True)),
    )
    assert_round_trip(
        replace(
            SMALL,
            name=name,
            rules=Rules(victory=True, path_work_budget=256),
            players=(Player(1, 2, 3), Player()),
            entities=(Placement("way_gate", at, exit=at, z=at[0]),) * 5,
            orders=script,
        )
    )
