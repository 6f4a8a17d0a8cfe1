"""The readers' share of a worker's time, on a clock of the test's own."""

import asyncio
from types import SimpleNamespace

import pytest

from stream_app.errors import ServiceError
from stream_app.web import time_share
from stream_app.web.time_share import SHARE, TimeShare


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)

    async def sleep(seconds):
        clock.now += seconds
        await asyncio.sleep(0)

    monkeypatch.setattr(time_share, "time", clock)
    monkeypatch.setattr(time_share, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    return clock


def read(share, clock, readers, turns, seconds):
    async def reader():
        for _ in range(turns):
            await share.next_turn()
            with share.charged():
                clock.now += seconds

    async def all_readers():
        return await asyncio.gather(*(reader() for _ in range(readers)), return_exceptions=True)

    return [error for error in asyncio.run(all_readers()) if error]


@pytest.mark.parametrize(
    ("readers", "turns", "seconds"), [(1, 2_000, 0.005), (20, 100, 0.005), (1, 100, 0.1)]
)
def test_readers_of_a_worker_that_is_behind_get_their_share_and_no_more(clock, readers, turns, seconds):
    assert not read(TimeShare(lambda: True), clock, readers, turns, seconds)
    assert readers * turns * seconds / clock.now == pytest.approx(SHARE, rel=0.1)


def test_readers_of_a_worker_that_keeps_up_never_wait(clock):
    read(TimeShare(lambda: False), clock, 20, 100, 0.005)
    assert clock.now == pytest.approx(10)


def test_one_turn_that_hangs_does_not_shut_readers_out_for_long(clock):
    read(TimeShare(lambda: True), clock, 1, 3, 4)
    assert clock.now < 3 * 4 + 10


def test_a_long_queue_is_turned_away(clock):
    assert {type(error) for error in read(TimeShare(lambda: True), clock, 200, 1, 0.05)} == {ServiceError}
