"""Frames, encodings and the generated files, with no sockets."""

import json
import random
import tracemalloc
from contextlib import suppress
from pathlib import Path
from typing import get_args

import msgpack
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from protocol import generate
from wayfield_maps.loading import load_scenario
from wayfield_protocol import messages as wire
from wayfield_protocol import snapshots
from wayfield_protocol.encodings import JSON, MSGPACK, BadMessage
from wayfield_protocol.errors import InputError
from wayfield_protocol.framing import FrameReader, FrameTooLong, frame
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX

VECTORS = json.loads((Path(generate.__file__).parent / "vectors.json").read_text())


def payload(vector):
    reader = FrameReader(CLIENT_FRAME_BYTES_MAX)
    reader.feed(bytes.fromhex(vector["frame"]))
    return reader.next()


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generate.files().items() if path.read_text() != text]
    assert not stale, "run `make protocol`"


def test_every_message_has_a_vector():
    assert set(map(type, generate.FROM_CLIENT)) == set(get_args(wire.ClientMessage))
    assert set(map(type, generate.FROM_SERVER)) == set(get_args(wire.ServerMessage))


@pytest.mark.parametrize("side", ["from_client", "from_server"])
def test_both_encodings_of_a_vector_read_as_its_message(side):
    for vector, message in zip(VECTORS[side], getattr(generate, side.upper()), strict=True):
        assert getattr(MSGPACK, side)(payload(vector)) == message
        assert getattr(JSON, side)(json.dumps(vector["json"]).encode()) == message


def test_the_snapshot_vectors_build_their_tables():
    rows = snapshots.no_rows()
    for vector in VECTORS["snapshots"]:
        rows = snapshots.apply(rows, MSGPACK.from_server(payload(vector)).entities)
        assert rows.tolist() == [tuple(row.values()) for row in vector["table"]]


@pytest.mark.parametrize("vector", VECTORS["invalid"], ids=lambda each: each["about"])
def test_the_invalid_vectors_are_refused(vector):
    with pytest.raises((BadMessage, FrameTooLong)):
        MSGPACK.from_client(payload(vector))


def test_a_client_ignores_what_a_later_server_adds():
    assert MSGPACK.from_server(msgpack.packb({"type": "weather"})) is None
    later = {"type": "ack", "seq": 1, "tick": 2, "mood": "fine"}
    assert MSGPACK.from_server(msgpack.packb(later)) == wire.Ack(1, 2)


@pytest.mark.parametrize("name", ["two-fords", "hex-skirmish"])
@pytest.mark.parametrize("encoding", [MSGPACK, JSON], ids=["msgpack", "json"])
def test_a_client_joins_a_scenario_that_a_later_server_added_to(name, encoding):
    (sample,) = [each for each in generate.FROM_SERVER if isinstance(each, wire.Joined)]
    joined = replace(sample, scenario=load_scenario(name).public())
    plain = msgspec.to_builtins(joined, builtin_types=(bytes,))
    scenario = plain["scenario"]
    kinds = scenario.get("kinds") or scenario["creatures"]
    parts = [*kinds.values(), *scenario.get("players", ()), *scenario.get("features", ())]
    for part in (scenario, scenario["rules"], scenario.get("ground", {}), *parts):
        part["mana"] = {"most": 3}
    scenario["rules"] |= {"routing": "navmesh", "tie_break": "dice"}
    if "town_hall" in kinds:
        kinds["gold_mine"]["gather"] = "well"
        kinds["farm"]["movement"] = "burrowing"
    assert encoding.from_server(encoding.encode(plain)) == joined

    scenario["name"] = 5
    with pytest.raises(BadMessage, match=r"scenario\.name"):
        encoding.from_server(encoding.encode(plain))


@given(st.lists(st.binary(max_size=300), max_size=8), st.randoms(use_true_random=False))
def test_frames_survive_any_fragments(payloads, chance):
    stream, reader, read = b"".join(map(frame, payloads)), FrameReader(300), []
    while stream:
        size = chance.randint(1, 40)
        reader.feed(stream[:size])
        stream = stream[size:]
        read.extend(iter(reader.next, None))
    assert read == payloads


def test_a_long_frame_is_refused_from_its_prefix_alone():
    reader = FrameReader(300)
    reader.feed((301).to_bytes(4))
    with pytest.raises(FrameTooLong, match="301 bytes; the limit is 300"):
        reader.next()


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.randint(0, 3)] = chance.randbytes(chance.randint(0, 3))
    return bytes(data)


@pytest.mark.parametrize("encoding", [MSGPACK, JSON], ids=["msgpack", "json"])
def test_mutated_messages_are_read_or_refused_in_one_line(encoding):
    chance, outcomes = random.Random(5), set()
    samples = [(encoding.from_client, encoding.encode(each)) for each in generate.FROM_CLIENT]
    samples += [(encoding.from_server, encoding.encode(each)) for each in generate.FROM_SERVER]
    for read, data in chance.choices(samples, k=20_000):
        try:
            read(mutated(data, chance))
            outcomes.add("read")
        except BadMessage as fault:
            assert str(fault).isprintable()
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_mutated_streams_raise_only_input_errors():
    chance, messages = random.Random(6), 0
    stream = b"".join(bytes.fromhex(each["frame"]) for each in VECTORS["snapshots"])
    for _ in range(2000):
        reader, rows = FrameReader(CLIENT_FRAME_BYTES_MAX), snapshots.no_rows()
        reader.feed(mutated(stream, chance))
        with suppress(InputError):
            for data in iter(reader.next, None):
                if isinstance(view := MSGPACK.from_server(data), wire.Update):
                    rows, messages = snapshots.apply(rows, view.entities), messages + 1
    assert 2000 < messages < 2000 * len(VECTORS["snapshots"])


@pytest.mark.parametrize(
    ("encoding", "data"),
    [
        (MSGPACK, b"\xdd\xff\xff\xff\xff"),
        (MSGPACK, b"\xdf\xff\xff\xff\xff"),
        (MSGPACK, b"\x91" * 200_000),
        (MSGPACK, b"\x81\x90\x01"),
        (MSGPACK, msgpack.packb({"type": msgpack.ExtType(5, b"x")})),
        (MSGPACK, msgpack.packb({"type": "x" * 100_000})),
        (JSON, b"[" * 200_000),
        (JSON, b'{"type": "done", "tick": 1' + b"0" * 9000 + b"}"),
        (JSON, b'{"type": "hello", "protocol": 1, "name": "\\ud800"}'),
    ],
    ids=lambda each: each[:8].hex() if isinstance(each, bytes) else "",
)
def test_absurd_payloads_get_a_short_refusal(encoding, data):
    with pytest.raises(BadMessage) as refusal:
        encoding.from_client(data)
    assert len(str(refusal.value)) < 300


@pytest.mark.parametrize("encoding", [MSGPACK, JSON], ids=["msgpack", "json"])
def test_a_float_may_stand_for_a_whole_number(encoding):
    for vector, message in zip(VECTORS["from_client"], generate.FROM_CLIENT, strict=True):
        floats = json.loads(json.dumps(vector["json"]), parse_int=float)
        assert encoding.from_client(encoding.encode(floats)) == message
    for unit in (1.5, "1", True):
        with pytest.raises(BadMessage, match=r"\$\.unit") as refusal:
            route = {"type": "route", "ref": 9.0, "unit": unit, "to": [0.0, 0.0]}
            encoding.from_client(encoding.encode(route))
        assert refusal.value.ref == 9


@pytest.mark.parametrize(
    ("encoding", "data"),
    [
        (MSGPACK, b"\xdc\x80\x00" * 1000),
        (MSGPACK, msgpack.packb([[[]] * 30_000] * 8)),
        (MSGPACK, msgpack.packb([[0] * 30_000] * 8)),
        (MSGPACK, msgpack.packb([[msgpack.ExtType(5, b"")] * 30_000] * 2)),
        (JSON, json.dumps([[]] * 60_000).encode()),
        (JSON, json.dumps([0.5] * 50_000).encode()),
    ],
    ids=["lengths", "arrays", "values", "extensions", "json arrays", "json values"],
)
def test_an_absurd_frame_is_refused_before_much_is_built_from_it(encoding, data):
    tracemalloc.start()
    try:
        with pytest.raises(BadMessage):
            encoding.from_client(data)
        _, most = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert most < 3 * CLIENT_FRAME_BYTES_MAX
