"""A server that release 1 left killed, started again under today's rules."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import msgspec
import pytest

import wayfield
from benchmarks.hosting import ServerProcess
from tests.release1.helpers import FACTS, FILES, replay_in
from tests.replay.helpers import records, sealed, with_header
from tests.server.helpers import until, verdict
from wayfield_protocol.replay_file import ReplayFile
from wayfield_server import replay_folder
from wayfield_server.recording import Recorder
from wayfield_server.server import serving
from wayfield_server.settings import Settings

LATE = FACTS["killed-late"]
STOP = {"type": "stop", "units": [9]}


def copied(name, tmp_path):
    folder = shutil.copytree(FILES / name, tmp_path / "replays")
    return folder, replay_in(folder)


def successor(old):
    (new,) = set(old.parent.glob("*.wfr")) - {old}
    return new


def orders_in(path):
    return [(tick, each.player, each.seq) for tick, each in ReplayFile(path).orders()]


@asynccontextmanager
async def resumed(folder):
    async with serving(Settings(replays=folder, map="hex-skirmish")) as server:
        await until(lambda: not server.registry._recovering)
        yield server


async def rejoin(raw, address, facts, player):
    client = await raw(address)
    while True:
        await client.send("join", match=facts["match"], token=facts["tokens"][player])
        joined = await client.next("joined", "error")
        if joined.get("code") != "try_again":
            return client, joined
        await asyncio.sleep(0.05)


async def step(client, facts, ticks=1):
    admin = {"match": facts["match"], "admin_token": facts["admin_token"]}
    await client.send("control", **admin, action="step", ticks=ticks)


async def check_carried_over(raw, address, facts):
    """The match is as its players last knew it."""
    for player in (0, 1):
        client, joined = await rejoin(raw, address, facts, player)
        given = [each for each in facts["answers"] if each["player"] == player]
        info = joined["match"]
        assert (joined["player"], joined["last_seq"]) == (player, given[-1]["answer"]["seq"])
        assert (info["state"], info["speed"]) == ("paused", 4)
        assert info["tick"] == facts["records"]["ticks"][1]
        for each in given:
            await client.send("order", seq=each["answer"]["seq"], order=each["order"])
            assert await client.next("ack", "refused") == each["answer"]
    seats = [(seat["name"], seat["state"]) for seat in info["seats"]]
    assert seats == [("north", "playing"), ("east", "playing"), ("west", "gone")]
    assert (await rejoin(raw, address, facts, 2))[1]["code"] == "bad_token"


@pytest.mark.parametrize(
    ("name", "first_tick", "orders", "goals"),
    [
        ("killed-early", 0, [(2, 0, 1), (5, 1, 1), (20, 0, 2)], {}),
        (
            "killed-late",
            600,
            [(600, 0, 3), (605, None, 0), (610, 1, 3)],
            {9: (656, 592), 12: (1296, 656), 15: (1488, 592)},
        ),
    ],
)
async def test_a_match_resumes_into_a_new_replay(
    bounded, raw, tmp_path, name, first_tick, orders, goals
):
    facts, (folder, old) = FACTS[name], copied(name, tmp_path)
    stopped = facts["records"]["ticks"][1]
    async with resumed(folder) as server:
        await check_carried_over(raw, server.address, facts)
        client, _ = await rejoin(raw, server.address, facts, 0)
        await client.send("order", seq=5, order={"type": "hold", "units": [6]})
        await step(client, facts, 30)
        assert await client.next("ack") == {"type": "ack", "seq": 5, "tick": stopped + 1}
        await client.next("ok")

    new = successor(old)
    assert old.read_bytes() == replay_in(FILES / name).read_bytes()
    assert orders_in(new) == [*orders, (stopped, 0, 5)]
    assert verdict(new).ok
    header, replay = ReplayFile(new).header, wayfield.open_replay(new)
    assert header.meta == ReplayFile(old).header.meta | {"continues": old.name}
    assert header.track == ReplayFile(old).header.track
    assert (replay.first_tick, replay.last_tick) == (first_tick, stopped + 30)
    assert not [event for frame in replay for event in frame.events if "refused" in event.type]
    places = {each["id"]: (each["x"], each["y"]) for each in replay.seek(stopped + 30).entities()}
    assert {unit: places[unit] for unit in goals} == goals


@pytest.mark.parametrize("name", ["killed-early", "killed-late"])
async def test_a_second_kill_resumes_without_the_old_replay(bounded, raw, tmp_path, name):
    facts, (folder, old) = FACTS[name], copied(name, tmp_path)
    async with ServerProcess(folder, "--map", "hex-skirmish") as server:
        await check_carried_over(raw, server.address, facts)
        await server.kill()
        new = successor(old)
        old.unlink()
        await server.start()
        await check_carried_over(raw, server.address, facts)
        client, _ = await rejoin(raw, server.address, facts, 0)
        await client.send("order", seq=5, order=STOP)
        await step(client, facts)
        answer = await client.next("ack")
        await server.kill()
        await server.start()
        client, _ = await rejoin(raw, server.address, facts, 0)
        assert await client.ask("order", "ack", seq=5, order=STOP) == answer
    assert replay_in(folder) == new and verdict(new).ok
    assert server.log.read_text().count("match_migrated") == 1


async def test_a_crash_at_any_step_of_the_migration_loses_nothing(
    bounded, raw, tmp_path, monkeypatch
):
    folder, old = copied("killed-late", tmp_path)
    crashes = []

    def crashing_round(action):
        def act(*arguments):
            crashes.append(shutil.copytree(folder, tmp_path / f"crash-{len(crashes)}"))
            action(*arguments)
            crashes.append(shutil.copytree(folder, tmp_path / f"crash-{len(crashes)}"))

        return act

    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "order", crashing_round(Recorder.order))
        patch.setattr(replay_folder, "_move", crashing_round(replay_folder._move))
        async with resumed(folder):
            pass
    assert len(crashes) == 10  # three orders, the ticket and the replay
    for crash in crashes:
        async with resumed(crash) as server:
            await check_carried_over(raw, server.address, LATE)
        new = successor(crash / old.name)
        assert orders_in(new) == orders_in(successor(old))
        assert verdict(new) == verdict(successor(old))
        assert not list(crash.glob(".live/*.part"))


@pytest.mark.parametrize(("orders", "answer"), [(7, "ack"), (8, "refused")])
async def test_an_order_that_had_no_answer_yet_runs_once(bounded, raw, tmp_path, orders, answer):
    """The kill came after the order was written and before its tick was."""
    folder, old = copied("killed-late", tmp_path)
    found = records(old.read_bytes())
    kinds = "".join(kind for kind, _ in found)
    place = [index for index, kind in enumerate(kinds) if kind == "O"][orders - 1]
    old.write_bytes(sealed(found[: kinds.index("T", place)]))
    tick, (player, order, seq) = LATE["records"]["orders"][orders - 1]
    async with resumed(folder) as server:
        client, joined = await rejoin(raw, server.address, LATE, player)
        assert (joined["match"]["tick"], joined["last_seq"]) == (tick + 1, seq)
        assert (await client.ask("order", answer, seq=seq, order=order))["tick"] == tick + 1
    assert orders_in(successor(old)).count((tick, player, seq)) == 1
    assert verdict(successor(old)).ok


def tick_places(found):
    return [index for index, (kind, _) in enumerate(found) if kind == "T"]


def with_gold(old, gold):
    """Stands for rules under which the first player has less by the time of its `train`."""
    with_header(old, old, lambda header: header["scenario"]["players"][0].update(gold=gold))


def migration_logged(caplog):
    (line,) = (each for each in caplog.records if each.msg == "match_migrated")
    return line.levelname, line.fields["refused"]


@pytest.mark.parametrize(
    ("gold", "spent", "logged"), [(70, 75, ("INFO", 0)), (0, 0, ("WARNING", 1))]
)
async def test_an_acknowledged_order_waits_for_gold_that_now_comes_later(
    bounded, raw, tmp_path, caplog, gold, spent, logged
):
    caplog.set_level("INFO")
    folder, old = copied("killed-late", tmp_path)
    found = records(old.read_bytes())
    old.write_bytes(sealed(found[: tick_places(found)[50]]))
    with_gold(old, gold)
    async with resumed(folder) as server:
        client, _ = await rejoin(raw, server.address, LATE, 0)
        assert (await client.ask("order", "ack", seq=2, order=STOP))["tick"] == 21
    assert wayfield.open_replay(successor(old)).seek(50).resources[0].gold_spent == spent
    assert migration_logged(caplog) == logged
    assert verdict(successor(old)).ok


async def test_a_late_order_never_overtakes_a_later_one_for_its_unit(bounded, tmp_path):
    folder, old = copied("killed-early", tmp_path)
    with_gold(old, 70)
    found = records(old.read_bytes())
    rally = [0, {"type": "rally", "units": [1], "to": [600, 600]}, 3]
    found.insert(tick_places(found)[21], ["O", msgspec.msgpack.encode(rally)])
    old.write_bytes(sealed(found))
    async with resumed(folder):
        pass
    assert orders_in(successor(old))[2:] == [(20, 0, 2), (21, 0, 2), (21, 0, 3)]


async def test_answers_outlast_another_change_of_rules(bounded, raw, tmp_path, monkeypatch):
    folder, _ = copied("killed-late", tmp_path)
    async with resumed(folder):
        pass
    monkeypatch.setattr(wayfield.Simulation, "RULES_VERSION", wayfield.Simulation.RULES_VERSION + 1)
    async with resumed(folder) as server:
        await check_carried_over(raw, server.address, LATE)
    assert len(list(folder.glob("*.wfr"))) == 3


async def test_a_full_disk_leaves_the_match_for_the_next_start(bounded, raw, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    folder, old = copied("killed-late", tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "order", fail)
        async with resumed(folder) as server:
            assert server.registry.results[LATE["match"]].reason == "failed"
    assert replay_in(folder) == old
    async with resumed(folder) as server:
        await check_carried_over(raw, server.address, LATE)


async def test_a_match_of_later_rules_is_left_for_its_own_release(bounded, tmp_path):
    folder, old = copied("killed-late", tmp_path)
    later = with_header(old, old, lambda header: header.update(rules_version=999)).read_bytes()
    async with resumed(folder) as server:
        assert server.registry.results[LATE["match"]].reason == "failed"
    assert replay_in(folder).read_bytes() == later
    assert (folder / ".live" / f"{LATE['match']}.json").exists()
