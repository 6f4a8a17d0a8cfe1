"""A Kafka and a Redis of the benchmark's own, so that what they use can be put down to one contender."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from confluent_kafka.admin import AdminClient

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.usage import usage
from benchmarks.rig.waiting import until
from deploy.services import Kafka, Redis


class Servers(ExitStack):
    """Given a `broker` that someone else runs, it starts no Kafka and measures none."""

    def __init__(self, broker: str | None = None) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="casecast-bench-")))
        self._redis = self.enter_context(Redis(self.folder / "redis", settings={"appendonly": "yes"}))
        self._kafka = None
        if not broker:
            settings = {"log.segment.delete.delay.ms": 0}
            self._kafka = self.enter_context(Kafka(self.folder / "kafka", settings=settings, long_lived=True))
        self.broker = broker or self._kafka.address
        self._admin = AdminClient({"bootstrap.servers": self.broker, "log_level": 0})

    def kafka_seconds(self) -> float:
        return usage(self._kafka.process.pid).cpu_seconds if self._kafka else 0.0

    @contextmanager
    def deployment(self, bundle: Path, name: str = "") -> Iterator[Deployment]:
        """Its topics and cases are deleted afterwards, so that its name can be used again."""
        deployment = Deployment(self.broker, self._redis.url, bundle, self.folder, name=name)
        try:
            with deployment:
                yield deployment
        finally:
            deployment.redis.flushall()
            for deletion in self._admin.delete_topics(self._topics_of(deployment)).values():
                deletion.result()
            until(lambda: not self._topics_of(deployment), "Kafka to delete the topics")

    def _topics_of(self, deployment: Deployment) -> list[str]:
        return [topic for topic in self._admin.list_topics(timeout=30).topics if deployment.name in topic]
