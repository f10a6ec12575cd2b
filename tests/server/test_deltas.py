import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from wayfield_protocol import snapshots
from wayfield_protocol.entities import ROW
from wayfield_server import deltas

EDGES = [1, 127, 128, 129, 255, 256, 32_767, 32_768, 32_769, 65_536, 2**31]
CHANGES = st.tuples(
    st.integers(0, 5), st.sampled_from(ROW.names[1:]), st.sampled_from(EDGES), st.booleans()
)


def random_table(rows, seed):
    table = np.frombuffer(np.random.default_rng(seed).bytes(rows * ROW.itemsize), ROW).copy()
    table["id"] = np.arange(rows) * 2 + 1
    return table


def assert_round_trip(old, new):
    delta = deltas.encode(old, new)
    assert snapshots.apply(old, delta, kinds=256).tobytes() == new.tobytes()
    assert delta.wide == (len(new) > snapshots.NARROW_ROWS_MAX)
    for name in delta.changed:  # nothing is sent that the reader would have had anyway
        without = replace(delta, changed=delta.changed | {name: b""})
        missed = np.count_nonzero(snapshots.apply(old, without, kinds=256)[name] != new[name])
        assert len(delta.changed[name]) == missed * ((4 if delta.wide else 2) + ROW[name].itemsize)


@settings(max_examples=400)
@given(st.integers(0, 99), st.lists(CHANGES, max_size=12), st.booleans())
def test_changes_at_the_edges_of_each_width_come_back_with_nothing_spare(seed, changes, replaced):
    old = random_table(6, seed)
    new = old.copy()
    for row, column, size, down in changes:
        new[column][row : row + 1] += np.array(-size if down else size).astype(ROW[column])
    new["id"][3] += replaced
    assert_round_trip(old, new)


def test_everything_may_change_in_the_smallest_and_largest_tables():
    for rows in (0, 1, snapshots.NARROW_ROWS_MAX, snapshots.NARROW_ROWS_MAX + 1):
        assert_round_trip(random_table(rows, 1), random_table(rows, 2))
