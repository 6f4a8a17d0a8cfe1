"""Ticks from the wall clock, written by each partition's owner."""

import time
from collections.abc import Iterable

from stream_app.engine.control import HEADER, TICK, tick_value
from stream_app.engine.records import Tick
from stream_app.process.times import SECOND
from stream_app.streaming.partition import Partition
from stream_app.streaming.publisher import Parcel

# The events topic keeps its records for good, so a partition with nothing due gets few.
_IDLE_TICK_EVERY = 10 * SECOND


def live_ticks(topic: str, partitions: Iterable[Partition]) -> list[Parcel]:
    now = int(time.time() * 1000)
    value = tick_value(Tick(now, "live"))
    wanting = [partition for partition in partitions if _wants_tick(partition, now)]
    return [Parcel(topic, partition.number, [None], [value], [[(HEADER, TICK)]]) for partition in wanting]


def _wants_tick(partition: Partition, now: int) -> bool:
    store = partition.store
    if store.position.clock_kind is None:
        # What is still unread may be a replay, which one live tick would spoil.
        return partition.offset >= partition.first_end
    return now - store.clock >= _IDLE_TICK_EVERY or bool(store.due(now, 1))
