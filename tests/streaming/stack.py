"""One process on real servers, driven as a user would: by the command and an independent client."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import confluent_kafka
import redis
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from deploy.services import free_port

CASECAST = str(Path(sys.executable).with_name("casecast"))


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def by_id(messages):
    """Without repeats, which must be exact."""
    distinct = {}
    for message in messages:
        assert distinct.setdefault(message["id"], message) == message
    return distinct


class Worker:
    def __init__(self, command, environment, folder):
        self.port = free_port()
        self._log = folder / f"worker-{self.port}.log"
        with self._log.open("w") as log:
            command = [*command, "--http", f"127.0.0.1:{self.port}"]
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    @property
    def output(self):
        return self._log.read_text()

    def status(self, path):
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=10).status
        except urllib.error.HTTPError as error:
            return error.code
        except OSError:
            return None

    def ready(self):
        until(lambda: self.process.poll() is not None or self.status("/readyz") == 200)
        assert self.process.poll() is None, self.output
        return self

    @property
    def partitions(self):
        """How many it was last assigned."""
        return len(re.findall(r"\d+", self.output.rpartition("Assigned partitions:")[2].partition("\n")[0]))

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(10) == 0, self.output

    def refusal(self):
        """The last line of a worker that stops by itself."""
        assert self.process.wait(60) in (1, 2), self.output
        assert "Traceback" not in self.output
        return self.output.splitlines()[-1]


class Stack:
    def __init__(self, name, broker, redis_url, model, folder):
        self.name, self.broker, self.redis_url, self.model, self.folder = (
            name,
            broker,
            redis_url,
            model,
            folder,
        )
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
            worker.process.kill()
            worker.process.wait()
            print(worker.output)
        self._consumer.close()

    def run(self, *arguments, status=0, stdin=None):
        result = subprocess.run(
            self._command(arguments), env=self._environment(), input=stdin, capture_output=True, text=True
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    def spawn(self, *arguments, **streams):
        return subprocess.Popen(self._command(arguments), env=self._environment(), **streams)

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
        command = self._command(["worker", "--session-timeout", "3s", *options])
        self._workers.append(Worker(command, self._environment(), self.folder))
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

    def _command(self, arguments):
        return [CASECAST, *map(str, arguments), "--model", str(self.model), "--name", self.name]

    def _environment(self):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("CASECAST_")}
        return inherited | self.environment
