"""Small matches to record, and ways to tamper with the files."""

import msgspec
import zstandard

import wayfield
from wayfield_protocol.replay_format import HEAD, MAGIC, pack_record

ECONOMY = {
    "name": "Economy",
    "size": [48, 32],
    "player": [{"gold": 500, "lumber": 200}],
    "entity": [
        {"kind": "town_hall", "owner": 0, "at": [320, 512]},
        {"kind": "gold_mine", "at": [1088, 512]},
        {"kind": "tree", "at": [704, 896]},
        {"kind": "tree", "at": [832, 896]},
        *({"kind": "peasant", "owner": 0, "at": [640, 400 + 64 * n]} for n in range(4)),
    ],
}
HALL, MINE, TREE = 1, 2, 3
ECONOMY_ORDERS = {
    0: {"type": "harvest", "units": [5, 6], "target": MINE},
    3: {"type": "harvest", "units": [7], "target": TREE},
    20: {"type": "move", "units": [8], "to": [1400, 100]},
    90: {"type": "train", "units": [HALL], "kind": "peasant"},
    600: {"type": "move", "units": [8], "to": [100, 100]},
    640: {"type": "harvest", "units": [8], "target": MINE},
}


def economy(**changes):
    return wayfield.load_scenario(ECONOMY | changes)


def record_economy(path, ticks, *, orders=ECONOMY_ORDERS, track=True, sim=None):
    """Play up to tick `ticks`, and return the simulation."""
    sim = sim or wayfield.Simulation(economy(), seed=7)
    with wayfield.record(sim, path, track=track) as game:
        while sim.tick < ticks:
            if sim.tick in orders:
                game.submit(0, orders[sim.tick])
            game.step()
    return sim


def records(data):
    """A file's records, as [kind, payload] with the header unpacked."""
    found, offset = [], len(MAGIC)
    while offset < len(data):
        kind, length, _, _ = HEAD.unpack_from(data, offset)
        offset += HEAD.size + length
        found.append([chr(kind), data[offset - length : offset]])
    found[0][1] = zstandard.decompress(found[0][1])
    return found


def sealed(found):
    """The file for `records`, with every checksum right."""
    packed = [["H", zstandard.compress(found[0][1])], *found[1:]]
    return MAGIC + b"".join(pack_record(ord(kind), payload) for kind, payload in packed)


def with_header(source, target, change):
    """Copy a replay, after `change` has had its way with the header as plain data."""
    found = records(source.read_bytes())
    header = msgspec.msgpack.decode(found[0][1])
    change(header)
    found[0][1] = msgspec.msgpack.encode(header)
    target.write_bytes(sealed(found))
    return target
