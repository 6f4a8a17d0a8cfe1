"""One Kafka partition's cases, all in memory, as the batched peers hold them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stream_app.engine.engine import Engine
from stream_app.engine.records import Record
from stream_app.engine.step import Step
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner

CACHED_CASES = 1_000_000
"""Enough that a peer never has to unpack a case again."""


class Snapshot(NamedTuple):
    clock: int
    cases: dict[str, bytes]
    due: dict[str, int]


class Shard(MemoryStore):
    def __init__(self, engine: Engine, snapshot: Snapshot | None) -> None:
        super().__init__()
        if snapshot:
            self.clock, self.cases, self._due = snapshot
            self._timers = sorted((due, case_id) for case_id, due in self._due.items())
        self._runner = Runner(engine, self, CACHED_CASES)

    def run(self, records: Sequence[Record]) -> Iterator[Step]:
        return self._runner.run(records)

    def due_of(self, case_id: str) -> int:
        return self._due[case_id]

    def snapshot(self) -> Snapshot:
        return Snapshot(self.clock, self.cases.copy(), self._due.copy())
