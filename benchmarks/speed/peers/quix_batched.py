"""Quix Streams with a sink that scores whole batches, and stores the changed cases at each checkpoint."""

from collections import defaultdict

from quixstreams.dataframe import StreamingDataFrame
from quixstreams.sinks import BaseSink
from quixstreams.state.base import PartitionTransaction

from benchmarks.speed.peers.job import BATCH_RECORDS, Incoming, Job
from benchmarks.speed.peers.quix_app import application
from benchmarks.speed.peers.sender import Sender
from benchmarks.speed.peers.shard import Shard, Snapshot

_CASE, _CLOCK = b"case", b"clock"
_DUE_BYTES = 8


class Forecasts(BaseSink):
    """A checkpoint flushes its sinks first, so what `flush` writes is committed with the offsets."""

    def __init__(self, job: Job, frame: StreamingDataFrame) -> None:
        super().__init__()
        self._job, self._frame, self._sender = job, frame, Sender(job)
        self._waiting: dict[int, list[Incoming]] = defaultdict(list)
        self._touched: dict[int, set[str]] = defaultdict(set)
        self._shards: dict[int, Shard] = {}

    def add(self, value, key, timestamp, headers, topic, partition, offset) -> None:
        waiting = self._waiting[partition]
        waiting.append((value, headers))
        if len(waiting) == BATCH_RECORDS:
            self._score(partition)

    def flush(self) -> None:
        for partition in list(self._waiting):
            self._score(partition)
        self._sender.flush()
        while self._touched:
            self._store(*self._touched.popitem())

    def _score(self, partition: int) -> None:
        if partition not in self._shards:
            self._shards[partition] = Shard(self._job.engine, self._stored(partition))
        for step in self._shards[partition].run(self._job.records(self._waiting.pop(partition))):
            self._sender.send(step, partition)
            self._touched[partition].update(step.deleted, step.changed.ids)

    def _store(self, partition: int, case_ids: set[str]) -> None:
        state, shard = self._transaction(partition), self._shards[partition]
        state.set(b"", shard.clock, _CLOCK)
        for case_id in case_ids:
            if case := shard.cases.get(case_id):
                due = shard.due_of(case_id).to_bytes(_DUE_BYTES, signed=True)
                state.set_bytes(case_id.encode(), due + case, _CASE)
            else:
                state.delete(case_id.encode(), _CASE)

    def _stored(self, partition: int) -> Snapshot | None:
        if (clock := self._transaction(partition).get(b"", _CLOCK)) is None:
            return None
        store = self._frame.processing_context.state_manager.get_store(self._frame.stream_id)
        snapshot = Snapshot(clock, {}, {})
        for key, stored in store.partitions[partition].iter_items(_CASE + b"|", _CASE + b"}"):
            case_id = key[len(_CASE) + 1 :].decode()
            snapshot.due[case_id] = int.from_bytes(stored[:_DUE_BYTES], signed=True)
            snapshot.cases[case_id] = stored[_DUE_BYTES:]
        return snapshot

    def _transaction(self, partition: int) -> PartitionTransaction:
        checkpoint = self._frame.processing_context.checkpoint
        return checkpoint.get_store_transaction(self._frame.stream_id, partition)


if __name__ == "__main__":
    job = Job()
    app, frame = application(job)
    frame.register_store()
    frame.sink(Forecasts(job, frame))
    app.run()
