"""Loading the cases that are open now. Each goes to the events topic as one record with its history."""

import time
from collections import defaultdict
from collections.abc import Iterator

from stream_app.engine.control import BACKFILL, backfill_value
from stream_app.engine.open_cases import open_since
from stream_app.engine.wire import EventReader, accepted
from stream_app.errors import InputError
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.event import Event
from stream_app.process.times import LATEST
from stream_app.progress import note, task
from stream_app.replay.stream import stretches
from stream_app.streaming.cluster import client_id, open_cluster
from stream_app.streaming.fetch import LARGEST_RECORD_BYTES
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.outbox import send_to_events


def check_backfillable(process: Process) -> None:
    if not process.cases.end_activities:
        raise InputError(
            "backfill: expected `end_activities` in the [cases] of the bundle's process, found none; "
            "without them every case in a file ends at its last row"
        )


def backfill(log: EventLog, process: Process, kafka: KafkaConnection, partitions: int | None = None) -> int:
    """Returns how many open cases it sent. Workers ignore those that they already know."""
    now = int(time.time() * 1000)
    records = {case_id: backfill_value(values, now) for case_id, values in _open(log, process, now).items()}
    for case_id, record in records.items():
        if len(record) > LARGEST_RECORD_BYTES:
            sizes = f"expected a history of at most {LARGEST_RECORD_BYTES:,} bytes, found {len(record):,}"
            raise InputError(f"{log.source}: case {case_id!r}: {sizes}; nothing was sent")
    with open_cluster(kafka, process) as cluster:
        topic = cluster.create_missing(partitions)["events"]
        if client_id("replay") in cluster.workers():
            raise InputError(f"{topic.name} is read by workers with a replay clock: expected a live stream")
    send_to_events(kafka, process, list(records), list(records.values()), BACKFILL)
    return len(records)


def _open(log: EventLog, process: Process, now: int) -> dict[str, list[bytes]]:
    """The events of each case that the workers' own rules leave open."""
    events, histories = list(_events(log, process, now)), defaultdict[str, list[bytes]](list)
    starts = open_since(process, [event for event, _ in events])
    for event, value in events:
        if event.timestamp >= starts.get(event.case_id, LATEST):
            histories[event.case_id].append(value)
    return histories


def _events(log: EventLog, process: Process, now: int) -> Iterator[tuple[Event, bytes]]:
    reader, refused = EventReader(process), list[str]()
    with task("Finding the open cases", total=log.events.height) as advance:
        for stretch in stretches(log, process):
            events, errors = reader.read_all(stretch.values, [now] * len(stretch.values))
            refused += [
                f"case {stretch.events['case_id'][place]!r:.80}: {why}" for place, why in errors.items()
            ]
            yield from zip(events, accepted(stretch.values, errors), strict=True)
            advance(len(stretch.values))
    if refused:
        note(f"Left out {len(refused):,} events that workers would refuse. The first is of {refused[0]}")
