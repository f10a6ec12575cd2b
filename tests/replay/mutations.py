"""Damages replays and saved states behind valid checksums, then uses them as a user would.

It runs as a process of its own, so that a crash in a kernel fails one test and not the run.
"""

import io
import random
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
import zstandard
from helpers import record_economy, records, sealed

import wayfield
from wayfield_lab.doctor.diagnosis import diagnose
from wayfield_lab.replays.export import COLUMNS, export
from wayfield_lab.replays.frames import frames_of
from wayfield_lab.replays.render import Drawing
from wayfield_lab.replays.summary import summarise
from wayfield_lab.rulesets import tools_for
from wayfield_lab.shrink.reductions import with_recorded_orders
from wayfield_lab.verify.diff import diff_replays
from wayfield_lab.verify.hashes import verify
from wayfield_protocol.replay_file import ReplayFile
from wayfield_protocol.replay_format import LAST_BLOCK
from wayfield_server.recording import resume
from wayfield_sim.saves import seal

decode, encode = msgspec.msgpack.decode, msgspec.msgpack.encode
NUMBERS = [0, 1, -1, 2, 7, 255, 131_073, 2**31 - 1, -(2**31), 2**32, 2**63 - 1, 2**64 - 1]
ODDITIES = [None, True, float("nan"), 1e300, "", "=1\x1b", b"", b"\xff" * 8, [], {}, [[[]]]]
ODDITIES += [msgspec.msgpack.Ext(1, b"?"), {"a": {(1, 2): 3}}]
SAVE_HEADER_BYTES = 18


def mutated(rng, value):
    """The value with one thing in it changed, mostly to another of the same type."""
    if rng.random() < 0.03:
        return rng.choice(ODDITIES + NUMBERS)
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        return value | {key: mutated(rng, value[key])}
    if isinstance(value, list) and value:
        place = rng.randrange(len(value))
        return [*value[:place], mutated(rng, value[place]), *value[place + 1 :]]
    if isinstance(value, bytes) and value:
        place = rng.randrange(len(value)) & -rng.choice([1, 8, 8])
        byte = rng.choice([0, 1, 2, 3, 9, 127, 128, 255, rng.randrange(256)])
        return value[:place] + bytes([byte]) + value[place + 1 :]
    return rng.choice(NUMBERS if isinstance(value, int) else ODDITIES)


def mutated_save(rng, saved):
    save = decode(zstandard.decompress(saved[SAVE_HEADER_BYTES:]))
    if rng.random() < 0.1:
        return seal(encode(mutated(rng, save)))
    columns = [
        (array["columns"], name)
        for array in save["arrays"].values()
        for name, blob in array["columns"].items()
        if blob
    ]
    array, name = rng.choice(columns)
    array[name] = mutated(rng, array[name])
    return seal(encode(save))


def mutate_track(rng, found):
    stamped = [record for record in found if record[0] in "ST"]
    stamps = [decode(payload) for _, payload in stamped]
    stream = zstandard.ZstdDecompressor().stream_reader(b"".join(s[3] for s in stamps) + LAST_BLOCK)
    tracks = [decode(stream.read(stamp[2])) for stamp in stamps]
    place = rng.choice([0, rng.randrange(len(tracks))])
    tracks[place] = mutated(rng, tracks[place])
    packer = zstandard.ZstdCompressor().compressobj()
    for record, stamp, track in zip(stamped, stamps, map(encode, tracks), strict=True):
        blocks = packer.compress(track) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        record[1] = encode([*stamp[:2], len(track), blocks])


def mutated_replay(rng, data):
    found = records(data)
    kind = rng.choice(["track"] * 5 + ["shuffle", *(dict(found))])
    if kind == "track":
        mutate_track(rng, found)
    elif kind == "shuffle":
        found.insert(rng.randrange(1, len(found)), found.pop(rng.randrange(1, len(found))))
    else:
        record = rng.choice([each for each in found if each[0] == kind])
        saved = kind == "C"
        record[1] = (
            mutated_save(rng, record[1]) if saved else encode(mutated(rng, decode(record[1])))
        )
    return sealed(found)


def use_replay(path, good):
    replay = ReplayFile(path)
    first, last = replay.first_tick, replay.last_tick
    for use in (
        lambda: list(summarise(replay).lines()),
        lambda: msgspec.json.encode(summarise(replay)),
        lambda: encode(verify(replay)),
        lambda: diagnose(replay.header.scenario, frames_of(replay)),
        lambda: list(tools_for(replay.header.scenario).explain(replay, 5, last).lines()),
        lambda: encode(diff_replays(replay, good)),
        lambda: Drawing(replay, first, last).png(scale=1),
        lambda: [export(frames_of(replay), table, "csv", io.StringIO()) for table in COLUMNS],
        lambda: [frame.entities() for frame in frames_of(replay, last)],
        lambda: with_recorded_orders(replay),
        lambda: resume(path).recorder.close(),
    ):
        with suppress(wayfield.InputError):
            use()


def use_save(saved):
    sim = wayfield.Simulation.restore(saved)
    sim.run(30)
    sim.entities()
    sim.save()


def main(what, folder, seeds):
    """Prints each seed before it is tried, and at last how many mutants opened."""
    fresh, restored, mutant = (folder / f"{name}.wfr" for name in ("fresh", "restored", "mutant"))
    record_economy(fresh, 24)
    saved = record_economy(restored, 30, sim=record_economy(mutant, 15)).save()
    opened = 0
    for seed in seeds:
        print(seed, flush=True)
        rng = random.Random(seed)
        with suppress(wayfield.InputError):
            if what == "saves":
                use_save(mutated_save(rng, saved))
            else:
                source = rng.choice([fresh, restored])
                mutant.write_bytes(mutated_replay(rng, source.read_bytes()))
                use_replay(mutant, ReplayFile(source))
            opened += 1
    print(opened)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), range(*map(int, sys.argv[3:])))
