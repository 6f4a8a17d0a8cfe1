"""What every peer is told, and the part of the job that each takes from Casecast as a library."""

import gc
from collections.abc import Iterable, Iterator
from itertools import groupby

from benchmarks.speed.peers.arguments import arguments
from stream_app.engine.control import HEADER, read_control
from stream_app.engine.engine import Engine
from stream_app.engine.messages import keys_and_values
from stream_app.engine.records import Record
from stream_app.engine.step import Step
from stream_app.forecast.bundle import load_bundle
from stream_app.process.event import Event
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner

BATCH_RECORDS = 10_000
"""For each partition. Larger batches cost less for each record, and more memory."""

CONSUMING = {"fetch.queue.backoff.ms": 10, "max.partition.fetch.bytes": 4 << 20}
PRODUCING = {"enable.idempotence": False, "acks": "all", "linger.ms": 50, "batch.size": 512 << 10}
"""librdkafka's settings for throughput. Like the worker, the peers deliver at least once."""

Incoming = tuple[bytes, list[tuple[str, bytes]] | None]
"""A record's value and headers."""


class Job:
    def __init__(self) -> None:
        self.settings = settings = arguments()
        self.engine = Engine(load_bundle(settings.model).renamed(settings.name))
        self.events, self.predictions, self.alerts = map(
            self.engine.model.process.topic, ("events", "predictions", "alerts")
        )
        # As in the worker: load the compiled code first, and spare the collector.
        list(Runner(self.engine, MemoryStore()).run([Event("case", "activity", 0)]))
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)

    def records(self, incoming: Iterable[Incoming]) -> list[Record]:
        reader, records = self.engine.reader, list[Record]()
        for marked, run in groupby(incoming, lambda each: bool(each[1])):
            if marked:
                records += [read_control(dict(headers)[HEADER], value, reader) for value, headers in run]
            else:
                records += reader.read_all([value for value, _ in run])[0]
        return records

    def outputs(self, step: Step) -> Iterator[tuple[str, list[bytes], list[bytes]]]:
        """Each topic, with its keys and values."""
        yield self.predictions, step.predictions.keys, step.predictions.values
        yield self.alerts, *keys_and_values(step.alerts)

    def messages(self, step: Step) -> Iterator[tuple[str, bytes, bytes]]:
        """The same, one by one."""
        for topic, keys, values in self.outputs(step):
            for key, value in zip(keys, values, strict=True):
                yield topic, key, value
