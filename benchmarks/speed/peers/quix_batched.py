"""Quix Streams with a sink that scores whole batches, and stores the changed cases at each checkpoint."""

from collections import defaultdict

from quixstreams import StreamingDataFrame
from quixstreams.kafka import Producer
from quixstreams.sinks import BaseSink
from quixstreams.state.base import PartitionTransaction

from benchmarks.speed.peers.job import BATCH_RECORDS, Incoming, Job
from benchmarks.speed.peers.quix_app import application
from benchmarks.speed.peers.shard import Shard, Snapshot

_CASE, _CLOCK = b"case", b"clock"


class Forecasts(BaseSink):
    """A checkpoint flushes its sinks first, so what `flush` writes is committed with the offsets."""

    def __init__(self, job: Job, frame: StreamingDataFrame, producer: Producer) -> None:
        super().__init__()
        self._job, self._frame, self._producer = job, frame, producer
        self._waiting: dict[int, list[Incoming]] = defaultdict(list)
        self._changes: dict[int, dict[str, bytes | None]] = defaultdict(dict)
        self._shards: dict[int, Shard] = {}

    def add(self, value, key, timestamp, headers, topic, partition, offset) -> None:
        waiting = self._waiting[partition]
        waiting.append((value, headers))
        if len(waiting) == BATCH_RECORDS:
            self._score(partition)

    def flush(self) -> None:
        for partition in list(self._waiting):
            self._score(partition)
        self._producer.flush()
        for partition, changes in self._changes.items():
            state = self._transaction(partition)
            state.set(b"", self._shards[partition].clock, _CLOCK)
            for case_id, stored in changes.items():
                if stored is None:
                    state.delete(case_id.encode(), _CASE)
                else:
                    state.set_bytes(case_id.encode(), stored, _CASE)
        self._changes.clear()

    def _score(self, partition: int) -> None:
        if partition not in self._shards:
            self._shards[partition] = Shard(self._job.engine, self._stored(partition))
        produce, changes = self._producer.produce, self._changes[partition]
        for step in self._shards[partition].run(self._job.records(self._waiting.pop(partition))):
            for topic, pairs in self._job.outputs(step):
                for key, value in pairs:
                    produce(topic, value, key, partition=partition)
            changes.update(dict.fromkeys(step.deleted))
            changes.update(zip(step.changed.ids, step.changed.values, strict=True))

    def _stored(self, partition: int) -> Snapshot | None:
        if (clock := self._transaction(partition).get(b"", _CLOCK)) is None:
            return None
        store = self._frame.processing_context.state_manager.get_store(self._frame.stream_id)
        items = store.partitions[partition].iter_items(_CASE + b"|", _CASE + b"}")
        return Snapshot(clock, {key[len(_CASE) + 1 :].decode(): stored for key, stored in items})

    def _transaction(self, partition: int) -> PartitionTransaction:
        return self._frame.processing_context.checkpoint.get_store_transaction(
            self._frame.stream_id, partition
        )


if __name__ == "__main__":
    job = Job()
    app, frame = application(job)
    frame.register_store()
    frame.sink(Forecasts(job, frame, app.get_producer()))
    app.run()
