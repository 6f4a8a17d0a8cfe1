"""Going on with a replay that was interrupted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from stream_app.engine.control import HEADER, TICK
from stream_app.errors import InputError
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.replay.encoding import event_values
from stream_app.streaming.fetch import KafkaRecord
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.reader import read


def unsent(log: EventLog, process: Process, kafka: KafkaConnection, held: Sequence[range]) -> EventLog:
    """The log without the events on the topic, which must hold nothing else at the offsets `held`."""
    topic = process.topic("events")
    slices = read(kafka, topic, dict(enumerate(held)))
    records = (record for each in slices for record in each.records)
    sent = Counter(hash(record.value) for record in records if not _is_replay_tick(record))
    wanted = []
    for block in log.events.iter_slices():
        for value in map(hash, event_values(block, process)):
            wanted.append(not sent[value])
            if sent[value]:
                sent[value] -= 1
    if foreign := sent.total():
        found = f"found {foreign:,} other records; replay under another --name"
        raise InputError(f"--resume: expected only events of {log.source} on {topic}, {found}")
    return replace(log, events=log.events.filter(pl.Series(wanted, dtype=pl.Boolean)))


def _is_replay_tick(record: KafkaRecord) -> bool:
    return (HEADER, TICK) in record.headers and b'"replay"' in (record.value or b"")
