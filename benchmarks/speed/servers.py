"""A Kafka and a Redis of the benchmark's own, so that what they use can be put down to one contender."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.usage import usage
from deploy.services.kafka_server import Kafka
from deploy.services.redis_server import Redis


@dataclass
class Servers:
    broker: str
    kafka: Kafka | None
    """None for a broker that someone else runs."""
    redis: Redis
    folder: Path

    def __post_init__(self) -> None:
        self.admin = AdminClient({"bootstrap.servers": self.broker, "log_level": 0})
        self.reading = {
            "bootstrap.servers": self.broker,
            "group.id": "bench-reader",
            "enable.auto.commit": False,
            "fetch.queue.backoff.ms": 10,
        }
        """Settings for a confluent-kafka consumer."""

    def ends(self, topic: str, partitions: range) -> list[int]:
        """In one request, so that watching a run costs the broker little."""
        places = [TopicPartition(topic, partition) for partition in partitions]
        answers = self.admin.list_offsets(dict.fromkeys(places, OffsetSpec.latest()), request_timeout=30)
        return [answers[place].result().offset for place in places]

    def kafka_seconds(self) -> float:
        return usage(self.kafka.process.pid).cpu_seconds if self.kafka else 0.0

    @contextmanager
    def deployment(self, bundle: Path) -> Iterator[Deployment]:
        """Its topics and cases are deleted afterwards."""
        with Deployment(self.broker, self.redis.url, bundle, self.folder) as deployment:
            try:
                yield deployment
            finally:
                for worker in deployment.workers:
                    worker.kill()
                deployment.redis.flushall()
                topics = [
                    name for name in self.admin.list_topics(timeout=30).topics if deployment.name in name
                ]
                for deletion in self.admin.delete_topics(topics).values():
                    deletion.result()


@contextmanager
def started_servers(broker: str | None) -> Iterator[Servers]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="casecast-bench-")))
        redis = stack.enter_context(Redis(folder / "redis", settings={"appendonly": "yes"}))
        kafka = None
        if not broker:
            settings = {"log.segment.delete.delay.ms": 0}
            kafka = stack.enter_context(Kafka(folder / "kafka", settings=settings, long_lived=True))
        yield Servers(broker or kafka.address, kafka, redis, folder)
