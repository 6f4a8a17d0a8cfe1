"""One process on real servers, driven as a user would: by the command and an independent client."""

import json
import re
import signal
import sys
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import confluent_kafka
import redis
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from benchmarks.rig import waiting
from benchmarks.rig.children import Streams, start
from benchmarks.rig.workers import WorkerProcess
from stream_app.cli.main import main

INSTALLED = [str(Path(sys.executable).with_name("casecast"))]
"""As a stack's `program`: the command itself, where by default its function is forked, which is quicker."""


def until(condition, seconds=90):
    return waiting.until(condition, "the test's condition", seconds)


def by_id(messages):
    """Without repeats, which must be exact."""
    distinct = {}
    for message in messages:
        assert distinct.setdefault(message["id"], message) == message
    return distinct


class Worker(WorkerProcess):
    def ready(self):
        until(self.is_ready)
        return self

    @property
    def partitions(self):
        """How many it was last assigned."""
        return len(re.findall(r"\d+", self.output.rpartition("Assigned partitions:")[2].partition("\n")[0]))

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def refusal(self):
        """The last line of a worker that stops by itself."""
        assert self.process.wait(60) in (1, 2), self.output
        assert "Traceback" not in self.output
        return self.output.splitlines()[-1]


class Stack:
    def __init__(self, name, broker, redis_url, model, folder):
        self.name, self.broker, self.redis_url = name, broker, redis_url
        self.model, self.folder, self.program = model, folder, main
        self.environment = {"CASECAST_BROKER": broker, "CASECAST_REDIS": redis_url}
        self._client = {"bootstrap.servers": broker, "log_level": 0}
        self.admin = AdminClient(self._client)
        self._consumer = confluent_kafka.Consumer(
            self._client
            | {"group.id": f"casecast.{name}", "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        )
        self.redis = redis.Redis.from_url(redis_url)
        self._workers = []

    def close(self):
        for worker in self._workers:
            worker.kill()
            print(worker.output)
        self._consumer.close()

    def run(self, *arguments, status=0, stdin=""):
        folder = Path(mkdtemp(dir=self.folder))
        streams = Streams(folder / "out", folder / "err", folder / "in")
        streams.stdin.write_text(stdin)
        ended = self.spawn(*arguments, streams=streams).wait(300)
        result = SimpleNamespace(stdout=streams.stdout.read_text(), stderr=streams.stderr.read_text())
        assert ended == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    def spawn(self, *arguments, streams):
        return start(self.program, self._arguments(arguments), streams, self.environment)

    def embedded(self, log):
        """The embedded replay's predictions and alerts, by id."""
        self.run("replay", log, "--out", self.folder / "embedded")
        files = {role: self.folder / "embedded" / f"{role}.jsonl" for role in ("predictions", "alerts")}
        return {role: by_id(map(json.loads, path.read_text().splitlines())) for role, path in files.items()}

    def stored(self):
        """All that Redis holds of the cases, without the checkpoints' versions."""
        readers = {
            b"hash": self.redis.hgetall,
            b"zset": lambda key: self.redis.zrange(key, 0, -1, withscores=True),
            b"string": lambda key: json.loads(self.redis.get(key)) | {"version": None, "saved_at": None},
        }
        return {key: readers[self.redis.type(key)](key) for key in self.redis.keys(f"casecast:{self.name}:*")}

    def worker(self, *options):
        return self.server("worker", "--session-timeout", "3s", *options)

    def server(self, *arguments):
        self._workers.append(Worker(self.program, self._arguments(arguments), self.folder, self.environment))
        return self._workers[-1]

    def producer(self, **settings):
        return confluent_kafka.Producer(self._client | settings)

    def send(self, *events, **options):
        """Sends each as JSON, keyed and placed as Java's client would."""
        producer = self.producer(partitioner="murmur2_random")
        for event in events:
            producer.produce(self.topic("events"), json.dumps(event), str(event["case_id"]), **options)
        assert producer.flush(30) == 0

    def topic(self, role):
        return f"{self.name}.{role}"

    def ends(self, role):
        topic = self.topic(role)
        partitions = self._consumer.list_topics(topic, 10).topics[topic].partitions
        return [self._consumer.get_watermark_offsets(TopicPartition(topic, p))[1] for p in sorted(partitions)]

    def progress(self, partitions):
        wanted = [TopicPartition(self.topic("events"), partition) for partition in range(partitions)]
        return [max(at.offset, 0) for at in self._consumer.committed(wanted)]

    def settle(self):
        """Waits until the workers have committed all that is on the events topic, and what they forward."""
        for _ in range(2):
            ends = self.ends("events")
            until(lambda ends=ends: all(map(int.__ge__, self.progress(len(ends)), ends)), seconds=120)

    def records(self, role):
        ends = self.ends(role)
        self._consumer.assign([TopicPartition(self.topic(role), p, 0) for p in range(len(ends))])
        records = []
        until(lambda: records.extend(self._consume()) or len(records) >= sum(ends))
        self._consumer.unassign()
        return records

    def messages(self, role):
        return [json.loads(record.value()) for record in self.records(role)]

    def _consume(self):
        while batch := self._consumer.consume(100_000, 0.05):
            yield from batch

    def _arguments(self, arguments):
        return [*map(str, arguments), "--model", str(self.model), "--name", self.name]
