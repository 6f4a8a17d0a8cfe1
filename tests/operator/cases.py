"""Cases for the worklist to show, in memory or spread over partitions in Redis."""

import json
from datetime import UTC, datetime
from zlib import crc32

import polars as pl

from stream_app.engine.engine import Engine
from stream_app.engine.messages import json_lines
from stream_app.engine.records import Tick
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log
from stream_app.process.times import to_millis
from stream_app.replay.encoding import event_values
from stream_app.store.memory import MemoryStore
from stream_app.store.memory_index import MemoryIndex
from stream_app.store.redis_connection import RedisConnection
from stream_app.store.redis_index import RedisIndex
from stream_app.store.redis_layout import Layout, write_layout
from stream_app.store.redis_store import RedisStore
from stream_app.store.runner import Runner

NOW = datetime(2024, 1, 31, 11, tzinfo=UTC)
HOSTILE_NAMES = [
    "<script>window.attacked = 1</script>",
    '"><img src=x onerror="window.attacked = 1">',
    "{{ 7 * 7 }}",
    "=SUM(A1:A9)",
    "a/b?c=d&e#f%2F+g",
    "..",
    "two\nlines",
    "\u202etxet \u05e9\u05dc\u05d5\u05dd 😀",
    "W" * 512,
]


def early_invoices():
    """The first weeks of a log that the sample's bundle has not seen."""
    return sample_log(cases=5_000, seed=1).filter(pl.col("timestamp") < NOW)


def values_of(frame, model):
    return event_values(read_log(frame, model.process).events, model.process)


def event(case_id, activity="Receive invoice", timestamp=NOW, **attributes):
    fields = {"case_id": case_id, "activity": activity, "timestamp": timestamp.isoformat()}
    return json.dumps(fields | {"attributes": attributes}).encode()


class Cases:
    def __init__(self, model, redis_url=None):
        self.model, self.predictions, self.alerts = model, [], []
        self._engine, name = Engine(model), model.process.name
        if redis_url:
            connection = RedisConnection(redis_url)
            self.redis, self.index = connection.connect(), RedisIndex(connection, name)
            write_layout(self.redis, name, Layout(partitions=3), replace=True)
            self.stores = [RedisStore(self.redis, name, partition) for partition in range(3)]
        else:
            self.stores = [MemoryStore()]
            self.index = MemoryIndex(self.stores[0])
        self._runners = [Runner(self._engine, store) for store in self.stores]

    def feed(self, values, now=NOW, clock="replay"):
        events = list(map(self._engine.reader.read, values))
        for number, runner in enumerate(self._runners):
            if hasattr(self.stores[number], "position"):
                self.stores[number].position.clock_kind = clock
            own = [each for each in events if crc32(each.case_id.encode()) % len(self._runners) == number]
            for step in runner.run([*own, Tick(to_millis(now))]):
                self.predictions += map(json.loads, step.predictions.lines.splitlines())
                self.alerts += map(json.loads, json_lines(step.alerts).splitlines())
        return self
