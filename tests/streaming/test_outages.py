"""What a worker does while it cannot go on. tests/faults checks the results afterwards."""

import signal
import time

import pytest

from deploy.services import Redis
from tests.streaming.stack import Stack, until

_EVENT = {"case_id": "A", "activity": "Receive invoice", "timestamp": "2024-03-01T00:00:00Z"}


@pytest.fixture
def redis(start_server):
    return start_server(Redis, settings={"enable-debug-command": "local"})


@pytest.fixture
def stack(name, broker, redis, bundle, tmp_path):
    stack = Stack(name, broker, redis.url, bundle, tmp_path)
    yield stack
    stack.close()


def test_a_stalled_worker_fails_healthz_repeats_nothing_and_recovers(stack):
    worker = stack.worker("--clock", "replay", "--partitions", "1", "--stall-after", "3s").ready()
    stack.send(_EVENT)
    stack.settle()
    until(lambda: worker.status("/healthz") == 200)
    stack.redis.save()

    stack.redis.config_set("maxmemory", 1)
    stack.send(_EVENT)
    until(lambda: "maxmemory" in worker.output and worker.status("/healthz") == 503)
    time.sleep(1)
    assert worker.status("/readyz") == 503
    assert stack.ends("predictions") == [2]

    stack.redis.config_set("maxmemory", 0)
    stack.settle()
    until(lambda: worker.status("/healthz") == 200)
    assert [each["seq"] for each in stack.messages("predictions")] == [1, 2, 2]

    # Writes that Redis loses are made again, although no record comes.
    complete = stack.stored()
    stack.redis.execute_command("DEBUG", "RELOAD", "NOSAVE")
    until(lambda: "Redis has changed" in worker.output and stack.stored() == complete)


def test_a_redis_that_hangs_does_not_keep_a_worker_from_ending(stack, redis):
    worker = stack.worker("--partitions", "1").ready()
    redis.process.send_signal(signal.SIGSTOP)
    stack.send(_EVENT)
    worker.stop()
