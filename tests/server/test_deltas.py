import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import wayfield
from tests.sim.armoury import battle_scenario
from tests.sim.busy import TICKS, busy_scenario
from wayfield_protocol import snapshots
from wayfield_protocol.encodings import MSGPACK
from wayfield_protocol.entities import ROW
from wayfield_protocol.rule_changes import with_rules
from wayfield_sim import deltas
from wayfield_sim.delta_packing import packed_bytes_max

EDGES = [1, 127, 128, 129, 255, 256, 32_767, 32_768, 32_769, 65_536, 2**31]
CHANGES = st.tuples(
    st.integers(0, 5), st.sampled_from(ROW.names[1:]), st.sampled_from(EDGES), st.booleans()
)


def random_table(rows, seed):
    table = np.frombuffer(np.random.default_rng(seed).bytes(rows * ROW.itemsize), ROW).copy()
    table["id"] = np.arange(rows) * 2 + 1
    return table


def packed(old, new, wide):
    out = np.empty(packed_bytes_max(len(new)), np.uint8)
    before, after = (snapshots.as_words(each).view(np.int64) for each in (old, new))
    return out[: deltas._pack_pairs(before, after, np.arange(len(new)), wide, out)].tobytes()


def assert_round_trip(old, new):
    delta = deltas.encode(old, new)
    assert snapshots.apply(old, delta, kinds=256).tobytes() == new.tobytes()
    if old["id"].tolist() == new["id"].tolist():
        assert packed(old, new, delta.wide) == MSGPACK.encode(replace(delta, wide=False))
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
    for rows in (0, 1, 100, snapshots.NARROW_ROWS_MAX, snapshots.NARROW_ROWS_MAX + 1):
        assert_round_trip(random_table(rows, 1), random_table(rows, 2))


@pytest.mark.parametrize("rules", [{"crowd_policy": "flow"}, {"fog": False}, {}], ids=str)
def test_a_stream_gives_what_comparing_whole_tables_does_however_seldom_it_is_read(rules):
    sim = wayfield.Simulation(busy_scenario(**rules), seed=3)
    readers = [(player, gap) for player in (None, 0, 1) for gap in (1, 2, 45)]
    streams = {each: sim.watch(each[0]) for each in readers}
    tables, removals = dict.fromkeys(readers), 0
    for tick in range(2 * TICKS):
        for player, gap in (each for each in readers if tick % each[1] == 0):
            delta, rows = streams[player, gap].next(), sim.observe(player)
            assert delta == deltas.encode(tables[player, gap], rows), (tick, player, gap)
            tables[player, gap], removals = rows, removals + bool(delta.removed)
        for _ in range(40 * (tick == 100)):  # more than the tables have room for
            sim.submit(None, {"type": "spawn", "kind": "footman", "owner": 1, "at": [2400, 1200]})
        if tick == 150:
            sim.submit(None, {"type": "remove", "target": 1})
        sim.step()
    assert removals > 20


def test_a_stream_follows_energy_cooldowns_buffs_and_research():
    sim = wayfield.Simulation(battle_scenario(), seed=3)
    streams = {player: sim.watch(player) for player in (None, 0, 1)}
    tables, changed = dict.fromkeys(streams, snapshots.no_rows()), set()
    for _ in range(300):
        for player, stream in streams.items():
            tables[player] = snapshots.apply(tables[player], delta := stream.next())
            assert tables[player].tobytes() == sim.observe(player).tobytes(), (sim.tick, player)
            changed |= delta.changed.keys()
        sim.step()
    assert {"energy", "cooling", "buffs"} <= changed


def test_a_stream_follows_sight_across_a_forest_as_scouts_walk_jump_and_die():
    scenario = with_rules(wayfield.load_scenario("two-fords"), {"fog": True}, "rules")
    sim, random = wayfield.Simulation(scenario, seed=3), np.random.default_rng(1)
    scouts = [int(row["id"]) for row in sim.entities("peasant") if row["owner"] == 0]
    stream, table, flips = sim.watch(0), snapshots.no_rows(), 0
    for tick in range(400):
        a, b = np.sort(random.integers(200, 6000, (2, 2)), axis=0).tolist()
        if tick % 40 == 10:
            sim.submit(0, {"type": "move", "units": scouts, "to": a})
        elif tick % 40 == 20:
            sim.submit(None, {"type": "reveal", "owner": 0, "area": [a, b], "ticks": 7})
        elif tick % 40 == 30:
            sim.submit(None, {"type": "set_xy", "units": scouts[:1], "to": b})
        elif tick % 160 == 159:
            sim.submit(None, {"type": "remove", "target": scouts.pop(0)})
        table = snapshots.apply(table, delta := stream.next())
        assert table.tobytes() == sim.observe(0).tobytes(), tick
        flips += "flags" in delta.changed
        sim.step()
    assert flips > 100


def extras(sim):
    tables = sim.observe_queues(), sim.observe_projectiles()
    return *(each.tobytes() for each in tables), sim.resources(0), sim.resources(1), sim.public_vars


@pytest.mark.parametrize("scenario", [busy_scenario, battle_scenario])
def test_the_extras_key_changes_with_every_stock_queue_shot_and_var(scenario):
    sim = wayfield.Simulation(scenario(), seed=3)
    before, key, repeats = extras(sim), sim.extras_key(), 0
    for tick in range(2 * TICKS):
        if tick % 50 == 49:
            sim.submit(None, {"type": "set_vars", "values": {"n": tick}, "public": ["n"]})
        sim.step()
        if sim.extras_key() == key:
            assert extras(sim) == before, tick
            repeats += 1
        before, key = extras(sim), sim.extras_key()
    assert repeats > 50
