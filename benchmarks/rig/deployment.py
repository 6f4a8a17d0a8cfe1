"""One process on a Kafka and a Redis: its workers, and its topics as an independent client sees them."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

from confluent_kafka import OFFSET_END, Consumer, KafkaException, Message, Producer, TopicPartition
from redis import Redis

from benchmarks.rig.children import Program, Streams, start
from benchmarks.rig.waiting import until
from benchmarks.rig.workers import CASECAST, WorkerProcess
from stream_app.engine.control import HEADER, TICK, tick_value
from stream_app.engine.records import Tick
from stream_app.forecast.bundle import load_bundle
from stream_app.store.redis_layout import saved_offset
from stream_app.streaming.cluster import open_cluster
from stream_app.streaming.kafka_connection import KafkaConnection


class Deployment:
    """Making one creates the topics, by default under a new name. Leaving it kills its workers."""

    def __init__(
        self, broker: str, redis_url: str, bundle: Path, folder: Path, partitions: int = 6, name: str = ""
    ) -> None:
        self.name = name or f"run-{uuid.uuid4().hex[:8]}"
        self.model = load_bundle(bundle).renamed(self.name)
        self.partitions = range(partitions)
        self.events = self.model.process.topic("events")
        self.workers: list[WorkerProcess] = []
        self.redis = Redis.from_url(redis_url)
        self.folder = folder.resolve()
        self._kafka = KafkaConnection(broker)
        self._options = [
            *("--model", str(bundle.resolve()), "--name", self.name),
            *("--broker", broker, "--redis", redis_url),
        ]
        with open_cluster(self._kafka, self.model.process) as cluster:
            cluster.create_missing(partitions)
        self._client = {"bootstrap.servers": broker, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.producer = Producer(
            self._client
            | {"enable.idempotence": True, "partitioner": "murmur2_random", "compression.type": "lz4"}
        )
        self._watcher = self._consumer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for worker in self.workers:
            worker.kill()
        self._watcher.close()

    def start_worker(self, *options: str, program: Program = CASECAST) -> WorkerProcess:
        self.workers.append(WorkerProcess(program, ["worker", *self._options, *options], self.folder))
        return self.workers[-1]

    def run(self, command: str, program: Program = CASECAST) -> None:
        """A command that takes the worker's model and servers."""
        log = self.folder / f"{command}.log"
        if start(program, [command, *self._options], Streams(log, log)).wait():
            raise RuntimeError(f"{command} failed:\n{log.read_text()}")

    def is_ready(self) -> bool:
        """Whether each worker is at work on its share of the partitions."""
        if not all([worker.is_ready() for worker in self.workers]):  # noqa: C419, to notice any that ended
            return False
        owned = [worker.metrics()["casecast_owned_partitions"] for worker in self.workers]
        return sum(owned) == len(self.partitions) and max(owned) - min(owned) <= 1

    def group_size(self) -> int:
        with open_cluster(self._kafka, self.model.process) as cluster:
            return len(cluster.workers())

    def has_reported(self) -> bool:
        """Whether Kafka knows of the group's progress on every partition."""
        with open_cluster(self._kafka, self.model.process) as cluster:
            return sum(map(bool, cluster.committed(cluster.existing("events")).values())) == len(
                self.partitions
            )

    def send(self, key: str | None, value: bytes | None, partition: int = -1, kind: bytes = b"") -> None:
        """By default to the key's own partition. `kind` marks a record of Casecast's own."""
        headers = [(HEADER, kind)] if kind else None
        while True:
            try:
                return self.producer.produce(self.events, value, key, partition, headers=headers)
            except BufferError:
                self.producer.poll(0.05)

    def tick(self, time: int) -> None:
        for partition in self.partitions:
            self.send(None, tick_value(Tick(time, "replay")), partition, TICK)

    def ends(self, role: str = "events") -> list[int]:
        topic = self.model.process.topic(role)

        def ask() -> list[int] | None:
            try:
                places = [TopicPartition(topic, partition, OFFSET_END) for partition in self.partitions]
                found = self._watcher.offsets_for_times(places, timeout=5)
            except KafkaException:  # a broker that has just started has no leaders yet
                return None
            return None if any(place.error for place in found) else [place.offset for place in found]

        return until(ask, f"the offsets of {topic}")

    def saved(self) -> list[int]:
        """Each partition's offset in Redis."""
        return [saved_offset(self.redis, self.name, partition) for partition in self.partitions]

    def has_saved(self, offsets: Sequence[int]) -> bool:
        for worker in self.workers:
            worker.check_alive()
        return all(map(int.__ge__, self.saved(), offsets))

    def flushed(self) -> list[int]:
        """Where the events topic ends once all that was sent is on it."""
        until(lambda: self.producer.flush(1) == 0, "Kafka to take the events")
        return self.ends()

    def catch_up(self, seconds: float = 1800) -> None:
        ends = self.flushed()
        until(lambda: self.has_saved(ends), "the workers to catch up", seconds)

    def records(self, role: str, partition: int) -> Iterator[Message]:
        """All that a partition holds now."""
        end, reached = self.ends(role)[partition], 0
        with closing(self._consumer()) as consumer:
            consumer.assign([TopicPartition(self.model.process.topic(role), partition, 0)])
            while reached < end:
                wanted = min(10_000, end - reached)
                for record in until(lambda n=wanted: consumer.consume(n, 1), f"the {role}", pause=0):
                    if record.error():
                        raise KafkaException(record.error())
                    reached = record.offset() + 1
                    yield record

    def _consumer(self) -> Consumer:
        reading = {"enable.auto.commit": False, "fetch.wait.max.ms": 10, "fetch.queue.backoff.ms": 10}
        return Consumer(self._client | reading | {"group.id": f"{self.name}.reader"})
