"""Running many independent jobs, in local processes or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from wayfield_protocol.errors import InputError
from wayfield_protocol.rulesets import SCENARIO_TYPES, ruleset_part

J = TypeVar("J")
R = TypeVar("R")

_CONNECT_SECONDS = 10


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Processes:
    """Each process is a pool of its own, so one that dies takes only its own job with it."""

    death: type[Exception] = BrokenProcessPool

    def __init__(self, count: int) -> None:
        self._count = count
        self._lanes: dict[Future[Any], ProcessPoolExecutor] = {}

    def room(self) -> int:
        return self._count

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]:
        finished = next((each for each in self._lanes if each.done()), None)
        lane = self._lanes.pop(finished) if finished else self._new_lane()
        try:
            future = lane.submit(work, job)
        except BrokenProcessPool:
            lane = self._new_lane()
            future = lane.submit(work, job)
        self._lanes[future] = lane
        return future

    @staticmethod
    def _new_lane() -> ProcessPoolExecutor:
        """Ctrl-C ends its process at once, even inside a kernel."""
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(1, context, signal.signal, (signal.SIGINT, signal.SIG_DFL))

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.shutdown()


def _under_our_rules() -> Callable[[bytes], Any]:
    """A function for a worker, which runs a pickled job only if its rules versions are ours.

    Being nested, it travels as code, so it also works on a worker of a release that lacks it.
    """
    engines = {name: ruleset_part("wayfield_sim.rulesets", name) for name in SCENARIO_TYPES}
    ours = [
        (name, each.__module__, each.__name__, each.RULES_VERSION)
        for name, each in engines.items()
        if each
    ]

    def run(pickled: bytes) -> Any:
        for ruleset, module, engine, version in ours:
            try:
                theirs = getattr(import_module(module), engine).RULES_VERSION
            except (ImportError, AttributeError):
                theirs = "none"
            if theirs != version:
                worker = import_module("distributed").get_worker()
                raise InputError(
                    f"the Dask worker {worker.name} on {worker.ip} has {ruleset} rules version "
                    f"{theirs}, but this release has version {version}; install one release on all"
                )
        work, job = pickle.loads(pickled)
        return work(job)

    return run


class _Cluster:
    """Dask gives a lost worker's jobs to another, and gives up on a job that keeps killing them."""

    def __init__(self, address: str) -> None:
        try:
            distributed: Any = import_module("distributed")
        except ImportError:
            raise InputError("--scheduler needs Dask: install the `cluster` extra") from None
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler at {address}: {error}") from None
        self.death: type[Exception] = distributed.KilledWorker
        self._executor = self._client.get_executor(pure=False)
        self._run = _under_our_rules()

    def room(self) -> int:
        """A job in hand and one waiting, for each thread that the cluster has by now."""
        threads: int = sum(self._client.nthreads().values())
        return 2 * max(threads, 1)

    def submit(self, work: Callable[[J], R], job: J) -> Future[R]:
        future: Future[R] = self._executor.submit(self._run, pickle.dumps((work, job)))
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def run_jobs(
    work: Callable[[J], R], jobs: Iterable[J], *, processes: int = 1, scheduler: str | None = None
) -> Iterator[tuple[J, R | None]]:
    """Each job and its result, as they finish. The result is None if the job killed its process.

    Jobs are drawn only as there is room for them, so there may be any number.
    """
    waiting, running = iter(jobs), dict[Future[R], J]()
    with closing(_Processes(processes) if scheduler is None else _Cluster(scheduler)) as farm:
        while True:
            for job in islice(waiting, max(farm.room() - len(running), 0)):
                running[farm.submit(work, job)] = job
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if future.cancelled():
                    raise InputError(f"lost the Dask scheduler at {scheduler}")
                died = isinstance(future.exception(), farm.death)
                yield running.pop(future), None if died else future.result()
