"""Write the JSON Schema, the test vectors and the JavaScript client's tables: `make protocol`."""

import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from protocol import javascript
from wayfield_protocol import messages as wire
from wayfield_protocol import orders, snapshots
from wayfield_protocol.encodings import JSON, MSGPACK
from wayfield_protocol.entities import ROW, Rows
from wayfield_protocol.events import Event, Resources
from wayfield_protocol.framing import frame
from wayfield_protocol.kinds import Kind
from wayfield_protocol.limits import CLIENT_FRAME_BYTES_MAX
from wayfield_protocol.scenario import Ground, Player, Rules, Scenario
from wayfield_sim.deltas import encode

TOKEN, MATCH_ID = "0123456789abcdef" * 2, "5f3a9c1e"
SEATS = (wire.SeatInfo("Åsa", 0, "ready"), wire.SeatInfo("", 1, "free"))
MATCH = wire.MatchInfo(
    id=MATCH_ID,
    name="Friday",
    map="pond",
    state="lobby",
    tick=0,
    mode="realtime",
    speed=1.0,
    deadline_ms=10_000,
    ticks=864_000,
    open=False,
    locked=True,
    observers=False,
    seats=SEATS,
)
SCENARIO = Scenario(
    Ground(3, 2, bytes([0x40, 0x40, 0x42, 0x00, 0x0A, 0x4E]), origin=(-32, 64)),
    name="Pond",
    rules=Rules(fog=True),
    players=(Player(), Player(team=1)),
    kinds={
        "worker": Kind(movement="ground", speed=190, radius=16),
        "oak": Kind(footprint=("##", "##"), resource="lumber", amount=50),
    },
)

FROM_CLIENT: list[wire.ClientMessage] = [
    wire.Hello(wire.VERSION, "Åsa", "open sesame"),
    wire.ListMatches(ref=1),
    wire.Create("pond", 2, "Friday", "step", deadline_ms=500, seed=wire.EXACT_MAX, ref=2),
    wire.Join(ref=3),
    wire.Join(MATCH_ID, token=TOKEN, ref=4),
    wire.Spectate(MATCH_ID, ref=5),
    wire.Spectate(MATCH_ID, lockstep={"rts": 2, "hex": 1}, ref=10),
    wire.Recall(8, ref=11),
    wire.Ready(),
    wire.Submit(1, orders.Move((1, 300, 70_000), (-12.5, 400.25), queue=True)),
    wire.Submit(2, orders.Harvest((1,), 2)),
    wire.Done(7),
    wire.AskRoute(1, (20.5, 100.5), ref=6),
    wire.Control(MATCH_ID, TOKEN, "speed", speed=2.5, ref=7),
    wire.Script(MATCH_ID, TOKEN, orders.Spawn("worker", (0.5, 80.5), 1), ref=8),
    wire.Leave(ref=9),
    wire.Ping(),
    wire.Pong(3),
]

FROM_SERVER: list[wire.ServerMessage] = [
    wire.Welcome(wire.VERSION, 2000, 10_000, 60_000),
    wire.Matches(1, (MATCH,), ("pond",)),
    wire.Created(2, MATCH, TOKEN),
    wire.Joined(3, MATCH, SCENARIO, 0, TOKEN, 0),
    wire.Status(MATCH),
    wire.Update(
        8,
        snapshots.Delta(),
        (Event("deposited", 8, 1, "gold", 0, target=3, amount=10),),
        Resources(gold=510, gold_mined=10),
    ),
    wire.Update(8, snapshots.Delta(), stocks=(Resources(gold=510), Resources()), hash="00ff" * 4),
    wire.State(7, "ff00" * 4, b"WAYFSAVE..."),
    wire.Step(8, "00ff" * 4, ((0, orders.Harvest((1,), 2)), (None, orders.Remove(5)))),
    wire.Recalled(11, b"WAYFSAVE..."),
    wire.Ack(1, 8),
    wire.Refused(2, "no_such_target", 8),
    wire.Refused(3, "rate_limited", message="the limit is 500 orders a second"),
    wire.Path(6, ((0.5, 80.5), (20.5, 100.5))),
    wire.Ok(7, 8),
    wire.Error(5, "no_observers", "this match does not allow observers"),
    wire.Over(MATCH_ID, 9000, "decided", (0,)),
    wire.Goodbye("replaced", "a newer connection has taken this seat"),
    wire.Ping(3),
    wire.Pong(),
]

_pack = msgspec.msgpack.encode
INVALID = {
    "an empty frame": frame(b""),
    "not a map": frame(_pack([1, 2])),
    "bytes after the map": frame(_pack({"type": "ready"}) + b"\0"),
    "an unknown type": frame(_pack({"type": "dance"})),
    "an unknown field": frame(_pack({"type": "join", "pasword": "x"})),
    "a fraction for an integer": frame(_pack({"type": "done", "tick": 1.5})),
    "no units": frame(_pack({"type": "order", "seq": 1, "order": {"type": "stop", "units": []}})),
    "a length one past the limit": (CLIENT_FRAME_BYTES_MAX + 1).to_bytes(4),
}


def table(*rows: dict[str, int]) -> Rows:
    made = np.zeros(len(rows), ROW)
    for number, row in enumerate(rows):
        for column, value in row.items():
            made[column][number] = value
    return made


def snapshot_vectors() -> list[dict[str, Any]]:
    """A run of views that uses every field of a delta, with the table after each."""
    worker = {"id": 1, "x": -4000, "y": 20_000, "hp": 220, "facing": 250, "flags": 1}
    oak = {"id": 5, "x": 8192, "y": 24_576, "kind": 1, "owner": -1, "amount": 50, "z": -3}
    walked = {**worker, "x": -4500, "y": 24_864, "z": -2, "facing": 12, "flags": 0, "order": 1}
    jumped = {**walked, "x": 900_000, "z": 400}
    recruit = {"id": 3, "x": 256, "y": 512, "hp": 100, "owner": 1}
    tables = {
        "a keyframe": table(worker, oak),
        "nothing changes": table(worker, oak),
        "a step, and two columns": table(walked, oak),
        "a jump too long for `moved`": table(jumped, oak),
        "a row comes between two, and the later one changes": table(
            jumped, recruit, {**oak, "amount": 49}
        ),
        "a row goes, and the next one moves": table({**recruit, "x": 300}, {**oak, "amount": 49}),
    }
    deltas, before = {}, None
    for about, rows in tables.items():
        deltas[about], before = encode(before, rows), rows
    deltas["wide row numbers, and a column to skip"] = snapshots.Delta(
        wide=True,
        moved=bytes.fromhex("00000000 0a00 f6ff 40 00"),
        changed={"hp": bytes.fromhex("01000000 07000000"), "later": bytes.fromhex("00000000 01")},
    )
    deltas["a keyframe forgets the table"] = encode(None, table(recruit))

    vectors, rows = [], snapshots.no_rows()
    for tick, (about, delta) in enumerate(deltas.items()):
        rows = snapshots.apply(rows, delta)
        plain = [dict(zip(ROW.names or (), row, strict=True)) for row in rows.tolist()]
        vectors.append({"about": about, **spelt(wire.Update(tick, delta)), "table": plain})
    return vectors


def spelt(message: wire.ClientMessage | wire.ServerMessage) -> dict[str, Any]:
    """In msgpack's shortest form. Our encoder sizes a map's header before it omits defaults."""
    shortest = msgspec.msgpack.encode(msgspec.msgpack.decode(MSGPACK.encode(message)))
    return {"frame": frame(shortest).hex(), "json": json.loads(JSON.encode(message))}


def vectors() -> dict[str, Any]:
    return {
        "protocol": wire.VERSION,
        "columns": {name: ROW[name].name for name in ROW.names or ()},
        "from_client": [spelt(each) for each in FROM_CLIENT],
        "from_server": [spelt(each) for each in FROM_SERVER],
        "snapshots": snapshot_vectors(),
        "invalid": [{"about": about, "frame": data.hex()} for about, data in INVALID.items()],
    }


def schema() -> dict[str, Any]:
    (client, server, order), parts = msgspec.json.schema_components(
        [wire.ClientMessage, wire.ServerMessage, orders.Order], ref_template="#/$defs/{name}"
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Wayfield protocol, version {wire.VERSION}",
        "anyOf": [{"$ref": "#/$defs/ClientMessage"}, {"$ref": "#/$defs/ServerMessage"}],
        "$defs": {"ClientMessage": client, "ServerMessage": server, "Order": order, **parts},
    }


def files() -> dict[Path, str]:
    here, declared = Path(__file__).resolve().parent, schema()
    client = here.parent / "clients" / "js"
    return {
        here / "schema.json": json.dumps(declared, indent=1) + "\n",
        here / "vectors.json": json.dumps(vectors(), indent=1) + "\n",
        client / "src" / "protocol.js": javascript.tables(declared["$defs"]),
        client / "types" / "protocol.d.ts": javascript.declarations(declared["$defs"]),
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8", newline="\n")
