"""The batched peers' way out. Both frameworks wrap `produce` in Python that costs more than the call."""

from collections import deque
from itertools import repeat

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from benchmarks.speed.peers.job import PRODUCING, Job
from stream_app.engine.step import Step


def _raise(error: KafkaError, _: Message) -> None:
    raise KafkaException(error)


class Sender:
    def __init__(self, job: Job) -> None:
        reports = {"on_delivery": _raise, "delivery.report.only.error": True}
        room = {"queue.buffering.max.messages": 0}
        self._job = job
        self._producer = Producer({"bootstrap.servers": job.settings.broker} | PRODUCING | reports | room)

    def send(self, step: Step, partition: int) -> None:
        for topic, keys, values in self._job.outputs(step):
            deque(map(self._producer.produce, repeat(topic), values, keys, repeat(partition)), maxlen=0)
        self._producer.poll(0)

    def flush(self) -> None:
        self._producer.flush()
