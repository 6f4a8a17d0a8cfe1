"""What should have come of the events topic: the engine over its records, in memory and without a fault.

It shares no code with the worker's intake. Its client and its partitioner are other people's, and it knows
a repeated forward by remembering every one, where the worker keeps only the highest offset.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

from aiokafka.partitioner import murmur2
from confluent_kafka import Message

from benchmarks.rig.deployment import Deployment
from stream_app.engine.control import HEADER, TICK, read_control
from stream_app.engine.engine import Engine
from stream_app.engine.messages import keys_and_values
from stream_app.engine.records import BadRecordError, Record, Tick
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner
from stream_app.streaming.intake import FORWARD, SOURCE_HEADER

OUTPUTS = ("predictions", "alerts", "dead-letters", "forwards")
_BATCH_RECORDS = 5_000


def fingerprint(role: str, record: Message) -> int:
    """Stands for all of an output's bytes, as in `Oracle.outputs`."""
    if role != "dead-letters":
        return hash((record.key(), record.value()))
    facts = dict(record.headers())
    place = int(facts["partition"]), int(facts["offset"])
    return hash((record.key(), record.value(), facts["reason"].decode(), *place))


class Oracle:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._engine = deployment, Engine(deployment.model)
        self._home = cache(
            lambda case_id: (murmur2(case_id.encode()) & 0x7FFFFFFF) % len(deployment.partitions)
        )
        self.outputs: dict[str, set[int]] = {role: set() for role in OUTPUTS}
        self.cases: dict[int, dict[str, bytes]] = {}
        self.forwards = Counter[int]()
        """Those that are on the topic."""
        self.records = 0
        """How many of the topic's records are the producer's, ticks aside."""
        for partition, saved in enumerate(deployment.saved()):
            self._run(partition, self._records(partition, saved))

    def _run(self, partition: int, records: Iterator[Record]) -> None:
        store = MemoryStore()
        runner = Runner(self._engine, store, sys.maxsize)
        while batch := list(islice(records, _BATCH_RECORDS)):
            for step in runner.run(batch):
                predictions = zip(step.predictions.keys, step.predictions.values, strict=True)
                self.outputs["predictions"].update(map(hash, predictions))
                self.outputs["alerts"].update(map(hash, zip(*keys_and_values(step.alerts), strict=True)))
        self.cases[partition] = store.cases

    def _records(self, partition: int, saved: int) -> Iterator[Record]:
        for message in self._deployment.records("events", partition):
            headers = dict(message.headers() or ())
            kind, source = headers.get(HEADER, FORWARD), headers.get(SOURCE_HEADER)
            if kind == TICK and message.offset() >= saved:
                continue  # a live worker's last tick, which nobody was left to read
            if source:
                self.forwards[forward := hash((source, message.value(), partition))] += 1
                if self.forwards[forward] > 1:
                    continue
            elif kind != TICK:
                self.records += 1
            if record := self._read(message, kind):
                yield record

    def _read(self, message: Message, kind: bytes) -> Record | None:
        """None for a record that should go elsewhere."""
        reader, value, place = self._engine.reader, message.value(), (message.partition(), message.offset())
        try:
            record = reader.read(value) if kind == FORWARD else read_control(kind, value, reader)
        except BadRecordError as error:
            self.outputs["dead-letters"].add(hash((message.key(), value, error.reason, *place)))
            return None
        if isinstance(record, Tick) or (home := self._home(record.case_id)) == message.partition():
            return record
        self.outputs["forwards"].add(hash((b"%d:%d" % place, value, home)))
        return None
