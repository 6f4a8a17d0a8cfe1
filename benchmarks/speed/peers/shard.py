"""One Kafka partition's cases, all in memory, as the batched peers hold them."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from stream_app.engine.engine import Engine
from stream_app.engine.records import Record
from stream_app.engine.step import Step
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner


class Shard:
    def __init__(self, engine: Engine, clock: int | None = None, cases: Iterable[bytes] = ()) -> None:
        self.store = MemoryStore()
        self._runner = Runner(engine, self.store, cache_size=sys.maxsize)

    def run(self, records: Sequence[Record]) -> Iterator[Step]:
        return self._runner.run(records)
