"""Bytewax, keyed by Kafka partition, so that one call scores a whole batch."""

from collections.abc import Iterable

import bytewax.operators as op
from bytewax.connectors.kafka import KafkaSinkMessage, KafkaSourceMessage

from benchmarks.speed.peers.bytewax_flow import messages_of, run_between_topics
from benchmarks.speed.peers.job import Job
from benchmarks.speed.peers.shard import Shard, Snapshot
from stream_app.engine.records import Record

job = Job()


def by_partition(messages: list[KafkaSourceMessage]) -> Iterable[tuple[str, list[Record]]]:
    groups: dict[int, list[KafkaSourceMessage]] = {}
    for message in messages:
        groups.setdefault(message.partition, []).append(message)
    return [
        (str(partition), job.records([(message.value, message.headers) for message in group]))
        for partition, group in groups.items()
    ]


class Partition(op.StatefulBatchLogic):
    def __init__(self, snapshot: Snapshot | None) -> None:
        self._shard = Shard(job.engine, snapshot)

    def on_batch(self, batches: list[list[Record]]) -> tuple[list[list[KafkaSinkMessage]], bool]:
        steps = (step for records in batches for step in self._shard.run(records))
        return [messages_of(job, step) for step in steps], self.RETAIN

    def snapshot(self) -> Snapshot:
        return self._shard.snapshot()


def forecast(messages: op.Stream) -> op.Stream:
    return op.stateful_batch("forecast", op.flat_map_batch("decode", messages, by_partition), Partition)


if __name__ == "__main__":
    run_between_topics(job, forecast)
