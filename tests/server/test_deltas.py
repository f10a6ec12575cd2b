import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wayfield_protocol import snapshots
from wayfield_protocol.encodings import MSGPACK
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


def assert_agree(old, new):
    assert MSGPACK.encode(deltas.encode(old, new)) == MSGPACK.encode(snapshots.encode(old, new))


@settings(max_examples=400)
@given(st.integers(0, 99), st.lists(CHANGES, max_size=12), st.booleans())
def test_the_kernel_gives_the_bytes_of_the_plain_encoder(seed, changes, replaced):
    old = random_table(6, seed)
    new = old.copy()
    for row, column, size, down in changes:
        new[column][row : row + 1] += np.array(-size if down else size).astype(ROW[column])
    new["id"][3] += replaced
    assert_agree(old, new)


def test_it_agrees_when_everything_changes_in_the_largest_tables():
    for rows in (0, 1, snapshots.NARROW_ROWS_MAX, snapshots.NARROW_ROWS_MAX + 1):
        assert_agree(random_table(rows, 1), random_table(rows, 2))
