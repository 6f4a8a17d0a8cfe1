"""One contender's run over a course, on fresh topics and an empty Redis."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.workers import CASECAST, WorkerProcess
from benchmarks.speed.backlog import WORKER_OPTIONS, await_published, paused
from benchmarks.speed.contenders import Contender
from benchmarks.speed.course import Course
from benchmarks.speed.servers import Servers
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.publisher import sending


class Run(NamedTuple):
    """The first four are microseconds for each prediction."""

    cpu: float
    wall: float
    kafka: float
    redis: float
    redis_traffic: float
    """Bytes to and from Redis for each prediction."""
    megabytes: float


def race(servers: Servers, course: Course, contender: Contender, check: bool, profile: Path | None) -> Run:
    """The outputs are always counted. With `check`, every byte of them is compared."""
    expected = course.copies if contender.form == "copy" else course.forecasts
    with (
        TemporaryDirectory(dir=servers.folder) as state,
        servers.deployment(course.bundle, course.name) as deployment,
        sending(KafkaConnection(servers.broker)) as send,
    ):
        send(course.opening)
        child = _start(deployment, contender, state, profile)
        await_published(deployment, expected.of_opening)
        with paused(child):
            send(course.rest)
            before = _used(servers, deployment, child)
        await_published(deployment, len(expected.predictions))
        await_published(deployment, len(expected.alerts), "alerts")
        after, peak = _used(servers, deployment, child), child.usage.peak_bytes
        child.kill() if contender.module else child.stop()
        if check:
            expected.predictions.check(_published(deployment, "predictions"), contender.title)
            expected.alerts.check(_published(deployment, "alerts"), f"{contender.title}, alerts")
    timed = len(expected.predictions) - expected.of_opening
    return Run(*((end - start) / timed for start, end in zip(before, after, strict=True)), peak / 1e6)


def _start(deployment: Deployment, contender: Contender, state: str, profile: Path | None) -> WorkerProcess:
    if contender.module:
        return deployment.start_worker("--state", state, program=contender.command())
    profiled = (
        sys.executable,
        "-m",
        "cProfile",
        "-o",
        str(profile),
        Path(sys.executable).with_name("casecast"),
    )
    return deployment.start_worker(*WORKER_OPTIONS, program=profiled if profile else CASECAST)


def _used(servers: Servers, deployment: Deployment, child: WorkerProcess) -> list[float]:
    """In the order of `Run`."""
    own, now, redis = child.usage.cpu_seconds, time.monotonic(), deployment.redis.info()
    seconds = own, now, servers.kafka_seconds(), redis["used_cpu_sys"] + redis["used_cpu_user"]
    traffic = redis["total_net_input_bytes"] + redis["total_net_output_bytes"]
    return [*(each * 1e6 for each in seconds), traffic]


def _published(deployment: Deployment, role: str) -> Iterator[tuple[bytes, bytes]]:
    for partition in deployment.partitions:
        for record in deployment.records(role, partition):
            yield record.key(), record.value()
