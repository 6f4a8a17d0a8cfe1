"""Bytewax, keyed by Kafka partition, so that one call scores a whole batch."""

from collections import defaultdict

import bytewax.operators as op
from bytewax.connectors.kafka import KafkaSourceMessage
from bytewax.outputs import DynamicSink, StatelessSinkPartition

from benchmarks.speed.peers.bytewax_flow import events, run_with_recovery
from benchmarks.speed.peers.job import BATCH_RECORDS, Incoming, Job
from benchmarks.speed.peers.sender import Sender
from benchmarks.speed.peers.shard import Shard, Snapshot
from stream_app.engine.step import Step

job = Job()


def by_partition(messages: list[KafkaSourceMessage]) -> list[tuple[str, list[Incoming]]]:
    groups = defaultdict(list)
    for message in messages:
        groups[message.partition].append((message.value, message.headers))
    return [(str(partition), group) for partition, group in groups.items()]


class Partition(op.StatefulBatchLogic):
    def __init__(self, snapshot: Snapshot | None) -> None:
        self._shard = Shard(job.engine, snapshot)

    def on_batch(self, batches: list[list[Incoming]]) -> tuple[list[Step], bool]:
        return [step for batch in batches for step in self._shard.run(job.records(batch))], self.RETAIN

    def snapshot(self) -> Snapshot:
        return self._shard.snapshot()


class Outputs(DynamicSink, StatelessSinkPartition):
    def build(self, step_id: str, worker_index: int, worker_count: int) -> "Outputs":
        self._sender = Sender(job)
        return self

    def write_batch(self, items: list[tuple[str, Step]]) -> None:
        for partition, step in items:
            self._sender.send(step, int(partition))
        self._sender.flush()


if __name__ == "__main__":
    flow, messages = events(job, batch_size=BATCH_RECORDS)
    steps = op.stateful_batch("forecast", op.flat_map_batch("group", messages, by_partition), Partition)
    op.output("outputs", steps, Outputs())
    run_with_recovery(job, flow)
