"""A real Dask scheduler and two real workers, on loopback."""

import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client

import wayfield as api
from tests.scripts.helpers import field, written
from wayfield_lab.parallel import run_jobs
from wayfield_lab.soak.jobs import Job
from wayfield_lab.soak.match import run_job
from wayfield_protocol.user_code import read_code

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def cluster(tmp_path):
    """A client, and each worker's process by its name."""
    contact = tmp_path / "scheduler.json"
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:

        def dask(*words):
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file", contact]
            process = stack.enter_context(subprocess.Popen(command, cwd=elsewhere))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        until(contact.exists)
        workers = {
            name: dask("worker", "--name", name, "--nthreads", "1", "--no-nanny") for name in "ab"
        }
        client = stack.enter_context(Client(scheduler_file=str(contact), timeout=60))
        client.wait_for_workers(2, timeout=60)
        yield client, workers


def test_replays_verify_on_the_cluster_as_they_do_here(cluster, wayfield, tmp_path):
    for name in ("good", "desync"):
        sim = api.Simulation(api.load_scenario("two-fords"), seed=1)
        with api.record(sim, tmp_path / f"{name}.wfr") as recording:
            recording.run(20)
            if name == "desync":
                sim.world.players[0].food_cap += 1  # behind the recorder's back
            recording.run(20)
    whole = bytearray((tmp_path / "good.wfr").read_bytes())
    whole[-200] ^= 1
    (tmp_path / "corrupt.wfr").write_bytes(whole)
    words = ["replay", "verify", "--json", "good.wfr", "absent.wfr", "corrupt.wfr", "desync.wfr"]
    here, there = wayfield(*words), wayfield(*words, "--scheduler", cluster[0].scheduler.address)
    assert (there.returncode, there.stdout) == (here.returncode, here.stdout)
    assert [each["ok"] for each in json.loads(there.stdout)["replays"]] == [True] + [False] * 3

    (tmp_path / "stuck.py").write_text("def act(view):\n    while True:\n        pass\n")
    games = ["tournament", "stuck.py", "easy", "--map=hex-skirmish", "--seeds=1", "--timeout=1"]
    played = wayfield(*games, "--json", "--out=games", "--scheduler", cluster[0].scheduler.address)
    assert [each["forfeited"] for each in json.loads(played.stdout)["standings"]] == [0, 2]
    assert len(list((tmp_path / "games").glob("*.wfr"))) == 2

    cluster[0].run(lambda: setattr(api.Simulation, "RULES_VERSION", 99))
    refused = wayfield(*words, "--scheduler", cluster[0].scheduler.address)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert re.search(r"worker [ab] on 127.0.0.1 has rts rules version 99, but", refused.stderr)


def test_a_soak_that_loses_a_worker_equals_the_serial_one(cluster, tmp_path):
    client, workers = cluster
    serial = [run_job(Job(seed, 600)) for seed in range(10)]
    address = {each["name"]: at for at, each in client.scheduler_info()["workers"].items()}["a"]
    command = [sys.executable, "-m", "wayfield", "soak", "--matches=10", "--ticks=600", "--json"]
    command += ["--scheduler", client.scheduler.address]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as soak:
        try:
            until(lambda: client.processing()[address])
            workers["a"].kill()
            report = json.loads(soak.communicate(timeout=300)[0])
        finally:
            soak.kill()
    assert len(client.nthreads()) == 1
    assert [(each["seed"], each["hash"], each["orders"]) for each in report["results"]] == [
        (each.seed, each.hash, each.orders) for each in serial
    ]
    assert len(report["findings"]) == sum(len(each.findings) for each in serial)

    job = Job(1, 80, field(), script=read_code(written(tmp_path)))
    (tmp_path / "game.py").unlink()  # a script travels with its job
    ((_, there),) = run_jobs(run_job, [job], processes=1, scheduler=client.scheduler.address)
    assert there.hash == run_job(job).hash != run_job(Job(1, 80, field())).hash


def test_a_malformed_scheduler_address_is_bad_input(wayfield):
    done = wayfield("soak", "--scheduler", "tcp://127.0.0.1:port")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "no Dask scheduler" in done.stderr
