"""Contenders take turns at one events topic. Each run is timed, and its outputs are checked."""

import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from confluent_kafka import Consumer, TopicPartition

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.waiting import until
from benchmarks.rig.workers import CASECAST, WorkerProcess
from benchmarks.speed.contenders import Contender, Duty
from benchmarks.speed.outputs import Expected, Fingerprints, copies, forecasts
from benchmarks.speed.servers import Servers
from stream_app.logs.event_log import EventLog
from stream_app.streaming.cluster import group_of
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.replay_sender import send_replay

_PATIENCE_SECONDS = 1800


class Run(NamedTuple):
    """The first four are microseconds for each prediction."""

    cpu: float
    wall: float
    kafka: float
    redis: float
    megabytes: float
    redis_bytes: int
    """What Redis held at the end."""
    redis_traffic: float
    """Bytes to and from Redis for each prediction."""


class _Reading(NamedTuple):
    published: int
    seconds: tuple[float, float, float, float]
    redis_traffic: int


class Race:
    """Making one sends the log. A run is timed from when `warm_up` predictions are out until the last is."""

    def __init__(self, servers: Servers, deployment: Deployment, log: EventLog, warm_up: int = 1) -> None:
        self._servers, self._deployment, self._log, self._warm_up = servers, deployment, log, warm_up
        self._expected: dict[Duty, Expected] = {}
        send_replay(log, deployment.model.process, KafkaConnection(servers.broker))

    def expected(self, duty: Duty) -> Expected:
        if duty not in self._expected:
            log, model = self._log, self._deployment.model
            self._expected[duty] = (
                copies(log, model)
                if duty == "copy"
                else forecasts(log, model, self._warm_up, ticks=duty == "forecast")
            )
        return self._expected[duty]

    def run(self, contender: Contender, profile: Path | None = None) -> Run:
        expected = self.expected(contender.duty)
        wanted = {"predictions": expected.predictions, "alerts": expected.alerts}
        starts = {role: self._ends(role) for role in wanted}
        with TemporaryDirectory(dir=self._servers.folder) as state:
            child = self._start(contender, state, profile)
            first = self._reading(child, "predictions", sum(starts["predictions"]) + self._warm_up)
            last = self._reading(child, "predictions", sum(starts["predictions"]) + len(expected.predictions))
            self._reading(child, "alerts", sum(starts["alerts"]) + len(expected.alerts))
            peak, held = child.usage.peak_bytes, self._deployment.redis.info("memory")["used_memory"]
            self._finish(contender, child)
        for role, fingerprints in wanted.items():
            fingerprints.check(self._published(role, starts[role]), f"{contender.title}: {role}")
        timed = last.published - first.published
        costs = [(end - start) * 1e6 / timed for start, end in zip(first.seconds, last.seconds, strict=True)]
        return Run(*costs, peak / 1e6, held, (last.redis_traffic - first.redis_traffic) / timed)

    def _start(self, contender: Contender, state: str, profile: Path | None) -> WorkerProcess:
        if contender.module:
            return self._deployment.start_worker("--state", state, program=contender.command())
        profiled = (
            sys.executable,
            "-m",
            "cProfile",
            "-o",
            str(profile),
            Path(sys.executable).with_name("casecast"),
        )
        return self._deployment.start_worker("--clock", "replay", program=profiled if profile else CASECAST)

    def _finish(self, contender: Contender, child: WorkerProcess) -> None:
        """Leave nothing that the next run could resume from."""
        if contender.module:
            child.kill()
        else:
            child.stop()
            group = group_of(self._deployment.model.process)
            until(lambda: not self._servers.admin.delete_consumer_groups([group])[group].exception(), group)
        self._deployment.redis.flushall()

    def _reading(self, child: WorkerProcess, role: str, records: int) -> _Reading:
        def once_reached() -> _Reading | None:
            child.check_alive()
            if (published := sum(self._ends(role))) < records:
                return None
            own, now, redis = child.usage.cpu_seconds, time.monotonic(), self._deployment.redis.info()
            redis_seconds = redis["used_cpu_sys"] + redis["used_cpu_user"]
            traffic = redis["total_net_input_bytes"] + redis["total_net_output_bytes"]
            return _Reading(published, (own, now, self._servers.kafka_seconds(), redis_seconds), traffic)

        return until(once_reached, f"the {role}", _PATIENCE_SECONDS, pause=0.03)

    def _ends(self, role: str) -> list[int]:
        return self._servers.ends(self._deployment.model.process.topic(role), self._deployment.partitions)

    def _published(self, role: str, starts: list[int]) -> Fingerprints:
        topic, found = self._deployment.model.process.topic(role), Fingerprints()
        total = sum(self._ends(role)) - sum(starts)
        with closing(Consumer(self._servers.reading)) as consumer:
            consumer.assign([TopicPartition(topic, *place) for place in enumerate(starts)])
            while len(found) < total:
                records = until(lambda: consumer.consume(10_000, 0.05), f"the {role}", pause=0)
                found.add([record.key() for record in records], [record.value() for record in records])
        return found
