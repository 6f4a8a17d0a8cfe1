"""The faults. Each strikes while there is work in hand, and mends the server that it broke."""

import time
from collections.abc import Callable
from functools import partial
from signal import SIGCONT, SIGKILL, SIGSTOP
from typing import get_args

from benchmarks.faults.stage import Stage
from benchmarks.faults.traps import Place
from deploy.services.server import Server
from stream_app.cli.main import main

_LEAVE_SECONDS = 10

Fault = Callable[[Stage], float | None]
"""One that has a time limit returns the seconds that it measured."""


def _kill(place: Place, stage: Stage) -> None:
    if place == "after step 1":
        stage.start_worker()  # only a rebalance leads there
    stage.trap(place, SIGKILL).process.wait()


def _freeze(place: Place, stage: Stage) -> None:
    sleeper = stage.trap(place, SIGSTOP)
    try:
        stage.wait(stage.deployment.is_ready, "the frozen worker's partitions to move")
        stage.surge()
        stage.progress()
    finally:
        stage.workers.append(sleeper)
        sleeper.process.send_signal(SIGCONT)


def _terminate(stage: Stage) -> float:
    stage.surge()
    started, leaver = time.monotonic(), stage.random.choice(stage.workers)
    leaver.stop()
    seconds = time.monotonic() - started
    stage.workers.remove(leaver)
    # The others may be out of the group for a moment, but the leaver must not wait for its session to end.
    if stage.deployment.group_size() > len(stage.workers):
        raise RuntimeError("a worker ended on SIGTERM without leaving the group")
    if seconds > _LEAVE_SECONDS:
        raise RuntimeError(f"a worker took {seconds:.1f} s to end on SIGTERM")
    return seconds


def _join_and_leave(stage: Stage) -> float:
    stage.start_worker()
    stage.wait(stage.deployment.is_ready, "a new worker to get its share")
    return _terminate(stage)


def _kill_all(stage: Stage) -> None:
    stage.surge()
    while stage.workers:
        stage.workers.pop().kill()


def _broker_down(stage: Stage) -> None:
    stage.surge()
    stage.kafka.kill()
    stage.outage_noticed()
    stage.kafka.start()


def _hang(server: Server, stage: Stage) -> None:
    """Requests time out, and then take effect after all."""
    stage.surge()
    logged = [len(worker.output) for worker in stage.workers]

    def one_gave_up() -> bool:
        news = (worker.output[start:] for worker, start in zip(stage.workers, logged, strict=True))
        return any("trying again" in lines for lines in news)

    server.process.send_signal(SIGSTOP)
    try:
        stage.wait(one_gave_up, "a request to time out")
    finally:
        server.process.send_signal(SIGCONT)


def _redis_down(stage: Stage) -> None:
    stage.surge()
    stage.deployment.redis.shutdown(save=True)
    stage.redis.process.wait()
    stage.outage_noticed()
    stage.redis.start()


def _work_past_a_snapshot(stage: Stage) -> None:
    stage.deployment.redis.save()
    stage.surge()
    stage.progress()


def _redis_loses_writes(stage: Stage) -> None:
    _work_past_a_snapshot(stage)
    stage.redis.kill()
    stage.redis.start()


def _redis_goes_back_unseen(stage: Stage) -> None:
    """As when a proxy fails over to a replica that is behind: no connection breaks."""
    _work_past_a_snapshot(stage)
    stage.deployment.redis.execute_command("DEBUG", "RELOAD", "NOSAVE")


def _redis_refuses_writes(setting: str, stage: Stage) -> None:
    stage.surge()
    stage.deployment.redis.config_set(setting, 1)
    stage.outage_noticed()
    stage.deployment.redis.config_set(setting, 0)


def _redis_emptied(stage: Stage) -> None:
    stage.wait(stage.deployment.has_reported, "the group to have offsets")
    stage.surge()
    stage.deployment.redis.flushall()
    while stage.workers:
        status, worker = stage.wait(stage.workers[-1].process.poll, "a worker to stop"), stage.workers.pop()
        if status != 1 or "casecast rebuild" not in worker.output:
            raise RuntimeError(f"a worker did not ask for a rebuild:\n{worker.output}")
    stage.wait(lambda: not stage.deployment.group_size(), "the group to be empty")
    stage.deployment.run("rebuild", program=main)


FAULTS: dict[str, Fault] = {
    **{f"kill -9 {place}": partial(_kill, place) for place in get_args(Place)},
    "kill -9 of every worker": _kill_all,
    "SIGTERM": _terminate,
    "a worker joins, one leaves": _join_and_leave,
    **{
        f"frozen {place}": partial(_freeze, place)
        for place in ("after step 2", "after step 3", "after step 4")
    },
    "broker killed": _broker_down,
    "broker hangs": lambda stage: _hang(stage.kafka, stage),
    "Redis restarts": _redis_down,
    "Redis hangs": lambda stage: _hang(stage.redis, stage),
    "Redis killed, loses writes": _redis_loses_writes,
    "Redis goes back unseen": _redis_goes_back_unseen,
    "Redis out of memory": partial(_redis_refuses_writes, "maxmemory"),
    "Redis lacks a replica": partial(_redis_refuses_writes, "min-replicas-to-write"),
    "Redis emptied, rebuilt": _redis_emptied,
}
