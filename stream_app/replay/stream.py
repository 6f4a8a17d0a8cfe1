"""A log as the stream that it once was: events in time order, and ticks in the log's own time."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.replay.encoding import event_values

EVENTS_PER_TICK = 2_000
_ENCODED_AT_ONCE = 50_000


class Stretch(NamedTuple):
    """Events, then a tick. The tick is never ahead of an event of a later stretch."""

    events: pl.DataFrame
    values: list[bytes]
    tick: int


def stretches(log: EventLog, process: Process, size: int = EVENTS_PER_TICK) -> Iterator[Stretch]:
    """The first stretch is a tick alone."""
    if log.events.is_empty():
        return
    yield Stretch(log.events.clear(), [], log.events["timestamp"][0])
    for block in log.events.iter_slices(_ENCODED_AT_ONCE):
        values = event_values(block, process)
        for start in range(0, block.height, size):
            events = block.slice(start, size)
            yield Stretch(events, values[start : start + size], events["timestamp"][-1])
