import struct

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfield_protocol.entities import ROW
from wayfield_protocol.errors import InputError
from wayfield_protocol.limits import ENTITIES_MAX
from wayfield_protocol.snapshots import Delta, apply, no_rows
from wayfield_sim.deltas import encode


def random_rows(rng, ids):
    rows = np.frombuffer(rng.bytes(len(ids) * ROW.itemsize), ROW).copy()
    rows["id"] = sorted(ids)
    return rows


def table(*ids):
    rows = np.zeros(len(ids), ROW)
    rows["id"] = ids
    return rows


@given(st.lists(st.sets(st.integers(1, 12)), min_size=1, max_size=8), st.integers(0, 1 << 30))
@pytest.mark.parametrize("codec", [msgspec.msgpack, msgspec.json])
def test_any_run_of_tables_comes_back(codec, memberships, seed):
    rng = np.random.default_rng(seed)
    world = random_rows(rng, range(13))
    old, seen = None, no_rows()
    for ids in memberships:
        for name in ROW.names[1:]:
            hit = rng.random(13) < 0.2
            world[name][hit] = random_rows(rng, range(13))[name][hit]
        world["x"] += rng.integers(-9, 9, 13, dtype=np.int32)
        new = world[sorted(ids)]
        seen = apply(seen, codec.decode(codec.encode(encode(old, new)), type=Delta))
        assert seen.tobytes() == new.tobytes()
        old = new


def test_the_bytes_are_as_documented():
    old, new = table(3, 7, 9), table(7, 8, 9)
    new["hp"] = 0, 220, 0
    new[["x", "y", "facing", "z", "wait"]][2] = (-2, 5, 64, -1, 3)
    assert encode(old, new) == Delta(
        removed=struct.pack("<I", 3),
        added=struct.pack("<I", 8),
        columns={"hp": struct.pack("<i", 220)},
        moved=struct.pack("<HhhBb", 2, -2, 5, 64, -1),
        changed={"wait": struct.pack("<HB", 2, 3)},
    )
    assert msgspec.msgpack.encode(encode(new, new)) == b"\x80"


def test_a_moving_unit_costs_at_most_twelve_bytes_even_if_its_wait_changes():
    old = table(*range(1, 1001))
    new = old.copy()
    new["x"], new["y"], new["z"], new["facing"], new["wait"] = 30_000, -30_000, 40, 9, 3
    assert len(msgspec.msgpack.encode(encode(old, new))) <= 12 * 1000


def test_the_largest_table_uses_wide_row_numbers():
    old = table(*range(1, ENTITIES_MAX + 1))
    new = old.copy()
    new[["x", "hp"]][-1] = (5, 6)
    assert apply(apply(no_rows(), encode(None, old)), encode(old, new)).tobytes() == new.tobytes()


def test_unknown_columns_are_skipped_and_the_old_table_is_left_alone():
    old = table(1)
    moved = struct.pack("<HhhBb", 0, 1, 0, 0, 0)
    delta = Delta(added=b"\2\0\0\0", columns={"mana": b"?"}, moved=moved, changed={"mana": b"?"})
    assert apply(old, delta)[["id", "x"]].tolist() == [(1, 1), (2, 0)]
    assert old.tobytes() == table(1).tobytes()


@pytest.mark.parametrize(
    "delta",
    [
        Delta(added=b"\1\0\0\0"),
        Delta(added=b"\2\0\0"),
        Delta(added=b"\2\0\0\0\3\0\0\0", columns={"owner": b"\1"}),
        Delta(added=b"\2\0\0\0", columns={"kind": b"\x09"}),
        Delta(added=np.arange(2, ENTITIES_MAX + 2, dtype="<u4").tobytes()),
        Delta(moved=b"\1" + bytes(7)),
        Delta(moved=bytes(7)),
        Delta(changed={"hp": bytes(5)}),
        Delta(changed={"kind": b"\0\0\x09"}),
    ],
)
def test_a_delta_that_does_not_fit_is_refused(delta):
    with pytest.raises(InputError, match="bad snapshot"):
        apply(table(1), delta, kinds=9)
