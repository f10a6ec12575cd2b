import asyncio
from itertools import pairwise

import pytest

from wayfield_server.batches import Repeats


async def test_each_chore_is_done_once_a_period_until_it_is_stopped(clock):
    loop = asyncio.get_running_loop()
    repeats, done, started, stops = Repeats(loop, 2), [], [], []
    for _ in range(25):
        done.append(times := [])
        started.append(loop.time())
        stops.append(repeats.start(lambda times=times: times.append(loop.time())))
        await asyncio.sleep(0.13)
    await asyncio.sleep(8)
    for start, times in zip(started, done, strict=True):
        assert 1.79 < times[0] - start < 2.01
        assert times == pytest.approx([times[0] + 2 * n for n in range(len(times))], abs=0.01)
        assert len(times) >= 4
    counts = [*map(len, done)]
    for stop in stops[1:]:
        stop()
    await asyncio.sleep(4)
    assert [*map(len, done)] == [counts[0] + 2, *counts[1:]]


async def test_a_stall_is_not_followed_by_a_burst(clock):
    loop, times = asyncio.get_running_loop(), []
    Repeats(loop, 1).start(lambda: times.append(loop.time()))
    clock.spend(7.9)
    await asyncio.sleep(3)
    assert len(times) >= 3
    assert all(later - earlier > 0.49 for earlier, later in pairwise(times))


async def test_a_chore_that_fails_is_reported_and_holds_up_no_other(clock):
    loop, done, reports = asyncio.get_running_loop(), [], []
    loop.set_exception_handler(lambda _, context: reports.append(context["exception"]))
    repeats = Repeats(loop, 1)
    repeats.start(lambda: 1 / 0)
    repeats.start(lambda: done.append(True))
    await asyncio.sleep(3.5)
    assert len(done) == len(reports) == 3 and isinstance(reports[0], ZeroDivisionError)
