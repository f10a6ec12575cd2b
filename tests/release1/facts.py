"""What a stored file says, as plain data. It runs under release 1 and under today's release."""

import json
import zlib

import msgspec

import wayfield
from wayfield_protocol.replay_file import ReplayFile

# Release 1's fields, so that a new one changes no fact.
COLUMNS = ["id", "kind", "owner", "x", "y", "z", "radius", "facing", "hp", "amount", "carrying"]
COLUMNS += ["order", "phase", "wait", "target", "idle", "hidden", "unfinished", "remembered"]
EVENT = ["type", "tick", "entity", "reason", "player", "order", "target", "amount", "at", "ticks"]
STOCK = ["gold", "lumber", "food_used", "food_cap", "gold_mined", "lumber_cut", "gold_spent"]
STOCK += ["lumber_spent"]


def plain(value):
    return json.loads(msgspec.json.encode(value))


def checksum(value):
    return zlib.crc32(msgspec.json.encode(value))


def fields(records, names):
    return [[getattr(record, name) for name in names] for record in records]


def as_stored(events):
    """A point is read back as floats, though the hex battle gives whole numbers."""
    return msgspec.convert(plain(events), list[wayfield.Event])


def state_facts(entities, resources):
    return {
        "entities": len(entities),
        "table": checksum(entities[COLUMNS].tolist()),
        "resources": fields(resources, STOCK),
    }


def game_facts(sim):
    resources = [sim.resources(player) for player in range(len(sim.scenario.players))]
    return {"tick": sim.tick, **state_facts(sim.entities(), resources)}


def record_facts(path):
    """All of a replay but its track."""
    replay = ReplayFile(path)
    replay.check()
    header = replay.header
    facts = {
        "header": [header.rules_version, header.seed, header.scenario.name, header.meta],
        "ticks": [replay.first_tick, replay.last_tick],
        "hashes": checksum([step.stamp.hash for step in replay.steps(replay.first_tick)]),
        "checkpoints": [[tick, checksum(replay.checkpoint(tick))] for tick in replay.checkpoints],
        "orders": list(replay.orders()),
        "notes": replay.notes,
        "end": replay.end,
    }
    return plain(facts)


def track_facts(path):
    frames = list(wayfield.open_replay(path))
    return {
        "states": checksum([state_facts(each.entities(), each.resources) for each in frames]),
        "events": checksum([fields(as_stored(each.events), EVENT) for each in frames]),
        "orders": checksum([each.orders for each in frames]),
        "last": state_facts(frames[-1].entities(), frames[-1].resources),
    }
