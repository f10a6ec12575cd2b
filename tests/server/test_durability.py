"""Crashes, restarts, full disks and bugs."""

import asyncio
import errno
import json
import logging
import os
import threading
from contextlib import AsyncExitStack
from unittest.mock import Mock

import pytest

import wayfield
from benchmarks.crashes import survive_kills
from benchmarks.hosting import ServerProcess
from tests.server.helpers import (
    DEFEND,
    DUEL,
    only_match,
    pair,
    recorded_orders,
    saved,
    until,
    verdict,
    view_at,
)
from wayfield_server.logs import Writer
from wayfield_server.recording import Recorder
from wayfield_server.scheduler import Share
from wayfield_server.server import serving
from wayfield_server.settings import Settings
from wayfield_sim.compiler.store import OutOfMemoryError


async def test_kills_lose_no_acknowledged_order(bounded, tmp_path):
    tally = await survive_kills(tmp_path, kills=3, seed=1)
    assert tally.acknowledged > 20 and tally.replays == 2
    assert (tally.lost, tally.repeated, tally.unverified) == (0, 0, 0)


async def test_sigterm_closes_the_replay_and_the_next_server_carries_on(bounded, tmp_path):
    async with (
        ServerProcess(tmp_path / "replays", "--map", saved(tmp_path, "duel", DUEL)) as server,
        pair(server.address) as (a, b),
    ):
        await view_at(a, 2)
        assert await server.terminate() == 0
        (replay,) = server.replays.glob("*.wfr")
        stopped = verdict(replay)
        assert stopped.ok and not stopped.truncated
        answer = await b.send(DEFEND)
        await server.start()
        assert (await answer).tick > stopped.ticks
        await view_at(a, stopped.ticks + 2)
    assert "Traceback" not in server.log.read_text()


async def test_a_restart_keeps_answers_pauses_and_departures(host, raw, tmp_path):
    settings = Settings(replays=tmp_path / "replays", map=saved(tmp_path, "duel", DUEL))
    async with serving(settings) as first:
        stayer, leaver = await raw(first.address), await raw(first.address)
        made = await stayer.ask("create", "created", speed=10)
        match = made["match"]["id"]
        token = (await stayer.sit(match=match))["token"]
        await leaver.sit(match=match)
        refused = await stayer.ask("order", "refused", seq=3, order=DEFEND)
        await leaver.ask("leave", "ok")
        admin = {"match": match, "admin_token": made["admin_token"]}
        tick = (await stayer.ask("control", "ok", **admin, action="pause"))["tick"]
        assert not (await host()).registry._recovering, "a living server's match was taken from it"

    second = await host()
    await until(lambda: second.registry.matches)
    stayer = await raw(second.address)
    joined = await stayer.ask("join", "joined", match=match, token=token)
    info = joined["match"]
    assert (joined["last_seq"], info["state"], info["tick"], info["speed"]) == (
        3,
        "paused",
        tick,
        10,
    )
    assert [seat["state"] for seat in info["seats"]] == ["playing", "gone"]
    assert await stayer.ask("order", "refused", seq=3, order=DEFEND) == refused
    assert (await stayer.ask("control", "ok", **admin, action="step"))["tick"] == tick + 1


async def test_a_damaged_replay_is_kept_and_stops_no_other_from_resuming(host, tmp_path):
    settings = Settings(replays=tmp_path / "replays", map=saved(tmp_path, "duel", DUEL))
    async with AsyncExitStack() as stack:
        async with serving(settings) as first:
            games = []
            for _ in range(2):
                a, _ = await stack.enter_async_context(pair(first.address, reconnect_seconds=0))
                games.append(a)
                await anext(a)
            damaged = first.registry.matches[games[0].match.id].replay
        damaged.write_bytes(b"not a replay")
    second = await host()
    await until(lambda: not second.registry._recovering)
    assert list(second.registry.matches) == [games[1].match.id]
    assert second.registry.results[games[0].match.id].reason == "failed"
    assert damaged.read_bytes() == b"not a replay"


async def test_an_order_is_in_the_file_before_its_acknowledgement_is_sent(host, monkeypatch):
    server = await host()
    async with pair(server.address) as (_, b):
        await anext(b)
        match, seen = only_match(server), []
        link = match.roster.seats[1].peer.link
        send = link.send

        def spy(payload):
            if b"\xa3ack" in payload:
                seen.append(recorded_orders(match.replay))
            send(payload)

        monkeypatch.setattr(link, "send", spy)
        await (await b.send(DEFEND))
        assert seen == [[(1, 1)]]


async def test_the_file_is_synced_while_ticks_go_on(host, clock, monkeypatch):
    syncing = threading.Event()
    monkeypatch.setattr(Recorder, "sync", lambda _: syncing.set() or clock.spend(3600))
    server = await host()
    async with pair(server.address) as (a, _):
        await until(syncing.is_set)
        assert only_match(server).tick_loop.tick <= 11
        await view_at(a, 30)
        assert a.result is None
        clock.stop_spending()


async def test_work_waits_its_turn_when_the_system_gives_no_more_threads(host, monkeypatch):
    services, gate = (await host()).registry.services, threading.Event()
    refusal = Mock(side_effect=RuntimeError("can't start new thread"))
    monkeypatch.setattr(threading.Thread, "start", refusal)
    jobs = [services.scheduler.run(Share(seconds), gate.wait, 60) for seconds in (0, 0, 0.1, 1, 1)]
    jobs += [services.on_disk_thread(gate.wait, 60) for _ in range(6)]
    jobs.append(services.syncs.run(gate.set))
    gate.set()
    assert await asyncio.gather(*jobs) == [True] * 11 + [None]
    assert refusal.called


class FullDisk:
    closed = False

    def write(self, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    def close(self):
        self.closed = True


@pytest.mark.parametrize("fault", ["full disk", "failed sync", "no memory", "bug"])
async def test_a_failure_stops_that_match_alone(host, fault):
    server = await host()
    async with pair(server.address) as (a, b), pair(server.address) as (bystander, _):
        await view_at(a, 2)
        match = server.registry.matches[a.match.id]
        recorded = match._recorded
        if fault == "full disk":
            recorded.recorder._file.close()
            recorded.recorder._file = FullDisk()
        elif fault == "failed sync":
            recorded.recorder.sync = lambda: FullDisk().write(b"")
        elif fault == "no memory":
            recorded.game.step = Mock(side_effect=OutOfMemoryError(errno.ENOMEM, "refused"))
        else:
            recorded.game.step = lambda: 1 / 0
        answer = await b.send(DEFEND)
        told = {"bug": "internal error", "no memory": "ran out of memory"}.get(
            fault, "No space left"
        )
        for game in (a, b):
            with pytest.raises(wayfield.ServerError, match=told):
                await view_at(game, 1000)
        assert isinstance(await answer, wayfield.Ack) == (fault == "failed sync")
        assert verdict(match.replay).ok and verdict(match.replay).ticks == a.result.tick >= 2
        await asyncio.wait_for(view_at(bystander, a.result.tick + 3), 20)


def test_a_log_that_nobody_reads_drops_lines_and_says_so(monkeypatch):
    monkeypatch.setattr("wayfield_server.logs.UNWRITTEN_LINES_MAX", 10)
    reading, writing = os.pipe()
    writer, sent = Writer(writing), 200
    for _ in range(sent):  # far more than the pipe holds
        writer.handle(logging.makeLogRecord({"msg": "x" * 10_000, "levelname": "INFO"}))
    with os.fdopen(reading) as pipe:
        lines = [json.loads(pipe.readline()) for _ in range(10)]
        writer.handle(logging.makeLogRecord({"msg": "last", "levelname": "INFO"}))
        while lines[-1]["event"] != "last":
            lines.append(json.loads(pipe.readline()))
    writer.close()
    os.close(writing)
    assert len(lines) < sent
    assert len(lines) + sum(line.get("lines_dropped", 0) for line in lines) == sent + 1
