"""Sending a log to the events topic as a replay."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stream_app.engine.records import Tick
from stream_app.errors import InputError
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.times import SECOND
from stream_app.progress import task
from stream_app.replay.stream import Stretch, stretches
from stream_app.streaming.cluster import client_id, open_cluster
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.outbox import Outbox
from stream_app.streaming.publisher import sending
from stream_app.streaming.replay_resume import unsent

_RECORDS_PER_SEND = 20_000
_PACE_SECONDS = 0.05
_ANOTHER_NAME = "replay under another --name, to workers started with that name and --clock replay"


class _Leg(NamedTuple):
    case_ids: list[str]
    values: list[bytes]
    tick: int | None


def send_replay(
    log: EventLog,
    process: Process,
    kafka: KafkaConnection,
    speed: float | None = None,
    partitions: int | None = None,
    resume: bool = False,
) -> int:
    """Flat out, or at `speed` times real time. Creates missing topics. Returns how many events it sent.

    With `resume`, the topic may hold the beginning of this same replay.
    """
    with open_cluster(kafka, process) as cluster:
        topic = cluster.create_missing(partitions)["events"]
        if client_id("live") in cluster.workers():
            raise InputError(f"{topic.name} is read by workers with a live clock: {_ANOTHER_NAME}")
        held = cluster.offsets(topic)
    last = Tick(log.events["timestamp"][-1], "replay")
    if records := sum(span.stop for span in held):
        if not resume:
            found = f"found {records:,} records; go on with --resume, or {_ANOTHER_NAME}"
            raise InputError(f"{topic.name}: expected an empty topic, {found}")
        log = unsent(log, process, kafka, held)
    outbox = Outbox(topic)
    legs = _paced(stretches(log, process), speed) if speed else map(_whole, stretches(log, process))
    with sending(kafka) as send, task(f"Sending to {topic.name}", total=log.events.height) as advance:
        for leg in legs:
            outbox.add(leg.case_ids, leg.values)
            if leg.tick is not None:
                outbox.tick(Tick(leg.tick, "replay"))
            if speed or len(outbox) >= _RECORDS_PER_SEND:
                send(outbox.parcels())
            advance(len(leg.values))
        if records:  # the log's last event may have gone before, without the tick that follows it
            outbox.tick(last)
        send(outbox.parcels())
    return log.events.height


def _whole(stretch: Stretch) -> _Leg:
    return _Leg(stretch.events["case_id"].to_list(), stretch.values, stretch.tick)


def _paced(stream: Iterable[Stretch], speed: float) -> Iterator[_Leg]:
    """Each event when its time has come, and a tick every second. The first tick is where time starts."""
    began = ticked = time.monotonic()
    origin = None
    for stretch in stream:
        origin = stretch.tick if origin is None else origin
        case_ids, values, _ = _whole(stretch)
        times, sent = stretch.events["timestamp"].to_list(), 0
        while True:
            now = time.monotonic()
            reached = origin + int((now - began) * speed * SECOND)
            if reached >= stretch.tick:
                break
            due, tick = bisect_right(times, reached), None
            if now - ticked >= 1:
                tick, ticked = reached, now
            yield _Leg(case_ids[sent:due], values[sent:due], tick)
            sent = due
            time.sleep(_PACE_SECONDS)
        yield _Leg(case_ids[sent:], values[sent:], stretch.tick)
